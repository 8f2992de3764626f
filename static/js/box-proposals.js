// The boxes that a search proposes in the editor. They are never saved unless they are accepted.
import { areaOf, holds, insetOf, isSameObject } from "./box-geometry.js";
import { post } from "./requests.js";

export class Proposals {
  #all = [];
  #waiting = [];
  #drawn = [];
  #section = document.getElementById("proposals");

  /** `accept` hears of the proposals that the user takes. */
  constructor(canvas, accept) {
    Object.assign(this, { canvas, accept });
    this.#section?.querySelector("#accept-all").addEventListener("click", () => this.#waiting.length && accept(this.#waiting));
  }

  /** Gives the ids of the classes that the proposals name. */
  async load() {
    if (!this.#section) return {};
    const status = this.#section.querySelector("[role=status]");
    try {
      const { boxes, shown } = await post(this.#section.dataset.url, {});
      this.#all = boxes.map((box) => this.#add(box));
      status.textContent = boxes.length ? "Proposed" : "No further objects were found.";
      this.show(this.#drawn);
      return shown;
    } catch (error) {
      status.textContent = `No boxes can be proposed. ${error.message}`;
      return {};
    }
  }

  /** A proposal waits for as long as none of the `drawn` boxes came from it, or lies around its object. */
  show(drawn) {
    this.#drawn = drawn;
    const isTaken = (proposal) => drawn.some((box) => box.proposal === proposal || (!box.proposal && isSameObject(box.corners, proposal.corners)));
    this.#waiting = this.#all.filter((proposal) => !proposal.isDismissed && !isTaken(proposal));
    for (const proposal of this.#all) proposal.shape.hidden = proposal.row.hidden = !this.#waiting.includes(proposal);
    if (!this.#all.length) return;
    this.#section.hidden = this.#section.querySelector("#accept-all").hidden = !this.#waiting.length;
  }

  at(point) {
    return this.#waiting.filter(({ corners }) => holds(corners, point)).toSorted((a, b) => areaOf(a.corners) - areaOf(b.corners))[0];
  }

  #add({ label, corners }) {
    const [shape, row] = document.getElementById("proposal-template").content.cloneNode(true).children;
    const [name, take, dismiss] = row.children;
    const proposal = { label, corners, shape, row };
    shape.style.inset = insetOf(corners);
    shape.firstElementChild.textContent = name.textContent = label || "No class";
    take.ariaLabel = `Accept ${name.textContent}`;
    dismiss.ariaLabel = `Dismiss ${name.textContent}`;
    take.addEventListener("click", () => this.accept([proposal]));
    dismiss.addEventListener("click", () => {
      proposal.isDismissed = true;
      this.show(this.#drawn);
    });
    for (const type of ["pointerenter", "focusin"]) row.addEventListener(type, () => shape.classList.add("is-pointed-at"));
    for (const type of ["pointerleave", "focusout"]) row.addEventListener(type, () => shape.classList.remove("is-pointed-at"));
    this.canvas.querySelector("img").after(shape);
    this.#section.querySelector("ul").append(row);
    return proposal;
  }
}
