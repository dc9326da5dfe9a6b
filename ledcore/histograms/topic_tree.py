"""A hierarchy of topics from the walk over the items.

A walk that runs on for a few more steps forgets where in a dense region it began, but seldom leaves
that region. Ward's method then joins the items by where those walks end. A level of the tree is
judged by its modularity: how much likelier than chance a step is to stay within its topic.
"""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import pairwise_distances_argmin

from ledcore.base.arrays import Bools, Floats, Ints, Matrix
from ledcore.base.progress import Monitor, Step, silent
from ledcore.histograms.item_walk import ItemWalk
from ledcore.histograms.rows import as_csr, members_of, unit_rows

FEWEST_ITEMS = 20
_STEPS = 6
_MOST_JOINED = 5_000  # Ward's method is quadratic, so further items go to the nearest leaf
_MOST_LEAVES, _MOST_SENSIBLE = 1_000, 100
_CLOSED, _NEARLY = 0.99, 0.75
_MOST_TESTED = 1_000
# Structure is this much more modularity than random data has, or this share of its steps between
# topics. Two clear groups need the second test, as any cloud can be cut in two nearly as well.
_EXCESS, _FEWER_CROSSINGS = 0.08, 0.25
_STAGE = "Finding topics"


@dataclass(frozen=True, eq=False)
class TopicTree:
    """The finest topics are its leaves, numbered so that every branch is a run of them.

    Attributes:
        leaves: each item's leaf. Equal items share one, and so do all the empty ones.
        divides: for each leaf but the last, the count of topics that parts it from the next.
        sensible: the count to start from.
        note: why that count is 1, or "".
    """

    leaves: Ints
    divides: Ints
    sensible: int = 1
    note: str = ""

    @classmethod
    def grow(
        cls, walk: ItemWalk, counts: Matrix, vectors: Floats | None, monitor: Monitor = silent
    ) -> Self:
        """`counts` and `vectors` are what the walk was made `over`."""
        monitor(Step(_STAGE, 0))
        items = counts if vectors is None else vectors
        first, is_empty = _first_equal(items)
        distinct = np.random.default_rng(0).permutation(np.unique(first[~is_empty]))
        leaves, divides = _joined(walk, distinct[:_MOST_JOINED])
        tree, note = cls(leaves[first], divides), ""
        monitor(Step(_STAGE, 0.6))
        if len(distinct) < 2 <= len(first):
            note = "The items are all alike, so they have no topics."
        elif len(distinct) < FEWEST_ITEMS:
            note = (
                f"There are too few different items to find topics in: {len(distinct)}, where it "
                f"takes {FEWEST_ITEMS}."
            )
        elif not _has_structure(items[distinct[:_MOST_TESTED]], vectors is not None):
            note = (
                "These items form no groups: random data of the same kind divides just as well. "
                "Any topics would be arbitrary."
            )
        sensible = 1 if note else _sensible(*tree.staying(walk))
        if is_empty.any() and len(distinct):  # nothing says where these belong, so they stand apart
            leaves, divides = np.where(is_empty, tree.most, tree.leaves), np.append(divides + 1, 2)
            return cls(leaves, divides, sensible + (not note), note)
        return cls(tree.leaves, divides, sensible, note)

    @property
    def most(self) -> int:
        return len(self.divides) + 1

    @cached_property
    def digest(self) -> str:
        """Differs between any two trees, so that a change to one is never applied to another."""
        return sha256(np.append(self.leaves, self.divides).astype("<i4").tobytes()).hexdigest()[:12]

    def cut(self, count: int) -> Ints:
        """Each leaf's topic, when there are so many."""
        return np.append(0, np.cumsum(self.divides <= count))

    def second_half(self, chosen: Bools) -> Bools:
        """Of two or more chosen leaves, those beyond the first division among them."""
        first, last = np.flatnonzero(chosen)[[0, -1]]
        return chosen & (np.arange(self.most) > first + self.divides[first:last].argmin())

    def branches(self) -> Ints:
        """The first and the last leaf of every branch, from the whole tree to the single leaves."""
        found = [(0, self.most - 1)]
        for first, last in found:
            if first < last:
                middle = first + int(self.divides[first:last].argmin())
                found += [(first, middle), (middle + 1, last)]
        return np.array(found)

    def staying(self, walk: ItemWalk) -> tuple[Floats, Floats]:
        """For 1, 2, … topics: the chance that a step stays in its topic, and that a jump would."""
        members = members_of(self.leaves)
        flows = np.pad((members @ walk.edges @ members.T).toarray().astype(float), (1, 0))
        below = flows.cumsum(axis=0).cumsum(axis=1) / max(flows.sum(), 1)
        found = []
        for count in range(1, min(self.most, _MOST_SENSIBLE) + 1):
            bounds = np.r_[0, 1 + np.flatnonzero(self.divides <= count), self.most]
            between = np.diff(np.diff(below[np.ix_(bounds, bounds)], axis=0), axis=1)
            found.append((between.trace(), np.square(between.sum(axis=0)).sum()))
        stays, by_chance = np.array(found, float).T
        return stays, by_chance


def _first_equal(items: Matrix) -> tuple[Ints, Bools]:
    """For each item, the first that points the same way; and whether it is empty."""
    probes = np.random.default_rng(0).standard_normal((items.shape[1], 4))
    parts = [items[start : start + 10_000] @ probes for start in range(0, items.shape[0], 10_000)]
    marks = unit_rows(np.concatenate(parts)).round(6)
    _, first, codes = np.unique(marks, axis=0, return_index=True, return_inverse=True)
    return first[codes], np.count_nonzero(marks, axis=1) == 0


def _joined(walk: ItemWalk, rows: Ints) -> tuple[Ints, Ints]:
    """The `leaves` of all items, and the `divides`, from Ward's method on these rows."""
    if len(rows) < 2:
        return np.zeros(len(walk), int), np.zeros(0, int)
    ends = walk.items.ends
    for _ in range(min(_STEPS, len(walk) // FEWEST_ITEMS)):
        ends = unit_rows(walk.transitions @ ends)
    ends = unit_rows(ends + 0.05 * walk.items.ends)  # or a small island would shrink to one point
    rows = np.sort(rows)
    cosines = squareform(ends[rows] @ ends[rows].T, checks=False)
    merges = linkage(np.sqrt((2 - 2 * cosines).clip(min=0)), "ward")
    # In the tree's order, each merge closes the gap after the last item of its first branch.
    order, last = leaves_list(merges), list(range(len(rows)))
    for second in merges[:, 1].astype(int):
        last.append(last[second])
    divides = np.empty(len(rows) - 1, int)
    gaps = np.argsort(order)[np.array(last)[merges[:, 0].astype(int)]]
    divides[gaps] = np.arange(len(rows), 1, -1)
    own = np.append(0, np.cumsum(divides <= _MOST_LEAVES))
    members = members_of(own)
    centres = members @ ends[rows[order]] / members.sum(axis=1)[:, None]
    leaves = np.empty(len(walk), int)
    if len(others := np.setdiff1d(np.arange(len(walk)), rows)):
        leaves[others] = pairwise_distances_argmin(ends[others], centres)
    leaves[rows[order]] = own
    return leaves, divides[divides <= _MOST_LEAVES]


def _sensible(stays: Floats, by_chance: Floats) -> int:
    """The count with the best modularity. As that cuts up even a uniform group if it is large,
    topics that the walk all but never leaves come first, if they do nearly as well."""
    modularity = (stays - by_chance)[1:]
    is_closed = (stays[1:] >= _CLOSED) & (modularity >= _NEARLY * modularity.max())
    return 2 + int(np.argmax(modularity + is_closed))


def _has_structure(items: Matrix, are_vectors: bool) -> bool:
    """Whether the items divide clearly better than random ones that are like them otherwise.

    Random vectors come from one normal distribution with the same covariance (as in SigClust; Liu,
    Hayes, Nobel and Marron 2008). Random counts keep each bin's values, dealt out afresh.
    """
    rng, count = np.random.default_rng(0), items.shape[0]

    def staying(some: Matrix) -> Floats:
        walk = (ItemWalk.over_vectors if are_vectors else ItemWalk.over_counts)(some)
        return np.array(TopicTree(*_joined(walk, np.arange(count))).staying(walk))[
            :, 1 : count // 4
        ]

    def shuffled() -> Matrix:
        if are_vectors:
            mean, mixing = items.mean(axis=0), rng.standard_normal((count, count), np.float32)
            return unit_rows(mean + mixing @ (items - mean) / np.sqrt(count))
        columns = as_csr(items).tocsc()
        sizes = np.diff(columns.indptr)
        rows = np.concatenate([rng.choice(count, size, replace=False) for size in sizes[sizes > 0]])
        return sparse.csc_array((columns.data, rows, columns.indptr), columns.shape).tocsr()

    draws = [staying(items), *(staying(shuffled()) for _ in range(3 if count > 300 else 10))]
    stays, by_chance = np.stack(draws, axis=1)
    modularity, crossings = stays - by_chance, (1 - stays) / (1 - by_chance).clip(min=1e-9)
    noise = np.sqrt(modularity[1:].var(axis=0, ddof=1).mean())
    excess = modularity[0] - modularity[1:].mean(axis=0)
    is_apart = crossings[0] + 1e-4 < _FEWER_CROSSINGS * crossings[1:].mean(axis=0)
    return bool(excess.max() > max(_EXCESS, 4 * noise) or is_apart.any())
