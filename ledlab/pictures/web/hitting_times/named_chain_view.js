// A chain over a dozen named bins. The likelier a step, the stronger its arrow.

import { animate, html, prefersStillness, spot, svg } from "../shared/dom.js";
import { chainDrawing } from "./chain_drawing.js";
import { Simulation } from "./simulation.js";
import { dotView } from "./walkers_view.js";

const [WIDTH, HEIGHT] = [360, 310];
const STEP_MS = 450;

const CORNERS = [
  [0, -56],
  [-45, 36],
  [45, 36],
];

/** Three bins to each quarter of the drawing. */
function centre(bin) {
  const [quarter, [x, y]] = [Math.floor(bin / 3), CORNERS[bin % 3]];
  const side = quarter < 2 ? 1 : -1;
  return [WIDTH / 2 + (quarter % 2 ? 94 : -94) + x, HEIGHT / 2 + side * (y - 82)];
}

/** `join(p, q)` is called when two bins are chosen in turn. */
export function namedChainView(names, join) {
  const centres = names.map((_, bin) => centre(bin));
  const { picture, arrows, all, overlay, along, shapes, over } = chainDrawing(
    centres,
    WIDTH,
    HEIGHT,
  );
  for (const { p, q, node } of arrows) node.append(...shapes(p, q));
  let chosen = null;
  const bins = names.map(({ name, swatch }, bin) => {
    function onclick() {
      const first = chosen;
      choose(first === null ? bin : null);
      if (first !== null && first !== bin) join(first, bin);
    }
    return over(
      centres[bin],
      "button",
      { class: "word", onclick },
      swatch ? spot(swatch) : "",
      name,
    );
  });
  function choose(bin) {
    chosen = bin;
    for (const [index, node] of bins.entries()) node.setAttribute("aria-pressed", index === bin);
  }

  function draw(T, editable) {
    for (const { p, q, node } of arrows) {
      node.style.display = T[p][q] < 0.03 ? "none" : "";
      node.setAttribute("opacity", Math.min(1, (T[p][q] / 0.36) ** 1.7).toFixed(2));
      node.setAttribute("stroke-width", (0.4 + 7 * T[p][q]).toFixed(1));
    }
    for (const bin of bins) bin.disabled = !editable;
    if (!editable) choose(null);
  }

  /** Mark the `trips` of a pair from `compare`, and let a walker make them. No pair clears it. */
  function showWalk(T, pair, trips = []) {
    all.setAttribute("opacity", pair ? 0.4 : 1);
    for (const [bin, node] of bins.entries()) {
      node.classList.toggle("there", pair?.surplus[bin] > 0.02);
      node.classList.toggle("back", pair?.deficit[bin] > 0.02);
    }
    const leg = (p, q, kind) => svg("g", { class: `trip ${kind}` }, ...shapes(p, q));
    const legs = trips.flatMap(({ from, to }) => [leg(from, to, "there"), leg(to, from, "back")]);
    overlay.replaceChildren(...legs);
    if (!pair?.moved || prefersStillness()) return;
    const dot = dotView(along, 0, () => "");
    const simulation = new Simulation(T, pair);
    overlay.append(dot.node);
    animate(dot.node, (elapsed) => {
      dot.advance(simulation, elapsed / STEP_MS);
      simulation.collect();
    });
  }
  return { node: html("div", { class: "named-chain" }, picture, ...bins), draw, showWalk };
}
