// A card for each hyperplane with its distances from the reference, and the notes beneath.

import { button, html, labelled, typeset, whenChanged } from "../shared/dom.js";
import { equation } from "../shared/equation.js";
import { formatNumber } from "../shared/ticks.js";
import { key } from "./parts.js";

export class Cards {
  node = html("div", { class: "cards" });
  // On a narrow screen the cards are out of view while dragging, so this repeats the pair's.
  readout = html("p", { class: "readout no-save", "aria-hidden": true });

  constructor(scene) {
    this.scene = scene;
    this.cards = scene.data.models.map((model, index) => new Card(scene, model, index));
    this.node.append(...this.cards.map((card) => card.node));
    if (scene.data.typed && scene.live && this.cards.length === 2) {
      const add = () => scene.setCount(3);
      this.node.append(button(`+ Add a ${scene.data.noun}`, add, { class: "tool add no-save" }));
    }
  }

  update() {
    const { planes, reference, metric } = this.scene;
    const measure = (how) => planes.map((plane, index) => (index ? how(reference, plane) : 0));
    const both = [measure((u, v) => metric.distance(u, v)), measure((u, v) => metric.dual(u, v))];
    const typical = [metric.size(reference), metric.height];
    const longest = both.map((values, i) =>
      Math.max(typical[i], ...values.filter(Number.isFinite)),
    );
    for (const [index, card] of this.cards.entries())
      card.update([both[0][index], both[1][index]], typical, longest);
    const { selected, data } = this.scene;
    const [d_q, dual] = this.cards[selected].meters.map(({ output }) => output.textContent);
    this.readout.replaceChildren(
      html("span", {}, `${data.models[0].name} to ${data.models[selected].name}`),
      key(data.colours.d_q, `d_Q ${d_q}`),
      key(data.colours.dual_euclidean, `dual ${dual}`),
    );
  }

  /** Give the keyboard to the last card's equation, or to the button that adds a card. */
  focusEnd() {
    (this.node.querySelector(".add") ?? this.cards.at(-1).input).focus();
  }
}

class Card {
  constructor(scene, { name, colour }, index) {
    Object.assign(this, { scene, index });
    const { typed, colours } = scene.data;
    const title = index ? `Show where ${name} differs from the reference` : "The reference";
    const choose = () => {
      scene.select(index);
      scene.commit();
    };
    this.chip = button(name, choose, { class: "tool chip", title });
    this.chip.disabled = index === 0;
    const top = html("div", { class: "top" }, this.chip, ...(typed ? this.#editors(name) : []));
    const distances = Object.entries({
      d_Q: colours.d_q,
      "dual-Euclidean": colours.dual_euclidean,
    });
    this.meters = index ? distances.map((distance) => meter(name, ...distance)) : [];
    const below = index
      ? html("div", { class: "meters" }, ...this.meters.map(({ node }) => node))
      : html("p", { class: "aside" }, typed ? "Distances are measured from it." : "The reference");
    this.score = html("p", {
      class: "score",
      title:
        "On rows held out in five folds. RMSE is the typical error, and R² the share of variance explained.",
    });
    this.refusal = html("p", { class: "refusal no-save", role: "alert" });
    const look = { class: typed ? "card" : "card compact", style: `--colour:${colour}` };
    this.node = html("div", look, top, this.refusal, this.score, below);
  }

  #editors(name) {
    const { scene, index } = this;
    const attributes = { "aria-label": `Equation of ${name}`, maxlength: 200, spellcheck: false };
    this.input = html("input", {
      class: "tool",
      ...attributes,
      autocapitalize: "off",
      autocomplete: "off",
    });
    this.input.readOnly = !scene.live;
    if (!scene.live) return [this.input];
    const edit = (draft) => {
      scene.drafts[index] = draft;
      this.#showEquation();
    };
    this.input.addEventListener("input", () => edit({ text: this.input.value, sent: false }));
    const submit = () => {
      const draft = scene.drafts[index];
      if (!draft || draft.sent) return;
      draft.sent = true;
      scene.send("Typed", { index, text: draft.text });
    };
    this.input.addEventListener("blur", () => scene.building || submit());
    this.input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") submit();
      if (key === "Escape") edit(null);
    });
    const look = (label) => ({ class: "tool no-save", ...labelled(label) });
    const fit = () => {
      edit(null);
      scene.send("Fit", { index });
    };
    return [
      this.input,
      button("Fit", fit, look(`Fit ${name} by least squares`)),
      ...(index === 2 ? [button("×", () => scene.setCount(2), look(`Remove ${name}`))] : []),
    ];
  }

  /** A draft stays in its box until Python accepts it, or the user moves that line herself. */
  #showEquation() {
    const { scene, index, input } = this;
    const [draft, answer] = [scene.drafts[index], scene.data.answers[index]];
    const answered = draft?.sent && answer?.text === draft.text;
    const refused = Boolean(answered && answer.refusal);
    if (answered && !refused) scene.drafts[index] = null;
    const actual = equation(scene.planes[index], scene.moments);
    const text = scene.drafts[index]?.text ?? actual;
    if (input.value !== text) {
      const wasSelected = input.selectionEnd - input.selectionStart === input.value.length;
      input.value = text;
      if (wasSelected && input.matches(":focus")) input.select();
    }
    input.setAttribute("aria-invalid", refused);
    const { name } = scene.data.models[index];
    const reason = refused ? `${answer.refusal} ${name} is still ${actual}.` : "";
    if (this.refusal.textContent !== reason) this.refusal.textContent = reason;
  }

  update(values, typical, longest) {
    const { scene, index, input } = this;
    const chosen = index === scene.selected && scene.planes.length > 2;
    this.node.classList.toggle("chosen", chosen);
    this.chip.setAttribute("aria-pressed", chosen);
    const estimated = scene.data.thinned && scene.data.settings.variant === "unsigned";
    this.meters.forEach(({ output, bar }, which) => {
      const value = values[which];
      // Far enough below the typical size, a value is rounding and not distance.
      const text = value < 1e-7 * typical[which] ? "0" : formatNumber(value);
      output.textContent = estimated && !which ? `≈ ${text}` : text;
      output.dataset.value = value;
      bar.style.width = `${(100 * value) / longest[which] || 0}%`;
    });
    if (input) this.#showEquation();
    const { scores, fits } = scene.data;
    const isFit = String(scene.planes[index]) === String(fits[index]);
    this.score.hidden = !scores[index];
    this.score.textContent = `Cross-validated: ${scores[index]}`;
    this.score.classList.toggle("outdated", !isFit);
  }
}

function meter(model, distance, colour) {
  const output = html("output", { "aria-label": `${distance} to ${model}`, "aria-live": "off" });
  const bar = html("div", { class: "bar" });
  const parts = [
    html("span", {}, ...typeset(distance)),
    output,
    html("div", { class: "track" }, bar),
  ];
  const node = html("div", { class: "meter", style: `--colour:${colour}` }, ...parts);
  return { node, output, bar };
}

export function notesView(scene) {
  const node = html("div", { class: "notes" });
  const write = whenChanged((texts) => {
    node.replaceChildren(...texts.map((text) => html("p", {}, ...typeset(text))));
  });
  const update = () => write([...signNotes(scene), ...verticalNotes(scene), ...scene.data.notes]);
  return { node, update };
}

/** d_Q under the paper's sign rule, if that reads differently from the d_Q on show. Else "". */
export function paperValue({ metric, reference }, plane) {
  if (metric.variant !== "signed") return "";
  const read = (sign) => formatNumber(metric.distance(reference, plane, { sign }));
  const agreement = (sign) => metric.side(reference, sign) * metric.side(plane, sign);
  const differs =
    agreement(metric.sign) !== agreement("paper") && read("paper") !== read(metric.sign);
  return differs ? read("paper") : "";
}

function signNotes(scene) {
  const { metric, planes, data } = scene;
  const values = planes.flatMap((plane, index) => {
    const value = paperValue(scene, plane);
    return value ? [`${value} for ${data.models[index].name}`] : [];
  });
  if (!values.length) return [];
  const why =
    metric.sign === "upward" ? "the slope along x changes sign" : "it leans the other way";
  return [
    `With the paper's sign rule, d_Q is ${values.join(" and ")}. That rule points every normal ` +
      `to the right, so a ${data.noun}'s two sides swap names when ${why}.`,
  ];
}

function verticalNotes({ planes, metric, data }) {
  const names = data.models.filter((_, i) => planes[i].at(-2) === 0).map(({ name }) => name);
  if (!names.length || data.thresholds) return [];
  const jumps = metric.sign === "upward" && metric.variant === "signed";
  return [
    `${names.join(" and ")} ${names.length > 1 ? "are" : "is"} vertical: with no slope or ` +
      "intercept there is no dual-Euclidean distance. d_Q needs neither." +
      (jumps ? " It can jump here, though, because the side that counts as “up” changes." : ""),
  ];
}
