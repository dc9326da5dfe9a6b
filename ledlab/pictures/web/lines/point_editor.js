// Adding, moving, weighting and deleting points, and a close look at the chosen one.

import { button, html, put, svg } from "../shared/dom.js";
import { draggable } from "../shared/drag.js";
import { valueAt } from "../shared/hyperplanes.js";
import { formatNumber } from "../shared/ticks.js";
import { plus } from "../shared/vectors.js";
import { isSparse } from "./cloud.js";
import { nudged, pathOf } from "./parts.js";

export class PointEditor {
  #chosen = -1;
  #status = html("span", { class: "status" });
  #weight = html("input", { class: "tool", type: "number", min: 0, max: 1e12, step: "any" });
  #feet = svg("g", { class: "feet" });

  constructor(scene, plot, footer) {
    Object.assign(this, { scene, plot });
    const move = (dx, dy) => this.#move(dx, dy);
    this.knob = scene.handle("The chosen point", scene.data.colours.d_q, "ring", move);
    this.knob.addEventListener("keydown", ({ key }) => {
      if (key === "Delete" || key === "Backspace") this.#remove();
      if (key === "Enter") this.#chooseNext();
      if (key === "Escape") this.#choose(-1);
    });
    this.#weight.addEventListener("change", () => this.#reweigh());
    plot.overlay.prepend(this.#feet);
    plot.area.append(this.knob);
    this.#listen(plot, move);
    const hint = { title: "Or double-click where it should go" };
    this.add = button("Add a point", () => this.#add([plot.width / 2, plot.height / 3]), hint);
    const weight = html("label", {}, "Weight ", this.#weight);
    const remove = button("Delete", () => this.#remove());
    this.details = html("span", { class: "tools" }, weight, remove, this.#status);
    const other = { title: "Or click one. Enter goes on to the next." };
    const pick = button("Choose a point", () => this.#chooseNext(), other);
    footer.append(html("span", { class: "tools" }, this.add, pick), this.details);
  }

  #listen(plot, move) {
    let grabbed = false;
    // In a dense cloud every press lands on a point, so there a press only chooses it.
    const start = (event) => {
      if (event.target !== plot.overlay) return false;
      this.#choose(plot.dots.nearest(plot.pointer(event)));
      grabbed = false;
      return this.#chosen >= 0 && isSparse(this.scene) && event.pointerType === "mouse";
    };
    draggable(plot.overlay, {
      start,
      move: (dx, dy) => {
        if (!dx && !dy) return;
        grabbed = true;
        move(dx, dy);
      },
      end: () => {
        if (grabbed) this.scene.commit();
        this.knob.focus({ preventScroll: true });
      },
    });
    plot.overlay.addEventListener("dblclick", (event) => {
      if (event.target === plot.overlay && this.#chosen < 0) this.#add(plot.pointer(event));
    });
  }

  update() {
    const { scene, plot } = this;
    if (this.#chosen >= scene.shares.length) this.#chosen = -1;
    const i = this.#chosen;
    this.knob.hidden = this.details.hidden = i < 0;
    this.add.disabled = scene.added.length >= scene.data.maxEdits;
    this.#feet.replaceChildren();
    if (i < 0) return;
    const { metric, reference, compared, data } = scene;
    const point = scene.columns.map((column) => column[i]);
    put(this.knob, plot.pixel(point));
    const sides = [0, scene.selected].map((index) => {
      const unit = metric.unit(scene.planes[index]);
      const distance = valueAt(unit, point);
      const normal = metric.scale.map((scale, j) => unit[j] * scale * scale);
      const foot = plus(point, normal, -distance);
      const style = `--colour:${data.models[index].colour}`;
      this.#feet.append(svg("path", { d: pathOf([point, foot].map(plot.pixel)), style }));
      return `${formatNumber(distance, 3)} from ${data.models[index].name}`;
    });
    const term = scene.shares[i] * metric.gaps(reference, compared)[i] ** 2;
    const share = (100 * term) / metric.distance(reference, compared) ** 2;
    const part = share <= 100.01 ? `: ${formatNumber(share, 2)}% of the squared distance` : "";
    this.#status.textContent = `${sides.join(", ")}${part}`;
    if (!this.#weight.matches(":focus"))
      this.#weight.value = Number(scene.weights[i].toPrecision(6));
  }

  #choose(index) {
    this.#chosen = index;
    this.scene.redraw();
  }

  #chooseNext() {
    this.#choose((this.#chosen + 1) % this.scene.shares.length);
    this.knob.focus({ preventScroll: true });
  }

  /** Replace the chosen point by `point` (x, y, weight), or by nothing. */
  #replace(point) {
    const { added, removed, keptRows, data } = this.scene;
    const own = this.#chosen - keptRows.length;
    if (own < 0 && Math.max(removed.length, added.length) >= data.maxEdits) {
      this.#status.textContent = `A scene holds up to ${data.maxEdits} changed points.`;
      return;
    }
    if (own < 0) removed.push(keptRows[this.#chosen]);
    else added.splice(own, 1);
    if (point) added.push(point);
    this.#chosen = point ? this.scene.shares.length - 1 : -1;
    this.scene.pointsChanged();
  }

  /** A pixel in data units, to about a hundredth of a pixel, which keeps links short. */
  #position(pixel) {
    const { plot } = this;
    const [x, y] = plot.place(pixel);
    const tidy = (value, scale) => {
      const power = 10 ** Math.ceil(Math.log10(100 * scale));
      return Math.round(value * power) / power;
    };
    return [tidy(x, plot.xScale), tidy(y, plot.yScale)];
  }

  #move(dx, dy) {
    const [{ dots }, i] = [this.plot, this.#chosen];
    const pixel = nudged([dots.xs[i], dots.ys[i]], dx, dy, this.plot);
    this.#replace([...this.#position(pixel), this.scene.weights[i]]);
  }

  #add(pixel) {
    const { scene } = this;
    if (this.add.disabled) return;
    this.#chosen = scene.shares.length;
    const weight = scene.data.weights ? scene.totalWeight / this.#chosen : 1;
    scene.added.push([...this.#position(pixel), weight]);
    scene.pointsChanged();
    scene.commit();
    this.knob.focus({ preventScroll: true });
  }

  #othersCount() {
    const counts = this.scene.weights.some((weight, i) => weight > 0 && i !== this.#chosen);
    if (!counts) this.#status.textContent = "At least one point must count.";
    return counts;
  }

  #reweigh() {
    const weight = this.#weight.valueAsNumber;
    if (!(weight >= 0 && weight <= 1e12)) {
      this.#status.textContent = "A weight is a number from 0 to 1e12.";
    } else if (weight > 0 || this.#othersCount()) {
      this.#replace([...this.scene.columns.map((column) => column[this.#chosen]), weight]);
      this.scene.commit();
    }
  }

  #remove() {
    if (!this.#othersCount()) return;
    this.#replace(null);
    this.scene.commit();
    this.add.focus({ preventScroll: true });
  }
}
