// Keys and a running tally for a batch of suggestions. The form works without them.
const FIELDS = "textarea, input:not([type=checkbox], [type=radio])";
const form = document.getElementById("batch");
const candidates = [...document.querySelectorAll(".candidate")];

const tick = (candidate) => candidate.querySelector("[name=ticked]");
const typed = (candidate) => candidate.querySelector("[list]");
const chosen = (candidate) => candidate.querySelector("[type=radio]:checked");

function tally() {
  const others = candidates.filter((each) => !tick(each).checked);
  const corrected = others.filter((each) => chosen(each) || typed(each).value.trim()).length;
  const ticked = candidates.length - others.length;
  const counts = { ticked, corrected, "left unlabelled": others.length - corrected };
  const parts = Object.entries(counts).filter(([, count]) => count);
  form.querySelector("#tally").textContent = parts.map(([what, count]) => `${count} ${what}`).join(" · ");
  form.querySelector("#tick-all").textContent = ticked ? "Untick all" : "Tick all";
  form.querySelector("[name=name]")?.toggleAttribute("required", ticked > 0);
}

function clearChoice(candidate) {
  if (chosen(candidate)) chosen(candidate).checked = false;
}

function choose(candidate, key) {
  const radio = candidate.querySelector(`[data-key="${key}"]`);
  // The batch's own class is the first choice, and has the tick for its control.
  if (!radio && !(key === "1" && form.elements.class)) return;
  clearChoice(candidate);
  typed(candidate).value = "";
  tick(candidate).checked = !radio;
  if (radio) radio.checked = true;
  tally();
}

function move(from, key) {
  const columns = candidates.filter((each) => each.offsetTop === candidates[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
  const to = from ? candidates[candidates.indexOf(from) + step] : candidates[0];
  if (to) tick(to).focus({ focusVisible: true });
}

function onKey(event) {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
  const candidate = target.closest(".candidate");
  const isTyping = target.matches(FIELDS);
  // Enter ends one image's name, and must not yet send the whole batch.
  if (isTyping && candidate && key === "Enter" && !event.isComposing) tick(candidate).focus({ focusVisible: true });
  else if (isTyping) return;
  // Up and down scroll the page until an image has the focus.
  else if (/^Arrow(Left|Right)$/.test(key) || (candidate && key.startsWith("Arrow"))) move(candidate, key);
  else if (candidate && /^[1-9]$/.test(key)) choose(candidate, key);
  else if (key === "Enter" && target.matches("body, input")) form.querySelector("#accept").click();
  // The site's shortcuts pass over fields, and a tick is one.
  else if (target.matches("input") && /^[a-z]$/.test(key)) document.querySelector(`[aria-keyshortcuts="${key}"]`)?.click();
  else return;
  event.preventDefault();
}

// A key that is held down would go on to answer the next page unseen.
function dropRepeats(event) {
  if (!event.repeat || event.target.matches(FIELDS) || !/^(\w|Enter)$/.test(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("keydown", dropRepeats, { capture: true });

if (form) {
  document.addEventListener("keydown", onKey);
  form.addEventListener("input", ({ target }) => {
    const candidate = target.closest(".candidate");
    if (candidate && target.type !== "radio") clearChoice(candidate);
    if (candidate && target.type !== "text") typed(candidate).value = "";
    tally();
  });
  form.querySelector("#tick-all").addEventListener("click", () => {
    const anyTicked = candidates.some((each) => tick(each).checked);
    for (const each of candidates) tick(each).checked = !anyTicked;
    tally();
  });
  tally();
}
