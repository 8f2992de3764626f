// Selecting images with the pointer and the keyboard.
import { postFor } from "./problems.js";

const byId = (id) => document.getElementById(id);
const [gallery, form] = [byId("gallery"), byId("selection")];
const items = [...gallery.children];
const ticks = items.map((item) => item.querySelector("input"));
const total = Number(form.dataset.total);
const ticked = () => ticks.filter((tick) => tick.checked).length;
let anchor = null;

/** `wholeView` takes in the images of the other pages too. */
function show(wholeView = false) {
  const count = wholeView ? total : ticked();
  const images = `${count.toLocaleString()} image${count === 1 ? "" : "s"}`;
  form.elements.all.value = wholeView ? total : "";
  form.hidden = !count;
  byId("selected").textContent = `${count.toLocaleString()} selected`;
  byId("select-view").hidden = count === total;
  for (const place of form.querySelectorAll("[data-count]")) place.textContent = images;
}

function tickAll(checked, wholeView = false) {
  for (const tick of ticks) tick.checked = checked;
  anchor = null;
  show(wholeView);
}

/** With `range`, everything from the last one picked goes the same way. */
function pick(index, checked, range) {
  const from = range ? (anchor ?? index) : index;
  for (const tick of ticks.slice(Math.min(from, index), Math.max(from, index) + 1)) tick.checked = checked;
  anchor = index;
  show();
}

function onClick(event) {
  const index = items.indexOf(event.target.closest("li"));
  if (index < 0) return;
  const onTick = event.target === ticks[index];
  const modified = event.shiftKey || event.ctrlKey || event.metaKey;
  // Once something is selected a click selects too, while Enter still opens the image.
  if (!onTick && !event.target.closest(".pick") && !modified && !(ticked() && event.detail)) return;
  event.stopPropagation();
  if (!onTick) event.preventDefault();
  pick(index, onTick ? ticks[index].checked : !ticks[index].checked, event.shiftKey);
  items[index].querySelector(".tile").focus({ preventScroll: true });
}

function onTileKey(event) {
  const index = items.indexOf(event.target.closest("li"));
  const columns = getComputedStyle(gallery).gridTemplateColumns.split(" ").length;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -index, End: items.length - 1 - index };
  const next = index + steps[event.key];
  if (event.key === " ") pick(index, !ticks[index].checked, event.shiftKey);
  else if (items[next] && !event.altKey) {
    items[next].querySelector(".tile").focus();
    if (event.shiftKey) {
      anchor = index;
      pick(next, true, true);
    }
  } else return;
  event.preventDefault();
}

function onPageKey(event) {
  if (document.querySelector("dialog[open]") || event.target.matches("input:not([type=checkbox]), textarea")) return;
  const command = event.ctrlKey || event.metaKey;
  if (command && event.key === "a") tickAll(true, ticked() === ticks.length);
  else if (command || form.hidden) return;
  else if (event.key === "Escape") tickAll(false);
  else if (event.key.toLowerCase() === "l") byId("relabel")?.click();
  else if (event.key === "Delete" || event.key === "Backspace") byId("delete")?.click();
  else return;
  event.preventDefault();
}

// Listening on the way down keeps a selecting click from opening the image.
gallery.addEventListener("click", onClick, true);
gallery.addEventListener("keydown", onTileKey);
gallery.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
document.addEventListener("keydown", onPageKey);
byId("select-page")?.addEventListener("click", () => tickAll(true));
byId("select-view").addEventListener("click", () => tickAll(true, true));
byId("select-none").addEventListener("click", () => tickAll(false));

form.addEventListener("submit", (event) => {
  const name = form.elements.name;
  if (event.submitter?.value !== "relabel" || name.value.trim()) return;
  event.preventDefault();
  name.focus();
});

byId("class-form")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await postFor(event.target, new FormData(event.target))) location.reload();
});
