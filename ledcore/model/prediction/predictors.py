"""The base predictors: four scores of how well an item fits each class.

Neighbours see the local shape of a class, and linear models see what many faint bins add up to.
Which is better differs from dataset to dataset, so `stacking` weighs them.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import normalize

from ledcore.base.arrays import Floats, Ints, Matrix, even_sample
from ledcore.base.limits import MAX_JUDGED_CLASSES
from ledcore.base.memo import memo_of
from ledcore.base.progress import Monitor, Step, portion
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.histograms.distance import Distance
from ledcore.histograms.estimator import LED
from ledcore.histograms.item_walk import ItemWalk, Placed
from ledcore.histograms.rows import inverse_frequencies, members_of, tf_idf
from ledcore.histograms.search.all_neighbours import nearest_by_cosine
from ledcore.model.svm import fit_svm

N_PREDICTORS, PROFILE = 4, 1  # and the place of the class profiles among them
MOST_VOTERS = 15_000
_NEIGHBOURS = 60
# From so many items on the linear models all but decide, and fewer voters and neighbours serve.
_MANY, _FEWER_VOTERS, _FEWER_NEIGHBOURS = 30_000, 7_500, 16
_WIDE_ROW = 5_000  # bins in use, on average
_SMALL_CLASS = 20  # a class with fewer members is weighted up to this many
_MOST_COEFFICIENTS = 20_000_000  # bins × classes; past it, linear models use the fullest bins


@dataclass(frozen=True, eq=False)
class Features:
    """Items as counts and, where they have them, as unit vectors; and how their model learns.

    Attributes:
        led, tree, bin_positions: the model's LED, unfitted, and what it was given.
        trained, saw_labels: the model's distance. If it saw none, it serves every fold as it is.
        walk, rows: for vectors, the model's walk and these items' rows in it. New items have none.
    """

    counts: Matrix
    vectors: Floats | None = None
    bin_positions: Floats | None = None
    led: LED = field(default_factory=LED)
    tree: TreeChain | None = None
    trained: Distance | None = None
    saw_labels: bool = True
    walk: ItemWalk | None = None
    rows: Ints | None = None

    def __getitem__(self, rows: Ints | slice) -> Self:
        vectors = None if self.vectors is None else self.vectors[rows]
        on_walk = None if self.rows is None else self.rows[rows]
        return replace(self, counts=self.counts[rows], vectors=vectors, rows=on_walk)

    def on_walk(self, walk: ItemWalk | None = None) -> Self:
        """Vectors as the items of `walk`, or of one that is made of them if they are on none."""
        if self.vectors is None or self.walk is not None:
            return self
        walk = walk or ItemWalk.over_vectors(self.vectors)
        return replace(self, walk=walk, rows=np.arange(len(walk)))

    def distance_from(self, codes: Ints, monitor: Monitor) -> Distance:
        """The model's distance as these items' labels alone give it, without its iterations."""
        if self.trained is not None and not self.saw_labels:
            return self.trained
        if has_wide_rows(self.counts) and self.tree is None:
            return replace(Distance.untrained(self.counts), damping=0.5)
        led = clone(self.led).set_params(max_iter=0)
        given: dict[str, Any] = {"bin_positions": self.bin_positions, "tree": self.tree}
        led.fit(self.counts, codes, **given, like=self.trained, monitor=monitor)
        return led.distance_


@dataclass(frozen=True, eq=False)
class BaseScores:
    scores: Floats  # (queries, classes, predictors), centred over the classes
    neighbours: Ints  # (queries, voters): places among the known items, nearest first
    distances: Floats


class BasePredictors:
    """Fitted on `known` items, whose `codes` need not include all of the `n_classes`.

    The predictors are an item's neighbours, each class's profile, and two linear support vector
    machines, each on its own form of the features. Past the limit of classes, the neighbours stand
    alone. A fold gives no `distance`, since the trained one has seen the labels that it must not.
    """

    def __init__(
        self,
        known: Features,
        codes: Ints,
        n_classes: int,
        seed: int,
        monitor: Monitor,
        distance: Distance | None = None,
    ) -> None:
        most, k = (
            (MOST_VOTERS, _NEIGHBOURS) if len(codes) < _MANY else (_FEWER_VOTERS, _FEWER_NEIGHBOURS)
        )
        self._is_known = np.bincount(codes, minlength=n_classes) > 0
        # A limit on the voters keeps the time linear in the number of items.
        self._voters, self._k = even_sample(codes, most), min(k, len(codes))
        voters, voter_codes = known[self._voters], codes[self._voters]
        self._codes, self._sizes = voter_codes, np.bincount(voter_codes, minlength=n_classes)
        self._view: _CountView | _VectorView
        if known.vectors is None:
            distance = distance or voters.distance_from(voter_codes, portion(monitor, 0, 0.7))
            self._view = _CountView(voters, voter_codes, n_classes, distance)
        else:
            self._view = _VectorView(voters, voter_codes, n_classes)
        forms = self._view.forms(known) if n_classes <= MAX_JUDGED_CLASSES else []
        self._machines = []
        self.has_tail = bool(forms) and known.vectors is not None
        costs = np.maximum(1, _SMALL_CLASS / np.bincount(codes)[codes])
        for done, rows in enumerate(forms):
            monitor(Step("Fitting linear models", 0.7 + 0.15 * done))
            self._machines.append(fit_svm(rows, codes, n_classes, costs, seed))

    def score(self, queries: Features, monitor: Monitor) -> BaseScores:
        distances, places = self._view.nearest(queries, self._k, monitor)
        view = self._view
        if isinstance(view, _VectorView) and self._machines:
            parts = [view.spread_scores(queries)]
        else:
            parts = [soft_votes(self._codes[places], self._sizes)]
        if self._machines:
            forms = self._view.forms(queries)
            parts.append(self._view.profile_scores(forms[0]))
            parts += [rows @ w[:-1] + w[-1] for rows, w in zip(forms, self._machines, strict=True)]
        scores = np.stack(parts, axis=-1, dtype=np.float32)
        if not self._is_known.all():
            scores[:, ~self._is_known] = scores[:, self._is_known].min(axis=1, keepdims=True)
        scores -= scores.mean(axis=1, keepdims=True)
        return BaseScores(scores, self._voters[places], distances)


class _CountView:
    """Neighbours under LED, naive Bayes, and the roots of LED's histograms and TF-IDF as forms."""

    def __init__(self, known: Features, codes: Ints, n_classes: int, distance: Distance) -> None:
        self._distance, self._index = distance, distance.index(known.counts)
        self._idf = inverse_frequencies(known.counts)
        self._bins = np.sort(
            np.argsort(self._idf, kind="stable")[: _MOST_COEFFICIENTS // n_classes]
        )
        roots = self.forms(known)[0]
        mass = (members_of(codes, n_classes) @ roots).T.toarray() + 0.3 * roots.data.mean()
        self._log_shares = np.log(mass / mass.sum(axis=0))

    def nearest(self, queries: Features, k: int, monitor: Monitor) -> tuple[Floats, Ints]:
        return self._index.nearest(queries.counts, k, monitor=monitor)

    def forms(self, items: Features) -> list[Matrix]:
        roots = sparse.csr_array(self._distance.histograms(items.counts)).sqrt()
        return [rows[:, self._bins] for rows in (roots, tf_idf(items.counts, self._idf))]

    def profile_scores(self, roots: Matrix) -> Floats:
        """Naive Bayes, tempered: it takes each bin for fresh evidence, so long items sway it."""
        scores = roots @ self._log_shares
        return scores / np.sqrt(scores.std(axis=1, keepdims=True) + 1e-12)


class _VectorView:
    """Labels spread over the walk, class means, and centred and whitened vectors as forms."""

    def __init__(self, known: Features, codes: Ints, n_classes: int) -> None:
        assert known.vectors is not None
        self._known, self._labels, vectors = known, members_of(codes, n_classes).T, known.vectors
        self._mean = vectors.mean(axis=0)
        sample = vectors[:: 1 + len(vectors) // 3000] - self._mean
        _, spreads, self._axes = np.linalg.svd(sample, full_matrices=False)
        # Each axis shrinks as its variance passes the mean variance; faint ones stay as they are.
        variances = spreads**2
        self._shrinkage = 1 - (1 + variances / (variances.mean() or 1)) ** -0.5
        # Not whitened, which would hide how alike two classes are.
        self._class_means = normalize(self._labels.T @ normalize(vectors - self._mean))

    def nearest(self, queries: Features, k: int, monitor: Monitor) -> tuple[Floats, Ints]:
        return nearest_by_cosine(self._known.vectors, queries.vectors, k, monitor)

    def forms(self, items: Features) -> list[Matrix]:
        centred = items.vectors - self._mean
        whitened = centred - (centred @ self._axes.T * self._shrinkage) @ self._axes
        return [normalize(centred), normalize(whitened)]

    def profile_scores(self, centred: Matrix) -> Floats:
        return centred @ self._class_means.T

    def spread_scores(self, queries: Features) -> Floats:
        walk, rows = self._known.walk, self._known.rows
        assert walk is not None and rows is not None
        fit = lambda: walk.spread(rows, self._labels.toarray())  # noqa: E731
        spread = memo_of(self).get("spread", (), fit)
        if queries.rows is None:
            return spread.scores(walk.place(queries.vectors))
        return spread.scores(Placed._make(part[queries.rows] for part in walk.items))


def has_wide_rows(counts: Matrix) -> bool:
    """Whether items use so many bins that a tree over them costs far more than it gains."""
    return bool((counts > 0).sum() > _WIDE_ROW * counts.shape[0])


def soft_votes(voter_codes: Ints, sizes: Ints) -> Floats:
    """The log of each class's rank-weighted votes, as a share of the most that it could get.

    A class of two that holds the first two places thus scores as well as any.
    """
    count, k = voter_codes.shape
    by_rank = 1 / (np.arange(k) + 3)
    votes = np.zeros((count, len(sizes)))
    np.add.at(votes, (np.arange(count)[:, None], voter_codes), by_rank)
    return np.log(votes / np.cumsum(by_rank)[sizes.clip(1, k) - 1] + 0.01)
