// Phaser 3.12 and later, by src/scene/SceneManager.js.

whenSet("customViewports", manager => {
  if (!manager.bootQueue) return;
  // The statuses in which a scene is drawn.
  const LOADING = 3, PAUSED = 6;
  const {game} = manager;
  const isDrawn = ({sys: {settings}}) => settings.visible && settings.status >= LOADING && settings.status <= PAUSED;
  const keyOf = scene => scene.sys.settings.key;

  // Those that stayed as one scene replaced another, such as a backdrop, are meant to stay.
  const lasting = new Set();
  let stoppedAt;
  lookAround(manager, "stop", scene => {
    stoppedAt = game.loop.frame;
    lasting.delete(manager.getScene(scene));
  });
  lookAround(manager, "bootScene", next => {
    if (stoppedAt === game.loop.frame) manager.scenes.filter(isDrawn).forEach(scene => lasting.add(scene));
    lasting.delete(next);
    stoppedAt = undefined;
  });
  lookAround(manager, "create");

  // An exception ends the game's loop for good, and a scene that is started then is never drawn.
  let awaitsFrame = false;

  addAdapter({
    get name() { return game.renderer?.renderNodes ? "Phaser 4" : "Phaser 3" },
    scenes: () => manager.scenes.map(keyOf),
    showing: () => awaitsFrame ? [] : manager.scenes.filter(isDrawn).map(keyOf),
    // Between two frames, where an exception does not end the game's loop.
    enter(name, {call, given: [data], made}) {
      if (manager.scenes.some(({sys}) => sys.settings.status === LOADING && sys.load?.isLoading())) return false;
      const target = manager.getScene(name), isOverlay = /(launch|run)$/.test(call);
      const given = data == null ? [name] : [name, data];
      made(callText(isOverlay ? "scene.launch" : "scene.start", ...given));
      if (game.isPaused) game.resume();
      awaitsFrame = true;
      game.events.once("prestep", () => awaitsFrame = false);
      const leaving = isOverlay ? [] : manager.scenes.filter(scene => scene !== target && isDrawn(scene) && !lasting.has(scene));
      try { leaving.forEach(scene => manager.stop(keyOf(scene))) } finally { manager.start(...given) }
    },
    calls: ["start", "launch", "run", "switch", "transition"].flatMap(verb =>
      ["scene", "scenes", "sceneManager", "scenePlugin"].map(owner => `${owner}.${verb}`)),
    about(name) {
      const scene = manager.getScene(name);
      return {code: codeOf(scene), given_data: [scene.init, scene.create].map(textOf)};
    },
  });
});
