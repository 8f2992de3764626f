// A classic script, so that a chosen theme is in place before the first paint.
// In another website's frame, a browser may refuse even a look at the storage.
if (self === top && localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-switch-theme]")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const root = document.documentElement.dataset;
  root.theme = (root.theme ?? system) === "dark" ? "light" : "dark";
  if (root.theme === system) localStorage.removeItem("theme");
  else localStorage.theme = root.theme;
});
