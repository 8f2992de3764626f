// A box's corners are [x1, y1, x2, y2], as shares of the picture's width and height.
const within = (value, low, high) => Math.min(Math.max(value, low), high);

export function pointIn(element, { clientX, clientY }) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

/** It stops at the picture's edges, and keeps its size. */
export function moved([x1, y1, x2, y2], dx, dy) {
  const shift = [within(dx, -x1, 1 - x2), within(dy, -y1, 1 - y2)];
  return [x1, y1, x2, y2].map((value, side) => within(value + shift[side % 2], 0, 1));
}

/** Moves the corner at which two `sides` meet. Pulled past the opposite side, the box turns over. */
export function stretched(corners, sides, dx, dy) {
  const [x1, y1, x2, y2] = corners.map((value, side) => (sides.includes(side) ? within(value + (side % 2 ? dy : dx), 0, 1) : value));
  return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
}

export const areaOf = ([x1, y1, x2, y2]) => (x2 - x1) * (y2 - y1);

/** Their intersection is at least half of their union. */
export function isSameObject(a, b) {
  const [across, down] = [0, 1].map((axis) => Math.max(Math.min(a[axis + 2], b[axis + 2]) - Math.max(a[axis], b[axis]), 0));
  return 3 * across * down >= areaOf(a) + areaOf(b);
}

export const holds = ([x1, y1, x2, y2], [x, y]) => x1 <= x && x <= x2 && y1 <= y && y <= y2;

export const insetOf = ([x1, y1, x2, y2]) => [y1, 1 - x2, 1 - y2, x1].map((share) => `${share * 100}%`).join(" ");
