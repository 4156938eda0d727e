// Stands in for the app that shows a playable ad. `names` are the globals that the ad uses.
// The ad is in view from the start, and a call that would open the store does nothing.

const nothing = () => {}, toStore = () => { self.slidescoutHid = true };
const size = () => ({width: innerWidth, height: innerHeight});
const position = () => ({x: 0, y: 0, ...size()});
const afterLoad = callback => document.readyState === "complete" ? setTimeout(callback)
  : addEventListener("load", () => setTimeout(callback));

// A listener is told the state that it has missed, since some ads wait for that whatever it is.
function withEvents(container, firstEvents) {
  const listeners = new Map();
  container.addEventListener = (type, listener) => {
    if (!listeners.has(type)) listeners.set(type, new Set());
    if (listeners.get(type).has(listener)) return;
    listeners.get(type).add(listener);
    if (firstEvents[type]) afterLoad(() => listeners.get(type).has(listener) && listener(...firstEvents[type]()));
  };
  container.removeEventListener = (type, listener) => {
    if (listener) listeners.get(type)?.delete(listener); else listeners.get(type)?.clear();
  };
  return container;
}

function properties(name, values) {
  return {[`get${name}Properties`]: () => values, [`set${name}Properties`]: given => Object.assign(values, given)};
}

const containers = {
  // IAB's MRAID 3, as with Unity Ads, AppLovin and ironSource.
  mraid() {
    self.MRAID_ENV ??= {version: "3.0", sdk: "slidescout", sdkVersion: "1"};
    return withEvents({
      getVersion: () => "3.0", getState: () => "default", getPlacementType: () => "interstitial",
      isViewable: () => true, isReady: () => true, supports: feature => feature === "inlineVideo",
      getScreenSize: size, getMaxSize: size, getCurrentPosition: position, getDefaultPosition: position,
      getCurrentAppOrientation: () => ({orientation: innerWidth > innerHeight ? "landscape" : "portrait", locked: true}),
      getAudioVolume: () => 100, getLocation: () => -1,
      ...properties("Expand", {useCustomClose: false, isModal: true}),
      ...properties("Orientation", {allowOrientationChange: true, forceOrientation: "none"}),
      ...properties("Resize", {}),
      open: toStore, openStoreUrl: toStore, playVideo: toStore, storePicture: toStore, createCalendarEvent: toStore,
      close: nothing, unload: nothing, expand: nothing, resize: nothing, useCustomClose: nothing,
    }, {
      ready: () => [], viewableChange: () => [true], audioVolumeChange: () => [100],
      exposureChange: () => [100, position(), null],
    });
  },
  // ironSource's older interface.
  dapi: () => withEvents({
    isReady: () => true, isViewable: () => true, getScreenSize: size, getAudioVolume: () => 100, openStoreUrl: toStore,
  }, {ready: () => [], viewableChange: () => [{isViewable: true}]}),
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
