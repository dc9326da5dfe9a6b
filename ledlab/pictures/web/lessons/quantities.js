// The quantities of ledlab/pictures/tasks.py, from what a canvas gives to `host.watch`.
// One that has no meaning at the moment is NaN, which meets no bound.

import { compare, normalised } from "../hitting_times/maths.js";

/** Numbers, or lists of them, that differ by no more than rounding. */
function isSame(a, b) {
  if (Array.isArray(a)) return a.length === b.length && a.every((each, i) => isSame(each, b[i]));
  return (
    Object.is(a, b) || Math.abs(a - b) <= 1e-7 * Math.max(1, Math.min(Math.abs(a), Math.abs(b)))
  );
}

export function meets({ quantity, relation, bound }, now, first) {
  if (relation === "under") return now[quantity] < bound;
  if (relation === "over") return now[quantity] > bound;
  if (Number.isNaN(now[quantity])) return false;
  return isSame(now[quantity], first[quantity]) === (relation === "same");
}

function ofPlayground({ T, H, histograms, pair, blocked }, { chain }) {
  const [x, y, z] = histograms;
  const apart = (u, v) => (blocked || !u || !v ? NaN : compare(u, v, H).distance);
  return {
    distance: apart(x, y),
    l1: pair.l1,
    longest: Math.max(...H.flat()),
    rows: T.filter((row, p) => !isSame(row, normalised(chain[p] ?? []))).length,
    detour: (apart(x, z) + apart(z, y)) / apart(x, y),
    nearest: Math.sign(apart(x, y) - apart(x, z)),
    pair: [x, y],
    chain: T,
    histograms,
  };
}

function ofLearning({ by_hand, shuffled, links, step }, { heldOut, training }) {
  return {
    solver: by_hand || shuffled ? NaN : 100 * heldOut,
    hand: by_hand && !shuffled ? 100 * heldOut : NaN,
    shuffled: shuffled && !by_hand ? 100 * training : NaN,
    links: links.length,
    step,
  };
}

function ofLines({ planes: [a, b, c], metric, added, removed, shift, normal }) {
  return {
    d_q: metric.distance(a, b),
    dual: metric.dual(a, b),
    paper: metric.distance(a, b, { sign: "paper" }),
    d_q_c: c ? metric.distance(a, c) : NaN,
    dual_c: c ? metric.dual(a, c) : NaN,
    a: metric.unit(a, "upward"),
    b: metric.unit(b, "upward"),
    points: structuredClone([added, removed, shift, normal ?? []]),
  };
}

/** `data` is the canvas's as it was at the start. */
export function quantities(watched, data) {
  if (watched.planes) return ofLines(watched);
  if (watched.facts) return ofPlayground(watched.facts, data.scene);
  return watched.learning ? ofLearning(watched.learning, watched.frame) : watched;
}
