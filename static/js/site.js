// What every page can ask for with an attribute. docs/design-system.md lists them.
import { explain } from "./requests.js";
import "./sending-once.js";
import { fadeLater, toast } from "./toasts.js";
import "./values.js";

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  const picker = target.closest("[data-pick]");
  if (picker) document.getElementById(picker.dataset.pick).click();
  target.closest("[data-close]")?.closest("dialog").close();
  target.closest("[data-dismiss]")?.closest(".toast").remove();
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  button?.previousElementSibling.select();
  // navigator.clipboard is missing over plain HTTP, as on a local network.
  if (button && document.execCommand("copy")) button.lastChild.textContent = "Copied";
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select, textarea")) return;
  const scope = document.querySelector("dialog[open]") ?? document;
  const control = scope.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!control) return;
  // The control may move the focus to a field, which would then get the key's letter.
  event.preventDefault();
  control.click();
});

document.addEventListener("change", ({ target }) => target.closest("[data-submit-on-change]") && target.form.requestSubmit());

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = document.body.dataset.csrf;
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  // After a session has ended, show the sign-in form as a page, not inside a fragment.
  if (new URL(detail.xhr.responseURL).pathname !== document.body.dataset.login) return;
  detail.shouldSwap = false;
  location.reload();
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.matches("dialog:not([open])")) detail.target.showModal();
});

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ detail }) => {
    // A poll tries again by itself, so a moment's trouble is not worth a word.
    if (!detail.elt.matches("[data-background]")) toast(explain(detail.xhr.status), "warning");
  });
}

document.querySelectorAll("#toasts .toast").forEach(fadeLater);
for (const current of document.querySelectorAll(":is(.tabs, .side-list) [aria-current]")) {
  current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 3;
}
