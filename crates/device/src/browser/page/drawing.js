// Drawing in software is most of a game's cost, so a frame that no screenshot will show is left
// out, where the next is sure to replace all of it.

// So many whole frames in a row, and the next is taken to be one too.
const STEADY_FRAMES = 30;
// How many frames come before the next screenshot.
let framesUnseen = 0;
const canvases = new WeakMap(), skipped = new Set();
function habitsOf(canvas) {
  if (!canvases.has(canvas)) canvases.set(canvas, {canvas: new WeakRef(canvas), longestGap: 1, wholeFrames: 0});
  return canvases.get(canvas);
}

// `isWhole` is asked at a frame's first call: whether that replaces what the canvas held.
function isWanted(canvas, isWhole) {
  const habits = habitsOf(canvas);
  if (habits.tick !== tick) {
    // A game that has rested once may rest again, and its last frame must then be there.
    if (habits.wholeFrames > 1) habits.longestGap = Math.max(habits.longestGap, tick - habits.tick);
    habits.wholeFrames = canvas.isConnected && isWhole() ? habits.wholeFrames + 1 : 0;
    habits.isSkipped = habits.wholeFrames > STEADY_FRAMES && framesUnseen >= habits.longestGap
      && !habits.needsAll && !isConstruct();
    if (habits.isSkipped) skipped.add(habits); else skipped.delete(habits);
    habits.tick = tick;
  }
  return !habits.isSkipped;
}

// It draws only when something has changed.
const isConstruct = () => "C3" in self || "cr_createRuntime" in self;

// Any other game that stops drawing unannounced has one stale picture, and no more.
function checkPicture() {
  for (const habits of skipped) {
    habits.needsAll = true;
    if (habits.canvas.deref()?.checkVisibility()) unstepped.add("a canvas that stopped drawing, and left a stale picture");
  }
  skipped.clear();
}

const noteRead = canvas => { if (canvases.has(canvas)) habitsOf(canvas).needsAll = true };
for (const name of ["toBlob", "toDataURL"]) wrap(HTMLCanvasElement.prototype, name, function (original, given) {
  noteRead(this);
  return original.apply(this, given);
});

for (const {prototype} of [WebGLRenderingContext, WebGL2RenderingContext]) {
  const isShown = context => !habitsOf(context.canvas).framebuffer;
  wrap(prototype, "bindFramebuffer", function (original, [target, framebuffer]) {
    if (target !== this.READ_FRAMEBUFFER) habitsOf(this.canvas).framebuffer = framebuffer;
    original.call(this, target, framebuffer);
  });
  for (const name of ["readPixels", "copyTexImage2D", "copyTexSubImage2D"]) wrap(prototype, name, function (original, given) {
    if (isShown(this)) noteRead(this.canvas);
    original.apply(this, given);
  });
  for (const name of ["clear", "drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "drawRangeElements", "blitFramebuffer"]) {
    wrap(prototype, name, function (original, given) {
      const isWhole = () => name === "clear" && given[0] & this.COLOR_BUFFER_BIT || !this.getContextAttributes()?.preserveDrawingBuffer;
      if (!isShown(this) || isWanted(this.canvas, isWhole)) original.apply(this, given);
    });
  }
}

function covers(pen, [x, y, width, height]) {
  const {a, b, c, d, e, f} = pen.getTransform();
  return !b && !c && a * x + e <= 1 && d * y + f <= 1
    && a * (x + width) + e >= pen.canvas.width - 1 && d * (y + height) + f >= pen.canvas.height - 1;
}
const isOpaque = pen => pen.globalAlpha === 1 && ["source-over", "copy"].includes(pen.globalCompositeOperation);
for (const [name, isWhole] of Object.entries({
  clearRect: covers,
  fillRect: (pen, box) => isOpaque(pen) && !`${pen.fillStyle}`.startsWith("rgba") && covers(pen, box),
  drawImage: (pen, [image, ...box]) => isOpaque(pen) && covers(pen, box.length > 2 ? box.slice(-4) : [...box, image?.width, image?.height]),
  fill: null, fillText: null, stroke: null, strokeRect: null, strokeText: null,
})) wrap(CanvasRenderingContext2D.prototype, name, function (original, given) {
  if (name === "drawImage") noteRead(given[0]);
  if (isWanted(this.canvas, () => isWhole?.(this, given))) original.apply(this, given);
  // It still throws for a picture that is missing or broken.
  else if (name === "drawImage") original.call(this, given[0], 0, 0, 0, 0);
});
wrap(CanvasRenderingContext2D.prototype, "getImageData", function (original, given) {
  noteRead(this.canvas);
  return original.apply(this, given);
});
