// Sends the files that the server lacks: small ones in batches, large ones in chunks, a few requests at a time.
import { post } from "./requests.js";

const REQUEST_BYTES = 8 * 2 ** 20;
const REQUEST_FILES = 60;
const LANES = 3;
const PAUSES_S = [1, 2, 4, 8, 15, 30, 30, 30];

const sizeOf = (pieces) => pieces.reduce((sum, { blob }) => sum + blob.size, 0);

/** Runs of requests. The requests of a run must be sent in order; each is a list of pieces. */
function plan(items, missing) {
  const runs = [];
  let batch = null;
  for (const { index, offset } of missing) {
    const { file } = items[index];
    if (offset > 0 || file.size > REQUEST_BYTES) {
      const chunks = [];
      for (let at = offset; at < file.size; at += REQUEST_BYTES) {
        chunks.push([{ index, offset: at, blob: file.slice(at, at + REQUEST_BYTES) }]);
      }
      runs.push(chunks);
      continue;
    }
    if (!batch || batch.length === REQUEST_FILES || sizeOf(batch) + file.size > REQUEST_BYTES) runs.push([(batch = [])]);
    batch.push({ index, offset, blob: file });
  }
  return runs;
}

async function patiently(url, body, options, report) {
  for (const pause of PAUSES_S) {
    try {
      return await post(url, body, options);
    } catch (error) {
      if (!error.passing) throw error;
      report({ trouble: error.message });
      await new Promise((resolve) => setTimeout(resolve, pause * 1000));
    }
  }
  return post(url, body, options);
}

async function sendMissing(items, upload, signal, report) {
  const runs = plan(items, upload.missing);
  const total = sizeOf(runs.flat(2));
  const underWay = new Map();
  let sent = 0;
  let filesLeft = upload.missing.length;
  const progress = () => report({ total, filesLeft, sent: [...underWay.values()].reduce((a, b) => a + b, sent) });

  async function send(pieces) {
    const form = new FormData();
    for (const { index, offset, blob } of pieces) form.append(`${index}:${offset}`, blob, "piece");
    const onProgress = (share) => {
      underWay.set(pieces, share * sizeOf(pieces));
      progress();
    };
    await patiently(upload.pieces, form, { onProgress, signal }, report);
    underWay.delete(pieces);
    sent += sizeOf(pieces);
  }

  // The lanes share one iterator, so each run is taken once.
  const queue = runs.values();
  async function lane() {
    for (const run of queue) {
      for (const pieces of run) await send(pieces);
      filesLeft -= run[0].length;
      progress();
    }
  }
  progress();
  await Promise.all(Array.from({ length: LANES }, lane));
}

/** Uploads `items`, or what is left of them, and gives the address of the import's page. */
export async function transfer(url, items, choices, signal, report) {
  const files = items
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .map(({ path, file }) => ({ path, file, size: file.size, modified: file.lastModified }));
  const listing = files.map(({ path, size, modified }) => ({ path, size, modified }));
  const upload = await patiently(url, { files: listing, ...choices }, { signal }, report);
  report({ options: upload.options });
  await sendMissing(files, upload, signal, report);
  return (await patiently(upload.finish, {}, { signal }, report)).url;
}
