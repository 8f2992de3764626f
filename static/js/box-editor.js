// Drawing, moving, resizing, labelling and deleting boxes.
import { areaOf, holds, insetOf, moved, pointIn, stretched } from "./box-geometry.js";
import { Proposals } from "./box-proposals.js";
import { postFor } from "./problems.js";

const SMALLEST_PX = 5;
const KEY_STEP = 0.01;
const LOWER_RIGHT = [2, 3];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const byId = (id) => document.getElementById(id);
const [canvas, form, list] = [byId("canvas"), byId("boxes"), byId("box-list")];
const seen = JSON.parse(byId("stored-boxes").textContent);
const shown = JSON.parse(byId("shown-classes").textContent);
const proposals = new Proposals(canvas, accept);
const earlier = [];
let boxes = [];
let chosen = null;
let leaving = false;

const plain = () => boxes.map(({ label, corners }) => ({ label, corners }));
const isChanged = () => JSON.stringify(plain()) !== JSON.stringify(seen);
const current = () => boxes.map(({ label, corners, proposal }) => ({ label, corners, proposal }));
const remember = (state = current()) => earlier.push(state);
const nextLabel = () => canvas.dataset.label || (boxes.at(-1)?.label ?? "");
const isVisible = ([x1, y1, x2, y2]) => Math.min((x2 - x1) * canvas.clientWidth, (y2 - y1) * canvas.clientHeight) >= SMALLEST_PX;

function render() {
  boxes.forEach((box, index) => {
    const name = `box ${index + 1}`;
    box.shape.style.inset = insetOf(box.corners);
    box.shape.firstElementChild.textContent = `${index + 1} ${box.label}`;
    box.shape.ariaLabel = `${name}: ${box.label}`;
    box.row.firstElementChild.textContent = index + 1;
    box.field.ariaLabel = `Class of ${name}`;
    box.row.lastElementChild.ariaLabel = `Delete ${name}`;
    for (const element of [box.shape, box.row]) element.classList.toggle("is-chosen", box === chosen);
  });
  proposals.show(boxes);
  byId("no-boxes").hidden = boxes.length > 0;
  byId("step-back").disabled = !earlier.length;
  byId("save").disabled = !isChanged();
}

function choose(box) {
  chosen = box;
  render();
}

function add({ label, corners, proposal }) {
  const [shape, row] = ["box-template", "row-template"].map((id) => byId(id).content.firstElementChild.cloneNode(true));
  const box = { label, corners, proposal, shape, row, field: row.querySelector("input") };
  box.field.value = label;
  // All that is typed in one visit to the field is one step.
  let isTyping = false;
  box.field.addEventListener("blur", () => (isTyping = false));
  box.field.addEventListener("input", () => {
    if (!isTyping) remember();
    isTyping = true;
    box.label = box.field.value;
    render();
  });
  box.field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    shape.focus();
  });
  row.lastElementChild.addEventListener("click", () => erase(box));
  shape.addEventListener("keydown", (event) => onBoxKey(event, box));
  for (const element of [shape, row]) element.addEventListener("focusin", () => choose(box));
  canvas.append(shape);
  list.append(row);
  boxes.push(box);
  return box;
}

function accept(taken) {
  remember();
  const added = taken.map((proposal) => add({ ...proposal, proposal }));
  choose(added.length === 1 ? added[0] : null);
  if (chosen) focusOn(chosen);
}

function remove(box) {
  boxes = boxes.filter((other) => other !== box);
  box.shape.remove();
  box.row.remove();
}

function erase(box) {
  remember();
  remove(box);
  choose(null);
  byId("add-box").focus({ preventScroll: true });
}

function load(state) {
  boxes.forEach(remove);
  state.forEach(add);
  choose(null);
}

const stepBack = () => earlier.length && load(earlier.pop());
const focusOn = (box) => (box.label ? box.shape.focus({ preventScroll: true }) : box.field.focus());

function onBoxKey(event, box) {
  const [dx, dy] = (ARROWS[event.key] ?? []).map((sign) => sign * KEY_STEP);
  if (dx !== undefined) {
    const corners = event.shiftKey ? stretched(box.corners, LOWER_RIGHT, dx, dy) : moved(box.corners, dx, dy);
    if (!event.repeat) remember();
    if (!event.shiftKey || isVisible(corners)) box.corners = corners;
    render();
  } else if (event.key === "Enter") {
    box.field.focus();
    box.field.select();
  } else if (event.key === "Delete" || event.key === "Backspace") erase(box);
  else if (event.key === "Escape") {
    box.shape.blur();
    choose(null);
  } else return;
  event.preventDefault();
}

/** A click chooses the smallest box under it. On the chosen box it lets go, so that one can draw there. A proposal is accepted. */
function clickAt(point) {
  const under = boxes.filter((box) => holds(box.corners, point));
  const [smallest] = under.toSorted((a, b) => areaOf(a.corners) - areaOf(b.corners));
  const proposal = proposals.at(point);
  if (proposal && (!smallest || areaOf(proposal.corners) < areaOf(smallest.corners))) return accept([proposal]);
  const box = smallest === chosen ? null : smallest;
  document.activeElement.blur();
  choose(box);
  box?.shape.focus({ preventScroll: true });
}

function startDrag(down) {
  if (down.button || !down.isPrimary) return;
  down.preventDefault();
  const [start, before] = [pointIn(canvas, down), current()];
  const held = chosen?.shape.contains(down.target) ? chosen : null;
  const sides = held ? down.target.dataset.grip?.split(" ").map(Number) : LOWER_RIGHT;
  const from = held?.corners ?? [...start, ...start];
  const dragging = new AbortController();
  const on = (type, handle) => canvas.addEventListener(type, (event) => event.isPrimary && handle(event), { signal: dragging.signal });
  let box = null;

  on("pointermove", (event) => {
    if (!box && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < SMALLEST_PX) return;
    const [x, y] = pointIn(canvas, event);
    box ??= held ?? add({ label: nextLabel(), corners: from });
    box.corners = sides ? stretched(from, sides, x - start[0], y - start[1]) : moved(from, x - start[0], y - start[1]);
    choose(box);
  });
  on("pointerup", () => {
    dragging.abort();
    if (!box) return clickAt(start);
    if (sides && !isVisible(box.corners)) return load(before);
    remember(before);
    render();
    focusOn(box);
  });
  on("pointercancel", () => {
    dragging.abort();
    load(before);
  });
  canvas.setPointerCapture(down.pointerId);
}

async function saveAndGo(url) {
  if (leaving) return;
  if (isChanged()) {
    if (!form.reportValidity()) return;
    leaving = true;
    if (!(leaving = await postFor(form, { boxes: plain(), seen, shown }))) return;
  }
  location.assign(url);
}

canvas.addEventListener("pointerdown", startDrag);
byId("step-back").addEventListener("click", stepBack);
byId("add-box").addEventListener("click", () => {
  remember();
  focusOn(add({ label: nextLabel(), corners: [0.3, 0.3, 0.7, 0.7] }));
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  saveAndGo(location.pathname + form.dataset.here);
});
for (const link of document.querySelectorAll("[data-leave]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    saveAndGo(link.href);
  });
}
document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && !event.target.matches("input")) stepBack();
});
addEventListener("beforeunload", (event) => isChanged() && !leaving && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && location.reload());
load(seen);
proposals.load().then((classes) => Object.assign(shown, classes));
