// Topics as a list of buttons: each with its colour, its size as a bar, and what is typical of it.

import { button, html, whenChanged } from "../shared/dom.js";

export default function start(root, { send, savePicture }) {
  savePicture(null);
  const list = root.appendChild(html("div", { class: "list" }));
  list.addEventListener("keydown", (event) => {
    const side = { ArrowDown: "nextSibling", ArrowUp: "previousSibling" }[event.key];
    if (!side) return;
    event.target[side]?.focus();
    event.preventDefault();
  });

  function line({ name, colour, figure, bar, example, photos }) {
    const thumbnails = photos.map((src) => html("img", { src, alt: "" }));
    const parts = [
      html("strong", { dir: "auto" }, name),
      html("span", {}, figure),
      html("small", { class: "one-line", dir: "auto" }, ...thumbnails, example),
    ];
    const style = `--colour: ${colour}; --bar: ${100 * bar}%`;
    return button(parts, () => send("TopicOpened", { name }), { class: "topic", style });
  }

  return whenChanged((data) => {
    list.style.setProperty("--beside", `${data.beside}px`);
    list.replaceChildren(...data.lines.map(line));
  });
}
