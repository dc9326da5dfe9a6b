"""Typed values, which may hold objects and lists, as flat columns that keep their types."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledcore.base import limits
from ledcore.dataset import as_name
from ledcore.files.tables.cells import (
    MISSING,
    MIXED,
    as_floats,
    is_number,
    is_number_list,
    is_time,
    spelled,
)
from ledcore.files.tables.lists import flagged
from ledcore.files.tables.names import LABEL_NAMES

Keys: TypeAlias = tuple[str, ...]  # the way from a record to one of its fields
Field: TypeAlias = tuple[Keys, pa.ChunkedArray]
UNTYPED = (pa.ArrowException, ValueError, TypeError, OverflowError)  # Arrow finds no one type
_NOTHING = {*MISSING.to_pylist(), "[]", "{}"}
_UNSET, _SET = ["", "false", "0", "0.0"], ["true", "1", "1.0"]  # a flag, as it is spelled


def is_label_name(column: str) -> bool:
    return column.rpartition(".")[2].casefold() in LABEL_NAMES


def typed_column(values: Sequence[Any]) -> pa.ChunkedArray:
    """Python's values in their own type. Among texts, a number stays a number."""
    types = set(map(type, values)) - {type(None)}
    with suppress(*UNTYPED):
        if types == {date, datetime}:  # Arrow would take the first one's type
            return pa.chunked_array([pa.array(np.array(values, "datetime64[us]"))])
        if len(types) == 1 or not any(issubclass(each, date | bool) for each in types):
            return pa.chunked_array([pa.array(values, from_pandas=True)])
    texts = [as_name(value).encode(errors="replace") for value in values]
    numbers = [float(v) if type(v) in (int, float) and abs(v) < 1e300 else None for v in values]
    return pa.chunked_array([pa.array(zip(texts, numbers, strict=True), MIXED)])


def fields(keys: Keys, values: pa.ChunkedArray | list[Any]) -> Iterator[Field]:
    """One column for each field at any depth, also where lists of objects lie on the way."""
    if not isinstance(values, list):
        yield from _arrow_fields(keys, values)
    elif not {dict, list} & set(map(type, values)):
        yield from _arrow_fields(keys, typed_column(values))
    elif any(objects := list(map(_objects, values))):
        others = [None if inner else value for value, inner in zip(values, objects, strict=True)]
        if not all(map(_is_nothing, others)):
            yield from fields(keys, others)
        yield from _inner_fields(keys, objects)
    else:
        yield keys, _list_column(keys, values)


def _is_nothing(value: Any) -> bool:
    return as_name(value) in _NOTHING


def _arrow_fields(keys: Keys, column: pa.ChunkedArray) -> Iterator[Field]:
    kind = column.type
    if kind == MIXED or is_number(column) or is_number_list(column) or is_time(column):
        yield keys, column
    elif pa.types.is_struct(kind):
        parts = zip(kind.names, column.flatten(), strict=True)
        yield from _folded(keys, [f for key, part in parts for f in fields((*keys, key), part)])
    elif pa.types.is_nested(getattr(kind, "storage_type", kind)):
        yield from fields(keys, column.to_pylist())
    elif isinstance(kind, pa.BaseExtensionType):  # such as UUIDs
        yield keys, typed_column(list(map(as_name, column.to_pylist())))
    elif pa.types.is_dictionary(kind) and pa.types.is_primitive(kind.value_type):
        yield keys, column  # numbers that are declared as categories
    else:
        with suppress(pa.ArrowException):  # bytes that are no text stay bytes
            column = column.cast(pa.string()).fill_null("")
        yield keys, column


def _objects(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return value if all(isinstance(each, dict) for each in value) and any(value) else []
    return [value] if isinstance(value, dict) and value else []


def _inner_fields(keys: Keys, objects: list[list[dict[str, Any]]]) -> list[Field]:
    names = dict.fromkeys(name for row in objects for each in row for name in each)
    limits.check_limit("The table", len(names), limits.MAX_COLUMNS, "columns")
    found: list[Field] = []
    for name in names:
        size = len(objects) * max(len(names), len(found))
        limits.check_limit("The table", size, limits.MAX_CELLS, "cells")
        values = [row[0].get(name) if len(row) == 1 else _merged(row, name) for row in objects]
        found += fields((*keys, str(name)), values)
    return _folded(keys, found) if keys else found


def _merged(objects: list[dict[str, Any]], name: str) -> Any:
    """What several objects hold under one name: further objects, or their distinct values."""
    values = [each[name] for each in objects if not _is_nothing(each.get(name))]
    if inner := [each for value in values for each in _objects(value)]:
        return inner
    parts = [part for value in values for part in (value if isinstance(value, list) else [value])]
    return values[0] if len(values) == 1 else "|".join(dict.fromkeys(map(as_name, parts))) or None


def _folded(keys: Keys, inner: list[Field]) -> list[Field]:
    """An object of flags, such as {"cat": 0, "dog": 1}, is one column of the names that are set."""
    if not inner or any(len(path) > len(keys) + 1 for path, _ in inner):
        return inner
    flags = []
    for _, cells in inner:
        if not is_number(cells):
            place = pc.index_in(spelled(cells), pa.array(_UNSET + _SET))
            if place.null_count:
                return inner
            cells = pc.greater_equal(place, len(_UNSET))
        flags.append(as_floats(cells))
    names = [path[-1] for path, _ in inner]
    classes = flagged(np.transpose(flags), names, several=is_label_name(keys[-1]))
    return inner if classes is None else [(keys, classes)]


def _list_column(keys: Keys, values: list[Any]) -> pa.ChunkedArray:
    """Lists of numbers stay lists. Words are joined, and deeper lists, as of a track, are JSON."""
    values = [v if (isinstance(v, list) and v) or not _is_nothing(v) else None for v in values]
    with suppress(*UNTYPED):
        column = pa.chunked_array([pa.array(values)])
        if column.type == pa.list_(pa.bool_()):
            column = column.cast(pa.list_(pa.int8()))
        if is_number_list(column):
            return column
    joiner = "|" if is_label_name(keys[-1]) else " "

    def joined(value: Any) -> str:
        if not isinstance(value, list):
            return as_name(value)
        is_deep = any(isinstance(part, list | dict) for part in value)
        return json.dumps(value, default=str) if is_deep else joiner.join(map(as_name, value))

    return pa.chunked_array([[joined(v).encode(errors="replace") for v in values]], pa.string())
