// The flow picture: which bin of one item turns into which of the other, and at what cost.

import { chip } from "../../shared/chip.js";
import { html, pointing, svg } from "../../shared/dom.js";
import { formatNumber, percent } from "../../shared/ticks.js";

const ROWS = { names: 30, photos: 48 }; // heights
const WIDEST = 13;
const MOST_LISTED = 3;

const portion = (share) => percent(share, share < 0.1 ? 1 : 0);

/** Lines between named bins set the scale. Those of "the others" would dwarf them. */
function flowsOf({ sides, moved, costs, randomCost }) {
  const flows = moved.flatMap((row, i) =>
    row.map((amount, j) => {
      const ends = [sides[0][i], sides[1][j]];
      return { rows: [i, j], ends, amount, cost: costs[i][j], rest: ends.some((end) => end.rest) };
    }),
  );
  const most = Math.max(...flows.filter((flow) => !flow.rest).map((flow) => flow.amount));
  const longest = Math.max(...costs.flat());
  for (const flow of flows) {
    flow.width = 1 + (WIDEST - 1) * Math.min(1, flow.amount / most);
    flow.price = portion(flow.cost / randomCost);
    flow.relativeCost = flow.cost / longest;
  }
  return flows.sort((a, b) => b.cost - a.cost); // the cheapest are drawn last, on top
}

function line({ rows, width, relativeCost, rest }, tops, rowHeight) {
  const [from, to] = rows.map((row, side) => tops[side] + (row + 0.5) * rowHeight);
  const colour = `color-mix(in oklab, var(--costly) ${100 * relativeCost}%, var(--cheap))`;
  const opacity = (0.95 - 0.8 * relativeCost) * (rest ? 0.4 : 1);
  return svg("path", {
    d: `M0,${from}C45,${from} 55,${to} 100,${to}`,
    style: `stroke:${colour};stroke-width:${width};--opacity:${opacity}`,
  });
}

function swap({ ends, cost, price, amount }) {
  const adds = html(
    "span",
    { class: "muted" },
    `costs ${price}, adds ${formatNumber(cost * amount)}`,
  );
  return html("li", {}, chip(ends[0].chip), "→", chip(ends[1].chip), adds);
}

function build(data, rowHeight) {
  const flows = flowsOf(data);
  const height = rowHeight * Math.max(...data.sides.map((side) => side.length));
  const tops = data.sides.map((side) => (height - rowHeight * side.length) / 2);
  const lines = flows.map((flow) => line(flow, tops, rowHeight));
  const frame = { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", height };
  const picture = svg("svg", { ...frame, "aria-hidden": true }, ...lines);
  const details = html("div", { class: "details", "aria-live": "polite" });

  function highlight(end = null) {
    const touches = (flow) => (end ? flow.ends.includes(end) : !flow.rest);
    picture.classList.toggle("highlighting", end !== null);
    for (const [index, flow] of flows.entries())
      lines[index].classList.toggle("highlighted", touches(flow));
    const swaps = (ranked) => html("ul", {}, ...ranked.slice(0, MOST_LISTED).map(swap));
    const list = (title, ranked) => html("div", {}, html("p", {}, title), swaps(ranked));
    const cheapest = flows.filter(touches).reverse();
    const largest = cheapest.toSorted((a, b) => b.amount * b.cost - a.amount * a.cost);
    details.replaceChildren(
      list(end ? "Its cheapest swaps" : "The cheapest swaps", cheapest),
      list(end ? `Its largest parts, of ${formatNumber(end.part)}` : "The largest parts", largest),
    );
  }

  const ends = (side) =>
    side.map((end) => {
      const amount = html("span", { class: "muted" }, portion(end.amount));
      const look = { class: end.rest ? "rest" : "", "data-part": end.part };
      const events = pointing(() => highlight(end), highlight);
      return html("button", { ...look, ...events }, chip(end.chip), amount);
    });

  const more = data.moreShared ? `and ${data.moreShared.toLocaleString("en")} more` : "";
  const title = html("b", {}, "Shared, at no cost:");
  const shared = html("p", { class: "shared" }, title, ...data.shared.map(chip), more);
  const scale = ["0%", html("span", { class: "ramp" }), `${flows[0].price} of a random swap`];
  highlight();
  return [
    html("div", { class: "titles" }, ...data.titles.map((title) => html("b", {}, title))),
    html(
      "div",
      { class: "picture" },
      html("div", { class: "ends" }, ...ends(data.sides[0])),
      picture,
      html("div", { class: "ends deficit" }, ...ends(data.sides[1])),
    ),
    html("p", { class: "legend muted" }, "Cost of a swap: ", ...scale),
    details,
    data.shared.length ? shared : "",
  ];
}

export default function start(root) {
  root.classList.add("flow");
  return (data) => {
    root.style.setProperty("--cheap", data.cheap);
    root.style.setProperty("--costly", data.costly);
    const kind = data.sides[0][0].chip.image ? "photos" : "names";
    root.dataset.kind = kind;
    root.style.setProperty("--row", `${ROWS[kind]}px`);
    root.replaceChildren(...build(data, ROWS[kind]));
  };
}
