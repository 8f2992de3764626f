// A form goes out once, however often its button is pressed while the answer is on its way.
const SENDS_AGAIN_AFTER_MS = 10_000;

const release = (form) => form.removeAttribute("aria-busy");

// The second click of a double click may land on the next page, where the next item's button is.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && button.form) event.preventDefault();
});

// On the window, so that it runs after every listener that may cancel the sending.
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", true);
  // No event tells of a user who stops the page from loading.
  setTimeout(release, SENDS_AGAIN_AFTER_MS, form);
});

addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach(release));
