// A map whose items glide from one step of learning to the next, with lines to one's neighbours.

import { html, prefersStillness, svg } from "../shared/dom.js";
import { extent } from "../shared/plot.js";
import { between, transposed } from "../shared/vectors.js";

const [WIDTH, HEIGHT, MARGIN] = [360, 310, 18];
const GLIDE_MS = 500;

function fitted(places) {
  const ranges = transposed(places).map((values) => extent(values, 0));
  const spans = ranges.map(([low, high]) => high - low);
  const scale = Math.min((WIDTH - 2 * MARGIN) / spans[0], (HEIGHT - 2 * MARGIN) / spans[1]);
  const middle = [WIDTH / 2, HEIGHT / 2];
  return places.map((place) =>
    place.map((value, axis) => middle[axis] + scale * (value - ranges[axis][0] - spans[axis] / 2)),
  );
}

/**
 * `marks` holds each item's `name`, and its SVG `shapes` drawn about the origin. `choose(item)` is
 * called on a click or from the `chooser`, and `point(item)` when the mouse comes to an item, or
 * with null when it leaves. The pointer acts within `reach` of an item.
 */
export function movingMap(marks, { choose, point = () => {}, reach = 12 }) {
  const items = marks.map(({ name, shapes }, item) => {
    const events = {
      onclick: () => choose(item),
      onpointerenter: (event) => event.pointerType === "mouse" && point(item),
      onpointerleave: () => point(null),
    };
    const target = svg("circle", { r: reach, fill: "transparent" });
    return svg("g", { class: "item", ...events }, target, ...shapes, svg("title", {}, name));
  });
  const chooser = html(
    "select",
    {
      "aria-label": "Item whose neighbours are shown",
      onchange: () => choose(chooser.selectedIndex),
    },
    ...marks.map(({ name }) => new Option(name)),
  );
  const lines = svg("path", { stroke: "currentColor", "stroke-width": 1.5, fill: "none" });
  const frame = { class: "map", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" };
  const node = svg("svg", { ...frame, "aria-label": "Map of the items" }, lines, ...items);
  let shown, glide;

  function draw(places, query, neighbours) {
    const to = fitted(places);
    const [from, began] = [shown ?? to, performance.now()];
    for (const [item, mark] of items.entries()) mark.classList.toggle("query", item === query);
    chooser.selectedIndex = query;
    cancelAnimationFrame(glide);
    (function move() {
      const t = prefersStillness() ? 1 : Math.min(1, (performance.now() - began) / GLIDE_MS);
      shown = to.map((end, i) => between(end, from[i], 1 - t));
      for (const [i, mark] of items.entries())
        mark.setAttribute("transform", `translate(${shown[i]})`);
      lines.setAttribute("d", neighbours.map((i) => `M${shown[query]}L${shown[i]}`).join(""));
      if (t < 1) glide = requestAnimationFrame(move);
    })();
  }
  return { node, items, chooser, draw };
}
