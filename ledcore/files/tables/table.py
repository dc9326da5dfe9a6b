"""A table as read from a file. Stored values keep their types, and text is parsed when asked."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypedDict, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ledcore.base.arrays import Bools, Floats, Ints, Matrix
from ledcore.base.errors import InputError
from ledcore.base.memo import memo_of
from ledcore.base.messages import Answer, Message, as_message
from ledcore.base.wording import listed, quoted
from ledcore.dataset import Form, Skipped
from ledcore.files.sources import Upload
from ledcore.files.tables.cells import (
    DAY_FIRST,
    MIXED,
    MONTH_FIRST,
    ColumnKind,
    Readings,
    Times,
    as_floats,
    as_times,
    cell_text,
    coded,
    column_kind,
    dates_from_numbers,
    depends_on_order,
    is_number,
    is_number_list,
    is_time,
    matches,
    plain_numbers,
    proven_orders,
    read_dates,
    spelled,
)
from ledcore.files.tables.grid import SEPARATORS
from ledcore.files.tables.lists import as_matrix, holds_lists, is_elided, number_lists
from ledcore.files.tables.names import is_date_name, tidied

Format: TypeAlias = Literal[
    "text", "workbook", "parquet", "json", "jsonl", "lines", "biom", "frame"
]
SCALARS = ("text", "number", "date")  # the kinds of column with one value to a cell
CHOICES = {
    "separator": list(SEPARATORS),
    "decimal": [".", ","],
    "date_order": [DAY_FIRST, MONTH_FIRST],
}


class TableOptions(TypedDict, total=False):
    """Corrections to the reader's guesses. None, like leaving one out, keeps the guess."""

    sheet: str | None
    header_row: int | None  # from 1, or 0 for a table without a header
    separator: str | None  # "tab", ";", "|", "space", "," or "none"
    decimal: str | None  # "." or ",": settles numbers such as 1,234
    date_order: str | None  # "day-first" or "month-first": settles dates such as 01/02/2024
    encoding: str | None  # of a text file, by any name that Python knows


def table_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a reader's options that are about the table's layout."""
    return {key: value for key, value in options.items() if key in TableOptions.__annotations__}


def check_options(options: TableOptions) -> TableOptions:
    """Those that are given, if they are valid."""
    for option, value in options.items():
        if option not in TableOptions.__annotations__:
            raise TypeError(f"There is no option {option!r} for reading a table.")
        if value is not None and value not in CHOICES.get(option, [value]):
            raise InputError(
                f"The {option} must be one of {listed(CHOICES[option])}, not {quoted(value)}."
            )
    return cast(TableOptions, {key: value for key, value in options.items() if value is not None})


@dataclass(frozen=True)
class Layout:
    """How a file was read: what the user chose, or else the guess."""

    header_row: int  # from 1; 0 when there is none
    separator: str | None  # a key of SEPARATORS; None unless the format is text
    decimal: str | None  # None when the first rows leave it open
    sheet: str | None = None
    format: Format = "text"
    encoding: str | None = None
    columns: tuple[str, ...] = ()  # as in the file, the empty ones too
    paths: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the keys to a nested field

    @property
    def is_grid(self) -> bool:
        """Whether the file is rows of cells, among which the header had to be found."""
        return self.format in ("text", "workbook")

    def position(self, column: str) -> int:
        return self._positions[column]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column: at for at, column in enumerate(self.columns)}


@dataclass(frozen=True, eq=False)
class Counts:
    """The histograms of a table's rows, where the file does not hold them one column per bin."""

    matrix: Matrix
    bin_names: list[str]
    descriptions: dict[str, str]  # by bin, such as a taxonomy
    noun: str = "bin"


@dataclass(frozen=True, eq=False)
class Table:
    """The data rows of a file. `row_numbers` are theirs in the file, from 1."""

    name: str
    cells: dict[str, pa.ChunkedArray]
    row_numbers: Ints
    layout: Layout
    options: dict[str, Any]  # the guesses that the user corrected, as given to `read_table`
    skipped: list[Skipped]
    notes: list[str]  # reading a column may add one
    heads: list[list[str]] = field(default_factory=list)  # the header, then others above the data
    declared: dict[str, str] = field(default_factory=dict)  # the roles that the file itself states
    counts: Counts | None = None
    form: Form = "rows"  # of the file's items. Unless in rows, the first column names them.
    # What is known of each column. The chunks of one stream share these.
    kinds: dict[str, ColumnKind] = field(default_factory=dict)
    proofs: dict[tuple[str, str], set[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def columns(self) -> list[str]:
        return list(self.cells)

    def settled_options(self) -> dict[str, Any]:
        """The options with which `read_table` finds the same rows and columns without guessing."""
        names = ["encoding"] + ["sheet", "header_row", "separator"] * self.layout.is_grid
        found = {name: getattr(self.layout, name) for name in names}
        return self.options | {name: value for name, value in found.items() if value is not None}

    def match(self, name: str | None) -> str | None:
        """The column that a user means by `name`, whatever its case, if there is one."""
        if not name or name in self.cells:
            return name or None
        wanted = tidied(str(name)).casefold().lstrip("#")
        return next((c for c in self.cells if c.casefold().lstrip("#") == wanted), None)

    def find(self, name: str) -> str:
        if column := self.match(name):
            return column
        raise InputError(
            f"{self.name} has no column {quoted(name)}. It has {listed(self.columns)}."
        )

    def kind(self, column: str) -> ColumnKind:
        """What most of the column's cells hold."""
        if column not in self.kinds:
            cells = self.cells[self.find(column)]
            kind = "list" if is_number_list(cells) else column_kind(cells)
            kind = "list" if kind == "text" and holds_lists(cells) else kind
            is_coded = kind == "number" and self._coded_dates(column) is not None
            self.kinds[column] = "date" if is_coded else kind
        return self.kinds[column]

    def of_kind(self, *kinds: str, among: Iterable[str] | None = None) -> list[str]:
        """The columns that hold one of these kinds."""
        return [c for c in (self.columns if among is None else among) if self.kind(c) in kinds]

    def _coded_dates(self, column: str) -> Times | None:
        values = plain_numbers(self.cells[self.find(column)]) if is_date_name(column) else None
        return None if values is None else dates_from_numbers(values)

    def spelled(self, column: str) -> pa.ChunkedArray:
        return spelled(self.cells[self.find(column)])

    def trimmed(self, column: str) -> pa.ChunkedArray:
        return pc.utf8_trim_whitespace(self.spelled(column))

    def codes(self, column: str, form: str = "NFKD") -> Ints:
        """A number for each cell, the same for cells that are equal in this Unicode form."""
        return coded(pc.utf8_normalize(self.trimmed(column), form))[1]

    def take(self, rows: Ints) -> "Table":
        cells = {name: column.take(rows) for name, column in self.cells.items()}
        return replace(self, cells=cells, row_numbers=self.row_numbers[rows])

    def text(self, column: str, rows: Ints | None = None) -> list[str]:
        """The cells as spelled, without outer spaces and with accents composed."""
        cells = self.trimmed(column) if rows is None else self.trimmed(column).take(rows)
        if pc.all(pc.string_is_ascii(cells)).as_py():
            return list(cells.to_pylist())
        return [unicodedata.normalize("NFC", cell) for cell in cells.to_pylist()]

    def distinct(self, column: str) -> int:
        def count() -> int:
            cells = self.cells[column]
            cells = cells if is_number(cells) else spelled(cells)
            return int(pc.count_distinct(cells, "all").as_py())

        return memo_of(self).get(("distinct", column), None, count)

    def is_whole(self, column: str) -> bool:
        """Whether it holds bare whole numbers and gaps alone."""
        values = plain_numbers(self.cells[column])
        return values is not None and not np.nansum(values % 1)

    def cell(self, column: str, position: int) -> str:
        return cell_text(self.cells[column], position)

    def is_blank(self, column: str) -> Bools:
        return np.asarray(pc.equal(self.trimmed(column), ""), dtype=bool)

    def where(self, position: int) -> str:
        if self.form != "rows":
            return f"item {quoted(self.cell(self.columns[0], position))}"
        return f"row {self.row_numbers[position]:,}"

    def head(self, rows: int = 8, columns: int = 60) -> pd.DataFrame:
        """A corner of the table as text, indexed by row number."""
        corner = {c: spelled(self.cells[c][:rows]).to_pylist() for c in self.columns[:columns]}
        return pd.DataFrame(corner, index=pd.Index(self.row_numbers[:rows], name="row"))

    def numbers(self, column: str) -> Floats:
        """The column as floats, NaN where a cell holds no finite number."""
        column = self.find(column)
        cells = self.cells[column]
        if is_number(cells):
            return as_floats(cells)
        if cells.type != MIXED:
            return self._written_numbers(column, spelled(cells))
        texts, stored = cells.flatten()
        written = self._written_numbers(column, pc.if_else(pc.is_valid(stored), "", texts))
        return np.where(np.isnan(written), as_floats(stored), written)

    def _written_numbers(self, column: str, cells: pa.ChunkedArray) -> Floats:
        layout = self.layout
        # Between commas, a bare 1.234 has a decimal point unless other cells prove otherwise.
        quick_mark = layout.decimal or ("." if layout.separator == "," else None)
        if quick_mark or not pc.any(pc.match_substring(cells, ".")).as_py():
            values = plain_numbers(cells, quick_mark or ".")
            if values is not None:
                return values
        readings = Readings.of(cells)
        proven = self.proofs.setdefault((column, "decimal"), set())
        proven |= readings.marks
        if "decimal" in self.options or not readings.ambiguous.any():
            return readings.values(layout.decimal or ".")
        return readings.values(self._decimal_mark(column, readings, proven))

    def _decimal_mark(self, column: str, readings: Readings, proven: set[str]) -> str:
        """Settle a column with cells such as 1,234, or say which cell cannot be settled."""
        at = int(readings.ambiguous.argmax())
        cell, point, comma = self.cell(column, at), readings.point[at], readings.comma[at]
        place = f"{quoted(cell)} in {self.where(at)}, column {quoted(column)} of {self.name}"
        marks = proven or {self.layout.decimal or ""} - {""}
        if len(marks) == 1 and proven:
            return min(marks)
        # With points between thousands, some cell is likely to be below 1,000 and have none.
        is_even = self.layout.separator == "," or not (readings.point == readings.comma).any()
        has_commas = self.layout.separator == ";" or matches(self.cells[column], ",").any()
        marks = marks or ({"."} if is_even and not has_commas else set())
        answers = {
            ".": Answer(".", f"Decimal point: {point:g}"),
            ",": Answer(",", f"Decimal comma: {comma:g}"),
        }
        if len(marks) != 1:
            raise InputError(
                f"{place} is {point:g} with a decimal point and {comma:g} with a decimal comma. "
                "Choose the decimal mark.",
                place=self.where(at),
                options=("decimal",),
                choices=list(answers.values()),
            )
        mark = min(marks)
        if not any("decimal" in as_message(note).options for note in self.notes):
            text = f"{place} was read as {point if mark == '.' else comma:g}."
            other = [answer for key, answer in answers.items() if key != mark]
            self.notes.append(
                Message(text, place=self.where(at), options=("decimal",), choices=other)
            )
        return mark

    def times(self, column: str) -> Times:
        """The column as UTC times in microseconds, NaT where a cell holds no date."""
        column = self.find(column)
        if is_time(self.cells[column]):
            return as_times(self.cells[column])
        if (coded := self._coded_dates(column)) is not None:
            return coded
        cells = self.trimmed(column)
        if "date_order" in self.options:
            return read_dates(cells, self.options["date_order"])
        proven = self.proofs.setdefault((column, "dates"), set())
        proven |= proven_orders(cells)
        if len(proven) == 1 or not depends_on_order(cells).any():
            return read_dates(cells, min(proven, default=DAY_FIRST))
        one, other = (read_dates(cells, o) for o in (DAY_FIRST, MONTH_FIRST))
        differ = one.view(np.int64) != other.view(np.int64)
        if differ.any():
            at = int(differ.argmax())
            raise InputError(
                f"The dates in column {quoted(column)} of {self.name}, such as "
                f"{quoted(self.cell(column, at))} in {self.where(at)}, may have the day or the "
                "month first. Choose the date order.",
                place=self.where(at),
                options=("date_order",),
                choices=[
                    Answer(DAY_FIRST, f"Day first: {one[at].astype('M8[D]')}"),
                    Answer(MONTH_FIRST, f"Month first: {other[at].astype('M8[D]')}"),
                ],
            )
        return one

    def vectors(self, column: str) -> Floats:
        """Rows × the lists' usual length, with NaN for any other. No columns if lengths vary."""
        cells = self.cells[self.find(column)]
        if (elided := is_elided(cells)).any():
            place = self.where(int(elided.argmax()))
            raise InputError(
                f"The vectors in column {quoted(column)} of {self.name} were cut short when they "
                f"were saved: {place} has “...” in the place of most numbers. Save them in full, "
                "as Parquet or .npy, or leave the column out.",
                place=place,
                options=("ignore_columns",),
            )
        return as_matrix(number_lists(cells))

    def files(self, column: str) -> list[Upload | None]:
        """The files that a column holds, named by the field `path` beside it or by their rows."""
        beside = self.match(f"{column.rpartition('.')[0]}.path")
        names = self.text(beside) if beside else [""] * len(self)
        return [
            Upload(names[at] or self.where(at), data) if data else None
            for at, data in enumerate(self.cells[column].to_pylist())
        ]
