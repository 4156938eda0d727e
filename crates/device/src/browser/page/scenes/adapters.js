// Keeps a document's adapters, and tells scenes/reports.rs what they see.
//
// An adapter has `name`, `scenes()`, `showing()` and `enter(scene, how)`, which gives false while the
// game is loading. For the ways in, it may have `calls`, the endings of the calls that start a scene,
// and `about(scene)`, as scenes/ways_in.rs reads it.

const {stringify} = JSON, {defineProperty, getPrototypeOf} = Reflect;
// The user's come first, then the latest.
const adapters = [], usersOwn = new Set();
let lastTold = "", hasFailed = false;

const tell = news => self.slidescoutSceneNews?.(stringify(news));

function fail(error) {
  if (!hasFailed) tell({failure: error?.stack ?? `${error}`});
  hasFailed = true;
}

function guarded(work) {
  try { return work() } catch (error) { fail(error) }
}

const names = list => [...list ?? []].filter(name => name != null && name !== "").map(name => `${name}`.toWellFormed());
const current = () => adapters.find(adapter => guarded(() => names(adapter.scenes()).length));

function look() {
  const adapter = current();
  guarded(() => {
    const view = adapter ? {
      engine: `${adapter.name}`, is_users: usersOwn.has(adapter), calls: names(adapter.calls),
      all: names(adapter.scenes()), showing: names(adapter.showing()),
    } : {};
    const text = stringify(view);
    if (text !== lastTold) tell({view});
    lastTold = text;
  });
}

function addAdapter(adapter) {
  adapters.splice(usersOwn.size, 0, adapter);
  // From now on this document is asked. Its engine may be only half made.
  if (adapters.length === 1) tell({view: {}});
  return look;
}

function runUsersScript(source, address) {
  const add = adapter => {
    if (!adapter?.name || ["scenes", "showing"].some(part => typeof adapter[part] !== "function")) {
      throw new TypeError("adapter() takes an object with a name, scenes() and showing()");
    }
    usersOwn.add(adapter);
    adapters.unshift(adapter);
    tell({view: {}});
    return look;
  };
  // The file's first line stays the first.
  guarded(() => (0, eval)(`(function (adapter) {${source}\n})\n//# sourceURL=${address}`)(add));
}

// Calls back as a property of that name is first set on an object that inherits from `owner`, and
// leaves it an ordinary property. A name that only an engine uses finds its instance in any bundle.
function whenSet(name, react, owner = Object.prototype) {
  defineProperty(owner, name, {configurable: true, get() {}, set(value) {
    if (Object(this) !== this) return;
    defineProperty(this, name, {value, writable: true, enumerable: true, configurable: true});
    guarded(() => react(this, value));
  }});
}

// So that no scene is missed between two screenshots. Later patches to the prototype still count.
function lookAround(object, method, before) {
  if (typeof object[method] !== "function") return;
  const own = Object.hasOwn(object, method) && object[method];
  defineProperty(object, method, {configurable: true, writable: true, value(...given) {
    look();
    guarded(() => before?.(...given));
    try { return (own || getPrototypeOf(object)[method]).apply(this, given) } finally { look() }
  }});
}

// The text of an object's methods, by which the scene is found in its script.
function codeOf(object) {
  const code = [];
  for (let owner = object; owner && owner !== Object.prototype; owner = getPrototypeOf(owner)) {
    for (const {value} of Object.values(Object.getOwnPropertyDescriptors(owner))) {
      if (typeof value === "function") code.push(textOf(value));
    }
  }
  return code;
}
const textOf = method => typeof method === "function" ? Function.prototype.toString.call(method).toWellFormed() : "";
const callText = (callee, ...given) => `${callee}(${given.map(value => stringify(value)).join(", ")})`;

// Whether the innermost frame is an adapter's, and not the game's.
const isOurs = error => /^.*slidescout:/.test(`${error?.stack}`.split(/\n +at /).find(frame => /:\d+:\d+\)?$/.test(frame)));

function enter(scene, how) {
  const adapter = current(), asked = callText("enter", scene);
  if (!adapter || !names(adapter.scenes()).includes(scene)) return {refused: "the engine does not have it at present"};
  if (!adapter.enter) return {refused: "the adapter has no enter()"};
  let said = asked;
  try {
    // `made` names the call even if it throws.
    const answer = adapter.enter(scene, {...how, made: text => said = text});
    if (answer === false) return {is_early: true};
    if (typeof answer === "string") said = answer;
  } catch (error) {
    if (isOurs(error)) return fail(error), {refused: "the adapter failed"};
    reportError(error);
  }
  look();
  return {asked: said};
}

function about(scenes) {
  const adapter = current();
  const known = names(adapter?.scenes());
  return scenes.map(scene => known.includes(scene) && guarded(() => ({...adapter.about?.(scene), is_known: true})) || {});
}

defineProperty(self, "slidescoutScenes", {value: {look, enter, about}});
self.addEventListener("pagehide", () => adapters.length && look());
