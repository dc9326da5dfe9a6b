"""The vectors in a table: one column of lists, or many columns of numbers."""

from dataclasses import replace

import numpy as np

from ledcore.base.arrays import Floats
from ledcore.files.datasets.item_values import Values, look_like_vectors
from ledcore.files.tables import names
from ledcore.files.tables.roles import Roles
from ledcore.files.tables.table import Counts, Table

_LEAST_BESIDE_TEXTS = 8  # fewer columns of numbers describe a text, but are no vector of it
_TOKEN_WORDS = {"id", "ids", "token", "tokens", "mask", "tags", "offsets"}


def vector_columns(table: Table, roles: Roles, values: Values | None) -> list[str]:
    """The columns of numbers, if they are vectors. Whole numbers among fractions are no part."""
    columns = roles.bins or table.of_kind("number", among=roles.unused(table))
    if values == "counts" or len(columns) < 2:
        return []
    named = [column for column in columns if names.is_vector_name(column)]
    if len(named) > 0.6 * len(columns) and len(named) > 1:
        return named
    if not values:
        if roles.text and len(columns) < _LEAST_BESIDE_TEXTS:
            return []
        sample = np.transpose([table.numbers(c)[:1000] for c in columns[:: 1 + len(columns) // 20]])
        is_series = roles.text and names.are_series(columns) and _is_fractional(sample)
        if not (is_series or look_like_vectors(sample)):
            return []
    fractional = [column for column in columns if _is_fractional(table.numbers(column))]
    return fractional if len(fractional) > 0.8 * len(columns) else columns


def with_list_column(
    table: Table, values: Values | None, ignored: list[str | None], preferred: str = ""
) -> tuple[Table, Values | None]:
    """Turn a column of lists of numbers into the table's `counts`, and say what they are."""
    lists = [c for c in table.columns[:100] if table.kind(c) == "list" and c not in ignored]
    lists = [preferred] if preferred in lists else lists
    has_text = any(column.casefold() in names.TEXT_NAMES for column in table.columns)
    best = None
    for column in [] if table.counts else lists:
        matrix = table.vectors(column)
        is_named = names.is_vector_name(column)
        is_real = is_named or _is_fractional(matrix) or bool((matrix < 0).any())
        are_tokens = (
            _TOKEN_WORDS & set(names.words(column)) or matrix.shape[1] < _LEAST_BESIDE_TEXTS
        )
        is_usable = matrix.shape[1] > 1 and (is_real or values or not (has_text and are_tokens))
        if is_usable and (best is None or (is_named, is_real) > best[0]):
            best = (is_named, is_real), column, matrix
    if best is None:
        return table, values
    (_, is_real), column, matrix = best
    table = replace(
        table,
        cells={name: cells for name, cells in table.cells.items() if name != column},
        declared=table.declared | {"vector_column": column},
        counts=Counts(matrix, [str(place) for place in range(matrix.shape[1])], {}),
    )
    return table, values or ("vectors" if is_real or has_text else "counts")


def _is_fractional(values: Floats) -> bool:
    return bool(np.nansum(values[:1000] % 1))
