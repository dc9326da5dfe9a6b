"""A change to a table, in terms that every format can carry out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ledcore.files.tables.table import Layout

Steps: TypeAlias = Sequence[str | int]  # keys and places, from a nested value to one within it
Change: TypeAlias = tuple[Steps, Any]


class NoRoom(Exception):
    """The file has no cell that could hold a label, such as a new class in a column of codes."""


@dataclass(frozen=True)
class Copied:
    """What another cell held before the edit, in its own type and spelling."""

    row: int
    column: str


@dataclass(frozen=True)
class TableEdit:
    """Rows have the reader's numbers, from 1, and columns its names."""

    cells: dict[int, dict[str, Any]] = field(default_factory=dict)  # values, or `Copied`
    new_columns: list[str] = field(default_factory=list)
    new_rows: list[dict[str, Any]] = field(default_factory=list)
    dropped_rows: set[int] = field(default_factory=set)
    dropped_columns: set[str] = field(default_factory=set)
    only_rows: set[int] | None = None  # of a selection, which leaves out all that is no item too

    def keeps(self, row: int) -> bool:
        return row not in self.dropped_rows and (self.only_rows is None or row in self.only_rows)

    def positions(self, columns: Sequence[str], first_new: int | None = None) -> dict[str, int]:
        """Where each of the file's `columns` and of the new ones stands, from 0."""
        new = enumerate(self.new_columns, len(columns) if first_new is None else first_new)
        return {name: at for at, name in [*enumerate(columns), *new]}


def nested_changes(records: list[Any], row: int, layout: Layout, edit: TableEdit) -> list[Change]:
    """Where in its record each changed cell of `row` lies, and what it is to hold."""
    changes: list[Change] = []
    for column, value in edit.cells[row].items():
        if column in edit.new_columns:
            changes.append(([column], value))
        else:
            keys = layout.paths[column]
            value = _typed_label(value, records, keys)
            changes.append((_found(records[row - 1], keys)[0], value))
    return changes


def _found(record: Any, keys: Sequence[str]) -> tuple[Steps, Any]:
    """The way to a nested cell, also through lists of one object, and its value."""
    path: list[str | int] = []
    for key in keys:
        if isinstance(record, list) and len(record) == 1:
            record, path = record[0], [*path, 0]
        if not isinstance(record, dict | None):
            raise NoRoom
        record, path = (record or {}).get(key), [*path, key]
    return path, record


def _typed_label(label: str | Copied, records: list[Any], keys: Sequence[str]) -> Any:
    """A label as a value of the type that its column has in a typed file."""
    if isinstance(label, Copied):
        return _found(records[label.row - 1], keys)[1]
    cells = (_found(record, keys)[1] for record in records)
    example = next((cell for cell in cells if cell not in (None, [])), "")
    if not label or isinstance(example, str):
        return label or None
    if isinstance(example, list) and isinstance(example[0], str):
        return [label]
    raise NoRoom
