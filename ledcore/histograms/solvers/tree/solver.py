"""The default solver: bin weights, and a chain shaped like a tree.

Validation splits select the initialisation and the number of iterations. The result is then
fitted in the same way on all of the data.
"""

from dataclasses import replace
from functools import cache
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ledcore.base.arrays import Floats, Matrix
from ledcore.histograms.chains.tree import Tree
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.histograms.distance import Distance, mean_histogram
from ledcore.histograms.rows import document_frequency
from ledcore.histograms.solvers.inputs import Examples, Run, evenly
from ledcore.histograms.solvers.tree.growth import grow_tree
from ledcore.histograms.solvers.tree.profiles import Profiles, bin_profiles
from ledcore.histograms.solvers.tree.training import train
from ledcore.histograms.solvers.validation import Split, best_of, validation_split


class _Initialisation(NamedTuple):
    profile_power: float  # of the shares from which the bins are profiled
    weight_power: float  # of a bin's importance
    damping: float
    leaf_length: float  # added to each bin's own edge; a long one hides the tree


_USUAL = _Initialisation(0.5, 0.5, 0.6, 0.03)
_CAUTIOUS = _Initialisation(0.5, 0.25, 0.6, 1.0)
_NEAR_L1 = _Initialisation(0.5, 0.0, 1.0, 1_000.0)
# A small power grows as a logarithm does, and yet does not depend on the counts' unit.
_LOGARITHMIC = _Initialisation(0.15, 1.0, 0.1, 0.03)
_WIDE_RANGE = 50

_FEWEST_ITERATIONS, _MOST_ITERATIONS, _ITEMS_PER_ITERATION = 6, 24, 390
_BIN_ITERATIONS, _ITERATIONS_FOR_ANY_BINS = 400_000, 8  # the first is bins × iterations
_QUICK_BELOW = 1_000  # items
_FULL_PACE_UP_TO = 10  # iterations
_ENOUGH_COUNTS, _ENOUGH_PER_BIN, _ENOUGH_PER_CLASS = 2_000_000, 2_000, 30
_PATIENCE_SHARE = 0.35  # of the iterations
_ENOUGH_HELD_OUT, _MOST_SPLITS = 400, 5  # small data is split several times
_SELECTION_SHARE = 0.65  # of the running time


def solve(examples: Examples, run: Run) -> Distance:
    examples = _sample(examples, run.rng)
    limit = run.iterations(_iteration_limit(*examples.counts.shape))
    pace = min(1.0, (_FULL_PACE_UP_TO / max(limit, 1)) ** 0.5)  # a long run would overfit
    splits = _splits(examples, run) if limit else []
    candidates = _candidates(examples, run)
    start, iterations = (
        _select(candidates, splits, limit, pace, run) if splits else (candidates[0], 0)
    )
    if start == _NEAR_L1 and not iterations:
        return replace(Distance.untrained(examples.counts), metric=run.metric)

    (distance,) = _initialise([start], examples, run)
    training = train(distance, examples, run, pace)
    for done in range(iterations):
        fraction = _SELECTION_SHARE + (1 - _SELECTION_SHARE) * done / iterations
        run.report("Learning from all items", fraction)
        distance, _ = next(training)
    return distance


def _iteration_limit(n_items: int, n_bins: int) -> int:
    """An iteration sees a fixed number of items, so more data takes more of them.

    Where bins outnumber the items, each costs more and the accuracy soon levels off.
    """
    limit = int(np.clip(n_items // _ITEMS_PER_ITERATION, _FEWEST_ITERATIONS, _MOST_ITERATIONS))
    if _QUICK_BELOW <= n_items < n_bins:
        limit //= 2
    return min(limit, max(_BIN_ITERATIONS // n_bins, _ITERATIONS_FOR_ANY_BINS))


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


def _splits(examples: Examples, run: Run) -> list[Split]:
    splits: list[Split] = []
    while len(splits) < _MOST_SPLITS and sum(s.n_held_out for s in splits) < _ENOUGH_HELD_OUT:
        split = validation_split(examples, run.settings.validation_fraction, run.rng)
        if split is None:
            break
        splits.append(split)
    return splits


def _select(
    candidates: list[_Initialisation], splits: list[Split], limit: int, pace: float, run: Run
) -> tuple[_Initialisation, int]:
    """The initialisation and the number of iterations that do best on validation data."""

    def quality(distances: list[Distance], fraction: float) -> Floats:
        run.report("Validating", fraction)
        scores = map(Split.score, splits, distances, repeat(run))
        return np.concatenate([score.parts for score in scores])

    starts = [_initialise(candidates, split.training, run) for split in splits]
    qualities = [quality(list(distances), 0.05) for distances in zip(*starts, strict=True)]
    start = best_of(qualities)
    trainings = [
        train(distances[start], split.training, run, pace)
        for distances, split in zip(starts, splits, strict=True)
    ]
    curve = [qualities[start]]
    for done, results in enumerate(islice(zip(*trainings, strict=True), limit), start=1):
        distances, losses = zip(*results, strict=True)
        fraction = 0.05 + (_SELECTION_SHARE - 0.05) * done / limit
        curve.append(quality(list(distances), fraction))
        run.record("Learning weights and edge lengths", fraction, np.mean(losses), curve[-1].mean())
        if done - np.argmax(np.mean(curve, axis=1)) >= max(2, int(_PATIENCE_SHARE * limit)):
            break
    return candidates[start], best_of(curve)


def _candidates(examples: Examples, run: Run) -> list[_Initialisation]:
    """The initialisations worth validating. The first serves if there is too little data."""
    if examples.classes is None:
        candidates = [_CAUTIOUS, _USUAL]
    elif _spans_orders_of_magnitude(examples.counts):
        candidates = [_LOGARITHMIC, _USUAL, _CAUTIOUS]
    else:
        candidates = [_USUAL, _CAUTIOUS]
    return [*candidates, _NEAR_L1] if run.tree is None else candidates


def _spans_orders_of_magnitude(counts: Matrix) -> bool:
    """Whether most rows hold a count that is at least `_WIDE_RANGE` times another."""
    rows = sparse.csr_array(counts[evenly(counts.shape[0], 200)])
    ranges = [row.max() / row.min() for row in np.split(rows.data, rows.indptr[1:-1]) if row.size]
    return bool(ranges) and bool(np.median(ranges) >= _WIDE_RANGE)


def _initialise(candidates: list[_Initialisation], examples: Examples, run: Run) -> list[Distance]:
    seed, mean_row = int(run.rng.integers(2**31)), mean_histogram(examples.counts)

    @cache
    def grown(power: float) -> tuple[Profiles, Tree, Floats]:
        run.report("Growing the tree", run.step.fraction)
        profiles = bin_profiles(examples, power, seed, run)
        if run.tree is not None:
            return profiles, run.tree.tree, run.tree.lengths
        priority = profiles.mass * np.sqrt(profiles.importance)
        return profiles, *grow_tree(profiles.directions, priority, seed, run.checkpoint)

    def initial(start: _Initialisation) -> Distance:
        profiles, tree, lengths = grown(start.profile_power)
        if not run.keeps_lengths:
            lengths = lengths + start.leaf_length * (np.arange(len(lengths)) < tree.n_bins)
        weights = profiles.importance**start.weight_power * profiles.pivots ** (start.damping - 1)
        damping = np.full(tree.n_bins, start.damping)
        chain = TreeChain(tree, lengths)
        return Distance(chain, weights, damping, mean_row, run.metric, profiles.pivots)

    return list(map(initial, candidates))
