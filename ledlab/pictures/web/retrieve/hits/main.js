// The query beside a row of hits for each distance. A click on a hit asks why it is near,
// and its + and − make it a wanted or an unwanted example.

import { chip } from "../../shared/chip.js";
import { html, labelled, svg, whenChanged } from "../../shared/dom.js";

const CHANNELS = ["#e5484d", "#2fa866", "#3e8bf0"];

function histogram(curves) {
  const top = Math.max(...curves.flat(), 1);
  const last = curves[0].length - 1;
  const areas = curves.map((curve, channel) => {
    const colour = curves.length === 3 ? CHANNELS[channel] : "currentColor";
    const points = curve.map((count, bin) => `${bin},${top - count}`).join(" ");
    return svg("polygon", {
      points: `0,${top} ${points} ${last},${top}`,
      fill: colour,
      stroke: colour,
    });
  });
  const label = curves.length === 3 ? "RGB histogram" : "Histogram";
  const frame = { viewBox: `0 0 ${last} ${top}`, preserveAspectRatio: "none" };
  return svg("svg", { ...frame, class: "histogram", role: "img", "aria-label": label }, ...areas);
}

function preview(item) {
  const face = item.image
    ? html("img", { src: item.image, alt: item.name })
    : html("span", { class: "excerpt" }, item.text || item.name);
  return item.curves ? [face, histogram(item.curves)] : [face];
}

function mark(isRight) {
  if (isRight === null) return "";
  const [word, sign, kind] = isRight ? ["right", "✓", "good"] : ["wrong", "✗", "bad"];
  return html("span", { class: `mark ${kind}`, role: "img", "aria-label": word }, sign);
}

const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, html("wbr")]);

function markButton(row, wanted, sign, label) {
  return html("button", { "data-mark": wanted, "data-row": row, ...labelled(label) }, sign);
}

function hitCard(hit, item, shortLabel) {
  const caption = html(
    "span",
    { class: "caption" },
    mark(hit.right),
    html("span", { class: "label" }, ...breakable(shortLabel)),
    html("span", { class: "distance" }, hit.distance),
  );
  const title = [item.name, item.label, item.text].filter(Boolean).join("\n");
  const attributes = { class: "card", title, "data-row": hit.row, "data-right": hit.right };
  const card = html("button", attributes, ...preview(item), caption);
  const marks = html(
    "span",
    { class: "marks no-save" },
    markButton(hit.row, true, "+", `More like ${item.name}`),
    markButton(hit.row, false, "−", `Not like ${item.name}`),
  );
  return html("div", { class: "hit" }, card, marks);
}

function methodRow(method, { items, shortLabels }) {
  const cards = method.hits.map((hit) => {
    const item = items[hit.row];
    return hitCard(hit, item, shortLabels[item.label]);
  });
  const scores = [html("span", {}, method.tally), html("small", {}, method.overall)];
  return html(
    "section",
    { "aria-label": method.name, style: `--colour: ${method.colour}` },
    html("header", {}, html("strong", {}, method.name), ...scores),
    html("div", { class: "hits" }, ...cards),
  );
}

function queryCard(query) {
  return html(
    "figure",
    { class: "query" },
    html("figcaption", {}, html("strong", {}, "Query"), " ", query.label),
    ...preview(query),
    html("small", {}, query.image || query.text ? query.name : ""),
  );
}

const signed = (part) => `${part < 0 ? "−" : "+"}${Math.abs(part).toFixed(2)}`;

/** The examples, each with what it adds to the open hit's score, and the bins that they shift. */
function feedbackPanel({ feedback: { examples, parts, more, less }, items, chosen }) {
  const row = chosen in parts ? chosen : null;
  const example = ({ card, wanted, row: own }, index) => {
    const part = row === null ? "" : html("b", { class: "part" }, signed(parts[row][index]));
    const face = card.image
      ? html("img", { src: card.image, alt: card.name })
      : html("span", { class: "words one-line" }, card.text || card.name);
    const undo = own === null ? "" : markButton(own, null, "×", `Take back ${card.name}`);
    const look = { class: wanted ? "wanted" : "unwanted", title: card.text || card.name };
    return html("li", look, face, part, undo);
  };
  const wanted = examples.filter((each) => each.wanted).length;
  let sentence = `${wanted} wanted and ${examples.length - wanted} unwanted.`;
  if (row !== null) {
    const score = parts[row].reduce((sum, part) => sum + part).toFixed(2);
    sentence += ` Their parts add up to the score of ${items[row].name}, ${score}.`;
  }
  const shifted = (title, bins) =>
    bins.length ? html("p", {}, html("b", {}, title), ...bins.map(chip)) : "";
  return html(
    "div",
    { class: "feedback" },
    html("p", {}, html("strong", {}, "Your examples"), sentence),
    html("ul", {}, ...examples.map(example)),
    html("div", { class: "shifts" }, shifted("Count for more:", more), shifted("For less:", less)),
  );
}

export default function start(root, { send }) {
  root.classList.add("results");
  root.onclick = ({ target }) => {
    const { row, mark } = target.closest("[data-row]")?.dataset ?? {};
    if (mark) send("Marked", { row: Number(row), wanted: JSON.parse(mark) });
    else if (row) send("Chosen", { row: Number(row) });
  };
  return whenChanged((data) => {
    const buttons = () => [...root.querySelectorAll("button")];
    const focus = buttons().indexOf(root.querySelector(":focus"));
    const scrolls = [...root.querySelectorAll(".hits")].map((hits) => hits.scrollLeft);
    const rows = data.methods.map((row) => methodRow(row, data));
    const panel = data.feedback ? feedbackPanel(data) : "";
    root.replaceChildren(queryCard(data.query), html("div", { class: "rows" }, ...rows, panel));
    for (const card of root.querySelectorAll(".card")) {
      card.setAttribute("aria-pressed", Number(card.dataset.row) === data.chosen);
    }
    // The user keeps her place, and can mark one hit after another from the keyboard.
    for (const [index, hits] of root.querySelectorAll(".hits").entries()) {
      hits.scrollLeft = scrolls[index] ?? 0;
    }
    buttons()[focus]?.focus({ preventScroll: true });
  });
}
