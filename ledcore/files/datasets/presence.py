"""A table of presence, whose bins hold true and false in the place of 1 and 0."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ledcore.base.wording import counted
from ledcore.files.tables import names
from ledcore.files.tables.cells import matches
from ledcore.files.tables.roles import FEW_NUMBERS, holds_ids, is_prose
from ledcore.files.tables.table import Table

_FLAG = r"(?i)^\s*(true|false|)\s*$"


def with_flags_as_counts(
    table: Table, chosen: Mapping[str, Any], model_bins: Sequence[str]
) -> Table:
    """`table` with its flags as numbers, if they are what its items consist of."""
    if table.counts or chosen.get("text_column"):
        return table
    roles = {table.match(name) for option, name in chosen.items() if option.endswith("_column")}
    texts = [column for column in table.of_kind("text") if column not in roles]
    flags = [column for column in texts if _holds_flags(table, column)]
    if flags and _has_other_contents(table, {*texts} - {*flags}, len(flags)):
        bins = {name.casefold() for name in (*chosen.get("keep_columns", ()), *model_bins)}
        flags = [column for column in flags if column.casefold() in bins]
    if not flags:
        return table
    ones = {c: pc.equal(pc.utf8_lower(table.trimmed(c)), "true").cast(pa.int8()) for c in flags}
    note = f"True and false were read as 1 and 0, in {counted(len(flags), 'column')}."
    return replace(
        table,
        cells=table.cells | ones,
        kinds=table.kinds | dict.fromkeys(flags, "number"),
        notes=[*table.notes, note],
    )


def _holds_flags(table: Table, column: str) -> bool:
    if column.casefold() in names.LABEL_NAMES:
        return False
    cells = table.spelled(column)
    is_flags = matches(cells[:20], _FLAG).all() and matches(cells, _FLAG).all()
    return bool(is_flags and matches(cells, r"\S").any())


def _has_other_contents(table: Table, texts: set[str], n_flags: int) -> bool:
    """Beside texts, photos, vectors or more columns of numbers, flags only describe the items."""
    if n_flags < 2 or n_flags <= len(table.of_kind("number")) or table.of_kind("list", "file"):
        return True

    def holds_texts(column: str) -> bool:
        if column.casefold() in names.TEXT_NAMES:
            return True
        if n_flags > FEW_NUMBERS:
            return is_prose(table, column) and not names.names_bins(column)
        return 2 * table.distinct(column) > len(table) and not holds_ids(table, column)

    return any(map(holds_texts, texts))
