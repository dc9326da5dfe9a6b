// Lines and polynomials to drag over the points.

import { pageScale, put, set, svg } from "../shared/dom.js";
import { draggable } from "../shared/drag.js";
import { coefficients, valueAt } from "../shared/hyperplanes.js";
import { extent } from "../shared/plot.js";
import { between, clamp, dot, gap, plus, range, scaled } from "../shared/vectors.js";
import { paperValue } from "./cards.js";
import { nudged, pathOf } from "./parts.js";

/** A subclass provides `slide(dx, dy)` for the body and `pull(which, dx, dy)` for its handles. */
class Stroke {
  constructor(scene, plot, index, handleCount) {
    Object.assign(this, { scene, plot, index });
    const { name, colour } = scene.data.models[index];
    const label = { role: "button", tabindex: 0, "aria-label": `Move ${name}` };
    this.grip = svg("path", { class: "grip", ...label });
    this.ink = svg("path", { class: "ink" });
    this.label = svg("text", { class: "label" }, scene.data.typed ? name : "");
    this.group = svg("g", { style: `--colour:${colour}` }, this.grip, this.ink, this.label);
    const start = () => scene.select(index);
    draggable(this.grip, {
      start,
      move: (dx, dy) => this.slide(dx, dy),
      end: () => scene.commit(),
    });
    this.handles = range(handleCount).map((which) => {
      const move = (dx, dy) => this.pull(which, dx, dy);
      return scene.handle(`Handle ${which + 1} of ${name}`, colour, "", move, start);
    });
    plot.overlay.append(this.group);
    plot.area.append(...this.handles);
  }

  get plane() {
    return this.scene.planes[this.index];
  }

  /** Whether this is one of the pair being compared. */
  get inPair() {
    return this.index === 0 || this.index === this.scene.selected;
  }

  /** Draw the stroke through `pixels` (none if it is out of view), with handles at `knobs`. */
  trace(pixels, knobs) {
    for (const path of [this.grip, this.ink])
      path.setAttribute("d", pixels.length ? pathOf(pixels) : "");
    this.lost = !pixels.length;
    this.group.classList.toggle("spare", !this.inPair);
    const crowded = this.scene.planes.length > 3 && !this.inPair;
    this.handles.forEach((node, which) => {
      node.hidden = crowded || !knobs[which];
      if (knobs[which]) put(node, knobs[which]);
    });
  }
}

const SHORTEST = 16; // pixels between the two handles

/**
 * In more dimensions, a line is where a hyperplane cuts the slice through the points' mean.
 * Dragging then leaves the coefficients of the other columns as they are.
 */
export class Line extends Stroke {
  #anchors = null; // the handles' places in data units, which lie on `#anchored`
  #anchored = null;

  constructor(scene, plot, index) {
    super(scene, plot, index, 2);
    this.arrows = ["normal", "normal paper"].map((kind) => svg("path", { class: kind }));
    this.group.append(...this.arrows);
  }

  update() {
    const chord = this.#chord();
    const along = (share) => between(...chord, share);
    if (this.#anchored !== String(this.plane) || !this.#knobs().every(this.plot.shows)) {
      const stagger = 0.06 * (this.index % 3); // so that handles of close lines do not overlap
      this.#anchor(chord.length ? [along(0.14 + stagger), along(0.74 + stagger)] : []);
    }
    this.trace(chord, this.#knobs());
    this.group.style.display = chord.length ? "" : "none";
    if (chord.length) this.#annotate(along);
  }

  slide(dx, dy) {
    const { plot, scene, plane } = this;
    const [across, up] = scene.data.axes;
    const step = plane[across] * (dx / plot.xScale) - plane[up] * (dy / plot.yScale);
    const moved = plane.with(-1, plane.at(-1) - step);
    if (!this.#chord(moved).length) return;
    const knobs = this.#knobs().map((knob) => plus(knob, [dx, dy]));
    this.#anchor(knobs, moved);
    scene.movePlane(this.index, moved);
  }

  pull(which, dx, dy) {
    const knobs = this.#knobs();
    const pivot = knobs[1 - which];
    // Exactly vertical and exactly horizontal are worth being able to reach.
    const free = nudged(knobs[which], dx, dy, this.plot);
    knobs[which] = free.map((value, i) => (Math.abs(value - pivot[i]) < 0.6 ? pivot[i] : value));
    if (gap(...knobs) < SHORTEST) return;
    const plane = this.#through(...knobs.map(this.plot.place));
    this.#anchor(knobs, plane);
    this.scene.movePlane(this.index, plane);
  }

  #knobs() {
    return this.#anchors.map(this.plot.pixel);
  }

  #anchor(knobs, plane = this.plane) {
    this.#anchors = knobs.map(this.plot.place);
    this.#anchored = knobs.length ? String(plane) : null;
  }

  /** A position in the slice, as a point with all its coordinates. */
  #embedded([x, y]) {
    const [across, up] = this.scene.data.axes;
    return this.scene.moments.mean.with(across, x).with(up, y);
  }

  #through(first, second) {
    const { plane, scene } = this;
    const [across, up] = scene.data.axes;
    const old = [plane[across], plane[up]];
    const turned = [first[1] - second[1], second[0] - first[0]];
    // The other slopes are ratios to the target's entry, so a regression must keep that entry.
    const keepsSlopes = plane.length > 3 && !scene.data.classes;
    const stretch = keepsSlopes ? old[1] / turned[1] : Math.hypot(...old) / Math.hypot(...turned);
    const [a, b] = scaled(turned, stretch);
    const result = plane.with(across, a).with(up, b);
    return result.with(-1, -dot(result, this.#embedded(first)));
  }

  /** The ends of the visible part in pixels, ordered so that the normal is on their left; or []. */
  #chord(plane = this.plane) {
    const { width, height } = this.plot;
    const corners = [
      [0, 0],
      [width, 0],
      [width, height],
      [0, height],
    ];
    const values = corners.map((corner) => valueAt(plane, this.#embedded(this.plot.place(corner))));
    const ends = [];
    corners.forEach((corner, i) => {
      const next = (i + 1) % 4;
      if (values[i] > 0 === values[next] > 0) return;
      const share = values[i] / (values[i] - values[next]);
      ends[values[i] > 0 ? 1 : 0] = between(corner, corners[next], share);
    });
    return ends.length && gap(...ends) > 1 ? ends : [];
  }

  /** The name, and an arrow to the side that counts as positive; dashed, the paper's side. */
  #annotate(along) {
    const middle = along(0.44 + 0.06 * this.index);
    const { scene, plot, plane } = this;
    const [across, up] = scene.data.axes;
    const normal = [plane[across] / plot.xScale, -plane[up] / plot.yScale];
    const towards = (sign) =>
      scaled(normal, scene.metric.side(plane, sign) / Math.hypot(...normal));
    const wanted = scene.metric.variant === "signed" && this.inPair;
    const flipped = scene.metric.side(plane) !== scene.metric.side(plane, "paper");
    const showPaper = wanted && flipped && paperValue(scene, scene.compared);
    this.arrows[0].setAttribute("d", wanted ? arrow(middle, towards()) : "");
    this.arrows[1].setAttribute("d", showPaper ? arrow(middle, towards("paper")) : "");
    // The name stands beside its line, wherever it is well clear of the others.
    const offset = 14 * pageScale() * (this.index % 2 ? -1 : 1);
    const places = [0.95, 0.05, 0.66, 0.34].flatMap((share) =>
      [offset, -offset].map((step) =>
        nudged(along(share), ...scaled(towards("upward"), step), plot),
      ),
    );
    const others = scene.planes.filter((_, index) => index !== this.index);
    const room = places.map((place) =>
      Math.min(3 * Math.abs(offset), ...others.map((other) => this.#pixelsTo(other, place))),
    );
    const [x, y] = places[room.findIndex((each) => each > Math.max(...room) - 1)] ?? places[0];
    set(this.label, { x, y });
  }

  #pixelsTo(plane, pixel) {
    const [across, up] = this.scene.data.axes;
    const steepness = Math.hypot(plane[across] / this.plot.xScale, plane[up] / this.plot.yScale);
    return Math.abs(valueAt(plane, this.#embedded(this.plot.place(pixel)))) / steepness;
  }
}

/** A classifier's boundary over one predictor, which can only move sideways. */
export class Threshold extends Line {
  pull(_which, dx) {
    this.slide(dx, 0);
  }
}

function arrow(foot, [dx, dy]) {
  const tip = plus(foot, [dx, dy], 22);
  const barb = (side) => plus(tip, [-dx + 0.6 * side * dy, -dy - 0.6 * side * dx], 6);
  return pathOf([foot, tip]) + pathOf([barb(1), tip, barb(-1)]);
}

/** A hyperplane over (x, x², …, y), drawn over x and y. */
export class Curve extends Stroke {
  constructor(scene, plot, index) {
    const { degree } = scene.data;
    super(scene, plot, index, degree + 1);
    // Handles crowd towards the ends, as Chebyshev nodes do: the curve then swings least.
    const [low, high] = extent(scene.columns[0], 0.02 - 0.03 * Math.min(index, 1));
    const share = (which) => (1 - Math.cos((Math.PI * (which + 0.5)) / (degree + 1))) / 2;
    this.nodes = this.handles.map((_, which) => low + (high - low) * share(which));
  }

  update() {
    const { plot } = this;
    const terms = coefficients(this.plane);
    if (!terms) return this.trace([], []);
    const height = (x) =>
      terms.slice(0, -1).reduceRight((sum, a) => (sum + a) * x, 0) + terms.at(-1);
    const at = (x) => [plot.x(x), clamp(plot.y(height(x)), -1e4, 1e4)];
    const pixels = range(161).map((step) => at(plot.place([(plot.width * step) / 160, 0])[0]));
    this.trace(pixels, this.nodes.map(at));
  }

  slide(_dx, dy) {
    this.#raise([1, ...this.nodes.slice(1).fill(0)], dy);
  }

  /** Add a multiple of the polynomial that is 1 at this handle and 0 at the others. */
  pull(which, _dx, dy) {
    const here = this.nodes[which];
    const timesFactor = (terms, node) =>
      scaled(plus([0, ...terms], [...terms, 0], -node), 1 / (here - node));
    this.#raise(this.nodes.toSpliced(which, 1).reduce(timesFactor, [1]), dy);
  }

  #raise([constant, ...powers], dy) {
    const amount = (this.plane.at(-2) * dy) / this.plot.yScale;
    this.scene.movePlane(this.index, plus(this.plane, [...powers, 0, constant], amount));
  }
}
