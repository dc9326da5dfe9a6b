// The distance of ledcore/histograms/hitting.py, repeated here so that dragging needs no server.

import { clamp, range, sum } from "../shared/vectors.js";

export function normalised(weights) {
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/** `reach[p][s]`: can a walker get from bin p to bin s at all? */
function reachable(T) {
  const reach = T.map((row, p) => row.map((chance, s) => chance > 0 || p === s));
  for (const via of T.keys()) {
    for (const row of reach.filter((row) => row[via])) {
      for (const s of T.keys()) row[s] ||= reach[via][s];
    }
  }
  return reach;
}

/** Gauss–Jordan on rows `[A | b]`. A is diagonally dominant here, so it needs no pivoting. */
function solve(rows) {
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows.filter((row) => row !== pivot)) {
      const factor = row[i] / pivot[i];
      for (const j of row.keys()) row[j] -= factor * pivot[j];
    }
  }
  return rows.map((row, i) => row.at(-1) / row[i]);
}

/** Column `goal` of H: Infinity for each bin whose walker may never arrive. */
function timesTo(T, goal) {
  const reach = reachable(T.map((row, p) => (p === goal ? row.map(() => 0) : row)));
  const sure = (p) => reach.every((onward, via) => !reach[p][via] || onward[goal]);
  const bins = range(T.length).filter((p) => p !== goal && sure(p));
  const times = solve(bins.map((p) => [...bins.map((q) => (p === q) - T[p][q]), 1]));
  return T.map((_, p) => (p === goal ? 0 : (times[bins.indexOf(p)] ?? Infinity)));
}

export function hittingTimes(T) {
  const columns = T.map((_, goal) => timesTo(T, goal));
  return T.map((_, p) => columns.map((column) => column[p]));
}

/** A bin that some walker can never reach and the bins from which it cannot, or null. */
export function unreachable(T) {
  const reach = reachable(T);
  const cutOff = T.map((_, goal) => ({
    goal,
    from: range(T.length).filter((p) => !reach[p][goal]),
  }));
  const worst = cutOff.reduce((a, b) => (b.from.length > a.from.length ? b : a));
  return worst.from.length ? worst : null;
}

const excess = (x, y) => x.map((value, bin) => (value - y[bin] > 1e-12 ? value - y[bin] : 0));

/** The terms a[p] · b[s] · H[p][s] of one direction. */
function leg(a, b, H) {
  const filled = (shares) => range(H.length).filter((bin) => shares[bin] > 0);
  const terms = filled(a).flatMap((from) =>
    filled(b).map((to) => ({ from, to, factors: [a[from], b[to], H[from][to]] })),
  );
  return { terms, total: sum(terms.map(({ factors: [u, v, time] }) => u * v * time)) };
}

/** Every quantity on the way from two histograms to their distance. */
export function compare(x, y, H) {
  const [surplus, deficit] = [excess(x, y), excess(y, x)];
  const [there, back] = [leg(surplus, deficit, H), leg(deficit, surplus, H)];
  const distance = there.total + back.total;
  const rebate = leg(surplus, surplus, H).total + leg(deficit, deficit, H).total;
  const moved = sum(surplus);
  const metric = Math.sqrt(Math.max(distance - rebate, 0));
  return { surplus, deficit, moved, there, back, distance, metric, l1: 2 * moved };
}

/** `total` split into whole numbers in proportion to `weights`, by largest remainder. */
export function apportion(weights, total) {
  const exact = normalised(weights).map((share) => share * total);
  const whole = exact.map(Math.floor);
  const byRemainder = range(exact.length).sort((i, j) => (exact[j] % 1) - (exact[i] % 1));
  for (const index of byRemainder.slice(0, total - sum(whole))) whole[index] += 1;
  return whole;
}

/**
 * Per cents with entry `index` set. The others, but never `barred`, share what is left. Those in
 * `kept`, the oldest first, keep their values for as long as the rest can make up the difference.
 */
export function withPercent(weights, index, percent, barred = -1, kept = []) {
  const shown = apportion(weights, 100).with(index, clamp(Math.round(percent), 0, 100));
  const fixed = (bin) => bin === index || kept.includes(bin);
  const open = weights.map((_, bin) => Number(!fixed(bin) && bin !== barred));
  const left = 100 - sum(shown.filter((_, bin) => fixed(bin)));
  if (left < 0 || (left > 0 && !sum(open))) {
    return withPercent(weights, index, percent, barred, kept.slice(1));
  }
  const others = weights.map((weight, bin) => weight * open[bin]);
  const shares = left ? apportion(sum(others) > 0 ? others : open, left) : open.map(() => 0);
  return shares.map((share, bin) => (fixed(bin) ? shown[bin] : share));
}
