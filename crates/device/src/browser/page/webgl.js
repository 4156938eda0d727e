// Software WebGL is most of a game's cost, so what no screenshot will show is not drawn.

// How many frames come before the next screenshot.
let framesUnseen = 0;
const canvases = new WeakMap();
function canvasOf(context) {
  if (!canvases.has(context)) {
    // One that is kept from frame to frame may be drawn bit by bit.
    const isKept = context.getContextAttributes()?.preserveDrawingBuffer;
    canvases.set(context, {isKept, longestGap: 1});
  }
  return canvases.get(context);
}

function isWanted(context, clearsAll) {
  const canvas = canvasOf(context);
  if (canvas.framebuffer) return true;
  if (canvas.tick !== tick) {
    // A game that has rested once may rest again, and its last frame must then be there.
    canvas.longestGap = Math.max(canvas.longestGap, tick - (canvas.tick ?? tick));
    canvas.frames = (canvas.frames ?? 0) + 1;
    canvas.isSkipped = framesUnseen >= canvas.longestGap && canvas.frames > 30 && !canvas.isRead
      && context.canvas.isConnected && (clearsAll || !canvas.isKept);
    canvas.tick = tick;
  }
  return !canvas.isSkipped;
}

for (const {prototype} of [WebGLRenderingContext, WebGL2RenderingContext]) {
  wrap(prototype, "bindFramebuffer", function (original, [target, framebuffer]) {
    if (target !== this.READ_FRAMEBUFFER) canvasOf(this).framebuffer = framebuffer;
    original.call(this, target, framebuffer);
  });
  for (const name of ["readPixels", "copyTexImage2D", "copyTexSubImage2D"]) wrap(prototype, name, function (original, given) {
    canvasOf(this).isRead ||= !canvasOf(this).framebuffer;
    original.apply(this, given);
  });
  wrap(prototype, "clear", function (original, [mask]) {
    // Engines clear the screen long before their first frame.
    if (!canvasOf(this).frames || isWanted(this, mask & this.COLOR_BUFFER_BIT)) original.call(this, mask);
  });
  for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "drawRangeElements", "blitFramebuffer"]) {
    wrap(prototype, name, function (original, given) { if (isWanted(this, false)) original.apply(this, given) });
  }
}
