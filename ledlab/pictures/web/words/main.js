// The pictures of the Words page: a table, markers, a walk, a neighbourhood and a dendrogram.

import { chip } from "../shared/chip.js";
import { html, svg, whenChanged } from "../shared/dom.js";
import { between } from "../shared/vectors.js";

const actionButton = (action, target, look, ...children) =>
  html("button", { "data-action": action, "data-target": target, ...look }, ...children);

const percent = (share, digits = 3) =>
  share.toLocaleString("en", { style: "percent", maximumSignificantDigits: digits });

const isPicture = (bin) => Boolean(bin.swatch ?? bin.image);

/** A bin that comes into focus when clicked, with its value, if it has one, as a percentage. */
function binButton(bin) {
  const value =
    "value" in bin ? html("small", { "data-value": bin.value }, percent(bin.value)) : "";
  const kind = { class: isPicture(bin) ? "bin swatch" : "bin" };
  return actionButton("Look", bin.bin, kind, chip(bin), value);
}

function headedTable(headings, rows, caption = "") {
  const head = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  return html("table", {}, caption, html("thead", {}, head), html("tbody", {}, ...rows));
}

function table({ headings, rows, focus }) {
  const largest = Math.max(...rows.flatMap(([, cells]) => cells.map((cell) => cell.value)));
  const shaded = (cell) => {
    const button = binButton(cell);
    button.style.setProperty("--strength", Math.sqrt(cell.value / largest));
    return button;
  };
  const line = ([head, cells]) => {
    const remove = { class: "remove", "aria-label": `Remove the row of ${head.name}` };
    return html(
      "tr",
      { "aria-current": head.bin === focus },
      html("th", { scope: "row" }, binButton(head)),
      html("td", {}, html("div", { class: "bins" }, ...cells.map(shaded))),
      html("td", {}, rows.length > 1 ? actionButton("Remove", head.bin, remove, "×") : ""),
    );
  };
  return headedTable(headings, rows.map(line));
}

function markers({ classes, noun, splits }) {
  const line = ({ chip, share, othersShare, steadiness, beyondChance }) => {
    const bar = (value, kind) => {
      const style = `width:${(100 * value) / Math.max(share, othersShare)}%`;
      const track = html("span", { class: "track" }, html("span", { class: kind, style }));
      return html("div", { class: "share" }, track, html("small", {}, percent(value, 2)));
    };
    const steady = `${Math.round(steadiness * splits)} of ${splits}`;
    return html(
      "tr",
      {},
      html("td", {}, binButton(chip)),
      html("td", {}, bar(share, "inside"), bar(othersShare, "outside")),
      html("td", {}, steady, beyondChance ? "" : html("small", {}, "may be chance")),
    );
  };
  const headings = [noun[0].toUpperCase() + noun.slice(1), "Share here, and elsewhere", "Steady"];
  const card = ([label, found]) =>
    headedTable(headings, found.map(line), html("caption", {}, label));
  return html("div", { class: "markers" }, ...classes.map(card));
}

function stops({ stretches: [first, last], skipped }) {
  const gap = skipped ? [html("i", {}, `… ${skipped.toLocaleString("en")} more …`)] : [];
  const all = [...first.map(binButton), ...gap, ...last.map(binButton)];
  return html("div", { class: "bins walk" }, ...all.flatMap((stop) => ["→", stop]).slice(1));
}

/** Per cents of the picture: down the right side, then up the left, a row each so none overlap. */
function place(index, count) {
  const onRight = Math.ceil(count / 2);
  const [side, row, rows] =
    index < onRight ? [1, index, onRight] : [-1, count - 1 - index, count - onRight];
  const down = (2 * (row + 0.5)) / rows - 1;
  return [50 + side * (35 - 22 * down ** 2), 50 + 52 * down];
}

function link([x1, y1], [x2, y2], attributes) {
  return svg("line", { x1: `${x1}%`, y1: `${y1}%`, x2: `${x2}%`, y2: `${y2}%`, ...attributes });
}

function neighbourhood({ centre, neighbours, among, outgoing }) {
  const places = neighbours.map((_, index) => place(index, neighbours.length));
  const largest = Math.max(...neighbours.map(({ value }) => value));
  const arrows = neighbours.flatMap(({ value }, index) => {
    const [from, to] = outgoing ? [[50, 50], places[index]] : [places[index], [50, 50]];
    const middle = between(from, to, 0.5);
    const style = `stroke-width:${1 + (4 * value) / largest}`;
    return [
      link(middle, to, { class: "step", style }),
      link(from, middle, { class: "step", style, "marker-end": "url(#tip)" }),
    ];
  });
  const ties = among.map((row, p) =>
    link(places[p], places[row.indexOf(Math.max(...row))], { class: "tie" }),
  );
  const size = { markerWidth: 15, markerHeight: 15, markerUnits: "userSpaceOnUse" };
  const arrowhead = svg("path", { d: "M-4,-5L5,0L-4,5Z" });
  const tip = svg(
    "marker",
    { id: "tip", orient: "auto", viewBox: "-5 -5 10 10", ...size },
    arrowhead,
  );
  const isLarge = neighbours.some(({ name, image }) => image || name.length > 18);
  const at = (bin, [x, y], kind = "") =>
    html("div", { class: `place ${kind}`, style: `left:${x}%;top:${y}%` }, binButton(bin));
  return html(
    "div",
    { class: isLarge ? "neighbourhood large" : "neighbourhood" },
    svg("svg", { "aria-hidden": true }, tip, ...ties, ...arrows),
    at(centre, [50, 50], "centre"),
    ...neighbours.map((bin, index) => at(bin, places[index])),
  );
}

const ROW = 34;

const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];

function branchRow({ node, size, bins }) {
  const names = bins.map((bin) =>
    html("span", { class: isPicture(bin) && size > 1 ? "swatch" : "" }, chip(bin)),
  );
  const count = html("small", {}, size > 1 ? size.toLocaleString("en") : "");
  const look = { class: "branch", style: `height:${ROW}px` };
  const heaviest = html("span", { class: "names" }, ...names);
  return actionButton(size > 1 ? "Open" : "Look", node, look, count, heaviest);
}

function tree({ root }) {
  const nodes = flatten(root);
  const branches = nodes.filter((node) => !node.children);
  // Joins are spaced by the rank of their height: the highest few would else crowd out the rest.
  const heights = [...new Set(nodes.filter((node) => node.children).map((node) => node.height))];
  heights.sort((a, b) => b - a);
  const lines = [];
  function layOut(node) {
    if (!node.children) return [100, (branches.indexOf(node) + 0.5) * ROW];
    const x = 1 + (99 * heights.indexOf(node.height)) / heights.length;
    const [[x1, y1], [x2, y2]] = node.children.map(layOut);
    lines.push(`M${x1},${y1}H${x}V${y2}H${x2}`);
    return [x, (y1 + y2) / 2];
  }
  layOut(root);
  const height = ROW * branches.length;
  const frame = { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", height };
  return html(
    "div",
    { class: "tree" },
    svg("svg", { ...frame, "aria-hidden": true }, svg("path", { d: lines.join("") })),
    html("div", {}, ...branches.map(branchRow)),
  );
}

const VIEWS = { table, markers, stops, neighbourhood, tree };

export default function start(root, { send }) {
  root.classList.add("view");
  root.onclick = (event) => {
    const { action, target } = event.target.closest("[data-action]")?.dataset ?? {};
    if (action) send(action, { target: Number(target) });
  };
  return whenChanged((data) => {
    const focused = root.querySelector(":focus")?.dataset.target;
    root.style.setProperty("--colour", data.colour);
    root.replaceChildren(VIEWS[data.view](data));
    if (focused === undefined) return;
    // A keyboard user keeps their place, although the button they pressed is gone.
    (root.querySelector(`[data-target="${focused}"]`) ?? root.querySelector("button"))?.focus();
  });
}
