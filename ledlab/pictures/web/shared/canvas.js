// The entry of every canvas, in the app and in an offline file. canvas_host.py is the other end.
//
// A canvas's main.js exports `start(root, host)`. It is called once, and returns `draw(data, fresh)`.
// `fresh` is true at first and whenever Python has replaced what the user edits. Only then may the
// canvas take positions from `data`, or a handle would snap back in the middle of a drag.

import { html, typeset } from "./dom.js";
import { saveButtons } from "./picture/save.js";

// Streamlit passes on only a component's latest value, so each repeats the messages before it.
const REPEATED = 8;

/**
 * Start a canvas inside `parent`, and return `show(data, revision)`. `post(outbox)` carries its
 * messages to Python. Without `post`, `host.live` is false and `host.send` does nothing.
 *
 * Buttons beneath the canvas save it as a picture, less anything of the class "no-save". With
 * `host.savePicture(find)` they save the element `find()`; with `null` there are none.
 * `data.caption` names the settings behind the numbers, beside the buttons and in the saved picture.
 */
export function openCanvas(name, start, parent, post) {
  const root = parent.appendChild(html("div", { class: "canvas-root" }));
  let outbox = [];
  let shown = null; // the revision

  function send(type, fields = {}) {
    // The clock keeps numbers rising when a page switch builds the canvas again.
    const number = Math.max(Date.now(), (outbox.at(-1)?.number ?? 0) + 1);
    const message = { number, revision: shown, type, fields: structuredClone(fields) };
    outbox = [...outbox, message].slice(-REPEATED);
    post?.(outbox);
  }

  const caption = html("span", { class: "caption" });
  let buttons = parent.appendChild(saveButtons(() => root, name, caption));
  function savePicture(find, title = name) {
    const replaced = buttons;
    buttons = find ? saveButtons(find, title, caption) : html("div");
    replaced.replaceWith(buttons);
  }

  const draw = start(root, { send, savePicture, live: Boolean(post) });
  return (data, revision = "") => {
    const fresh = revision !== shown;
    shown = revision;
    caption.replaceChildren(...typeset(data.caption ?? ""));
    draw(data, fresh);
  };
}

/** A shadow root for a canvas, which keeps its `styles` apart from the page's. */
export function styledShadow(holder, styles) {
  const shadow = holder.attachShadow({ mode: "open" });
  shadow.append(html("style", {}, styles));
  return shadow;
}

/** `start` as a Streamlit component, which is called again whenever its data or the theme change. */
export function component(name, start) {
  const opened = new WeakMap();
  return ({ parentElement, data: envelope, setStateValue }) => {
    const canvas = opened.get(parentElement) ?? {};
    opened.set(parentElement, canvas);
    canvas.setStateValue = setStateValue;
    const post = (outbox) => canvas.setStateValue("outbox", outbox);
    canvas.show ??= openCanvas(name, start, parentElement, post);
    canvas.show(envelope.data, envelope.revision);
  };
}
