// Links and tokens: showing one once, and copying it.
const dialog = document.querySelector("[data-shown-once]");
if (dialog) {
  dialog.showModal();
  dialog.querySelector("[data-copy]").focus();
  // Reloading must not send the form again, which would make a second one.
  history.replaceState(null, "", dialog.dataset.shownOnce);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    button.previousElementSibling.select();
    // navigator.clipboard is missing over plain HTTP, as on a local network.
    if (document.execCommand("copy")) button.lastChild.textContent = "Copied";
  });
}
