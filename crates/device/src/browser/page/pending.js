// Work that takes real time, such as loading and decoding. No game time passes until it is done.

const {Map, Set, WeakMap, Promise, Date: RealDate, Event, Reflect} = self;
const real = {
  now: performance.now.bind(performance),
  setTimeout: setTimeout.bind(self),
  clearTimeout: clearTimeout.bind(self),
  requestAnimationFrame: requestAnimationFrame.bind(self),
  postMessage: MessagePort.prototype.postMessage,
  listen: EventTarget.prototype.addEventListener,
  unlisten: EventTarget.prototype.removeEventListener,
  then: Promise.prototype.then,
};
const MOST_MESSAGES = 100_000, MOST_FRAMES = 3, WORKER_PATIENCE_MS = 2000, FRAME_PATIENCE_MS = 1000;
// What keeps its own time, in words for the user. It is no longer waited for.
const unstepped = new Set();
const pending = new Map();
let hasPosted = false, wantsFrame = true, wake = () => {};

function wrap(owner, name, replacement) {
  const original = owner?.[name];
  if (original) owner[name] = function (...given) { return replacement.call(this, original, given) };
}

function afterSetting(owner, name, react) {
  const property = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, {...property, set(value) { property.set.call(this, value); react(this, value) }});
}

// As a task of its own, so that its promises run after it and its errors are uncaught ones.
const tasks = [], channel = new MessageChannel();
channel.port1.onmessage = () => {
  const [callback, done] = tasks.shift();
  done();
  callback?.();
};
const task = callback => new Promise(done => { tasks.push([callback, done]); real.postMessage.call(channel.port2, 0) });

// Whether `start` called back in time.
const within = (ms, start) => new Promise(done => {
  const timer = real.setTimeout(done, ms, false);
  start(() => { real.clearTimeout(timer); done(true) });
});

function begin(kind, key = {}) {
  if (!unstepped.has(kind)) pending.set(key, kind);
  return () => { pending.delete(key); wake() };
}

function until(kind, target, events) {
  const finish = begin(kind, target);
  const end = () => { events.forEach(event => real.unlisten.call(target, event, end)); finish() };
  events.forEach(event => real.listen.call(target, event, end));
  return end;
}

const REQUEST = "a request that stays open", DECODING = "a file that does not finish loading";
const STORAGE = "its storage", WORKER = "a worker", MESSAGES = "a loop of posted messages";
// Some workers speak first, and others never do, so nothing is wrong when this wait runs out.
const FIRST_WORD = "a worker's start";
const BODY = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];
for (const [kind, owner, names] of [
  [REQUEST, self, ["fetch"]],
  [REQUEST, Response.prototype, BODY],
  [REQUEST, ReadableStreamDefaultReader.prototype, ["read"]],
  [DECODING, self, ["createImageBitmap"]],
  [DECODING, Blob.prototype, BODY],
  [DECODING, HTMLImageElement.prototype, ["decode"]],
  [DECODING, BaseAudioContext.prototype, ["decodeAudioData"]],
  [DECODING, OfflineAudioContext.prototype, ["startRendering"]],
  [DECODING, self.Worklet?.prototype, ["addModule"]],
  [DECODING, FontFace.prototype, ["load"]],
  [DECODING, Object.getPrototypeOf(document.fonts), ["load"]],
  [DECODING, WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
  [DECODING, self.SubtleCrypto?.prototype, ["decrypt", "digest", "encrypt", "importKey"]],
  [STORAGE, self.CacheStorage?.prototype, ["delete", "has", "keys", "match", "open"]],
  [STORAGE, self.Cache?.prototype, ["add", "addAll", "delete", "keys", "match", "put"]],
  [STORAGE, self.ServiceWorkerContainer?.prototype, ["getRegistration", "getRegistrations", "register"]],
]) for (const name of names) wrap(owner, name, function (original, given) {
  const promise = original.apply(this, given), end = begin(kind);
  // The game gets the later promise, so a rejection that it ignores is still unhandled.
  return real.then.call(promise, value => (end(), value), error => { end(); throw error });
});

for (const [kind, owner, names] of [
  [REQUEST, XMLHttpRequest.prototype, ["send"]],
  [DECODING, FileReader.prototype, ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]],
]) for (const name of names) wrap(owner, name, function (original, given) {
  original.apply(this, given);
  if (this.readyState !== this.DONE) until(kind, this, ["loadend"]);
});

for (const [owner, name, events] of [
  [IDBFactory.prototype, "open", ["success", "error", "blocked"]],
  [IDBFactory.prototype, "deleteDatabase", ["success", "error", "blocked"]],
  [IDBDatabase.prototype, "transaction", ["complete", "abort"]],
]) wrap(owner, name, function (original, given) {
  const request = original.apply(this, given);
  until(STORAGE, request, events);
  return request;
});

afterSetting(HTMLImageElement.prototype, "src", (image, address) => {
  if (address && image.loading !== "lazy") until(DECODING, image, ["load", "error"]);
  else pending.delete(image);
});
// A script loads only once it is in the document, and runs some time after its request has ended.
const newScripts = new Set();
afterSetting(HTMLScriptElement.prototype, "src", script => {
  newScripts.add(script);
  for (const event of ["load", "error"]) real.listen.call(script, event, () => newScripts.delete(script));
});
if (document.readyState !== "complete") until(DECODING, self, ["load"]);

for (const owner of [self, MessagePort.prototype]) wrap(owner, "postMessage", function (original, given) {
  hasPosted = true;
  return original.apply(this, given);
});
for (const observer of [ResizeObserver, IntersectionObserver]) wrap(observer.prototype, "observe", function (original, given) {
  wantsFrame = true;
  return original.apply(this, given);
});

// A worker that answers each message, as a decoder does, is waited for. Any other has its own time.
self.Worker = new Proxy(Worker, {construct(Real, given, target) {
  const worker = Reflect.construct(Real, given, target), answers = [];
  let started = begin(FIRST_WORD);
  const hasStarted = () => { const wasStarting = !!started; started = started?.(); return wasStarting };
  real.listen.call(worker, "message", () => hasStarted() || (answers.length ? answers.shift()() : unstepped.add(WORKER)));
  const forget = () => { hasStarted(); answers.splice(0).forEach(end => end()) };
  real.listen.call(worker, "error", forget);
  wrap(worker, "terminate", original => { forget(); original.call(worker) });
  wrap(worker, "postMessage", (original, given) => { original.apply(worker, given); hasStarted(); answers.push(begin(WORKER)) });
  return worker;
}});
wrap(HTMLCanvasElement.prototype, "transferControlToOffscreen", function (original) {
  unstepped.add(WORKER);
  return original.call(this);
});
for (const name of ["WebSocket", "EventSource"]) self[name] = new Proxy(self[name], {construct(Real, given, target) {
  const connection = Reflect.construct(Real, given, target);
  real.listen.call(connection, "message", () => unstepped.add("a server's messages"));
  return connection;
}});
try { real.listen.call(navigator.serviceWorker, "message", () => unstepped.add("a service worker")) } catch {}

function giveUp(kinds) {
  for (const [key, kind] of pending) if (kinds.includes(kind)) unstepped.add(kind), pending.delete(key);
  unstepped.delete(FIRST_WORD);
}

const isBusy = () => pending.size > 0 || hasPosted || newScripts.size > 0;

async function settle() {
  const began = real.now();
  for (let rounds = 0, frames = 0; isBusy() || wantsFrame; rounds++) {
    for (const script of newScripts) {
      const willRun = script.isConnected && !script.noModule && /^$|module|script$/i.test(script.type);
      if (willRun) until(DECODING, script, ["load", "error"]);
    }
    newScripts.clear();
    const kinds = [...new Set(pending.values())];
    if (kinds.length) {
      const patience = kinds.every(kind => kind === WORKER || kind === FIRST_WORD) ? WORKER_PATIENCE_MS : settings.patience_ms;
      const isEndless = real.now() - began > 6 * settings.patience_ms;
      if (isEndless || !await within(patience, done => wake = done)) giveUp(kinds);
    } else if (wantsFrame && !hasPosted) {
      // Chromium sends observers' and animations' events only with a frame of its own.
      wantsFrame = false;
      if (innerWidth > 0 && frames++ < MOST_FRAMES) await within(FRAME_PATIENCE_MS, real.requestAnimationFrame);
    }
    hasPosted = false;
    await task();
    if (hasPosted && rounds > MOST_MESSAGES) unstepped.add(MESSAGES);
    if (unstepped.has(MESSAGES)) hasPosted = false;
  }
}
