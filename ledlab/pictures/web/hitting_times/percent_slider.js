// A control for one entry of a row of per cents: a bar of a histogram, or an arrow of the chain.

import { set } from "../shared/dom.js";
import { draggable } from "../shared/drag.js";
import { clamp } from "../shared/vectors.js";
import { normalised, withPercent } from "./maths.js";

/**
 * Dragging `node` up raises entry `index` of `read()`, and `write` gets the new row.
 * The other entries are scaled from where the drag began, so that dragging back restores them.
 */
export function percentSlider(node, { read, write, done, index, barred, pixelsPerPercent }) {
  let before, value;
  set(node, { role: "slider", tabindex: 0, "aria-valuemin": 0, "aria-valuemax": 100 });
  draggable(node, {
    start() {
      before = read();
      value = Math.round(100 * normalised(before)[index]);
    },
    move(dx, dy, event) {
      const keyStep = Math.sign(dx - dy) * (event.shiftKey ? 10 : 1);
      if (event.key) value = clamp(value + keyStep, 0, 100);
      else value -= dy / pixelsPerPercent();
      write(withPercent(before, index, value, barred));
    },
    end: done,
  });
}
