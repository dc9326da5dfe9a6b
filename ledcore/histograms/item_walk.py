"""One random walk over all the items, labelled or not.

Each item is joined to its nearest by cosine, and T is the walk along those edges. With X the items'
coordinates, a walk that may stop at each step ends, on average, at

    Z ← s X + (1 − s) T Z,

which draws the items of one dense region together. Labels and marks never change the walk. They
spread over it by kernel ridge regression, and fade where there is none nearby.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg, sparse

from ledcore.base.arrays import Floats, Ints, Matrix, even_sample
from ledcore.base.parallel import map_chunks
from ledcore.base.progress import Monitor, portion, silent
from ledcore.histograms.rows import as_csr, inverse_frequencies, tf_idf, unit_rows
from ledcore.histograms.search.all_neighbours import AXES, Space, all_neighbours, nearest_by_cosine

_EDGES = 10  # from each item; √n in a small collection, or its classes would run together
_STOP, _STEPS = 0.3, 4
# Where walks end says most while labels are few. An item's own coordinates keep the detail that
# many labels can use, so they get this share of the kernel.
_DETAIL = 0.25
_SHARPNESS, _RIDGE = 3.0, 0.1
# Kernel values in one spreading, which keeps it quick enough to follow a person's clicks.
_KERNEL_BUDGET, _FEWEST_CENTRES, _MOST_CENTRES = 16_000_000, 500, 2_000


class Placed(NamedTuple):
    """Items on the walk, a row for each."""

    neighbours: Ints  # the nearest of the walk's own items, nearest first
    gaps: Floats  # 1 − the cosine with each of those
    positions: Floats  # unit vectors, whose cosines say how alike two items are

    @property
    def ends(self) -> Floats:
        """Z as unit vectors: where a short walk from each item ends."""
        return self.positions[:, :AXES] / np.float32(np.sqrt(1 - _DETAIL))


@dataclass(frozen=True, eq=False)
class Spread:
    """Targets that have spread: the score at x is Σ kernel(x, centre) · that centre's weights."""

    positions: Floats  # of the centres, all of which had a target
    weights: Floats  # centres × targets

    def scores(self, items: Placed) -> Floats:
        """Items × targets."""

        def score(rows: slice) -> Floats:
            return kernel(items.positions[rows], self.positions) @ self.weights

        return np.concatenate(list(map_chunks(score, len(items.positions), 1_024)))


@dataclass(frozen=True, eq=False)
class _Directions:
    """How items become unit vectors: counts by TF-IDF, and vectors less their mean."""

    idf: Floats | None = None
    mean: Floats | None = None
    is_dense: bool = True

    def of(self, items: Matrix) -> Matrix:
        if self.idf is None:
            return unit_rows((items - self.mean) * items.any(axis=1, keepdims=True))
        rows = tf_idf(as_csr(items), self.idf)
        return rows.toarray() if self.is_dense else rows


class ItemWalk:
    """The walk over a collection of at least one item. The same items give the same walk.

    Attributes:
        items: the collection's own items, `Placed`. None is its own neighbour.
        edges: the symmetric sparse weights. An empty item has none, nor has one like no other.
        transitions: T, the `edges` with rows that sum to 1. A walk without an edge stays put.

    >>> walk = ItemWalk.over_counts(np.array([[5, 1, 0, 0], [4, 2, 0, 0], [0, 0, 3, 1]]))
    >>> spread = walk.spread(np.array([0, 2]), np.eye(2))
    >>> spread.scores(walk.items).argmax(axis=1).tolist()
    [0, 0, 1]
    >>> spread.scores(walk.place(np.array([[0, 0, 1, 1]]))).argmax(axis=1).tolist()
    [1]
    """

    @classmethod
    def over(cls, counts: Matrix, vectors: Floats | None, monitor: Monitor = silent) -> Self:
        """Over the items' vectors if they have some, and else over their counts."""
        return (
            cls.over_counts(counts, monitor)
            if vectors is None
            else cls.over_vectors(vectors, monitor)
        )

    @classmethod
    def over_vectors(cls, vectors: Floats, monitor: Monitor = silent) -> Self:
        """Over unit vectors. A row of zeros is an empty item."""
        mean = vectors.sum(axis=0, dtype=float) / max(vectors.any(axis=1).sum(), 1)
        return cls(vectors, _Directions(mean=mean.astype(np.float32)), monitor)

    @classmethod
    def over_counts(cls, counts: Matrix, monitor: Monitor = silent) -> Self:
        """Over words, colours or any other counts, dense or sparse."""
        # From a tenth full, dense products are the quicker.
        is_dense = (counts > 0).sum() > 0.1 * counts.shape[0] * counts.shape[1]
        return cls(counts, _Directions(inverse_frequencies(counts), is_dense=is_dense), monitor)

    def __init__(self, items: Matrix, directions: _Directions, monitor: Monitor) -> None:
        self._directions, self._points = directions, directions.of(items)
        space, count = Space(self._points), items.shape[0]
        filled = np.flatnonzero(abs(self._points).sum(axis=1))
        gaps, neighbours = np.empty((count, 0)), np.empty((count, 0), np.int64)
        if len(filled) > 1:
            gaps, neighbours, _ = all_neighbours(space, filled, False, portion(monitor, 0, 0.95))
        outgoing = self._edges_to(neighbours, gaps)
        self.edges = outgoing.maximum(outgoing.T).tocsr()
        steps, stays = _as_steps(self.edges)
        self.transitions = (steps + sparse.diags_array(stays.ravel())).tocsr()

        self._sketching = space.sketching(np.random.default_rng(0))
        self._centre = self._points.sum(axis=0) @ self._sketching / max(len(filled), 1)
        own, starts = self._coordinates(self._points)
        self._before_last = starts
        for _ in range(_STEPS - 1):
            self._before_last = _step(starts, self.transitions @ self._before_last)
        ends = _step(starts, self.transitions @ self._before_last)
        self.items = Placed(neighbours, gaps, _positions(ends, own))

    def __len__(self) -> int:
        return int(self._points.shape[0])

    def place(self, queries: Matrix, monitor: Monitor = silent) -> Placed:
        """New items, as counts or unit vectors like the walk's own. They leave it as it is."""
        points, k = self._directions.of(queries), max(self.items.neighbours.shape[1], 1)
        gaps, neighbours = nearest_by_cosine(self._points, points, k, monitor)
        steps, stays = _as_steps(self._edges_to(neighbours, gaps))
        own, starts = self._coordinates(points)
        ends = _step(starts, steps @ self._before_last + stays * starts)
        return Placed(neighbours, gaps, _positions(ends, own))

    def spread(self, rows: Ints, targets: Floats) -> Spread:
        """Spread the `targets` (a row for each) of one or more of the walk's items.

        For labels they are one-hot, and for marks one column of ±1. Scores are not normalised.
        With more rows than the budget allows, all are fitted, but only some serve as centres.
        """
        most = int(np.clip(_KERNEL_BUDGET // len(self), _FEWEST_CENTRES, _MOST_CENTRES))
        targets = np.asarray(targets, np.float32)
        known = self.items.positions[rows]
        kinds = np.column_stack([targets, -targets]).argmax(axis=1)
        positions = known[even_sample(kinds, most)]
        among, identity = kernel(positions, positions), np.eye(len(positions), dtype=np.float32)
        system: Floats
        wanted: Floats
        if len(positions) == len(rows):
            system, wanted = among + _RIDGE * identity, targets
        else:
            across = kernel(known, positions)
            system, wanted = across.T @ across + _RIDGE * among, across.T @ targets
            system = system + 1e-7 * system.trace() * identity  # outweighs the rounding
        weights = linalg.lu_solve(linalg.lu_factor(system), wanted)
        return Spread(positions, weights)

    def _edges_to(self, neighbours: Ints, gaps: Floats) -> Matrix:
        """Weights of 1 / √rank. Items with nothing in common are not joined."""
        k = min(_EDGES, int(np.sqrt(len(self))))
        rows, ranks = np.nonzero(gaps[:, :k] < 1)
        weights = np.float32(1) / np.sqrt(ranks + 1, dtype=np.float32)
        return sparse.csr_array((weights, (rows, neighbours[rows, ranks])), (len(gaps), len(self)))

    def _coordinates(self, points: Matrix) -> tuple[Floats, Floats]:
        """The whole sketch, and its main axes alone, on which the walk averages."""
        sketch = points @ self._sketching
        sketch = (sketch - self._centre) * sketch.any(axis=1, keepdims=True)
        return unit_rows(sketch), unit_rows(sketch[:, :AXES])


def _as_steps(edges: Matrix) -> tuple[Matrix, Floats]:
    """The edges as chances, and a column with a 1 for each row that has no edge."""
    totals = edges.sum(axis=1)
    stays = (totals == 0).astype(np.float32)
    return sparse.diags_array(1 / (totals + stays)) @ edges, stays[:, None]


def _step(starts: Floats, onward: Floats) -> Floats:
    return _STOP * starts + (1 - _STOP) * onward


def _positions(ends: Floats, own: Floats) -> Floats:
    return np.hstack([(1 - _DETAIL) ** 0.5 * unit_rows(ends), _DETAIL**0.5 * own])


def kernel(first: Floats, second: Floats) -> Floats:
    """exp(sharpness · (cosine − 1))."""
    values = first @ (_SHARPNESS * second).T
    values -= _SHARPNESS
    return np.exp(values, out=values)
