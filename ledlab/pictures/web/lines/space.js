// The 3-D picture: planes to drag over the points, in a box to orbit and zoom.

import { html, svg, theme, whenRestyled } from "../shared/dom.js";
import { Dots, clearCanvas, strokeLine } from "../shared/dots.js";
import { draggable } from "../shared/drag.js";
import { valueAt } from "../shared/hyperplanes.js";
import { addZoom, extent } from "../shared/plot.js";
import { ticks } from "../shared/ticks.js";
import { clamp, dot, plus, scaled } from "../shared/vectors.js";
import { aboutCloud, isSparse, paintCloud, paintGaussian, radii } from "./cloud.js";
import { Plane } from "./plane.js";

const HOME = [0.35, 0.3, 1];

export class Space {
  dots = new Dots();
  overlay = svg("svg", { class: "layer" });
  caption = html("figcaption");
  #walls = html("canvas", { class: "layer" });
  #discs = html("canvas", { class: "layer" });

  constructor(scene) {
    this.scene = scene;
    this.box = new Box(scene.columns, scene.data.labels);
    const orbit = {
      class: "space",
      tabindex: 0,
      role: "application",
      "aria-label": "Turn the view",
    };
    this.area = html("div", orbit, this.#walls, this.#discs, this.dots.node, this.overlay);
    this.node = html("figure", { class: "main" }, this.area, this.caption);
    this.planes = scene.data.models.map((_, index) => new Plane(scene, this.box, index, this));
    draggable(this.area, {
      start: ({ target }) => target.localName !== "button",
      move: (dx, dy) => this.#turn(-dx / 150, dy / 150, 1),
      end: () => scene.commit(),
    });
    const zoom = (factor) => {
      this.#turn(0, 0, factor);
      clearTimeout(this.settling); // a wheel has no release
      this.settling = setTimeout(() => scene.commit(), 300);
    };
    addZoom(this.area, zoom, () => {
      scene.camera = null;
      zoom(1);
    });
    whenRestyled(this.area, () => this.update(true));
  }

  #turn(right, down, factor) {
    const [yaw, pitch, zoom] = this.scene.camera ?? HOME;
    const turned = (yaw + right) % (2 * Math.PI);
    this.scene.camera = [turned, clamp(pitch + down, -1.55, 1.55), clamp(zoom * factor, 0.3, 8)];
    this.update(true);
  }

  update(viewMoved) {
    const { scene, box } = this;
    const { clientWidth: width, clientHeight: height } = this.area;
    if (!width) return;
    if (viewMoved) this.#layOut(width, height);
    const context = clearCanvas(this.#discs, width, height);
    paintCloud(scene, this.dots, context);
    if (scene.data.settings.gaussian)
      paintGaussian(scene, context, (p) => box.toPixel(box.fromData(p)));
    for (const plane of this.planes) plane.update();
    this.caption.textContent = `${aboutCloud(scene)} Drag the background to turn the view.`;
  }

  #layOut(width, height) {
    const { scene, box } = this;
    box.aim(scene.camera ?? HOME, width, height);
    const [xs, ys, depth] = box.project(scene.columns);
    const radius = radii(scene).map((plain, i) => plain * (1.1 + 0.3 * depth[i]));
    this.dots.place(width, height, xs, ys, { radius, depth });
    const context = clearCanvas(this.#walls, width, height);
    box.paint(context);
    if (isSparse(scene)) this.#paintShadows(context);
  }

  /** A stem from each point to its shadow on the floor tells how far back it stands. */
  #paintShadows(context) {
    const { scene, box } = this;
    const { text } = theme(this.area);
    Object.assign(context, { strokeStyle: text, fillStyle: text, globalAlpha: 0.12 });
    scene.shares.forEach((_, i) => {
      const point = box.fromData(scene.columns.map((column) => column[i]));
      const shadow = point.with(2, -1);
      strokeLine(context, [point, shadow].map(box.toPixel));
      context.beginPath();
      context.ellipse(...box.toPixel(shadow), 4, 1 + 3 * Math.abs(box.eye[2]), 0, 0, 2 * Math.PI);
      context.fill();
    });
    context.globalAlpha = 1;
  }
}

const AXES = [0, 1, 2];

/** Each column scaled to −1…1 and seen by an orbiting camera, with walls and axes. */
class Box {
  constructor(columns, labels) {
    this.labels = labels;
    this.ranges = columns.map((column) => extent(column, 0.1));
    this.centre = this.ranges.map(([low, high]) => (low + high) / 2);
    this.half = this.ranges.map(([low, high]) => (high - low) / 2);
  }

  /** Look from `[yaw, pitch, zoom]` into an area of `width` × `height` pixels. */
  aim([yaw, pitch, zoom], width, height) {
    const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
    Object.assign(this, { width, height, pixels: zoom * Math.min(width / 3.7, height / 3.1) });
    this.right = [cos, sin, 0];
    this.up = [-sin * Math.sin(pitch), cos * Math.sin(pitch), 0.85 * Math.cos(pitch)];
    this.eye = [sin * Math.cos(pitch), -cos * Math.cos(pitch), Math.sin(pitch)];
  }

  fromData = (point) => point.map((value, j) => (value - this.centre[j]) / this.half[j]);

  toPixel = (point) => [
    this.width / 2 + this.pixels * dot(this.right, point),
    this.height / 2 - 10 - this.pixels * dot(this.up, point),
  ];

  /** The move, parallel to the screen, that takes a point (dx, dy) pixels along. */
  step(dx, dy) {
    const rise = -dy / dot(this.up, this.up);
    return scaled(plus(scaled(this.right, dx), this.up, rise), 1 / this.pixels);
  }

  planeFromData(plane) {
    return [...this.half.map((half, j) => plane[j] * half), valueAt(plane, this.centre)];
  }

  planeToData(plane) {
    const normal = this.half.map((half, j) => plane[j] / half);
    return [...normal, plane[3] - dot(normal, this.centre)];
  }

  /** Pixels and depths (larger is nearer) of whole columns. */
  project([xs, ys, zs]) {
    const along = (direction, times, start) => {
      const [a, b, c] = direction.map((entry, j) => (times * entry) / this.half[j]);
      const [x0, y0, z0] = this.centre;
      const values = new Float64Array(xs.length);
      for (let i = 0; i < xs.length; i++) {
        values[i] = start + a * (xs[i] - x0) + b * (ys[i] - y0) + c * (zs[i] - z0);
      }
      return values;
    };
    const [x, y] = this.toPixel([0, 0, 0]);
    return [
      along(this.right, this.pixels, x),
      along(this.up, -this.pixels, y),
      along(this.eye, 1, 0),
    ];
  }

  /** The three far walls with their grids, and the labelled axes. */
  paint(context) {
    const { text, font } = theme(context.canvas);
    Object.assign(context, { strokeStyle: text, fillStyle: text, textBaseline: "middle" });
    const far = this.eye.map((entry) => (entry > 0 ? -1 : 1));
    const marks = this.ranges.map((range, j) =>
      ticks(...range, this.pixels / 32).map(({ value, label }) => ({
        label,
        at: (value - this.centre[j]) / this.half[j],
      })),
    );
    for (const wall of AXES) this.#paintWall(context, wall, far, marks);
    // x and y are labelled along the floor's near edges, z up the leftmost edge.
    const left = this.right[0] * far[0] < this.right[1] * far[1] ? [1, -1, 1] : [-1, 1, 1];
    const edges = [[0, -far[1], far[2]], [-far[0], 0, far[2]], far.map((end, j) => end * left[j])];
    for (const axis of AXES) this.#paintAxis(context, axis, edges[axis], marks[axis], font);
    context.globalAlpha = 1;
  }

  #paintWall(context, wall, far, marks) {
    const [first, second] = AXES.filter((axis) => axis !== wall);
    const on = (a, b) => far.with(first, a).with(second, b);
    const rim = [on(-1, -1), on(1, -1), on(1, 1), on(-1, 1), on(-1, -1)];
    strokeLine(context, rim.map(this.toPixel), { globalAlpha: 0.25 });
    context.globalAlpha = [0.02, 0.04, 0.06][wall];
    context.fill();
    const rules = [
      ...marks[first].map(({ at }) => [on(at, -1), on(at, 1)]),
      ...marks[second].map(({ at }) => [on(-1, at), on(1, at)]),
    ];
    for (const rule of rules) strokeLine(context, rule.map(this.toPixel), { globalAlpha: 0.09 });
  }

  #paintAxis(context, axis, edge, marks, font) {
    const at = (place) => this.toPixel(edge.with(axis, place));
    const [dx, dy] = plus(at(1), at(-1), -1);
    const length = Math.hypot(dx, dy);
    if (length < 50) return; // seen end on
    const square = [-dy / length, dx / length];
    const fromCentre = plus(at(0), this.toPixel([0, 0, 0]), -1);
    const outward = scaled(square, Math.sign(dot(square, fromCentre)));
    Object.assign(context, { font: `0.75rem ${font}`, textAlign: "center", globalAlpha: 0.7 });
    const widest = Math.max(0, ...marks.map(({ label }) => context.measureText(label).width));
    const room = (Math.abs(outward[0]) * widest) / 2 + 7;
    for (const { label, at: place } of marks)
      context.fillText(label, ...plus(at(place), outward, room + 4));
    context.save();
    context.translate(...plus(at(0), outward, 2 * room + 13));
    context.rotate(axis === 2 ? -Math.PI / 2 : Math.atan(dy / dx));
    Object.assign(context, { font: `0.8125rem ${font}`, globalAlpha: 1 });
    context.fillText(`${"xyz"[axis]}: ${this.labels[axis]}`, 0, 0);
    context.restore();
  }
}
