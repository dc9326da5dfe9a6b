// The frame of an offline file. "#3" in the address opens the third scene.

import start from "../lessons/main.js";
import { openCanvas, styledShadow } from "../shared/canvas.js";

const { style, data } = JSON.parse(document.querySelector("#content").textContent);
const shadow = styledShadow(document.querySelector("#course"), style);

function send(_, { number }) {
  data.first = number;
  location.hash = number + 1;
}
const show = openCanvas("lessons", (root, host) => start(root, { ...host, send }), shadow);
const linked = () => Number(location.hash.slice(1)) - 1;

function showLinked() {
  data.first = linked() in data.scenes ? linked() : 0;
  show(data, Symbol());
}
addEventListener("hashchange", () => linked() === data.first || showLinked());
showLinked();
