// Chart.js in the site's colours. A canvas names its kind in data-chart, and its JSON in data-source.
const SERIES = ["info", "warning", "danger", "accent", "muted"];
// Lines differ in more than colour, for grey printers and colour-blind readers.
const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];
const MARKS = ["circle", "rect", "triangle", "rectRot"];
const OUTCOMES = [
  ["right", "Named rightly", "accent"],
  ["wrong", "Named wrongly", "danger"],
  ["refused", "Refused", "info"],
  ["false_match", "Unknown things given a name", "warning"],
];

export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return `${Math.min(Math.round(share * 100), share < 1 ? 99 : 100)}%`;
}

export const dataOf = (canvas) => JSON.parse(document.getElementById(canvas.dataset.source).textContent);

// A canvas cannot read light-dark(), so an element resolves it.
function palette(scheme) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.colorScheme = scheme;
  const resolve = (name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  };
  const colours = Object.fromEntries([...SERIES, "text", "line"].map(resolve));
  probe.remove();
  return colours;
}

const stroke = (colour, n) => ({ borderColor: colour, backgroundColor: colour, borderWidth: 2, borderDash: DASHES[n % 4], clip: 8 });
const axisTitle = (text) => ({ display: true, text });

const KINDS = {
  threshold: (curve, colours, canvas) => ({
    type: "line",
    datasets: OUTCOMES.filter(([key]) => curve[0][key] !== null).map(([key, label, colour], n) => ({
      label, data: curve.map((point) => ({ x: point.threshold, y: point[key] })), pointRadius: 0, ...stroke(colours[colour], n),
    })),
    x: { type: "linear", min: 0, max: 1, title: axisTitle("Confidence needed"), ticks: { callback: percent } },
    tooltipTitle: ([item]) => `At ${percent(item.parsed.x)}`,
    rule: ({ scales: { x, y } }) => [x.getPixelForValue(+canvas.dataset.at), y.top, x.getPixelForValue(+canvas.dataset.at), y.bottom],
  }),
  bars: ({ labels, series, level }, colours) => ({
    type: "bar",
    labels: labels.map((label) => label.split(/, | (?=[(Tt])/)),
    datasets: [
      ...series.map(([label, data], n) => ({ label, data, backgroundColor: colours[SERIES[n]], borderRadius: 3 })),
      { type: "line", label: level.label, data: [], ...stroke(colours.text, 1), backgroundColor: "transparent" },
    ],
    x: { grid: { display: false } },
    tooltipTitle: ([item]) => labels[item.dataIndex],
    rule: ({ scales: { x, y } }) => [x.left, y.getPixelForValue(level.value), x.right, y.getPixelForValue(level.value)],
  }),
  curves: ({ labels, series }, colours) => ({
    type: "line",
    labels,
    datasets: series.map(([label, data], n) => ({
      label, data, pointStyle: MARKS[n % 4], pointRadius: 4, ...stroke(colours[SERIES[(n + 3) % 4]], n),
    })),
    x: { title: axisTitle("Training images") },
    y: { min: undefined },
    tooltipTitle: ([item]) => `${item.label} training images`,
  }),
};

function ruler(ends, colour) {
  const afterDatasetsDraw = (chart) => {
    const [x1, y1, x2, y2] = ends(chart);
    chart.ctx.save();
    Object.assign(chart.ctx, { strokeStyle: colour, lineWidth: 1.5 });
    chart.ctx.setLineDash(DASHES[1]);
    chart.ctx.stroke(new Path2D(`M${x1} ${y1}L${x2} ${y2}`));
    chart.ctx.restore();
  };
  return { id: "ruler", afterDatasetsDraw };
}

function draw(canvas, colours) {
  const { type, labels, datasets, x, y, rule, tooltipTitle } = KINDS[canvas.dataset.chart](dataOf(canvas), colours, canvas);
  const axis = ({ ticks, title, ...rest }) => ({
    grid: { color: colours.line },
    ticks: { color: colours.muted, ...ticks },
    title: { color: colours.muted, ...title },
    ...rest,
  });
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type,
    data: { labels, datasets },
    plugins: rule ? [ruler(rule, colours.text)] : [],
    options: {
      animation: false,
      maintainAspectRatio: false,
      devicePixelRatio: Math.max(2, devicePixelRatio),
      interaction: { mode: "index", intersect: false },
      scales: { x: axis(x), y: axis({ min: 0, max: 1, ticks: { callback: percent }, ...y }) },
      plugins: {
        legend: { position: "bottom", labels: { color: colours.text, ...(type === "line" ? { boxWidth: 30, boxHeight: 0 } : { boxWidth: 14, boxHeight: 8 }) } },
        tooltip: { callbacks: { title: tooltipTitle, label: (item) => `${item.dataset.label}: ${percent(item.parsed.y)}` } },
      },
    },
  });
}

function drawAll(scheme = "") {
  const colours = palette(scheme);
  for (const canvas of document.querySelectorAll("canvas[data-chart]")) draw(canvas, colours);
}

export function showCharts() {
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  drawAll();
  document.fonts.ready.then(() => drawAll());
  new MutationObserver(() => drawAll()).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll());
  addEventListener("beforeprint", () => drawAll("light"));
  addEventListener("afterprint", () => drawAll());
}
