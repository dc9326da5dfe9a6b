"""Tables of records: JSON, JSON Lines, and fastText's labelled lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ledcore.base import limits
from ledcore.base.errors import InputError
from ledcore.dataset import Skipped
from ledcore.files.archives import damage_reported
from ledcore.files.tables.names import is_known_name
from ledcore.files.tables.nested import fields
from ledcore.files.tables.table import Format, Table
from ledcore.files.tables.typed import check_size, typed_table

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*+"\s*:')
_REMARK = re.compile(r"^[ \t]*(//|#|```)[^\r\n]*", re.MULTILINE)
_PREFIXED_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+)(?:\s*,(?=\s))?")


def without_remarks(text: str) -> str:
    """With spaces in the place of comment lines and code fences."""
    return _REMARK.sub(lambda remark: " " * len(remark[0]), text)


def json_text(text: str, name: str) -> str | None:
    """`text` if it is JSON, without its remarks."""
    start = without_remarks(text[:10_000])
    is_named = any(suffix in name.lower() for suffix in JSON_SUFFIXES)
    if _JSON_START.match(start) or (is_named and re.match(r"\s*[\[{]", start)):
        return without_remarks(text)
    return None


def parse_json(text: str, name: str) -> Any:
    """One JSON document, or None if more follows it, as in JSON Lines."""
    advice = "Save it as Parquet."  # each value becomes a Python object
    limits.check_limit(name, text.count(","), limits.MAX_SHEET_CELLS, "values", advice)
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        lines = text.lstrip().split("\n", 2)[:2]
        if lines[1:] and any(re.fullmatch(r"\{.*\}\s*|\[.*\]\s*", line) for line in lines):
            return None
        place = f"line {getattr(error, 'lineno', 1):,}"
        text = f"{name} is not valid JSON at {place}. Correct it, or export it again."
        raise InputError(text, place=place) from error


def json_table(document: Any, name: str) -> Table:
    """A list of records, alone or inside an object, or an object of columns, rows or classes."""
    records, keys = json_records(document)
    if records is None:
        raise InputError(f"{name} holds no list of items. Save it as a list of JSON objects.")
    if keys:
        records = [key | as_record(row) for key, row in zip(keys, records, strict=True)]
    return record_table(name, "json", records)


def json_records(document: Any) -> tuple[list[Any] | None, list[dict[str, str]]]:
    """The records, which are the document's own objects if it has such, and any keys above them."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None, []
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if lists.keys() >= {"columns", "data"}:  # pandas' "split"
        rows = [row if isinstance(row, list) else [row] for row in lists["data"]]
        return [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in rows], []
    nested = {key: rows for key, rows in lists.items() if rows and isinstance(rows[0], dict)}
    if len(nested) > 1 and len(nested) == len(document):  # such as train and test
        parts = [{"part": key} for key, rows in nested.items() for _ in rows]
        return [row for rows in nested.values() for row in rows], parts
    if nested:
        return max(nested.values(), key=len), []
    has_roles = any(map(is_known_name, document))
    if lists and len(lists) == len(document):
        is_texts = all(isinstance(v, str) for values in lists.values() for v in values[:9])
        if is_texts and not has_roles:
            return [{"label": key, "text": t} for key, texts in lists.items() for t in texts], []
        if len(set(map(len, lists.values()))) == 1:
            values = zip(*lists.values(), strict=True)
            return [dict(zip(lists, row, strict=True)) for row in values], []
    elif document and all(isinstance(value, dict) for value in document.values()):
        inner = list(next(iter(document.values())))
        if has_roles or all(map(str.isdecimal, inner)):  # pandas' "columns"
            check_size("The file", len(inner), len(document))
            records = [{c: cells.get(key) for c, cells in document.items()} for key in inner]
            return records, [{"id": key} for key in inner]
        return list(document.values()), [{"id": key} for key in document]
    return None, []


def json_lines_table(text: str, name: str) -> Table:
    """Rows have the numbers of their lines."""
    records, numbers, skipped = [], [], []
    for number, line in _lines(text, name):
        try:
            records.append(json.loads(line.rstrip(","), strict=False))
            numbers.append(number)
        except (ValueError, RecursionError):
            skipped.append(Skipped(f"row {number:,}", "It is not valid JSON. Correct it."))
    table = record_table(name, "jsonl", records)
    return replace(table, row_numbers=np.array(numbers), skipped=skipped)


def has_prefixed_labels(text: str) -> bool:
    """Whether lines start or end with `__label__x`, as fastText wants them."""
    lines = text[:100_000].strip().split("\n")[:20]
    marked = [bool(re.search(r"^__label__|\s__label__\S+\s*$", line)) for line in lines]
    return marked[0] and 2 * sum(marked) > len(lines)


def prefixed_table(text: str, name: str) -> Table:
    numbers, lines = zip(*_lines(text, name), strict=True)
    records = [
        {"label": "|".join(_PREFIXED_LABEL.findall(line)), "text": _PREFIXED_LABEL.sub("", line)}
        for line in lines
    ]
    table = record_table(name, "lines", records)
    return replace(table, row_numbers=np.array(numbers))


def _lines(text: str, name: str) -> Iterator[tuple[int, str]]:
    limits.check_limit(name, text.count("\n") - 1, limits.MAX_ROWS, "rows")
    return ((at, line.strip()) for at, line in enumerate(text.split("\n"), 1) if line.strip())


def as_record(row: Any) -> dict[str, Any]:
    """A bare list's values are numbered, and a bare value is a text."""
    if isinstance(row, list):
        return {f"column {place}": value for place, value in enumerate(row, 1)}
    return row if isinstance(row, dict) else {"text": row}


def record_table(name: str, file_format: Format, rows: list[Any]) -> Table:
    records = list(map(as_record, rows))
    with damage_reported(name, RecursionError):
        return typed_table(name, file_format, fields((), records) if any(records) else [])
