// Construct's runtimes are not free to copy, so these stand in with the parts that the adapters use.
const NAMES = ["Menu", "Shop"];

// Construct 2, with its fields renamed as in a minified export.
function Runtime(canvas) {
  canvas.c2runtime = this;
  this.Ld = NAMES.map(name => ({name, scrollX: 0}));
  this.ba = this.Ld[0];
  this.ve = null;
}
Runtime.prototype.Qq = function (layout) { this.ba = layout, this.ve = null };
Runtime.prototype.tick = function () { for(var a=0;this.ve&&10>a++;)this.Qq(this.ve) };

// Construct 3.
class LayoutManager {
  constructor() {
    this._runningSubLayouts = [];
    this.all = NAMES.map(name => ({GetName: () => name}));
    this._SetMainRunningLayout(this.all[0]);
  }
  GetRuntime() { return {IsLoading: () => false, GetEventSheetManager: () => ({_actsBySid: new Map()})} }
  GetAllLayouts() { return this.all ?? [] }
  GetLayoutByName(name) { return this.all[NAMES.indexOf(name)] }
  GetMainRunningLayout() { return this.running }
  ChangeMainLayout(layout) { this._SetMainRunningLayout(layout) }
  _SetMainRunningLayout(layout) { this.running = layout }
}

if (self.document) {
  const runtime = new Runtime(document.createElement("canvas"));
  setInterval(() => runtime.tick(), 100);
} else {
  new LayoutManager();
}
