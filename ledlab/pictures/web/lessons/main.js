// Scenes one at a time, each under its lesson or its task. Lessons and the offline file show this.

import hittingTimes from "../hitting_times/main.js";
import lines from "../lines/main.js";
import { openCanvas, styledShadow } from "../shared/canvas.js";
import { button, html, typeset } from "../shared/dom.js";
import { downloadProgress, progressOf, tally } from "./progress.js";
import { quantities } from "./quantities.js";
import { taskCard } from "./task_card.js";

const CANVASES = { hitting_times: hittingTimes, lines };

export default function start(root, host) {
  host.savePicture(null); // each scene has its own buttons
  const picker = html("select", { "aria-label": "Scene" });
  const count = html("span", { class: "count" });
  const download = button("Download progress", () => downloadProgress(course.title, tasks));
  const reset = button("Reset", () => show(picker.selectedIndex));
  const [above, stage] = [html("div"), html("main")];
  root.append(html("div", { class: "row top" }, picker, count, download, reset), above, stage);
  let course, tasks;

  function showProgress() {
    for (const [index, { title, task }] of course.scenes.entries()) {
      const mark = task && progressOf(task).solved ? " ✓" : "";
      picker.options[index].textContent = `${index + 1}. ${title}${mark}`;
    }
    count.textContent = tasks.length ? tally(tasks) : "";
  }

  function open(number) {
    show(number);
    host.send("Opened", { number });
  }

  function show(index) {
    const { canvas, title, lesson, task, data } = course.scenes[index];
    const holder = html("div", task ? { class: "under-task" } : {});
    const shadow = styledShadow(holder, course.styles[canvas]);
    const next = button("Next", () => {
      open(index + 1);
      picker.focus();
    });
    next.classList.add("play");
    const card =
      task && taskCard(task, holder, showProgress, index + 1 in course.scenes ? next : "");
    above.replaceChildren(card?.node ?? html("p", { class: "text" }, ...typeset(lesson)));
    stage.replaceChildren(holder);
    stage.setAttribute("aria-label", title);
    picker.selectedIndex = index;
    const watch = card && ((watched) => card.check(quantities(watched, data)));
    const watching = (inner, innerHost) => CANVASES[canvas](inner, { ...innerHost, watch });
    openCanvas(canvas, watching, shadow)(structuredClone(data));
  }

  picker.addEventListener("change", () => open(picker.selectedIndex));
  return (data, fresh) => {
    if (!fresh) return;
    course = data;
    tasks = course.scenes.flatMap(({ task }) => task ?? []);
    picker.replaceChildren(...course.scenes.map(() => html("option")));
    picker.hidden = course.scenes.length < 2;
    download.hidden = !tasks.length;
    showProgress();
    show(course.first);
  };
}
