// What is on the canvas: the hyperplanes, the points and the user's edits to both.

import { unpack } from "../shared/dots.js";
import { handle } from "../shared/drag.js";
import { Metric, momentsOf } from "../shared/hyperplanes.js";
import { plus, sum } from "../shared/vectors.js";

export class Scene {
  /** Each has `update(pointsMoved)`, which is called on every change. */
  views = [];
  /** For each card, what the user has typed and Python has not accepted: `{text, sent}`. */
  drafts = [];

  constructor({ send, live }) {
    Object.assign(this, { send, live });
  }

  /** Positions are taken only from `fresh` data, or a drag would snap back. */
  receive(data, fresh) {
    const newPoints = data.framing !== this.data?.framing;
    this.data = data;
    if (newPoints) {
      this.drafts = [];
      this.base = unpack(data.points);
      // A weight of 0 may round to just below it.
      this.baseWeights = data.weights && unpack(data.weights)[0].map((w) => Math.max(0, w));
    }
    if (fresh) {
      Object.assign(this, structuredClone(data.positions));
      this.#gather();
    }
    this.#makeMetric();
  }

  get reference() {
    return this.planes[0];
  }

  get compared() {
    return this.planes[this.selected];
  }

  select(index) {
    if (index > 0) this.selected = index;
    this.redraw();
  }

  movePlane(index, plane) {
    const usable = plane.every((v) => Math.abs(v) < 1e150) && plane.slice(0, -1).some(Boolean);
    if (usable) this.planes[index] = plane;
    this.drafts[index] = null;
    this.select(index);
  }

  /** Call after changing `added`, `removed`, `shift` or `normal`. */
  pointsChanged() {
    this.#gather();
    this.#makeMetric();
    this.redraw(true);
  }

  redraw(pointsMoved = false) {
    for (const view of this.views) view.update(pointsMoved);
  }

  setCount(count) {
    this.drafts[2] = null;
    this.wantedCount = count;
    this.send("Count", { count });
  }

  /** A knob that calls `move(dx, dy)` in pixels, and tells Python when it is let go. */
  handle(label, colour, kind, move, start) {
    const node = handle(label, kind, { start, move, end: () => this.commit() });
    node.style.setProperty("--colour", colour);
    return node;
  }

  /** Tell Python where everything is. */
  commit() {
    const { planes, selected, removed, added, shift, normal, camera } = this;
    this.send("Positions", { planes, selected, removed, added, shift, normal, camera });
  }

  /** The points as they stand: the file's, less those removed, shifted, then those added. */
  #gather() {
    const { base, added, shift, data } = this;
    const removed = new Set(this.removed);
    this.keptRows = Int32Array.from(base[0], (_, row) => row).filter((row) => !removed.has(row));
    const joined = (ofRow, place) => {
      const values = new Float64Array(this.keptRows.length + added.length);
      values.set(Float64Array.from(this.keptRows, ofRow));
      for (const [i, point] of added.entries()) values[this.keptRows.length + i] = point[place];
      return values;
    };
    this.columns = base.map((column, j) => joined((row) => column[row] + (shift[j] ?? 0), j));
    if (data.degree > 1) {
      const [xs, ys] = this.columns;
      const powers = Array.from({ length: data.degree }, (_, k) => xs.map((x) => x ** (k + 1)));
      this.columns = [...powers, ys];
    }
    this.weights = joined((row) => this.baseWeights?.[row] ?? 1, 2);
    this.totalWeight = sum(this.weights);
    this.shares = this.weights.map((weight) => weight / this.totalWeight);
    this.rootWeights = this.shares.map((share) => Math.sqrt(share * this.shares.length)); // 1 if equal
    const edited = removed.size > 0 || added.length > 0 || shift.some(Boolean);
    this.ownMoments = edited ? momentsOf(this.columns, this.shares) : null;
  }

  #makeMetric() {
    const { columns, shares, normal, data } = this;
    const dragged = normal && { mean: normal[0], root: normal.slice(1) };
    this.moments = (data.settings.gaussian && dragged) || this.ownMoments || data.moments;
    this.metric = new Metric({ ...data.settings, moments: this.moments, columns, shares });
  }

  /** Add `step` to every coordinate, as moving the origin by −`step` does. */
  translate(step) {
    this.shift = plus(this.shift, step);
    this.added = this.added.map((point) => plus(point, [...step, 0]));
    this.planes = this.planes.map(([a, b, c]) => [a, b, c - a * step[0] - b * step[1]]);
    if (this.normal) this.normal[0] = plus(this.normal[0], step);
    this.pointsChanged();
  }
}
