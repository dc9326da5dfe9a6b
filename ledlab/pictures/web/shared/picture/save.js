// The buttons that download a picture as SVG or PNG.

import { button, download, html, theme } from "../dom.js";
import { resolution } from "../dots.js";
import { snapshot } from "./snapshot.js";

const SLIDE_WIDTH = 2400; // pixels
const MOST_PIXELS = 16e6; // what Safari allows a canvas

const nextFrame = () => new Promise(requestAnimationFrame);

/** Buttons that save the element `picture()` above its `caption`, in a file called `name`. */
export function saveButtons(picture, name, caption) {
  const row = html("div", { class: "save" }, caption, "Save picture:");
  for (const [format, encode] of Object.entries({ SVG: asSvg, PNG: asPng })) {
    const save = async () => {
      const file = await encode(await sharpSnapshot(picture(), theme(row).background, caption));
      download(file, `${name.replace(/\W+|_/g, "-")}.${format.toLowerCase()}`);
    };
    const label = `Save the picture as ${format}`;
    row.append(button(format, save, { class: "link", "aria-label": label }));
  }
  return row;
}

/** Bitmaps are painted again more finely. Every canvas does so when its width changes. */
async function sharpSnapshot(node, background, caption) {
  if (!node.querySelector("canvas")) return snapshot(node, background, caption);
  resolution.forSaving = 3;
  node.style.marginRight = "1px";
  try {
    await nextFrame().then(nextFrame);
    return snapshot(node, background, caption);
  } finally {
    resolution.forSaving = null;
    node.style.marginRight = "";
  }
}

function asSvg(drawing) {
  return new Blob([new XMLSerializer().serializeToString(drawing)], { type: "image/svg+xml" });
}

async function asPng(drawing) {
  const image = html("img", { src: URL.createObjectURL(asSvg(drawing)) });
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(Math.max(2, SLIDE_WIDTH / width), Math.sqrt(MOST_PIXELS / width / height));
  const size = { width: Math.round(width * scale), height: Math.round(height * scale) };
  const canvas = html("canvas", size);
  canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
