// The formulas of ledcore/geometry, repeated so that dragging needs no server.
// A hyperplane is [n1, …, nd, c]. Tests hold the results equal to Python's.

import { dot, gap, plus, scaled } from "./vectors.js";

export const valueAt = (plane, point) => dot(plane, point) + plane.at(-1);
export const deviations = ({ mean, root }) =>
  mean.map((_, j) => Math.hypot(...root.map((r) => r[j])));

/** Slopes and intercept with the last coordinate as y, or null for a vertical hyperplane. */
export function coefficients(plane) {
  const last = plane.length - 2;
  return plane[last] === 0 ? null : scaled(plane.toSpliced(last, 1), -1 / plane[last]);
}

/** The weighted mean, and a matrix R with RᵀR the covariance, by Gram–Schmidt. */
export function momentsOf(columns, shares) {
  const fromFirst = (column) => column.map((v) => v - column[0]);
  const mean = columns.map((column) => column[0] + dot(shares, fromFirst(column)));
  const rest = columns.map((column, j) =>
    column.map((v, i) => (v - mean[j]) * Math.sqrt(shares[i])),
  );
  const root = mean.map((_, j) => {
    const length = Math.sqrt(dot(rest[j], rest[j]));
    return mean.map((_, k) => {
      if (k <= j || length === 0) return k === j ? length : 0;
      const along = dot(rest[j], rest[k]) / length;
      rest[k] = plus(rest[k], rest[j], -along / length);
      return along;
    });
  });
  return { mean, root };
}

/** Both distances, for one cloud under one choice of settings. */
export class Metric {
  constructor({ moments, columns, shares, sign, variant, standardised }) {
    Object.assign(this, { moments, columns, shares, sign, variant });
    const spreads = deviations(moments);
    this.origin = moments.mean.map((centre) => (standardised ? centre : 0));
    this.scale = spreads.map((spread) => (standardised && spread) || 1);
    this.spreads = spreads;
    this.height = spreads.at(-1) / this.scale.at(-1) || 1; // a typical change of intercept
  }

  /** How widely the columns spread along the normal of `plane`: a typical d_Q near it. */
  size(plane) {
    const unit = this.unit(plane);
    return Math.hypot(...this.spreads.map((spread, j) => spread * unit[j])) || 1;
  }

  /** +1 if the sign rule keeps the normal of `plane`, −1 if it turns it round. */
  side(plane, sign = this.sign) {
    const entries = plane.slice(0, -1).filter((entry) => entry !== 0);
    return sign === "given" ? 1 : Math.sign(entries.at(sign === "paper" ? 0 : -1));
  }

  /** `plane` scaled so that its value at a point is that point's signed distance. */
  unit(plane, sign = this.sign) {
    return scaled(plane, this.side(plane, sign) / Math.hypot(...this.#normal(plane)));
  }

  distance(u, v, { sign = this.sign, variant = this.variant } = {}) {
    if (variant === "unsigned") {
      const gaps = this.gaps(u, v);
      return Math.sqrt(gaps.reduce((sum, each, i) => sum + this.shares[i] * each * each, 0));
    }
    return gap(this.embed(u, sign, variant), this.embed(v, sign, variant));
  }

  embed(plane, sign, variant) {
    const unit = this.unit(plane, sign);
    const { mean, root } = this.moments;
    const vector = [...root.map((row) => dot(unit, row)), valueAt(unit, mean)];
    if (variant !== "frobenius") return vector;
    return vector.flatMap((entry) => scaled(this.#normal(unit), entry));
  }

  /** NaN if either is vertical. */
  dual(u, v) {
    const pair = [u, v].map((plane) => this.coefficients(plane));
    return pair.includes(null) ? NaN : gap(...pair);
  }

  /** Slopes and intercept in the units that the distances use. */
  coefficients(plane) {
    return coefficients([...this.#normal(plane), valueAt(plane, this.origin)]);
  }

  /** The inverse of `coefficients`, with the normal on the same side as that of `like`. */
  plane(slopesAndIntercept, like) {
    const side = Math.sign(like.at(-2)) || 1;
    const inUnits = scaled(scaled(slopesAndIntercept, -1).toSpliced(-1, 0, 1), side);
    const normal = this.scale.map((scale, j) => inUnits[j] / scale);
    return [...normal, inUnits.at(-1) - dot(normal, this.origin)];
  }

  /** For every point, the difference that d_Q squares and averages. */
  gaps(u, v) {
    const units = [this.unit(u), this.unit(v)];
    if (this.variant === "signed") return this.#values(plus(...units, -1));
    const [first, second] = units.map((unit) => this.#values(unit));
    const cosine = dot(...units.map((unit) => this.#normal(unit)));
    const unsigned = this.variant === "unsigned";
    for (let i = 0; i < first.length; i++) {
      const a = first[i];
      const b = second[i];
      if (unsigned) first[i] = Math.abs(a) - Math.abs(b);
      else first[i] = Math.sqrt(Math.max(0, a * a + b * b - 2 * cosine * a * b));
    }
    return first;
  }

  #normal(plane) {
    return this.scale.map((scale, j) => plane[j] * scale);
  }

  #values(plane) {
    const values = new Float64Array(this.shares.length).fill(plane.at(-1));
    for (const [j, column] of this.columns.entries()) addMultiple(values, column, plane[j]);
    return values;
  }
}

function addMultiple(target, column, times) {
  for (let i = 0; i < target.length; i++) target[i] += times * column[i];
}
