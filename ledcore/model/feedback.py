"""Search by examples: more like these, and not like those.

An item's score is Σ weight · its likeness to an example. The weights come from kernel ridge
regression, with the target 1 for a wanted example and 0 for an unwanted one, so an example that
repeats another adds little, and an unwanted one counts only where wanted ones would reach.
Likeness is the mean of the walk's kernel, which knows where items crowd, and of exp(−LED), which
knows the labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ledcore.base.arrays import Floats, Ints
from ledcore.base.errors import InputError
from ledcore.base.limits import check_limit
from ledcore.base.memo import Memo
from ledcore.histograms.estimator import LED
from ledcore.histograms.item_walk import ItemWalk, Spread, kernel
from ledcore.histograms.rows import as_csr
from ledcore.histograms.search.index import Index
from ledcore.model.queries import Resolved

MOST_EXAMPLES = 300  # so that a ranking follows a click at once
_CANDIDATES, _PER_EXAMPLE = 2_000, 200  # the items that get a whole score
_RIDGE = 0.5
_SCALE_ITEMS = 100  # whose median distance is LED's unit


@dataclass(frozen=True, eq=False)
class Ranking:
    """The best items that are no example, best first. The examples are in the order given."""

    rows: Ints
    distances: Floats  # LED, from the first example
    parts: Floats  # rows × examples
    shift: Floats  # each bin's share of the weighted examples, less its share of the first

    @property
    def scores(self) -> Floats:
        """About 1 for an item like the wanted examples, and 0 for one unlike them."""
        return self.parts.sum(axis=1)


class ExampleSearch:
    """Ranks the rows `searched` of a collection. `index` holds those rows under `led`."""

    def __init__(self, led: LED, index: Index, searched: Ints, walk: ItemWalk) -> None:
        self._led, self._index, self._searched, self._walk = led, index, searched, walk
        sample = np.random.default_rng(0).permutation(len(searched))[:_SCALE_ITEMS]
        among = led.pairwise(index.counts[sample])
        self._unit = float(np.median(among[among > 0])) if (among > 0).any() else 1.0
        self._memo = Memo()

    def rank(self, like: Sequence[Resolved], unlike: Sequence[Resolved], k: int) -> Ranking:
        examples = [*like, *unlike]
        check_limit("A search", len(examples), MOST_EXAMPLES, "examples", "Label them instead.")
        if both := {each.itself for each in like} & {each.itself for each in unlike} - {None}:
            raise InputError(f"Item {both.pop()} is given as both wanted and unwanted.")
        counts = sparse.vstack([as_csr(example.counts) for example in examples], format="csr")
        positions = np.array([self._position(example) for example in examples])
        among = self._likeness(self._led.pairwise(counts), kernel(positions, positions))
        wanted = np.arange(len(examples)) < len(like)
        weights = np.linalg.solve(among + _RIDGE * np.eye(len(examples)), wanted)

        items = self._walk.items
        spread = Spread(positions, weights.astype(np.float32))
        places = self._candidates(spread.scores(items)[self._searched], like, k + len(examples))
        given = [example.itself for example in examples if example.itself is not None]
        places = places[~np.isin(self._searched[places], given)]
        distances: Floats = np.empty((0, len(examples)))
        if len(places):
            distances = self._led.pairwise(counts, self._index.counts[places]).T
        on_walk = kernel(items.positions[self._searched[places]], positions)
        parts = self._likeness(distances, on_walk) * weights
        best = np.argsort(-parts.sum(axis=1), kind="stable")[:k]
        change = weights / weights.clip(0).sum() - np.eye(1, len(examples))[0]
        shift = np.ravel(change @ self._led.histograms(counts))
        return Ranking(self._searched[places[best]], distances[best, 0], parts[best], shift)

    def _candidates(self, on_walk: Floats, like: Sequence[Resolved], least: int) -> Ints:
        """The best on the walk, and the nearest under LED, which on vectors follows the walk."""
        count = min(max(least, _CANDIDATES), len(on_walk))
        found: list[Ints] = [np.argpartition(-on_walk, count - 1)[:count]]
        if count < len(on_walk):
            found += [self._nearest(example) for example in like if example.vector is None]
        return np.unique(np.concatenate(found))

    def _nearest(self, example: Resolved) -> Ints:
        def search() -> Ints:
            return self._index.nearest(example.counts, _PER_EXAMPLE)[1][0]

        return self._memo.get("nearest", _content(example), search, keep=MOST_EXAMPLES)

    def _position(self, example: Resolved) -> Floats:
        def place() -> Floats:
            new = example.counts if example.vector is None else example.vector
            return self._walk.place(new).positions[0]

        if example.itself is not None:
            return self._walk.items.positions[example.itself]
        return self._memo.get("position", _content(example), place, keep=MOST_EXAMPLES)

    def _likeness(self, distances: Floats, on_walk: Floats) -> Floats:
        return (np.exp(-distances / self._unit) + on_walk) / 2


def _content(example: Resolved) -> tuple[bytes, bytes]:
    filled = as_csr(example.counts if example.vector is None else example.vector)
    return filled.indices.tobytes(), filled.data.tobytes()
