// A list of cases to decide. A case is one item, or a group of copies side by side.

import { button, html, whenChanged } from "../shared/dom.js";
import { labelChooser } from "./chooser.js";

const SHORTEST_GAP = 350; // milliseconds between two clicks that are meant as two
const LONGEST_WAIT = 3000; // for the server's answer, before another decision is taken

export default function start(root, { send, savePicture }) {
  savePicture(null);
  let [classes, shortcuts, lastClick, waitingSince] = [[], new Map(), -Infinity, -Infinity];
  let hasTurned = false;

  /** One decision at a time: the next case takes the place of this one, under the same pointer. */
  function decide(type, fields) {
    if (performance.now() - waitingSince < LONGEST_WAIT) return;
    waitingSince = performance.now();
    hasTurned = type === "Turned";
    root.setAttribute("aria-busy", true);
    send(type, fields);
  }

  function action({ title, message, fields, key, primary, asksLabel }, hasKeys) {
    const node = button(title, click, { class: primary ? "tool primary" : "tool" });
    function click(event) {
      if (event.detail > 1 || event.timeStamp - lastClick < SHORTEST_GAP) return;
      if (!asksLabel) lastClick = event.timeStamp;
      press();
    }
    function press() {
      if (!asksLabel) return decide(message, fields);
      const wasOpen = node.getAttribute("aria-expanded") === "true";
      root.querySelector(".chooser")?.close();
      if (!wasOpen) labelChooser(node, classes, (label) => decide(message, { ...fields, label }));
    }
    if (key && hasKeys) {
      node.setAttribute("aria-keyshortcuts", key);
      node.append(html("kbd", { "aria-hidden": true }, key));
      shortcuts.set(key, press);
    }
    return node;
  }

  function card({ item, label, caption, pieces, image, isCut, actions }, hasKeys) {
    const opener = (look, child) => button(child, () => send("Enlarged", { item }), look);
    const text = pieces.map(([piece, differs]) => (differs ? html("mark", {}, piece) : piece));
    const details = html(
      "div",
      {},
      label ? html("bdi", { class: "label" }, label) : "",
      opener({ class: "link id", title: "Show this item" }, item),
      caption ? html("small", {}, caption) : "",
      html("p", { dir: "auto" }, ...text, isCut ? opener({ class: "link" }, "Read it all") : ""),
    );
    const photo = image && html("img", { src: image, alt: `Show ${item} large` });
    return html(
      "div",
      { class: "card" },
      html("div", { class: "item" }, photo ? opener({ class: "photo" }, photo) : "", details),
      bar(actions, hasKeys),
    );
  }

  const bar = (actions, hasKeys) =>
    html("div", { class: "actions" }, ...actions.map((each) => action(each, hasKeys)));

  function section({ heading, cards, evidence, actions }, place) {
    const grid = (items, hasKeys) =>
      html("div", { class: "cards" }, ...items.map((each) => card(each, hasKeys)));
    const summary = html("summary", {}, "Its nearest labelled items");
    return html(
      "article",
      { role: "listitem" },
      heading ? html("h3", {}, heading) : "",
      grid(cards, place === 0),
      bar(actions, place === 0),
      evidence.length ? html("details", {}, summary, grid(evidence, false)) : "",
    );
  }

  function onKey(event) {
    if (!root.isConnected) return removeEventListener("keydown", onKey);
    // Keys belong to the field or dialog that has the focus.
    const isElsewhere = (node) =>
      node.matches?.("input:not([type=checkbox]), textarea, select, [role=dialog], .chooser");
    const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
    if (isPlain && root.checkVisibility() && !event.composedPath().some(isElsewhere)) {
      const press = shortcuts.get(event.key.toUpperCase());
      if (press) event.preventDefault();
      press?.();
    }
  }
  addEventListener("keydown", onKey);

  const [header, list] = [html("header"), html("div", { class: "list", role: "list" })];
  root.append(header, list);
  const draw = whenChanged((data) => {
    const hadFocus = root.contains(root.getRootNode().activeElement);
    [classes, shortcuts] = [data.classes, new Map()];
    header.replaceChildren(html("span", { role: "status" }, data.status), bar(data.actions, true));
    list.replaceChildren(...data.cases.map(section), html("footer", {}, bar(data.more)));
    list.style.setProperty("--beside", `${data.beside}px`);
    if (hasTurned) list.scrollTop = 0;
    if (hadFocus) list.querySelector(".actions button")?.focus({ preventScroll: true });
  });
  return (data) => {
    waitingSince = -Infinity;
    root.removeAttribute("aria-busy");
    draw(data);
  };
}
