// The slope–intercept plane, where each line is a dot and each distance has its ball.

import { html, put, set, svg } from "../shared/dom.js";
import { deviations } from "../shared/hyperplanes.js";
import { Plot, extent } from "../shared/plot.js";
import { gap } from "../shared/vectors.js";
import { key, nudged, pathOf } from "./parts.js";

const STEPS = 300;

export class DualPlane {
  #held = false; // the axes stay still while a dot is dragged
  #homes = null;

  constructor(scene) {
    const { models, colours } = scene.data;
    this.scene = scene;
    this.plot = new Plot(() => this.#draw());
    this.circle = svg("ellipse", {
      class: "ball dashed",
      style: `--colour:${colours.dual_euclidean}`,
    });
    this.ball = svg("path", { class: "ball", style: `--colour:${colours.d_q}` });
    this.plot.overlay.append(this.circle, this.ball);
    this.dots = models.map(({ name, colour }, index) => {
      const start = () => {
        this.#held = true;
        scene.select(index);
      };
      const move = (dx, dy) => this.#move(index, dx, dy);
      const node = scene.handle(`Slope and intercept of ${name}`, colour, "solid", move, start);
      for (const end of ["lostpointercapture", "keyup", "blur"]) {
        node.addEventListener(end, () => {
          if (!this.#held) return;
          this.#held = false;
          this.update();
        });
      }
      if (scene.data.typed) node.append(name);
      return node;
    });
    this.plot.area.append(...this.dots);
    [this.words, this.remark] = [html("span"), html("span")];
    const keys = [
      key(colours.d_q, "d_Q"),
      " or by ",
      key(colours.dual_euclidean, "dual-Euclidean"),
    ];
    const caption = html("figcaption", {}, html("span", {}, this.words, ...keys, ".", this.remark));
    this.node = html("figure", { class: "dual" }, this.plot.node, caption);
  }

  /** Refit the axes only when the dots outgrow them or shrink to a speck, to keep them calm. */
  update() {
    const { plot, scene } = this;
    const wanted = this.#held ? null : this.#wanted();
    const fits = (range, home) =>
      range[0] >= home[0] && range[1] <= home[1] && range[1] - range[0] > 0.3 * (home[1] - home[0]);
    if (!wanted || this.#homes?.every((home, i) => fits(wanted.ranges[i], home)))
      return this.#draw();
    this.#homes = wanted.ranges.map((range) => extent(range, 0.2));
    const [x, y] = this.#homes;
    const units = scene.data.settings.standardised ? " (standardised)" : "";
    plot.show({ x, y, equal: wanted.equal, xLabel: `slope${units}`, yLabel: `intercept${units}` });
  }

  #wanted() {
    const { planes, metric, moments } = this.scene;
    const dots = planes.map((plane) => metric.coefficients(plane)).filter(Boolean);
    const [centre = [0, 0]] = dots;
    // A change of slope moves a line, where the points are, this many times as far as one of intercept.
    const [spread] = deviations(moments);
    const lever = Math.hypot(moments.mean[0] - metric.origin[0], spread) / metric.scale[0] || 1;
    const equal = lever < 15 && lever > 1 / 15;
    const stretch = equal ? 1 : lever;
    const reaches = dots.map(([a, b]) => Math.hypot((a - centre[0]) * stretch, b - centre[1]));
    const reach = Math.max(...reaches, 0) || metric.height;
    const halves = [reach / stretch, reach].map((half, i) =>
      Math.max(half, 1e-11 * Math.abs(centre[i])),
    );
    return { equal, ranges: centre.map((middle, i) => [middle - halves[i], middle + halves[i]]) };
  }

  #move(index, dx, dy) {
    const { scene, plot } = this;
    const plane = scene.planes[index];
    const pixel = nudged(plot.pixel(scene.metric.coefficients(plane)), dx, dy, plot);
    scene.movePlane(index, scene.metric.plane(plot.place(pixel), plane));
  }

  #draw() {
    const { scene, plot } = this;
    if (!plot.width) return;
    const dots = scene.planes.map((plane) => scene.metric.coefficients(plane));
    dots.forEach((dot, index) => {
      this.dots[index].hidden = !dot;
      if (dot) put(this.dots[index], plot.pixel(dot));
    });
    const pair = [dots[0], dots[scene.selected]];
    const radius = pair.includes(null) ? 0 : gap(...pair);
    const [cx, cy] = plot.pixel(dots[0] ?? [0, 0]);
    const [rx, ry] = [plot.xScale, plot.yScale].map((scale) => Math.min(radius * scale, 1e5));
    set(this.circle, { cx, cy, rx, ry });
    this.ball.setAttribute("d", this.#outline());
    const [reference, compared] = [0, scene.selected].map((index) => scene.data.models[index].name);
    this.words.textContent = `Each dot is a line. Shaded: all lines as near to ${reference} as ${compared} is, by `;
    this.remark.textContent =
      (plot.home.equal ? "" : " Unequal axes stretch the circle.") +
      (scene.metric.variant === "unsigned" ? " The ball is the signed distance's." : "");
  }

  /** At a fixed slope, d_Q² is quadratic in the intercept, so the ball holds one interval of them. */
  #outline() {
    const { plot, scene } = this;
    const { metric, reference, compared } = scene;
    const variant = metric.variant === "frobenius" ? "frobenius" : "signed";
    const centre = metric.embed(reference, metric.sign, variant);
    const squared = (plane) => gap(centre, metric.embed(plane, metric.sign, variant)) ** 2;
    const limit = squared(compared);
    const runs = [[]];
    for (let step = -1; step <= STEPS + 1; step++) {
      const x = (plot.width * step) / STEPS;
      const [above, middle, below] = [0, 0.5, 1].map((share) =>
        squared(metric.plane(plot.place([x, share * plot.height]), compared)),
      );
      const [bend, tilt] = [(above + below) / 2 - middle, (below - above) / 2];
      const root = Math.sqrt(tilt * tilt - 4 * bend * (middle - limit));
      const edge = (side) => [x, (plot.height / 2) * (1 + (side * root - tilt) / (2 * bend))];
      if (root >= 0 && bend > 0) runs.at(-1).push([edge(-1), edge(1)]);
      else if (runs.at(-1).length) runs.push([]);
    }
    const loop = (run) =>
      `${pathOf([...run.map(([top]) => top), ...run.map(([, low]) => low).reverse()])}Z`;
    return runs.flatMap((run) => (run.length ? loop(run) : [])).join("");
  }
}
