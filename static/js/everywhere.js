// Searches every collection with a photo. The photo stays in the page, and is kept only if a result is opened.
import { isOnePhoto, onDrop, onPick } from "./dropping.js";
import "./opened-image.js";
import { post } from "./requests.js";
import { toast } from "./toasts.js";

const [form, results, progress] = ["search", "everywhere-results", "searching"].map((id) => document.getElementById(id));
let shown = null;
let latest = null;

/** Gives nothing if it fails, or if a later request has taken its place. */
async function send(url, body) {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  progress.hidden = false;
  try {
    return await post(url, body, { signal });
  } catch (error) {
    if (!signal.aborted) toast(`${body.get("photo").name}: ${error.message}`, "warning");
  } finally {
    if (!signal.aborted) progress.hidden = true;
  }
}

async function search(photo) {
  if (!photo) return;
  const body = new FormData(form);
  body.set("photo", photo);
  const answer = await send(form.dataset.url, body);
  if (!answer) return;
  shown = body;
  results.innerHTML = answer.html;
  results.hidden = false;
  htmx.process(results);
  const picture = results.querySelector(".asked");
  // Browsers cannot show every format that the server reads.
  picture.onerror = () => picture.remove();
  picture.onload = () => URL.revokeObjectURL(picture.src);
  picture.src = URL.createObjectURL(photo);
}

results.addEventListener("click", async ({ target }) => {
  const url = target.closest("[data-ask]")?.dataset.ask;
  const answer = url && (await send(url, shown));
  if (answer) location.assign(answer.url);
});
onPick(([{ file }]) => search(file));
onDrop((transfer, target) => isOnePhoto(transfer) && !target.closest?.("a[data-drop]") && search(transfer.files[0]));
addEventListener("paste", ({ clipboardData }) => search(clipboardData.files[0]));
