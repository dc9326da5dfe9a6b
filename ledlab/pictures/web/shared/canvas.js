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
  let shown = null;

  function send(type, fields = {}) {
    // The clock keeps numbers rising when a page switch builds the canvas again.
    const number = Math.max(Date.now(), (outbox.at(-1)?.number ?? 0) + 1);
    const message = { number, revision: shown.revision, type, fields: structuredClone(fields) };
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
  // Streamlit does not always say when the theme changes, but this element's colour then does.
  const probe = parent.appendChild(html("i", { class: "theme-probe" }));
  probe.ontransitionend = () => shown && draw(shown.data, false);
  return (data, revision = "") => {
    const fresh = revision !== shown?.revision;
    shown = { data, revision };
    caption.replaceChildren(...typeset(data.caption ?? ""));
    draw(data, fresh);
  };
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
