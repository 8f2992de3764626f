// After a label has changed in the viewer, the page behind it is out of date. Reloading also shows Undo.
const dialog = document.getElementById("dialog");
let changed = false;

dialog.addEventListener("htmx:afterSwap", () => (changed ||= Boolean(dialog.querySelector("[data-changed]"))));
dialog.addEventListener("close", () => changed && location.reload());
