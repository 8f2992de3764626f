// Zooming the photo. The frame grows inside a pane that scrolls, so that labels and lines keep their size.
import { pointIn } from "./box-geometry.js";

const MOST = 8;
const STEP = Math.SQRT2;

export function enableZoom(pane, frame, zoomIn, zoomOut) {
  const photo = frame.querySelector(".photo");
  let zoom = 1;
  let pinch = null;

  function middle() {
    const { left, top } = pane.getBoundingClientRect();
    return { clientX: left + pane.clientWidth / 2, clientY: top + pane.clientHeight / 2 };
  }

  /** What lies under the point `at` stays there. */
  function zoomTo(wanted, at = middle()) {
    const [x, y] = pointIn(frame, at);
    zoom = wanted < 1.01 ? 1 : Math.min(wanted, MOST);
    pane.style.setProperty("--zoom", zoom);
    pane.classList.toggle("is-zoomed", zoom > 1);
    const { left, top, width, height } = frame.getBoundingClientRect();
    pane.scrollBy(left + x * width - at.clientX, top + y * height - at.clientY);
    zoomOut.ariaDisabled = zoom === 1;
    zoomIn.ariaDisabled = zoom === MOST;
    if (zoom > 1 && photo.dataset.zoomed && width * devicePixelRatio > photo.naturalWidth) {
      // A browser keeps showing the old picture until the new one has arrived.
      photo.src = photo.dataset.zoomed;
      delete photo.dataset.zoomed;
    }
  }

  const spread = ([a, b]) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  const between = ([a, b]) => ({ clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 });

  zoomIn.addEventListener("click", () => zoomTo(zoom * STEP));
  zoomOut.addEventListener("click", () => zoomTo(zoom / STEP));
  pane.addEventListener("dblclick", (event) => zoomTo(zoom > 1 ? 1 : 3, event));
  // A touchpad's pinch arrives as the wheel with Ctrl.
  pane.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomTo(zoom * Math.min(Math.max(Math.exp(-event.deltaY / 100), 1 / STEP), STEP), event);
  }, { passive: false });
  pane.addEventListener("touchstart", ({ touches }) => (pinch = touches.length === 2 ? zoom / spread(touches) : null), { passive: true });
  pane.addEventListener("touchmove", (event) => {
    if (!pinch || event.touches.length !== 2) return;
    if (event.cancelable) event.preventDefault();
    zoomTo(pinch * spread(event.touches), between(event.touches));
  }, { passive: false });
  zoomOut.ariaDisabled = true;
}
