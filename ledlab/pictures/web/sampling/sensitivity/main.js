// The points coloured by sensitivity, with a ring around each that is in the sample.

import { html } from "../../shared/dom.js";
import { circle, clearCanvas, dotRadius, unpack } from "../../shared/dots.js";
import { Plot, extent } from "../../shared/plot.js";
import { formatNumber } from "../../shared/ticks.js";

const LEVELS = 16;

/** Colours that run evenly through `stops`. */
function ramp(stops) {
  return Array.from({ length: LEVELS }, (_, level) => {
    const place = (level / LEVELS) * (stops.length - 1);
    const from = Math.floor(place);
    return `color-mix(in srgb, ${stops[from + 1]} ${100 * (place - from)}%, ${stops[from]})`;
  });
}

class Picture {
  plot = new Plot(() => this.#draw()).navigable();
  #legend = html("div", { class: "legend" });
  #rings = html("canvas", { class: "layer rings" });
  #tip = html("div", { class: "tip one-line" });

  constructor(root) {
    const { area, overlay, node } = this.plot;
    overlay.before(this.#rings);
    area.append(this.#tip);
    root.append(this.#legend, node);
    for (const type of ["pointermove", "pointerdown"]) {
      area.addEventListener(type, (event) => this.#point(event));
    }
    area.addEventListener("pointerleave", () => this.#tip.replaceChildren());
  }

  load(data, fresh) {
    this.data = data;
    this.sample = unpack(data.sample);
    if (!fresh) return this.plot.refresh(); // a new draw keeps the zoom
    [this.xs, this.ys, this.sensitivities] = unpack(data.points);
    const top = Math.max(3, extent(this.sensitivities, 0)[1]);
    this.strengths = this.sensitivities.map((value) =>
      Math.max(0, Math.log(value) / Math.log(top)),
    );
    const bar = html("i", { style: `background:linear-gradient(90deg,${data.ramp})` });
    const ring = html("i", { class: "ring", style: `color:${data.ring}` });
    this.#legend.replaceChildren(
      html("span", {}, "Sensitivity: 1", bar, formatNumber(top)),
      html("span", {}, ring, "Sampled; larger if it weighs more"),
    );
    const [x, y] = [this.xs, this.ys].map((column) => extent(column, 0.06));
    this.plot.show({ x, y, xLabel: data.names[0], yLabel: data.names[1] });
  }

  #draw() {
    const { plot, strengths, data } = this;
    const small = Math.max(1.6, dotRadius(strengths.length));
    const radius = strengths.map((strength) => small + 2.5 * strength);
    plot.placeDots(this.xs, this.ys, { radius, depth: strengths });
    plot.dots.paint(
      ramp(data.ramp),
      strengths.map((s) => Math.min(LEVELS - 1, Math.floor(s * LEVELS))),
    );
    const context = clearCanvas(this.#rings, plot.width, plot.height);
    const [xs, ys, weights] = this.sample;
    Object.assign(context, { strokeStyle: data.ring, lineWidth: xs.length > 300 ? 0.6 : 1.3 });
    weights.forEach((weight, i) => {
      circle(context, plot.x(xs[i]), plot.y(ys[i]), small + 3 + 3 * Math.sqrt(weight));
      context.stroke();
    });
  }

  #point(event) {
    const i = this.plot.dots.nearest(this.plot.pointer(event));
    if (i < 0) return this.#tip.replaceChildren();
    this.#tip.replaceChildren(
      `${this.data.ids[i]}: sensitivity ${formatNumber(this.sensitivities[i])}`,
    );
  }
}

export default function start(root) {
  const picture = new Picture(root);
  return (data, fresh) => picture.load(data, fresh);
}
