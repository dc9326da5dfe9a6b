// A chart of a few lines, which the style sheet colours by their names.

import { svg } from "../shared/dom.js";
import { Plot } from "../shared/plot.js";

/** `show(lines, axes)` takes each line's points by its class, and the arguments of `Plot.show`. */
export function lineChart() {
  let shown = {};
  const plot = new Plot(() => {
    const drawn = Object.entries(shown).map(([kind, points]) => {
      const pixels = points.map(plot.pixel);
      const [cx, cy] = pixels.at(-1) ?? [];
      const end = pixels.length ? svg("circle", { class: "end", cx, cy, r: 4 }) : "";
      return svg("g", { class: kind }, svg("polyline", { points: pixels.join(" ") }), end);
    });
    plot.overlay.replaceChildren(...drawn);
  });
  function show(lines, axes) {
    shown = lines;
    plot.show(axes);
  }
  return { node: plot.node, show };
}
