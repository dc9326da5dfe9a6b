// What both drawings of a chain are made of: curved arrows between bins, and a place for walkers.

import { html, svg } from "../shared/dom.js";
import { range } from "../shared/vectors.js";

const BIN_RADIUS = 21;

/** The curve from `from` to `to`, bent to its left to clear the one that comes back. */
function curve(from, to) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const length = Math.hypot(dx, dy);
  const at = (t) => {
    const bend = (4 * t * (1 - t) * 19) / length;
    return [from[0] + t * dx + bend * dy, from[1] + t * dy - bend * dx];
  };
  const tip = 1 - (BIN_RADIUS + 2) / length;
  return { at, tip, neck: tip - 12 / length };
}

/** `arrows` holds a group `{p, q, node}` for each step, to fill with its `shapes`. */
export function chainDrawing(centres, width, height) {
  const curves = centres.map((from) => centres.map((to) => curve(from, to)));
  const others = (p) => range(centres.length).filter((q) => q !== p);
  const arrows = centres.flatMap((_, p) =>
    others(p).map((q) => ({ p, q, node: svg("g", { class: "arrow" }) })),
  );
  const [all, overlay] = [svg("g", {}, ...arrows.map(({ node }) => node)), svg("g")];
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    all,
    overlay,
  );
  const along = (p, q, t) => curves[p][q].at(t);

  /** The shaft and the head of the arrow from p to q. */
  function shapes(p, q, chance = 0) {
    const { at, tip, neck } = curves[p][q];
    const shaft = range(17).map((index) => at((neck * index) / 16));
    const [[x, y], point] = [at(neck), at(tip)];
    const spread = 0.4 + 0.3 * chance;
    const [dx, dy] = [(point[0] - x) * spread, (point[1] - y) * spread];
    return [
      svg("path", { class: "shaft", d: `M${shaft.join("L")}` }),
      svg("path", { class: "head", d: `M${point}L${x + dy},${y - dx}L${x - dy},${y + dx}Z` }),
    ];
  }

  /** An HTML element that lies over the picture at one of its points. */
  function over([x, y], tag, attributes, ...children) {
    const style = `left:${(100 * x) / width}%;top:${(100 * y) / height}%`;
    return html(tag, { ...attributes, style }, ...children);
  }
  return { picture, arrows, all, overlay, along, shapes, over };
}
