// Small pieces that the views of this canvas share.

import { html, typeset } from "../shared/dom.js";
import { inside } from "../shared/drag.js";
import { plus } from "../shared/vectors.js";

export const pathOf = (points) => `M${points.map((p) => p.map((v) => v.toFixed(1))).join("L")}`;

/** `text`, underlined in the colour of its distance. */
export const key = (colour, text) =>
  html("b", { class: "key", style: `--colour:${colour}` }, ...typeset(text));

/** A pixel moved by (dx, dy), but kept where it can be grabbed again. */
export const nudged = (pixel, dx, dy, picture) => inside(plus(pixel, [dx, dy]), picture, 6);
