"""A table's file opened for writing: in its own format, or in the one that a suffix names."""

import re
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from ledcore.base.errors import InputError
from ledcore.files.archives import as_archive
from ledcore.files.sources import Upload, decode
from ledcore.files.tables.grid import SEPARATORS
from ledcore.files.tables.reading import read_table, table_file, text_rows
from ledcore.files.tables.sheets import sheet_rows
from ledcore.files.tables.typed import has_named_rows
from ledcore.files.writing.edits import TableEdit
from ledcore.files.writing.flat import FLAT_SUFFIXES, FlatTable
from ledcore.files.writing.json_files import edited_json, json_rows
from ledcore.files.writing.parquet_files import edited_parquet, parquet_table
from ledcore.files.writing.text_files import edited_delimited

_PACKING = re.compile(r"(?i)\.(gz|bz2|xz)$")
# The suffixes that tell the truth about each format. The first is for a file that has none of them.
_SUFFIXES = {
    "parquet": (".parquet", ".pq"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
}
_PLAIN_SUFFIXES = (".txt", ".dat", ".tab")
_VALUES_ONLY = "It holds the table's values alone, without formulas, formats or other sheets."


class TableFile:
    """`source` is a file or a DataFrame, and `options` are the table options it was read with."""

    def __init__(self, source: Any, options: dict[str, Any]) -> None:
        self._frame = source if isinstance(source, pd.DataFrame) else None
        self._file = table_file(source) if self._frame is None else Upload("table.csv", b"")
        self.table = read_table(self._file if self._frame is None else source, **options)
        self.layout = self.table.layout

    @cached_property
    def _texts(self) -> list[list[str]]:
        text = decode(self._file.data, self.layout.encoding)
        return text_rows(text, SEPARATORS[self.layout.separator or ","])

    @cached_property
    def flat(self) -> FlatTable:
        layout = self.layout
        if layout.format == "text":
            # One text a line is no spreadsheet yet, so none of its lines was ever a formula.
            is_prose = layout.separator == "none" and own_suffix(self._file.name) != ".csv"
            return FlatTable(self._texts, [*layout.columns], layout.header_row, is_typed=is_prose)
        if layout.format == "workbook":
            cells = sheet_rows(self._file, layout.sheet or "")
            rows = [list(map(_as_shown, row)) for row in cells]
            return FlatTable(rows, [*layout.columns], layout.header_row)
        if self._frame is not None:
            is_plain = not has_named_rows(self._frame)
            return FlatTable.of_frame(self._frame.reset_index(drop=is_plain, allow_duplicates=True))
        if layout.format == "parquet":
            flat = FlatTable.of_records(parquet_table(self._file).to_pylist())
            if (column := self.table.declared.get("label_column", "")) in flat.columns:
                at = flat.columns.index(column)  # its codes mean nothing without the file's schema
                for row, name in zip(flat.rows, self.table.text(column), strict=True):
                    row[at] = name
            return flat
        return FlatTable.of_records(json_rows(self._file, layout))

    def written(self, edit: TableEdit, suffix: str = "") -> Upload:
        """With no `suffix`, its own format if that can take the edit, and else a flat one."""
        own, name = self._own_suffixes(edit), stem(self._file.name)
        is_workbook = self.layout.format == "workbook"
        loses_parts = is_workbook and edit.only_rows is None  # when it is written flat
        if loses_parts and not (suffix or own):
            raise InputError(
                f"{self._file.name} cannot be written back without losing its formulas, formats "
                "and other sheets. Save it as .xlsx and give that, which keeps them all, or ask "
                "for the table's values alone, as CSV or .xlsx."
            )
        suffix = suffix or (own[0] if own else ".xlsx" if is_workbook else ".csv")
        if suffix in own:
            return replace(self._in_own_format(edit), name=name + suffix)
        check_suffix(self._file.name, suffix, [*own, *FLAT_SUFFIXES])
        notes = (_VALUES_ONLY,) if loses_parts else ()
        return Upload(name + suffix, self.flat.written(edit, suffix, self.layout.sheet), notes)

    def _own_suffixes(self, edit: TableEdit) -> list[str]:
        """Those under which the file can be written by changing only the edit's cells."""
        kind, separator = self.layout.format, self.layout.separator
        given = own_suffix(self._file.name)
        if kind == "text":
            if separator == "none" and edit.new_columns:
                return []
            usual = {",": ".csv", ";": ".csv", "tab": ".tsv"}.get(separator or "", ".txt")
            is_true = given not in (".xlsx", ".xls", ".ods", ".parquet", ".json", ".zip", "")
            return [given if is_true else usual, usual, *_PLAIN_SUFFIXES]
        if kind == "workbook":
            archive = as_archive(self._file)
            if (
                not archive
                or "xl/workbook.xml" not in archive.namelist()
                or edit.only_rows is not None
            ):
                return []
            return [".xlsm" if given == ".xlsm" else ".xlsx"]
        if kind == "frame" or edit.new_rows or edit.dropped_columns:
            return []
        is_true = given in _SUFFIXES[kind] or (kind == "jsonl" and given == ".json")
        return [*[given] * is_true, *_SUFFIXES[kind]]

    def _in_own_format(self, edit: TableEdit) -> Upload:
        file, layout = self._file, self.layout
        if layout.format == "text":
            return edited_delimited(file, layout, self._texts, edit)
        if layout.format == "workbook":
            from ledcore.files.writing.workbook import edited_workbook  # openpyxl loads slowly

            return edited_workbook(file, layout, edit)
        if layout.format == "parquet":
            return edited_parquet(file, layout, edit)
        return edited_json(file, layout, edit)


def _as_shown(cell: Any) -> Any:
    """A workbook stores every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def check_suffix(name: str, suffix: str, possible: list[str]) -> None:
    if suffix and suffix not in possible:
        *others, last = dict.fromkeys(each for each in possible if each not in _PLAIN_SUFFIXES[1:])
        choices = f"{', '.join(others)} or {last}" if others else last
        raise InputError(
            f"{name} cannot be written back as {suffix}. End the output's name in {choices}."
        )


def stem(name: str) -> str:
    return PurePosixPath(_PACKING.sub("", name)).stem


def own_suffix(name: str) -> str:
    """That of the file once it is unpacked."""
    return PurePosixPath(_PACKING.sub("", name)).suffix.lower()
