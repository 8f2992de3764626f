// Shows a link or a token once.
const dialog = document.querySelector("[data-shown-once]");
if (dialog) {
  dialog.showModal();
  dialog.querySelector("[data-copy]").focus();
  // Reloading must not send the form again, which would make a second one.
  history.replaceState(null, "", dialog.dataset.shownOnce);
}
