// Changing the training data of a scene that learns: another label for an item, or a new item.

import { button, html } from "../shared/dom.js";

/** `relearn(changes)` puts new fields into the scene's `learning`, for Python to learn from. */
export function itemEditor(picture, learning, relearn) {
  const flips = html("div", { class: "controls" });
  const rows = picture.canAdd ? [flips, newItem(picture, learning, relearn)] : [flips];
  const summary = html("summary", {}, "Change the data, and learn again");
  let shown = null;
  function draw(query) {
    if (query === shown) return; // its buttons keep the focus while the steps play
    shown = query;
    const { name, label } = picture.items[query];
    const others = learning.flipped.filter(([item]) => item !== query);
    const buttons = picture.classes.map((title, to) =>
      button(title, () => relearn({ flipped: [...others, [query, to]] })),
    );
    buttons[label].disabled = true;
    flips.replaceChildren(`Label “${name}” as`, ...buttons);
  }
  return { node: html("details", { class: "editor no-save" }, summary, ...rows), draw };
}

function newItem({ bins, classes, items, mostWords }, learning, relearn) {
  const words = new Set();
  const add = (label) => {
    relearn({ added: [...learning.added, [[...words], label]], query: items.length });
  };
  const adders = classes.map((title, label) =>
    button(`Add to ${title}`, () => add(label), { disabled: "" }),
  );
  const toggles = bins.map(({ name }, word) =>
    button(name, () => {
      if (!words.delete(word)) words.add(word);
      for (const [index, toggle] of toggles.entries()) {
        toggle.setAttribute("aria-pressed", words.has(index));
        toggle.disabled = words.size === mostWords && !words.has(index);
      }
      for (const adder of adders) adder.disabled = !words.size;
    }),
  );
  const choices = html("div", { class: "choices" }, ...adders);
  return html("div", { class: "controls" }, "Write an ad:", ...toggles, choices);
}
