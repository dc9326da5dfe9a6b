// The scores of a scene that learns: the present ones as numbers, and the run's so far as a chart.

import { html } from "../shared/dom.js";
import { percent } from "../shared/ticks.js";
import { lineChart } from "./line_chart.js";
import { readout, tile } from "./text.js";

export function scoreView() {
  const [tiles, chart] = [html("div", { class: "tiles" }), lineChart()];

  /** `frame` is that of `step` in `frames`, or the student's own. The first frame ranks as L1. */
  function draw(frames, step, frame) {
    const score = (title, kind, share) => tile(title, kind, readout(kind, share, percent(share)));
    const byHand = frame !== frames[step];
    tiles.replaceChildren(
      score("Held out", "held-out", frame.heldOut),
      byHand ? score("Solver", "solver", frames.at(-1).heldOut) : "",
      score("L1", "plain", frames[0].heldOut),
      byHand ? "" : score("Training", "training", frame.training),
    );
    const soFar = frames.slice(0, step + 1);
    const line = (some, name) => some.map((each, at) => [at, 100 * each[name]]);
    const level = ({ heldOut }) => frames.map((_, at) => [at, 100 * heldOut]);
    const lines = { plain: level(frames[0]) };
    if (byHand) lines.solver = line(frames, "heldOut");
    else lines.training = line(soFar, "training");
    lines["held-out"] = byHand ? level(frame) : line(soFar, "heldOut");
    const labels = { xLabel: "step", yLabel: "per cent" };
    chart.show(lines, { x: [-0.5, frames.length - 0.5], y: [0, 105], ...labels });
  }
  return { nodes: [tiles, chart.node], draw };
}
