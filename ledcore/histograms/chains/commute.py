"""The compiled form uᵀCv over a few bins, where C holds a chain's commute times.

Bins are named here by their position in the chain's own order. For a tree that is the order of
its leaves from left to right, in which the common ancestor of two leaves is the highest of the
ancestors of the neighbouring leaves between them. With D the depth of a node,

    C[p, q] = D[p] + D[q] − 2·D[ancestor(p, q)],

so the form costs O(n) for n bins, however large the tree is. The inner kernels are compiled with
`_nrt=False`, since counting references to all the arrays would take longer than the sums.
"""

from typing import NamedTuple

import numpy as np

from ledcore.base.arrays import Floats, Ints
from ledcore.base.compiled import kernel
from ledcore.histograms.rows import Rows, row_of


class Commutes(NamedTuple):
    """Either a matrix or a tree; the other's arrays are empty."""

    matrix: Floats
    leaf_depth: Floats  # by position
    node_depth: Floats
    ancestors: Ints  # [j, i]: the common ancestor of positions i … i + 2^j
    log2: Ints


class Scratch(NamedTuple):
    """Room for one pair of histograms, made once per thread."""

    bins: Ints
    u: Floats
    v: Floats
    u_before: Floats  # running totals
    v_before: Floats
    fork: Ints  # [t]: the common ancestor of bins t − 1 and t …
    first: Ints  # … which joins bins first[t] … t − 1
    last: Ints  # … to bins t … last[t] − 1


class Spans(NamedTuple):
    """For each entry of some rows y, Cy at its bin and the fork to its left; see `Scratch`."""

    spread: Floats
    fork: Ints
    first: Ints
    last: Ints


@kernel
def make_scratch(commutes: Commutes) -> Scratch:
    n_bins = max(len(commutes.matrix), len(commutes.leaf_depth))
    whole, real = np.empty((4, n_bins + 1), np.int32), np.empty((4, n_bins + 1))
    whole[:, 0], real[:, 0] = 0, 0  # a pair fills the rest as far as it reads it
    return Scratch(whole[0], real[0], real[1], real[2], real[3], whole[1], whole[2], whole[3])


@kernel(inline="always")
def ancestor(ancestors: Ints, log2: Ints, left: int, right: int) -> int:
    """The common ancestor of the leaves at positions left < right. Parents have higher numbers."""
    level = np.uint32(log2[np.uint32(right - left)])
    return max(ancestors[level, np.uint32(left)], ancestors[level, np.uint32(right - (1 << level))])


@kernel(_nrt=False)
def load_difference(
    x_bins: Ints, x: Floats, y_bins: Ints, y: Floats, metric: bool, scratch: Scratch
) -> int:
    """Put u and v into `scratch` such that uᵀCv is the distance of x and y; return their length.

    They are the surplus and deficit, or δ = x − y and −δ/2 for the square of the metric form.
    """
    bins, u, v = scratch.bins, scratch.u, scratch.v
    i = j = n = 0
    while i < len(x) and j < len(y):
        # Without branches: which of the two comes next cannot be predicted.
        s, t, place = np.uint32(i), np.uint32(j), np.uint32(n)
        take_x, take_y = x_bins[s] <= y_bins[t], y_bins[t] <= x_bins[s]
        bins[place] = min(x_bins[s], y_bins[t])
        u[place] = x[s] * take_x - y[t] * take_y
        i, j, n = i + take_x, j + take_y, n + 1
    for rest in range(i, len(x)):
        bins[n], u[n] = x_bins[rest], x[rest]
        n += 1
    for rest in range(j, len(y)):
        bins[n], u[n] = y_bins[rest], -y[rest]
        n += 1
    for entry in range(n):
        change = u[entry]
        u[entry] = change if metric else max(change, 0.0)
        v[entry] = -change / 2 if metric else max(-change, 0.0)
    return n


@kernel(_nrt=False)
def commute_form(commutes: Commutes, scratch: Scratch, n: int) -> float:
    """uᵀCv for the first n entries of `scratch`, whose bins ascend."""
    if commutes.matrix.size == 0:
        return _tree_form(commutes, scratch, n)
    bins, u, v, matrix = scratch.bins, scratch.u, scratch.v, commutes.matrix
    total = 0.0
    for s in range(n):
        if u[s] != 0:
            pull = 0.0
            for t in range(n):
                pull += matrix[bins[s], bins[t]] * v[t]
            total += u[s] * pull
    return total


@kernel(inline="always")
def _tree_form(commutes: Commutes, scratch: Scratch, n: int) -> float:
    bins, u, v, U, V, fork, first, last = scratch
    _, leaf_depth, node_depth, ancestors, log2 = commutes
    u_depth = v_depth = shared_depth = u_total = v_total = 0.0
    for t in range(n):
        depth = leaf_depth[np.uint32(bins[t])]
        U[t + 1], V[t + 1] = u_total, v_total = u_total + u[t], v_total + v[t]
        u_depth += u[t] * depth
        v_depth += v[t] * depth
        shared_depth += u[t] * v[t] * depth

    # The lookups have loops of their own: behind an unpredictable branch, each would be waited for.
    for t in range(1, n):
        fork[t] = ancestor(ancestors, log2, bins[t - 1], bins[t])
    fork[n] = fork[0] = len(node_depth)
    top = 0
    for t in range(1, n):
        while fork[np.uint32(top)] <= fork[t]:
            last[np.uint32(top)], top = t, first[np.uint32(top)]
        first[t], top = top, t
    while top:
        last[top], top = n, first[top]
    for s in range(1, n):
        start, end = np.uint32(first[s]), np.uint32(last[s])
        crossing = (U[s] - U[start]) * (V[end] - V[s]) + (V[s] - V[start]) * (U[end] - U[s])
        shared_depth += crossing * node_depth[np.uint32(fork[s])]
    return v_total * u_depth + u_total * v_depth - 2 * shared_depth


@kernel(_nrt=False)
def commute_product(
    commutes: Commutes, scratch: Scratch, n: int, mass: Floats, before: Floats, result: Floats
) -> None:
    """C @ mass on the bins of `scratch`, where `mass` and `before` are its u or its v and their
    running totals. Call it after `commute_form`, which finds the forks. `result` has room for
    n + 1 numbers."""
    bins, _, _, _, _, fork, first, last = scratch
    matrix, leaf_depth, node_depth, _, _ = commutes
    for t in range(n + 1):
        result[t] = 0.0
    if matrix.size:
        for s in range(n):
            for t in range(n):
                result[s] += matrix[bins[s], bins[t]] * mass[t]
        return

    # A fork adds its depth, times the mass on one side, to every bin on the other side. These
    # ranges are noted by their ends, and summed up below.
    for t in range(1, n):
        left = node_depth[fork[t]] * (before[t] - before[first[t]])
        right = node_depth[fork[t]] * (before[last[t]] - before[t])
        result[first[t]] += right
        result[t] += left - right
        result[last[t]] -= left
    mass_depth = shared_depth = 0.0
    for t in range(n):
        mass_depth += mass[t] * leaf_depth[bins[t]]
    for t in range(n):
        shared_depth += result[t]
        result[t] = (before[n] - 2 * mass[t]) * leaf_depth[bins[t]] + mass_depth - 2 * shared_depth


@kernel
def find_spans(commutes: Commutes, rows: Rows) -> Spans:
    scratch, size = make_scratch(commutes), len(rows.values)
    spread, forks = np.empty(size + 1), np.empty((3, size), np.int32)
    for item in range(len(rows.starts) - 1):
        start, (bins, y) = rows.starts[item], row_of(rows, item)
        for t in range(len(y)):
            scratch.bins[t], scratch.u[t], scratch.v[t] = bins[t], y[t], 0.0
        commute_form(commutes, scratch, len(y))
        commute_product(commutes, scratch, len(y), scratch.u, scratch.u_before, spread[start:])
        for t in range(len(y)):
            forks[0, start + t] = scratch.fork[t]
            forks[1, start + t], forks[2, start + t] = scratch.first[t], scratch.last[t]
    return Spans(spread[:-1], forks[0], forks[1], forks[2])
