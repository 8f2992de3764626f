// The public search page: a chosen, dropped or pasted photo is sent at once.
import { isOnePhoto, onDrop, onPick } from "./dropping.js";
import { toast } from "./toasts.js";

const form = document.getElementById("public-search");
const veil = document.getElementById("searching");

function search(photo) {
  if (!photo) return;
  const chosen = new DataTransfer();
  chosen.items.add(photo);
  veil.hidden = false;
  // A picker is emptied once its change event has been handled.
  setTimeout(() => {
    form.elements.photo.files = chosen.files;
    form.submit();
  });
}

onPick(([{ file }]) => search(file));
onDrop((transfer) => (isOnePhoto(transfer) ? search(transfer.files[0]) : toast("Drop one photo at a time.", "warning")));
addEventListener("paste", ({ clipboardData }) => search(clipboardData.files[0]));
addEventListener("pageshow", () => (veil.hidden = true));
history.replaceState(null, "");
