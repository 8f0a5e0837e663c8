// Loaded into every Node process of a test run: the switch that instrumented code reads.
"use strict";

const { appendFileSync, writeSync } = require("fs");

const kill = process.kill.bind(process, process.pid, "SIGKILL");
/** @type {Set<number>} */
const reached = new Set();
/** @type {string | undefined} */
let reachFile;
let [site, arm, limit, steps] = [0, 0, 0, 0];
let giveUp = () => void writeSync(2, "ratchet: step limit\n");

function readEnvironment() {
  [site, arm, limit] = (process.env.RATCHET_SWITCH || "0 0 Infinity").split(" ").map(Number);
  [reachFile, steps] = [process.env.RATCHET_REACH, 0];
  reached.clear();
}

/**
 * @param {number} number a site, or -1 for one pass of a loop
 * @returns {number} the active arm of that site
 */
function at(number) {
  if (++steps > limit) {
    giveUp();
    kill();
  }
  if (reachFile) {
    if (number >= 0 && !reached.has(number)) appendFileSync(reachFile, `site ${number}\n`);
    if (steps >= 1024 && (steps & (steps - 1)) === 0) appendFileSync(reachFile, `steps ${steps}\n`);
    reached.add(number);
  }
  return number === site ? arm : 0;
}

readEnvironment();
// Jest gives tests a global object of their own, and a copy of `process`.
Object.assign(process, { _ratchet_: at });
Object.defineProperty(globalThis, "_ratchet_", { value: at });

// A launcher such as npx is a Node process too.
if (process.env.RATCHET_SERVER && /[/]_?(mocha|tape)([.]js)?$/.test(process.argv[1] || "")) {
  giveUp = require("./rerun.cjs").serve(readEnvironment);
}
