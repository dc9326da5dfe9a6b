// Many points on a canvas, fast enough to recolour on every pointer move.

import { html, pageScale, rgbaOf } from "./dom.js";
import { argmin, clamp, range } from "./vectors.js";

const SMOOTH_UP_TO = 1500; // beyond this, a path a point is too slow

/** While a picture is being saved, `forSaving` takes the place of the screen's pixel ratio. */
export const resolution = { forSaving: null };

/** The columns (Float64Arrays) of an array that `pack` in packing.py has sent. */
export function unpack({ origin, scale, offsets }) {
  const text = atob(offsets);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const values = new Float32Array(bytes.buffer);
  const count = values.length / origin.length;
  return origin.map((centre, column) =>
    Float64Array.from(values.subarray(column * count, (column + 1) * count)).map(
      (v) => v * scale[column] + centre,
    ),
  );
}

/** A dot size, in pixels, that suits a cloud of `count` points. */
export const dotRadius = (count) => clamp(40 / Math.sqrt(count), 1, 4.5);

/** Size `canvas` to `width` × `height` CSS pixels, and return its cleared context. */
export function clearCanvas(
  canvas,
  width,
  height,
  ratio = resolution.forSaving ?? devicePixelRatio,
) {
  const [columns, rows] = [width, height].map((size) => Math.max(1, Math.round(size * ratio)));
  if (canvas.width !== columns || canvas.height !== rows) {
    Object.assign(canvas, { width: columns, height: rows });
  }
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/** Begin a path that is a circle, for the caller to fill or stroke. */
export function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Stroke a line through `pixels`, after giving the context `style`. */
export function strokeLine(context, pixels, style = {}) {
  Object.assign(context, style).beginPath();
  for (const [x, y] of pixels) context.lineTo(x, y);
  context.stroke();
}

/** Any CSS colour as one ImageData pixel. */
const pixelOf = (colour) => new Uint32Array(rgbaOf(colour).buffer)[0];

/** `place` the dots when they or the view move; `paint` them as often as you like. */
export class Dots {
  node = html("canvas", { class: "layer" });

  /**
   * `xs`, `ys`: pixels. `radius`: a number, or one a dot. Later dots cover earlier ones, unless
   * `depth` (one a dot, larger is nearer) says otherwise.
   */
  place(width, height, xs, ys, { radius = dotRadius(xs.length), depth = null } = {}) {
    const scale = pageScale();
    const radiusOf = typeof radius === "number" ? () => scale * radius : (i) => scale * radius[i];
    Object.assign(this, { width, height, xs, ys, radiusOf, depth });
    if (xs.length > SMOOTH_UP_TO && !resolution.forSaving) return this.#findOwners();
    this.owners = null;
    this.order = range(xs.length);
    if (depth) this.order.sort((i, j) => depth[i] - depth[j]);
  }

  /** Dot i gets the CSS colour `palette[shades[i]]`, or `palette[0]` if there are no shades. */
  paint(palette, shades = null) {
    if (this.owners) return this.#paintPixels(palette.map(pixelOf), shades);
    const context = clearCanvas(this.node, this.width, this.height);
    for (const i of this.order) {
      context.fillStyle = palette[shades ? shades[i] : 0];
      circle(context, this.xs[i], this.ys[i], this.radiusOf(i));
      context.fill();
    }
  }

  /** Among `rows`, the dot nearest to a pixel and within `reach` of it, or -1. */
  nearest([x, y], reach = 12, rows = this.xs.keys()) {
    return argmin(rows, (i) => (this.xs[i] - x) ** 2 + (this.ys[i] - y) ** 2, reach ** 2);
  }

  /** Which dot shows at each pixel. Painting is then one look-up a pixel. */
  #findOwners() {
    const { xs, ys, depth } = this;
    const [width, height] = [this.width, this.height].map((size) => Math.max(1, Math.round(size)));
    if (this.image?.width !== width || this.image?.height !== height) {
      this.image = new ImageData(width, height);
      this.buffer = new Int32Array(width * height);
    }
    const owners = this.buffer.fill(-1);
    this.owners = owners;
    for (let i = 0; i < xs.length; i++) {
      const x = xs[i] - 0.5;
      const y = ys[i] - 0.5;
      const radius = Math.max(this.radiusOf(i), 0.75);
      const right = Math.min(width - 1, x + radius);
      const bottom = Math.min(height - 1, y + radius);
      for (let row = Math.max(0, Math.ceil(y - radius)); row <= bottom; row++) {
        for (let column = Math.max(0, Math.ceil(x - radius)); column <= right; column++) {
          if ((column - x) ** 2 + (row - y) ** 2 > radius * radius) continue;
          const at = row * width + column;
          if (!depth || owners[at] < 0 || depth[i] > depth[owners[at]]) owners[at] = i;
        }
      }
    }
  }

  #paintPixels(colours, shades) {
    const { owners, image } = this;
    const [palette, target] = [Uint32Array.from(colours), new Uint32Array(image.data.buffer)];
    for (let at = 0; at < owners.length; at++) {
      const owner = owners[at];
      target[at] = owner < 0 ? 0 : palette[shades ? shades[owner] : 0];
    }
    clearCanvas(this.node, image.width, image.height, 1).putImageData(image, 0, 0);
  }
}
