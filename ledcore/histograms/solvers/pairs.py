"""The distances of listed pairs of rows, and their gradient on a tree."""

import numpy as np

from ledcore.base.arrays import Floats, Ints, Matrix
from ledcore.base.compiled import kernel
from ledcore.histograms.chains.commute import (
    Commutes,
    commute_form,
    commute_product,
    load_difference,
    make_scratch,
)
from ledcore.histograms.distance import Distance
from ledcore.histograms.rows import Rows, in_order, row_of
from ledcore.histograms.solvers.inputs import Pairs


def pair_distances(distance: Distance, counts: Matrix, pairs: Pairs) -> Floats:
    chain = distance.chain
    rows = Rows.of(in_order(distance.histograms(counts), chain.order))
    forms = pair_forms(chain.commutes, rows, pairs.first, pairs.second, distance.metric)
    return np.sqrt(forms) if distance.metric else forms


@kernel
def pair_forms(commutes: Commutes, rows: Rows, first: Ints, second: Ints, metric: bool) -> Floats:
    """The distance of each pair of `rows`; its square for the metric form."""
    scratch, forms = make_scratch(commutes), np.empty(len(first))
    for pair in range(len(first)):
        n = load_difference(
            *row_of(rows, first[pair]), *row_of(rows, second[pair]), metric, scratch
        )
        forms[pair] = max(commute_form(commutes, scratch, n), 0.0)
    return forms


@kernel
def form_gradient(
    commutes: Commutes, rows: Rows, first: Ints, second: Ints, metric: bool, factors: Floats
) -> tuple[Floats, Floats, Floats]:
    """Derivatives of Σ factor · uᵀCv by `rows.values`, by leaf depths and by node depths."""
    n_bins, scratch = len(commutes.leaf_depth), make_scratch(commutes)
    bins, u, v, U, V, fork, starts, ends = scratch
    by_value = np.zeros(len(rows.values))
    by_leaf, by_node = np.zeros(n_bins), np.zeros(len(commutes.node_depth))
    Cu, Cv, by_bin = np.zeros((3, n_bins + 1))
    for pair in range(len(first)):
        factor = factors[pair]
        if factor == 0:
            continue
        x_bins, x = row_of(rows, first[pair])
        y_bins, y = row_of(rows, second[pair])
        n = load_difference(x_bins, x, y_bins, y, metric, scratch)
        commute_form(commutes, scratch, n)
        commute_product(commutes, scratch, n, u, U, Cu)
        commute_product(commutes, scratch, n, v, V, Cv)

        for t in range(1, n):
            u_left, u_right = U[t] - U[starts[t]], U[ends[t]] - U[t]
            v_left, v_right = V[t] - V[starts[t]], V[ends[t]] - V[t]
            by_node[fork[t]] -= 2 * factor * (u_left * v_right + v_left * u_right)
        for t in range(n):
            by_leaf[bins[t]] += factor * (V[n] * u[t] + U[n] * v[t] - 2 * u[t] * v[t])
            by_change = Cv[t] - Cu[t] / 2 if metric else Cv[t] * (u[t] > 0) - Cu[t] * (v[t] > 0)
            by_bin[bins[t]] = factor * by_change

        x_start, y_start = rows.starts[first[pair]], rows.starts[second[pair]]
        for t in range(len(x)):
            by_value[x_start + t] += by_bin[x_bins[t]]
        for t in range(len(y)):
            by_value[y_start + t] -= by_bin[y_bins[t]]
    return by_value, by_leaf, by_node
