// Phaser 2 and CE, by src/core/StateManager.js.

whenSet("onLoadRenderCallback", manager => {
  if (!manager.setCurrentState) return;
  lookAround(manager, "setCurrentState");
  lookAround(manager, "loadComplete");
  const {game} = manager;
  // The engine starts no other.
  const isState = state => state?.preload || state?.create || state?.update || state?.render;

  addAdapter({
    name: "Phaser 2",
    // Plugins put managers of their own in its place.
    scenes: () => game.state === manager ? Object.keys(manager.states).filter(name => isState(manager.states[name])) : [],
    // One whose init() has thrown is still pending.
    showing: () => manager._created || manager._pendingState !== manager.current ? [manager.current] : [],
    enter(name, {given: [, , ...data]}) {
      if (!manager._created && game.load.isLoading) return false;
      const given = data.length ? [name, true, false, ...data] : [name];
      game.paused = false;
      manager.start(...given.map(value => value ?? undefined));
      return callText("state.start", ...given);
    },
    calls: ["state.start", "states.start", "stateManager.start"],
    about: name => ({code: codeOf(manager.states[name]), given_arguments: [textOf(manager.states[name].init)]}),
  });
});
