// Tracks on the map: all of them on the canvas, and the few that matter in SVG above it.

import { pageScale, svg } from "../shared/dom.js";
import { circle, strokeLine } from "../shared/dots.js";

const MOST_SIGHT_LINES = 24; // beyond this, only the active landmark's are drawn

/** A track in pixels, passing over steps too short to see. */
export function pixelsOf(plot, tracks, track) {
  const [first, end] = tracks.span(track);
  const pixels = [];
  let last = [Infinity, Infinity];
  for (let i = first; i < end; i++) {
    const pixel = [plot.x(tracks.xs[i]), plot.y(tracks.ys[i])];
    if (Math.abs(pixel[0] - last[0]) + Math.abs(pixel[1] - last[1]) < 1.5) continue;
    pixels.push(pixel);
    last = pixel;
  }
  return pixels;
}

export function drawAllTracks(context, plot, tracks, colourOf, coloured) {
  context.globalAlpha = Math.min(0.7, (coloured ? 280 : 150) / tracks.count);
  context.lineWidth = 1;
  for (let track = 0; track < tracks.count; track++) {
    const pixels = pixelsOf(plot, tracks, track);
    strokeLine(context, pixels, { strokeStyle: colourOf(track) });
    if (pixels.length > 1) continue;
    circle(context, ...pixels[0], 2);
    context.stroke();
  }
}

/** One track with a halo, a dot at its start and an arrowhead at its end. */
export function boldTrack(plot, tracks, track, { colour, width: usual, opacity = 1 }) {
  const width = usual * pageScale();
  const points = pixelsOf(plot, tracks, track);
  const d = `M${points.join("L")}`;
  const [[x0, y0], [x, y]] = [points[0], points.at(-1)];
  const parts = [
    svg("path", { d, class: "halo", "stroke-width": width + 2.5 }),
    svg("path", { d, fill: "none", stroke: colour, "stroke-width": width }),
    svg("circle", { cx: x0, cy: y0, r: width + 1 }),
  ];
  const behind = points.findLast(([px, py]) => Math.hypot(x - px, y - py) > 4);
  if (behind) {
    const turn = (Math.atan2(y - behind[1], x - behind[0]) * 180) / Math.PI;
    const transform = `translate(${x},${y}) rotate(${turn}) scale(${width + 1.5})`;
    parts.push(svg("path", { d: "M1.4,0L-1,1L-1,-1Z", transform }));
  }
  return svg("g", { fill: colour, opacity, "stroke-linejoin": "round" }, ...parts);
}

/** What the landmarks measure: a line from each to its nearest point on the track. */
export function sightLines(plot, tracks, track, landmarks, colour) {
  const all = landmarks.points.length * tracks.legs <= MOST_SIGHT_LINES;
  const lines = [];
  for (const point of landmarks.points.filter((_, i) => all || i === landmarks.active)) {
    const { x, y } = tracks.feet(point);
    for (let leg = track * tracks.legs; leg < (track + 1) * tracks.legs; leg++) {
      lines.push(`M${plot.pixel(point)}L${plot.pixel([x[leg], y[leg]])}`);
    }
  }
  return svg("path", { class: "sight", d: lines.join(""), stroke: colour });
}

export function reachCircles(plot, landmarks, reach) {
  const r = Math.min(reach * plot.xScale, 1e5);
  return landmarks.points.map(([x, y]) =>
    svg("circle", { class: "reach", cx: plot.x(x), cy: plot.y(y), r }),
  );
}
