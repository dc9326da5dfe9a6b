"""A table's values as CSV, TSV or a new workbook, whatever format they came in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from ledcore.base.errors import InputError
from ledcore.base.wording import quoted
from ledcore.files.exports import check_sheet_size, workbook_bytes
from ledcore.files.tables.body import column_names
from ledcore.files.tables.records import as_record
from ledcore.files.writing.edits import Copied, NoRoom, TableEdit
from ledcore.files.writing.text_files import as_text, quoted_cell

MARKS = {".csv": ",", ".tsv": "\t"}
FLAT_SUFFIXES = (*MARKS, ".xlsx")
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d*[1-9])?")  # with no zero that a number would lose
_DIGITS = 15  # that a spreadsheet keeps


@dataclass(frozen=True)
class FlatTable:
    """Row number n is at position n − 1. With no `header_row`, the `columns` are written first."""

    rows: list[list[Any]]
    columns: list[str]
    header_row: int = 0
    is_typed: bool = True  # False for delimited text, whose cells may be numbers or formulas

    @classmethod
    def of_records(cls, records: list[Any]) -> Self:
        """Nested objects become columns such as `user.name`."""
        flat = [{} if record is None else dict(_fields(as_record(record))) for record in records]
        keys = list(dict.fromkeys(key for record in flat for key in record))
        rows = [[record.get(key) for key in keys] if record else [] for record in flat]
        return cls(rows, column_names(keys))

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Self:
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        return cls(rows, column_names(list(map(str, frame.columns))))

    def edited(self, edit: TableEdit) -> list[list[Any]]:
        width, places = len(self.columns), edit.positions(self.columns)
        if any(name not in places for cells in edit.cells.values() for name in cells):
            raise NoRoom
        dropped = {places[name] for name in edit.dropped_columns}

        def value_of(value: Any) -> Any:
            if isinstance(value, Copied):
                return self.rows[value.row - 1][places[value.column]]
            return _Ours(value) if isinstance(value, str) else value

        def line(row: list[Any], changes: dict[str, Any]) -> list[Any]:
            blanks = [None] * (len(places) - min(len(row), width))
            cells = [*row[:width], *blanks, *row[width:]]
            for name, value in changes.items():
                cells[places[name]] = value_of(value)
            return [cell for at, cell in enumerate(cells) if at not in dropped]

        lines = [] if self.header_row else [line([], {name: name for name in places})]
        for number, row in enumerate(self.rows, 1):
            if number == self.header_row:
                is_short = len(row) == width - 1 and row[-1] == self.columns[-1]  # as R's is
                lines.append(line([None] * is_short + row, {n: n for n in edit.new_columns}))
            elif edit.keeps(number):
                lines.append(line(row, edit.cells.get(number, {})) if row else [])
        return lines + [line([], cells) for cells in edit.new_rows]

    def written(self, edit: TableEdit, suffix: str, sheet: str | None = None) -> bytes:
        rows = [list(map(_plain, row)) for row in self.edited(edit)]
        if suffix == ".xlsx":
            check_sheet_size(len(rows) - 1, max(map(len, rows)))
            typed = rows if self.is_typed else ([*map(_number_or_text, row)] for row in rows)
            return workbook_bytes(typed, sheet)

        def cell(value: Any) -> str:
            is_hers = not self.is_typed and type(value) is str
            return quoted_cell(value if is_hers else as_text(value), MARKS[suffix])

        text = "".join(MARKS[suffix].join(map(cell, row)) + "\r\n" for row in rows)
        return text.encode("utf-8-sig", "replace")  # Excel needs the mark


class _Ours(str):
    """Text that we add among the cells of delimited text. It is text, whatever it looks like."""


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        raise InputError(
            f"A table of text cannot hold the bytes {quoted(value, 20)}. Keep its own format."
        )
    value = value.tolist() if hasattr(value, "tolist") else value
    is_nested = isinstance(value, list | dict)
    return json.dumps(value, ensure_ascii=False, default=str) if is_nested else value


def _number_or_text(cell: Any) -> Any:
    if type(cell) is str and len(cell) <= _DIGITS and _NUMBER.fullmatch(cell):
        return float(cell) if "." in cell else int(cell)
    return cell
