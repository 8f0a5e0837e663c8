// Makes the calls in calls.json with the official TypeScript client.
// Arguments: the folder in which it is installed, and its major version.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";

const [folder, major] = process.argv.slice(2);
const installed = createRequire(join(folder, "package.json"));
const modules = {
  1: ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"],
  2: ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"],
};
const [{ Client }, { StdioClientTransport }] = modules[major].map((name) => installed(name));
const calls = createRequire(import.meta.url)("./calls.json");

// An argument such as "$result_id" stands for that field of the latest reply that had it.
const latest = {};
const filled = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value === `$${key}` ? latest[key] : value]));

const client = new Client({ name: "test", version: "0" });
await client.connect(new StdioClientTransport({ command: process.env.RATCHET, args: ["mcp"] }));
try {
  // Listing the tools makes the client check each later reply against its schema.
  const { tools } = await client.listTools();
  assert.deepEqual(new Set(tools.map((tool) => tool.name)), new Set(calls.map((call) => call.tool)));
  for (const call of calls) {
    const good = await client.callTool({ name: call.tool, arguments: filled(call.good) });
    assert.equal(good.isError, false, JSON.stringify(good));
    for (const [path, expected] of Object.entries(call.expect)) {
      const actual = path.split(".").reduce((value, key) => value[key], good.structuredContent);
      assert.deepEqual(actual, expected, `${call.tool}: ${path}`);
    }
    Object.assign(latest, good.structuredContent);
    const bad = await client.callTool({ name: call.tool, arguments: filled(call.bad) });
    assert.ok(bad.isError && bad.structuredContent.error, JSON.stringify(bad));
  }
  process.stdout.write(`${tools.length} tools\n`);
} finally {
  await client.close();
}
