"""The base predictors: four scores of how well an item fits each class.

Neighbours see the local shape of a class, and linear models see what many faint bins add up to.
Which is better differs from dataset to dataset, so `stacking` weighs them.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from ledcore.base.arrays import Floats, Ints, Matrix
from ledcore.base.parallel import map_chunks
from ledcore.base.progress import Monitor, Step, portion
from ledcore.histograms.distance import Distance
from ledcore.histograms.estimator import LED
from ledcore.histograms.search.shortlist import smallest
from ledcore.model.distances.plain import inverse_frequencies
from ledcore.model.svm import fit_svm

N_PREDICTORS, PROFILE = 4, 1  # and the place of the class profiles among them
MOST_VOTERS = 15_000
_NEIGHBOURS = 60
# From so many items on the linear models all but decide, and fewer voters and neighbours serve.
_MANY, _FEWER_VOTERS, _FEWER_NEIGHBOURS = 30_000, 7_500, 16
_WIDE_ROW = 5_000  # bins in use, on average
_SMALL_CLASS = 20  # a class with fewer members is weighted up to this many
_MOST_COEFFICIENTS = 20_000_000  # bins × classes; past it, linear models use the fullest bins
_CELLS_PER_CHUNK = 4_000_000


@dataclass(frozen=True, eq=False)
class Features:
    """Items as counts and, where they have them, as vectors of unit length."""

    counts: Matrix
    vectors: Floats | None = None
    bin_positions: Floats | None = None

    def __getitem__(self, rows: Ints | slice) -> Self:
        vectors = None if self.vectors is None else self.vectors[rows]
        return replace(self, counts=self.counts[rows], vectors=vectors)


@dataclass(frozen=True, eq=False)
class BaseScores:
    scores: Floats  # (queries, classes, predictors), centred over the classes
    neighbours: Ints  # (queries, voters): places among the known items, nearest first
    distances: Floats


class BasePredictors:
    """Fitted on `known` items, whose `codes` need not include all of the `n_classes`.

    The predictors are an item's neighbours, each class's profile, and two linear support vector
    machines, each on its own form of the features.
    """

    def __init__(
        self, known: Features, codes: Ints, n_classes: int, seed: int, monitor: Monitor
    ) -> None:
        most, k = (
            (MOST_VOTERS, _NEIGHBOURS) if len(codes) < _MANY else (_FEWER_VOTERS, _FEWER_NEIGHBOURS)
        )
        self._is_known = np.bincount(codes, minlength=n_classes) > 0
        self._voters, self._k = _voters(codes, most), min(k, len(codes))
        voters, voter_codes = known[self._voters], codes[self._voters]
        self._view: _CountView | _VectorView
        if known.vectors is None:
            self._view = _CountView(voters, voter_codes, n_classes, seed, portion(monitor, 0, 0.7))
        else:
            self._view = _VectorView(known.vectors[self._voters], voter_codes, n_classes)
        forms, self._machines = self._view.forms(known), []
        costs = np.maximum(1, _SMALL_CLASS / np.bincount(codes)[codes])
        for done, rows in enumerate(forms):
            monitor(Step("Fitting linear models", 0.7 + 0.15 * done))
            self._machines.append(fit_svm(rows, codes, n_classes, costs, seed))

    def score(self, queries: Features, monitor: Monitor) -> BaseScores:
        distances, places = self._view.nearest(queries, self._k, monitor)
        forms = self._view.forms(queries)
        scores = np.empty((len(places), len(self._is_known), N_PREDICTORS), np.float32)
        scores[..., 0] = self._view.local_scores(distances, places)
        scores[..., PROFILE] = self._view.profile_scores(forms[0])
        for place, (rows, w) in enumerate(zip(forms, self._machines, strict=True), PROFILE + 1):
            scores[..., place] = rows @ w[:-1] + w[-1]
        if not self._is_known.all():
            scores[:, ~self._is_known] = scores[:, self._is_known].min(axis=1, keepdims=True)
        scores -= scores.mean(axis=1, keepdims=True)
        return BaseScores(scores, self._voters[places], distances)


def _voters(codes: Ints, most: int) -> Ints:
    """The places of the items among which neighbours are sought: all, or an even sample.

    Small classes stay whole. The limit keeps the time linear in the number of items.
    """
    if len(codes) <= most:
        return np.arange(len(codes))
    shuffled = np.random.default_rng(0).permutation(len(codes))
    turns = pd.Series(shuffled).groupby(codes[shuffled]).cumcount().to_numpy()
    return shuffled[np.sort(np.argsort(turns, kind="stable")[:most])]


class _CountView:
    """Neighbours under LED, naive Bayes, and the roots of LED's histograms and TF-IDF as forms."""

    def __init__(
        self, known: Features, codes: Ints, n_classes: int, seed: int, monitor: Monitor
    ) -> None:
        if has_wide_rows(known.counts):
            self._distance = replace(Distance.untrained(known.counts), damping=0.5)
        else:
            led = LED(random_state=seed, max_iter=0)
            led.fit(known.counts, codes, bin_positions=known.bin_positions, monitor=monitor)
            self._distance = led.distance_
        self._index, self._idf = (
            self._distance.index(known.counts),
            inverse_frequencies(known.counts),
        )
        self._bins = np.sort(
            np.argsort(self._idf, kind="stable")[: _MOST_COEFFICIENTS // n_classes]
        )
        self._codes, self._sizes = codes, np.bincount(codes, minlength=n_classes)
        roots = self.forms(known)[0]
        mass = (roots.T @ one_hot(codes, n_classes)).toarray() + 0.3 * roots.data.mean()
        self._log_shares = np.log(mass / mass.sum(axis=0))

    def nearest(self, queries: Features, k: int, monitor: Monitor) -> tuple[Floats, Ints]:
        return self._index.nearest(queries.counts, k, monitor=monitor)

    def forms(self, items: Features) -> list[Matrix]:
        roots = sparse.csr_array(self._distance.histograms(items.counts)).sqrt()
        return [rows[:, self._bins] for rows in (roots, tf_idf(items.counts, self._idf))]

    def local_scores(self, distances: Floats, places: Ints) -> Floats:
        return soft_votes(self._codes[places], self._sizes)

    def profile_scores(self, roots: Matrix) -> Floats:
        """Naive Bayes, tempered: it takes each bin for fresh evidence, so long items sway it."""
        scores = roots @ self._log_shares
        return scores / np.sqrt(scores.std(axis=1, keepdims=True) + 1e-12)


class _VectorView:
    """Neighbours by cosine, class means, and centred and whitened vectors as forms."""

    def __init__(self, vectors: Floats, codes: Ints, n_classes: int) -> None:
        self._vectors, self._mean = vectors, vectors.mean(axis=0)
        self._codes, self._n_classes = codes, n_classes
        sample = vectors[:: 1 + len(vectors) // 3000] - self._mean
        _, spreads, self._axes = np.linalg.svd(sample, full_matrices=False)
        # Each axis shrinks as its variance passes the mean variance; faint ones stay as they are.
        variances = spreads**2
        self._shrinkage = 1 - (1 + variances / (variances.mean() or 1)) ** -0.5
        # Not whitened, which would hide how alike two classes are.
        self._class_means = normalize(one_hot(codes, n_classes).T @ normalize(vectors - self._mean))

    def nearest(self, queries: Features, k: int, monitor: Monitor) -> tuple[Floats, Ints]:
        return nearest_by_cosine(self._vectors, queries.vectors, k, monitor)

    def forms(self, items: Features) -> list[Matrix]:
        centred = items.vectors - self._mean
        whitened = centred - (centred @ self._axes.T * self._shrinkage) @ self._axes
        return [normalize(centred), normalize(whitened)]

    def profile_scores(self, centred: Matrix) -> Floats:
        return centred @ self._class_means.T

    def local_scores(self, distances: Floats, places: Ints) -> Floats:
        """Kernel ridge regression among each query's neighbours, as wide as the furthest one."""
        scores, ridge = np.zeros((len(places), self._n_classes)), 0.15 * np.eye(places.shape[1])
        for start in range(0, len(places), 256):
            rows = np.arange(start, min(start + 256, len(places)))
            near, width = self._vectors[places[rows]], distances[rows, -1:, None] + 1e-3
            kernel = np.exp((near @ near.mT - 1) / width) + ridge
            weights = np.linalg.solve(kernel, np.exp(-distances[rows, :, None] / width))
            np.add.at(scores, (rows[:, None], self._codes[places[rows]]), weights[..., 0])
        return scores


def has_wide_rows(counts: Matrix) -> bool:
    """Whether items use so many bins that a tree over them costs far more than it gains."""
    return bool((counts > 0).sum() > _WIDE_ROW * counts.shape[0])


def one_hot(codes: Ints, n_classes: int) -> Matrix:
    places = np.arange(len(codes)), codes
    return sparse.csr_array((np.ones(len(codes)), places), shape=(len(codes), n_classes))


def soft_votes(voter_codes: Ints, sizes: Ints) -> Floats:
    """The log of each class's rank-weighted votes, as a share of the most that it could get.

    A class of two that holds the first two places thus scores as well as any.
    """
    count, k = voter_codes.shape
    by_rank = 1 / (np.arange(k) + 3)
    votes = np.zeros((count, len(sizes)))
    np.add.at(votes, (np.arange(count)[:, None], voter_codes), by_rank)
    return np.log(votes / np.cumsum(by_rank)[sizes.clip(1, k) - 1] + 0.01)


def tf_idf(counts: Matrix, idf: Floats) -> Matrix:
    """The roots of the counts times `idf`, as sparse rows of unit length."""
    rows = sparse.csr_array(counts, dtype=float).sqrt()
    rows.data *= idf[rows.indices]
    return normalize(rows).astype(np.float32)


def nearest_by_cosine(
    known: Matrix, queries: Matrix, k: int, monitor: Monitor, exclude: Ints | None = None
) -> tuple[Floats, Ints]:
    """1 − cosine to each query's k nearest, and their places. All rows have unit length."""
    columns, count = known.T.tocsr() if sparse.issparse(known) else known.T, queries.shape[0]

    def search(rows: slice) -> tuple[Floats, Ints]:
        cosines = queries[rows] @ columns
        gaps = 1 - (cosines.toarray() if sparse.issparse(cosines) else cosines).astype(float)
        return smallest(gaps, k, np.full(len(gaps), -1) if exclude is None else exclude[rows])

    found: list[tuple[Floats, Ints]] = []
    size = 1 + _CELLS_PER_CHUNK // known.shape[0]
    for chunk in map_chunks(search, count, size):
        monitor(Step("Finding neighbours", len(found) * size / count))
        found.append(chunk)
    distances, places = map(np.concatenate, zip(*found, strict=True))
    return distances.clip(min=0), places
