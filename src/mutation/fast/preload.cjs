// Loaded into every Node process of a test run: the switch that instrumented code reads.
"use strict";

const assert = require("assert");
const { closeSync, openSync, writeSync } = require("fs");
const { isDeepStrictEqual } = require("util");

const kill = process.kill.bind(process, process.pid, "SIGKILL");
const [clock, stringify] = [process.hrtime.bigint, JSON.stringify];
let entered = 0n;
/** @type {Set<number>} */
const reached = new Set();
// A descriptor: what appends by name copies its options, and trips over a test's changes to `Object.prototype`.
let reachFile = 0;
/** @type {Int32Array} by site */
let arms;
let [limit, steps] = [0, 0];
let giveUp = () => void writeSync(2, "ratchet: step limit\n");

function readEnvironment() {
  const [most, ...pairs] = (process.env.RATCHET_SWITCH || "Infinity").split(" ").map(Number);
  if (reachFile) closeSync(reachFile);
  reachFile = process.env.RATCHET_REACH ? openSync(process.env.RATCHET_REACH, "a") : 0;
  [limit, steps, entered] = [most, 0, clock()];
  arms = new Int32Array(Math.max(0, ...pairs) + 1);
  for (let index = 0; index < pairs.length; index += 2) arms[pairs[index]] = pairs[index + 1];
  reached.clear();
}

/**
 * Counts what follows for another test.
 * @param {string} title
 * @param {number | undefined} most its own limit
 */
function enter(title, most) {
  const now = clock();
  if (reachFile) writeSync(reachFile, `micros ${(now - entered) / 1000n}\ntest ${stringify(title)}\n`);
  if (reachFile || most) [limit, steps, entered] = [most || limit, 0, clock()];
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
    if (number >= 0 && !reached.has(number)) writeSync(reachFile, `site ${number}\n`);
    if (steps >= 1024 && (steps & (steps - 1)) === 0) writeSync(reachFile, `steps ${steps}\n`);
    reached.add(number);
  }
  return arms[number] | 0;
}

/**
 * Node's own takes seconds and gigabytes to show how two large values differ, and a kill needs only the failure.
 * @param {unknown} actual
 * @param {unknown} expected
 * @param {unknown} [said]
 */
function deepStrictEqual(actual, expected, said) {
  // Node's own refuses a call that lacks a value.
  if (arguments.length > 1 && isDeepStrictEqual(actual, expected)) return;
  const message = typeof said === "string" ? said : "the values are not deeply equal";
  throw said instanceof Error ? said : new assert.AssertionError({ message, stackStartFn: deepStrictEqual });
}

Object.assign(assert, { deepStrictEqual });
Object.assign(assert.strict, { deepStrictEqual, deepEqual: deepStrictEqual });
readEnvironment();
// Jest gives tests a global object of their own, and a copy of `process`.
Object.assign(process, { _ratchet_: at });
Object.defineProperty(globalThis, "_ratchet_", { value: at });

// A launcher such as npx is a Node process too.
if (process.env.RATCHET_SERVER && /[/]_?(mocha|tape)([.]js)?$/.test(process.argv[1] || "")) {
  giveUp = require("./rerun.cjs").serve(readEnvironment, enter);
}
