// Land and a graticule, behind tracks that came in longitude and latitude.

import { unpack } from "../shared/dots.js";
import { roundStep } from "../shared/ticks.js";
import { between, range, transposed } from "../shared/vectors.js";
import { degrees } from "./globe.js";

const FINEST_COAST = 4; // degrees across the view; any closer, so rough a coast would mislead
const STEPS = 60; // points along each line of the graticule

const spaced = (low, high, count) => range(count + 1).map((i) => low + ((high - low) * i) / count);

export class Backdrop {
  constructor(globe, { points, starts }) {
    const [longitudes, latitudes] = unpack(points);
    const places = Array.from(longitudes, (lon, i) => globe.toMap([lon, latitudes[i]]));
    this.globe = globe;
    this.shores = starts.slice(1).map((end, i) => places.slice(starts[i], end));
  }

  draw(context, plot, { text, font }) {
    const span = ((plot.xRange[1] - plot.xRange[0]) / this.globe.radius) * (180 / Math.PI);
    Object.assign(context, { strokeStyle: text, fillStyle: text, lineWidth: 1 });
    context.font = `0.6875rem ${font}`;
    if (span > FINEST_COAST) this.#drawLand(context, plot);
    for (const { line, label, along } of this.#graticule(plot)) {
      context.globalAlpha = 0.1;
      context.stroke(this.#path(plot, line));
      context.globalAlpha = 0.6;
      labelAtEdge(context, plot, line, label, along);
    }
    context.globalAlpha = 1;
  }

  #drawLand(context, plot) {
    const land = new Path2D();
    context.globalAlpha = 0.3;
    for (const shore of this.shores) {
      const path = this.#path(plot, shore);
      context.stroke(path);
      // A shore around the far side of the globe turns inside out: it would flood the whole map.
      const sound = shore.every((place) => this.globe.isDrawable(place));
      if (sound && !surroundsFarSide(shore, this.globe)) land.addPath(path);
    }
    context.globalAlpha = 0.07;
    context.fill(land, "evenodd");
  }

  #path(plot, line) {
    const path = new Path2D();
    let joined = false;
    for (const place of line) {
      const drawable = this.globe.isDrawable(place);
      if (drawable) path[joined ? "lineTo" : "moveTo"](...plot.pixel(place));
      joined = drawable;
    }
    return path;
  }

  *#graticule(plot) {
    const { globe } = this;
    const [middle] = globe.fromMap(plot.place([plot.width / 2, plot.height / 2]));
    const seen = spaced(...plot.xRange, 12).flatMap((x) =>
      spaced(...plot.yRange, 12).map((y) => globe.fromMap([x, y])),
    );
    const turned = seen.map(([lon]) => middle + wrapped(lon - middle));
    const span = (values, least, most) => {
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return [Math.max(least, low - (high - low) / 8), Math.min(most, high + (high - low) / 8)];
    };
    const longitudes = span(turned, middle - 180, middle + 180);
    const latitudes = span(transposed(seen)[1], -90, 90);
    for (const lon of roundValues(longitudes, plot.width / 90)) {
      const line = spaced(...latitudes, STEPS).map((lat) => globe.toMap([lon, lat]));
      yield { line, label: degrees(wrapped(lon), "EW"), along: "bottom" };
    }
    for (const lat of roundValues(latitudes, plot.height / 70)) {
      const line = spaced(...longitudes, STEPS).map((lon) => globe.toMap([lon, lat]));
      yield { line, label: degrees(lat, "NS"), along: "left" };
    }
  }
}

const wrapped = (longitude) => longitude - 360 * Math.round(longitude / 360);

function roundValues([low, high], count) {
  const step = Math.min(30, roundStep(Math.max(high - low, 1e-5) / count));
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map((i) => (first + i) * step);
}

/** No real land covers as much of the map as half the globe does. */
function surroundsFarSide(shore, { radius }) {
  let area = 0;
  for (let i = 1; i < shore.length; i++) {
    area += (shore[i - 1][0] * shore[i][1] - shore[i][0] * shore[i - 1][1]) / 2;
  }
  return Math.abs(area) > 12 * radius ** 2;
}

/** Write `label` where `line` first crosses the bottom or the left edge. */
function labelAtEdge(context, plot, line, label, edge) {
  const pixels = line.map(plot.pixel);
  const [axis, level] = edge === "left" ? [0, 3] : [1, plot.height - 4];
  const i = pixels.findIndex((at, j) => j && at[axis] < level !== pixels[j - 1][axis] < level);
  if (i < 0) return;
  const [from, to] = [pixels[i - 1], pixels[i]];
  const share = (level - from[axis]) / (to[axis] - from[axis]);
  const [x, y] = between(from, to, share);
  if (edge === "bottom" || y < plot.height - 20) context.fillText(label, x + 1, y);
}
