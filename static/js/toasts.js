const SHOWN_FOR_MS = 6000;

/** Errors, and toasts that offer an action, stay until they are dismissed. */
export function fadeLater(element) {
  if (!element.matches(".is-danger, :has(form, a)")) setTimeout(() => element.remove(), SHOWN_FOR_MS);
}

/** `tone` is good, info, warning or danger. */
export function toast(text, tone = "good") {
  const shelf = document.querySelector("#toasts");
  if ([...shelf.querySelectorAll(".grow")].some((shown) => shown.textContent === text)) return;
  const element = document.querySelector("#toast-template").content.firstElementChild.cloneNode(true);
  element.className = `toast is-${tone}`;
  element.querySelector(".grow").textContent = text;
  shelf.append(element);
  fadeLater(element);
}
