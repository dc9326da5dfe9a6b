// The playground: histograms and a chain to edit, and everything that follows from them.

import { html } from "../shared/dom.js";
import { chainControls } from "./chain_controls.js";
import { chainView } from "./chain_view.js";
import { histogramView } from "./histogram_view.js";
import { compare, hittingTimes, normalised, unreachable } from "./maths.js";
import { brightnessControl, photoView, shadeBins } from "./photos.js";
import { stepsView } from "./steps.js";
import { HISTOGRAM_NAMES, number, section } from "./text.js";
import { verdict } from "./verdict.js";
import { walkersView } from "./walkers_view.js";

const PHOTO_DESCRIPTIONS = ["A photo", "The same photo at another brightness", "Another photo"];

function factsOf(chain, counts) {
  const T = chain.map(normalised);
  const H = hittingTimes(T);
  const histograms = counts.map(normalised);
  const pair = compare(histograms[0], histograms[1], H);
  return { T, H, histograms, pair, blocked: unreachable(T) };
}

/** The scene's own histograms, with bars to drag. */
function barsPanel({ histograms }, edit) {
  const views = histograms.map(({ length }, i) =>
    histogramView(HISTOGRAM_NAMES[i], length, edit(i)),
  );
  const hint = "Drag a bar. Colour marks where x and y differ.";
  const node = section("Histograms", hint, ...views.map((view) => view.node));
  return { node, views, counts: () => histograms };
}

/** The histograms of the photos, and the brightness of the second. */
function photosPanel({ scene, data, done }, redraw) {
  const count = scene.chain.length;
  const photos = [0, 0, 1].map((source, index) =>
    photoView(data.photos[source], PHOTO_DESCRIPTIONS[index], count),
  );
  const views = photos.map(({ node }, i) => histogramView(HISTOGRAM_NAMES[i], count, null, node));
  const slider = brightnessControl(scene, data.brightnessLimit, redraw, done);
  const hint = "Bin A counts the darkest pixels, F the lightest.";
  return {
    views,
    counts: () => photos.map((photo, index) => photo.draw(index === 1 ? scene.brightness : 0)),
    node: section("Grey histograms", hint, ...views.map((view) => view.node), slider),
  };
}

export function buildPlayground(state) {
  const { scene, data, container, done } = state;
  const count = scene.chain.length;
  /** The way to edit a row of the chain or of the histograms. */
  const editing = (rows) => (index) => {
    const write = (weights) => {
      rows[index] = weights;
      redraw();
    };
    return { read: () => rows[index], write, done };
  };

  function apply(changes) {
    const focused = container.querySelector(":focus")?.dataset.control;
    Object.assign(scene, changes);
    buildPlayground(state);
    container.querySelector(`[data-control="${focused}"]`)?.focus();
    done();
  }

  const histograms = data.photos
    ? photosPanel(state, redraw)
    : barsPanel(scene, editing(scene.histograms));
  const chain = chainView(count, editing(scene.chain));
  if (data.photos) shadeBins(chain.bins);
  const controls = chainControls(scene, data.photos ? null : data.binRange, apply);
  const chainHint = "Drag a per cent up or down. Click a bin to see all its arrows.";
  const finding = html("div", { class: "verdict" });
  const ticker = html("p", { class: "ticker", "aria-hidden": true });
  const walkers = walkersView(chain, state.walking);
  const steps = stepsView(count, editing(scene.chain));

  function redraw() {
    const facts = factsOf(scene.chain, histograms.counts());
    const excesses = [facts.pair.surplus, facts.pair.deficit];
    for (const [i, view] of histograms.views.entries()) view.draw(facts.histograms[i], excesses[i]);
    chain.draw(facts.T, facts.blocked?.goal);
    finding.replaceChildren(...verdict(scene.name, facts));
    const distance = facts.blocked ? "none" : number(facts.pair.distance);
    ticker.textContent = `x to y: distance ${distance}, L1 ${number(facts.pair.l1)}`;
    walkers.restart(facts);
    steps.draw(facts);
    state.host.watch?.({ facts });
  }

  const stage = html(
    "div",
    { class: "stage" },
    histograms.node,
    section("Chain", chainHint, chain.node, controls),
    html("section", { class: "results" }, finding, walkers.node),
  );
  container.replaceChildren(stage, steps.node, ticker);
  redraw();
}
