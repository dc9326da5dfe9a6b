// Building elements. Text only ever enters as text nodes, so users' labels stay literal.

/** Set attributes. One that is a function, such as `onclick`, listens for its event. */
export function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  return node;
}

function fill(node, attributes, children) {
  node.append(...children);
  return set(node, attributes);
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** `label` is a child or a list of them. It looks like a tool, unless it is given another class. */
export function button(label, onclick, attributes = {}) {
  return html("button", { class: "tool", onclick, ...attributes }, ...[label].flat());
}

/** The attributes that explain a symbol, in a tooltip and to a screen reader. */
export const labelled = (label) => ({ title: label, "aria-label": label });

/** The attributes that call `enter` when the pointer or the focus comes, and `leave` when it goes. */
export function pointing(enter, leave) {
  // A finger leaves as soon as it lifts, so what it has tapped lasts until the focus moves on.
  const onpointerleave = (event) => event.pointerType === "touch" || leave();
  return { onpointerenter: enter, onfocus: enter, onpointerleave, onblur: () => leave() };
}

/** A number that keeps its name in the page. */
export const figure = (name, text, tag = "b") => html(tag, { "data-figure": name }, text);

export const spot = (colour) => html("i", { class: "spot", style: `--colour: ${colour}` });

export function legend(names, colours) {
  const entry = (name, i) => html("span", {}, spot(colours[i]), html("bdi", {}, name));
  return html("p", { class: "legend" }, ...names.map(entry));
}

/** Place an absolutely positioned element, in pixels. */
export function put(node, [x, y]) {
  Object.assign(node.style, { left: `${x}px`, top: `${y}px` });
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `draw`, but only for data unlike the last: a rerun must not take away the user's place. */
export function whenChanged(draw) {
  let drawn;
  return (data) => {
    const text = JSON.stringify(data);
    if (text !== drawn) draw(data);
    drawn = text;
  };
}

/** Call `redraw` when the size of `node`, the theme or the page's scale changes. */
export function whenRestyled(node, redraw) {
  new ResizeObserver(() => redraw()).observe(node);
  // No host reliably announces a new theme, but the end of a transition does.
  node.style.transition = "color 1ms, font-size 1ms";
  node.addEventListener("transitionend", ({ target }) => target === node && redraw());
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Call `advance(milliseconds)` on each frame while `node` is in the page. Returns a way to stop. */
export function animate(node, advance) {
  let before = null;
  let request = requestAnimationFrame(function frame(now) {
    if (!node.isConnected) return;
    request = requestAnimationFrame(frame);
    advance(Math.min(now - (before ?? now), 200)); // a hidden tab goes on where it was
    before = now;
  });
  return () => cancelAnimationFrame(request);
}

/** `text` as children for an element, with each "d_Q" typeset. */
export function typeset(text) {
  return text.split(/(?<=\bd)_(Q)/).map((part, i) => (i % 2 ? html("sub", {}, part) : part));
}

/** How much larger than usual the page is, as when presenting. What is sized in rem follows it. */
export function pageScale() {
  const style = getComputedStyle(document.documentElement);
  return Number(style.getPropertyValue("--ledlab-scale")) || 1;
}

/** The current theme's colours. A canvas cannot use CSS variables, so it reads them each draw. */
export function theme(node) {
  const style = getComputedStyle(node);
  const read = (name) => style.getPropertyValue(`--st-${name}`).trim();
  return { text: read("text-color"), background: read("background-color"), font: read("font") };
}

const colours = new Map();

/** Any CSS colour as four bytes: red, green, blue and alpha. */
export function rgbaOf(colour) {
  if (!colours.has(colour)) {
    const probe = html("canvas", { width: 1, height: 1 }).getContext("2d");
    probe.fillStyle = colour;
    probe.fillRect(0, 0, 1, 1);
    colours.set(colour, probe.getImageData(0, 0, 1, 1).data);
  }
  return colours.get(colour);
}
