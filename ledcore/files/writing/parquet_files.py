"""Parquet, with its types, its nesting and what its schema declares."""

import io
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from ledcore.files.sources import Upload
from ledcore.files.tables.table import Layout
from ledcore.files.writing.edits import NoRoom, TableEdit, nested_changes


def parquet_table(file: Upload) -> pa.Table:
    return parquet.ParquetFile(pa.BufferReader(file.data)).read()


def edited_parquet(file: Upload, layout: Layout, edit: TableEdit) -> Upload:
    table = parquet_table(file)
    changed = {column for cells in edit.cells.values() for column in cells} - {*edit.new_columns}
    for name in {layout.paths[column][0] for column in changed}:
        if (at := table.schema.get_field_index(name)) < 0:
            raise NoRoom
        table = table.set_column(at, table.field(at), _edited_column(table, name, layout, edit))
    rows = range(1, len(table) + 1)
    for name in edit.new_columns:
        table = table.append_column(name, pa.array([edit.cells.get(n, {}).get(name) for n in rows]))
    about = parquet.read_metadata(pa.BufferReader(file.data)).row_group(0).column(0)
    packing = about.compression.replace("UNCOMPRESSED", "NONE").replace("LZ4_RAW", "LZ4")
    kept = table.filter([edit.keeps(row) for row in rows])
    parquet.write_table(kept, output := io.BytesIO(), compression=packing)
    return Upload(file.name, output.getvalue())


def _edited_column(table: pa.Table, name: str, layout: Layout, edit: TableEdit) -> pa.Array:
    records = table.select([name]).to_pylist()
    changes = {row: nested_changes(records, row, layout, edit) for row in edit.cells}
    field = table.field(name)

    def inner(holder: Any, step: str | int) -> Any:
        if holder[step] is None:
            holder[step] = {}
        return holder[step]

    try:
        for row, cells in changes.items():
            for path, value in cells:
                reduce(inner, path[:-1], records[row - 1])[path[-1]] = value
        column = pa.array([record[name] for record in records], field.type)
    except (pa.ArrowException, KeyError) as error:
        raise NoRoom from error
    if column.type != field.type or (column.null_count and not field.nullable):
        raise NoRoom
    if pa.types.is_dictionary(column.type):  # its categories keep their order
        old = table[name].combine_chunks().dictionary
        categories = pa.concat_arrays([old, column.dictionary]).unique()
        places = pc.index_in(column.dictionary_decode(), categories).cast(column.type.index_type)
        return pa.DictionaryArray.from_arrays(places, categories, ordered=column.type.ordered)
    return column
