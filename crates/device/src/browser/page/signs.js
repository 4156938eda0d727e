// Signs of a game's state that its pixels do not give.

// Text that a touch's own handler has put on the page, and that was not there before.
const seenTexts = new Set(), MOST_TEXTS = 1000;
let toldAt = 0;
new MutationObserver(changes => {
  if (!self.event?.isTrusted || !/^(touch|pointer|mouse|click|submit)/.test(self.event.type)) return;
  const text = changes.at(-1).target.textContent?.slice(0, 200);
  if (!text || seenTexts.has(text)) return;
  if (seenTexts.size >= MOST_TEXTS) seenTexts.clear();
  seenTexts.add(text);
  // A drag may write at every move.
  if (Date.now() < toldAt + 1000) return;
  toldAt = Date.now();
  self.slidescoutAnswered?.("");
}).observe(document, {subtree: true, childList: true, characterData: true});

// The last few lines that were drawn on any canvas.
const drawnTexts = self.slidescoutDrawn = [], {fillText} = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text) {
  if (typeof text === "string" && drawnTexts.push(text) > 4) drawnTexts.shift();
  return fillText.apply(this, arguments);
};
