// Two descents of the paper's objective, computed in Python and replayed step by step.

import { transport } from "../playback/transport.js";
import { html } from "../shared/dom.js";
import { extent } from "../shared/plot.js";
import { chainView } from "./chain_view.js";
import { histogramView } from "./histogram_view.js";
import { lineChart } from "./line_chart.js";
import { HISTOGRAM_NAMES, readout, section, tile } from "./text.js";

const STEP_MS = 450;
const FORMULA = "F = Dis(x, y) − λ · (Dis(x, z) + Dis(y, z))";

function runView({ title, kind, chains, objectives, longestTimes }) {
  const chain = chainView(chains[0].length);
  const numbers = html("div", { class: "tiles" });
  const note = html("p", { class: "hint" });
  function draw(wanted) {
    const step = Math.min(wanted, chains.length - 1);
    chain.draw(chains[step]);
    numbers.replaceChildren(
      tile("Objective F", kind, readout(`${kind}-objective`, objectives[step])),
      tile("Longest hitting time", kind, readout(`${kind}-time`, longestTimes[step])),
    );
    const reason =
      longestTimes[step] > 1e6
        ? "the numbers outgrow the computer's digits"
        : "no step lowers F further";
    note.textContent = step < wanted ? `Stopped at step ${step}: ${reason}.` : "";
  }
  const parts = [html("h3", {}, title), chain.node, numbers, note];
  return { node: html("section", { class: `run ${kind}` }, ...parts), draw };
}

function dataView(histograms) {
  const views = histograms.map((shares, index) => {
    const view = histogramView(HISTOGRAM_NAMES[index], shares.length, null);
    view.draw(shares);
    return view.node;
  });
  const hint = "x and y are of one class, z of another. Only z has much of D.";
  return section("The training data", hint, html("div", { class: "abreast" }, ...views));
}

export function buildRunaway(state) {
  const { scene, data, container } = state;
  const runs = data.runs.map(runView);
  const losses = lineChart();
  function show(step) {
    scene.step = step;
    for (const run of runs) run.draw(step);
    const soFar = (run) => run.objectives.slice(0, step + 1);
    const lines = Object.fromEntries(data.runs.map((run) => [run.kind, [...soFar(run).entries()]]));
    const y = extent(data.runs.flatMap(soFar));
    losses.show(lines, { x: [0, data.lastStep], y, xLabel: "step", yLabel: "F" });
    state.host.watch?.({ step });
  }
  const player = transport({ last: data.lastStep, stepMs: () => STEP_MS, show, rest: state.done });
  const chart = section("Learning lowers F", FORMULA, player.node, losses.node);
  chart.classList.add("descent");
  container.replaceChildren(
    html("div", { class: "stage even" }, ...runs.map((run) => run.node), chart),
    dataView(data.histograms),
  );
  player.go(scene.step);
}
