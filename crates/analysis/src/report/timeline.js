// Moves a run's timeline. The game's text only ever goes into `textContent`.

const SVG = "http://www.w3.org/2000/svg";

function drawn(name, attributes) {
  const element = document.createElementNS(SVG, name);
  for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
  return element;
}

/** A disc where the finger goes down, and the line that it follows. */
function strokeMark(points, ink, unit) {
  const mark = drawn("g", {class: ink});
  mark.append(drawn("circle", {cx: points[0][0], cy: points[0][1], r: 2.5 * unit}), drawn("polyline", {points}));
  return mark;
}

{
  const TOUCH_SHOWN_MS = 1500, MOMENTS_AROUND = 5;
  const part = selector => document.querySelector(`#timeline ${selector}`);
  const {moments, pictures, coverage} = JSON.parse(part("template").content.textContent);
  const slider = part("input"), times = [...moments, ...pictures].map(({t}) => t).sort((a, b) => a - b);
  const clock = ms => `${Math.floor(ms / 60000)}:${(Math.floor(ms % 60000 / 100) / 10).toFixed(1).padStart(4, "0")}`;

  const show = now => {
    slider.value = now;
    const isPast = ({t}) => t <= now, last = moments.findLastIndex(isPast);
    const picture = pictures.findLast(isPast) ?? pictures[0];
    part("output").textContent = clock(now);
    part(".coverage").textContent = coverage.findLast(isPast)?.text ?? "";
    part("figcaption").textContent = picture ? `The screen at ${clock(picture.t)}` : "The run kept no picture.";
    if (picture) {
      const [width, height] = picture.screen;
      const touches = moments.filter(({t, points}) => points?.length && t <= now && t > now - TOUCH_SHOWN_MS);
      part(".screen").setAttribute("viewBox", `0 0 ${width} ${height}`);
      part(".screen").replaceChildren(
        drawn("image", {href: picture.url, width, height, preserveAspectRatio: "none"}),
        ...touches.map(({points}, n) => strokeMark(points, n + 1 < touches.length ? "other" : "first", Math.min(width, height) / 100)),
      );
    }
    const first = Math.max(0, Math.min(last - MOMENTS_AROUND, moments.length - 2 * MOMENTS_AROUND - 1));
    part(".moments").replaceChildren(...moments.slice(first, first + 2 * MOMENTS_AROUND + 1).map(({t, text, ink}, n) => {
      const row = Object.assign(document.createElement("li"), {textContent: `${clock(t)} ${text}`, className: ink});
      if (first + n === last) row.ariaCurrent = "true";
      row.onclick = () => show(t);
      return row;
    }));
  };

  const step = way => {
    const now = slider.valueAsNumber;
    show((way > 0 ? times.find(t => t > now) : times.findLast(t => t < now)) ?? now);
  };
  slider.oninput = () => show(slider.valueAsNumber);
  slider.onkeydown = event => {
    const way = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (way) event.preventDefault(), step(way);
  };
  for (const button of document.querySelectorAll("#timeline button")) button.onclick = () => step(+button.dataset.step);
  for (const track of document.querySelectorAll(".tracks svg")) {
    track.onpointerdown = track.onpointermove = ({buttons, offsetX}) => {
      if (buttons) show(Math.max(0, Math.min(1, offsetX / track.clientWidth)) * slider.max);
    };
  }
  for (const link of document.querySelectorAll("[data-at]")) link.onclick = () => show(+link.dataset.at);
  show(slider.valueAsNumber);
}
