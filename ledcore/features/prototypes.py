"""The histogram of a vector, over three kinds of bin.

- An **example** is a training item, labelled or not. The tree over the examples comes from the
  walk over all the training items, and no label changes it.
- A **class** gets mass as far as its labels have spread along that walk.
- A **trait** is one of the vector's own coordinates, high or low. Only a vector that is unlike
  every example has mass there, so that new kinds of item can still be told apart.

A vector x is first written as a mixture of its nearest examples, by kernel ridge regression:

    w = (K + λI)⁻¹ k,    K[i, j] = exp(−d(pᵢ, pⱼ) / h),    k[i] = exp(−d(pᵢ, x) / h),

where d is cosine distance and h is the distance from x to the farthest of them. The mixture is
the squares of the largest positive weights. Unlike a softmax of the cosines, this gives a crowd
of alike examples no more weight than one of them, and it needs no temperature for each encoder.
Each example passes its share on to its own neighbourhood, and w weighs the examples' classes.
"""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, Self

import msgspec
import numpy as np
import pandas as pd
from scipy import sparse

from ledcore.base.arrays import Floats, Ints, Labels, Matrix, in_turns
from ledcore.base.errors import InputError
from ledcore.base.parallel import map_chunks
from ledcore.base.progress import Monitor, Step, portion, silent
from ledcore.dataset import UNLABELLED
from ledcore.features.featuriser import TrainingSet
from ledcore.files.bundle import Section, damaged
from ledcore.histograms.chains.tree import Tree
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.histograms.distance import normalise
from ledcore.histograms.item_walk import ItemWalk, Placed
from ledcore.histograms.rows import largest_entries, unit_rows
from ledcore.histograms.search.all_neighbours import nearest_by_cosine
from ledcore.histograms.solvers.tree.growth import grow_tree

MOST_EXAMPLES, MOST_TRAITS = 10_000, 384
_NEIGHBOURS, _KEPT, _RIDGE = 32, 16, 0.15
_CLASS_MASS, _CLASSES_KEPT = 3.0, 4  # the mass is beside the examples' 1, where labels fully reach
_COVERAGE_STEPS, _SPARSE_LABELS = 6, 0.05  # below that share, meeting no label says nothing
# Traits take over as the gap to the nearest example grows from the first to the second multiple
# of the usual gap. Their edges are long, so that an unfamiliar item is not near every other one.
_UNFAMILIAR, _MOST_TRAIT_SHARE, _TRAIT_LENGTH = (0.8, 1.8), 0.7, 10.0
_OWN_EDGE = 0.03  # of an example, where the tree is 1 high


class Match(NamedTuple):
    """Vectors in terms of the examples. No label changes it."""

    weights: Matrix  # w, which may be negative
    mixtures: Matrix
    passed_on: Matrix  # the mixtures, once each example has shared with its neighbourhood
    gaps: Floats  # the cosine distance to the nearest example


def match(
    vectors: Floats, examples: Floats, near: Ints, ridge: float, monitor: Monitor = silent
) -> Match:
    """Both are unit vectors. A zero vector has an empty mixture, and no gap."""
    count = min(_NEIGHBOURS, len(examples))

    def mix(rows: slice) -> tuple[Matrix, Matrix, Floats]:
        nearest = np.argpartition(-(vectors[rows] @ examples.T), count - 1)[:, :count]
        points = np.concatenate([vectors[rows, None], examples[nearest]], axis=1, dtype=float)
        distances = np.maximum(1 - points @ points.swapaxes(1, 2), 0)
        kernel = np.exp(-distances / (distances[:, :1, 1:].max(axis=2, keepdims=True) + 1e-6))
        weights = np.linalg.solve(kernel[:, 1:, 1:] + ridge * np.eye(count), kernel[:, 1:, :1])
        largest = np.argsort(-weights[..., 0], kind="stable")[:, :_KEPT]
        shares = np.take_along_axis(weights[..., 0], largest, 1).clip(0) ** 2
        is_filled = np.count_nonzero(vectors[rows], axis=1) > 0
        shares *= is_filled[:, None] / shares.sum(axis=1, keepdims=True)
        mixtures = _as_rows(np.take_along_axis(nearest, largest, 1), shares, len(examples))
        signed = _as_rows(nearest, weights[..., 0], len(examples))
        return signed, mixtures, distances[:, 0, 1:].min(axis=1) * is_filled

    chunks = []
    for chunk in map_chunks(mix, len(vectors), size := 128):
        chunks.append(chunk)
        monitor(Step("Matching to examples", min(size * len(chunks) / len(vectors), 1)))
    *matrices, gaps = zip(*chunks, strict=True)
    weights, mixtures = (sparse.vstack(parts, format="csr") for parts in matrices)
    by_rank = 1 / np.arange(1, near.shape[1] + 1)
    passed_on = mixtures @ _as_rows(near, by_rank / by_rank.sum(), len(examples))
    return Match(weights, mixtures, largest_entries(passed_on, _NEIGHBOURS), np.concatenate(gaps))


class _Saved(msgspec.Struct):
    bin_names: list[str]
    ridge: Annotated[float, msgspec.Meta(ge=1e-3, le=1e3)]
    usual_gap: Annotated[float, msgspec.Meta(ge=1e-6, le=2)]
    n_traits: Annotated[int, msgspec.Meta(ge=0, le=MOST_TRAITS)]


@dataclass(frozen=True, eq=False)
class Prototypes:
    """The bins of a model on vectors: the examples, then each trait twice, then the classes."""

    vectors: Floats  # of all the dataset's items, at unit length
    rows: Ints  # the items that are examples
    names: list[str]  # of all the bins
    near: Ints  # for each example, the nearest examples, itself first
    classes: Ints  # for each example, the classes that reach it most …
    reach: Floats  # … and how far, from 0 to 1
    usual_gap: float
    n_traits: int
    ridge: float = _RIDGE

    @classmethod
    def load(cls, section: Section) -> Self:
        saved, vectors = section.settings(_Saved), section.array("vectors", "f", (None, None))
        rows = section.array("prototypes", "i")
        near, classes = (
            section.array(name, "i", (len(rows), None)) for name in ("near", "classes")
        )
        reach = section.array("reach", "f", classes.shape)
        n_classes = len(saved.bin_names) - len(rows) - 2 * saved.n_traits
        limits = (rows, len(vectors)), (near, len(rows)), (classes, n_classes), (reach, 1.001)
        in_range = all(((values >= 0) & (values < limit)).all() for values, limit in limits)
        if not in_range or n_classes < 0 or not near.size or near.shape[1] > _NEIGHBOURS:
            raise damaged("its bins are not among its items")
        if not vectors.size or np.abs(vectors).max() > 1.001:
            raise damaged("its vectors are not of length 1")
        arrays = vectors.astype(np.float32), rows, saved.bin_names, near, classes, reach
        return cls(*arrays, saved.usual_gap, saved.n_traits, saved.ridge)

    def to_section(self) -> Section:
        meta = _Saved(self.names, self.ridge, self.usual_gap, self.n_traits)
        arrays = {name: getattr(self, name) for name in ("vectors", "near", "classes", "reach")}
        return Section(msgspec.to_builtins(meta), arrays | {"prototypes": self.rows})

    def histograms(self, vectors: Floats, matched: Match) -> Matrix:
        examples, classes = matched.passed_on, self._classes(matched)
        top = _MOST_TRAIT_SHARE if self.n_traits else 0
        share = np.interp(matched.gaps / self.usual_gap, _UNFAMILIAR, (0, top))
        mass = (examples.sum(axis=1) + classes.sum(axis=1)) * share / (1 - share)
        return sparse.hstack([examples, self._traits(vectors, mass), classes], format="csr")

    def _classes(self, matched: Match) -> Matrix:
        """Scores are squared, so that a label counts for little where it barely reaches."""
        n_classes = len(self.names) - len(self.rows) - 2 * self.n_traits
        scores = matched.weights @ _as_rows(self.classes, self.reach, n_classes)
        scores.data = scores.data.clip(0) ** 2
        scores.eliminate_zeros()
        mass = matched.mixtures @ (_CLASS_MASS * np.square(self.reach).sum(axis=1))
        return sparse.diags_array(mass) @ normalise(largest_entries(scores, _CLASSES_KEPT))

    def _traits(self, vectors: Floats, mass: Floats) -> Matrix:
        rows = np.flatnonzero(mass)
        if not len(rows):
            return sparse.csr_array((len(vectors), 2 * self.n_traits))
        centred = vectors[rows] - self.vectors[self.rows].mean(axis=0, dtype=float)
        # Past the limit, coordinates share a trait, which changes distances little.
        padded = np.pad(centred, [(0, 0), (0, -centred.shape[1] % self.n_traits)])
        traits = padded.reshape(len(rows), -1, self.n_traits).sum(axis=1)
        shares = np.abs(traits) * (mass[rows] / (np.abs(traits).sum(axis=1) + 1e-300))[:, None]
        where = rows.repeat(self.n_traits), (2 * np.arange(self.n_traits) + (traits < 0)).ravel()
        return sparse.csr_array((shares.ravel(), where), (len(vectors), 2 * self.n_traits))


class Collection:
    """The training items as vectors: their walk, their examples and the tree over those.

    All that is slow happens here, once. Labels are added afterwards.
    """

    def __init__(self, training: TrainingSet, vectors: Floats, monitor: Monitor = silent) -> None:
        dataset = training.dataset
        self._rows = _distinct_rows(training, vectors)
        self._walk = ItemWalk.over_vectors(vectors[self._rows], portion(monitor, 0, 0.4))
        self._places = np.argsort(self._rows[:MOST_EXAMPLES])
        rows = self._rows[self._places]
        examples = vectors[rows]

        # A neighbourhood is √n wide in a small collection, or its classes would run together.
        width = int(np.clip(np.sqrt(len(rows)), 2, _NEIGHBOURS))
        own, centred = np.arange(len(rows)), unit_rows(examples - examples.mean(axis=0))
        _, others = nearest_by_cosine(centred, centred, width - 1, portion(monitor, 0.4, 0.6), own)
        near = np.column_stack([own, others])
        self.matched = match(vectors, examples, near, _RIDGE, portion(monitor, 0.6, 1))
        gaps = 1 - np.einsum("ij,ij->i", examples, examples[others[:, 0]])
        # Where only some of the training items are examples, the others must still be familiar.
        usual_gap = max(np.median(gaps), np.quantile(self.matched.gaps[self._rows], 0.95), 1e-6)

        n_traits = min(vectors.shape[1], MOST_TRAITS)
        names = [dataset.ids[row] for row in rows]
        names += [f"trait {n + 1} {side}" for n in range(n_traits) for side in ("high", "low")]
        none = np.empty((len(rows), 0))
        self._unlabelled = Prototypes(
            vectors, rows, names, near, none.astype(int), none, min(float(usual_gap), 2), n_traits
        )
        ends = self._walk.items.ends[self._places]
        priority = np.random.default_rng(training.seed).random(len(rows))
        self._tree, self._lengths = grow_tree(ends, priority, training.seed, power=1)

    def with_labels(self, labels: Labels) -> tuple[Prototypes, TreeChain]:
        """The bins and their chain, given a label or `UNLABELLED` for each of the dataset's items.

        Only the training items' labels are read.
        """
        bins, labels = self._unlabelled, labels[self._rows]
        known = np.flatnonzero(labels != UNLABELLED)
        codes, names = pd.factorize(labels[known], sort=True)
        if len(known):
            classes, reach = self._reach(known, codes, len(names))
            all_names = bins.names + [f"label: {name}" for name in names]
            bins = replace(bins, names=all_names, classes=classes, reach=reach)
        return bins, self._chain(np.r_[[_TRAIT_LENGTH] * 2 * bins.n_traits, [1.0] * len(names)])

    def _reach(self, known: Ints, codes: Ints, n_classes: int) -> tuple[Ints, Floats]:
        """For each example, its own label if it has one, and else those that spread to it."""
        rows, kept = self._unlabelled.rows, min(_CLASSES_KEPT, n_classes)
        own = pd.Series(codes, self._rows[known]).reindex(rows, fill_value=-1).to_numpy()
        classes, reach = np.zeros((len(rows), kept), int), np.zeros((len(rows), kept))
        classes[:, 0], reach[:, 0] = own, 1
        if (rest := own < 0).any():
            spread = self._walk.spread(known, codes[:, None] == np.arange(n_classes))
            scores = spread.scores(Placed(*(part[self._places[rest]] for part in self._walk.items)))
            classes[rest] = np.argpartition(-scores, kept - 1)[:, :kept]
            reach[rest] = np.take_along_axis(scores, classes[rest], 1).clip(0, 1)
            # Good and Turing's estimate of the chance that an item's class has a label at all.
            is_named = 1 - np.sum(np.bincount(codes) == 1) / (len(codes) + 1)
            reach[rest] *= is_named * self._coverage(known)[rest, None]
        return classes, reach

    def _coverage(self, known: Ints) -> Floats:
        """For each example, how often short walks meet a label, as a share of the usual rate.

        Where they seldom do, there is likely a class that nobody has labelled. The usual rate is
        that beside a label (Elkan and Noto 2008), which such classes do not dilute.
        """
        met = [np.isin(np.arange(len(self._walk)), known).astype(np.float32)]
        for _ in range(_COVERAGE_STEPS):
            met.append(self._walk.transitions @ met[-1])
        rates = np.mean(met[1:], axis=0)[self._places]
        usual = max(met[1][known].mean(), met[0].mean())
        return np.minimum((rates + _SPARSE_LABELS) / (usual + _SPARSE_LABELS), 1) ** 2

    def _chain(self, further: Floats) -> TreeChain:
        """The examples' tree, with bins of these `further` lengths hung from its root."""
        count, parent = self._tree.n_bins, self._tree.parent + len(further)
        lengths = self._lengths + _OWN_EDGE * (np.arange(len(parent)) < count)
        tree = Tree(np.insert(parent, count, np.full(len(further), parent.max())))
        return TreeChain(tree, np.insert(lengths, count, further))


def _distinct_rows(training: TrainingSet, vectors: Floats) -> Ints:
    """One training item for each distinct vector, a labelled one if there is any.

    The order is that in which they become examples: random, except that where not all fit, the
    classes take turns and the items without a label count as one more class.
    """
    dataset, rows = training.dataset, np.sort(training.rows)
    labels = dataset.labels if training.labelled else np.full(len(dataset), UNLABELLED)
    rows = rows[np.argsort(labels[rows] == UNLABELLED, kind="stable")]
    first = {vectors[row].tobytes(): row for row in rows[::-1] if vectors[row].any()}
    if len(first) < 2:
        raise InputError(
            f"{dataset.name} leaves fewer than two different items to learn from. "
            "Add items, or hold out fewer."
        )
    rows = np.random.default_rng(training.seed).permutation(sorted(first.values()))
    return rows if len(rows) <= MOST_EXAMPLES else rows[in_turns(labels[rows])]


def _as_rows(columns: Ints, values: Floats, width: int) -> Matrix:
    """A sparse matrix from the `columns` of each row and their `values`, which are broadcast."""
    values = np.broadcast_to(values, columns.shape)
    rows, places = values.nonzero()
    return sparse.csr_array(
        (values[rows, places], (rows, columns[rows, places])), (len(columns), width)
    )
