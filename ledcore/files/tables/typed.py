"""Tables whose columns come with types: DataFrames and Parquet, and what JSON and BIOM hold."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ledcore.base import limits
from ledcore.base.errors import InputError
from ledcore.files.archives import damage_reported
from ledcore.files.sources import Upload
from ledcore.files.tables.body import column_names
from ledcore.files.tables.cells import is_number, is_number_list, is_text, matches, spelled
from ledcore.files.tables.nested import UNTYPED, Field, Keys, fields
from ledcore.files.tables.table import Format, Layout, Table

PARQUET_MAGIC = b"PAR1"
_PANDAS_INDEX = "__index_level_0__"


def typed_table(name: str, file_format: Format, found: Iterable[Field]) -> Table:
    """A table of these columns, each named after its keys, as in `user.name`."""
    found = list(found)
    if not found or not len(found[0][1]):
        raise InputError(f"{name} has no rows of data. Export or save it again.")
    rows = len(found[0][1])
    check_size(name, rows, len(found))
    names = column_names([".".join(keys).encode(errors="replace").decode() for keys, _ in found])
    paths = {column: keys for column, (keys, _) in zip(names, found, strict=True)}
    layout = Layout(1, None, ".", format=file_format, columns=tuple(names), paths=paths)
    table = Table(name, {}, np.arange(1, rows + 1), layout, {}, [], [])
    has_numbers = any(is_number(cells) for _, cells in found)
    for column, (_, cells) in zip(names, found, strict=True):
        # Digits that were not stored as numbers, though others were, are codes such as 007.
        is_code = has_numbers and is_text(cells) and matches(cells[:1000], r"^\d*$").all()
        if is_code or pa.types.is_dictionary(cells.type):
            cells, table.kinds[column] = spelled(cells), "text"
        table.cells[column] = cells
    return table


def check_size(name: str, rows: int, columns: int) -> None:
    limits.check_limit(name, rows, limits.MAX_ROWS, "rows")
    limits.check_limit(name, columns, limits.MAX_COLUMNS, "columns")
    limits.check_limit(name, rows * columns, limits.MAX_CELLS, "cells")


def frame_table(frame: pd.DataFrame) -> Table:
    """A DataFrame's rows. An index that names them becomes the first column."""
    check_size("The DataFrame", *frame.shape)
    columns = [(str(name), column) for name, column in frame.items()]
    if has_named_rows(frame):
        levels = frame.index.to_frame().items()
        columns = [(name if isinstance(name, str) else "index", c) for name, c in levels] + columns
    found = (field for name, column in columns for field in fields((name,), _values(column)))
    return typed_table("The DataFrame", "frame", found)


def has_named_rows(frame: pd.DataFrame) -> bool:
    return bool(frame.index.name) or not frame.index.identical(pd.RangeIndex(len(frame)))


def _values(column: pd.Series) -> pa.ChunkedArray | list[Any]:
    with suppress(*UNTYPED):
        cells = pa.table({"cells": pa.array(column, from_pandas=True)})[0]  # always chunked
        if isinstance(cells.type, pa.BaseExtensionType):  # periods and intervals
            return column.astype("str").tolist()
        if column.dtype != object or is_text(cells) or is_number_list(cells):
            return cells
    return column.tolist()


def read_parquet(upload: Upload) -> Table:
    from pyarrow import parquet

    name = upload.name
    with damage_reported(name, pa.ArrowException):
        file = parquet.ParquetFile(pa.BufferReader(upload.data))
        about = file.metadata
        check_size(name, about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        limits.check_limit(name, sum(c.num_values for c in chunks), limits.MAX_CELLS, "cells")
        size = sum(chunk.total_uncompressed_size for chunk in chunks)
        limits.check_limit(name, size, limits.MAX_UNPACKED_BYTES, "bytes unpacked")
        batches, size = [], 0
        for batch in file.iter_batches(1024, use_threads=False):  # a text stored once may recur
            size += batch.nbytes
            limits.check_limit(name, size, limits.MAX_UNPACKED_BYTES, "bytes unpacked")
            batches.append(batch)
        stored = pa.Table.from_batches(batches, file.schema_arrow)
        stored.validate(full=True)
        found: list[Field] = []
        for key, column in zip(stored.column_names, stored.columns, strict=True):
            is_index = key == _PANDAS_INDEX
            at = 0 if is_index else len(found)
            found[at:at] = fields(("index" if is_index else key,), column)
        table = typed_table(name, "parquet", found)
        _name_classes(table, (stored.schema.metadata or {}).get(b"huggingface", b"{}"))
    return table


def _name_classes(table: Table, declaration: bytes) -> None:
    """Put the class names that a file declares in the place of their codes."""
    features = json.loads(declaration)
    for column, keys in table.layout.paths.items():
        names, cells = _class_names(features, ("info", "features", *keys)), table.cells[column]
        if names and (is_number(cells) or is_number_list(cells)):
            named = dict(enumerate(names))
            codes = cells.to_pylist() if is_number_list(cells) else zip(cells.to_pylist())
            # A code of −1 stands for no class.
            known = ([c for c in row or [] if c is not None and c >= 0] for row in codes)
            texts = ["|".join(str(named.get(code, code)) for code in row) for row in known]
            table.cells[column], table.kinds[column] = pa.chunked_array([texts]), "text"
            if is_number(cells):
                table.declared.setdefault("label_column", column)
    if "label" in table.cells:  # of several columns with classes, the one that is called so
        table.declared.pop("label_column", None)


def _class_names(feature: Any, keys: Keys) -> list[str] | None:
    if isinstance(feature, list) and feature:
        return _class_names(feature[0], keys)
    if not isinstance(feature, dict):
        return None
    if "_type" in feature and "feature" in feature:  # a list of something
        return _class_names(feature["feature"], keys)
    return _class_names(feature.get(keys[0]), keys[1:]) if keys else feature.get("names")
