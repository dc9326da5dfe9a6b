// The map projection of ledcore/geometry/trajectories/globe.py.

import { dot, transposed } from "../shared/vectors.js";

const RADIANS = Math.PI / 180;

function direction(longitude, latitude) {
  const [lon, lat] = [longitude * RADIANS, latitude * RADIANS];
  return [Math.cos(lat) * Math.cos(lon), Math.cos(lat) * Math.sin(lon), Math.sin(lat)];
}

/** Between a scene's positions (degrees) and the map's (the unit of `radius`). */
export class Globe {
  constructor({ longitude, latitude, radius }) {
    this.radius = radius;
    this.axes = [
      direction(longitude + 90, 0),
      direction(longitude, latitude + 90),
      direction(longitude, latitude),
    ];
  }

  toMap([longitude, latitude]) {
    const towards = direction(longitude, latitude);
    const [east, north, up] = this.axes.map((axis) => dot(axis, towards));
    const distance = this.radius * Math.atan2(Math.hypot(east, north), up);
    const bearing = Math.atan2(east, north);
    return [distance * Math.sin(bearing), distance * Math.cos(bearing)];
  }

  fromMap([x, y]) {
    const [angle, bearing] = [Math.min(Math.hypot(x, y) / this.radius, 3.1), Math.atan2(x, y)];
    const across = Math.sin(angle);
    const local = [across * Math.sin(bearing), across * Math.cos(bearing), Math.cos(angle)];
    const [a, b, c] = transposed(this.axes).map((column) => dot(local, column));
    return [Math.atan2(b, a), Math.atan2(c, Math.hypot(a, b))].map(
      (value) => Math.round((value / RADIANS) * 1e6) / 1e6,
    );
  }

  /** Near the far side of the globe, the map tears neighbouring places apart. */
  isDrawable([x, y]) {
    return Math.hypot(x, y) < 2.9 * this.radius;
  }

  describe([longitude, latitude]) {
    return `${degrees(latitude, "NS", 4)} ${degrees(longitude, "EW", 4)}`;
  }
}

/** What stands in for a `Globe` when tracks come in x and y. */
export const PLANE = {
  toMap: (place) => place,
  fromMap: (place) => place.map((value) => Number(value.toPrecision(12))),
  describe: (place) => place.map((value) => Number(value.toPrecision(6))).join(", "),
};

export function degrees(value, [positive, negative], digits = 10) {
  const size = Number(Math.abs(value).toPrecision(digits));
  return `${size}°${size % 180 === 0 ? "" : value > 0 ? positive : negative}`;
}
