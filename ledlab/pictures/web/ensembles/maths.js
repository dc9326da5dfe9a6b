// The part of ledcore/geometry/ensembles that must follow the pointer. A model is [...−slopes, 1, −intercept].

import { Metric } from "../shared/hyperplanes.js";
import { dot, gap, plus, range, scaled, sum } from "../shared/vectors.js";

/** For each distance: a model's `vector`, the `form` that this is linear in, and the way back. */
export function metrics({ moments, standardised }) {
  const metric = new Metric({ moments, standardised, sign: "upward" });
  const coefficients = (model) => metric.coefficients(model);
  const upright = (plane) => scaled(plane, 1 / plane.at(-2));
  return {
    d_q: {
      vector: (model) => metric.embed(model),
      form: (model) => metric.unit(model),
      model: upright,
    },
    dual: {
      vector: coefficients,
      form: coefficients,
      model: (form) => upright(metric.plane(form, [1, 0])),
    },
  };
}

/** The models under one distance, and their flat map. */
export class Embedding {
  constructor(metric, models, map) {
    Object.assign(this, { metric, map, vectors: models.map(metric.vector) });
    this.places = models.map((model) => this.place(model));
  }

  place(model) {
    const centred = plus(this.metric.vector(model), this.map.origin, -1);
    return this.map.axes.map((axis) => dot(axis, centred));
  }

  /** The distance from `model` to each model, and the `count` nearest. */
  distancesFrom(model, count) {
    const vector = this.metric.vector(model);
    const distances = this.vectors.map((other) => gap(vector, other));
    const order = range(distances.length).sort((i, j) => distances[i] - distances[j]);
    return { distances, nearest: order.slice(0, count) };
  }

  /** `model`, changed to lie at `target` on the map, or as near as it gets: the map may curve. */
  movedTo(model, target) {
    const [first, second] = this.map.lift;
    for (let [tries, stride] = [0, 1]; tries < 16; tries++) {
      const here = this.place(model);
      const [dx, dy] = scaled(plus(target, here, -1), stride);
      const next = this.metric.model(plus(plus(this.metric.form(model), first, dx), second, dy));
      if (gap(this.place(next), target) < gap(here, target)) model = next;
      else stride /= 2;
    }
    return model;
  }
}

/** The share of `distances` within `radius`, its standard error and Wilson's interval. */
export function ball(distances, radius, z) {
  const inside = distances.map((distance) => distance <= radius);
  const [count, total] = [inside.filter(Boolean).length, inside.length];
  const share = count / total;
  const error = Math.sqrt((share * (1 - share)) / total);
  const [pull, reach] = [(z * z) / total, z * Math.hypot(error, z / (2 * total))];
  const interval = [-reach, reach].map((side) => Math.abs(share + pull / 2 + side) / (1 + pull));
  return { inside, count, share, error, interval };
}

export function density(distances, bandwidth) {
  const kernel = (distance) => Math.exp(-((distance / bandwidth) ** 2));
  return sum(distances.map(kernel)) / distances.length;
}

/** Models as lines over predictor `along`, with the other predictors at their means. */
export function sliceAlong(along, { mean, root }) {
  const rest = (model) => dot(model, mean.slice(0, -1).with(along, 0));
  const shown = (row) => [row[along], row.at(-1)];
  return {
    moments: { mean: shown(mean), root: root.map(shown) },
    line: (model) => [model[along], 1, model.at(-1) + rest(model)],
    through(model, [x1, y1], [x2, y2]) {
      const slope = (y2 - y1) / (x2 - x1);
      return model.with(along, -slope).with(-1, slope * x1 - y1 - rest(model));
    },
  };
}
