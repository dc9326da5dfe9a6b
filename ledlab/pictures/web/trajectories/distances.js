// `trajectory_distance` from one track to all the others, quick enough for every pointer move.

import { unpack } from "../shared/dots.js";
import { argmin, sum } from "../shared/vectors.js";

/** Tracks as Python has cut them: leg l of track t is polyline number t × legs + l. */
export class TrackSet {
  #feet = new WeakMap();

  constructor({ points, starts, legs, lines }) {
    [this.xs, this.ys] = unpack(points);
    Object.assign(this, { starts, legs, count: (starts.length - 1) / legs });
    this.lines = lines && unpack(lines);
  }

  /** The first point of a track, and the one after its last. */
  span(track) {
    return [this.starts[track * this.legs], this.starts[(track + 1) * this.legs]];
  }

  /** Every leg's nearest point to a landmark; kept, so that a drag redoes only what moved. */
  feet(landmark) {
    if (!this.#feet.has(landmark)) this.#feet.set(landmark, this.#findFeet(landmark));
    return this.#feet.get(landmark);
  }

  /** The track that passes nearest to a place and within `reach` of it, or -1. */
  trackNear(place, reach) {
    const { far } = this.#findFeet(place);
    const leg = argmin(far.keys(), (i) => far[i], reach);
    return Math.floor(leg / this.legs);
  }

  distances(query, landmarks, { form, reach }) {
    if (form === "directed") return this.#directed(query, landmarks);
    const { legs } = this;
    const sums = new Float64Array(this.count);
    for (const landmark of landmarks) {
      const { x, y, far } = this.feet(landmark);
      const felt = reach ? far.map((value) => -reach * Math.expm1(-value / reach)) : far;
      for (let leg = 0; leg < far.length; leg++) {
        const other = query * legs + (leg % legs);
        sums[Math.floor(leg / legs)] +=
          form === "nearest"
            ? (x[leg] - x[other]) ** 2 + (y[leg] - y[other]) ** 2
            : (felt[leg] - felt[other]) ** 2;
      }
    }
    return sums.map((total) => Math.sqrt(total / (legs * landmarks.length)));
  }

  #directed(query, landmarks) {
    const mean = (term) => sum(landmarks.map(term)) / landmarks.length;
    const [mx, my] = [mean(([x]) => x), mean(([, y]) => y)];
    const [xx, yy] = [mean(([x]) => (x - mx) ** 2), mean(([, y]) => (y - my) ** 2)];
    const xy = mean(([x, y]) => (x - mx) * (y - my));
    const [nx, ny, c] = this.lines;
    const each = c.length / this.count;
    const sums = new Float64Array(this.count);
    for (let line = 0; line < c.length; line++) {
      const other = query * each + (line % each);
      const [a, b] = [nx[line] - nx[other], ny[line] - ny[other]];
      const atMean = a * mx + b * my + c[line] - c[other];
      sums[Math.floor(line / each)] += atMean ** 2 + a * a * xx + 2 * a * b * xy + b * b * yy;
    }
    return sums.map((total) => Math.sqrt(Math.max(total, 0) / each));
  }

  #findFeet([qx, qy]) {
    const { xs, ys, starts } = this;
    const [x, y, far] = [0, 1, 2].map(() => new Float64Array(starts.length - 1));
    for (let leg = 0; leg < far.length; leg++) {
      const last = starts[leg + 1] - 1;
      let best = Infinity;
      for (let i = starts[leg]; i <= last; i++) {
        const next = Math.min(i + 1, last);
        const dx = xs[next] - xs[i];
        const dy = ys[next] - ys[i];
        const share = ((qx - xs[i]) * dx + (qy - ys[i]) * dy) / (dx * dx + dy * dy || 1);
        const along = Math.min(Math.max(share, 0), 1);
        const px = xs[i] + along * dx;
        const py = ys[i] + along * dy;
        const squared = (qx - px) ** 2 + (qy - py) ** 2;
        if (squared < best) [best, x[leg], y[leg]] = [squared, px, py];
      }
      far[leg] = Math.sqrt(best);
    }
    return { x, y, far };
  }
}

/** The `count` tracks nearest to `query`, as `{track, distance}`. */
export function nearest(distances, query, count) {
  const best = [];
  distances.forEach((distance, track) => {
    if (track === query || (best.length === count && distance >= best.at(-1).distance)) return;
    best.splice(best.findLastIndex((hit) => hit.distance <= distance) + 1, 0, { track, distance });
    best.length = Math.min(best.length, count);
  });
  return best;
}
