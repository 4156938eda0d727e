// Chromium tells a tap from a long press by real time. Here the page decides, and is sent a click.

const TAP_SLOP = 15, LONGEST_TAP_MS = 500;
let press, wantsClick = false;

addEventListener("touchstart", event => {
  if (event.isTrusted) press = {event, at: now};
}, {capture: true, passive: true});

addEventListener("touchmove", ({changedTouches: [to]}) => {
  const from = press?.event.changedTouches[0];
  if (from && Math.hypot(to.screenX - from.screenX, to.screenY - from.screenY) > TAP_SLOP) press = undefined;
}, {capture: true, passive: true});

addEventListener("touchend", event => {
  if (!event.isTrusted) return;
  wantsClick = !!press && !press.event.defaultPrevented && now - press.at < LONGEST_TAP_MS;
  // It may have scrolled the page.
  wantsFrame ||= !press;
  if (event.cancelable) event.preventDefault();
  let isPrevented = false;
  event.preventDefault = () => { isPrevented = true; wantsClick = false };
  getter(event, "defaultPrevented", () => isPrevented);
}, {capture: true, passive: false});

// That click comes from a mouse, whose pointer events a phone would not have.
for (const type of ["over", "enter", "move", "rawupdate", "down", "up", "out", "leave"]) {
  addEventListener(`pointer${type}`, event => {
    if (event.isTrusted && event.pointerType === "mouse") event.stopImmediatePropagation();
  }, true);
}
for (const type of ["contextmenu", "selectstart", "dragstart"]) {
  addEventListener(type, event => { event.preventDefault(); event.stopImmediatePropagation() }, true);
}

// These fade, blink or glide in real time.
const stillStyle = new CSSStyleSheet();
stillStyle.replaceSync(`* { -webkit-tap-highlight-color: transparent !important; caret-color: transparent !important;
  scroll-behavior: auto !important }`);
document.adoptedStyleSheets.push(stillStyle);
