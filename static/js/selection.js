// Choosing a part of the photo, by pointer or keyboard. An area is [x1, y1, x2, y2] in shares of the photo.
const SMALLEST_DRAG_PX = 16;
const KEY_STEP = 0.04;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low = 0, high = 1) => Math.min(high, Math.max(low, value));

function nudged([x1, y1, x2, y2], [dx, dy], resize) {
  if (resize) return [x1, y1, clamp(x2 + dx * KEY_STEP, x1 + KEY_STEP), clamp(y2 + dy * KEY_STEP, y1 + KEY_STEP)];
  const [x, y] = [clamp(dx * KEY_STEP, -x1, 1 - x2), clamp(dy * KEY_STEP, -y1, 1 - y2)];
  return [x1 + x, y1 + y, x2 + x, y2 + y].map((share) => clamp(share));
}

export function enableSelection(frame, form) {
  const box = frame.querySelector("#selection");
  const toggle = form.querySelector("#select");
  const searched = JSON.parse(form.elements.area.value || "null");
  const selecting = () => toggle.getAttribute("aria-pressed") === "true";
  let area = null;
  let anchor = null;

  function draw(next) {
    area = next;
    box.hidden = !area;
    if (area) box.style.inset = [area[1], 1 - area[2], 1 - area[3], area[0]].map((share) => `${share * 100}%`).join(" ");
  }

  function submit() {
    form.elements.area.value = JSON.stringify(area);
    form.requestSubmit();
  }

  function setSelecting(on) {
    toggle.setAttribute("aria-pressed", on);
    draw(on ? (searched ?? [0.25, 0.25, 0.75, 0.75]) : searched);
    (on ? frame : toggle).focus();
  }

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return [clamp((clientX - left) / width), clamp((clientY - top) / height)];
  }

  frame.addEventListener("pointerdown", (event) => {
    // A finger scrolls the page, unless the user has asked to select.
    if (event.button !== 0 || (event.pointerType === "touch" && !selecting())) return;
    anchor = pointOf(event);
    area = null;
    frame.setPointerCapture(event.pointerId);
  });
  frame.addEventListener("pointermove", (event) => {
    if (!anchor) return;
    const [[ax, ay], [x, y]] = [anchor, pointOf(event)];
    draw([Math.min(ax, x), Math.min(ay, y), Math.max(ax, x), Math.max(ay, y)]);
  });
  frame.addEventListener("lostpointercapture", () => {
    anchor = null;
    if (area && Math.min(box.offsetWidth, box.offsetHeight) >= SMALLEST_DRAG_PX) submit();
    else draw(searched);
  });
  frame.addEventListener("keydown", (event) => {
    if (!selecting()) return;
    if (event.key === "Escape") setSelecting(false);
    else if (event.key === "Enter") submit();
    else if (area && event.key in ARROWS) draw(nudged(area, ARROWS[event.key], event.shiftKey));
    else return;
    event.preventDefault();
  });
  toggle.addEventListener("click", () => setSelecting(!selecting()));
  form.querySelector("#whole")?.addEventListener("click", () => {
    draw(null);
    submit();
  });
  for (const button of document.querySelectorAll("[data-area]")) {
    button.addEventListener("click", () => {
      button.closest("dialog")?.close();
      draw(JSON.parse(button.dataset.area));
      submit();
      form.scrollIntoView();
    });
  }
  draw(searched);
}
