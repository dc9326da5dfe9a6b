// The photos of the brightness scene. Each arrives as its grey pixels, one byte each.

import { html } from "../shared/dom.js";
import { clamp } from "../shared/vectors.js";

/** A photo that can be redrawn brighter or darker. `draw` returns its grey histogram. */
export function photoView({ width, height, pixels }, description, binCount) {
  const greys = Uint8Array.from(atob(pixels), (letter) => letter.charCodeAt(0));
  const node = html("canvas", { width, height, role: "img", "aria-label": description });
  const image = new ImageData(width, height);
  let last = { shift: null };

  function draw(shift) {
    if (shift === last.shift) return last.counts;
    const counts = Array(binCount).fill(0);
    image.data.fill(255);
    greys.forEach((original, pixel) => {
      const grey = clamp(original + shift, 0, 255);
      image.data.fill(grey, 4 * pixel, 4 * pixel + 3);
      counts[Math.floor((grey * binCount) / 256)] += 1;
    });
    node.getContext("2d").putImageData(image, 0, 0);
    last = { shift, counts };
    return counts;
  }
  return { node, draw };
}

export function brightnessControl(scene, limit, changed, done) {
  const input = html("input", { type: "range", min: -limit, max: limit, value: scene.brightness });
  input.addEventListener("input", () => {
    scene.brightness = input.valueAsNumber;
    changed();
  });
  input.addEventListener("change", done);
  return html("label", { class: "controls" }, "Brightness of y", input);
}

/** Paint each bin of the drawn chain in the grey that it counts. */
export function shadeBins(bins) {
  for (const [index, bin] of bins.entries()) {
    const lightness = (100 * (index + 0.5)) / bins.length;
    bin.style.background = `hsl(0 0% ${lightness}%)`;
    bin.style.color = lightness < 50 ? "white" : "black";
  }
}
