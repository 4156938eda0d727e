// Sound on the game's clock, since games wait for it to end. Nothing is really played.

const announce = (target, type) => target.dispatchEvent(new Event(type));
const soon = (target, ...types) => addTimer(() => types.forEach(type => announce(target, type)), 0);

const soundClocks = new WeakMap();
function soundClock(context) {
  if (!soundClocks.has(context)) soundClocks.set(context, {state: "running", played: 0, since: now});
  return soundClocks.get(context);
}
getter(AudioContext.prototype, "state", function () { return soundClock(this).state });
getter(AudioContext.prototype, "currentTime", function () {
  const {state, played, since} = soundClock(this);
  return played + (state === "running" ? now - since : 0) / 1000;
});
for (const [name, state] of [["resume", "running"], ["suspend", "suspended"], ["close", "closed"]]) {
  AudioContext.prototype[name] = async function () {
    if (this.state !== state) soon(this, "statechange");
    soundClocks.set(this, {state, played: this.currentTime, since: now});
  };
}

const endings = new WeakMap();
function endIn(source, seconds) {
  const known = endings.get(source), at = now + 1000 * Math.max(0, seconds);
  if (!Number.isFinite(at) || known?.at <= at) return;
  timers.delete(known?.id);
  endings.set(source, {at, id: addTimer(() => announce(source, "ended"), at - now)});
}
const isLive = source => source.context instanceof AudioContext;
const delayOf = (source, when) => Math.max(0, (when || 0) - source.context.currentTime);
wrap(AudioScheduledSourceNode.prototype, "start", function (original, given) {
  if (!isLive(this)) original.apply(this, given);
});
wrap(AudioBufferSourceNode.prototype, "start", function (original, given) {
  if (!isLive(this)) return original.apply(this, given);
  const [when, offset = 0, duration = Infinity] = given;
  const left = this.loop ? Infinity : (this.buffer?.duration ?? 0) - offset;
  endIn(this, delayOf(this, when) + Math.min(left, duration) / this.playbackRate.value);
});
wrap(AudioScheduledSourceNode.prototype, "stop", function (original, given) {
  if (isLive(this)) endIn(this, delayOf(this, given[0])); else original.apply(this, given);
});

const playing = new Set(), positions = new WeakMap(), audio = HTMLAudioElement.prototype;
getter(audio, "paused", function () { return !playing.has(this) });
getter(audio, "ended", function () { return this.currentTime >= this.duration });
Object.defineProperty(audio, "currentTime", {
  configurable: true,
  get() { return positions.get(this) ?? 0 },
  set(seconds) { positions.set(this, +seconds); soon(this, "seeking", "seeked") },
});
audio.play = async function () {
  if (this.error) return HTMLMediaElement.prototype.play.call(this);
  if (this.ended) positions.delete(this);
  if (this.preload === "none") this.preload = "auto", awaitMedia(this);
  if (this.paused) playing.add(this), soon(this, "play", "playing");
};
audio.pause = function () { if (playing.delete(this)) soon(this, "pause") };

function runSounds() {
  for (const sound of playing) {
    positions.set(sound, sound.currentTime + FRAME_MS / 1000 * sound.playbackRate);
    if (sound.error) playing.delete(sound);
    else if (sound.ended && sound.loop) positions.delete(sound);
    else if (sound.ended) playing.delete(sound), positions.set(sound, sound.duration), soon(sound, "timeupdate", "pause", "ended");
    else if (tick % 15 === 0) soon(sound, "timeupdate");
  }
}

// A long file is loaded only in part, and then no event says that it is ready.
const PART_LOADED_MS = 500;
function awaitMedia(media) {
  if (!media.getAttribute("src") || media.preload === "none") return void pending.delete(media);
  const end = until(DECODING, media, ["canplaythrough", "error"]);
  real.listen.call(media, "suspend", () => real.setTimeout(end, PART_LOADED_MS), {once: true});
}
afterSetting(HTMLMediaElement.prototype, "src", media => { playing.delete(media); positions.delete(media); awaitMedia(media) });
wrap(HTMLMediaElement.prototype, "load", function (original) { original.call(this); awaitMedia(this) });
self.Audio = new Proxy(Audio, {construct(Real, given, target) {
  const sound = Reflect.construct(Real, given, target);
  awaitMedia(sound);
  return sound;
}});

const noteVideo = ({target}) => target instanceof HTMLVideoElement && unstepped.add("a video");
addEventListener("playing", noteVideo, true);
wrap(HTMLMediaElement.prototype, "play", function (original) {
  real.listen.call(this, "playing", noteVideo);
  return original.call(this);
});
