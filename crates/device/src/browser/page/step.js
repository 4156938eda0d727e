// What stepping.rs calls.

// A page that is only loading answers in this time, and is not taken to hang.
const ANSWER_MS = 200;
let work = Promise.resolve();

async function runFrame(next, unseen) {
  [tick, framesUnseen, looks] = [next, unseen, 0];
  reseed();
  await runTimers(tick * FRAME_MS - pageBegan);
  runSounds();
  runAnimations();
  await runFrames();
  if (!unseen) checkPicture();
}

// Runs frame number `next`, if that is still to come, and waits for what it has begun.
async function step(next, unseen) {
  const before = work;
  work = (async () => {
    await before;
    if (next > tick) await runFrame(next, unseen); else await task();
    await settle();
  })();
  const isDone = await within(ANSWER_MS, done => real.then.call(work, done, done));
  const answer = {is_busy: !isDone, wants_click: wantsClick, unstepped: [...unstepped]};
  wantsClick = false;
  return answer;
}
step.tick = () => tick;
Object.defineProperty(self, "slidescoutStep", {value: step});
