// The canvas of the Lines and planes page. Dragging never waits for Python: it hears on release.

import { html } from "../shared/dom.js";
import { Cards, notesView } from "./cards.js";
import { DualPlane } from "./dual.js";
import { Scene } from "./scene.js";
import { Slice } from "./slice.js";
import { Space } from "./space.js";

export default function start(root, host) {
  const scene = new Scene(host);
  let built = null;

  function build(data) {
    const pictures = [data.view === "planes" ? new Space(scene) : new Slice(scene)];
    if (scene.reference.length === 3 && !data.thresholds) pictures.push(new DualPlane(scene));
    const [cards, notes] = [new Cards(scene), notesView(scene)];
    scene.views = [cards, ...pictures, notes, { update: () => host.watch?.(scene) }]; // for a task's check
    const parts = [cards.readout, ...[cards, ...pictures, notes].map(({ node }) => node)];
    const grid = html("div", { class: `layout ${data.view} of-${pictures.length}` }, ...parts);
    const focused = root.getRootNode().activeElement?.getAttribute("aria-label");
    scene.building = true; // losing the focus now is not the user leaving a box
    root.replaceChildren(grid);
    scene.building = false;
    pictures[0].frame?.();
    scene.redraw(true);
    if (scene.wantedCount === data.models.length) {
      scene.wantedCount = null;
      cards.focusEnd();
      root.getRootNode().activeElement?.select?.();
    } else if (focused) {
      root.querySelector(`[aria-label="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    }
  }

  return (data, fresh) => {
    scene.receive(data, fresh);
    const { gaussian, standardised } = data.settings;
    const layout = JSON.stringify([data.framing, data.models, gaussian, standardised]);
    if (layout !== built) build(data);
    else scene.redraw(true);
    built = layout;
  };
}
