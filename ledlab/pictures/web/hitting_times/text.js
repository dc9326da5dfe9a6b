// How bins, histograms and numbers are written on the page.

import { html } from "../shared/dom.js";

export const binName = (bin) => "ABCDEF"[bin];
export const HISTOGRAM_NAMES = ["x", "y", "z"];

/** Four significant digits, without trailing zeros. */
export function number(value, digits = 4) {
  if (!Number.isFinite(value)) return "∞";
  return value.toLocaleString("en", { maximumSignificantDigits: digits }).replace("-", "−");
}

/** A number that keeps its name and its full value in the page. */
export function readout(name, value, text = number(value)) {
  return html("span", { "data-number": name, "data-value": value }, text);
}

/** A number in large type under its `title`. `kind` is its class, which gives it a colour. */
export const tile = (title, kind, value) => html("div", { class: `tile ${kind}` }, title, value);

export function section(title, hint, ...content) {
  return html("section", {}, html("h3", {}, title), html("p", { class: "hint" }, hint), ...content);
}

export const listed = (bins) =>
  new Intl.ListFormat("en", { type: "disjunction" }).format(bins.map(binName));
