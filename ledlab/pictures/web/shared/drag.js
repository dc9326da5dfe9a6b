// One way to move things, for mouse, touch and keyboard alike.

import { html, labelled } from "./dom.js";
import { clamp } from "./vectors.js";

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * Call `move(dx, dy, event)` in screen pixels while `node` is dragged or its arrow keys are held
 * (Shift for larger steps), and `end(event)` on release. `start(event)` may return false to leave
 * the event alone.
 */
export function draggable(node, { start = () => true, move, end = () => {} }) {
  let last = null;
  let keysMoved = false;

  // Browsers ignore `touch-action` on SVG shapes, and would take the gesture over to scroll.
  const holdPage = (event) => last && event.cancelable && event.preventDefault();
  node.addEventListener("touchmove", holdPage, { passive: false });
  Object.assign(node.style, { userSelect: "none", webkitUserSelect: "none" });

  node.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || start(event) === false) return;
    event.stopPropagation();
    node.setPointerCapture(event.pointerId);
    last = event;
    // A touch stays with the shape that it began on, even after a redraw has removed that shape.
    event.target.addEventListener("touchmove", holdPage, { passive: false });
  });
  node.addEventListener("pointermove", (event) => {
    if (last?.pointerId !== event.pointerId) return;
    move(event.clientX - last.clientX, event.clientY - last.clientY, event);
    last = event;
  });
  node.addEventListener("lostpointercapture", (event) => {
    if (last?.pointerId !== event.pointerId) return;
    last = null;
    end(event);
  });

  node.addEventListener("keydown", (event) => {
    const direction = ARROWS[event.key];
    if (!direction || event.target !== node) return;
    if (!keysMoved && start(event) === false) return;
    event.preventDefault();
    keysMoved = true;
    const step = event.shiftKey ? 20 : 4;
    move(direction[0] * step, direction[1] * step, event);
  });
  for (const type of ["keyup", "blur"]) {
    node.addEventListener(type, (event) => {
      if (!keysMoved) return;
      keysMoved = false;
      end(event);
    });
  }
}

/** A knob that is `draggable` with `gestures`. `kind` adds to its class. */
export function handle(label, kind, gestures) {
  const node = html("button", { class: `handle ${kind}`, ...labelled(label) });
  draggable(node, gestures);
  return node;
}

/** A pixel, kept `edge` pixels inside a picture, where it can be grabbed again. */
export function inside([x, y], { width, height }, edge = 0) {
  return [clamp(x, edge, width - edge), clamp(y, edge, height - edge)];
}

/** Where a pointer event is, in pixels from the top left corner of `node`. */
export function pointerIn(node, event) {
  const { left, top } = node.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}
