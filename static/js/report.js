// The accuracy pages: charts, the threshold's slider, and printing.
import { dataOf, percent, showCharts } from "./charts.js";

const slider = document.getElementById("threshold-input");
if (slider) {
  const canvas = document.querySelector('[data-chart="threshold"]');
  const curve = dataOf(canvas);
  canvas.dataset.at = slider.value;
  slider.addEventListener("input", () => {
    const point = curve[Math.round(slider.value * (curve.length - 1))];
    for (const reading of slider.form.querySelectorAll("[data-shows]")) reading.textContent = percent(point[reading.dataset.shows]);
    canvas.dataset.at = slider.value;
    Chart.getChart(canvas).draw();
  });
}
showCharts();

document.addEventListener("click", ({ target }) => target.closest("[data-print]") && print());
