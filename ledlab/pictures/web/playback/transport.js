// Play, Step and a scrubber, for the recorded steps of a run.

import { animate, button, html } from "../shared/dom.js";

/**
 * `show(step)` draws a step, which lasts `stepMs(step)` when played. `rest()` is called when the
 * user or the run comes to a stop. `names` are those of the Step button and of the scrubber.
 */
export function transport({ last, stepMs, show, rest = () => {}, names = ["Step", "Step"] }) {
  const slider = html("input", { type: "range", max: last, value: 0, "aria-label": names[1] });
  const play = button("Play", () => (halt ? stop() : start()), { class: "tool play" });
  const next = button(names[0], () => {
    go((slider.valueAsNumber + 1) % (last + 1));
    stop();
  });
  const count = html("span", { class: "count" });
  let halt = null; // stops the animation, while there is one

  function go(step) {
    slider.value = step;
    count.textContent = `${step} of ${last}`;
    show(step);
  }
  function pause() {
    halt?.();
    halt = null;
    play.textContent = "Play";
  }
  function stop() {
    pause();
    rest();
  }
  function start() {
    pause();
    if (slider.valueAsNumber === last) go(0);
    play.textContent = "Pause";
    let due = 0; // steps
    halt = animate(play, (elapsed) => {
      due += elapsed / stepMs(slider.valueAsNumber);
      if (due >= 1) go(Math.min(slider.valueAsNumber + Math.floor(due), last));
      due %= 1;
      if (slider.valueAsNumber === last) stop();
    });
  }
  slider.addEventListener("input", () => {
    pause();
    go(slider.valueAsNumber);
  });
  slider.addEventListener("change", stop);
  const scrubber = html("label", { class: "controls" }, count, slider);
  const node = html("div", { class: "controls transport" }, play, next, scrubber);
  return { node, slider, go, start, pause };
}
