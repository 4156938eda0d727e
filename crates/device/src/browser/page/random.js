// Seeded randomness. `settings` comes from scripts.rs, which joins these files in one scope.

// What a page hands to the next in its tab. The game never sees the key.
const CARRIED = "slidescout-carried";
let carried = {tick: settings.tick, loads: 0};
try {
  if (self !== top) carried = {tick: parent.slidescoutStep?.tick() ?? settings.tick, loads: -1};
  else {
    const {parse, stringify} = JSON;
    carried = parse(sessionStorage.getItem(CARRIED)) ?? carried;
    sessionStorage.removeItem(CARRIED);
    addEventListener("pagehide", () => {
      try { sessionStorage.setItem(CARRIED, stringify({tick, loads: carried.loads + 1})) } catch {}
    });
  }
} catch {}
let tick = carried.tick;

// The sfc32 generator.
const dice = new Int32Array(4);
function randomWord() {
  const word = dice[0] + dice[1] + dice[3]++ | 0;
  dice[0] = dice[1] ^ dice[1] >>> 9;
  dice[1] = dice[2] + (dice[2] << 3);
  dice[2] = (dice[2] << 21 | dice[2] >>> 11) + word;
  return word >>> 0;
}
// Done for each frame, so that leaving out one touch does not change all later draws.
function reseed() {
  dice.set([settings.seed[0], settings.seed[1] ^ carried.loads << 16, tick, 1]);
  for (let round = 0; round < 15; round++) randomWord();
}
reseed();
Math.random = () => randomWord() / 2 ** 32;
