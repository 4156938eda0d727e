// Cocos Creator, by cocos/game/director.ts. The engine stamps its namespace before it makes the director.

whenSet("ENGINE_VERSION", (cc, version) => {
  const adapt = director => {
    // Cocos2d-JS keeps no list of scenes.
    if (!director?.runSceneImmediate) return;
    lookAround(director, "runSceneImmediate");

    // From 2.4 they are in the bundles that have been loaded.
    function listed() {
      if (!cc.assetManager?.bundles) return cc.game?._sceneInfos ?? [];
      const found = [];
      cc.assetManager.bundles.forEach(bundle => (bundle.config ?? bundle._config).scenes.forEach(({uuid}, url) => found.push({uuid, url})));
      return found;
    }
    // By file name, as games give it, unless two have the same.
    function named() {
      const all = new Map();
      for (const {uuid, url} of listed()) {
        const path = url.replace(/^db:\/\/(assets\/)?|\.(fire|scene)$/g, ""), name = path.split("/").pop();
        all.set(all.has(name) ? path : name, uuid);
      }
      return all;
    }

    addAdapter({
      name: `Cocos Creator ${parseInt(version) || ""}`.trim(),
      scenes: () => named().keys(),
      showing() {
        const scene = director.getScene();
        return [scene && ([...named()].find(([, uuid]) => uuid === scene._id)?.[0] ?? scene.name)];
      },
      // The engine itself keeps the persistent nodes.
      enter(name) {
        if (director.isPaused()) director.resume();
        return director.loadScene(name) !== false && callText("director.loadScene", name);
      },
      calls: ["loadScene"],
    });
  };
  if (!/^\d+\.\d/.test(version) || cc === self) return;
  if (cc.director) adapt(cc.director); else whenSet("director", (_, director) => adapt(director), cc);
});
