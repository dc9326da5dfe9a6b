// A plane to drag in the box: three handles tilt it, and one in their middle carries it.

import { put, svg } from "../shared/dom.js";
import { valueAt } from "../shared/hyperplanes.js";
import { between, dot, plus, scaled, sum, transposed } from "../shared/vectors.js";
import { nudged, pathOf } from "./parts.js";

const cross = (a, b) =>
  [0, 1, 2].map((j) => a[(j + 1) % 3] * b[(j + 2) % 3] - a[(j + 2) % 3] * b[(j + 1) % 3]);
const unit = (vector) => scaled(vector, 1 / Math.hypot(...vector));
const middleOf = (points) => transposed(points).map((values) => sum(values) / points.length);

/** Two unit vectors along a plane, right-handed with its normal; the first is square to `axis`. */
function tangents(plane, axis) {
  const normal = unit(plane.slice(0, 3));
  const faceOn = Math.abs(dot(normal, axis)) > 0.99;
  const leastLike = normal.findIndex((entry) => Math.abs(entry) < 0.6);
  const first = unit(cross(faceOn ? [0, 0, 0].with(leastLike, 1) : axis, normal));
  return [first, cross(normal, first)];
}

/** The part of a convex polygon where `plane` is not negative. */
function clipped(polygon, plane) {
  return polygon.flatMap((corner, i) => {
    const next = polygon[(i + 1) % polygon.length];
    const [here, there] = [valueAt(plane, corner), valueAt(plane, next)];
    const crossing = here < 0 === there < 0 ? [] : [between(corner, next, here / (here - there))];
    return here < 0 ? crossing : [corner, ...crossing];
  });
}

const WALLS = [0, 1, 2].flatMap((j) => [1, -1].map((side) => [0, 0, 0, 1].with(j, side)));
const withinBox = (polygon) => WALLS.reduce(clipped, polygon);

export class Plane {
  #anchored = null; // the hyperplane on which `#anchors` lie
  #anchors = [];

  constructor(scene, box, index, { overlay, area }) {
    Object.assign(this, { scene, box, index });
    const { name, colour } = scene.data.models[index];
    const paths = ["far", "near", "mesh", "rim"].map((kind) => svg("path", { class: kind }));
    [this.far, this.near, this.mesh, this.rim] = paths;
    this.group = svg("g", { class: "sheet", style: `--colour:${colour}` }, ...paths);
    const start = () => scene.select(index);
    const handle = (label, kind, moved) =>
      scene.handle(label, colour, kind, (dx, dy) => this.#pull(moved, dx, dy), start);
    const tilting = [0, 1, 2].map((which) => handle(`Handle ${which + 1} of ${name}`, "", [which]));
    this.handles = [...tilting, handle(`Move ${name}`, "solid", [0, 1, 2])];
    this.handles[3].append(name);
    overlay.append(this.group);
    area.append(...this.handles);
  }

  update() {
    const { scene, box, index } = this;
    const plane = box.planeFromData(scene.planes[index]);
    const [first, second] = tangents(plane, [0, 1, 0]);
    const foot = scaled(plane.slice(0, 3), -plane[3] / dot(plane, plane.slice(0, 3)));
    const on = (a, b) => plus(plus(foot, first, a), second, b);
    const sheet = withinBox([on(-2, -2), on(2, -2), on(2, 2), on(-2, 2)]);
    if (this.#anchored !== String(scene.planes[index])) {
      this.#anchors = this.#spread(sheet.length ? middleOf(sheet) : foot, plane);
      this.#anchored = String(scene.planes[index]);
    }
    const outline = (polygon) => (polygon.length ? `${pathOf(polygon.map(box.toPixel))}Z` : "");
    // The part in front of the other plane of the pair is the stronger, which shows where they cross.
    const other = box.planeFromData(index ? scene.reference : scene.compared);
    const facing = scaled(other, Math.sign(dot(other, box.eye)) || 1);
    this.near.setAttribute("d", outline(clipped(sheet, facing)));
    this.far.setAttribute("d", outline(clipped(sheet, scaled(facing, -1))));
    this.rim.setAttribute("d", outline(sheet));
    const rules = [-1.5, -1, -0.5, 0, 0.5, 1, 1.5].flatMap((t) => [
      [on(t, -2), on(t, 2)],
      [on(-2, t), on(2, t)],
    ]);
    this.mesh.setAttribute("d", rules.map((rule) => outline(withinBox(rule))).join(""));
    const isSpare = index > 0 && index !== scene.selected;
    this.group.classList.toggle("spare", isSpare);
    [...this.#anchors, middleOf(this.#anchors)].forEach((anchor, which) => {
      this.handles[which].hidden = isSpare && which < 3;
      put(this.handles[which], box.toPixel(anchor));
      this.handles[which].style.scale =
        (which < 3 ? 0.8 : 1) + 0.12 * Math.tanh(dot(box.eye, anchor));
    });
  }

  /** A triangle around `middle`, turned so that its corners stay apart on a plane seen edge on. */
  #spread(middle, plane) {
    const [first, second] = tangents(plane, this.box.eye);
    const centre = plus(middle, first, [-0.3, 0.3, 0][this.index]);
    return [0, 1, 2].map((which) => {
      const angle = (Math.PI / 180) * (15 + 120 * which + (this.index === 0 ? 180 : 0));
      return plus(plus(centre, first, 0.75 * Math.cos(angle)), second, 0.75 * Math.sin(angle));
    });
  }

  /** Move some of the three anchors parallel to the screen, so that they stay under the pointer. */
  #pull(moved, dx, dy) {
    const { scene, box, index } = this;
    const from = box.toPixel(middleOf(moved.map((which) => this.#anchors[which])));
    const step = box.step(...plus(nudged(from, dx, dy, box), from, -1));
    const anchors = this.#anchors.map((anchor, which) =>
      moved.includes(which) ? plus(anchor, step) : anchor,
    );
    const normal = cross(plus(anchors[1], anchors[0], -1), plus(anchors[2], anchors[0], -1));
    if (Math.hypot(...normal) < 0.02) return; // three points in a row fix no plane
    const plane = box.planeToData([...normal, -dot(normal, anchors[0])]);
    [this.#anchors, this.#anchored] = [anchors, String(plane)];
    scene.movePlane(index, plane);
  }
}
