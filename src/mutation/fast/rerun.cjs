// Runs mocha or tape again and again in one process, as if in a new one each time: every module is loaded anew but the
// runner's own libraries, and what a run did to the built-in objects is undone. Where that fails, the process ends.
// Node evaluates an ES module only once, so a run that requires one of the project's fails.
"use strict";

const fs = require("fs");
/** @type {any} */
const Module = require("module");
const net = require("net");
const path = require("path");
const { pathToFileURL } = require("url");
const { isModuleNamespaceObject } = require("util/types");
const { watch } = require("./titles.cjs");

const { exit, argv, stdout, stderr } = process;
const { stringify } = JSON;
const folder = process.cwd();
const main = fs.realpathSync(argv[1]);
const home = path.dirname(path.dirname(main));
const { type, dependencies = {} } = require(`${home}/package.json`);
let runs = 0;
const realSetImmediate = setImmediate;
const EXITED = new Error("process.exit was called");
/** @type {Map<object, Map<string | symbol, PropertyDescriptor | undefined>>} */
const pristine = new Map();
// Of the run at hand. A library that is kept may hold on to functions that an earlier run put in place.
let [log, failed, exited, current] = ["", false, false, ""];

/** @param {any} object */
function remember(object) {
  if (Object(object) !== object || pristine.has(object)) return;
  pristine.set(object, new Map(Reflect.ownKeys(object).map((key) => [key, Reflect.getOwnPropertyDescriptor(object, key)])));
  if (typeof object === "function") remember(object.prototype);
}

/** @returns {boolean} whether all could be put back */
function restore() {
  for (const [object, properties] of pristine) {
    for (const key of Reflect.ownKeys(object)) {
      // Node keeps its own books under symbols and on `process`.
      if (!properties.has(key) && typeof key === "string" && !Reflect.deleteProperty(object, key)) return false;
    }
    for (const [key, then] of properties) {
      const now = Reflect.getOwnPropertyDescriptor(object, key);
      const same = now && then && Object.is(now.value, then.value) && now.get === then.get && now.writable === then.writable;
      if (!same && then && !Reflect.defineProperty(object, key, then)) return false;
    }
    if (!Reflect.isExtensible(object) && object === Object.prototype) return false;
  }
  return true;
}

/**
 * @param {{files: string[], only?: [string, number][]}} request `only` has titles, each with its limit of steps
 * @param {(title: string, most?: number) => void} enter
 * @param {() => void} done
 */
function run({ files, only }, enter, done) {
  const listeners = new Map(process.eventNames().map((name) => [name, process.rawListeners(name)]));
  const limits = new Map(only);
  [log, failed, exited, current] = ["", false, false, ""];
  /** @param {unknown} error */
  const crash = (error) => {
    if (error === EXITED) return;
    log += `${error instanceof Error ? error.stack : error}\n`;
    failed = true;
  };
  stdout.write = stderr.write = (/** @type {unknown} */ text, /** @type {unknown[]} */ ...rest) => {
    log = log.slice(-4000) + text;
    failed ||= argv[1].endsWith("tape") && /^not ok \d+ (?!.*# *(TODO|SKIP))/i.test(String(text));
    for (const written of rest) if (typeof written === "function") process.nextTick(written);
    return true;
  };
  // tape has no flag to stop at the first failure, but it starts each test from here.
  const unlessOver = (/** @type {any} */ work, /** @type {any[]} */ ...rest) =>
    realSetImmediate(failed || exited ? () => {} : work, ...rest);
  globalThis.setImmediate = Object.defineProperties(/** @type {any} */ (unlessOver), Object.getOwnPropertyDescriptors(realSetImmediate));
  process.exit = (code) => {
    [process.exitCode, exited] = [code ?? process.exitCode, true];
    throw EXITED;
  };
  process.on("uncaughtException", (error) => process.listenerCount("uncaughtException") === 1 && crash(error));
  process.once("beforeExit", () => {
    try {
      if (!failed) process.emit("exit", Number(process.exitCode ?? 0));
    } catch (error) {
      crash(error);
    }
    failed ||= Boolean(process.exitCode);
    process.exitCode = undefined;
    for (const name of process.eventNames()) {
      const added = process.rawListeners(name).filter((listener) => !listeners.get(name)?.includes(listener));
      for (const listener of added) process.off(name, /** @type {() => void} */ (listener));
    }
    enter("");
    done();
  });
  watch(home, only && [...limits.keys()], (title) => {
    if (!failed) enter((current = title), limits.get(title));
  });
  process.argv = [...argv, ...files];
  try {
    if (type === "module") import(`${pathToFileURL(main)}?${++runs}`).catch(crash);
    else Module._load(main, null, true);
  } catch (error) {
    crash(error);
  }
}

/**
 * Takes the main script's place.
 * @param {() => void} readEnvironment
 * @param {(title: string, most?: number) => void} enter
 * @returns {() => undefined} tells ratchet that the run is endless
 */
exports.serve = (readEnvironment, enter) => {
  /** @type {net.Socket} */
  let client;
  const send = (/** @type {unknown} */ message) => void client.write(`${stringify(message)}\n`);
  const address = `${process.env.RATCHET_SERVER}/node`;
  delete process.env.RATCHET_SERVER;
  Module.runMain = () => {};
  // With a wrapper of our own, V8 recognises a source that it has compiled before.
  const { wrap, _load: load } = Module;
  Module.wrap = (/** @type {string} */ source) => wrap(source.replace(/^#!/, "//"));
  const libraries = new Map(Object.keys(dependencies).map((name) => [name, {}]));
  Module._load = (/** @type {string} */ name, /** @type {any} */ parent, /** @type {boolean} */ isMain) => {
    /** @type {any} */
    const kept = parent?.filename?.startsWith(`${home}/`) && libraries.get(name.split("/")[0]);
    if (kept && Object.hasOwn(kept, name)) return kept[name];
    const loaded = load.call(Module, name, parent, isMain);
    // A link may lead to the project itself.
    const isLibrary = () => Module._resolveFilename(name, parent).includes("/node_modules/");
    if (kept && isLibrary()) kept[name] = loaded;
    failed ||= isModuleNamespaceObject(loaded) && !isLibrary();
    if (Module.isBuiltin(name) && loaded !== process) remember(loaded);
    // What mocha or tape imports could not be loaded a second time.
    if (/[/]esm-utils([.]c?js)?$/.test(name)) loaded.requireOrImport = async (/** @type {string} */ file) => require(file);
    return name === "./import-or-require" ? (/** @type {string} */ file) => void require(file) : loaded;
  };
  // A mocha that is made of ES modules is loaded once, but for its main script.
  if (type === "module") {
    require(`${home}/lib/cli/cli.js`);
    Object.values(require(home)).forEach(remember);
  }
  for (const { value } of Object.values(Object.getOwnPropertyDescriptors(globalThis))) remember(value);
  [process.env, Module, Module._extensions, require.cache].forEach(remember);

  const server = net.createServer((socket) => {
    client = socket;
    require("readline").createInterface(socket).once("line", (line) => {
      const request = JSON.parse(line);
      Object.assign(process.env, request.environment);
      readEnvironment();
      send({ started: process.pid });
      [server, socket].forEach((handle) => handle.unref());
      run(request, enter, () => {
        process.chdir(folder);
        const restored = restore();
        send(failed ? { failed: { test: Buffer.from(current).toString(), log: Buffer.from(log).toString() } } : "passed");
        if (!restored) exit.call(process);
        server.ref();
      });
    }).on("error", () => {});
  });
  server.listen(address);
  return () => send({ endless: Buffer.from(current).toString() });
};
