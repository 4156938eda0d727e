// After lesson.html's tutorial: three rooms, each with one right door. The last one throws.
let room = 0;
const hall = document.createElement("div");
function openVault(vault) {
  console.warn("opening room", room);
  return vault.gold;
}
function neverCalled() {
  return () => "nor is this";
}
function enter() {
  hall.style = `position: fixed; inset: 0; background: hsl(${120 * room} 60% 30%)`;
  hall.replaceChildren(...[0, 1, 2].map(door => {
    const button = document.createElement("button");
    button.style = "display: block; margin: 12vh auto; width: 50vw; height: 12vh";
    button.onclick = () => {
      if (door !== room) return;
      if (room === 2) openVault(); else enter(room++);
    };
    return button;
  }));
}
const waiting = setInterval(() => {
  if (!hasPassed) return;
  clearInterval(waiting);
  setTimeout(() => enter(document.body.append(hall)), 4000);
}, 100);
//# sourceMappingURL=vault.js.map
