// Joins the matched points of two pictures, wherever the layout has put them.
const MOST_LINES = 40;

class MatchedPoints extends HTMLElement {
  #observer = new ResizeObserver(() => this.#draw());

  connectedCallback() {
    this.#observer.observe(this);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
  }

  #draw() {
    const data = this.querySelector("script");
    if (!data) return;
    const { query, stored, detail } = JSON.parse(data.textContent);
    const origin = this.getBoundingClientRect();
    const placed = (points, image) => {
      const { left, top, width, height } = image.getBoundingClientRect();
      return points.map(([x, y]) => `${left - origin.left + x * width} ${top - origin.top + y * height}`);
    };
    const [photo, picture] = this.querySelectorAll("img");
    const [from, to] = [placed(query, photo), placed(stored, picture)];
    const [edges, outline] = [[[0, 0], [1, 0], [1, 1], [0, 1]], detail].map((corners) => placed(corners, picture).join(" "));
    this.querySelector(".detail").setAttribute("points", outline);
    this.querySelector(".around").setAttribute("d", outline && `M${edges}Z M${outline}Z`);
    // Hundreds of lines would hide both pictures, so every point gets a dot but only some get a line.
    const every = Math.ceil(from.length / MOST_LINES);
    this.querySelector(".links").setAttribute("d", from.map((point, n) => (n % every ? "" : `M${point}L${to[n]}`)).join(""));
    this.querySelector(".dots").setAttribute("d", [...from, ...to].map((point) => `M${point}h0`).join(""));
  }
}

customElements.define("matched-points", MatchedPoints);
