"""A tree with edge lengths, read as a Markov chain over its leaves.

Take each edge as a resistor. A walker leaves bin p, wanders through the tree, and stops on the
first other bin that it meets: T[p, q] is the chance that this is q. The commute time of two bins
is then the length of the path between them, times the total conductance of the bins. Nothing
here but `matrix` needs d × d memory.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from ledcore.base.arrays import Floats, Ints, Matrix
from ledcore.base.compiled import kernel
from ledcore.base.errors import InputError
from ledcore.base.limits import MAX_DENSE_BINS
from ledcore.histograms.chains.commute import Commutes
from ledcore.histograms.chains.tree import Tree, add_upwards


class TreeChain:
    """The `Chain` of a tree whose edges have positive `lengths`."""

    def __init__(self, tree: Tree, lengths: Floats) -> None:
        self.tree, self.lengths = tree, lengths
        self.n_bins, self.order = tree.n_bins, tree.order
        self._below, self.inwards, self.outwards = _conductances(tree.parent, lengths)
        self._degrees = self.outwards[: self.n_bins]
        self.edge_times = self._degrees.sum() * lengths

    @classmethod
    def uniform(cls, n_bins: int) -> "TreeChain":
        """The untrained chain, whose distance ranks exactly as L1 does."""
        return cls(Tree.star(n_bins), np.ones(n_bins))

    @cached_property
    def commutes(self) -> Commutes:
        return tree_commutes(self.tree, self.edge_times)

    def matrix(self) -> Floats:
        if self.n_bins > MAX_DENSE_BINS:
            raise InputError(
                f"T over {self.n_bins:,} bins would take {8 * self.n_bins**2 / 1e9:.1f} GB, and "
                f"the limit is {MAX_DENSE_BINS:,} bins. Read it with top_transitions, or train "
                "with a smaller vocabulary."
            )
        return self.block(np.arange(self.n_bins))

    def row(self, p: int) -> Floats:
        flows = _currents(self.tree.parent, self._below, self.inwards, self.outwards, int(p))
        return flows[: self.n_bins]

    def column(self, q: int) -> Floats:
        return self.row(q) * self._degrees[q] / self._degrees  # the chain is reversible

    def block(self, bins: Ints) -> Floats:
        block = np.empty((len(bins), len(bins)))
        for place, p in enumerate(bins):
            block[place] = self.row(p)[bins]
        return block

    def commute(self, rows: Ints, columns: Ints) -> Floats:
        depth, rows, columns = self.commutes.node_depth, np.asarray(rows), np.asarray(columns)
        shared = depth[self.tree.common_ancestors(rows[:, None], columns)]
        return (depth[rows, None] - shared) + (depth[columns] - shared)

    def stationary(self) -> Floats:
        return self._degrees / self._degrees.sum()

    def linkage(self) -> Floats:
        """A node's height is the longest way down from it to a bin."""
        tree = self.tree
        heights = np.zeros(tree.n_nodes)
        for node, above in enumerate(tree.parent):
            heights[above] = max(heights[above], heights[node] + self.edge_times[node])
        cluster = {p: (p, 1) for p in range(self.n_bins)}  # node → its SciPy number and size
        merges: list[tuple[int, int, float, int]] = []
        for node in np.lexsort((tree.parent, heights[tree.parent])):
            above = tree.parent[node]
            if above not in cluster:
                cluster[above] = cluster[node]
                continue
            (left, left_size), (right, right_size) = cluster[above], cluster[node]
            cluster[above] = (self.n_bins + len(merges), left_size + right_size)
            merges.append((left, right, heights[above], left_size + right_size))
        return np.array(merges, dtype=float)

    def spread(self, columns: Floats) -> Floats:
        masses = np.zeros((self.tree.n_nodes, columns.shape[1]))
        masses[self.order] = columns
        _spread_in_place(self.tree.parent, self.edge_times, masses)
        return masses[self.order]

    def embedding(self) -> Matrix:
        """One column per edge: the root of its commute time, for each bin below it."""
        sizes = self.tree.sizes[:-1]
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        positions = np.arange(offsets[-1]) + np.repeat(self.tree.starts[:-1] - offsets[:-1], sizes)
        values = np.repeat(np.sqrt(self.edge_times), sizes)
        shape = (self.n_bins, len(sizes))
        return sparse.csc_array((values, self.order[positions], offsets), shape=shape).tocsr()


def tree_commutes(tree: Tree, lengths: Floats) -> Commutes:
    depths = tree.depths(lengths)
    return Commutes(np.empty((0, 0)), depths[tree.order], depths, *tree.ancestor_table)


@kernel
def _conductances(parent: Ints, lengths: Floats) -> tuple[Floats, Floats, Floats]:
    """With all bins grounded: from each node to those below it, from its parent to the same bins,
    and from the node to all the others."""
    below, inwards, outwards = np.zeros((3, len(parent) + 1))
    beside = np.zeros(len(parent))  # the siblings' `inwards`, summed: subtracting would lose digits
    for node in range(len(parent)):
        inwards[node] = 1 / (lengths[node] + (1 / below[node] if below[node] else 0))
        beside[node] = below[parent[node]]
        below[parent[node]] += inwards[node]
    later = np.zeros(len(parent) + 1)
    for node in range(len(parent) - 1, -1, -1):
        above = parent[node]
        outwards[node] = 1 / (lengths[node] + 1 / (outwards[above] + beside[node] + later[above]))
        later[above] += inwards[node]
    return below, inwards, outwards


@kernel(error_model="numpy")
def _currents(parent: Ints, below: Floats, inwards: Floats, outwards: Floats, p: int) -> Floats:
    """The current down each edge, when one unit enters at bin p and all others are grounded."""
    root = len(parent)
    on_path = np.zeros(root + 1, np.bool_)
    on_path[root], node = True, p
    while node != root:
        on_path[node], node = True, parent[node]
    exits = outwards.copy()
    for node in range(root):
        if on_path[np.uint32(parent[node])] and not on_path[node]:
            exits[parent[node]] += inwards[node]

    potential, rising, node = np.zeros(root + 1), 1.0, p
    while node != root:
        node = parent[node]
        potential[node] = rising / exits[node]
        rising = potential[node] * outwards[node]

    currents = np.zeros(root)
    for node in range(root - 1, -1, -1):
        if not on_path[node]:
            currents[node] = current = potential[np.uint32(parent[node])] * inwards[node]
            if below[node]:
                potential[node] = current / below[node]
    return currents


@kernel
def _spread_in_place(parent: Ints, times: Floats, masses: Floats) -> None:
    """Turn columns of masses on the nodes into each node's total commute time to them.

    Crossing an edge downwards moves away from all mass but that below it, and towards that.
    """
    add_upwards(parent, masses)
    total, at_root = masses[-1].copy(), masses[-1]
    at_root[:] = 0
    for node in range(len(parent)):
        own, time = masses[node], times[node]
        for k in range(len(own)):
            at_root[k] += time * own[k]
    for node in range(len(parent) - 1, -1, -1):
        above, own, time = masses[parent[node]], masses[node], times[node]
        for k in range(len(own)):
            own[k] = above[k] + time * (total[k] - 2 * own[k])
