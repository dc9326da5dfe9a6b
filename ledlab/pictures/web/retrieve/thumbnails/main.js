// A strip of photos, of which one is chosen.

import { button, html } from "../../shared/dom.js";

export default function start(root, { send, savePicture }) {
  savePicture(null);
  const attributes = { class: "strip", role: "group", "aria-label": "Photos to search with" };
  const strip = root.appendChild(html("div", attributes));
  const thumbnail = ([row, name, image]) => {
    const look = { class: "photo", value: row, title: name };
    return button(html("img", { src: image, alt: name }), () => send("Chosen", { row }), look);
  };
  return ({ photos, chosen }, fresh) => {
    // Rebuilding only for new photos keeps the keyboard's place.
    if (fresh) strip.replaceChildren(...photos.map(thumbnail));
    for (const node of strip.children) node.ariaPressed = Number(node.value) === chosen;
  };
}
