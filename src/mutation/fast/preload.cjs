// Loaded into every Node process of a test run: the switch that instrumented code reads.
"use strict";

const { appendFileSync, writeSync } = require("fs");

const [site, arm, limit] = (process.env.RATCHET_SWITCH || "0 0 Infinity").split(" ").map(Number);
const reachFile = process.env.RATCHET_REACH;
/** @type {Set<number>} */
const reached = new Set();
const kill = process.kill.bind(process, process.pid, "SIGKILL");
let steps = 0;

/**
 * @param {number} number
 * @returns {number} the active arm of that site
 */
function at(number) {
  if (++steps > limit) {
    writeSync(2, "ratchet: step limit\n");
    kill();
  }
  if (reachFile) {
    if (!reached.has(number)) appendFileSync(reachFile, `site ${number}\n`);
    if (steps >= 1024 && (steps & (steps - 1)) === 0) appendFileSync(reachFile, `steps ${steps}\n`);
    reached.add(number);
  }
  return number === site ? arm : 0;
}

// Jest gives tests a global object of their own, and a copy of `process`.
Object.assign(process, { _ratchet_: at });
Object.defineProperty(globalThis, "_ratchet_", { value: at });

// tape has no flag to stop at the first failure.
if (process.env.RATCHET_STOP_AT_NOT_OK) {
  delete process.env.RATCHET_STOP_AT_NOT_OK;
  const log = console.log;
  console.log = (...parts) => {
    log(...parts);
    if (typeof parts[0] === "string" && /^not ok (?!.*# *(TODO|SKIP))/i.test(parts[0])) process.exit(1);
  };
}
