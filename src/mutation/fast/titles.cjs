// Tells when mocha or tape starts a test, and leaves out the tests that are not asked for. A test is known by its
// title, after those of the groups around it.
"use strict";

const JOINT = " > ";

/**
 * @param {string} home the runner's folder
 * @param {string[] | undefined} only the titles to run, if not all
 * @param {(title: string) => void} enter
 */
exports.watch = (home, only, enter) => {
  const withGroups = (/** @type {string} */ title) =>
    title.split(JOINT).map((_, last, parts) => parts.slice(0, last + 1).join(JOINT));
  const wanted = only && new Set(only.flatMap(withGroups));
  const isWanted = (/** @type {string} */ title) => !wanted || wanted.has(title);
  try {
    (home.endsWith("tape") ? watchTape : watchMocha)(home, isWanted, enter);
  } catch {
    // A version that is laid out otherwise tells of no titles, so none are asked for.
  }
};

/** @typedef {(home: string, isWanted: (title: string) => boolean, enter: (title: string) => void) => void} Watch */

/** @type {Watch} */
function watchTape(home, isWanted, enter) {
  const { prototype } = require(`${home}/lib/test.js`);
  const { run } = prototype;
  const groups = new WeakMap();
  /** @this {any} */
  prototype.run = function () {
    const title = `${groups.get(this) ?? ""}${this.name}`;
    this.on("test", (/** @type {object} */ child) => groups.set(child, title + JOINT));
    if (isWanted(title)) enter(title);
    else this._skip = true;
    return run.call(this);
  };
}

/** @type {Watch} */
function watchMocha(home, isWanted, enter) {
  const exported = require(`${home}/lib/runner.js`);
  const { prototype } = exported.Runner ?? exported;
  const { run } = prototype;
  const titleOf = (/** @type {any} */ part) => part.titlePath().join(JOINT);
  const prune = (/** @type {any} */ suite) => {
    suite.tests = suite.tests.filter((/** @type {any} */ test) => isWanted(titleOf(test)));
    suite.suites.forEach(prune);
  };
  prototype.run = function (/** @type {unknown[]} */ ...given) {
    prune(this.suite);
    for (const event of ["suite", "test"]) this.on(event, (/** @type {any} */ part) => enter(titleOf(part)));
    return run.apply(this, given);
  };
}
