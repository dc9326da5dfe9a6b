"""One sheet of an .xlsx, .xls or .ods workbook, with its cells in their own types."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Any
from xml.parsers import expat

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ledcore.base import limits
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.wording import listed, quoted
from ledcore.dataset import as_name
from ledcore.files.archives import ZIP_MAGIC, as_archive, damage_reported
from ledcore.files.sources import Upload
from ledcore.files.tables.body import Body
from ledcore.files.tables.cells import is_text
from ledcore.files.tables.grid import HEAD_ROWS
from ledcore.files.tables.header import find_header
from ledcore.files.tables.names import LABEL_NAMES
from ledcore.files.tables.nested import typed_column
from ledcore.files.tables.table import Table, TableOptions

MAGIC = (*ZIP_MAGIC, b"\xd0\xcf\x11\xe0")  # the last is that of .xls
_ODS = b"application/vnd.oasis.opendocument.spreadsheet"
_COLUMN = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)[0-9]""")
_ROW = re.compile(rb"""\br\s*=\s*["'][A-Za-z]*([0-9]{1,12})""")
_FILLER = re.compile(rb"<(?:\w+:)?(?:c|row) [^>]*/>")  # formatting without a value
_SHARED_CELL = re.compile(rb"""\bt\s*=\s*["']s["'][^>]*>\s*<(?:\w+:)?v>\s*(\d{1,12})""")
_NO_SHEET = re.compile(r"(?i)/(media|embeddings|pivotCache|calcChain|comments|sharedStrings)")
_STRAY_CELLS = "Delete stray cells far from the table, or save it as CSV."
_NAME_ROWS = 10  # in which a column's name is looked for


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist() or _is_ods(archive)


def _is_ods(archive: zipfile.ZipFile) -> bool:
    if not {"mimetype", "content.xml"} <= set(archive.namelist()):
        return False
    with damage_reported("The workbook"), archive.open("mimetype") as file:
        return file.read(len(_ODS)) == _ODS


@contextmanager
def _opened(upload: Upload) -> Iterator[CalamineWorkbook]:
    if archive := as_archive(upload):  # an .xls is no ZIP, and its sheets are 65,536 × 256 at most
        with damage_reported(upload.name, expat.ExpatError, LookupError):
            (_check_ods if _is_ods(archive) else _check_xlsx)(archive, upload.name)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(upload.data)) as workbook:
            yield workbook
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        fault = (
            "damaged workbook" if archive else "damaged, password-protected or other Office file"
        )
        raise InputError(f"{upload.name} is a {fault}. Save the table as CSV or .xlsx.") from error


def _worksheets(workbook: CalamineWorkbook) -> dict[str, bool]:
    """Whether each sheet of cells is visible."""
    return {
        sheet.name: sheet.visible == SheetVisibleEnum.Visible
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }


def _sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in an .ods file
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def sheet_names(upload: Upload) -> list[str]:
    with _opened(upload) as workbook:
        return list(_worksheets(workbook))


def sheet_rows(upload: Upload, sheet: str) -> list[list[Any]]:
    """One sheet's values in their own types: row n is at position n − 1."""
    with _opened(upload) as workbook:
        return _rows(_sheet(workbook, sheet))


def read_sheet(upload: Upload, options: TableOptions) -> Table:
    """The chosen sheet, or else the visible one with most cells."""
    wanted = options.get("sheet")
    with _opened(upload) as workbook:
        is_visible = _worksheets(workbook)
        names = list(is_visible)
        if wanted and wanted not in names:
            raise InputError(
                f"{upload.name} has no sheet {quoted(wanted)}. It has {listed(names)}."
            )
        choices = [wanted] if wanted else [name for name in names if is_visible[name]] or names
        sheet = max((_sheet(workbook, name) for name in choices), key=lambda s: s.height * s.width)
        rows, title = _rows(sheet), sheet.name
        del sheet  # it holds a copy of every cell
    head = [list(map(as_name, row)) for row in rows[:HEAD_ROWS]]
    header = find_header(head, options.get("header_row"), "\t", upload.name)
    body, data = Body(upload.name, header, options), rows[header.first_data_row - 1 :]
    cells = pa.table({str(at): _column([row[at] for row in data]) for at in range(body.width)})
    widths = np.full(len(data), body.width)
    table = body.whole_table(body.rows(cells, widths, header.first_data_row))
    if (others := [name for name in names if name != title]) and not wanted:
        text = f"Read the sheet {quoted(title)}, not {listed(others)}."
        table.notes.append(Message(text, options=("sheet",)))
    return replace(table, layout=replace(table.layout, sheet=title, format="workbook"))


def _column(values: list[Any]) -> pa.ChunkedArray:
    """Calamine gives "" for an empty cell. Truth values and times of day are kept as shown."""
    kept = (float, int, date, datetime)
    column = typed_column([v if type(v) in kept else str(v) or None for v in values])
    return column.fill_null("") if is_text(column) else column


def _sheet_xml(archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
    """Each sheet's XML in pieces that end with a tag, each with the name of its entry."""
    for entry in archive.namelist():
        if not _NO_SHEET.search(entry):
            with archive.open(entry) as file:
                rest = b""
                while block := file.read(1 << 22):
                    tags, _, rest = (rest[-1000:] + block).rpartition(b">")
                    yield entry, tags + b">"


def _check_xlsx(archive: zipfile.ZipFile, name: str) -> None:
    """Calamine sets memory aside for the rectangle around all values, and copies shared texts."""
    shared = b"".join(archive.read(e) for e in archive.namelist() if "sharedstrings" in e.lower())
    lengths = dict(enumerate(map(len, re.split(rb"</(?:\w+:)?si\s*>", shared))))
    extents: dict[str, tuple[int, int]] = {}
    values = size = 0  # some programs write cells without their addresses
    for entry, xml in _sheet_xml(archive):
        values += xml.count(b"</c") + xml.count(b":c>")
        size += sum(lengths.get(int(number), 0) for number in _SHARED_CELL.findall(xml))
        xml = _FILLER.sub(b"", xml)
        height, width = extents.get(entry, (0, 0))
        height = max([height, *map(int, set(_ROW.findall(xml)))])
        width = max([width, *map(_column_number, set(_COLUMN.findall(xml)))])
        extents[entry] = height, width
        cells = max(sum(rows * columns for rows, columns in extents.values()), values)
        limits.check_limit(name, cells, limits.MAX_SHEET_CELLS, "cells", _STRAY_CELLS)
        limits.check_limit(name, size, limits.MAX_UNPACKED_BYTES, "bytes unpacked")


def _check_ods(archive: zipfile.ZipFile, name: str) -> None:
    """An .ods file says how often each row and cell repeats, and calamine makes every copy."""
    done = row = column = height = width = size = 0  # `done` counts the earlier sheets' cells
    rows = columns = 1  # the repeats of the row and of the cell that are open

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal done, row, column, height, width, rows, columns
        if tag == "table:table":
            done, row, height, width = done + height * width, 0, 0, 0
        elif tag == "table:table-row":
            rows = max(1, int(attributes.get("table:number-rows-repeated", 1)))
            row, column = row + rows, 0
        elif tag.endswith("table-cell"):
            columns = max(1, int(attributes.get("table:number-columns-repeated", 1)))
            column += columns
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                height, width = row, max(width, column)
                cells = done + height * width
                limits.check_limit(name, cells, limits.MAX_SHEET_CELLS, "cells", _STRAY_CELLS)

    def written(text: str) -> None:
        nonlocal size
        size += len(text) * rows * columns if text.strip() else 0
        limits.check_limit(name, size, limits.MAX_UNPACKED_BYTES, "bytes unpacked")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = opened, written
    with archive.open("content.xml") as file:
        parser.ParseFile(file)


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter % 32) for place, letter in enumerate(letters[:8][::-1]))


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    # As an empty cell, #DIV/0! would count as 0 in a histogram.
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row in rows:
        if CellError in map(type, row):
            row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
    merged = []
    with suppress(CalamineError):  # none were loaded
        merged = sheet.merged_cell_ranges or []
    for (top, left), (bottom, _) in merged:
        if top >= len(rows) or left >= len(rows[0]):
            continue
        # A label merged down several rows belongs to each of them; a count does not.
        above = {str(head[left]).strip().casefold() for head in rows[: min(top, _NAME_ROWS)]}
        is_label = isinstance(rows[top][left], str) or not above.isdisjoint(LABEL_NAMES)
        for row in rows[top + 1 : bottom + 1]:
            row[left] = rows[top][left] if is_label else ""
    return rows
