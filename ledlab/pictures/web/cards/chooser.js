// Choosing a label: type to narrow the classes, or to name a new one. Only Enter or a click decides.

import { button, html } from "../shared/dom.js";

const MOST_OFFERED = 24;

/** Open it below the row of buttons that holds `opener`. */
export function labelChooser(opener, classes, choose) {
  const field = html("input", {
    type: "text",
    placeholder: classes.length ? "Find a class, or name a new one" : "Name a class",
    "aria-label": "Label",
    autocomplete: "off",
    class: "tool",
    oninput: narrow,
  });
  const offers = html("div", { class: "actions" });
  const node = html("div", { class: "chooser" }, field, offers);
  node.close = () => {
    node.remove();
    opener.setAttribute("aria-expanded", false);
  };

  function offer(title, label) {
    return button(title, () => {
      node.close();
      opener.focus({ preventScroll: true });
      choose(label);
    });
  }

  function narrow() {
    const typed = field.value.trim();
    const isTyped = (name) => name.toLowerCase() === typed.toLowerCase();
    const found = classes.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
    found.sort((a, b) => isTyped(b) - isTyped(a));
    const buttons = found.slice(0, MOST_OFFERED).map((name) => offer(name, name));
    if (typed && !found.some(isTyped)) buttons.push(offer(`New class “${typed}”`, typed));
    if (typed) buttons[0].classList.add("primary");
    const more = found.length - MOST_OFFERED;
    offers.replaceChildren(...buttons, more > 0 ? html("small", {}, `and ${more} more`) : "");
  }

  node.addEventListener("keydown", (event) => {
    const stops = [field, ...offers.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Escape") {
      node.close();
      opener.focus();
    } else if (event.key === "Enter" && event.target === field && !event.isComposing) {
      offers.querySelector(".primary")?.click();
    } else return;
    event.preventDefault();
  });
  narrow();
  opener.setAttribute("aria-expanded", true);
  opener.parentElement.after(node);
  field.focus({ preventScroll: true });
  node.scrollIntoView({ block: "nearest" });
}
