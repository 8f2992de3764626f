// Keeps the image that is open in the address, as `open`. A list says how to fetch one: `data-opens` is the
// address of image 0, and whatever else its requests need is in `hx-vals`.
const dialog = document.getElementById("dialog");
const list = () => document.querySelector("[data-opens]");

function remember(id) {
  const url = new URL(location);
  if (id) url.searchParams.set("open", id);
  else url.searchParams.delete("open");
  history.replaceState(history.state, "", url);
}

dialog.addEventListener("htmx:afterSwap", ({ detail }) => {
  const path = new URL(detail.xhr.responseURL).pathname;
  const id = path.match(/(\d+)\/$/)?.[1];
  if (path === list()?.dataset.opens.replace(/0\/$/, `${id}/`)) remember(id);
});
dialog.addEventListener("close", () => remember(null));

const id = new URLSearchParams(location.search).get("open");
if (list() && /^\d+$/.test(id)) {
  // It is put back once the image shows, and so stays out if that has gone.
  remember(null);
  htmx.ajax("GET", list().dataset.opens.replace(/0\/$/, `${id}/`), { source: list(), target: dialog });
}
