// A game for Phaser 2 or 3 that leaves no global. No touch leads to the vault, which throws, or to the attic.
(() => {
  const isThree = "Scene" in Phaser;
  let keys = 0;

  function room(scene, title, colour, onTap) {
    if (isThree) scene.cameras.main.setBackgroundColor(colour); else scene.stage.backgroundColor = colour;
    scene.add.text(40, 200, title, {font: "64px sans-serif", fill: "#fff"});
    if (isThree) scene.input.on("pointerup", onTap); else scene.input.onUp.add(onTap);
  }

  const rooms = {
    Gate: {
      create() {
        room(this, "Gate", "#246", () => isThree ? this.scene.start("Hall") : this.state.start("Hall"));
      },
    },
    Hall: {
      create() {
        const unlock = () => {
          if (keys === 0) return;
          if (isThree) this.scene.start("Vault", {gold: 3}); else this.state.start("Vault", true, false, {gold: 3});
        };
        room(this, "Hall", "#262", unlock);
      },
    },
    Vault: {
      init(loot) { this.gold = loot.gold },
      create() {
        room(this, localStorage.getItem("owner") ?? "Vault", "#622", () => {
          throw new Error(`cannot carry ${this.gold} gold`);
        });
      },
    },
    Attic: {
      create() { room(this, "Dust", "#626", () => keys--) },
    },
  };

  const game = new Phaser.Game({width: 360, height: 640, type: Phaser.CANVAS, renderer: Phaser.CANVAS});
  const scenes = isThree ? game.scene : game.state;
  for (const [name, room] of Object.entries(rooms)) scenes.add(name, room, room === rooms.Gate);
})();
