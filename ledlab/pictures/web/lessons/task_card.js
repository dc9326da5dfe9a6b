// A task above its scene: first any prediction, then the goals as they stand, then the reason.

import { number } from "../hitting_times/text.js";
import { button, html, typeset } from "../shared/dom.js";
import { progressOf, record } from "./progress.js";
import { meets } from "./quantities.js";

const HOLD_MS = 500; // a drag that only sweeps through the goals has not met them

/** `stage` holds the scene. `onSolved()` is called once, and `next` is a button or nothing. */
export function taskCard(task, stage, onSolved, next = "") {
  const text = html("p", { class: "text", tabindex: -1, "aria-live": "polite" });
  const row = html("div", { class: "row" });
  const node = html("div", { class: "task" }, text, row);
  const goals = task.goals.map(({ words }) => {
    const [mark, value] = [html("b"), html("span", { class: "now" })];
    const label = html("span", {}, ...typeset(words));
    return { mark, value, node: html("span", { class: "goal" }, mark, label, value) };
  });
  const say = (bold, more = "") =>
    text.replaceChildren(html("b", {}, ...typeset(bold)), " ", ...typeset(more));
  let first, timer;
  let wasUnmet = false;

  function ask() {
    stage.inert = false;
    say(task.ask);
    const hint = button("Hint", () => {
      record(task, { hinted: true });
      say(task.ask, task.hint);
    });
    row.replaceChildren(...goals.map(({ node }) => node), task.hint && hint);
  }

  function predict({ question, options }) {
    stage.inert = true;
    say("Predict first.", question);
    const choices = options.map((option, guess) =>
      button(typeset(option), () => {
        record(task, { guess });
        ask();
        text.focus();
      }),
    );
    row.replaceChildren(...choices);
  }

  function solve() {
    const reached = task.goals.map(({ words }, i) =>
      `${words} ${goals[i].value.textContent}`.trim(),
    );
    record(task, { solved: new Date().toLocaleString(), reached });
    const { guess } = progressOf(task);
    const { options, right } = task.prediction ?? {};
    const outcome =
      guess === right
        ? "Solved, as you predicted."
        : `Solved. You predicted “${options[guess]}”, but:`;
    say(options ? outcome : "Solved.", task.explanation);
    row.replaceChildren(...goals.map(({ node }) => node), next);
    node.classList.add("solved");
    onSolved();
  }

  function check(now) {
    first ??= now;
    const met = task.goals.map((goal) => meets(goal, now, first));
    for (const [i, { node, mark, value }] of goals.entries()) {
      const amount = now[task.goals[i].quantity];
      const isShown = ["under", "over"].includes(task.goals[i].relation) && !Number.isNaN(amount);
      node.classList.toggle("met", met[i]);
      mark.textContent = met[i] ? "✓" : "○";
      value.textContent = isShown ? `(now ${number(amount, 3)})` : "";
      value.dataset.value = amount;
    }
    clearTimeout(timer);
    if (met.includes(false)) wasUnmet = true;
    else if (!wasUnmet) say(task.ask, "Every goal is met from the start, so this sets no task.");
    else if (!node.matches(".solved")) timer = setTimeout(solve, HOLD_MS);
  }

  if (task.prediction && progressOf(task).guess === undefined) predict(task.prediction);
  else ask();
  return { node, check };
}
