// The walkers on the drawn chain, their controls, and the chart of their mean time.

import { animate, button, html, svg } from "../shared/dom.js";
import { extent } from "../shared/plot.js";
import { range } from "../shared/vectors.js";
import { lineChart } from "./line_chart.js";
import { Simulation } from "./simulation.js";
import { binName, number, readout } from "./text.js";

const PACES = {
  One: { walkers: 1, stepMs: 900 },
  Crowd: { walkers: 12, stepMs: 550 },
  Fast: { walkers: 12, stepMs: 250, hurried: true },
};
const ENOUGH_TRIPS = 1e6;

/** A dot that follows one walker after another. It carries the letter of the bin it is after. */
export function dotView(along, phase, nameOf = binName) {
  const letter = svg("text", { dy: "0.35em" });
  const node = svg("g", { visibility: "hidden" }, svg("circle", { r: 9 }), letter);
  let [walker, from, progress] = [null, 0, 1 - phase];

  function advance(simulation, amount) {
    progress += amount;
    if (progress >= 1) {
      progress %= 1;
      if (!walker || walker.done) walker = simulation.launch();
      node.setAttribute("visibility", walker ? "visible" : "hidden");
      if (!walker) return;
      node.setAttribute("class", `walker ${walker.returning ? "back" : "there"}`);
      letter.textContent = nameOf(walker.goal);
      from = walker.at;
      walker.step(simulation.T);
    }
    if (walker) node.setAttribute("transform", `translate(${along(from, walker.at, progress)})`);
  }
  return { node, advance };
}

function report({ trips, mean, pair }, blocked) {
  if (!pair.moved) return ["x equals y, so nobody has to walk."];
  if (blocked) return ["A trip that may never end has no mean length."];
  if (!trips) return ["No round trip has been counted yet."];
  const estimate = pair.moved ** 2 * mean;
  const amount = number(pair.moved, 2);
  return [
    readout("trips", trips, trips.toLocaleString("en")),
    ` round ${trips === 1 ? "trip" : "trips"}: ${mean.toFixed(2)} steps × ${amount} × ${amount} moved = `,
    html("b", {}, readout("estimate", estimate)),
  ];
}

/** The walkers' estimate against the number of trips, beside the formula's value. */
function showConvergence(chart, { trace, trips, pair }) {
  const measured = trace.map(([count, mean]) => [count, mean * pair.moved ** 2]);
  const x = [0, Math.max(40, 1.1 * trips)];
  const formula = x.map((count) => [count, pair.distance]);
  // The axis closes in as the early swings, which may leave it, shrink into the corner.
  const recent = measured.filter(([count]) => count > trips / 10).map(([, estimate]) => estimate);
  const y = extent([0.8 * pair.distance, 1.2 * pair.distance, ...recent]);
  chart.show({ formula, measured }, { x, y, xLabel: "round trips" });
}

/** `settings` is `{pace, playing}`; it outlives the view, which a new number of bins replaces. */
export function walkersView(chain, settings) {
  const [chart, status] = [lineChart(), html("p", { class: "status" })];
  const play = button("", () => {
    settings.playing = !settings.playing;
    draw();
  });
  const paces = Object.keys(PACES).map((pace) =>
    button(pace, () => {
      Object.assign(settings, { pace, playing: true });
      restart();
    }),
  );
  const choices = html("div", { class: "choices" }, ...paces);
  const controls = html("div", { class: "controls" }, play, choices);
  const key = html(
    "p",
    { class: "hint" },
    "Dashed: the formula. Solid: the walkers' mean so far. Each walker wears the letter of the bin it is after.",
  );
  const node = html(
    "div",
    {},
    html("h3", {}, "Time the walkers"),
    controls,
    chart.node,
    status,
    key,
  );
  let facts, simulation, dots, drawnTrips;

  function restart(next = facts) {
    facts = next;
    simulation = new Simulation(facts.T, facts.pair);
    const count = facts.pair.moved ? PACES[settings.pace].walkers : 0;
    dots = range(count).map((index) => dotView(chain.along, index / count));
    chain.overlay.replaceChildren(...dots.map((dot) => dot.node));
    drawnTrips = null;
    chart.node.hidden = key.hidden = Boolean(facts.blocked) || !count;
    draw();
  }

  function draw() {
    play.textContent = settings.playing ? "Pause" : "Play";
    for (const pace of paces) pace.setAttribute("aria-pressed", pace.textContent === settings.pace);
    if (simulation.trips === drawnTrips) return;
    drawnTrips = simulation.trips;
    if (!chart.node.hidden) showConvergence(chart, simulation);
    status.replaceChildren(...report(simulation, facts.blocked));
  }

  animate(node, (elapsed) => {
    if (!settings.playing || !dots.length) return;
    const { stepMs, hurried } = PACES[settings.pace];
    for (const dot of dots) dot.advance(simulation, elapsed / stepMs);
    // The pace grows with the count, so that the early swings can be seen.
    const steps = Math.min(50_000, 2 + (simulation.steps * elapsed) / 300);
    if (hurried && simulation.trips < ENOUGH_TRIPS) simulation.hurry(steps);
    simulation.collect();
    if (simulation.trips !== drawnTrips) draw();
  });
  return { node, restart };
}
