// Buttons that change the whole chain: more or fewer bins, and ready shapes.

import { button, html } from "../shared/dom.js";
import { range, sum } from "../shared/vectors.js";
import { apportion } from "./maths.js";

const SHAPES = {
  Uniform: () => 1,
  Line: (p, q) => Number(Math.abs(p - q) === 1),
  Ring: (p, q, count) => Number(q === (p + 1) % count),
};

/** `weights` with one more bin, which takes an even share, or with the last one dropped. */
function resized(weights, count, barred = -1) {
  const even = range(count).map((bin) => Number(bin !== barred));
  const kept = weights.slice(0, count);
  if (!sum(kept)) return even;
  const newcomer = sum(kept) / (sum(even) - 1);
  return apportion(count > kept.length ? [...kept, newcomer] : kept, 100);
}

/** `apply(changes)` puts new fields into the scene. `binRange` is null where bins are fixed. */
export function chainControls(scene, binRange, apply) {
  const count = scene.chain.length;
  const control = (label, changes) =>
    button(label, () => apply(changes()), { "data-control": label });
  const shapes = Object.entries(SHAPES).map(([name, weight]) => {
    const row = (p) => range(count).map((q) => (p === q ? 0 : weight(p, q, count)));
    return control(name, () => ({ chain: range(count).map(row) }));
  });
  const resize = (label, next) => {
    const node = control(label, () => ({
      chain: range(next).map((p) => resized(scene.chain[p] ?? [], next, p)),
      histograms: scene.histograms.map((weights) => resized(weights, next)),
    }));
    node.disabled = next < binRange[0] || next > binRange[1];
    return node;
  };
  const groups = binRange
    ? [[resize("− bin", count - 1), resize("+ bin", count + 1)], shapes]
    : [shapes];
  const choices = groups.map((group) => html("div", { class: "choices" }, ...group));
  return html("div", { class: "controls" }, ...choices);
}
