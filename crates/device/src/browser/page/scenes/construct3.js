// Construct 3, by the LayoutManager and Action classes of c3runtime.js. It may run in a worker.

whenSet("_runningSubLayouts", manager => {
  if (!manager.ChangeMainLayout) return;
  lookAround(manager, "_SetMainRunningLayout");
  const runtime = manager.GetRuntime();

  function* actions() {
    for (const action of runtime.GetEventSheetManager()._actsBySid.values()) {
      const verb = action._func?.name, [to] = action._parameters;
      if (!["GoToLayout", "GoToLayoutByName", "NextPrevLayout"].includes(verb)) continue;
      const event = action.GetEventBlock();
      const place = `event ${event.GetDisplayNumber()} of the sheet ${stringify(event.GetEventSheet().GetName())}`;
      if (verb === "GoToLayout") yield {place, layout: to.Get()?.GetName() ?? null};
      else yield {place, layout: verb === "GoToLayoutByName" && to.IsConstant() ? to.Get(0) : undefined};
    }
  }

  addAdapter({
    name: "Construct 3",
    scenes: () => manager.GetAllLayouts().map(layout => layout.GetName()),
    showing: () => [manager.GetMainRunningLayout()?.GetName()],
    enter(name) {
      if (runtime.IsLoading()) return false;
      manager.ChangeMainLayout(manager.GetLayoutByName(name));
      return callText("goToLayout", name);
    },
    calls: ["goToLayout"],
    about: name => ({...aboutLayout(name, [...actions()]), unread: self.document ? "" : "scripts in a worker"}),
  });
});
