// A scene in which learning succeeds. The chain, the map and the scores move together.

import { movingMap } from "../playback/moving_map.js";
import { transport } from "../playback/transport.js";
import { button, html, legend, pointing, prefersStillness, spot, svg } from "../shared/dom.js";
import { range } from "../shared/vectors.js";
import { itemEditor } from "./item_editor.js";
import { frameOf, framesOf, linkedChain, ranked } from "./learning_maths.js";
import { compare } from "./maths.js";
import { scoreView } from "./score_view.js";
import { number, readout, section } from "./text.js";
import { namedChainView } from "./named_chain_view.js";

const STEP_MS = 550;
const TRIPS = 2; // of a pair, the largest

const source = (jpeg) => `data:image/jpeg;base64,${jpeg}`;
const colour = (label) => `var(--class-${label})`;

function mark({ name, held, jpeg }) {
  const kind = { class: held ? "mark held" : "mark" };
  const square = (side) => ({ x: -side / 2, y: -side / 2, width: side, height: side });
  const shapes = jpeg
    ? [svg("rect", { ...square(30), ...kind }), svg("image", { ...square(27), href: source(jpeg) })]
    : [svg("circle", { r: 7, ...kind })];
  const halo = svg("circle", { class: "halo", r: jpeg ? 25 : 13 });
  return { name: held ? `${name} (held out)` : name, shapes: [halo, ...shapes] };
}

/** The round trips that make up a pair's distance, the largest share of it first. */
function tripsOf(pair, H) {
  const trips = pair.there.terms.map(({ from, to, factors: [surplus, deficit, there] }) => {
    const steps = there + H[to][from];
    return { from, to, steps, share: surplus * deficit * steps };
  });
  return trips.sort((a, b) => b.share - a.share);
}

export function buildLearning(state) {
  const { container, host } = state;
  const [picture, learning] = [state.data.learning, state.scene.learning];
  const { items, bins, classes, nNeighbors } = picture;
  const noun = items[0].jpeg ? "colours" : "words";
  const runs = {};
  let frame;
  learning.query = Math.min(learning.query, items.length - 1);

  function change(changes) {
    Object.assign(learning, changes);
    if (learning.by_hand) player.pause();
    player.go(learning.step);
    state.done();
  }
  function join(p, q) {
    const others = learning.links.filter((link) => !(link.includes(p) && link.includes(q)));
    change({ links: others.length < learning.links.length ? others : [...others, [p, q]] });
  }
  function relearn(changes) {
    state.relearning = true;
    Object.assign(learning, changes, { by_hand: false, step: 0 });
    player.pause();
    state.done();
  }

  const last = picture.given.chains.length - 1;
  const player = transport({ last, stepMs: () => STEP_MS, show, rest: state.done });
  const byHand = button("Set the chain by hand", () => change({ by_hand: !learning.by_hand }));
  const shuffle = button("Shuffle labels", () => change({ shuffled: !learning.shuffled, step: 0 }));
  const howTo = html("p", { class: "how-to" }, `Click two ${noun} to join them, or to part them.`);
  const chain = namedChainView(bins, join);
  const walk = html("div", { class: "walk" });
  const map = movingMap(items.map(mark), { choose: (query) => change({ query }), point });
  const scores = scoreView();
  const editor = itemEditor(picture, learning, relearn);

  // The rows outlast each step, so that the pointer and the focus stay on them.
  let nearest = [];
  let pointed = null;
  const rows = range(nNeighbors).map((place) => {
    const enter = () => point(nearest[place]);
    return button("", enter, { class: "neighbour", ...pointing(enter, () => point(null)) });
  });

  function point(other) {
    pointed = other;
    if (other === null || other === learning.query) {
      walk.replaceChildren(html("p", { class: "hint" }, "Point at a neighbour to see its walk."));
      return chain.showWalk();
    }
    const { T, H, histograms } = frame;
    const pair = compare(histograms[learning.query], histograms[other], H);
    const trips = tripsOf(pair, H).slice(0, TRIPS);
    const line = ({ from, to, steps }) =>
      html("p", {}, `${bins[from].name} to ${bins[to].name} and back: ${Math.round(steps)} steps`);
    const title = html("b", {}, `To “${items[other].name}”: `, readout("pair", pair.distance));
    walk.replaceChildren(title, ...trips.map(line));
    chain.showWalk(T, pair, trips);
  }

  function showNeighbours() {
    const { D, labels, places } = frame;
    const { query } = learning;
    nearest = ranked(items, D, query).slice(0, nNeighbors);
    for (const [place, other] of nearest.entries()) {
      const [{ name, jpeg }, right] = [items[other], labels[other] === labels[query]];
      rows[place].replaceChildren(
        html("b", { class: right ? "good" : "bad" }, right ? "✓" : "✗"),
        jpeg ? html("img", { src: source(jpeg), alt: "" }) : spot(colour(labels[other])),
        html("span", { class: "title one-line" }, name),
        readout(`neighbour-${place}`, D[query][other], number(D[query][other], 3)),
      );
    }
    for (const [item, node] of map.items.entries())
      node.style = `--colour: ${colour(labels[item])}`;
    map.draw(places, query, nearest);
  }

  function show(step) {
    learning.step = step;
    const kind = learning.shuffled ? "shuffled" : "given";
    runs[kind] ??= framesOf(picture, picture[kind]);
    const frames = runs[kind];
    frame = learning.by_hand
      ? frameOf(picture, frames[0].labels, linkedChain(picture, learning.links), frames.at(-1))
      : frames[step];
    [player.node.hidden, howTo.hidden] = [learning.by_hand, !learning.by_hand];
    byHand.setAttribute("aria-pressed", learning.by_hand);
    shuffle.setAttribute("aria-pressed", learning.shuffled);
    chain.draw(frame.T, learning.by_hand);
    showNeighbours();
    scores.draw(frames, step, frame);
    point(pointed);
    editor.draw(learning.query);
    host.watch?.({ learning, frame });
  }

  const mapPanel = section("The items", "", map.node, map.chooser, ...rows);
  mapPanel.querySelector(".hint").replaceWith(legend(classes, [...classes.keys()].map(colour)));
  const meaning = `How many of an item's ${nNeighbors} nearest are of its class. Held-out items, drawn ${items[0].jpeg ? "with a dashed edge" : "hollow"}, are never learned from.`;
  const scorePanel = section("The score", meaning, ...scores.nodes);
  scorePanel.classList.add("scores");
  const chainPanel = section("The chain", "A strong arrow is a likely step.", chain.node, walk);
  container.replaceChildren(
    html("div", { class: "controls bar-of-learning" }, player.node, howTo, byHand, shuffle),
    html("div", { class: "stage even learning" }, chainPanel, mapPanel, scorePanel),
    host.live ? editor.node : "",
  );
  player.go(learning.step);
  if (state.relearning) {
    editor.node.open = true;
    player.node.firstChild.focus();
    if (!prefersStillness()) player.start();
  }
  state.relearning = false;
}
