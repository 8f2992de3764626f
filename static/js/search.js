// The search pages: taking a photo in.
import { isOnePhoto, onDrop, onPick } from "./dropping.js";
import "./matched-points.js";
import { post } from "./requests.js";
import "./viewer.js";
import "./words.js";

const byId = (id) => document.getElementById(id);

async function search(photo) {
  const form = byId("search");
  if (!photo || !form) return;
  const body = new FormData(byId("words") ?? undefined);
  for (const choice of form.querySelectorAll("[name=scheme], [name=scoring]")) body.set(choice.name, choice.value);
  body.set("photo", photo);
  byId("photo-problem").hidden = true;
  byId("searching").hidden = false;
  try {
    location.assign((await post(byId("photo-inputs").dataset.url, body)).url);
  } catch (error) {
    byId("searching").hidden = true;
    byId("photo-problem").hidden = false;
    byId("photo-problem").querySelector("p").textContent = `${photo.name}: ${error.message}`;
    scrollTo(0, 0);
  }
}

onPick(([{ file }]) => search(file));
onDrop((transfer) => isOnePhoto(transfer) && search(transfer.files[0]));
addEventListener("paste", ({ clipboardData }) => search(clipboardData.files[0]));
// Going back may restore the page just as it was left.
addEventListener("pageshow", () => (byId("searching").hidden = true));
