// The 2-D frame that the geometry canvases share: scales, axes, layers, pan and zoom.

import { button, html, labelled, pageScale, svg, whenRestyled } from "./dom.js";
import { Dots, clearCanvas } from "./dots.js";
import { draggable, pointerIn } from "./drag.js";
import { ticks } from "./ticks.js";
import { clamp } from "./vectors.js";

const MARGIN = { top: 6, right: 8, bottom: 46 };

/** `[low, high]` of some numbers, widened by `padding` of its length on each side. */
export function extent(values, padding = 0.08) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  if (low > high) return [-1, 1];
  const margin = (high - low) * padding || (high > low ? 0 : Math.max(1, Math.abs(low) * 1e-6));
  return [low - margin, high + margin];
}

/**
 * Append `plot.node` and give it (class "plot") a height in CSS. Inside its axes lies `plot.area`,
 * with these layers from back to front, all in pixels from the area's top left corner:
 * `context()` (a free canvas), `dots`, `overlay` (SVG) and whatever you append, such as handles.
 *
 * `draw()` is called whenever the scales change: on `show`, resize, pan and zoom, and
 * when the theme does.
 */
export class Plot {
  dots = new Dots();
  overlay = svg("svg", { class: "layer" });
  width = 0;
  height = 0;
  #axes = svg("svg", { class: "layer axes", "aria-hidden": true });
  #canvas = html("canvas", { class: "layer" });
  #wanted = null;
  #textScale = 1;

  constructor(draw) {
    this.draw = draw;
    this.area = html("div", { class: "area" }, this.#canvas, this.dots.node, this.overlay);
    this.node = html("div", { class: "plot" }, this.#axes, this.area);
    whenRestyled(this.node, () => this.refresh());
  }

  /** Show at least the ranges `x` and `y`. With `equal`, a unit is as long on both axes. */
  show({ x, y, equal = false, xLabel = "", yLabel = "" }) {
    this.#wanted = this.home = { x, y, equal, xLabel, yLabel };
    this.refresh();
  }

  // Data to pixels, and back. `xRange` and `yRange` are the ranges really shown.
  x = (value) => (value - this.xRange[0]) * this.xScale;
  y = (value) => (this.yRange[1] - value) * this.yScale;
  pixel = ([x, y]) => [this.x(x), this.y(y)];
  place = ([x, y]) => [this.xRange[0] + x / this.xScale, this.yRange[1] - y / this.yScale];

  shows = ([x, y]) => x >= 0 && x <= this.width && y >= 0 && y <= this.height;
  pointer = (event) => pointerIn(this.area, event);

  /** The free canvas, cleared. */
  context() {
    return clearCanvas(this.#canvas, this.width, this.height);
  }

  /** `dots.place` for columns in data units. Follow it with `dots.paint`. */
  placeDots(xs, ys, options) {
    const pixels = [Float64Array.from(xs).map(this.x), Float64Array.from(ys).map(this.y)];
    this.dots.place(this.width, this.height, ...pixels, options);
  }

  pan(dx, dy) {
    const moved = (range, step) => range.map((end) => end + step);
    this.#look(moved(this.xRange, -dx / this.xScale), moved(this.yRange, dy / this.yScale));
  }

  /** Magnify by `factor` around a pixel. */
  zoom(factor, pixel = [this.width / 2, this.height / 2]) {
    const around = (range, centre) => range.map((end) => centre + (end - centre) / factor);
    const [x, y] = this.place(pixel);
    const ranges = [around(this.xRange, x), around(this.yRange, y)];
    const distinct = ([low, high]) => high - low > 1e-13 * Math.abs(low) && high - low < 1e150;
    if (ranges.every(distinct)) this.#look(...ranges);
  }

  /** Let a mouse drag the background and Ctrl+wheel zoom; add buttons for fingers and keys. */
  navigable() {
    draggable(this.area, {
      start: (event) => event.pointerType === "mouse" && event.target === this.overlay,
      move: (dx, dy) => this.pan(dx, dy),
    });
    const zoom = (factor, pixel) => this.zoom(factor, pixel);
    addZoom(this.area, zoom, () => this.show(this.home), this.node); // beneath the axes
    return this;
  }

  /** Call `action(event)` for a click on the background, but not for the end of a pan. */
  onClick(action) {
    let pressed = null;
    this.overlay.addEventListener("pointerdown", (event) => (pressed = event));
    // On the area, which holds the pointer during a pan.
    this.area.addEventListener("pointerup", (event) => {
      const from = pressed;
      pressed = null;
      if (from?.button === 0 && Math.hypot(event.x - from.x, event.y - from.y) <= 5) action(event);
    });
  }

  /** Lay out and draw again. */
  refresh() {
    const { clientWidth, clientHeight } = this.node;
    if (!this.#wanted || clientWidth < 100 || clientHeight < 60) return;
    this.#textScale = pageScale();
    this.height = clientHeight - MARGIN.top - MARGIN.bottom * this.#textScale;
    // The y labels' length sets the left margin, which may in turn widen the y range.
    this.#scale(clientWidth - 50 - MARGIN.right);
    const longest = Math.max(3, ...this.#yTicks().map(({ label }) => label.length));
    const left = Math.min((26 + 7 * longest) * this.#textScale, clientWidth / 2);
    this.#scale(clientWidth - left - MARGIN.right);
    const box = { left, top: MARGIN.top, width: this.width, height: this.height };
    for (const [side, size] of Object.entries(box)) this.area.style[side] = `${size}px`;
    this.#drawAxes(left);
    this.draw();
  }

  #look(x, y) {
    this.#wanted = { ...this.#wanted, x, y };
    this.refresh();
  }

  #scale(width) {
    const { x, y, equal } = this.#wanted;
    const scales = [width / (x[1] - x[0]), this.height / (y[1] - y[0])];
    [this.xScale, this.yScale] = equal ? scales.map(() => Math.min(...scales)) : scales;
    const around = ([low, high], span) => [(low + high - span) / 2, (low + high + span) / 2];
    this.width = width;
    this.xRange = around(x, width / this.xScale);
    this.yRange = around(y, this.height / this.yScale);
  }

  #yTicks() {
    return ticks(...this.yRange, Math.max(3, this.height / 70 / this.#textScale));
  }

  #drawAxes(left) {
    const { width, height } = this;
    const { xLabel, yLabel } = this.#wanted;
    const scale = this.#textScale;
    const rule = (value, d) =>
      svg("path", { d, stroke: "currentColor", opacity: value === 0 ? 0.35 : 0.07, fill: "none" });
    const label = (x, y, anchor, content, more = { opacity: 0.7 }) =>
      svg("text", { x, y, "text-anchor": anchor, ...more }, content);
    const longest = Math.max(0, ...ticks(...this.xRange, 6).map((tick) => tick.label.length));
    const border = { fill: "none", stroke: "currentColor", opacity: 0.2 };
    const parts = [svg("rect", { width, height, ...border })];
    for (const tick of ticks(...this.xRange, width / scale / Math.max(70, 12 * longest))) {
      const x = this.x(tick.value);
      parts.push(
        rule(tick.value, `M${x},0V${height}`),
        label(x, height + 15 * scale, "middle", tick.label),
      );
    }
    for (const tick of this.#yTicks()) {
      const y = this.y(tick.value);
      parts.push(rule(tick.value, `M0,${y}H${width}`), label(-6, y + 4 * scale, "end", tick.label));
    }
    parts.push(
      label(width / 2, height + 37 * scale, "middle", xLabel, {}),
      label(-height / 2, 12 * scale - left, "middle", yLabel, { transform: "rotate(-90)" }),
    );
    this.#axes.replaceChildren(
      svg("g", { transform: `translate(${left},${MARGIN.top})` }, ...parts),
    );
  }
}

/** Zoom buttons in the corner of `holder`, and Ctrl+wheel (also a trackpad's pinch) over `area`. */
export function addZoom(area, zoom, home, holder = area) {
  const buttons = [
    button("+", () => zoom(1.4), labelled("Zoom in")),
    button("−", () => zoom(1 / 1.4), labelled("Zoom out")),
    button("⌂", home, labelled("Back to the first view")),
  ];
  holder.append(html("div", { class: "zoom" }, ...buttons));
  const onWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
    event.preventDefault();
    zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 150), pointerIn(area, event));
  };
  area.addEventListener("wheel", onWheel, { passive: false });
}
