// Files that arrive by drop, paste or picker, each as { path, file }.

const picked = (files) => [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

const promised = (call) => new Promise(call);

async function* walk(entry) {
  if (entry.isFile) {
    yield { path: entry.fullPath.slice(1), file: await promised(entry.file.bind(entry)) };
    return;
  }
  const reader = entry.createReader();
  // A reader gives a hundred or so entries at a time, then none.
  for (let some; (some = await promised(reader.readEntries.bind(reader))).length; ) {
    for (const child of some) yield* walk(child);
  }
}

/** Everything in a drop, folders included. Call it during the event: the browser empties `transfer` after. */
export async function dropped(transfer, onCount) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return picked(transfer.files);
  const found = [];
  for (const entry of entries) {
    for await (const item of walk(entry)) onCount?.(found.push(item));
  }
  return found;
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
    handle(event.dataTransfer);
  });
}

export function onPick(handle) {
  document.addEventListener("change", ({ target }) => {
    if (!target.files?.length) return;
    handle(picked(target.files));
    target.value = "";
  });
}
