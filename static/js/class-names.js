// Suggests class names while someone types, since a collection may have too many to send with the page.
let asking = null;

async function suggest({ target, inputType }) {
  const { list } = target;
  if (!list?.id.endsWith("class-names") || inputType === "insertReplacementText") return;
  asking?.abort();
  asking = new AbortController();
  try {
    const response = await fetch(`${list.dataset.url}?${new URLSearchParams({ q: target.value })}`, { signal: asking.signal });
    const { names, titles } = await response.json();
    list.replaceChildren(...names.map((name, place) => new Option(titles[place] === name ? "" : titles[place], name)));
  } catch {
    // A name can be typed with no suggestions.
  }
}

document.addEventListener("input", suggest);
document.addEventListener("focusin", suggest);
