// One panel: its dots, class names, zoom, and the marks that follow the pointer.

import { html, spot, svg } from "../shared/dom.js";
import { clearCanvas, Dots, dotRadius, unpack } from "../shared/dots.js";
import { pointerIn } from "../shared/drag.js";
import { addZoom, extent } from "../shared/plot.js";
import { clamp } from "../shared/vectors.js";

const DIMMED = "rgba(138, 143, 152, 0.22)";
const THUMBNAILS_FROM = 1.9; // two clicks on the zoom button
const MOST_ZOOM = 200;
const BOLDER = 2; // pixels

export class View {
  dots = new Dots();
  nameRows = [];
  hasNames = true;
  ringed = null;
  #ring = svg("circle", { class: "ring", r: 9 });
  #thumbnails = html("canvas", { class: "layer" });
  #names = svg("g", { class: "names" });
  #marks = svg("g", { class: "marks" });
  #lasso = svg("polygon", { class: "lasso" });
  #current = -1;
  #frame = 0;

  constructor(map, items) {
    this.items = items;
    [this.xs, this.ys] = unpack(map.places);
    this.neighbours = map.neighbours ? unpack(map.neighbours) : [];
    this.ranges = [extent(this.xs, 0.04), extent(this.ys, 0.04)];
    const label = map.title ? `Map under ${map.title}` : "Map of the items";
    const shapes = [this.#names, this.#ring, this.#marks, this.#lasso];
    const overlay = svg("svg", { class: "layer", "aria-hidden": true }, ...shapes);
    this.area = html(
      "div",
      { class: "area", tabindex: 0, role: "application", "aria-label": label },
      this.dots.node,
      this.#thumbnails,
      overlay,
    );
    const title = html("strong", {}, spot(map.colour), map.title);
    const caption = html("figcaption", {}, title, html("span", {}, map.note));
    this.node = html("figure", {}, map.title ? caption : "", this.area);
    addZoom(this.area, this.zoom, this.home);
    new ResizeObserver(() => this.redraw()).observe(this.area);
    this.home();
  }

  home = () => {
    this.centre = this.ranges.map(([low, high]) => (low + high) / 2);
    this.magnification = 1;
    this.redraw();
  };

  pan(dx, dy) {
    this.centre = [this.centre[0] - dx / this.scale, this.centre[1] + dy / this.scale];
    this.redraw();
  }

  /** Magnify by `factor`, keeping one pixel in place. */
  zoom = (factor, [x, y] = [this.width / 2, this.height / 2]) => {
    const before = this.magnification;
    this.magnification = clamp(before * factor, 1, MOST_ZOOM);
    const shift = 1 - this.magnification / before;
    this.pan((x - this.width / 2) * shift, (y - this.height / 2) * shift);
  };

  get scale() {
    const [wide, tall] = this.ranges.map(([low, high]) => high - low);
    return this.magnification * Math.min(this.width / wide, this.height / tall);
  }

  pointer = (event) => pointerIn(this.area, event);

  pixel(item) {
    const { scale, centre } = this;
    return [
      this.width / 2 + (this.xs[item] - centre[0]) * scale,
      this.height / 2 - (this.ys[item] - centre[1]) * scale,
    ];
  }

  /** The item under the pointer, among those that match the filter, or -1. */
  itemAt(event) {
    return this.dots.nearest(this.pointer(event), 14, this.items.matching());
  }

  /** Ring an item and join it to its nearest neighbours under this map's distance. */
  mark(item) {
    this.#current = item;
    if (item < 0) return this.#marks.replaceChildren();
    const [x, y] = this.pixel(item);
    const ring = (row, r) => {
      const [cx, cy] = this.pixel(row);
      return svg("circle", { cx, cy, r, fill: this.items.classOf(row).colour });
    };
    const nearest = this.neighbours.map((column) => column[item]);
    const spokes = nearest.map((row) => `M${x},${y}L${this.pixel(row)}`).join("");
    this.#marks.replaceChildren(
      svg("path", { d: spokes }),
      ...nearest.map((row) => ring(row, 3.5)),
      ring(item, 7),
    );
  }

  showLasso(corners) {
    this.#lasso.setAttribute("points", corners.join(" "));
  }

  /** Draw before the next frame, once, however many events ask for it. */
  redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.area;
    if (!width || !height) return;
    Object.assign(this, { width, height });
    const { scale, centre, items } = this;
    const xs = this.xs.map((x) => width / 2 + (x - centre[0]) * scale);
    const ys = this.ys.map((y) => height / 2 - (y - centre[1]) * scale);
    const growth = this.magnification ** 0.35 * Math.min(1, width / 420);
    const [few, all] = [items.litCount, items.count].map((n) =>
      Math.min(6, dotRadius(n / 6) * growth),
    );
    const radius = Float32Array.from(
      items.lit,
      (lit, i) => (lit ? (few + all) / 2 : all) + BOLDER * items.bold[i],
    );
    const depth = items.lit.map(
      (lit, i) => 3 * lit + items.bold[i] + Boolean(items.classOf(i).short),
    );
    this.dots.place(width, height, xs, ys, { radius, depth });
    this.dots.paint(
      [DIMMED, ...items.classes.map(({ colour }) => colour)],
      items.codes.map((code, i) => (items.lit[i] ? code + 1 : 0)),
    );
    this.#drawThumbnails(xs, ys);
    this.#drawNames();
    this.mark(this.#current);
    const [cx, cy] = this.ringed === null ? [-99, -99] : this.pixel(this.ringed);
    this.#ring.setAttribute("transform", `translate(${cx} ${cy})`);
  }

  /** Photos stand in for dots, where there is room: one for each class, and all once zoomed in. */
  #drawThumbnails(xs, ys) {
    const { items, width, height } = this;
    const context = clearCanvas(this.#thumbnails, width, height);
    if (!items.sprites) return;
    const size = Math.min(72, 26 + 5 * this.magnification);
    const placed = [];
    for (const i of this.magnification < THUMBNAILS_FROM ? this.nameRows : xs.keys()) {
      const [x, y] = [xs[i] - size / 2, ys[i] - size / 2];
      if (!items.lit[i] || x < -size || y < -size || x > width || y > height) continue;
      if (placed.some(([a, b]) => Math.abs(a - x) < size && Math.abs(b - y) < size)) continue;
      placed.push([x, y]);
      const { sheet, left, top, side } = items.tileOf(i);
      if (!sheet.complete) sheet.addEventListener("load", () => this.redraw(), { once: true });
      context.fillStyle = items.classOf(i).colour;
      context.fillRect(x, y, size, size);
      context.drawImage(sheet, left, top, side, side, x + 2, y + 2, size - 4, size - 4);
    }
  }

  #drawNames() {
    const placed = [];
    const { classes } = this.items.filter;
    const { selected, codes } = this.items;
    const lit = selected.size ? new Set([...selected].map((item) => codes[item])) : null;
    for (const item of this.hasNames ? this.nameRows : []) {
      if (classes.size && !classes.has(this.items.classOf(item).name)) continue;
      if (lit && !lit.has(this.items.codes[item])) continue;
      const text = this.items.classOf(item).short;
      if (!text) continue;
      const [[at, y], half] = [this.pixel(item), 3.4 * text.length];
      const x = clamp(at, half, this.width - half);
      const covers = (other) =>
        Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 14;
      if (at >= 0 && at <= this.width && !placed.some(covers)) placed.push({ x, y, half, text });
    }
    this.#names.replaceChildren(...placed.map(({ x, y, text }) => svg("text", { x, y }, text)));
  }
}
