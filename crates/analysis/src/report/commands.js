// Fills in the commands on a run's page: the run's folder, and the stroke that the user draws.

{
  const MOST_POINTS = 12, TAP_SLOP = 3, STRAIGHT = 2.5;
  const quoted = text => /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
  if (location.protocol === "file:") {
    const folder = decodeURIComponent(new URL(".", location).pathname).replace(/^\/(?=\w:)|\/$/g, "");
    for (const place of document.querySelectorAll(".folder")) place.textContent = quoted(folder);
  }

  /** Keeps the ends, and then always the point that lies farthest from the line so far. */
  const simplified = (path, unit) => {
    const distance = ([x, y], [x0, y0], [x1, y1]) => {
      const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2) || 0;
      const share = Math.max(0, Math.min(1, along));
      return Math.hypot(x - x0 - share * (x1 - x0), y - y0 - share * (y1 - y0));
    };
    if (path.every(point => distance(point, path[0], path[0]) < TAP_SLOP * unit)) return [path[0]];
    const kept = [0, path.length - 1];
    while (kept.length < MOST_POINTS) {
      const gaps = path.map((point, n) => distance(point, path[kept.findLast(k => k <= n)], path[kept.find(k => k >= n)]));
      const widest = Math.max(...gaps);
      if (widest < STRAIGHT * unit) break;
      kept.push(gaps.indexOf(widest));
      kept.sort((a, b) => a - b);
    }
    return kept.map(n => path[n]);
  };

  for (const tarpit of document.querySelectorAll(".teachable")) {
    const screen = tarpit.querySelector(".screen");
    if (!screen) continue;
    const {width, height} = screen.viewBox.baseVal, unit = Math.min(width, height) / 100;
    let path, mark;
    const extend = ({clientX, clientY}) => {
      const {x, y} = new DOMPoint(clientX, clientY).matrixTransform(screen.getScreenCTM().inverse());
      path.push([Math.max(0, Math.min(width, x)), Math.max(0, Math.min(height, y))]);
    };
    const draw = points => {
      mark?.remove();
      screen.append(mark = strokeMark(points, "right", unit));
    };
    screen.onpointerdown = event => {
      screen.setPointerCapture(event.pointerId);
      path = [];
      extend(event);
    };
    screen.onpointermove = event => path && (extend(event), draw(path));
    screen.onpointercancel = () => path = undefined;
    screen.onpointerup = event => {
      if (!path) return;
      extend(event);
      const points = simplified(path, unit), percent = (at, side) => `${(100 * at / side).toFixed(1)}%`;
      path = undefined;
      draw(points);
      tarpit.querySelector(".stroke").textContent = points.map(([x, y]) => `${percent(x, width)},${percent(y, height)}`).join(" ");
      tarpit.querySelector(".teach").hidden = false;
    };
  }
}
