// Round numbers for axes, and numbers for reading.

/** The round step (1, 2 or 5 times a power of ten) nearest to `rough`. */
export function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10][[1.5, 3.2, 7.1, Infinity].findIndex((top) => rough / power < top)];
}

/** A written number with commas between its thousands. */
const grouped = (text) => text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

/** About `count` round values from `low` to `high`, each as `{value, label}`. */
export function ticks(low, high, count) {
  const step = roundStep((high - low) / Math.max(count, 1));
  if (!(step > 0 && Number.isFinite(step))) return [];
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 50);
  return Array.from({ length }, (_, i) => {
    const value = Number(((first + i) * step).toPrecision(15));
    const size = Math.abs(value);
    const long = size >= 1e8 ? step >= 1e7 : value !== 0 && size < 1e-4;
    // Four digits may be a year, which takes no separator.
    const plain = Math.max(-low, high) < 1e4 ? String(value) : grouped(String(value));
    return { value, label: (long ? value.toExponential() : plain).replaceAll("-", "−") };
  });
}

/** `value` to `digits` significant digits, with separators and a true minus sign. */
export function formatNumber(value, digits = 4) {
  if (!Number.isFinite(value)) return "undefined";
  const size = Math.abs(value);
  const whole = size >= 10 ** digits - 0.5 && size < 1e12;
  return grouped(whole ? value.toFixed(0) : value.toPrecision(digits)).replaceAll("-", "−");
}

export const percent = (share, decimals = 0) => `${(100 * share).toFixed(decimals)}%`;
