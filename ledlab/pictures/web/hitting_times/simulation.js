// Random walkers. Each goes from a surplus bin to a deficit bin and back, counting its steps.

import { sum } from "../shared/vectors.js";

const MOST_WAITING = 500;

function drawBin(weights) {
  let left = Math.random() * sum(weights);
  for (const [bin, weight] of weights.entries()) {
    left -= weight;
    if (left < 0) return bin;
  }
  return weights.findLastIndex((weight) => weight > 0);
}

class Walker {
  steps = 0;
  returning = false;
  done = false;

  constructor({ surplus, deficit }) {
    this.home = this.at = drawBin(surplus);
    this.goal = drawBin(deficit);
  }

  step(T) {
    this.at = drawBin(T[this.at]);
    this.steps += 1;
    if (this.at !== this.goal) return;
    this.done = this.returning;
    this.returning = true;
    this.goal = this.home;
  }
}

export class Simulation {
  trips = 0;
  steps = 0;
  trace = []; // [trips, mean steps], ever more thinly
  #started = [];
  #unseen = null;

  constructor(T, pair) {
    Object.assign(this, { T, pair });
  }

  get mean() {
    return this.steps / this.trips;
  }

  /** A new walker for the caller to move, or null while too many wait for a slow one. */
  launch() {
    if (this.#started.length >= MOST_WAITING) return null;
    this.#started.push(new Walker(this.pair));
    return this.#started.at(-1);
  }

  /** Count trips in the order they began. In the order they end, short ones would come first. */
  collect() {
    while (this.#started[0]?.done) this.#record(this.#started.shift());
  }

  /** Take `steps` steps out of sight, one walker after another. A long trip goes on next time. */
  hurry(steps) {
    for (let step = 0; step < steps; step++) {
      this.#unseen ??= new Walker(this.pair);
      this.#unseen.step(this.T);
      if (!this.#unseen.done) continue;
      this.#record(this.#unseen);
      this.#unseen = null;
    }
  }

  #record(walker) {
    this.trips += 1;
    this.steps += walker.steps;
    if (this.trips >= 1.01 * (this.trace.at(-1)?.[0] ?? 0))
      this.trace.push([this.trips, this.mean]);
  }
}
