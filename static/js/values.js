// Edits a record's value in place: Enter or leaving it saves, and Escape puts it back.
import { post } from "./requests.js";

const isValue = (element) => element.matches("textarea[data-value]");
const hasEdits = (cell) => cell.value.trim() !== cell.defaultValue.trim();

function showProblem(cell, message) {
  cell.parentElement.querySelector(".errorlist")?.remove();
  cell.ariaInvalid = message ? "true" : null;
  if (!message) return;
  cell.parentElement.append(Object.assign(document.createElement("p"), { className: "errorlist", role: "alert", textContent: message }));
}

/** A dialog makes the rest of the page inert, so there the toast goes inside it. */
function offerUndo(cell, { summary, undo }) {
  const toast = document.querySelector("#undo-template").content.firstElementChild.cloneNode(true);
  toast.querySelector(".grow").textContent = summary;
  toast.querySelector("form").action = undo;
  toast.querySelector("[name=next]").value = location.pathname + location.search;
  for (const earlier of document.querySelectorAll(".toast:has(form)")) earlier.remove();
  const dialog = cell.closest("dialog[open]");
  if (dialog && !dialog.querySelector(".toasts")) {
    dialog.append(Object.assign(document.createElement("div"), { className: "toasts", role: "status" }));
  }
  (dialog?.querySelector(".toasts") ?? document.querySelector("#toasts")).append(toast);
}

async function save(cell) {
  if (cell.ariaBusy) return;
  if (!hasEdits(cell)) return showProblem(cell, "");
  const [body, typed] = [new FormData(), cell.value];
  body.set("field", cell.dataset.field);
  body.set("text", typed);
  body.set("seen", cell.defaultValue);
  cell.ariaBusy = "true";
  try {
    const saved = await post(cell.dataset.value, body);
    // A dialog may show the same value as the page behind it.
    for (const same of document.querySelectorAll(`[data-value="${cell.dataset.value}"][data-field="${cell.dataset.field}"]`)) {
      same.defaultValue = saved.text;
      if (same !== cell || cell.value === typed) same.value = saved.text;
    }
    cell.classList.remove("is-unread");
    cell.parentElement.querySelector("a")?.remove();
    showProblem(cell, "");
    offerUndo(cell, saved);
  } catch (error) {
    return showProblem(cell, error.message);
  } finally {
    cell.ariaBusy = null;
  }
  // It may have been edited again meanwhile.
  if (cell !== document.activeElement) save(cell);
}

document.addEventListener("focusout", ({ target }) => isValue(target) && save(target));

document.addEventListener("keydown", (event) => {
  const cell = event.target;
  if (!isValue(cell) || event.isComposing) return;
  if (event.key === "Enter" && !event.shiftKey) save(cell);
  else if (event.key === "Escape" && hasEdits(cell)) {
    cell.value = cell.defaultValue;
    showProblem(cell, "");
  } else return;
  event.preventDefault();
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector("textarea[data-value][aria-invalid]")?.checkVisibility()) event.preventDefault();
});
