"""The default solver: bin weights, and a chain shaped like a tree.

Validation chooses a start from a short list, and how long to train it. The same is then done
again on all of the data. The data's size only ever limits the work.
"""

from itertools import islice, repeat

import numpy as np

from ledcore.base.arrays import evenly
from ledcore.histograms.distance import Distance
from ledcore.histograms.rows import document_frequency
from ledcore.histograms.solvers.inputs import Examples, Run
from ledcore.histograms.solvers.tree.gradient_steps import train
from ledcore.histograms.solvers.tree.profiles import BinContext, bin_context
from ledcore.histograms.solvers.tree.starts import Start, distances_at, short_list
from ledcore.histograms.solvers.validation import Holdout, HoldoutScore, best_of, validation_split

# An iteration's cost follows the number of nonzero counts. The budget is iterations × counts.
_BUDGET, _MOST_ITERATIONS = 6_000_000, 20
_PATIENCE, _LEAST_GAIN = 3, 0.002  # training stops once so many iterations gain less than this
_ENOUGH_COUNTS, _ENOUGH_PER_BIN, _ENOUGH_PER_CLASS = 2_000_000, 2_000, 30
_ENOUGH_HELD_OUT, _MOST_SPLITS = 400, 5  # small data is split several times
_SELECTION_SHARE = 0.65  # of the running time


def solve(examples: Examples, run: Run) -> Distance:
    if run.start is not None and examples.pairs is None:
        run.show("Growing the tree", 1, run.start)
        return run.start
    examples, seed = _sample(examples, run.rng), int(run.rng.integers(2**31))
    if run.unlabelled is not None:
        run.unlabelled = _sample(Examples(run.unlabelled), run.rng).counts
    n_counts = min(document_frequency(examples.counts).sum(), _ENOUGH_COUNTS)
    limit = run.iterations(min(int(_BUDGET // max(n_counts, 1)), _MOST_ITERATIONS))
    run.report("Finding which bins occur together", 0)
    context, starts = bin_context(examples, seed, run), short_list(examples, run)
    iterations = 0
    if splits := _splits(examples, run) if limit else []:
        start, iterations = _select(starts, splits, context, limit, seed, run)
        starts = [start]

    if run.like is None:
        (distance,) = distances_at(starts[:1], examples, context, seed, run)
    else:
        distance = _most_like(
            run.like, distances_at(starts, examples, context, seed, run), examples
        )
    training = train(distance, examples, run)
    for done in range(iterations + 1):
        distance = next(training)[0] if done else distance
        fraction = _SELECTION_SHARE + (1 - _SELECTION_SHARE) * (done + 1) / (iterations + 1)
        run.show("Learning from all items", fraction, distance)
    return distance


def _most_like(model: Distance, candidates: list[Distance], examples: Examples) -> Distance:
    """The candidate that weighs the items' bins most nearly as the `model` does."""
    rows = examples.counts[evenly(len(examples), _ENOUGH_HELD_OUT)]
    wanted = model.histograms(rows)
    return min(candidates, key=lambda each: abs(each.histograms(rows) - wanted).sum())


def _sample(examples: Examples, rng: np.random.Generator) -> Examples:
    """All examples, unless fewer already show each bin thousands of times, as in a dense table."""
    frequency = document_frequency(examples.counts)
    enough = max(_ENOUGH_COUNTS, _ENOUGH_PER_BIN * len(frequency))
    if frequency.sum() <= enough or examples.pairs is not None:
        return examples
    chance = enough / frequency.sum()
    if (codes := examples.codes) is not None:
        chance = np.maximum(chance, _ENOUGH_PER_CLASS / np.bincount(codes)[codes])
    return examples.rows(np.flatnonzero(rng.random(len(examples)) < chance))


def _splits(examples: Examples, run: Run) -> list[Holdout]:
    splits: list[Holdout] = []
    while len(splits) < _MOST_SPLITS and sum(s.n_held_out for s in splits) < _ENOUGH_HELD_OUT:
        split = validation_split(examples, run.settings.validation_fraction, run.rng)
        if split is None:
            break
        splits.append(split)
    return splits


def _select(
    starts: list[Start], splits: list[Holdout], context: BinContext, limit: int, seed: int, run: Run
) -> tuple[Start, int]:
    """The start and the number of iterations that do best on the held-out items."""

    def candidates(training: Examples) -> list[Distance]:
        # Pairs shape the context, so there it must not have seen the held-out ones.
        known = context if training.pairs is None else bin_context(training, seed, run)
        return distances_at(starts, training, known, seed, run)

    def score(distances: tuple[Distance, ...], fraction: float) -> HoldoutScore:
        run.report("Validating", fraction)
        return HoldoutScore.joined(map(Holdout.score, splits, distances, repeat(run)))

    by_start = list(zip(*(candidates(split.training) for split in splits), strict=True))
    scores = [score(distances, 0.2) for distances in by_start]
    chosen = best_of(scores)
    trainings = map(train, by_start[chosen], [split.training for split in splits], repeat(run))
    curve = [scores[chosen]]
    for done, results in enumerate(islice(zip(*trainings, strict=True), limit), start=1):
        distances, losses = zip(*results, strict=True)
        fraction = 0.2 + (_SELECTION_SHARE - 0.2) * done / limit
        curve.append(score(distances, fraction))
        run.record(
            "Learning weights and edge lengths", fraction, np.mean(losses), curve[-1].quality
        )
        best = np.maximum.accumulate([each.quality for each in curve])
        if done >= _PATIENCE and best[-1] - best[-1 - _PATIENCE] < _LEAST_GAIN:
            break
    return starts[chosen], best_of(curve)
