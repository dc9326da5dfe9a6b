// What each scene is about, in numbers: the panel beside the chain.

import { html } from "../shared/dom.js";
import { sum } from "../shared/vectors.js";
import { compare } from "./maths.js";
import { binName, listed, readout, tile } from "./text.js";

const TIE = 1e-9;
const TITLES = {
  distance: "Hitting-time distance",
  l1: "Bin by bin (L1)",
  metric: "Its metric form",
};

/** Rows of `[label, name, ...lengths]` as bars on one scale, under a title and over a finding. */
function comparison(kind, rows, [finding, good]) {
  const longest = Math.max(...rows.map(([, , ...lengths]) => sum(lengths))) || 1;
  const piece = (length) => html("div", { style: `width: ${(100 * length) / longest}%` });
  const cells = rows.flatMap(([label, name, ...lengths]) => [
    html("span", {}, label),
    html("div", { class: "length" }, ...lengths.map(piece)),
    readout(name, sum(lengths)),
  ]);
  const mark = html("span", { class: good ? "good" : "bad" }, `${good ? "✓" : "✗"} ${finding}`);
  return html("div", { class: `comparison ${kind}` }, html("h4", {}, TITLES[kind], mark), ...cells);
}

function distances({ pair }) {
  const tiles = ["distance", "l1"].map((name) =>
    tile(TITLES[name], name, readout(name, pair[name])),
  );
  return [
    html("div", { class: "tiles" }, ...tiles),
    html("p", { class: "hint" }, "Change an arrow: only the first number notices."),
  ];
}

function brightness({ histograms: [x, , z], H, pair }) {
  const other = compare(x, z, H);
  const panel = (name) => {
    const right = pair[name] < other[name];
    const rows = [
      ["x to y, same photo", name, pair[name]],
      ["x to z, another", `other-${name}`, other[name]],
    ];
    return comparison(name, rows, [right ? "not fooled" : "fooled", right]);
  };
  return ["l1", "distance"].map(panel);
}

function triangle({ histograms: [x, y, z], H, pair }) {
  const legs = [compare(x, z, H), compare(z, y, H)];
  const panel = (name) => {
    const detour = legs.map((leg) => leg[name]);
    const holds = pair[name] <= sum(detour) * (1 + TIE);
    const rows = [
      ["x to y", name, pair[name]],
      ["x to z to y", `detour-${name}`, ...detour],
    ];
    return comparison(name, rows, [holds ? "no shortcut" : "detour is shorter", holds]);
  };
  return ["distance", "metric"].map(panel);
}

function stranded({ goal, from }) {
  const name = binName(goal);
  const cause =
    `No path of arrows leads to ${name} from ${listed(from)}, so a walker who starts there walks ` +
    "for ever. The distance needs a chain that joins every bin to every other.";
  const cure = `Raise an arrow that leads towards ${name}: even 1% is enough.`;
  const title = html("h4", { class: "bad" }, `Bin ${name} cannot be reached`);
  return [title, html("p", {}, cause), html("p", {}, cure)];
}

export function verdict(sceneName, facts) {
  if (facts.blocked) return stranded(facts.blocked);
  return ({ brightness, triangle }[sceneName] ?? distances)(facts);
}
