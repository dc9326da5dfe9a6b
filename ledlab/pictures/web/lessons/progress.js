// What the student has done. It stays in her browser, until she downloads it to hand in.

import { download } from "../shared/dom.js";

// Where the browser refuses storage, as in some frames, progress lasts as long as the page.
const unsaved = new Map();

/** `{guess, hinted, solved, reached}`, each only once it has happened. */
export function progressOf({ id }) {
  try {
    return { ...JSON.parse(localStorage.getItem(`ledlab/task/${id}`)), ...unsaved.get(id) };
  } catch {
    return unsaved.get(id) ?? {};
  }
}

/** Only the first guess and the first solution count. */
export function record(task, news) {
  const progress = { ...news, ...progressOf(task) };
  try {
    localStorage.setItem(`ledlab/task/${task.id}`, JSON.stringify(progress));
  } catch {
    unsaved.set(task.id, progress);
  }
}

export function tally(tasks) {
  return `${tasks.filter((task) => progressOf(task).solved).length} of ${tasks.length} solved`;
}

export function downloadProgress(title, tasks) {
  const entries = tasks.map((task, index) => {
    const { guess, hinted, solved, reached = [] } = progressOf(task);
    const lines = [`${index + 1}. ${task.title}: ${solved ? `solved, ${solved}` : "not solved"}`];
    if (guess !== undefined) {
      const { options, right } = task.prediction;
      lines.push(`Predicted: ${options[guess]} (${guess === right ? "right" : "wrong"})`);
    }
    return [...lines, ...(hinted ? ["Read the hint"] : []), ...reached].join("\n   ");
  });
  const text = [`${title}: ${tally(tasks)}`, ...entries].join("\n\n");
  download(new Blob([`${text}\n`], { type: "text/plain" }), "progress.txt");
}
