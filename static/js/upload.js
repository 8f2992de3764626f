// The upload page.
import { dropped, onDrop, onPick } from "./dropping.js";
import { uploader } from "./uploader.js";

const form = document.querySelector("#upload");
const fields = ["layout", "label", "test"].map((name) => form.elements[name]).filter(Boolean);
const touched = new Set();

/** Only what the user chose here, since an upload that resumes keeps the rest from when it began. */
function destination() {
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value.trim());
  const chosen = fields.filter((field) => touched.has(field) || ![false, "", "auto"].includes(valueOf(field)));
  const options = Object.fromEntries(chosen.map((field) => [field.name, valueOf(field)]));
  const { shown_name: name, shown_id: id } = form.elements;
  return { url: form.action, choices: { options, shown: name ? { [name.value]: Number(id.value) } : {} } };
}

function showOptions(options) {
  for (const field of fields) field[field.type === "checkbox" ? "checked" : "value"] = options[field.name];
}

const { start } = uploader(document, destination, showOptions);
onDrop((data) => start((onCount) => dropped(data, onCount)));
onPick((items) => start(() => items));
form.addEventListener("input", ({ target }) => touched.add(target));
form.addEventListener("submit", (event) => event.preventDefault());
