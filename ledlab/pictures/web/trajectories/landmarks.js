// The landmarks' handles, and the buttons that add and delete them.

import { button, html, put } from "../shared/dom.js";
import { handle, inside } from "../shared/drag.js";
import { plus } from "../shared/vectors.js";

const CROWDED = 20; // with more landmarks than this, handles shrink

/** `moved()` is called on every change, and `released()` when one is complete. */
export class Landmarks {
  places = []; // as the scene has them: degrees, or x and y
  points = []; // on the map
  active = -1;
  #layer = html("div", { class: "landmarks" });
  #add = button("Add landmark", (event) => {
    const byKeyboard = event.detail === 0;
    if (byKeyboard) this.place([this.plot.width / 2, this.plot.height / 2]);
    else this.placing = !this.placing;
  });
  #delete = button("Delete landmark", () => this.#remove(this.active));
  tools = html("div", { class: "tools" }, this.#add, this.#delete);

  constructor(plot, { moved, released }) {
    Object.assign(this, { plot, moved, released });
    plot.area.append(this.#layer);
  }

  /** Whether the next click on the map places a landmark. */
  get placing() {
    return this.#add.getAttribute("aria-pressed") === "true";
  }

  set placing(on) {
    this.#add.setAttribute("aria-pressed", on);
    this.#add.textContent = on ? "Now click the map" : "Add landmark";
    this.plot.area.classList.toggle("placing", on);
  }

  reset(places, projection, most) {
    Object.assign(this, { places: [...places], projection, most, active: -1, placing: false });
    this.points = places.map((place) => projection.toMap(place));
    this.#layer.replaceChildren(...places.map(() => this.#handle()));
  }

  place(pixel) {
    if (this.places.length >= this.most) return;
    this.placing = false;
    this.#layer.append(this.#handle());
    this.#put(this.places.length, pixel);
    this.#layer.lastChild.focus({ preventScroll: true });
    this.released();
  }

  draw() {
    this.#layer.classList.toggle("crowded", this.places.length > CROWDED);
    [...this.#layer.children].forEach((node, i) => {
      put(node, this.plot.pixel(this.points[i]));
      node.setAttribute("aria-label", `Landmark ${i + 1}`);
      node.title = this.projection.describe(this.places[i]);
      node.classList.toggle("active", i === this.active);
    });
    this.#add.disabled = this.places.length >= this.most;
    this.#delete.disabled = this.active < 0 || this.places.length < 2;
  }

  #handle() {
    const index = () => [...this.#layer.children].indexOf(node);
    const activate = () => {
      this.active = index();
      this.moved();
    };
    const move = (dx, dy) => {
      const pixel = plus(this.plot.pixel(this.points[index()]), [dx, dy]);
      this.#put(index(), inside(pixel, this.plot));
    };
    const node = handle("Landmark", "", { start: activate, move, end: this.released });
    node.addEventListener("focus", activate);
    node.addEventListener("keydown", ({ key }) => {
      if (key === "Delete" || key === "Backspace") this.#remove(index());
    });
    return node;
  }

  #put(index, pixel) {
    // By way of the scene's rounded position, so that Python measures from the very same place.
    this.places[index] = this.projection.fromMap(this.plot.place(pixel));
    this.points[index] = this.projection.toMap(this.places[index]);
    this.moved();
  }

  #remove(index) {
    if (this.places.length < 2) return;
    this.places.splice(index, 1);
    this.points.splice(index, 1);
    this.#layer.children[index].remove();
    this.active = Math.min(index, this.places.length - 1);
    this.#layer.children[this.active].focus({ preventScroll: true });
    this.moved();
    this.released();
  }
}
