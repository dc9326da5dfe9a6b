// The canvas of the Hitting times page. Python hears of a change only when a drag ends.

import { pageScale, prefersStillness, whenRestyled } from "../shared/dom.js";
import { buildLearning } from "./learning.js";
import { buildPlayground } from "./playground.js";
import { buildRunaway } from "./runaway.js";

export default function start(container, host) {
  const state = {
    container,
    host,
    walking: { pace: "Crowd", playing: !prefersStillness() },
    done: () => host.send("Edited", { scene: state.scene }),
  };
  const fit = () => container.classList.toggle("presenting", pageScale() > 1);
  whenRestyled(container, fit);
  return (data, fresh) => {
    if (!fresh) return;
    fit();
    Object.assign(state, { data, scene: structuredClone(data.scene) });
    for (const [name, colour] of Object.entries(data.colours)) {
      container.style.setProperty(`--${name}`, colour);
    }
    if (data.learning) buildLearning(state);
    else (data.runs ? buildRunaway : buildPlayground)(state);
  };
}
