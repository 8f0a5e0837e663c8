// A reporter for `node --test` that gives ratchet a JSON list of results.

/**
 * @typedef {object} TestEvent
 * @property {string} type
 * @property {{name: string, nesting: number, file?: string, details?: Details} & Marks} data
 * @typedef {{skip?: unknown, todo?: unknown, expectFailure?: unknown}} Marks
 * @typedef {{type?: string, error?: Error & {failureType?: string}}} Details
 */

/** @param {AsyncIterable<TestEvent>} events */
export default async function* report(events) {
  const results = [];
  /** @type {string[]} */
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details?.error;
    const marked = (/** @type {unknown} */ mark) => mark !== undefined && mark !== false;
    let status = type === "test:pass" ? "passed" : "failed";
    if (marked(data.todo) || (status === "passed" && marked(data.expectFailure))) status = "expected-to-fail";
    if (marked(data.skip)) status = "skipped";
    if (data.details?.type === "suite" && (status === "passed" || error?.failureType === "subtestsFailed")) continue;
    // Node reports a file as a test when it has none of its own, or did not load.
    const isFile = data.nesting === 0 && data.file?.endsWith(data.name) && /\.[cm]?[jt]sx?$/.test(data.name);
    const name = isFile ? "" : [...titles.slice(0, data.nesting), data.name].join(" > ");
    const message = status === "failed" ? String(error?.message ?? "") : "";
    results.push({ suite: data.file ?? "", name, status, file: data.file, message });
  }
  yield JSON.stringify(results);
}
