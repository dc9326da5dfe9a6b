// What an element shows, as an SVG of plain shapes and text, which slide programs can read.

import { html, rgbaOf, set, svg } from "../dom.js";

const CONTROLS = ".tools, .controls, .zoom, .modebar-container, .no-save, select, style";
const MARGIN = 12;
const PAINTS = { fill: "fill-opacity", stroke: "stroke-opacity", "stop-color": "stop-opacity" };
const DRAWING = `opacity visibility stroke-width stroke-dasharray stroke-linecap stroke-linejoin
  font-size font-weight font-style text-anchor dominant-baseline paint-order`.split(/\s+/);
// The page's own font is not in the file. Calibri is about as narrow.
const FONTS = "'Source Sans 3', 'Source Sans Pro', Calibri, Carlito, Helvetica, Arial, sans-serif";

/** `node` without its controls, on `background`, above a copy of the element `caption`. */
export function snapshot(node, background, caption) {
  const restore = realisePseudoElements(node);
  const clips = svg("defs");
  const parts = copy(node, clips);
  restore();
  const { x, y, width, bottom } = node.getBoundingClientRect();
  const place = `position:fixed;left:${x}px;top:${bottom}px;width:${width}px;padding-top:6px`;
  const footer = html("div", { style: place }, ...caption.cloneNode(true).childNodes);
  caption.after(footer);
  const height = (footer.textContent ? footer.getBoundingClientRect().bottom : bottom) - y;
  parts.push(...copy(footer, clips));
  footer.remove();
  const size = { width: Math.ceil(width + 2 * MARGIN), height: Math.ceil(height + 2 * MARGIN) };
  return svg(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONTS },
    clips,
    svg("rect", { ...size, ...paint("fill", background) }),
    svg("g", { transform: `translate(${MARGIN - x},${MARGIN - y})` }, ...parts),
  );
}

/** SVG nodes for an HTML element and all within it, in the window's coordinates. */
function copy(node, clips) {
  const style = getComputedStyle(node);
  if (node.matches(CONTROLS) || style.display === "none" || style.opacity === "0") return [];
  if (style.visibility === "hidden") return [];
  const { x, y, width, height } = node.getBoundingClientRect();
  const box = { x, y, width, height };
  const content = svg("g", {}, ...contentOf(node, style, box, clips));
  if (style.overflowX !== "visible") {
    const id = `clip-${clips.children.length}`;
    clips.append(svg("clipPath", { id }, svg("rect", box)));
    content.setAttribute("clip-path", `url(#${id})`);
  }
  const parts = [...frame(style, box, clips), ...(content.hasChildNodes() ? [content] : [])];
  return style.opacity === "1" ? parts : [svg("g", { opacity: style.opacity }, ...parts)];
}

function contentOf(node, style, box, clips) {
  if (node instanceof SVGSVGElement) {
    const { a, b, c, d, e, f } = node.getScreenCTM();
    const transform = `matrix(${[a, b, c, d, e, f]})`;
    return [svg("g", { transform }, ...[...node.children].flatMap(copyDrawing))];
  }
  if (node.matches("canvas, img")) {
    if (!node.width || !node.height) return [];
    const fit = { cover: "xMidYMid slice", contain: "xMidYMid meet" }[style.objectFit] ?? "none";
    const href = node.src ?? node.toDataURL();
    return [svg("image", { ...box, href, preserveAspectRatio: fit })];
  }
  if (node.matches("input")) {
    const indent = Number.parseFloat(style.paddingLeft);
    const ruler = Object.assign(html("canvas").getContext("2d"), { font: style.font });
    const length = fitted(ruler.measureText(node.value).width);
    return [text(node.value, style, { ...box, x: box.x + indent }, length)];
  }
  return [...node.childNodes].flatMap((child) =>
    child instanceof Text ? lines(child, style) : copy(child, clips),
  );
}

/** Part of an SVG, with what the style sheets say of it written into it. */
function copyDrawing(node) {
  if (node instanceof Text) return [node.cloneNode()];
  const style = getComputedStyle(node);
  if (style.display === "none") return [];
  const twin = node.cloneNode();
  for (const name of ["class", "style"]) twin.removeAttribute(name);
  for (const name of DRAWING) twin.setAttribute(name, style.getPropertyValue(name));
  for (const name of ["fill", "stroke", ...(node.matches("stop") ? ["stop-color"] : [])]) {
    set(twin, paint(name, style.getPropertyValue(name), style.getPropertyValue(PAINTS[name])));
  }
  // Plotly cuts a legend off where its text ends in the page's font, and never needs to.
  if (node.matches(".scrollbox")) twin.removeAttribute("clip-path");
  if (node.matches("text") && !node.children.length)
    set(twin, fitted(node.getComputedTextLength()));
  twin.append(...[...node.childNodes].flatMap(copyDrawing));
  return [twin];
}

/** An element's background and borders. */
function frame(style, box, clips) {
  const { x, y, width, height } = box;
  const corner = Number.parseFloat(style.borderTopLeftRadius);
  const radius = style.borderTopLeftRadius.endsWith("%") ? (corner * width) / 100 : corner;
  const rx = Math.min(radius, width / 2, height / 2);
  const parts = [style.backgroundColor, gradient(style.backgroundImage, clips)]
    .map((colour) => paint("fill", colour))
    .filter(({ fill }) => fill !== "none")
    .map((fill) => svg("rect", { ...box, rx, ...fill }));
  const sides = ["Top", "Right", "Bottom", "Left"].map((side) => ({
    ...paint("stroke", style[`border${side}Color`]),
    "stroke-width": Number.parseFloat(style[`border${side}Width`]),
  }));
  const edge = sides[0]["stroke-width"];
  if (edge && new Set(sides.map((side) => JSON.stringify(side))).size === 1) {
    const inner = { x: x + edge / 2, y: y + edge / 2, width: width - edge, height: height - edge };
    return [...parts, svg("rect", { ...inner, rx, fill: "none", ...sides[0] })];
  }
  const corners = [
    `${x},${y}`,
    `${x + width},${y}`,
    `${x + width},${y + height}`,
    `${x},${y + height}`,
  ];
  for (const [i, side] of sides.entries()) {
    const d = `M${corners[i]}L${corners[(i + 1) % 4]}`;
    if (side["stroke-width"]) parts.push(svg("path", { d, ...side }));
  }
  return parts;
}

/** A gradient from left to right, which is the only kind that the canvases use. */
function gradient(image, clips) {
  const pattern = /((?:rgba?|color|oklab|oklch)\([^)]*\))(?: ([\d.]+(?:%|px)))?/g;
  const stops = [...image.matchAll(pattern)];
  if (!image.startsWith("linear-gradient") || stops.length < 2) return "none";
  const id = `gradient-${clips.children.length}`;
  const stop = ([, colour, offset], i) =>
    svg("stop", { offset: offset ?? i / (stops.length - 1), ...paint("stop-color", colour) });
  clips.append(svg("linearGradient", { id }, ...stops.map(stop)));
  return `url(#${id})`;
}

/** A text node, one SVG text for each line that it takes on the screen. */
function lines(node, style) {
  const range = new Range();
  const found = [];
  for (const { index, 0: letter } of node.data.matchAll(/\S/gu)) {
    range.setStart(node, index);
    range.setEnd(node, index + letter.length);
    const box = [...range.getClientRects()].at(-1);
    if (!box) continue;
    if (box.top !== found.at(-1)?.box.top)
      found.push({ start: index, box, left: box.left, right: 0 });
    const line = found.at(-1);
    line.end = index + letter.length;
    [line.left, line.right] = [Math.min(line.left, box.left), Math.max(line.right, box.right)];
  }
  return found.map(({ start, end, box, left, right }) => {
    const place = { x: left, y: box.y, height: box.height };
    return text(
      node.data.slice(start, end),
      style,
      place,
      end - start > 1 ? fitted(right - left) : {},
    );
  });
}

/** Attributes that make a text as long in any font as it is in the page's. */
const fitted = (textLength) => ({ textLength, lengthAdjust: "spacingAndGlyphs" });

function text(content, style, { x, y, height }, more = {}) {
  const size = Number.parseFloat(style.fontSize);
  const font = {
    "font-size": size,
    "font-weight": style.fontWeight,
    "font-style": style.fontStyle,
  };
  const place = { x, y: y + height / 2 + 0.34 * size };
  const printable = content.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " "); // XML has no room for these
  return svg("text", { ...place, ...font, ...paint("fill", style.color), ...more }, printable);
}

/** Attributes for any CSS colour. SVG programs know only `rgb()` and a separate opacity. */
function paint(name, colour, opacity = 1) {
  if (colour === "none" || colour.startsWith("url")) return { [name]: colour };
  const [red, green, blue, alpha] = rgbaOf(colour);
  if (!alpha && name !== "stop-color") return { [name]: "none" };
  const share = Number(((alpha / 255) * opacity).toFixed(3));
  return { [name]: `rgb(${red},${green},${blue})`, [PAINTS[name]]: share };
}

/** Only real elements can be measured, so each ::before and ::after is one until `restore()`. */
function realisePseudoElements(node) {
  const added = [];
  for (const parent of node.querySelectorAll(":not(svg *, svg)")) {
    for (const [which, where] of Object.entries({ "::before": "prepend", "::after": "append" })) {
      const style = getComputedStyle(parent, which);
      if (!style.content.startsWith('"')) continue;
      const twin = html("span", {}, style.content.slice(1, -1));
      for (const name of style) twin.style.setProperty(name, style.getPropertyValue(name));
      added.push({ parent, where, twin });
    }
  }
  const hide = html("style", {}, "::before, ::after { content: none !important }");
  if (added.length) node.append(hide);
  for (const { parent, where, twin } of added) parent[where](twin);
  return () => {
    for (const element of [hide, ...added.map(({ twin }) => twin)]) element.remove();
  };
}
