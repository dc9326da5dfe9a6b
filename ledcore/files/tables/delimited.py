"""CSV and its kin as a table, whole or in blocks, by the layout that the first rows show."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from ledcore.base import limits
from ledcore.base.arrays import Ints
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.progress import Monitor, Step
from ledcore.base.wording import counted
from ledcore.files.sources import is_binary
from ledcore.files.tables import grid
from ledcore.files.tables.body import Body, DataRows
from ledcore.files.tables.cells import is_text, matches
from ledcore.files.tables.header import find_header
from ledcore.files.tables.table import Table, TableOptions


def read_delimited(text: str, name: str, options: TableOptions, monitor: Monitor) -> Table:
    lines = text.count("\n")
    limits.check_limit(name, lines - 1, limits.MAX_ROWS, "rows")
    body, blocks = delimited_rows(grid.pieces(text), name, options)
    advice = "Use a part of it, or save it as a sparse .npz."
    limits.check_limit(name, (lines - 1) * body.width, limits.MAX_CELLS, "cells", advice)
    parts: list[DataRows] = []
    for block in blocks:
        parts.append(block)
        monitor(Step("Reading the table", min(1, len(parts) * grid.BLOCK / len(text))))
    table = body.whole_table(DataRows.joined(parts))
    if '"' in text:
        table.notes.extend(_swallowed_rows(table))
    return table


def delimited_rows(
    pieces: Iterable[str], name: str, options: TableOptions
) -> tuple[Body, Iterator[DataRows]]:
    """The layout that the first piece of text shows, and the data in blocks that are read by it."""
    pieces = iter(pieces)
    start = next(pieces, "").removeprefix("\ufeff")
    if is_binary(start):
        raise InputError(
            f"{name} is not a table in a format that can be read. Save it as CSV (UTF-8), "
            "or choose the encoding.",
            options=("encoding",),
        )
    separator = options.get("separator") or grid.guess_separator(start + "\n")
    mark = grid.SEPARATORS[separator]
    blocks = grid.whole_rows(chain([start], pieces), mark, name)
    first = next(blocks, "")
    header = find_header(grid.head_rows(first, mark), options.get("header_row"), mark, name)
    body = Body(name, header, options, separator)

    def rows(blocks: Iterable[str]) -> Iterator[DataRows]:
        number = 1
        for block in blocks:
            size = (block.count("\n") - 1) * body.width
            limits.check_limit(name, size, limits.MAX_CELLS, "cells")
            cells, widths = grid.parse(block, mark, body.width)
            yield body.rows(cells, widths, number)
            number += len(widths)

    return body, rows(chain([first], blocks))


def rows_matching(table: Table, pattern: str) -> Ints:
    """The numbers of the rows with such a text."""
    texts = filter(is_text, map(table.cells.get, table.of_kind("text")))
    found = [np.zeros(len(table), bool), *(matches(cells, pattern) for cells in texts)]
    return table.row_numbers[np.logical_or.reduce(found)]


def _swallowed_rows(table: Table) -> list[str]:
    """Where few cells span lines, one whose lines could be rows may come from a stray quote."""
    if not 0 < len(rows_matching(table, "\n")) <= max(2, len(table) // 20):
        return []
    mark = grid.SEPARATORS[table.layout.separator or ","]
    pattern = r"\n.*\n" if mark == grid.ONE_COLUMN else rf"\n.*[{mark}]|[{mark}].*\n"
    if not len(numbers := rows_matching(table, pattern)):
        return []
    place = f"row {numbers[0]:,}"
    text = (
        f"Quotation marks make one cell of several lines in {counted(len(numbers), 'row')} "
        f"(first: {place}). If those lines are rows of their own, delete the stray mark."
    )
    return [Message(text, "warning", place=place)]
