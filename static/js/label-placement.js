// Places the labels of outlines so that none covers another. It knows only numbers: the page and the download share it.
export const HEIGHT = 20;
const PADDING = 12;
const GAP = 1;
const LONGEST_NAME = 32;
const REACH = [-4, -3, -2, -1, 0, 1, 2, 3, 4];
// In halves of a label, the nearest first.
const STRAYS = REACH.flatMap((dx) => REACH.map((dy) => [dx, dy])).toSorted((a, b) => Math.hypot(...a) - Math.hypot(...b));

const within = (value, low, high) => Math.min(Math.max(value, low), high);
const overlap = (a, b) => a.x < b.x + b.width + GAP && b.x < a.x + a.width + GAP && Math.abs(a.y - b.y) < HEIGHT + GAP;

export function shortened(name) {
  const letters = [...name];
  return letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : name;
}

/** Where a label of this width could go, best first: at the outline's top left corner, inside it, then around that corner. */
function* spots({ box: [left, top, right, bottom], corner: [x, y] }, width, isCrowded, mayStray) {
  // In a crowd, a label above its outline would seem to belong to the neighbour.
  if (!isCrowded) yield [x, y - HEIGHT - 3];
  yield [x, y];
  for (let row = top; row <= bottom - HEIGHT; row += HEIGHT / 2) {
    yield [left, row];
    if (right - width > left) yield [right - width, row];
  }
  for (const [dx, dy] of mayStray ? STRAYS : []) yield [x + (dx * (width + GAP)) / 2, y + (dy * (HEIGHT + GAP)) / 2];
}

/**
 * `outlines` are { key, name, score, box, corner } in pixels, the most important first. Gives each a label
 * { text, x, y, width }, or null if there is no room. Every outline first gets its key, which then grows into its name.
 */
export function placeLabels(outlines, [width, height], measure) {
  const labels = outlines.map(() => null);
  const isKeyed = outlines.length > 1;
  const keys = outlines.map(({ key }) => key);

  function place(index, text, widest, mayStray) {
    const size = Math.ceil(measure(text)) + PADDING;
    if (size > widest) return false;
    for (const [x, y] of spots(outlines[index], size, outlines.length > 3, mayStray)) {
      const label = { text, x: within(x, 0, width - size), y: within(y, 0, height - HEIGHT), width: size };
      if (labels.some((other, at) => other && at !== index && overlap(label, other))) continue;
      labels[index] = label;
      return true;
    }
    return false;
  }

  function name(index) {
    const { key, name, score, box } = outlines[index];
    const text = isKeyed ? `${key} ${shortened(name)}` : shortened(name);
    // Names that spill out of their outlines would hide a crowded photo.
    const maySpill = index === 0 || (outlines.length <= 8 && keys.indexOf(key) === index);
    const inside = Math.min(width, box[2] - box[0]);
    if (score && place(index, `${text} · ${score}`, index === 0 ? width : inside, false)) return true;
    return place(index, text, maySpill ? width : inside, false);
  }

  const isNamed = outlines.length > 0 && name(0);
  outlines.forEach(({ key }, index) => (index === 0 && isNamed) || place(index, key, width, true));
  outlines.forEach((_, index) => index > 0 && name(index));
  return labels;
}
