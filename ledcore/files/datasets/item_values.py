"""The steps that every dataset reader ends with: counts or vectors, and which items to keep."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse

from ledcore.base import limits
from ledcore.base.arrays import Bools, Matrix
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.wording import quoted
from ledcore.dataset import Dataset, Skipped, subset, with_schema
from ledcore.files.tables import names
from ledcore.files.tables.body import column_names

Values: TypeAlias = Literal["counts", "vectors"]
_EMPTY_HISTOGRAM = "All its counts are 0, so it has no histogram. Fill it in or delete it."
_LINEAGE = re.compile(rf"{names.RANK_PREFIX.pattern}|\w+(\(\d+\))?; ?\w")


def look_like_vectors(matrix: Matrix) -> bool:
    """Whether negative numbers are the rule, rather than a slip or a code for a missing count."""
    head = matrix[: max(2, 2_000_000 // max(1, matrix.shape[1]))]
    rows, columns = (head < 0).nonzero()
    values = np.asarray(head[rows, columns]) if len(rows) else np.empty(0)
    is_common = 20 * len(rows) > head.shape[0] * head.shape[1]
    return is_common and 2 * len(set(columns)) > head.shape[1] and len(np.unique(values)) > 1


def with_numbers(
    dataset: Dataset, matrix: Matrix, values: Values | None, where: Callable[[int], str]
) -> tuple[Dataset, Bools]:
    """`dataset` with `matrix` as its counts or vectors, and the rows that can be used."""
    if sparse.issparse(matrix):
        matrix.sum_duplicates()
    if values is None and look_like_vectors(matrix):
        values = "vectors"
        text = "The numbers were read as vectors, since many of them are negative."
        dataset.notes.append(Message(text, options=("values",)))
    with np.errstate(all="ignore"):
        if values == "vectors":
            size = matrix.shape[0] * matrix.shape[1]
            limits.check_limit(dataset.name, size, limits.MAX_CELLS, "cells")
            vectors = (matrix.toarray() if sparse.issparse(matrix) else matrix).astype(np.float32)
            sums, empty = np.abs(vectors).sum(axis=1), "Its vector is all 0. Delete it."
            kind = "texts" if dataset.texts else "photos" if dataset.photos else "vectors"
            dataset = replace(dataset, kind=kind, vectors=vectors, bin_names=None, bin_labels=None)  # type: ignore[arg-type]
        else:
            _refuse_negatives(dataset, matrix, where)
            sums, empty = np.asarray(matrix.sum(axis=1)).ravel(), _EMPTY_HISTOGRAM
            dataset = replace(dataset, counts=matrix.astype(np.float64, copy=False))
    keep: Bools = np.isfinite(sums) & (sums > 0)
    dataset.skipped.extend(
        Skipped(where(row), empty if sums[row] == 0 else "A value is missing, NaN or infinite.")
        for row in np.flatnonzero(~keep).tolist()
    )
    return dataset, keep


def _refuse_negatives(dataset: Dataset, counts: Matrix, where: Callable[[int], str]) -> None:
    if np.fmin.reduce(counts.data if sparse.issparse(counts) else counts, None, initial=0) < 0:
        rows, bins = (counts < 0).nonzero()
        raise InputError(
            f"{dataset.name} has a negative count, {counts[rows[0], bins[0]]:g}, in "
            f"{where(rows[0])}, bin {quoted((dataset.bin_names or [])[bins[0]])}. "
            "Correct it, leave it out if it is not a bin, or read the numbers as vectors.",
            place=where(rows[0]),
            options=("ignore_columns", "values"),
        )


def finished(dataset: Dataset, keep: Bools) -> Dataset:
    """`dataset` with only the items to `keep`. Its counts are used up."""
    if not keep.any():
        example = "".join(f" {s.where}: {s.reason}" for s in dataset.skipped[:1])
        raise InputError(f"{dataset.name} has no usable item.{example}")
    if keep.all():
        return dataset
    rows, counts = keep.nonzero()[0], dataset.counts
    if not isinstance(counts, np.ndarray):
        return subset(dataset, rows)
    for start in range(0, len(rows), 1000):  # in place, since a copy would double the memory
        block = rows[start : start + 1000]
        counts[start : start + len(block)] = counts[block]
    return replace(subset(replace(dataset, counts=None), rows), counts=counts[: len(rows)])


def with_bin_labels(dataset: Dataset, descriptions: dict[str, str]) -> Dataset:
    """Give each bin a distinct, readable name. A lineage is cut to its lowest named rank."""
    bins = dataset.bin_names or []
    spelled = [descriptions.get(name) or name for name in bins]
    labels = spelled
    described = descriptions.keys() & bins or bins
    if 2 * sum(bool(_LINEAGE.match(text)) for text in spelled) > len(described):
        labels = [_lowest_rank(text) or name for name, text in zip(bins, spelled, strict=True)]
        lineages = {name: text for name, text in zip(bins, spelled, strict=True) if text != name}
        dataset = with_schema(replace(dataset, bin_noun="taxon"), lineages=lineages)
    return replace(dataset, bin_labels=None if labels == bins else column_names(labels))


def _lowest_rank(lineage: str) -> str:
    """The last rank that has a name, with its genus if it is a species.

    >>> _lowest_rank("k__Bacteria; g__Blautia; s__obeum"), _lowest_rank("k__Bacteria; g__")
    ('Blautia obeum', 'Bacteria')
    """
    named = names.named_ranks(lineage)
    is_epithet = len(named) > 1 and named[-1].isalpha() and named[-1].islower()
    return " ".join(named[-2:] if is_epithet else named[-1:])
