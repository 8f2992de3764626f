// Selecting the photos of a batch. The list arrives only when the search has ended, so the document listens.
function show(form) {
  const count = form.querySelectorAll("[name=photo]:checked").length;
  form.querySelector("#selected").textContent = count ? `${count} selected` : "";
  for (const button of form.querySelectorAll("[name=action]")) button.disabled = !count;
}

document.addEventListener("change", ({ target }) => {
  if (target.form?.id !== "batch-photos") return;
  const [choice, tick] = target.closest(".correction").children;
  if (target === choice) tick.checked = Boolean(choice.value);
  choice.required = tick.checked;
  show(target.form);
});

document.addEventListener("click", ({ target }) => {
  if (target.id !== "select-matches") return;
  const ticks = [...target.form.querySelectorAll("[name=photo]")].filter((tick) => tick.previousElementSibling.value);
  const checked = !ticks.every((tick) => tick.checked);
  for (const tick of ticks) tick.checked = checked;
  show(target.form);
});

// Going back restores what was ticked.
addEventListener("pageshow", () => document.querySelectorAll("#batch-photos:has(#selected)").forEach(show));
