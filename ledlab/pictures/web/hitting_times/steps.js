// The distance between x and y, built up in four steps.

import { html } from "../shared/dom.js";
import { range } from "../shared/vectors.js";
import { withPercent } from "./maths.js";
import { binName, number, section } from "./text.js";

const STEPS = {
  "The chain": "Each step's chance, in per cent. Type here: rows keep adding up to 100.",
  "Hitting times": "The mean number of steps until a walker first hits the column's bin.",
  "What must move": "What x and y share stays put. The surplus of x has to fill its deficit.",
  "There and back": "Each trip counts as surplus × deficit × hitting time, in both directions.",
};

const cell = (value, kind = "") => html("td", { class: kind }, value);

function table(corner, count, rows) {
  const heading = (name) => html("th", {}, name);
  const head = html("tr", {}, ...[corner, ...range(count).map(binName)].map(heading));
  const body = rows.map(([name, cells]) => html("tr", {}, heading(name), ...cells));
  return html("table", {}, head, ...body);
}

/** The chain as a table of per cents to type in. It is built once, so that typing keeps its focus. */
function chainTable(count, edit) {
  let typed = { row: null, bins: [] }; // what was typed into one row, which further typing respects
  const field = (p, q) => {
    const { read, write, done } = edit(p);
    const name = `Per cent of steps from ${binName(p)} to ${binName(q)}`;
    const input = html("input", { type: "number", min: 0, max: 100, "aria-label": name });
    // Not on "change" alone, which stays silent when the number typed is the one that was there.
    input.addEventListener("input", () => {
      const earlier = typed.row === read() ? typed.bins.filter((bin) => bin !== q) : [];
      typed = { row: read(), bins: [...earlier, q] };
    });
    input.addEventListener("change", () => {
      const percent = input.valueAsNumber;
      const [before, kept] = [read(), typed.bins.slice(0, -1)];
      typed.row = Number.isNaN(percent) ? before : withPercent(before, q, percent, p, kept);
      write(typed.row);
      done();
    });
    return input;
  };
  const fields = range(count).map((p) => range(count).map((q) => (p === q ? null : field(p, q))));
  const rows = fields.map((row, p) => [binName(p), row.map((input) => cell(input ?? "·"))]);
  function draw(T) {
    for (const [p, row] of fields.entries()) {
      for (const [q, input] of row.entries()) if (input) input.value = Math.round(100 * T[p][q]);
    }
  }
  return { node: table("from ↓", count, rows), draw };
}

function timesTable({ H, pair: { surplus, deficit } }) {
  const kind = (p, s) =>
    surplus[p] && deficit[s] ? "there" : deficit[p] && surplus[s] ? "back" : "";
  const rows = H.map((row, p) => [
    binName(p),
    row.map((time, s) => cell(number(time), kind(p, s))),
  ]);
  return table("from ↓", H.length, rows);
}

function differenceTable({ histograms: [x, y], pair }) {
  const row = (shares, kind) => shares.map((share) => cell(number(share, 2), share ? kind : ""));
  return table("", x.length, [
    ["x", row(x, "")],
    ["y", row(y, "")],
    ["surplus", row(pair.surplus, "there")],
    ["deficit", row(pair.deficit, "back")],
  ]);
}

function sumTable({ pair, blocked }) {
  if (blocked) return html("p", {}, "There is no sum until every bin can be reached.");
  if (!pair.moved) return html("p", {}, "x equals y: nothing moves, and the distance is 0.");
  const line = (kind, ...texts) => html("tr", { class: kind }, ...texts.map((text) => cell(text)));
  const lines = (kind) =>
    pair[kind].terms.map(({ from, to, factors: [a, b, time] }) => {
      const product = `${number(a, 2)} × ${number(b, 2)} × ${number(time)}`;
      return line(kind, `${binName(from)} → ${binName(to)}`, product, number(a * b * time));
    });
  const both = `${number(pair.there.total)} there + ${number(pair.back.total)} back`;
  const total = line("total", "Distance", both, number(pair.distance));
  return html("table", { class: "sum" }, ...lines("there"), ...lines("back"), total);
}

export function stepsView(count, edit) {
  const chain = chainTable(count, edit);
  const bodies = [html("div", {}, chain.node), html("div"), html("div"), html("div")];
  const cards = Object.entries(STEPS).map(([title, hint], step) => {
    const card = section(title, hint, bodies[step]);
    card.firstChild.prepend(html("span", { class: "step" }, step + 1));
    return card;
  });
  function draw(facts) {
    chain.draw(facts.T);
    for (const [index, make] of [timesTable, differenceTable, sumTable].entries()) {
      bodies[index + 1].replaceChildren(make(facts));
    }
  }
  return { node: html("div", { class: count > 3 ? "steps" : "steps small" }, ...cards), draw };
}
