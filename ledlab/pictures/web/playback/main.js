// Her own run on Train: the map, a query's neighbours and the word table, stage by stage.

import { chip } from "../shared/chip.js";
import { html, legend, spot, svg } from "../shared/dom.js";
import { percent } from "../shared/ticks.js";
import { movingMap } from "./moving_map.js";
import { transport } from "./transport.js";

const STEP_MS = 1100;

function build(root, { items, classes, colours, noun, bins, stages }) {
  const colour = (item) => colours[items[item].label] ?? "grey";
  const isLike = (i, j) => items[i].label === items[j].label;
  let stage;
  let query = 0;

  function choose(item) {
    query = item;
    draw();
  }
  const dot = (item) => svg("circle", { class: "dot", r: 3.5, fill: colour(item) });
  const marks = items.map(({ name }, item) => ({ name, shapes: [dot(item)] }));
  const map = movingMap(marks, { choose, reach: 5 });
  const [title, neighbours, table] = [html("p"), html("div", { class: "hits" }), html("table")];

  function row(item) {
    const { name, label, jpeg } = items[item];
    const isJudged = item !== query && label >= 0 && items[query].label >= 0;
    const [mark, kind] = isLike(item, query) ? ["✓", "good"] : ["✗", "bad"];
    return html(
      "div",
      { class: item === query ? "hit asked" : "hit", title: name },
      html("b", { class: kind }, isJudged ? mark : ""),
      spot(colour(item)),
      jpeg ? html("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: "" }) : "",
      html("bdi", { class: "one-line" }, name),
    );
  }

  function draw() {
    const { places, nearest, score, words } = stage;
    const share = `${percent(score)} of the neighbours are of the right class.`;
    title.replaceChildren(html("b", {}, `${stage.title}. `), score === null ? "" : share);
    map.draw(places, query, nearest[query]);
    neighbours.replaceChildren(...[query, ...nearest[query]].map(row));
    const cell = (top) =>
      html("td", { class: "one-line" }, ...(top?.length ? top.map(chip) : ["all alike"]));
    const line = (bin, q) => html("tr", {}, html("th", {}, chip(bin)), cell(words[q]));
    table.replaceChildren(...bins.map(line));
  }
  function show(step) {
    stage = stages[step];
    draw();
  }

  const player = transport({ last: stages.length - 1, stepMs: () => STEP_MS, show });
  const heading = (text) => html("h3", {}, text);
  const lists = [heading("An item and its nearest"), map.chooser, neighbours];
  if (bins.length) lists.push(heading(`The ${noun} that step most often to…`), table);
  const left = html("div", {}, map.node, legend(classes, colours));
  const panels = html("div", { class: "panels" }, left, html("div", {}, ...lists));
  root.replaceChildren(player.node, title, panels);
  player.go(0);
}

export default function start(root) {
  return (data, fresh) => fresh && build(root, data);
}
