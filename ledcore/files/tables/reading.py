"""The one way in for tables: it finds a file's format, and hands the file to that reader."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Unpack

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.progress import Monitor, silent
from ledcore.base.wording import counted
from ledcore.files import sources
from ledcore.files.archives import as_archive, unwrapped
from ledcore.files.folders import only_file
from ledcore.files.sources import Source, Upload
from ledcore.files.tables import biom, grid, lists, records, sheets, typed
from ledcore.files.tables.body import without_footer
from ledcore.files.tables.delimited import delimited_rows, read_delimited, rows_matching
from ledcore.files.tables.nested import is_label_name
from ledcore.files.tables.table import Table, TableOptions, check_options

SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"),
    *(*records.JSON_SUFFIXES, ".biom", ".qza", ".gz", ".bz2", ".xz", ".zip"),
)
_BINARY = (*sheets.MAGIC, typed.PARQUET_MAGIC, biom.HDF5_MAGIC)
_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML file",
}


def pasted(text: str) -> Upload:
    """Typed or pasted rows as a file. Brackets around rows, as in code, are dropped.

    >>> read_table(pasted("[[1, 2], [3, 4.5]]")).numbers("column 2").tolist()
    [2.0, 4.5]
    """
    is_bracketed = re.fullmatch(r"\s*[\[(][-+.,;\deE\s\[\]()]*[\])],?\s*", text)
    if is_bracketed and re.search(r"\d,? *[-\d]", text):
        rows = re.findall(r"[\[(]([^\[\]()]*)[\])]", text)
        is_bare = not re.sub(r"[\[(][^\[\]()]*[\])]|[\s,;\[\]]", "", text)
        text = "\n".join(rows) if is_bare else text
    return Upload("Pasted text", text.encode(errors="replace"))


def read_table(
    source: Source | pd.DataFrame,
    monitor: Monitor = silent,
    code_page: str | None = None,
    **options: Unpack[TableOptions],
) -> Table:
    """Read a table, finding its format, encoding, separator, header, decimal mark and footer.

    `code_page` is as for `decoded`.
    """
    options = check_options(options)
    if isinstance(source, pd.DataFrame):
        table = typed.frame_table(source)
    else:
        table = _read_file(source, options, monitor, code_page)
    for column in table.columns:
        if table.kind(column) == "list":
            _name_listed_classes(table, column)
    decimal = options.get("decimal") or table.layout.decimal
    return replace(table, options={**options}, layout=replace(table.layout, decimal=decimal))


def _read_file(
    source: Source, options: TableOptions, monitor: Monitor, code_page: str | None
) -> Table:
    upload = table_file(source)
    name, notes = upload.name, list(upload.notes)
    if upload.data.startswith(sheets.MAGIC):
        table = sheets.read_sheet(upload, options)
    elif upload.data.startswith(typed.PARQUET_MAGIC):
        table = typed.read_parquet(upload)
    elif upload.data.startswith(biom.HDF5_MAGIC):
        table = biom.hdf5_biom(upload)
    else:
        chosen = options.get("encoding")
        text, encoding, guessed = sources.noted_text(upload.data, name, chosen, code_page)
        del upload
        text = sources.with_plain_line_ends(text)
        table = _read_text(text, name, options, monitor)
        table = replace(table, layout=replace(table.layout, encoding=encoding))
        notes += guessed
        if "\ufffd" in text:
            notes.append(_damaged_rows(table, encoding))
    table.notes.extend(notes)
    return table


def _name_listed_classes(table: Table, column: str) -> None:
    """A one-hot list stands for its place. Other lists are classes only under a label's name."""
    is_label, numbers = is_label_name(column), lists.number_lists(table.cells[column][:100])
    if not is_label and lists.flagged(lists.as_matrix(numbers), several=False) is None:
        return
    numbers = lists.number_lists(table.cells[column])
    classes = lists.flagged(lists.as_matrix(numbers), several=is_label)
    if classes is None and is_label:
        classes = pc.binary_join(numbers.cast(pa.list_(pa.string())), "|").fill_null("")
    if classes is not None:
        table.cells[column], table.kinds[column] = classes, "text"


def text_rows(text: str, separator: str) -> list[list[str]]:
    """Every row of delimited text, blank ones too: row number n is at position n − 1."""
    blocks = grid.whole_rows(grid.pieces(sources.with_plain_line_ends(text)), separator, "The file")
    return [row for block in blocks for row in grid.split_rows(block, separator)]


def sheet_names(source: Source) -> list[str]:
    """The sheets of a workbook; none for other files."""
    upload = table_file(source)
    return sheets.sheet_names(upload) if upload.data.startswith(sheets.MAGIC) else []


def table_file(source: Source) -> Upload:
    """The file with the table, out of its compression, ZIP or .qza."""
    upload = unwrapped(source)
    if (archive := as_archive(upload)) and not sheets.is_workbook(archive):
        upload = only_file(upload)
    for magic, description in _OTHER_FORMATS.items():
        if upload.data.startswith(magic):
            raise InputError(f"{upload.name} is {description}. Save the table as CSV or .xlsx.")
    return upload


def _read_text(text: str, name: str, options: TableOptions, monitor: Monitor) -> Table:
    if not options.get("separator") and (bare := records.json_text(text, name)):
        document = records.parse_json(bare, name)
        if document is None:
            return records.json_lines_table(bare, name)
        read = biom.json_biom if biom.is_biom(document) else records.json_table
        return read(document, name)
    if not options.get("separator") and records.has_prefixed_labels(text):
        return records.prefixed_table(text, name)
    return read_delimited(text, name, options, monitor)


def _damaged_rows(table: Table, encoding: str) -> Message:
    numbers = rows_matching(table, "\ufffd")
    place = f"row {numbers[0]:,}" if len(numbers) else table.name
    more = f" and {counted(len(numbers) - 1, 'more row')}" if len(numbers) > 1 else ""
    text = (
        f"Some characters in {place}{more} are damaged, or are not {encoding}, and were read as "
        "“\ufffd”. Correct them, or choose the encoding."
    )
    return Message(text, "warning", place=place, options=("encoding",))


def stream_table(source: Source, **options: Unpack[TableOptions]) -> Iterator[Table]:
    """A table of any length in chunks, read in one pass, by the guesses of its first rows."""
    name = sources.source_name(source)
    with sources.open_unzipped(source) as file:
        start = file.read(grid.BLOCK)
        if len(start) < grid.BLOCK or start.startswith((*_BINARY, *_OTHER_FORMATS, b"{", b"[")):
            yield read_table(source, **options)
            return
        encoding, notes = sources.noted_text(start, name, options.get("encoding"))[1:]
        del start
        file.seek(0)
        text = io.TextIOWrapper(file, encoding, errors="replace")
        pieces = iter(lambda: text.read(grid.BLOCK), "")
        body, blocks = delimited_rows(pieces, name, check_options(options))
        rows = next(blocks)
        for following in chain(blocks, [None]):  # only the last block may end in a footer
            table = body.table(rows if following else without_footer(rows))
            if len(rows_matching(table, "\ufffd")):
                notes.append(_damaged_rows(table, encoding))
            yield replace(table, notes=table.notes + notes)
            rows, notes = following or rows, []
