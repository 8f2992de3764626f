// Saves the photo with whatever is shown over it, by painting the page's own elements onto a canvas.
const SHORTEST_SAVED_PX = 1000;

export async function download(frame) {
  const photo = frame.querySelector(".photo");
  await photo.decode();
  const bounds = frame.getBoundingClientRect();
  const scale = Math.max(photo.naturalWidth, photo.naturalHeight, SHORTEST_SAVED_PX) / Math.max(bounds.width, bounds.height);
  const canvas = Object.assign(document.createElement("canvas"), {
    width: Math.round(bounds.width * scale),
    height: Math.round(bounds.height * scale),
  });
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  const shown = (selector) => [...frame.querySelectorAll(selector)].filter((element) => element.getClientRects().length);
  const placeOf = (element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [left - bounds.left, top - bounds.top, width, height];
  };

  for (const image of shown("img")) {
    pen.imageSmoothingEnabled = !image.matches(".cells");
    pen.drawImage(image, ...placeOf(image));
  }
  for (const polygon of shown(".outlines").flatMap((group) => [...group.querySelectorAll("polygon")])) {
    const { width, height } = polygon.ownerSVGElement.viewBox.baseVal;
    pen.beginPath();
    for (const { x, y } of polygon.points) pen.lineTo((x / width) * bounds.width, (y / height) * bounds.height);
    pen.closePath();
    Object.assign(pen, { strokeStyle: getComputedStyle(polygon).stroke, lineWidth: 3, lineJoin: "round" }).stroke();
  }
  for (const tag of shown(".tag")) {
    const style = getComputedStyle(tag);
    const [x, y, width, height] = placeOf(tag);
    pen.beginPath();
    pen.roundRect(x, y, width, height, 6);
    Object.assign(pen, { fillStyle: style.backgroundColor }).fill();
    Object.assign(pen, { fillStyle: style.color, font: style.font, textAlign: "center", textBaseline: "middle" });
    pen.fillText(tag.textContent, x + width / 2, y + height / 2, width - 8);
  }

  const link = document.createElement("a");
  link.download = `${frame.dataset.name.replace(/\.\w+$/, "") || "photo"}-annotated.jpg`;
  link.href = canvas.toDataURL("image/jpeg", 0.92);
  link.click();
}
