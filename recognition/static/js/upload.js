// The upload page.
import { dropped, onDrop, onPick } from "./dropping.js";
import { transfer } from "./transfer.js";

const form = document.querySelector("#upload");
const part = (name) => document.querySelector(`[data-part="${name}"]`);
const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
const megabytes = (bytes) => (bytes / 1e6).toLocaleString(undefined, { maximumFractionDigits: bytes < 1e7 ? 1 : 0 });

let running = null;
let lastItems = [];

function show(state) {
  for (const element of document.querySelectorAll("[data-when]")) {
    element.hidden = !element.dataset.when.split(" ").includes(state);
  }
}

function timeLeft(startedAt, sent, total) {
  const elapsed = (performance.now() - startedAt) / 1000;
  if (elapsed < 3 || !sent) return "";
  const seconds = (elapsed * (total - sent)) / sent;
  return seconds < 50 ? " · less than a minute left" : ` · about ${count(Math.round(seconds / 60), "minute")} left`;
}

function reporter() {
  const startedAt = performance.now();
  return ({ options, trouble, sent, total, filesLeft }) => {
    if (options) return showOptions(options);
    if (trouble) {
      part("detail").textContent = `${trouble} Trying again by itself…`;
      return;
    }
    part("bar").value = total ? sent / total : 1;
    part("detail").textContent =
      `${megabytes(sent)} of ${megabytes(total)} MB · ${count(filesLeft, "file")} to go${timeLeft(startedAt, sent, total)}`;
  };
}

const OPTIONS = ["layout", "label", "test"].map((name) => form.elements[name]).filter(Boolean);
const valueKey = (field) => (field.type === "checkbox" ? "checked" : "value");
const touched = new Set();

/** Only what the user chose here, since an upload that resumes keeps the rest from when it began. */
function choices() {
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value.trim());
  const chosen = OPTIONS.filter((field) => touched.has(field) || ![false, "", "auto"].includes(valueOf(field)));
  const { shown_name: name, shown_id: id } = form.elements;
  return {
    options: Object.fromEntries(chosen.map((field) => [field.name, valueOf(field)])),
    shown: name ? { [name.value]: Number(id.value) } : {},
  };
}

function showOptions(options) {
  for (const field of OPTIONS) field[valueKey(field)] = options[field.name];
  const uses = [options.label && `labelled “${options.label}”`, options.test && "for the test set"].filter(Boolean);
  part("title").textContent = [`Uploading ${count(lastItems.length, "file")}`, ...uses].join(", ");
}

async function upload(finding) {
  const controller = (running = new AbortController());
  part("title").textContent = "Looking through your files";
  part("detail").textContent = "";
  part("bar").removeAttribute("value");
  show("sending");
  lastItems = [];
  try {
    lastItems = await finding;
    if (!lastItems.length) throw new Error("There are no files in that folder.");
    part("title").textContent = `Uploading ${count(lastItems.length, "file")}`;
    const url = await transfer(form.action, lastItems, choices(), controller.signal, reporter());
    running = null;
    location.assign(url);
  } catch (error) {
    part("reason").textContent = controller.signal.aborted ? "You paused it. What was sent is kept." : error.message;
    part("resume").hidden = !lastItems.length;
    controller.abort();
    running = null;
    show("stopped");
  }
}

const counting = (found) => found % 100 || (part("detail").textContent = `${count(found, "file")} so far`);
onDrop((data) => running || upload(dropped(data, counting)));
onPick((items) => running || upload(items));
part("pause").addEventListener("click", () => running?.abort());
part("resume").addEventListener("click", () => running || upload(lastItems));
form.addEventListener("input", ({ target }) => touched.add(target));
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => running && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && location.reload());
