"""The rows below a header: which are data, not totals or footnotes, and the table they make."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledcore.base.arrays import Bools, Ints
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.wording import counted, listed, quoted
from ledcore.dataset import Skipped, distinct_names
from ledcore.files.tables.cells import (
    NUMBER,
    TEXT,
    Readings,
    cell_kinds,
    cell_text,
    column_kind,
    plain_numbers,
    spelled,
)
from ledcore.files.tables.names import is_declaration, is_total, tidied
from ledcore.files.tables.table import Layout, Table, TableOptions

HEADER = "the header"  # the place of the notes about it
_MOST_FOOTERS = 10
_CATEGORICAL = {"categorical", "discrete", "nominal"}
# What a QIIME 2 column means by declaring "INSDC:missing".
_INSDC = ["not applicable", "missing", "not collected", "not provided", "restricted access"]


@dataclass(frozen=True)
class Header:
    """Rows are numbered from 1, as a spreadsheet shows them."""

    row: int  # 0 when there is none
    cells: list[str]  # as in the file, one a column
    first_data_row: int
    marks: set[str]  # the decimal marks that the first rows prove
    notes: list[str]
    others: list[list[str]]  # the other rows above the data that have a cell for each column


def too_many_cells(name: str, row: int, found: int, expected: int) -> InputError:
    return InputError(
        f"Row {row:,} of {name} has {found} cells, but the table has {expected} columns. Put "
        "quotes around texts and decimal commas that contain the separator, or set the separator "
        "or the header row.",
        place=f"row {row:,}",
        options=("separator", "header_row"),
    )


def column_names(cells: list[str]) -> list[str]:
    """A distinct name for each header cell. Those that the file spells out have the first claim.

    >>> column_names(["", "a", "a", "column 1"])
    ['column 1 (2)', 'a', 'a (2)', 'column 1']
    """
    written = list(map(tidied, cells))
    order = sorted(range(len(cells)), key=lambda at: not written[at])
    names = distinct_names([written[at] or f"column {at + 1}" for at in order])
    return [name for _, name in sorted(zip(order, names, strict=True))]


@dataclass(frozen=True)
class DataRows:
    cells: pa.Table
    numbers: Ints
    skipped: list[Skipped]
    short: Ints  # the numbers of rows that were padded
    doubts: list[str] = field(default_factory=list)

    @classmethod
    def joined(cls, parts: list["DataRows"]) -> "DataRows":
        return cls(
            pa.concat_tables([part.cells for part in parts]),
            np.concatenate([part.numbers for part in parts]),
            [entry for part in parts for entry in part.skipped],
            np.concatenate([part.short for part in parts]),
        )

    def notes(self) -> list[str]:
        if not len(self.short):
            return self.doubts
        rows = f"{counted(len(self.short), 'row')} (first: row {self.short[0]:,})"
        return [f"The last cells are missing from {rows}, and were read as empty.", *self.doubts]


class Body:
    """Reads the rows below one header. The tables of its blocks share what is known of a column."""

    def __init__(
        self, name: str, header: Header, options: TableOptions, separator: str | None = None
    ) -> None:
        self.name, self.header, self.width = name, header, len(header.cells)
        names = column_names(header.cells)
        proven = min(header.marks) if len(header.marks) == 1 and separator else None
        layout = Layout(header.row, separator, options.get("decimal") or proven, columns=(*names,))
        heads, notes = [header.cells, *header.others], list(header.notes)
        uses = Counter(filter(None, map(tidied, header.cells)))
        if repeated := [name for name, count in uses.items() if count > 1]:
            text = f"Columns that share a name were numbered: {listed(repeated)}."
            notes.append(Message(text, place=HEADER))
        self._next = Table(name, {}, np.empty(0, int), layout, {**options}, [], notes, heads)
        self._with_terms: list[str] = []
        for row in header.others:
            says = dict(zip(names, row, strict=True))
            is_typed = all(is_declaration(cell) for cell in row if cell)
            if is_typed and row.count("class") == 1:
                self._next.declared["label_column"] = names[row.index("class")]
            self._next.kinds.update(
                {c: "text" for c in names if is_typed and says[c] in _CATEGORICAL}
            )
            self._with_terms += [c for c in names if says[c] == "INSDC:missing"]

    def rows(self, cells: pa.Table, widths: Ints, first_number: int) -> DataRows:
        """The data in one block, whose rows had these numbers of cells in the file."""
        width, numbers = self.width, np.arange(first_number, first_number + len(widths))
        is_body = numbers >= self.header.first_data_row
        keep = is_body & ~_rows_equal(cells, [""] * width, among=is_body)
        too_wide = np.flatnonzero(is_body & (widths > width)).tolist()
        if len(too_wide) > max(1, keep.sum() // 20):
            raise too_many_cells(self.name, numbers[too_wide[0]], widths[too_wide[0]], width)
        reasons = {at: f"It has {widths[at]} cells, not {width}. Check it." for at in too_wide}
        if width > 1:
            for at in np.flatnonzero(keep & (widths == 1)).tolist():
                reasons[at] = f"It holds only {quoted(cell_text(cells[0], at))}."
        if self.header.row:
            repeats = np.flatnonzero(_rows_equal(cells, self.header.cells, among=keep)).tolist()
            reasons |= dict.fromkeys(repeats, "It repeats the header.")
        keep[list(reasons)] = False
        skipped = [Skipped(f"row {numbers[at]:,}", reasons[at]) for at in sorted(reasons)]
        start = int(keep.argmax()) if len(keep) else 0
        cells = cells[start:] if keep[start:].all() else cells.filter(keep)
        return DataRows(cells, numbers[keep], skipped, numbers[keep & (widths < width)])

    def table(self, rows: DataRows) -> Table:
        """The first table made gets the notes on the header."""
        table, self._next = self._next, replace(self._next, notes=[])
        cells = dict(zip(table.layout.columns, rows.cells.columns, strict=True))
        for column in self._with_terms:
            is_term = pc.is_in(pc.utf8_trim_whitespace(spelled(cells[column])), pa.array(_INSDC))
            cells[column] = pc.if_else(is_term, "", spelled(cells[column]))
        notes = table.notes + rows.notes()
        return replace(
            table, cells=cells, row_numbers=rows.numbers, skipped=rows.skipped, notes=notes
        )

    def whole_table(self, rows: DataRows) -> Table:
        """The table of all rows, without its footer and its empty columns."""
        table = self.table(without_footer(rows))
        if not len(table):
            text = f"{self.name} has no rows of data. Check the file, or its header row."
            raise InputError(text, options=("header_row",))
        empty = [c for c in table.cells if not table.cell(c, 0) and table.is_blank(c).all()]
        if named := [c for c in empty if self.header.cells[table.layout.position(c)]]:
            table.notes.append(f"Left out as empty: {listed(named)}.")
        for column in empty:
            del table.cells[column]
        return table


def _rows_equal(cells: pa.Table, wanted: list[str], *, among: Bools) -> Bools:
    is_equal = among.copy()
    for position, value in enumerate(wanted):
        rows = np.flatnonzero(is_equal)
        if not len(rows):
            break
        column = spelled(cells[position].take(rows))
        is_equal[rows] = np.asarray(pc.equal(pc.utf8_trim_whitespace(column), value), dtype=bool)
    return is_equal


def without_footer(rows: DataRows) -> DataRows:
    """Drop the totals and footnotes at the end."""
    for _ in range(_MOST_FOOTERS):
        if len(rows.numbers) < 2:
            break
        where = f"row {rows.numbers[-1]:,}"
        last = [cell_text(column, -1) for column in rows.cells.columns]
        kinds = cell_kinds(pa.array(last, pa.string()))
        reason = _remark(rows.cells, last, np.flatnonzero(kinds == TEXT).tolist())
        if not reason and _sums_the_rest(rows.cells, np.flatnonzero(kinds == NUMBER).tolist()):
            # In a short table a true item, complete in every cell, may be the sum by chance.
            above = [cell_text(column, -2) for column in rows.cells.columns]
            is_complete = all(cell or not other for cell, other in zip(last, above, strict=True))
            if is_complete and (len(rows.numbers) < 8 or (kinds == NUMBER).sum() < 2):
                doubt = (
                    f"The last row, {where}, is the sum of the others. If it is a total, delete it."
                )
                return replace(rows, doubts=[doubt])
            reason = "It is the sum of the rows above it."
        if not reason:
            break
        skipped = [*rows.skipped, Skipped(where, reason)]
        short = rows.short[rows.short != rows.numbers[-1]]
        rows = DataRows(rows.cells[:-1], rows.numbers[:-1], skipped, short)
    return rows


def _remark(cells: pa.Table, last: list[str], words: list[int]) -> str | None:
    """Why the last row is no item, if its words say so."""
    if words and all(is_total(last[at]) for at in words):
        # A class may be called "total" too, but then other rows have it.
        column = spelled(cells[words[0]])
        if pc.sum(pc.equal(column, column[-1])).as_py() == 1:
            return f"It is a summary ({quoted(last[words[0]])}), not an item."
    elif len(words) == 1 and sum(map(bool, last)) == 1 and (len(last) > 2 or words == [0]):
        has_numbers = any(column_kind(column) == "number" for column in cells.columns[1:3])
        if has_numbers and (len(last) > 2 or column_kind(cells[0]) != "text"):
            return f"It holds only {quoted(last[words[0]])}."
    return None


def _sums_the_rest(cells: pa.Table, columns: list[int]) -> bool:
    has_true_sum = False
    for at in columns:
        plain = plain_numbers(cells[at])
        plain = plain_numbers(cells[at], ",") if plain is None else plain
        both = [*map(Readings.of(spelled(cells[at])).values, ".,")] if plain is None else [plain]
        with np.errstate(all="ignore"):
            if not any(np.isclose(np.nansum(v[:-1]), v[-1], rtol=1e-4, atol=0) for v in both):
                return False
        addends = np.count_nonzero(np.nan_to_num(both[0][:-1]))
        is_counter = (np.diff(both[0]) == 1).all()  # 0, 1, 2, 3
        has_true_sum |= bool(both[0][-1] and addends > 1 and not is_counter)
    return has_true_sum
