// The form of words and filters.
import "./opened-image.js";

const panel = () => document.getElementById("filter-panel");
let wasOpen = !matchMedia("(max-width: 50rem)").matches;
const restorePanel = () => panel()?.toggleAttribute("open", wasOpen);

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt.id !== "words") return;
  wasOpen = panel()?.open ?? wasOpen;
  // Boxes that were left empty would clutter the address.
  for (const [name, value] of [...detail.formData]) if (value === "") detail.formData.delete(name);
});
document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "words" && restorePanel());
restorePanel();
