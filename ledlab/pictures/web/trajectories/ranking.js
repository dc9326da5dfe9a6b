// The list of nearest tracks beside the map.

import { button, html, legend, pointing } from "../shared/dom.js";
import { formatNumber } from "../shared/ticks.js";

/** `pick(track)` on a click; `point(track)` on hover or focus, with -1 on leaving. */
export class Ranking {
  #title = html("div", { class: "title" });
  #list = html("ol", { "aria-label": "Nearest tracks" });
  #legend = html("div");
  #hits = [];
  node = html("div", { class: "ranking" }, this.#title, this.#list, this.#legend);

  constructor({ pick, point }) {
    Object.assign(this, { pick, point });
  }

  /** Rows are rewritten in place, so that one keeps the focus while the list changes. */
  show(query, hits, { ids, labels, unit, colourOf, approximate }) {
    this.#hits = hits;
    const label = html("span", { class: "label one-line" }, labels[query]);
    this.#title.replaceChildren("Nearest to ", html("b", {}, ids[query]), label);
    while (this.#list.children.length > hits.length) this.#list.lastChild.remove();
    hits.forEach(({ track, distance }, rank) => {
      const row = (this.#list.children[rank] ?? this.#addRow(rank)).firstChild;
      const number = `${approximate ? "≈ " : ""}${formatNumber(distance)} ${unit}`.trim();
      [ids[track], number, labels[track]].forEach((text, i) => {
        row.children[i].textContent = text;
      });
      row.style.setProperty("--colour", colourOf(track));
      row.style.setProperty("--share", `${(100 * distance) / (hits.at(-1).distance || 1)}%`);
    });
  }

  showLegend(names, palette) {
    this.#legend.replaceChildren(legend(names, palette));
  }

  #addRow(rank) {
    const cells = ["name", "distance", "label one-line"].map((name) =>
      html("span", { class: name }),
    );
    const track = () => this.#hits[rank].track;
    const enter = () => this.point(track());
    const look = { class: "hit", ...pointing(enter, () => this.point(-1)) };
    const row = button(cells, () => this.pick(track()), look);
    return this.#list.appendChild(html("li", {}, row));
  }
}
