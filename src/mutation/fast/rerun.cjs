// Runs mocha or tape again and again in one process, as if in a new one each time: every module is loaded anew, and
// what a run did to the built-in objects is undone. Where that fails, the process ends.
"use strict";

const fs = require("fs");
/** @type {any} */
const Module = require("module");
const net = require("net");

const { exit, argv, stdout, stderr } = process;
const { stringify } = JSON;
const folder = process.cwd();
const realSetImmediate = setImmediate;
const EXITED = new Error("process.exit was called");
/** @type {Map<object, Map<string | symbol, PropertyDescriptor | undefined>>} */
const pristine = new Map();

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
 * @param {string[]} files
 * @param {(failed: boolean, log: string) => void} done
 */
function run(files, done) {
  const listeners = new Map(process.eventNames().map((name) => [name, process.rawListeners(name)]));
  let [log, failed, exited] = ["", false, false];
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
    done(failed, log);
  });
  process.argv = [...argv, ...files];
  try {
    Module._load(fs.realpathSync(argv[1]), null, true);
  } catch (error) {
    crash(error);
  }
}

/**
 * Takes the main script's place.
 * @param {() => void} readEnvironment
 * @returns {() => undefined} tells ratchet that the run is endless
 */
exports.serve = (readEnvironment) => {
  /** @type {net.Socket} */
  let client;
  const send = (/** @type {unknown} */ message) => void client.write(`${stringify(message)}\n`);
  const address = `${process.env.RATCHET_SERVER}/node`;
  delete process.env.RATCHET_SERVER;
  Module.runMain = () => {};
  // With a wrapper of our own, V8 recognises a source that it has compiled before.
  const { wrap, _load: load } = Module;
  Module.wrap = (/** @type {string} */ source) => wrap(source.replace(/^#!/, "//"));
  Module._load = (/** @type {string} */ name, /** @type {any} */ parent, /** @type {boolean} */ isMain) => {
    const loaded = load.call(Module, name, parent, isMain);
    if (Module.isBuiltin(name) && loaded !== process) remember(loaded);
    // What mocha imports could not be loaded a second time.
    if (/[/]esm-utils([.]js)?$/.test(name)) loaded.requireOrImport = async (/** @type {string} */ file) => require(file);
    return loaded;
  };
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
      run(request.files, (failed, log) => {
        process.chdir(folder);
        const restored = restore();
        send(failed ? { failed: { test: null, log: Buffer.from(log).toString() } } : "passed");
        if (!restored) exit.call(process);
        server.ref();
      });
    }).on("error", () => {});
  });
  server.listen(address);
  return () => send("endless");
};
