// Stands in for the app that shows a playable ad. `names` are the globals that the ad uses.
// Once it has loaded it is ready, and then in view. A call that would open the store does nothing.

const nothing = () => {}, toStore = () => { self.slidescoutHid = true };
const size = () => ({width: innerWidth, height: innerHeight});
const position = () => ({x: 0, y: 0, ...size()});
const afterLoad = callback => document.readyState === "complete" ? setTimeout(callback)
  : addEventListener("load", () => setTimeout(callback));

// `events` has the arguments of each, in the order in which they come.
function withEvents(makeContainer, events) {
  const listeners = new Map(), sent = new Set();
  const send = ([[type, given], ...later]) => {
    sent.add(type);
    if (later.length) setTimeout(send, 0, later);
    for (const listener of [...listeners.get(type) ?? []]) listener(...given());
  };
  afterLoad(() => send(Object.entries(events)));
  return {
    ...makeContainer(() => sent.has("ready"), () => sent.has("viewableChange")),
    addEventListener(type, listener) { listeners.set(type, (listeners.get(type) ?? new Set()).add(listener)) },
    removeEventListener(type, listener) {
      if (listener) listeners.get(type)?.delete(listener); else listeners.delete(type);
    },
  };
}

function properties(name, values) {
  return {[`get${name}Properties`]: () => values, [`set${name}Properties`]: given => Object.assign(values, given)};
}

const containers = {
  // IAB's MRAID 3, as with Unity Ads, AppLovin and ironSource.
  mraid() {
    self.MRAID_ENV ??= {version: "3.0", sdk: "slidescout", sdkVersion: "1"};
    return withEvents((isReady, isViewable) => ({
      getVersion: () => "3.0", getState: () => isReady() ? "default" : "loading", getPlacementType: () => "interstitial",
      isReady, isViewable, supports: feature => feature === "inlineVideo",
      getScreenSize: size, getMaxSize: size, getCurrentPosition: position, getDefaultPosition: position,
      getCurrentAppOrientation: () => ({orientation: innerWidth > innerHeight ? "landscape" : "portrait", locked: true}),
      getAudioVolume: () => 100, getLocation: () => -1,
      ...properties("Expand", {useCustomClose: false, isModal: true}),
      ...properties("Orientation", {allowOrientationChange: true, forceOrientation: "none"}),
      ...properties("Resize", {}),
      open: toStore, openStoreUrl: toStore, playVideo: toStore, storePicture: toStore, createCalendarEvent: toStore,
      close: nothing, unload: nothing, expand: nothing, resize: nothing, useCustomClose: nothing,
    }), {
      ready: () => [], stateChange: () => ["default"], viewableChange: () => [true],
      exposureChange: () => [100, position(), null], audioVolumeChange: () => [100],
    });
  },
  // ironSource's older interface.
  dapi: () => withEvents((isReady, isViewable) => ({
    isReady, isViewable, getScreenSize: size, getAudioVolume: () => 100, openStoreUrl: toStore,
  }), {ready: () => [], viewableChange: () => [{isViewable: true}]}),
  FbPlayableAd: () => ({onCTAClick: toStore}),
  ScPlayableAd: () => ({onCTAClick: toStore}),
  // Google Ads.
  ExitApi: () => ({exit: toStore, close: nothing, delayCloseButton: nothing}),
  // TikTok and Pangle.
  openAppStore: () => toStore,
  playableSDK: () => ({openAppStore: toStore, sendEvent: nothing}),
  // Vungle.
  actionClicked: () => toStore,
  // Mintegral starts an ad that says it is ready.
  gameReady() {
    self.install ??= toStore;
    self.gameEnd ??= nothing;
    self.gameRetry ??= nothing;
    return () => afterLoad(() => self.gameStart?.());
  },
};
for (const name of names) self[name] ??= containers[name]();
