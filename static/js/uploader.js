// Runs an upload, and shows it in uploads/sending.html.
import { transfer } from "./transfer.js";

export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
const megabytes = (bytes) => (bytes / 1e6).toLocaleString(undefined, { maximumFractionDigits: bytes < 1e7 ? 1 : 0 });

function timeLeft(startedAt, sent, total) {
  const elapsed = (performance.now() - startedAt) / 1000;
  if (elapsed < 3 || !sent) return "";
  const seconds = (elapsed * (total - sent)) / sent;
  return seconds < 50 ? " · less than a minute left" : ` · about ${count(Math.round(seconds / 60), "minute")} left`;
}

/** `destination` gives the `url` and the `choices` to send with. `onOptions` gets those that the server went by. */
export function uploader(root, destination, onOptions) {
  const part = (name) => root.querySelector(`[data-part="${name}"]`);
  let running = null;
  let items = [];

  function show(state) {
    for (const element of root.querySelectorAll("[data-when]")) {
      element.hidden = !element.dataset.when.split(" ").includes(state);
    }
  }

  function showTitle({ label, test } = {}) {
    const words = [`Uploading ${count(items.length, "file")}`, label && `labelled “${label}”`, test && "for the test set"];
    part("title").textContent = words.filter(Boolean).join(", ");
  }

  function reporter() {
    const startedAt = performance.now();
    return ({ options, trouble, sent, total, filesLeft }) => {
      if (options) {
        showTitle(options);
        onOptions?.(options);
      } else if (trouble) {
        part("detail").textContent = `${trouble} Trying again by itself…`;
      } else {
        part("bar").value = total ? sent / total : 1;
        part("detail").textContent =
          `${megabytes(sent)} of ${megabytes(total)} MB · ${count(filesLeft, "file")} to go${timeLeft(startedAt, sent, total)}`;
      }
    };
  }

  /** `find` gives the files, and may report how many it has so far. */
  async function start(find) {
    if (running) return;
    const controller = (running = new AbortController());
    part("title").textContent = "Looking through your files";
    part("detail").textContent = "";
    part("bar").removeAttribute("value");
    show("sending");
    const finding = find((found) => found % 100 || (part("detail").textContent = `${count(found, "file")} so far`));
    items = [];
    try {
      items = await finding;
      if (!items.length) throw new Error("There are no files in that folder.");
      showTitle();
      const { url, choices } = destination();
      const next = await transfer(url, items, choices, controller.signal, reporter());
      running = null;
      location.assign(next);
    } catch (error) {
      part("reason").textContent = controller.signal.aborted ? "You paused it. What was sent is kept." : error.message;
      part("resume").hidden = !items.length;
      controller.abort();
      running = null;
      show("stopped");
    }
  }

  const pause = () => running?.abort();
  part("pause").addEventListener("click", pause);
  part("resume").addEventListener("click", () => start(() => items));
  addEventListener("beforeunload", (event) => running && event.preventDefault());
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  return { start, pause };
}
