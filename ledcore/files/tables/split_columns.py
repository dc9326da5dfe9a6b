"""The columns that set a file's own test items apart: in words, in flags or in codes."""

from collections import Counter

import numpy as np
import pyarrow.compute as pc

from ledcore.base.arrays import Bools
from ledcore.base.errors import InputError
from ledcore.base.wording import quoted
from ledcore.files.tables import names
from ledcore.files.tables.cells import spelled
from ledcore.files.tables.table import Table

_MOST_VALUES = 12
_SPLIT_NAMES = ("split", "partition", "subset")
_SPLIT_FILLERS = {"is", "in", "for", "use", "set", "data", "split", "flag", "mask", "sample"}
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "wahr", "vrai"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0", "falsch", "faux"], False
)


def split_columns(table: Table, columns: list[str], *, has_label: bool) -> list[str]:
    """The columns that set test items apart, the one to go by first."""
    numbers = table.of_kind("number", among=columns)

    def is_split(column: str) -> bool:
        is_named = column.casefold() in _SPLIT_NAMES or _flagged_part(column)
        is_label = column.casefold() in names.LABEL_NAMES[:3]
        if is_label or not (is_named or table.kind(column) == "text"):
            return False
        if is_named and len(names.words(column)) == 1:
            is_counted = column in numbers and len(numbers) > 3 and not names.are_series(numbers)
            if is_counted or (_flagged_part(column) and not has_label):  # or a medical test
                return False
        start = pc.unique(spelled(table.cells[column][:1000]))  # which rules out most, and quickly
        if len(start) > _MOST_VALUES or table.distinct(column) > _MOST_VALUES:
            return False
        values = pc.unique(table.trimmed(column)).to_pylist()
        return _test_cells(column, Counter(values)) is not None

    found = filter(is_split, columns)
    return sorted(found, key=lambda column: _flagged_part(column) in ("validation", "train"))


def _flagged_part(column: str) -> str | None:
    """The part that a name such as `is_test` flags."""
    if len(column) > 30:
        return None
    return names.split_part("".join(w for w in names.words(column) if w not in _SPLIT_FILLERS))


def _test_cells(column: str, sizes: Counter[str], *, is_chosen: bool = False) -> set[str] | None:
    """The values that mark a test item, or None if these values are no split."""
    del sizes[""]
    parts = {cell: names.split_part(cell) for cell in sizes}
    is_named = is_chosen or column.casefold() in _SPLIT_NAMES
    if (part := names.held_out_part(set(parts.values()))) or (is_named and all(parts.values())):
        return {cell for cell in sizes if parts[cell] == part}
    flags = {cell: _FLAGS.get(cell.casefold()) for cell in sizes}
    if (part := _flagged_part(column)) and None not in flags.values():
        return {cell for cell in sizes if flags[cell] != (part == "train")}
    is_coded = is_chosen or all(map(str.isdecimal, sizes)) or None not in flags.values()
    if is_named and is_coded and 2 <= len(sizes) <= 3:  # the commonest code is for training
        return {max(sizes.keys() - {max(sorted(sizes), key=sizes.__getitem__)})}
    return None


def held_out(column: str, cells: list[str]) -> Bools:
    """The test items, by a column of train and test, of yes and no, or of codes."""
    if (marks := _test_cells(column, Counter(cells), is_chosen=True)) is None:
        text = f"The column {quoted(column)} is no split. Write train or test in each of its cells."
        raise InputError(text, options=("split_column",))
    return np.array([cell in marks for cell in cells])
