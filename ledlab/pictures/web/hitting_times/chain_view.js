// The chain as a drawing: bins on a circle, and an arrow with its probability for each step.

import { html, set } from "../shared/dom.js";
import { percent } from "../shared/ticks.js";
import { range, sum } from "../shared/vectors.js";
import { chainDrawing } from "./chain_drawing.js";
import { percentSlider } from "./percent_slider.js";
import { binName } from "./text.js";

const SIZE = 340;
const MOST_LABELS = 12; // with more arrows than this, only the chosen bin's carry labels

function binCentres(count) {
  const [radius, drop] = { 3: [166, 41], 5: [148, 12] }[count] ?? [count === 4 ? 188 : 146, 0];
  const first = { 4: -0.75, 6: -1 }[count] ?? -0.5;
  return range(count).map((bin) => {
    const angle = Math.PI * (first + (2 * bin) / count);
    return [SIZE / 2 + radius * Math.cos(angle), SIZE / 2 + drop + radius * Math.sin(angle)];
  });
}

/** `edit(p)` is `{read(), write(weights), done()}` for a row; without it nothing can be changed. */
export function chainView(count, edit = null) {
  const centres = binCentres(count);
  const { picture, arrows, overlay, along, shapes, over } = chainDrawing(centres, SIZE, SIZE);
  const labels = arrows.map(({ p, q }) => {
    const name = `Chance of a step from ${binName(p)} to ${binName(q)}`;
    const label = over(along(p, q, 0.4), "div", { class: "chance", "aria-label": name });
    if (edit) percentSlider(label, { ...edit(p), index: q, barred: p, pixelsPerPercent: () => 2 });
    return label;
  });
  const bins = centres.map((centre, bin) =>
    over(centre, edit ? "button" : "div", { class: "bin" }, binName(bin)),
  );
  // Each bin is followed by its own arrows, which is the order that Tab takes.
  const stops = bins.flatMap((bin, p) => [bin, ...labels.filter((_, i) => arrows[i].p === p)]);

  let chosen = null;
  let shown;
  function draw(T, stranded = null) {
    shown = [T, stranded];
    const crowded = sum(T.flat().map((chance) => chance > 0)) > MOST_LABELS;
    const active = chosen ?? (crowded ? 0 : null);
    for (const [i, { p, q, node }] of arrows.entries()) {
      const [chance, label] = [T[p][q], labels[i]];
      const held = label.matches(":focus"); // an arrow dragged to zero stays under the pointer
      const labelled = active === null ? chance > 0 || count <= 4 || held : p === active;
      node.replaceChildren(...(chance > 0 || labelled ? shapes(p, q, chance) : []));
      node.setAttribute("stroke-width", 1 + 6 * chance);
      node.classList.toggle("unused", chance === 0);
      node.classList.toggle("faint", active !== null && p !== active);
      label.hidden = !labelled;
      label.textContent = chance > 0 && chance < 0.005 ? "<1%" : percent(chance);
      if (edit) label.setAttribute("aria-valuenow", Math.round(100 * chance));
    }
    for (const [index, bin] of bins.entries()) {
      bin.classList.toggle("stranded", index === stranded);
      if (edit) bin.setAttribute("aria-pressed", index === active);
    }
  }
  for (const [index, bin] of edit ? bins.entries() : []) {
    const onclick = () => {
      chosen = chosen === index ? null : index;
      draw(...shown);
    };
    set(bin, { "aria-label": `Show the arrows that leave ${binName(index)}`, onclick });
  }
  return { node: html("div", { class: "chain" }, picture, ...stops), bins, overlay, draw, along };
}
