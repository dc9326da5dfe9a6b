// The points, each showing how much it adds to d_Q, or the Gaussian that stands in for them.

import { theme } from "../shared/dom.js";
import { circle, dotRadius } from "../shared/dots.js";
import { clamp, dot, plus, range } from "../shared/vectors.js";

const DISCS_UP_TO = 400; // more points than this show their part by colour
const LARGEST_DISC = 24;
const LEVELS = 12;

export const isSparse = (scene) => scene.shares.length <= DISCS_UP_TO;

const faded = (colour, strength) => `color-mix(in srgb, ${colour} ${100 * strength}%, transparent)`;

/** Dot sizes: a point's area grows with its weight. */
export function radii({ rootWeights }) {
  const plain = Math.min(3.6, dotRadius(rootWeights.length));
  return rootWeights.map((each) => plain * clamp(each, 0.5, 2.5));
}

export function aboutCloud(scene) {
  const pair = `${scene.data.models[0].name} and ${scene.data.models[scene.selected].name}`;
  if (scene.data.settings.gaussian)
    return "The ellipses mark one and two deviations of the Gaussian.";
  const mark = isSparse(scene) ? "The larger a point's disc" : "The stronger a point's colour";
  return `${mark}, the more ${pair} differ there.`;
}

/** Paint `dots`, which are placed already, and their discs on `context`. */
export function paintCloud(scene, dots, context) {
  const { data, metric } = scene;
  const { text } = theme(dots.node);
  if (data.settings.gaussian) return dots.paint([faded(text, 0.15)]);
  const sizes = metric.gaps(scene.reference, scene.compared);
  const largest = weigh(sizes, scene.rootWeights);
  // Marks shrink as the pair closes in, and never outgrow the picture.
  const full = Math.max(
    largest,
    (data.view === "fits" ? 0.15 : 0.6) * metric.size(scene.reference),
  );
  if (!isSparse(scene)) return paintByColour(data, dots, sizes, full);
  const reach = Math.min(LARGEST_DISC, 180 / Math.sqrt(sizes.length));
  context.fillStyle = faded(data.colours.d_q, 0.22);
  context.strokeStyle = faded(data.colours.d_q, 0.55);
  context.lineWidth = 1;
  sizes.forEach((size, i) => {
    circle(context, dots.xs[i], dots.ys[i], (reach * size) / full);
    context.fill();
    context.stroke();
  });
  if (data.classes) return dots.paint(data.colours.classes, data.classes);
  const shades = dots.depth?.map((depth) => clamp(Math.floor(2 - 2 * depth), 0, 3));
  const haze = [0.9, 0.75, 0.55, 0.4].map((strength) => faded(text, strength));
  dots.paint(haze, shades);
}

/** Turn gaps into sizes whose squares are the terms of d_Q², and return the largest. */
function weigh(gaps, rootWeights) {
  let largest = 0;
  for (let i = 0; i < gaps.length; i++) {
    gaps[i] = Math.abs(gaps[i]) * rootWeights[i];
    if (gaps[i] > largest) largest = gaps[i];
  }
  return largest;
}

function paintByColour({ classes, colours }, dots, sizes, full) {
  const strengths = range(LEVELS).map((level) => Math.round((100 * level) / (LEVELS - 1)));
  const ramp = (colour) => strengths.map((each) => `color-mix(in srgb, ${colour} ${each}%, #8885)`);
  const shades = new Uint8Array(sizes.length);
  const perLevel = (1.5 * LEVELS) / full; // the largest are few, so the ramp tops out before them
  for (let i = 0; i < sizes.length; i++) shades[i] = Math.min(LEVELS - 1, sizes[i] * perLevel);
  if (classes) for (let i = 0; i < sizes.length; i++) shades[i] += LEVELS * classes[i];
  dots.paint((classes ? colours.classes : [colours.d_q]).flatMap(ramp), shades);
}

/** The outline of the Gaussian as seen through `toPixel`, an affine map from data to the screen. */
export function paintGaussian(scene, context, toPixel) {
  const { mean, root } = scene.moments;
  const [x, y] = toPixel(mean);
  const ends = root.map((row) => toPixel(plus(mean, row)));
  const [across, up] = [ends.map((end) => end[0] - x), ends.map((end) => end[1] - y)];
  const [xx, xy, yy] = [dot(across, across), dot(across, up), dot(up, up)];
  const split = Math.hypot((xx - yy) / 2, xy);
  const [long, short] = [1, -1].map((side) => Math.sqrt(Math.max(0, (xx + yy) / 2 + side * split)));
  const angle = Math.atan2(2 * xy, xx - yy) / 2;
  context.fillStyle = faded(scene.data.colours.d_q, 0.16);
  context.strokeStyle = scene.data.colours.d_q;
  context.lineWidth = 1;
  for (const times of [1, 2]) {
    context.beginPath();
    context.ellipse(x, y, times * long, times * short, angle, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
}
