// The models as lines over the points, and as dots on a map under each distance.

import { put, set, svg, theme } from "../shared/dom.js";
import { dotRadius, strokeLine, unpack } from "../shared/dots.js";
import { draggable, handle, inside } from "../shared/drag.js";
import { Plot, extent } from "../shared/plot.js";
import { between, plus, transposed } from "../shared/vectors.js";

export class LinesView {
  plot = new Plot(() => this.#layOut()).navigable();
  #line = svg("line", { class: "yours" });
  #body = svg("line", { class: "grip" });
  #handles;
  #anchors = []; // the handles, in pixels
  #own = null; // the model that the anchors describe

  /** `ensemble` has the `state`, and `change` and `release` to report a drag. */
  constructor(ensemble) {
    this.ensemble = ensemble;
    this.plot.overlay.append(this.#line, this.#body);
    const moving = (ends) => ({
      move: (dx, dy) => this.#drag(ends, dx, dy),
      end: ensemble.release,
    });
    this.#handles = ["Left", "Right"].map((side, end) =>
      handle(`${side} end of your line`, "end", moving([end])),
    );
    this.plot.area.append(...this.#handles);
    draggable(this.#body, moving([0, 1]));
  }

  show({ points, columns, along }) {
    this.points = unpack(points);
    const [x, y] = this.points.map((column) => extent(column, 0.12));
    const yLabel = columns.at(-1) + (columns.length > 2 ? ", adjusted" : "");
    this.plot.show({ x, y, xLabel: columns[along], yLabel });
  }

  draw() {
    if (!this.plot.width) return;
    const { data, query, ball, seen } = this.ensemble.state;
    const { text, background } = theme(this.plot.node);
    const context = this.plot.context();
    const stroke = (model, strokeStyle, lineWidth, globalAlpha = 1) =>
      strokeLine(context, this.#visiblePart(model) ?? [], { strokeStyle, lineWidth, globalAlpha });
    const faint = Math.min(0.3, 45 / data.models.length);
    data.models.forEach((model, i) => {
      stroke(model, data.palette[data.labels[i]], 1, ball.inside[i] ? 3 * faint : faint);
    });
    for (const i of seen.d_q.nearest) stroke(data.models[i], data.maps.d_q.colour, 1.5);
    data.groups.forEach(({ centre }, group) => {
      stroke(data.models[centre], background, 6);
      stroke(data.models[centre], data.palette[group], 3);
    });
    context.setLineDash([6, 5]);
    stroke(data.models[data.central], text, 1.5, 0.8);
    context.setLineDash([]);
    Object.assign(context, { lineWidth: 1, globalAlpha: 0.4 });
    for (const tie of data.ties) strokeLine(context, tie.map(this.plot.pixel));
    this.#drawQuery(query);
  }

  #layOut() {
    const { plot, points } = this;
    const many = points[0].length > 300;
    plot.placeDots(...points, many ? {} : { radius: 3 });
    plot.dots.paint([theme(plot.node).text]);
    plot.dots.node.style.opacity = many ? 0.4 : 0.8;
    this.#own = null;
    this.draw();
  }

  #drawQuery(query) {
    const { width, height } = this.plot;
    const part = this.#visiblePart(query);
    const [[x1, y1], [x2, y2]] = part ?? Array(2).fill([-9, -9]);
    for (const line of [this.#line, this.#body]) set(line, { x1, y1, x2, y2 });
    if (query !== this.#own) {
      // A line out of sight leaves its handles at the edge, from where they bring it back.
      const edge = this.#pixelHeight(query, width / 2) < 0 ? 0 : height;
      const at = (t) => (part ? between(...part, t) : [t * width, edge]);
      this.#anchors = [at(0.15), at(0.85)];
    }
    for (const [end, node] of this.#handles.entries()) put(node, this.#anchors[end]);
  }

  #drag(ends, dx, dy) {
    const { plot, ensemble } = this;
    for (const end of ends) this.#anchors[end] = inside(plus(this.#anchors[end], [dx, dy]), plot);
    const [first, second] = this.#anchors;
    if (Math.abs(first[0] - second[0]) < 0.01) second[0] += 0.02; // a model is never vertical
    const places = this.#anchors.map(plot.place);
    this.#own = ensemble.state.slice.through(ensemble.state.query, ...places);
    ensemble.change({ query: this.#own });
  }

  #pixelHeight(model, pixel) {
    const [tilt, , offset] = this.ensemble.state.slice.line(model);
    return this.plot.y(-tilt * this.plot.place([pixel, 0])[0] - offset);
  }

  /** The ends, in pixels, of the part of a model's line that is in view; or null. */
  #visiblePart(model) {
    const { width, height } = this.plot;
    const left = this.#pixelHeight(model, 0);
    const rise = this.#pixelHeight(model, width) - left;
    const crossings = [-left / rise, (height - left) / rise];
    const [from, to] = [Math.max(0, Math.min(...crossings)), Math.min(1, Math.max(...crossings))];
    return from < to ? [from, to].map((t) => [t * width, left + t * rise]) : null;
  }
}

const EDGE = 8; // a handle stays this many pixels inside the map

export class MapView {
  plot = new Plot(() => this.#layOut()).navigable();
  #marks = svg("g", { class: "marks" });
  #disc = svg("circle", { class: "disc" });
  #rim;
  #rimAngle = 0;

  /** `distance` is "d_q" or "dual". */
  constructor(ensemble, distance, name) {
    Object.assign(this, { ensemble, distance, hasBall: distance === "d_q" });
    const { area, overlay } = this.plot;
    const moving = {
      start: () => (this.target = this.#shown(this.#centre())),
      move: (dx, dy) => this.#move(dx, dy),
      end: ensemble.release,
    };
    this.centre = handle(`Your model on the ${name} map`, "centre", moving);
    overlay.append(this.#marks);
    area.append(this.centre);
    this.plot.onClick((event) => {
      const model = this.plot.dots.nearest(this.plot.pointer(event));
      if (model >= 0) ensemble.jumpTo(model);
    });
    if (!this.hasBall) return;
    const resizing = { move: (dx, dy) => this.#resize(dx, dy), end: ensemble.release };
    this.#rim = handle("Radius of the ball", "rim", resizing);
    overlay.append(this.#disc);
    area.append(this.#rim);
    draggable(this.#disc, moving);
  }

  get embedding() {
    return this.ensemble.state.embeddings[this.distance];
  }

  show({ maps, columns }) {
    const [x, y] = maps[this.distance].inView.map((values) => extent(values, 0.1));
    const isPlain = !this.hasBall && columns.length === 2;
    const [xLabel, yLabel] = isPlain
      ? ["slope", "intercept"]
      : ["main direction", "second direction"];
    this.#rimAngle =
      this.embedding.place(this.ensemble.state.query)[0] > (x[0] + x[1]) / 2 ? Math.PI : 0;
    this.plot.show({ x, y, equal: true, xLabel, yLabel });
  }

  draw() {
    if (!this.plot.width) return;
    const { data, ball, seen, radius } = this.ensemble.state;
    const { palette, labels } = data;
    const faded = palette.map((colour) => `${colour}66`);
    const shades = labels.map((label, i) => label + (ball.inside[i] ? 0 : palette.length));
    this.plot.dots.paint([...palette, ...faded], shades);
    this.#drawMarks(seen[this.distance].nearest);
    const [cx, cy] = this.#centre();
    put(this.centre, this.#shown([cx, cy]));
    if (!this.hasBall) return;
    set(this.#disc, { cx, cy, r: Math.min(radius * this.plot.xScale, 1e6) });
    put(this.#rim, this.#rimPlace());
  }

  #layOut() {
    const { places } = this.embedding;
    const radius = Math.max(1.5, 1.3 * dotRadius(places.length));
    this.plot.placeDots(...transposed(places), { radius });
    if (this.hasBall) this.#drawDensity(this.ensemble.state.data.contours);
    this.draw();
  }

  #drawDensity(levels) {
    const context = this.plot.context();
    context.fillStyle = context.strokeStyle = theme(this.plot.node).text;
    for (const curves of levels) {
      context.beginPath();
      for (const curve of curves) {
        context.moveTo(...this.plot.pixel(curve[0]));
        for (const place of curve) context.lineTo(...this.plot.pixel(place));
      }
      context.globalAlpha = 0.045;
      context.fill("evenodd");
      context.globalAlpha = 0.18;
      context.stroke();
    }
  }

  #drawMarks(nearest) {
    const { groups, central, palette, maps } = this.ensemble.state.data;
    const mark = (model, tag, attributes) => {
      const transform = `translate(${this.plot.pixel(this.embedding.places[model])})`;
      return svg(tag, { transform, ...attributes });
    };
    const ring = { r: 4.5, class: "near", stroke: maps[this.distance].colour };
    this.#marks.replaceChildren(
      ...nearest.map((model) => mark(model, "circle", ring)),
      ...groups.map(({ centre }, i) =>
        mark(centre, "circle", { r: 6.5, class: "peak", fill: palette[i] }),
      ),
      mark(central, "path", { d: "M0,-7L7,0L0,7L-7,0Z", class: "central" }),
    );
  }

  #centre() {
    return this.plot.pixel(this.embedding.place(this.ensemble.state.query));
  }

  #shown(pixel) {
    return inside(pixel, this.plot, EDGE);
  }

  #rimPlace() {
    const direction = [Math.cos(this.#rimAngle), Math.sin(this.#rimAngle)];
    const reach = this.ensemble.state.radius * this.plot.xScale;
    return this.#shown(plus(this.#centre(), direction, reach));
  }

  #move(dx, dy) {
    this.target = plus(this.target, [dx, dy]);
    const place = this.plot.place(this.#shown(this.target));
    this.ensemble.change({ query: this.embedding.movedTo(this.ensemble.state.query, place) });
  }

  #resize(dx, dy) {
    const [rim, centre] = [this.#rimPlace(), this.#centre()];
    const [across, down] = [rim[0] + dx - centre[0], rim[1] + dy - centre[1]];
    this.#rimAngle = Math.atan2(down, across);
    this.ensemble.change({ radius: Math.hypot(across, down) / this.plot.xScale });
  }
}
