"""Distances to many sparse histograms under a chain held as a matrix, and the metric form.

With c = min(x, y), the distance is xᵀCy − c·(Cx + Cy) + cᵀCc. The first term is a matrix product,
and the others involve only the bins that x and y share, which an inverted index finds. The last
term costs most and is never negative: without it the sum is a lower bound, which rules out
nearly every item before its distance is worked out.
"""

import numpy as np

from ledcore.base.arrays import Floats, Ints, Matrix
from ledcore.base.compiled import kernel
from ledcore.histograms.chains.chain import Chain
from ledcore.histograms.chains.commute import Commutes, commute_form, find_spans, make_scratch
from ledcore.histograms.rows import Rows, row_of
from ledcore.histograms.search.shortlist import CANCELLED, nearest_within, redo_small, smallest


class SparseSearch:
    batch = 32  # queries at a time: a few SIMD registers wide

    def __init__(self, chain: Chain, stored: Matrix, metric: bool) -> None:
        self._chain, self._metric = chain, metric
        self._stored = Rows.of(stored)
        spread = stored.copy()
        spread.data = find_spans(chain.commutes, self._stored).spread
        self._self_times = stored.multiply(spread).sum(axis=1)
        self._longest_time = chain.commutes.matrix.max(initial=0)
        self._postings, self._posted_spread = Rows.of(stored.tocsc()), spread.tocsc().data

    def distances(self, ordered: Matrix) -> Floats:
        queries, block = self._first_terms(ordered)
        commutes = self._chain.commutes
        if not self._metric:
            _add_shared_terms(commutes, queries, self._postings, block)
        small = np.full(len(block), CANCELLED * self._self_times.max())
        redo_small(commutes, queries, self._stored, self._metric, small, block)
        return np.sqrt(block) if self._metric else block

    def nearest(self, ordered: Matrix, k: int, exclude: Ints) -> tuple[Floats, Ints]:
        if self._metric:
            return smallest(self.distances(ordered), k, exclude)
        queries, bounds = self._first_terms(ordered)
        bounds -= 1e-12 * self._longest_time  # more than rounding can add
        _, promising = smallest(bounds, k, exclude)
        fixed = self._chain.commutes, queries, self._stored, np.arange(bounds.shape[1])
        return nearest_within(*fixed, bounds, 1.0, promising, exclude)

    def _first_terms(self, ordered: Matrix) -> tuple[Rows, Floats]:
        """The lower bound; for the metric form, its square xᵀCy − xᵀCx/2 − yᵀCy/2."""
        queries, spread = Rows.of(ordered), self._chain.spread(ordered.T.toarray(order="C"))
        block = _cross_times(self._stored, spread)
        if self._metric:
            block -= (ordered.multiply(spread.T).sum(axis=1)[:, None] + self._self_times) / 2
        else:
            _subtract_shared(queries, spread, self._postings, self._posted_spread, block)
        return queries, block


@kernel(fastmath={"contract"})
def _cross_times(stored: Rows, spread: Floats) -> Floats:
    """xᵀCy for all pairs, with the queries in SIMD lanes. Unsigned indices skip wrap-around."""
    starts, columns, values = stored
    width = spread.shape[1]
    block, totals = np.empty((width, len(starts) - 1)), np.empty(width)
    for item in range(len(starts) - 1):
        totals[:] = 0
        for entry in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
            y, p = values[entry], np.uint32(columns[entry])
            for k in range(width):
                totals[k] += y * spread[p, k]
        for k in range(width):
            block[k, item] = totals[k]
    return block


@kernel
def _subtract_shared(
    queries: Rows, spread: Floats, postings: Rows, posted_spread: Floats, block: Floats
) -> None:
    for query in range(len(block)):
        bounds = block[query]
        bins, x = row_of(queries, query)
        for t in range(len(bins)):
            items, y = row_of(postings, bins[t])
            y_spread = posted_spread[postings.starts[bins[t]] :]
            mass, x_spread = x[t], spread[bins[t], query]
            for s in range(len(items)):
                bounds[np.uint32(items[s])] -= min(mass, y[s]) * (x_spread + y_spread[s])


@kernel
def _add_shared_terms(commutes: Commutes, queries: Rows, postings: Rows, block: Floats) -> None:
    """Add cᵀCc, after sorting each query's postings by item."""
    scratch = make_scratch(commutes)
    own_bins, u, v = scratch.bins, scratch.u, scratch.v
    for query in range(len(block)):
        bins, x = row_of(queries, query)
        ends = np.zeros(block.shape[1] + 1, np.int64)
        for p in bins:
            for item in row_of(postings, p)[0]:
                ends[item + 1] += 1
        ends = np.cumsum(ends)
        shared_bins, shared = np.empty(ends[-1], np.int32), np.empty(ends[-1])
        for t in range(len(bins)):
            items, y = row_of(postings, bins[t])
            for s in range(len(items)):
                place = ends[items[s]]
                shared_bins[place], shared[place] = bins[t], min(x[t], y[s])
                ends[items[s]] = place + 1
        start = 0
        for item in range(block.shape[1]):
            n = ends[item] - start
            if n > 1:
                for t in range(n):
                    own_bins[t] = shared_bins[start + t]
                    u[t] = v[t] = shared[start + t]
                block[query, item] += commute_form(commutes, scratch, n)
            start = ends[item]
