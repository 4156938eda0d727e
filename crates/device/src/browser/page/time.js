// The game's clocks, timers and animation frames.

const FRAME_MS = 1000 / 60, EPOCH = RealDate.UTC(2026, 0, 5, 12);
// A loop that waits for the clock would never end, so after so many looks each takes some time.
const FREE_LOOKS = 20_000, LOOK_MS = 0.01;
// As in browsers, for timers that a timer sets.
const SHORTEST_REPEAT_MS = 4;
const pageBegan = tick * FRAME_MS;
let now = 0, looks = 0, spun = 0, lastId = 0, isInTimer = false;

function pageTime() {
  if (++looks > FREE_LOOKS) spun += LOOK_MS;
  return now + spun;
}
const wallTime = () => Math.floor(EPOCH + pageBegan + pageTime());
const getter = (owner, name, get) => Object.defineProperty(owner, name, {get, configurable: true});

Performance.prototype.now = pageTime;
getter(Performance.prototype, "timeOrigin", () => EPOCH + pageBegan);
getter(AnimationTimeline.prototype, "currentTime", pageTime);
const stamps = new WeakMap();
getter(Event.prototype, "timeStamp", function () {
  if (!stamps.has(this)) stamps.set(this, pageTime());
  return stamps.get(this);
});
RealDate.now = wallTime;
self.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
  apply: () => new RealDate(wallTime()).toString(),
  construct: (_, given, target) => Reflect.construct(RealDate, given.length ? given : [wallTime()], target),
});

wrap(Crypto.prototype, "getRandomValues", function (original, [array]) {
  original.call(this, array);
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  bytes.forEach((_, index) => bytes[index] = randomWord());
  return array;
});
wrap(Crypto.prototype, "randomUUID", () =>
  "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => (randomWord() & 15).toString(16)));

const timers = new Map(), frames = new Map();
function addTimer(callback, ms, every) {
  timers.set(++lastId, {callback, at: now + Math.max(ms, isInTimer ? SHORTEST_REPEAT_MS : 0), every});
  return lastId;
}
const timerSetter = repeats => (handler, delay, ...given) => {
  const callback = typeof handler === "function" ? () => handler.apply(self, given) : () => (0, eval)(`${handler}`);
  const ms = Math.max(delay | 0, repeats ? SHORTEST_REPEAT_MS : 0);
  return addTimer(callback, ms, repeats && ms);
};
self.setTimeout = timerSetter(false);
self.setInterval = timerSetter(true);
self.requestIdleCallback = callback => {
  const end = now + spun + 2 * FRAME_MS;
  return addTimer(() => callback({didTimeout: false, timeRemaining: () => Math.max(0, end - pageTime())}), FRAME_MS);
};
self.clearTimeout = self.clearInterval = self.cancelIdleCallback = id => void timers.delete(+id);
self.requestAnimationFrame = self.webkitRequestAnimationFrame = callback => (frames.set(++lastId, callback), lastId);
self.cancelAnimationFrame = self.webkitCancelAnimationFrame = id => void frames.delete(id);

async function runTimers(end) {
  for (;;) {
    const due = [...timers].filter(([, timer]) => timer.at <= end + 1e-6);
    if (!due.length) break;
    for (const [id, timer] of due.sort(([, a], [, b]) => a.at - b.at)) {
      if (!timers.has(id)) continue;
      now = Math.max(now, timer.at);
      if (timer.every) timer.at = now + timer.every; else timers.delete(id);
      isInTimer = true;
      await task(timer.callback);
      if (isBusy()) await settle();
      isInTimer = false;
    }
  }
  now = end;
}

async function runFrames() {
  const time = pageTime();
  for (const [id, callback] of [...frames]) {
    if (frames.delete(id)) await task(() => callback(time));
    if (isBusy()) await settle();
  }
}

// Their timeline has been stopped from outside, so the game can still pause and play them.
const roots = new Set([new WeakRef(document)]);
wrap(Element.prototype, "attachShadow", function (original, given) {
  const root = original.apply(this, given);
  roots.add(new WeakRef(root));
  return root;
});
function runAnimations() {
  for (const root of roots) {
    for (const animation of root.deref()?.getAnimations() ?? (roots.delete(root), [])) {
      if (animation.playState !== "running" || !(animation.timeline instanceof DocumentTimeline)) continue;
      animation.currentTime += FRAME_MS * animation.playbackRate;
      wantsFrame ||= animation.playState === "finished";
    }
  }
}
