// A game with an engine of its own, whose rooms are each referred to in another way.
self.house = {
  rooms: "porch shop level2 bonus cellar".split(" "),
  open(room) { document.querySelector("h1").textContent = this.room = room },
};
const ROOMS = {SHOP: "shop"};

function fadeTo(room) { house.open(room) }
function buy() { fadeTo(ROOMS.SHOP) }
function win(level) { house.open(`level${level + 1}`) }
function prizes() { return ["bonus"] }

house.open("porch");
onclick = () => {};
