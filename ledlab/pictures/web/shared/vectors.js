// Arithmetic on plain arrays.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const dot = (a, b) => b.reduce((total, value, i) => total + a[i] * value, 0);
export const plus = (a, b, times = 1) => a.map((value, i) => value + times * b[i]);
export const scaled = (a, times) => a.map((value) => value * times);
export const gap = (a, b) => Math.hypot(...plus(a, b, -1));
export const between = (a, b, share) => plus(a, plus(b, a, -1), share);
export const transposed = (rows) => rows[0].map((_, j) => rows.map((row) => row[j]));

/** Of `rows`, the one with the least `cost`, or -1 if none is below `limit`. */
export function argmin(rows, cost, limit = Infinity) {
  let [best, least] = [-1, limit];
  for (const row of rows) {
    const value = cost(row);
    if (value < least) [best, least] = [row, value];
  }
  return best;
}
