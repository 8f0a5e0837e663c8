// A reporter for Mocha that gives ratchet a JSON list of results, in the file that has its own name without `.cjs`.
const { writeFileSync } = require("fs");

/** @typedef {{file?: string, parent?: {file?: string}, titlePath(): string[]}} Test */

/** @param {{on(event: string, listener: (test: Test, error?: Error) => void): void}} runner */
module.exports = function Reporter(runner) {
  /** @type {object[]} */
  const results = [];
  for (const [event, status] of Object.entries({ pass: "passed", fail: "failed", pending: "skipped" })) {
    runner.on(event, (test, error) => {
      const file = test.file ?? test.parent?.file;
      const message = String(error?.message ?? "");
      results.push({ suite: file ?? "", name: test.titlePath().join(" > "), status, file, message });
    });
  }
  runner.on("end", () => writeFileSync(__filename.replace(/\.cjs$/, ""), JSON.stringify(results)));
};
