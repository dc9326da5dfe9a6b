// One histogram, as bars that can be dragged.

import { html } from "../shared/dom.js";
import { percent } from "../shared/ticks.js";
import { range } from "../shared/vectors.js";
import { percentSlider } from "./percent_slider.js";
import { binName } from "./text.js";

function barView(name, bin, edit) {
  const [value, excess] = [html("span", { class: "value" }), html("div", { class: "excess" })];
  const label = `Bin ${binName(bin)} of ${name}`;
  const bar = html("div", { class: "bar", "aria-label": label }, value, excess);
  const track = html("div", { class: "track" }, bar);
  if (edit)
    percentSlider(bar, { ...edit, index: bin, pixelsPerPercent: () => track.clientHeight / 100 });
  function draw(share, extra) {
    bar.style.height = `${100 * share}%`;
    excess.style.height = `${share > 0 ? (100 * extra) / share : 0}%`;
    value.textContent = percent(share);
    if (edit) bar.setAttribute("aria-valuenow", Math.round(100 * share));
  }
  return { node: html("div", { class: "column" }, track, binName(bin)), draw };
}

/** `edit` is `{read(), write(weights), done()}`, or null where a `picture` decides the bars. */
export function histogramView(name, count, edit, picture = "") {
  const bars = range(count).map((bin) => barView(name, bin, edit));
  const node = html(
    "div",
    { class: `histogram ${name}` },
    html("div", { class: "name" }, html("i", {}, name), picture),
    ...bars.map((bar) => bar.node),
  );
  /** `excess` is the part of each bar that the other histogram lacks. */
  function draw(shares, excess) {
    for (const [bin, bar] of bars.entries()) bar.draw(shares[bin], excess?.[bin] ?? 0);
  }
  return { node, draw };
}
