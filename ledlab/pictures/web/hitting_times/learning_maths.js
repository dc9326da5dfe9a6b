// What follows from a chain for a set of items: their distances, their map and their scores.

import { range, sum } from "../shared/vectors.js";
import { hittingTimes, normalised } from "./maths.js";

const TIE = 1e-9;
const SWEEPS = 40;
const MOST_HOPS = 4;

function distance(x, y, H) {
  let total = 0;
  for (let p = 0; p < x.length; p++) {
    for (let s = 0; x[p] > y[p] && s < x.length; s++) {
      if (y[s] > x[s]) total += (x[p] - y[p]) * (y[s] - x[s]) * (H[p][s] + H[s][p]);
    }
  }
  return total;
}

/** The training items other than `item`, nearest first, and by name where they tie. */
export function ranked(items, D, item) {
  const gap = (i, j) => (Math.abs(D[item][i] - D[item][j]) > TIE ? D[item][i] - D[item][j] : 0);
  return range(items.length)
    .filter((other) => other !== item && !items[other].held)
    .sort((i, j) => gap(i, j) || (items[i].name < items[j].name ? -1 : 1));
}

/** The share of each item's k nearest that are of its class. Those that tie share their places. */
function scores(items, labels, D, k) {
  const shares = items.map((_, item) => {
    const others = ranked(items, D, item);
    const beyond = (other) => D[item][other] - D[item][others[k - 1]];
    const nearer = others.filter((other) => beyond(other) < -TIE);
    const tied = others.filter((other) => Math.abs(beyond(other)) <= TIE);
    const right = (some) => some.filter((other) => labels[other] === labels[item]).length;
    return (right(nearer) + (right(tied) * (k - nearer.length)) / tied.length) / k;
  });
  const mean = (held) => {
    const some = shares.filter((_, item) => items[item].held === held);
    return sum(some) / some.length;
  };
  return { heldOut: mean(true), training: mean(false) };
}

/**
 * Places that keep each item near its k nearest, found by mending one gap at a time, ever more
 * gently. From the places `near` it starts gently too, so that the map does not jump.
 */
function placed(D, k, near) {
  const places = D.map((_, i) => (near ? [...near[i]] : [Math.cos(2.4 * i), Math.sin(2.4 * i)]));
  const reach = D.map((row) => row.toSorted((a, b) => a - b)[k] + TIE);
  const isNear = (i, j) => D[i][j] <= Math.max(reach[i], reach[j]);
  // Gaps count the hops from neighbour to neighbour: true distances here are too alike to draw.
  const hops = D.map((row, i) => row.map((_, j) => (isNear(i, j) ? 1 : MOST_HOPS)));
  for (const via of D.keys()) {
    for (const row of hops) {
      for (const j of D.keys()) row[j] = Math.min(row[j], row[via] + hops[via][j]);
    }
  }
  const pairs = hops.flatMap((row, i) => range(i).map((j) => [i, j, row[j] / 3]));
  const first = near ? 0.15 : 4;
  for (const sweep of range(SWEEPS)) {
    const rate = first * (0.005 / first) ** (sweep / (SWEEPS - 1));
    for (let turn = 0; turn < pairs.length; turn++) {
      const [i, j, length] = pairs[(turn * 7919 + sweep) % pairs.length]; // a prime scrambles them
      const [a, b] = [places[i], places[j]];
      const gap = Math.hypot(a[0] - b[0], a[1] - b[1]) || 1;
      const pull = (Math.min(1, rate / length ** 2) * (gap - length)) / gap / 2;
      for (const axis of [0, 1]) {
        const move = pull * (a[axis] - b[axis]);
        a[axis] -= move;
        b[axis] += move;
      }
    }
  }
  return places;
}

/** All that is drawn for one chain, whose rows may be in proportion to the probabilities. */
export function frameOf({ items, nNeighbors }, labels, chain, near) {
  const T = chain.map(normalised);
  const H = hittingTimes(T);
  const histograms = items.map(({ counts }) => normalised(counts));
  const D = histograms.map((x) => histograms.map((y) => distance(x, y, H)));
  const places = placed(D, nNeighbors, near?.places);
  return { T, H, D, histograms, labels, places, ...scores(items, labels, D, nNeighbors) };
}

/** A frame for each step. The last map is made first, since it has the most to show. */
export function framesOf(picture, { labels, chains }) {
  const frames = [];
  for (const chain of chains.toReversed()) {
    frames.unshift(frameOf(picture, labels, chain, frames[0]));
  }
  return frames;
}

export function linkedChain({ bins, linkWeight }, links) {
  const chain = bins.map((_, p) => bins.map((_, q) => Number(p !== q)));
  for (const [p, q] of links) if (p !== q) chain[p][q] = chain[q][p] = linkWeight;
  return chain;
}
