// Tells from a few pixels whether a camera is moving, or has come to show something else.
const SIDE = 16;
// Mean differences of a colour channel, out of 255.
export const MOVING = 5;
export const CHANGED = 12;

const context = new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true });
context.imageSmoothingQuality = "high";

export function sketch(video) {
  context.drawImage(video, 0, 0, SIDE, SIDE);
  return context.getImageData(0, 0, SIDE, SIDE).data;
}

/** The middle counts by itself too: at a till, the counter around a product stays as it is. */
export function difference(first, second) {
  const within = (margin) => {
    let sum = 0;
    for (let y = margin; y < SIDE - margin; y++) {
      for (let at = 4 * (y * SIDE + margin); at < 4 * (y * SIDE + SIDE - margin); at++) sum += Math.abs(first[at] - second[at]);
    }
    return sum / (3 * (SIDE - 2 * margin) ** 2);
  };
  return Math.max(within(0), within(SIDE / 4));
}
