// Files that arrive by drop, paste or picker, each as { path, file }.

const picked = (files) => [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

const promised = (call) => new Promise(call);

async function walk(entry, take) {
  if (entry.isFile) {
    take({ path: entry.fullPath.slice(1), file: await promised(entry.file.bind(entry)) });
    return;
  }
  const reader = entry.createReader();
  // A reader gives a hundred or so entries at a time, then none.
  for (let some; (some = await promised(reader.readEntries.bind(reader))).length; ) {
    await Promise.all(some.map((child) => walk(child, take)));
  }
}

/** Everything in a drop, folders included. Call it during the event: the browser empties `transfer` after. */
export async function dropped(transfer, onCount) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return picked(transfer.files);
  const found = [];
  await Promise.all(entries.map((entry) => walk(entry, (item) => {
    found.push(item);
    onCount?.(found.length);
  })));
  return found;
}

/** Not a folder, a zip or several files. Call it during the event. */
export function isOnePhoto({ files, items }) {
  const isFolder = [...items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  return files.length === 1 && !isFolder && !/\.zip$/i.test(files[0].name);
}

/** Makes the whole window take drops, so that a near miss does not open the file in the browser. */
export function onDrop(handle) {
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  const highlight = (on) => document.body.classList.toggle("is-dragging", on);
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    highlight(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
  addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    highlight(false);
    handle(event.dataTransfer, event.target);
  });
}

export function onPick(handle) {
  document.addEventListener("change", ({ target }) => {
    if (!target.files?.length) return;
    handle(picked(target.files));
    target.value = "";
  });
}
