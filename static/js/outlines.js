// The outlines over the photo: their labels, and their link with the table of counts.
import { areaOf, holds, pointIn } from "./box-geometry.js";
import { HEIGHT, placeLabels } from "./label-placement.js";

export const labelFont = () => `620 12.5px ${getComputedStyle(document.body).fontFamily}`;

/** The outlines as they lie in a view of a photo of this size, the main answer's first. */
export function outlinesOn(frame, [width, height], [left, top, across, down] = [0, 0, width, height]) {
  const whole = frame.querySelector(".outlines svg").viewBox.baseVal;
  return [...frame.querySelectorAll("g[data-key]")].reverse().flatMap((group) =>
    [...group.children].map((polygon) => {
      const points = [...polygon.points].map(({ x, y }) => [(x / whole.width) * width - left, (y / whole.height) * height - top]);
      const seen = points.map(([x, y]) => [Math.min(Math.max(x, 0), across), Math.min(Math.max(y, 0), down)]);
      const [xs, ys] = [0, 1].map((axis) => seen.map((point) => point[axis]));
      return {
        key: group.dataset.key,
        name: group.dataset.label,
        hue: group.style.getPropertyValue("--hue"),
        score: polygon.dataset.score,
        points,
        box: [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)],
        corner: seen.toSorted(([ax, ay], [bx, by]) => ax + ay - bx - by)[0],
      };
    }),
  );
}

export function labelsOf(outlines, size) {
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font: labelFont() });
  const labels = placeLabels(outlines, size, (text) => pen.measureText(text).width);
  return labels.flatMap((label, index) => (label ? { ...outlines[index], ...label } : []));
}

export function enableOutlines(frame, counts) {
  const rows = [...(counts?.querySelectorAll("tbody") ?? [])];
  const pane = frame.parentElement;
  let chosen = null;
  let pressedAt = null;

  function show(key) {
    for (const group of frame.querySelectorAll("g[data-key]")) group.classList.toggle("is-dimmed", Boolean(key) && group.dataset.key !== key);
    // On a zoomed photo, labels stay in the part that can be seen.
    const { scrollLeft: left, scrollTop: top } = pane;
    const seen = [Math.min(frame.clientWidth, pane.clientWidth), Math.min(frame.clientHeight, pane.clientHeight)];
    const outlines = outlinesOn(frame, [frame.clientWidth, frame.clientHeight], [left, top, ...seen]);
    const labelled = outlines.filter((outline) => (!key || outline.key === key) && areaOf(outline.box) > 0);
    const tags = labelsOf(labelled, seen).map(({ text, x, y, width, hue }) => {
      const tag = Object.assign(document.createElement("span"), { className: "tag", textContent: text });
      Object.assign(tag.style, { left: `${left + x}px`, top: `${top + y}px`, width: `${width}px`, font: labelFont(), lineHeight: `${HEIGHT}px`, background: hue });
      return tag;
    });
    frame.querySelector("#tags").replaceChildren(...tags);
  }

  function choose(key) {
    chosen = key === chosen ? null : key;
    for (const row of rows) {
      row.querySelector(".group").ariaExpanded = row.dataset.key === chosen;
      row.lastElementChild.hidden = row.dataset.key !== chosen;
    }
    show(chosen);
  }

  for (const row of rows) {
    row.firstElementChild.addEventListener("click", () => choose(row.dataset.key));
    row.addEventListener("pointerenter", ({ pointerType }) => pointerType === "mouse" && show(row.dataset.key));
    row.addEventListener("pointerleave", () => show(chosen));
  }
  frame.addEventListener("pointerdown", (event) => (pressedAt = event));
  frame.addEventListener("click", (event) => {
    const isDrag = pressedAt && Math.hypot(event.clientX - pressedAt.clientX, event.clientY - pressedAt.clientY) > 5;
    if (!counts || isDrag) return;
    const under = outlinesOn(frame, [1, 1]).filter(({ box }) => holds(box, pointIn(frame, event)));
    choose(under.toSorted((a, b) => areaOf(a.box) - areaOf(b.box))[0]?.key ?? null);
  });
  pane.addEventListener("scroll", () => show(chosen));
  new ResizeObserver(() => show(chosen)).observe(frame);
}
