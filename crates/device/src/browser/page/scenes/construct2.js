// Construct 2, by c2runtime.js. Most exports rename the runtime's fields, so they are found by their use.

whenSet("c2runtime", (_, runtime) => {
  if (!runtime || typeof runtime !== "object") return;
  const isLayout = value => typeof value?.name === "string" && typeof value.scrollX === "number" && value !== value.window;
  let layouts, nextField;
  const allLayouts = () => layouts ??= Object.values(runtime).find(list => Array.isArray(list) && isLayout(list[0]));

  // Each tick ends with up to ten changes of layout, which names the field and the method.
  const CHANGES = /this\.([\w$]+)\s*&&\s*(?:[\w$]+\+\+\s*<\s*10|10\s*>\s*[\w$]+\+\+)[;)\s{]+this\.([\w$]+)\(/;
  for (const method of Object.values(getPrototypeOf(runtime))) {
    const [, field, change] = CHANGES.exec(textOf(method)) ?? [];
    if (field) nextField = field, lookAround(runtime, change);
  }
  if (!nextField) return;

  function* actions() {
    for (const {func, parameters: [to], sheet} of Object.values(runtime.actsBySid)) {
      if (!/\.changelayout\s*=/.test(textOf(func)) || !to) continue;
      const STRING = 2, constant = to.expression?.type === STRING ? to.expression.value : undefined;
      yield {place: `an event of the sheet ${stringify(sheet.name)}`, layout: to.layout?.name ?? constant};
    }
  }

  const running = () => Object.keys(runtime).filter(field => field !== nextField && layouts.includes(runtime[field])).map(field => runtime[field].name);

  addAdapter({
    name: "Construct 2",
    scenes: () => allLayouts()?.map(layout => layout.name),
    showing: running,
    enter(name) {
      if (runtime.isloading || !running().length) return false;
      runtime[nextField] = layouts.find(layout => layout.name === name);
      return callText("GoToLayout", name);
    },
    about: name => runtime.actsBySid ? aboutLayout(name, [...actions()]) : {unread: "minified event sheets"},
  });
});
