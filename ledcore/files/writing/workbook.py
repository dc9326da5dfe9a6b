"""An .xlsx workbook, changed in the XML of one sheet. All its other parts are copied.

A library that loads and saves a workbook drops what it does not know, such as charts and the
stored results of formulas.
"""

import html
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from math import isfinite
from posixpath import join, normpath
from typing import Any
from xml.sax.saxutils import escape

from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter, range_boundaries

from ledcore.base.errors import InputError
from ledcore.files.exports import SHEET_COLUMNS, sheet_text
from ledcore.files.sources import Upload
from ledcore.files.tables.table import Layout
from ledcore.files.writing.edits import Copied, TableEdit

_BOOK, _LINKS, _TYPES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"
_ATTRIBUTE = re.compile(r"""([\w:]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_NS = r"(?:\w+:)?"
_FORMULA = re.compile(rf"<{_NS}f[\s>/]")  # of a cell or a chart
# What else names a sheet's cells by their addresses, and would miss them if they moved.
_ANCHORS = re.compile(
    rf"<{_NS}(mergeCell|hyperlink|drawing|legacyDrawing|conditionalFormatting|dataValidation)\b"
)
_OWN_NAME = re.compile(rf"""<{_NS}definedName\b(?![^>]*["']_xlnm\.)""")


@dataclass(frozen=True)
class _Element:
    attributes: dict[str, str] = field(default_factory=dict)
    content: str = ""

    def xml(self, tag: str, **changed: str) -> str:
        spelled = "".join(f' {k}="{v}"' for k, v in (self.attributes | changed).items() if v)
        return f"<{tag}{spelled}>{self.content}</{tag}>"


def _pattern(tag: str) -> re.Pattern[str]:
    return re.compile(rf"<({_NS}){tag}(?=[\s>/])([^>]*?)(?:/>|>(.*?)</\1{tag}\s*>)", re.DOTALL)


def _elements(xml: str, tag: str) -> Iterator[_Element]:
    for _, attributes, content in _pattern(tag).findall(xml):
        pairs = _ATTRIBUTE.findall(attributes)
        yield _Element({key: a or b.replace('"', "&quot;") for key, a, b in pairs}, content)


def edited_workbook(file: Upload, layout: Layout, edit: TableEdit) -> Upload:
    """Rows that go are only emptied and hidden if anything refers to the cells below them."""
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    parts = {entry.filename: archive.read(entry) for entry in archive.infolist()}
    texts = {
        name: data.decode(errors="surrogateescape")
        for name, data in parts.items()
        if name.endswith((".xml", ".rels")) and "sharedStrings" not in name
    }
    path = _sheet_path(texts, layout.sheet or "")
    if edit.dropped_columns and "tablePart" in texts[path]:
        raise _refusal(file, "a column of an Excel table")
    has_formulas = any(map(_FORMULA.search, texts.values()))
    stays = has_formulas or _ANCHORS.search(texts[path]) or _OWN_NAME.search(texts[_BOOK])
    sheet = _Sheet(file, texts[path])
    has_changed = sheet.apply(edit, layout)
    texts[path] = sheet.xml(close_gaps=not stays)
    if has_formulas and has_changed:
        _recalculate_on_opening(texts)
        parts.pop("xl/calcChain.xml", None)
    for name in [name for name in parts if "sharedStrings" in name and name.endswith(".xml")]:
        if edit.dropped_rows or edit.dropped_columns:
            strings = parts[name].decode(errors="surrogateescape")
            texts[name] = _only_used_strings(strings, texts.values())
    parts |= {name: texts[name].encode(errors="surrogateescape") for name in parts if name in texts}
    note = "What you removed was emptied in place, as the workbook refers to the cells around it."
    is_emptied = stays and (edit.dropped_rows or edit.dropped_columns)
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy:
        for name, data in parts.items():
            copy.writestr(name, data)
    return Upload(file.name, output.getvalue(), (note,) if is_emptied else ())


def _refusal(file: Upload, what: str) -> InputError:
    return InputError(f"{file.name} cannot be written without breaking {what}. Choose CSV.")


def _sheet_path(texts: dict[str, str], name: str) -> str:
    sheets = (each.attributes for each in _elements(texts[_BOOK], "sheet"))
    sheet = next(each for each in sheets if html.unescape(each["name"]) == name)
    link = next(value for key, value in sheet.items() if key.endswith(":id"))
    links = (each.attributes for each in _elements(texts[_LINKS], "Relationship"))
    target = next(each["Target"] for each in links if each["Id"] == link)
    return normpath(join("/xl", html.unescape(target))).lstrip("/")


def _only_used_strings(strings: str, parts: Iterable[str]) -> str:
    """Cells keep their text in a common list, where that of a removed row must not stay behind."""
    cells = (cell for xml in parts if "sheetData" in xml for cell in _elements(xml, "c"))
    shared = (cell for cell in cells if cell.attributes.get("t") == "s")
    used = {int(value.content) for cell in shared for value in _elements(cell.content, "v")}
    places = count()
    return _pattern("si").sub(
        lambda si: si[0] if next(places) in used else f"<{si[1]}si><{si[1]}t/></{si[1]}si>", strings
    )


def _recalculate_on_opening(texts: dict[str, str]) -> None:
    """The order of calculation is a cache. Excel calls a file corrupt if it lists a plain cell."""
    for name in (_LINKS, _TYPES):
        texts[name] = re.sub(r"<[^<>]*calcChain\.xml[^<>]*/>", "", texts[name])
    book = re.sub(r"""\sfullCalcOnLoad\s*=\s*["']\w*["']""", "", texts[_BOOK])
    texts[_BOOK] = re.sub(rf"<{_NS}calcPr\b", r'\g<0> fullCalcOnLoad="1"', book)


class _Sheet:
    """Its cells by row and column, both from 1."""

    def __init__(self, file: Upload, xml: str) -> None:
        body = _pattern("sheetData").search(xml)
        assert body is not None
        self._file, self._ns = file, body[1]
        self._before, self._after = xml[: body.start()], xml[body.end() :]
        self._rows: dict[int, _Element] = {}
        self._cells: dict[int, dict[int, _Element]] = {}
        self._gone_rows: set[int] = set()
        self._gone_columns: set[int] = set()
        number = 0
        for row in _elements(body[3], "row"):  # an address may be left out: then it is the next
            number, column = int(row.attributes.get("r", number + 1)), 0
            self._rows[number], self._cells[number] = _Element(row.attributes), {}
            for cell in _elements(row.content, "c"):
                address = cell.attributes.get("r")
                column = range_boundaries(address)[0] if address else column + 1
                self._cells[number][column] = cell

    def apply(self, edit: TableEdit, layout: Layout) -> bool:
        """Whether a cell that was there has changed or gone, so that a formula may differ."""
        used = [(r, c) for r, row in self._cells.items() for c, cell in row.items() if cell.content]
        width = max(len(layout.columns), *(column for _, column in used))
        if width + len(edit.new_columns) > SHEET_COLUMNS:
            raise _refusal(self._file, "the limit on a sheet's columns")
        places = {name: at + 1 for name, at in edit.positions(layout.columns, width).items()}
        rows = edit.cells | dict(enumerate(edit.new_rows, max(used)[0] + 1))
        changes = {
            (r, places[name]): value for r, row in rows.items() for name, value in row.items()
        }
        self._gone_rows = edit.dropped_rows
        self._gone_columns = {places[name] for name in edit.dropped_columns}
        emptied = [(r, c) for r, c in used if r in self._gone_rows or c in self._gone_columns]
        touched = {(r, c) for r, c in [*changes, *emptied] if c <= width}
        self._unmerge(touched, {column for _, column in changes})
        self._unshare_formulas(touched)
        values = {
            place: self._copy(self._cell(value.row, places[value.column]))
            if isinstance(value, Copied)
            else self._value(value)
            for place, value in changes.items()
        }
        for (row, column), value in values.items():
            self._put(row, column, value, self._cell(row, column))
        if head := layout.header_row:
            for name in edit.new_columns:
                self._put(head, places[name], self._value(name), self._cell(head, width))
        return bool(touched or edit.dropped_rows)

    def xml(self, *, close_gaps: bool) -> str:
        def moved(numbers: range, gone: set[int]) -> dict[int, int]:
            kept = [number for number in numbers if not (close_gaps and number in gone)]
            return {number: place for place, number in enumerate(kept, 1)}

        widest = max(max(row, default=1) for row in self._cells.values())
        down = moved(range(1, max(self._cells) + 1), self._gone_rows)
        across = moved(range(1, widest + 1), self._gone_columns)
        letters = {column: get_column_letter(place) for column, place in across.items()}
        rows = []
        for number in sorted(self._cells.keys() & down.keys()):
            cells = "".join(
                cell.xml(f"{self._ns}c", r=f"{letters[column]}{down[number]}")
                for column, cell in sorted(self._cells[number].items())
                if number not in self._gone_rows and column not in self._gone_columns
            )
            hidden = {"hidden": "1"} if number in self._gone_rows else {}
            row = replace(self._rows.get(number, _Element()), content=cells)
            rows.append(row.xml(f"{self._ns}row", r=str(down[number]), spans="", **hidden))
        extent = f'<{self._ns}dimension ref="A1:{get_column_letter(len(across))}{len(down)}"/>'
        body = _Element({}, "".join(rows)).xml(f"{self._ns}sheetData")
        return _pattern("dimension").sub(extent, self._before) + body + self._after

    def _cell(self, row: int, column: int) -> _Element:
        return self._cells.get(row, {}).get(column, _Element())

    def _put(self, row: int, column: int, value: _Element, styled_as: _Element) -> None:
        attributes = {"s": styled_as.attributes.get("s", "")} | value.attributes
        self._cells.setdefault(row, {})[column] = _Element(attributes, value.content)

    def _value(self, value: Any) -> _Element:
        ns = self._ns
        if value is None or value == "":
            return _Element()
        if isinstance(value, bool):
            return _Element({"t": "b"}, f"<{ns}v>{value:d}</{ns}v>")
        if isinstance(value, int | float) and isfinite(value):
            return _Element({}, f"<{ns}v>{value}</{ns}v>")
        text = _Element({"xml:space": "preserve"}, escape(sheet_text(str(value)))).xml(f"{ns}t")
        return _Element({"t": "inlineStr"}, f"<{ns}is>{text}</{ns}is>")

    def _copy(self, cell: _Element) -> _Element:
        """What a cell shows, without the formula that gave it."""
        kind, content = cell.attributes.get("t", ""), _pattern("f").sub("", cell.content)
        if kind == "str":
            return self._value("".join(html.unescape(v.content) for v in _elements(content, "v")))
        return _Element({"t": kind}, content)

    def _unmerge(self, touched: set[tuple[int, int]], written_columns: set[int]) -> None:
        """A label that is merged down several rows is each row's, and must outlast the others."""
        kept = []
        for merge in _elements(self._after, "mergeCell"):
            left, top, right, bottom = range_boundaries(merge.attributes["ref"])
            below = [row for row in self._cells if top < row <= bottom] if left == right else []
            is_label = left in written_columns
            if below and (is_label or (top, left) in touched):
                first = self._cell(top, left)
                for row in below:
                    if is_label or first.attributes.get("t") in ("s", "str", "inlineStr"):
                        self._put(row, left, self._copy(first), first)
            else:
                kept.append(merge.xml(f"{self._ns}mergeCell"))
        merges = _Element({}, "".join(kept)).xml(f"{self._ns}mergeCells") if kept else ""
        self._after = _pattern("mergeCells").sub(lambda _: merges, self._after)

    def _unshare_formulas(self, touched: set[tuple[int, int]]) -> None:
        """A formula that was filled down is stored in its first cell alone, which may now go."""
        formulas = [
            (row, column, formula)
            for row, cells in self._cells.items()
            for column, cell in cells.items()
            if _FORMULA.search(cell.content)
            for formula in _elements(cell.content, "f")
        ]
        lost: dict[str | None, Translator] = {}
        for row, column, formula in formulas:
            kind, span = formula.attributes.get("t"), formula.attributes.get("ref", "")
            address = f"{get_column_letter(column)}{row}"
            if kind == "shared" and formula.content and (row, column) in touched:
                text = "=" + html.unescape(formula.content)
                lost[formula.attributes["si"]] = Translator(text, address)
            elif kind == "array" and ":" in span:
                left, top, right, bottom = range_boundaries(span)
                if any(top <= r <= bottom and left <= c <= right for r, c in touched):
                    raise _refusal(self._file, f"the array formula in {span}")
            if first := lost.get(formula.attributes.get("si")):
                own = _Element({}, escape(first.translate_formula(address)[1:]))
                cell = self._cells[row][column]
                content = own.xml(f"{self._ns}f") + _pattern("f").sub("", cell.content)
                self._cells[row][column] = replace(cell, content=content)
