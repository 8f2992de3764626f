// Files that are dropped where no upload form is: asks what they are for, and sends them from there.
import { dropped, isOnePhoto, onDrop } from "./dropping.js";
import { postFor } from "./problems.js";
import { explain } from "./requests.js";
import { toast } from "./toasts.js";
import { count, uploader } from "./uploader.js";

async function fetchDialog(url) {
  const response = await fetch(url).catch(() => ({ status: 0 }));
  // A redirect leads to the sign-in form.
  if (!response.ok || response.redirected) throw new Error(explain(response.redirected ? 403 : response.status));
  return document.createRange().createContextualFragment(await response.text()).querySelector("dialog");
}

function ask(dialog, items) {
  const form = dialog.querySelector("form");
  const tops = new Set(items.map(({ path }) => path.split("/")[0]));
  const name = tops.size === 1 ? [...tops][0] : "";
  dialog.querySelector("h2").textContent = name === items[0].path ? name : `${count(items.length, "file")}${name && ` from ${name}`}`;
  if (form.elements.name) form.elements.name.value = name.replace(/\.\w{3,4}$/, "");

  let destination = null;
  const upload = uploader(dialog, () => destination);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { label, classId, url: known } = event.submitter.dataset;
    const url = known ?? (await postFor(form, new FormData(form))).url;
    if (!url) return;
    destination = { url, choices: label ? { options: { label }, shown: { [label]: Number(classId) } } : {} };
    upload.start(() => items);
  });
  dialog.addEventListener("close", () => {
    upload.pause();
    dialog.remove();
    // The page behind lacks what was begun here, such as a new collection.
    if (destination) setTimeout(() => location.reload());
  });
  document.body.append(dialog);
  dialog.showModal();
}

// A picture that is dragged within the page counts as a file too.
let isFromThisPage = false;
addEventListener("dragstart", () => (isFromThisPage = true));
addEventListener("dragend", () => (isFromThisPage = false));

onDrop(async (transfer, target) => {
  if (isFromThisPage) return;
  const searches = document.getElementById("search") && isOnePhoto(transfer) && !target.closest?.("a[data-drop]");
  if (document.getElementById("dropped") || searches) return;
  const place = target.closest?.("[data-drop]") ?? document.querySelector("[data-drop]");
  try {
    const [items, dialog] = await Promise.all([dropped(transfer), fetchDialog(place.dataset.drop)]);
    if (!items.length) throw new Error("There are no files in that folder.");
    ask(dialog, items);
  } catch (error) {
    toast(error.message, "warning");
  }
});
