// An ensemble three ways, with its numbers. Python hears of a drag only when it ends.

import { button, figure, html, spot, typeset } from "../shared/dom.js";
import { equation } from "../shared/equation.js";
import { coefficients } from "../shared/hyperplanes.js";
import { formatNumber, percent } from "../shared/ticks.js";
import { Embedding, ball, density, metrics, sliceAlong } from "./maths.js";
import { LinesView, MapView } from "./views.js";

class Ensemble {
  state = null;
  release = () => {
    const { query, radius } = this.state;
    this.send("Dragged", { query: coefficients(query), radius });
  };

  constructor(root, send) {
    this.send = send;
    this.panels = {
      data: panel("Over the data", new LinesView(this)),
      d_q: panel("Under d_Q", new MapView(this, "d_q", "d_Q")),
      dual: panel("Under dual-Euclidean", new MapView(this, "dual", "dual-Euclidean")),
    };
    this.yours = html("p", { class: "entry" });
    const sections = Object.values(this.panels).map(({ node }) => node);
    root.append(html("div", { class: "panels" }, ...sections));
  }

  load(data) {
    const { models, maps, moments, along, query, radius } = data;
    const { d_q, dual } = metrics(data);
    const embeddings = {
      d_q: new Embedding(d_q, models, maps.d_q),
      dual: new Embedding(dual, models, maps.dual),
    };
    this.state = { data, embeddings, slice: sliceAlong(along, moments) };
    this.#measure({ query, radius });
    for (const { view } of Object.values(this.panels)) view.show(data);
    const { note, text } = this.panels.data;
    note.textContent = data.every > 1 ? `1 point in ${data.every} is drawn` : "drag a handle";
    text.replaceChildren(...legend(this.state, (model) => this.jumpTo(model)), this.yours);
    if (data.columns.length > 2) {
      text.append(aside("Other predictors are at their means."));
    }
    for (const [distance, map] of Object.entries(maps)) {
      this.panels[distance].node.style.setProperty("--colour", map.colour);
      const meaning = distance === "d_q" ? "as the points see them" : "";
      const part = `shows ${percent(map.kept)} of the spread`;
      this.panels[distance].note.textContent = map.kept > 0.995 ? meaning : part;
    }
  }

  change(changes) {
    this.#measure(changes);
    for (const { view } of Object.values(this.panels)) view.draw();
  }

  jumpTo(model) {
    this.change({ query: [...this.state.data.models[model]] });
    this.release();
  }

  #measure(changes) {
    const state = Object.assign(this.state, changes);
    const { data, embeddings, query, radius } = state;
    const [d_q, dual] = [embeddings.d_q, embeddings.dual].map((embedding) =>
      embedding.distancesFrom(query, data.nearest),
    );
    state.seen = { d_q, dual };
    state.ball = ball(d_q.distances, radius, data.z);
    state.density = density(d_q.distances, data.bandwidth);
    this.yours.replaceChildren(...aboutQuery(state));
    const nearest = formatNumber(d_q.distances[d_q.nearest[0]]);
    for (const { readout } of Object.values(this.panels))
      readout.replaceChildren(
        ...typeset(`${percent(state.ball.share, 1)} in the ball, nearest d_Q ${nearest}`),
      );
    this.panels.d_q.text.replaceChildren(...aboutBall(state));
    this.panels.dual.text.replaceChildren(...aboutDual(state));
  }
}

function panel(title, view) {
  const [note, text] = [html("span", { class: "aside" }), html("div", { class: "text" })];
  const header = html("header", {}, html("b", {}, ...typeset(title)), note);
  // On a narrow screen the numbers are out of view while dragging, so each picture repeats two.
  const readout = html("p", { class: "readout no-save", "aria-hidden": true });
  const node = html("section", { "aria-label": title }, header, readout, view.plot.node, text);
  return { view, node, note, readout, text };
}

export default function start(root, { send }) {
  const ensemble = new Ensemble(root, send);
  return (data, fresh) => fresh && ensemble.load(data);
}

const line = (...parts) => html("p", {}, ...parts);
const aside = (...parts) => html("p", { class: "aside" }, ...parts);

const written = (model, slice) => equation(slice.line(model), slice.moments);

/** A button for each group's central model and for the most central of all. */
function legend({ data: { groups, central, models, palette }, slice }, jumpTo) {
  const entry = (swatch, name, model) => {
    const title = `Move your line to model ${model}: ${written(models[model], slice)}`;
    const text = html("span", { class: "aside" }, written(models[model], slice));
    return button([swatch, name, text], () => jumpTo(model), { class: "entry", title });
  };
  return [
    ...groups.map(({ name, share, centre }, i) =>
      entry(spot(palette[i]), `${name}, ${percent(share)}`, centre),
    ),
    entry(html("i", { class: "spot diamond" }), "Most central", central),
  ];
}

function aboutQuery({ query, slice }) {
  return [
    html("i", { class: "spot ring" }),
    "Your line",
    figure("equation", written(query, slice)),
  ];
}

function aboutBall({ ball, radius, density, seen }) {
  const [low, high] = ball.interval.map((end) => percent(end, 1));
  const plain = (name, text) => figure(name, text, "span");
  const share = figure("share", percent(ball.share, 1), "strong");
  return [
    line(share, " ± ", plain("error", percent(ball.error, 1)), " are in the ball"),
    aside(
      "95% interval ",
      plain("interval", `${low}–${high}`),
      ", radius ",
      plain("radius", formatNumber(radius)),
      ", density ",
      plain("density", density.toFixed(3)),
    ),
    nearestModels("d_q", seen.d_q),
  ];
}

function aboutDual({ seen }) {
  const { nearest } = seen.dual;
  const shared = nearest.filter((model) => seen.d_q.nearest.includes(model)).length;
  return [
    line(
      figure("shared", `${shared} of ${nearest.length}`, "strong"),
      ...typeset(" nearest match d_Q’s"),
    ),
    aside("It compares slopes and intercepts only."),
    nearestModels("dual", seen.dual),
  ];
}

function nearestModels(distance, { nearest, distances }) {
  const row = (heading, textOf) => {
    const cells = nearest.map((model) => html("td", {}, textOf(model)));
    return html("tr", {}, html("th", { scope: "row" }, heading), ...cells);
  };
  return html(
    "table",
    { "data-figure": `nearest-${distance}` },
    row("nearest", (model) => `#${model}`),
    row("distance", (model) => (distances[model] ? formatNumber(distances[model]) : "0")),
  );
}
