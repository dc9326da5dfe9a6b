// The map of tracks: landmarks to drag, and the nearest tracks following them live.

import { html, theme } from "../shared/dom.js";
import { Plot } from "../shared/plot.js";
import { Backdrop } from "./backdrop.js";
import { TrackSet, nearest } from "./distances.js";
import { boldTrack, drawAllTracks, pixelsOf, reachCircles, sightLines } from "./drawing.js";
import { Globe, PLANE } from "./globe.js";
import { Landmarks } from "./landmarks.js";
import { Ranking } from "./ranking.js";

const CLICK_REACH = 10; // pixels
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

class TrackMap {
  data = {};
  pointedAt = -1;
  plot = new Plot(() => this.draw()).navigable();
  tip = html("div", { class: "tip one-line" });
  landmarks = new Landmarks(this.plot, {
    moved: () => this.rank(),
    released: () => this.send("Moved", { landmarks: this.landmarks.places }),
  });
  ranking = new Ranking({
    pick: (track) => this.pick(track),
    point: (track) => this.point(track),
  });

  constructor(root, send) {
    this.send = send;
    const { plot } = this;
    plot.area.append(this.tip);
    const map = html("div", {}, this.landmarks.tools, plot.node);
    root.append(html("div", { class: "panels" }, map, this.ranking.node));
    plot.onClick((event) => {
      if (this.landmarks.placing || event.shiftKey) this.landmarks.place(plot.pointer(event));
      else this.pick(this.trackAt(event));
    });
    plot.overlay.addEventListener("pointermove", (event) => {
      this.point(this.landmarks.placing ? -1 : this.trackAt(event));
    });
    plot.overlay.addEventListener("pointerleave", () => this.point(-1));
  }

  update(data, fresh) {
    const last = this.data;
    Object.assign(this, { data, pointedAt: -1 });
    const newSource = data.source !== last.source;
    if (newSource) {
      this.projection = data.globe ? new Globe(data.globe) : PLANE;
      this.backdrop = data.globe && new Backdrop(this.projection, data.coast);
      this.plot.node.classList.toggle("geographic", Boolean(data.globe));
    }
    const newTracks = !same(data.rows, last.rows) || newSource;
    if (newTracks || !same(data.tracks, last.tracks)) this.tracks = new TrackSet(data.tracks);
    if (fresh) this.landmarks.reset(data.landmarks, this.projection, data.mostLandmarks);
    if (fresh || newTracks || data.query !== last.query) this.query = data.query;
    this.ranking.showLegend(data.classes, data.palette);
    this.rank();
    const recoloured = !same([data.shades, data.palette], [last.shades, last.palette]);
    if (fresh) this.plot.show(data.view);
    else if (newTracks || recoloured) this.plot.refresh();
    if (data.rows[data.query] !== last.rows?.[last.query]) this.bringQueryIntoView();
  }

  /** The first view leaves out stray tracks, and one of them may be asked about by name. */
  bringQueryIntoView() {
    const { plot } = this;
    if (!plot.width) return;
    const pixels = pixelsOf(plot, this.tracks, this.query);
    const [x, y] = pixels[0];
    if (!pixels.some(plot.shows)) plot.pan(plot.width / 2 - x, plot.height / 2 - y);
  }

  trackAt(event) {
    const { plot } = this;
    return this.tracks.trackNear(plot.place(plot.pointer(event)), CLICK_REACH / plot.xScale);
  }

  pick(track) {
    if (track < 0) return;
    Object.assign(this, { query: track, pointedAt: -1 });
    this.rank();
    this.send("Picked", { id: this.data.ids[track] });
  }

  point(track) {
    if (track === this.pointedAt) return;
    this.pointedAt = track;
    this.highlight();
  }

  colourOf = (track) => this.data.palette[this.data.shades?.[track] ?? 0];
  hitColourOf = (track) => (this.data.shades ? this.colourOf(track) : this.data.colour);

  rank() {
    const { data, query, landmarks } = this;
    const distances = this.tracks.distances(query, landmarks.points, data);
    // A large set arrives thinned, with Python's exact list for the scene at rest.
    const atRest = data.exact && query === data.query && same(landmarks.places, data.landmarks);
    this.hits = atRest ? data.exact : nearest(distances, query, data.listed);
    const approximate = data.exact && !atRest;
    this.ranking.show(query, this.hits, { ...data, colourOf: this.hitColourOf, approximate });
    this.highlight();
  }

  draw() {
    const context = this.plot.context();
    this.backdrop?.draw(context, this.plot, theme(this.plot.node));
    drawAllTracks(context, this.plot, this.tracks, this.colourOf, Boolean(this.data.shades));
    this.highlight();
  }

  highlight() {
    const { plot, tracks, data, landmarks, query, pointedAt, hits } = this;
    if (!plot.width) return;
    const bold = (track, style) => boldTrack(plot, tracks, track, style);
    const sight = (track, colour) =>
      data.form === "directed" ? [] : [sightLines(plot, tracks, track, landmarks, colour)];
    const parts = data.reach ? reachCircles(plot, landmarks, data.reach) : [];
    for (const [rank, { track }] of [...hits.entries()].reverse()) {
      const opacity = pointedAt < 0 ? 1 - (0.5 * rank) / hits.length : 0.45;
      parts.push(bold(track, { colour: this.hitColourOf(track), width: 2, opacity }));
    }
    parts.push(...sight(query, "currentColor"), bold(query, { colour: "currentColor", width: 3 }));
    if (pointedAt >= 0 && pointedAt !== query) {
      const colour = this.hitColourOf(pointedAt);
      parts.push(...sight(pointedAt, colour), bold(pointedAt, { colour, width: 3 }));
    }
    plot.overlay.replaceChildren(...parts);
    plot.area.classList.toggle("pointing", pointedAt >= 0);
    const about = [data.ids[pointedAt], data.labels[pointedAt]];
    this.tip.textContent = about.filter(Boolean).join(" · ");
    landmarks.draw();
  }
}

export default function start(root, { send }) {
  const map = new TrackMap(root, send);
  return (data, fresh) => map.update(data, fresh);
}
