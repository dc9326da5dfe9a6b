"""The k nearest items of each query, and the exact distances of those that a bound leaves open.

Of equal distances, the lower index comes first.
"""

import numpy as np

from ledcore.base.arrays import Floats, Ints
from ledcore.base.compiled import kernel
from ledcore.histograms.chains.commute import Commutes, commute_form, load_difference, make_scratch
from ledcore.histograms.rows import Rows, row_of

CANCELLED = 1e-5  # a sum that is below this share of its terms has lost too many digits
_SLACK = 1 + 1e-9  # so that rounding never rules out a tie


@kernel(inline="always")
def offer(distances: Floats, indices: Ints, distance: float, index: int) -> None:
    """Insert into a sorted shortlist, dropping its last entry, if the new one is ahead of that."""
    place = len(distances)
    while place > 0 and (distance, index) < (distances[place - 1], indices[place - 1]):
        if place < len(distances):
            distances[place], indices[place] = distances[place - 1], indices[place - 1]
        place -= 1
    if place < len(distances):
        distances[place], indices[place] = distance, index


@kernel
def smallest(block: Floats, k: int, exclude: Ints) -> tuple[Floats, Ints]:
    """The k smallest entries of each row and their columns, leaving out column `exclude[row]`."""
    distances, indices = np.full((len(block), k), np.inf), np.full((len(block), k), -1)
    for row in range(len(block)):
        best, where, bar = distances[row], indices[row], np.inf
        for column in range(block.shape[1]):
            if block[row, column] < bar and column != exclude[row]:
                offer(best, where, block[row, column], column)
                bar = best[k - 1]
    return distances, indices


@kernel
def redo_small(
    commutes: Commutes, queries: Rows, stored: Rows, metric: bool, small: Floats, block: Floats
) -> None:
    """Replace each entry of `block` that is at most `small[query]`."""
    scratch = make_scratch(commutes)
    for query in range(len(block)):
        bins, x = row_of(queries, query)
        for item in range(block.shape[1]):
            if block[query, item] <= small[query]:
                n = load_difference(bins, x, *row_of(stored, item), metric, scratch)
                block[query, item] = max(commute_form(commutes, scratch, n), 0.0)


@kernel
def nearest_within(
    commutes: Commutes,
    queries: Rows,
    stored: Rows,
    pool: Ints,
    bounds: Floats,
    unit: float,
    promising: Ints,
    exclude: Ints,
) -> tuple[Floats, Ints]:
    """The places of the nearest in `pool`, given that `unit · bounds` is below every distance.

    The `promising` items go first, so that few others are left whose bound admits them.
    """
    scratch = make_scratch(commutes)
    k = promising.shape[1]
    distances, indices = np.full(promising.shape, np.inf), np.full(promising.shape, -1)
    for query in range(len(promising)):
        bins, x = row_of(queries, query)
        best, where, bound, bar = distances[query], indices[query], bounds[query], np.inf
        for turn in range(-k, len(bound)):
            item = promising[query, turn + k] if turn < 0 else turn
            if bound[item] < bar and item != exclude[query]:
                n = load_difference(bins, x, *row_of(stored, pool[item]), False, scratch)
                offer(best, where, max(commute_form(commutes, scratch, n), 0.0), item)
                bound[item], bar = np.inf, best[k - 1] * _SLACK / unit
    return distances, indices
