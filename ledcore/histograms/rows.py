"""Forms of rows: compressed and in a chain's order for the compiled code, or as unit vectors."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ledcore.base.arrays import Floats, Ints, Matrix, starts_of
from ledcore.base.compiled import kernel

_CELLS_AT_ONCE = 1_000_000


class Rows(NamedTuple):
    starts: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of(cls, matrix: Matrix) -> "Rows":
        return cls(
            matrix.indptr.astype(np.int64), np.asarray(matrix.indices, np.int32), matrix.data
        )


def in_order(histograms: Matrix, order: Ints) -> Matrix:
    """`histograms` as CSR, with its columns in `order` and ascending within each row."""
    if not sparse.issparse(histograms):
        return as_csr(histograms.take(order, axis=1))
    return histograms.tocsc()[:, order].tocsr()  # sorts in linear time


def as_csr(rows: Matrix) -> Matrix:
    """As `csr_array(rows)`, which takes four times the room and the time for a dense table."""
    if sparse.issparse(rows):
        return sparse.csr_array(rows)
    used = rows != 0
    columns = np.broadcast_to(np.arange(rows.shape[1], dtype=np.int32), rows.shape)[used]
    starts = starts_of(used.sum(axis=1)).astype(sparse.get_index_dtype(maxval=len(columns)))
    return sparse.csr_array((rows[used], columns, starts), rows.shape)


def compact_rows(counts: Matrix, chosen: Ints) -> Matrix:
    """`counts[chosen]`. Dense whole counts come in the smallest type that holds them."""
    if sparse.issparse(counts) or counts.max() >= 2**32:
        return counts[chosen]
    rows = np.empty((len(chosen), counts.shape[1]), np.min_scalar_type(int(counts.max())))
    step = 1 + _CELLS_AT_ONCE // counts.shape[1]
    for start in range(0, len(chosen), step):
        rows[start : start + step] = part = counts[chosen[start : start + step]]
        if not np.array_equal(rows[start : start + step], part):
            return counts[chosen]
    return rows


def members_of(groups: Ints, count: int | None = None) -> Matrix:
    """Groups × items, with a 1 for each item in its group. `count` may add empty groups."""
    ones, places = np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))
    return sparse.csr_array((ones, places), None if count is None else (count, len(groups)))


def document_frequency(rows: Matrix) -> Ints:
    """For each bin, how many of the dense or CSR `rows` use it."""
    if sparse.issparse(rows):
        return np.bincount(rows.indices, minlength=rows.shape[1])
    return np.count_nonzero(rows, axis=0)


def inverse_frequencies(counts: Matrix) -> Floats:
    """Each bin's smoothed inverse document frequency."""
    return 1 + np.log((1 + counts.shape[0]) / (1 + (counts > 0).sum(axis=0)))


def tf_idf(counts: Matrix, idf: Floats) -> Matrix:
    """The roots of the counts times `idf`, as sparse rows of unit length."""
    rows = sparse.csr_array(counts, dtype=float).sqrt()
    rows.data *= idf[rows.indices]
    return normalize(rows).astype(np.float32)


def unit_rows(vectors: Floats) -> Floats:
    """Each row scaled to length 1, as float32. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float))[:, None]
    unit = np.zeros(vectors.shape, np.float32)
    return np.divide(vectors, lengths, out=unit, where=lengths > 0, casting="unsafe")


def largest_entries(rows: Matrix, k: int) -> Matrix:
    """CSR `rows` with the k largest of each row's positive entries, scaled to keep its total."""
    kept = rows.copy()
    _keep_largest(kept.indptr.astype(np.int64), kept.data, k)
    kept.eliminate_zeros()
    return kept


@kernel
def _keep_largest(starts: Ints, values: Floats, k: int) -> None:
    for row in range(len(starts) - 1):
        part = values[starts[row] : starts[row + 1]]
        if len(part) > k:
            total, least = part.sum(), np.partition(part, len(part) - k)[len(part) - k]
            for entry in range(len(part)):
                part[entry] *= part[entry] >= least
            part *= total / part.sum()


@kernel(inline="always")
def row_of(rows: Rows, row: int) -> tuple[Ints, Floats]:
    start, end = rows.starts[row], rows.starts[row + 1]
    return rows.columns[start:end], rows.values[start:end]
