// What pointer and keys do on a map. `actions` has point(item, view) and select(rows).

import { ARROWS, draggable } from "../shared/drag.js";
import { argmin, between, gap } from "../shared/vectors.js";

const SHORTEST_DRAG = 6; // pixels; anything shorter is a click
const AROUND = 30; // how many items the space bar selects

/** Whether (x, y) lies inside the polygon, by the even-odd rule. */
function encloses(corners, x, y) {
  let inside = false;
  let [ax, ay] = corners.at(-1);
  for (const [bx, by] of corners) {
    if (ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay)) inside = !inside;
    ax = bx;
    ay = by;
  }
  return inside;
}

export function followPointer(view, state, actions) {
  const { area, items } = view;
  let drag = null;
  const onButton = (event) => event.target.closest("button");

  area.addEventListener("pointermove", (event) => {
    if (drag || event.pointerType === "touch") return;
    actions.point(onButton(event) ? -1 : view.itemAt(event), view);
  });
  area.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") actions.point(-1, view);
  });

  function click(event) {
    const item = view.itemAt(event);
    // A finger cannot hover, so its first tap shows the item and the second selects it.
    if (item >= 0 && item === state.current) actions.select([item]);
    else if (item < 0 && items.selected.size) actions.select([]);
    actions.point(item, view);
  }

  // Two fingers pinch and pan. The drag that the first of them began is dropped.
  const fingers = new Map();
  area.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch" && !onButton(event)) {
      fingers.set(event.pointerId, view.pointer(event));
    }
  });
  for (const type of ["pointerup", "pointercancel"]) {
    area.addEventListener(type, (event) => fingers.delete(event.pointerId));
  }
  area.addEventListener("pointermove", (event) => {
    if (!fingers.has(event.pointerId)) return;
    const [from, to] = [fingers.get(event.pointerId), view.pointer(event)];
    fingers.set(event.pointerId, to);
    if (fingers.size !== 2) return;
    const [, other] = [...fingers].find(([id]) => id !== event.pointerId);
    const [before, after] = [gap(from, other), gap(to, other)];
    view.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
    view.zoom(after / (before || after), between(to, other, 0.5));
  });

  draggable(area, {
    start(event) {
      if (event.type === "keydown" || onButton(event)) return false;
      if (fingers.size > 1) {
        drag = null;
        view.showLasso([]);
        return false;
      }
      drag = { corners: [view.pointer(event)], length: 0, pans: state.pans || event.shiftKey };
    },
    move(dx, dy, event) {
      if (!drag) return;
      drag.length += Math.hypot(dx, dy);
      if (drag.length < SHORTEST_DRAG) return;
      actions.point(-1, view);
      if (drag.pans) return view.pan(dx, dy);
      drag.corners.push(view.pointer(event));
      view.showLasso(drag.corners);
    },
    end(event) {
      if (!drag) return;
      const { corners, length, pans } = drag;
      drag = null;
      view.showLasso([]);
      if (length < SHORTEST_DRAG) return click(event);
      const { xs, ys } = view.dots;
      if (!pans) actions.select(items.matching((i) => encloses(corners, xs[i], ys[i])));
    },
  });
}

export function followKeys(view, state, actions) {
  const { area, items } = view;
  const offset = (item, [x, y]) => [view.dots.xs[item] - x, view.dots.ys[item] - y];
  const here = () =>
    state.current < 0 ? [view.width / 2, view.height / 2] : view.pixel(state.current);

  /** Go to the item that is nearest to a spot `stride` pixels ahead. */
  function step([ux, uy], stride) {
    const from = here();
    const next = argmin(items.matching(), (item) => {
      const [dx, dy] = offset(item, from);
      const ahead = state.current < 0 || dx * ux + dy * uy > 0.01;
      return ahead ? Math.hypot(dx - stride * ux, dy - stride * uy) : Infinity;
    });
    if (next < 0) return;
    const [x, y] = view.pixel(next);
    if (x < 0 || y < 0 || x > view.width || y > view.height) {
      view.pan(view.width / 2 - x, view.height / 2 - y);
    }
    actions.point(next, view);
  }

  function selectAround() {
    const from = here();
    const distance = (item) => Math.hypot(...offset(item, from));
    const ranked = items.matching().sort((a, b) => distance(a) - distance(b));
    actions.select(ranked.slice(0, AROUND));
  }

  const commands = {
    Enter: () => state.current >= 0 && actions.select([state.current]),
    " ": selectAround,
    Escape: () => actions.select([]),
    "+": () => view.zoom(1.4, here()),
    "=": () => view.zoom(1.4, here()),
    "-": () => view.zoom(1 / 1.4, here()),
    0: () => view.home(),
  };
  area.addEventListener("keydown", (event) => {
    if (event.target !== area || event.ctrlKey || event.metaKey || event.altKey) return;
    if (ARROWS[event.key]) step(ARROWS[event.key], event.shiftKey ? 40 : 4);
    else if (commands[event.key]) commands[event.key]();
    else return;
    event.preventDefault();
  });
  area.addEventListener("blur", () => actions.point(-1, view));
}
