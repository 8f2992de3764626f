// Saves the whole photo with whatever is shown over it, and a legend below. It is laid out anew, whatever the screen and the zoom.
import { HEIGHT, shortened } from "./label-placement.js";
import { labelFont, labelsOf, outlinesOn } from "./outlines.js";

const [SHORTEST_SAVED_PX, LONGEST_SAVED_PX] = [1000, 1600];
// The longer side, in the units in which labels and lines are sized.
const LAID_OUT_PX = 1000;
const MARGIN = 10;

function drawLabel(pen, { text, x, y, width, hue }) {
  pen.beginPath();
  pen.roundRect(x, y, width, HEIGHT, 5);
  Object.assign(pen, { fillStyle: hue }).fill();
  Object.assign(pen, { fillStyle: "#0c1410", font: labelFont(), textAlign: "center", textBaseline: "middle" });
  pen.fillText(text, x + width / 2, y + HEIGHT / 2 + 1, width - 6);
}

/** Labels that flow in rows below the photo. */
function legendOf(entries, pen, [across, top]) {
  let [x, y] = [MARGIN, top + MARGIN];
  pen.font = labelFont();
  return entries.map(({ text, hue }) => {
    const width = Math.min(pen.measureText(text).width + 12, across - 2 * MARGIN);
    if (x > MARGIN && x + width > across - MARGIN) [x, y] = [MARGIN, y + HEIGHT + MARGIN / 2];
    const label = { text, hue, x, y, width };
    x += width + MARGIN / 2;
    return label;
  });
}

export async function download(frame) {
  const photo = frame.querySelector(".photo");
  await photo.decode();
  const bounds = frame.getBoundingClientRect();
  const longest = Math.max(photo.naturalWidth, photo.naturalHeight);
  const size = [photo.naturalWidth, photo.naturalHeight].map((side) => (side / longest) * LAID_OUT_PX);
  const scale = Math.min(Math.max(longest, SHORTEST_SAVED_PX), LONGEST_SAVED_PX) / LAID_OUT_PX;
  const shown = (selector) => [...frame.closest(".viewer").querySelectorAll(selector)].filter((element) => element.getClientRects().length);
  const outlines = shown(".outlines").length ? outlinesOn(frame, size) : [];
  const classes = outlines.length > 1 ? [...Map.groupBy(outlines, ({ key }) => key).values()] : [];
  const entries = [
    ...classes.map(([{ key, name, hue }, ...rest]) => ({ text: `${key} ${shortened(name)} × ${rest.length + 1}`, hue })),
    ...shown(".legend li:not(.none)").map((item) => ({ text: shortened(item.textContent), hue: item.style.getPropertyValue("--hue") })),
  ];

  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  const legend = legendOf(entries, pen, size);
  const height = legend.length ? legend.at(-1).y + HEIGHT + MARGIN : size[1];
  Object.assign(canvas, { width: Math.round(size[0] * scale), height: Math.round(height * scale) });
  pen.scale(scale, scale);
  for (const image of shown(".frame img")) {
    const { left, top, width, height } = image.getBoundingClientRect();
    pen.imageSmoothingEnabled = !image.matches(".cells");
    pen.drawImage(image, ...[left - bounds.left, top - bounds.top, width, height].map((value) => (value / bounds.width) * size[0]));
  }
  for (const { points, hue } of outlines.toReversed()) {
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    pen.closePath();
    Object.assign(pen, { strokeStyle: hue, lineWidth: 3, lineJoin: "round" }).stroke();
  }
  if (legend.length) Object.assign(pen, { fillStyle: "#141816" }).fillRect(0, size[1], size[0] + 1, height);
  for (const label of [...labelsOf(outlines, size), ...legend]) drawLabel(pen, label);

  const link = document.createElement("a");
  link.download = `${frame.dataset.name.replace(/\.\w+$/, "") || "photo"}-annotated.jpg`;
  link.href = canvas.toDataURL("image/jpeg", 0.92);
  link.click();
}
