// The card that says what the item under the pointer is.

import { html, spot } from "../shared/dom.js";

const GAP = 16;

export class Card {
  node = html("div", { class: "card", role: "status", hidden: "" });

  constructor(items) {
    this.items = items;
  }

  /** Show `item` beside its dot in `view`, within the maps' frame; -1 hides the card. */
  show(item, view) {
    const { node, items } = this;
    node.hidden = item < 0;
    if (item < 0) return;
    const { name, colour } = items.classOf(item);
    const flags = [...items.subsets].map(([title, marked]) => marked[item] && title);
    node.replaceChildren(
      items.sprites ? this.#thumbnail(item) : "",
      items.classes.length > 1 ? html("strong", {}, spot(colour), name) : "",
      html("p", {}, items.texts?.[item] ?? ""),
      html("small", {}, [items.ids[item], ...flags.filter(Boolean)].join(" · ")),
    );
    const [frame, area] = [node.parentElement, view.area].map((part) =>
      part.getBoundingClientRect(),
    );
    const [x, y] = view.pixel(item);
    const beside = (at, size, room) =>
      Math.max(0, at + GAP + size > room ? at - GAP - size : at + GAP);
    node.style.left = `${area.left - frame.left + beside(x, node.offsetWidth, area.width)}px`;
    node.style.top = `${area.top - frame.top + beside(y, node.offsetHeight, area.height)}px`;
  }

  #thumbnail(item) {
    const { sheet, left, top, side } = this.items.tileOf(item);
    const style = `width:${side}px; height:${side}px; object-position:${-left}px ${-top}px`;
    return html("img", { src: sheet.src, alt: "Thumbnail", style });
  }
}
