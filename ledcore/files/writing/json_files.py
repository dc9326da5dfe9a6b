"""JSON and JSON Lines, changed in their text, so that all else keeps its type and spelling."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ledcore.files.sources import Upload, is_unicode
from ledcore.files.tables.records import as_record, json_records, without_remarks
from ledcore.files.tables.table import Layout
from ledcore.files.writing.edits import Change, Steps, TableEdit, nested_changes
from ledcore.files.writing.text_files import SourceText

_GAP = re.compile(r"[\s,:]*")
_parse = json.JSONDecoder(strict=False).raw_decode
_DROP = object()
_AS_OBJECTS = "Each item is now an object, as a bare text or list has no place for another field."


class _NotByRows(Exception):
    """The document's shape has no place for the change, as a list of bare texts has none."""


class _Changes(dict[str | int, Any]):
    """What becomes of one JSON value's members: a new value, `_DROP`, or changes within."""


def edited_json(file: Upload, layout: Layout, edit: TableEdit) -> Upload:
    """Items whose shape has no place for the edit become objects first."""
    with suppress(_NotByRows):
        return _edited(file, layout, edit)
    rows, is_lines = json_rows(file, layout), layout.format == "jsonl"
    lines = ["" if row is None and is_lines else json.dumps(as_record(row)) for row in rows]
    text = "\n".join(lines) if is_lines else "[" + ",\n".join(lines) + "]"
    objects = Upload(file.name, f"{text}\n".encode())
    return replace(_edited(objects, replace(layout, encoding=None), edit), notes=(_AS_OBJECTS,))


def _edited(file: Upload, layout: Layout, edit: TableEdit) -> Upload:
    source = SourceText(file, layout.encoding)
    escapes = source.text.isascii() or not is_unicode(layout.encoding or "")
    if layout.format == "jsonl":
        return source.replaced("".join(_edited_lines(source.lines(), layout, edit, escapes)))
    bare = without_remarks(source.text)
    changes = _document_changes(json.loads(bare, strict=False), layout, edit)
    return source.replaced(_patched(source.text, bare, changes, escapes))


def json_rows(file: Upload, layout: Layout) -> list[Any]:
    """The records, with row n at position n − 1."""
    source = SourceText(file, layout.encoding)
    if layout.format == "jsonl":
        return list(map(_line_value, source.lines()))
    return json_records(json.loads(without_remarks(source.text), strict=False))[0] or []


def _line_value(line: str) -> Any:
    """A line that is not JSON counts as a text, so that it is not lost."""
    try:
        return _parse(line.lstrip())[0]
    except (ValueError, RecursionError):
        return line.strip() or None


def _edited_lines(lines: list[str], layout: Layout, edit: TableEdit, escapes: bool) -> list[str]:
    records = list(map(_line_value, lines))
    for row in edit.cells:
        changes = _record_changes(records, row, layout, edit)
        lines[row - 1] = _patched(lines[row - 1], lines[row - 1], changes, escapes)
    return [line for row, line in enumerate(lines, 1) if edit.keeps(row)]


def _record_changes(records: list[Any], row: int, layout: Layout, edit: TableEdit) -> list[Change]:
    if not isinstance(records[row - 1], dict):
        raise _NotByRows
    return nested_changes(records, row, layout, edit)


def _document_changes(document: Any, layout: Layout, edit: TableEdit) -> list[Change]:
    """Records may lie in the document or in its members, or be spread over its rows or columns."""
    records = json_records(document)[0] or []
    kept = [at for at in range(len(records)) if edit.keeps(at + 1)]
    dropped = [at for at in range(len(records)) if not edit.keeps(at + 1)]
    cells = [
        (at, path, value)
        for at in kept
        if at + 1 in edit.cells
        for path, value in _record_changes(records, at + 1, layout, edit)
    ]
    homes: dict[int, Steps] = {}
    for key, member in _members(document):
        homes |= {id(inner): (key, at) for at, inner in _members(member)} | {id(member): (key,)}
    changes: list[Change]

    if all(isinstance(record, dict) and id(record) in homes for record in records):
        changes = [((*homes[id(records[at])], *path), value) for at, path, value in cells]
        return changes + [(homes[id(records[at])], _DROP) for at in dropped]

    if isinstance(document, dict) and {"columns", "data"} <= document.keys():  # pandas' "split"
        width, places = len(document["columns"]), edit.positions([*map(str, document["columns"])])
        if not all(isinstance(row, list) and len(row) == width for row in document["data"]):
            raise _NotByRows
        changes = [(("columns", places[name]), name) for name in edit.new_columns]
        changes += [(("data", at, places[name]), None) for at in kept for name in edit.new_columns]
        changes += [(("data", at, places[str(path[0])], *path[1:]), v) for at, path, v in cells]
        lists = document.keys() & {"data", "index"}
        return changes + [((key, at), _DROP) for at in dropped for key in lists]

    if isinstance(document, dict) and {*document} <= {path[0] for path in layout.paths.values()}:
        first = next(iter(document.values()))  # each column is a list, or an object by id
        ids = [key for key, _ in _members(first)]
        changes = [((p[0], ids[at], *p[1:]), value) for at, p, value in cells if p[0] in document]
        for name in edit.new_columns:
            values = {ids[at]: edit.cells.get(at + 1, {}).get(name) for at in kept}
            changes.append(((name,), values if isinstance(first, dict) else [*values.values()]))
        return changes + [((column, ids[at]), _DROP) for at in dropped for column in document]
    raise _NotByRows


def _members(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list) else ()


def _gathered(changes: list[Change]) -> _Changes:
    root = _Changes()
    for path, value in changes:
        holder = root
        for step in path[:-1]:
            holder = holder.setdefault(step, _Changes())
        holder[path[-1]] = value
    return root


def _patched(text: str, bare: str, changes: list[Change], escapes: bool) -> str:
    """`text` with `changes` to its one value. `bare` is the same with its remarks blanked."""
    spelled = partial(json.dumps, ensure_ascii=escapes)

    def after_gap(at: int) -> int:
        return _GAP.match(bare, at).end()  # type: ignore[union-attr]

    def container(start: int, changes: _Changes) -> tuple[str, int]:
        """The new text of the list or object at `start`, and where the old one ends."""
        is_object, waiting, end = bare[start] == "{", dict(changes), start + 1
        lead = text[end : after_gap(end)]
        parts: list[str] = []
        place, gap, colon = 0, "," + (lead or " "), ": "
        while bare[first := after_gap(end)] not in "]}":
            gap, key, at = text[end:first] if place else gap, place, first
            if is_object:
                key, key_end = _parse(bare, first)
                at = after_gap(key_end)
                colon = bare[key_end:at]
            change = waiting.pop(key, ...)
            if isinstance(change, _Changes) and bare[at] in "[{":
                value, end = container(at, change)
            else:
                end = _parse(bare, at)[1]
                value = text[at:end] if change in (..., _DROP) else spelled(change)
            if change is not _DROP:
                parts += [gap if parts else lead, text[first:at], value]
            place += 1
        for new_key, change in waiting.items():
            if change is not _DROP:
                name = spelled(new_key) + colon if is_object else ""
                parts += [gap if parts else lead, name, spelled(change)]
        return text[start] + "".join(parts) + text[end : first + 1], first + 1

    start = after_gap(0)
    value, end = container(start, _gathered(changes))
    return text[:start] + value + text[end:]
