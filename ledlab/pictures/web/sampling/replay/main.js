// Plays a run of the online sampler that Python has recorded.

import { transport } from "../../playback/transport.js";
import { figure, html, svg, theme, typeset } from "../../shared/dom.js";
import { dotRadius, strokeLine, unpack } from "../../shared/dots.js";
import { Plot, extent } from "../../shared/plot.js";
import { formatNumber } from "../../shared/ticks.js";

// Playing starts slowly enough to follow each point, and speeds up as the stream goes on.
const stepMs = (frame) => 1000 / (4 + frame / 3);

const whole = (count) => count.toLocaleString("en");

/** How many of the points that are drawn have arrived. */
const arrivals = ({ rows, seen, frame }) => rows.findLastIndex((row) => row < seen[frame]) + 1;

function aboutStream(data) {
  const { rows, chances, colours } = data;
  const [arrived, seen] = [arrivals(data), data.seen[data.frame]];
  const kept = figure("kept", whole(chances.slice(0, arrived).filter(Boolean).length));
  kept.style.color = colours.kept;
  const chance = rows[arrived - 1] === seen - 1 ? chances[arrived - 1] : 0;
  const odds = `kept with chance ${formatNumber(chance, 2)}, so it counts ${formatNumber(1 / chance, 3)} times`;
  const fate = chance > 1 - 1e-9 ? "certain to be kept" : chance ? odds : "dropped";
  return [
    html("p", {}, "The first copy has kept ", kept, " of ", figure("seen", whole(seen)), "."),
    html("p", { class: "aside" }, `The newest point was ${fate}.`),
  ];
}

function aboutEstimates(data) {
  const now = (name) => figure(name, formatNumber(data[name][data.frame]));
  return [
    html("p", {}, "Median estimate ", now("median"), ...typeset(", exact d_Q "), now("exact"), "."),
    html("p", { class: "aside" }, "Thin lines: the copies. Thick line: their median."),
  ];
}

function streamPlot(data) {
  const points = unpack(data.points);
  const newest = svg("circle", { r: 10, class: "newest" });
  const plot = new Plot(() => {
    const arrived = arrivals(data);
    const [xs, ys] = points.map((column) => column.subarray(0, arrived));
    const shades = data.chances.slice(0, arrived).map((chance) => (chance ? 1 : 0));
    const small = Math.max(1.5, dotRadius(data.rows.length));
    const radius = shades.map((kept) => small + 1.2 * kept);
    plot.placeDots(xs, ys, { radius, depth: shades });
    plot.dots.paint([`${data.colours.dropped}88`, data.colours.kept], shades);
    newest.setAttribute("transform", `translate(${plot.pixel([xs.at(-1), ys.at(-1)])})`);
  }).navigable();
  const [x, y] = points.map((column) => extent(column, 0.05));
  plot.overlay.append(newest);
  plot.show({ x, y, xLabel: data.names[0], yLabel: data.names[1] });
  return plot;
}

function estimatesPlot(data) {
  const errors = (estimates) =>
    Array.from(estimates, (d, i) => (data.exact[i] ? 100 * (d / data.exact[i] - 1) : 0));
  const [copies, median] = [unpack(data.copies).map(errors), errors(data.median)];
  const plot = new Plot(() => {
    const context = plot.context();
    const xs = data.seen.slice(0, data.frame + 1).map(plot.x);
    const trace = (ys, strokeStyle, lineWidth, globalAlpha) => {
      const pixels = xs.map((x, i) => [x, plot.y(ys[i])]);
      strokeLine(context, pixels, { strokeStyle, lineWidth, globalAlpha, lineJoin: "round" });
    };
    for (const copy of copies) trace(copy, data.colours.kept, 1, 0.55);
    trace(median, theme(plot.node).text, 2, 1);
  });
  const reach = Math.max(1, ...extent(copies.flat()).map(Math.abs));
  const labels = { xLabel: "points seen", yLabel: "error of the estimate (%)" };
  plot.show({ x: [0, data.seen.at(-1)], y: [-reach, reach], ...labels });
  return plot;
}

/** `data.frame` is the frame on show. */
function build(root, data, send) {
  const views = [
    { plot: streamPlot(data), about: aboutStream, text: html("div") },
    { plot: estimatesPlot(data), about: aboutEstimates, text: html("div") },
  ];
  function show(frame) {
    data.frame = frame;
    player.slider.setAttribute("aria-valuetext", data.seen[frame]);
    for (const { plot, about, text } of views) {
      if (plot.width) plot.draw();
      text.replaceChildren(...about(data));
    }
  }
  const rest = () => send("Paused", { seen: data.seen[data.frame] });
  const names = ["Next point", "Points seen"];
  const player = transport({ last: data.seen.length - 1, stepMs, show, rest, names });
  const panels = views.map(({ plot, text }) => html("section", {}, plot.node, text));
  root.replaceChildren(player.node, html("div", { class: "panels" }, ...panels));
  player.go(data.frame);
}

export default function start(root, { send }) {
  return (data, fresh) => fresh && build(root, { ...data }, send);
}
