"""A dataset's own file, with other labels, fewer items or more columns, and no other change."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ledcore.base.errors import InputError
from ledcore.base.limits import MAX_CELLS, check_limit
from ledcore.base.wording import quoted
from ledcore.dataset import UNLABELLED, Dataset, as_name, origin_of
from ledcore.files.datasets.assembly import read_dataset
from ledcore.files.datasets.joins import BY_ID, vector_rows
from ledcore.files.datasets.opening import data_file
from ledcore.files.datasets.subjects import IN_IDS
from ledcore.files.sources import Upload, read_file
from ledcore.files.writing import item_files
from ledcore.files.writing.edits import Copied, NoRoom, TableEdit
from ledcore.files.writing.flat import FLAT_SUFFIXES, FlatTable
from ledcore.files.writing.table_files import TableFile, check_suffix, own_suffix, stem
from ledcore.files.writing.text_files import SourceText


def write_back(
    dataset: Dataset,
    *,
    labels: Mapping[int, str] | None = None,
    removed: Collection[int] = (),
    only: Collection[int] | None = None,
    added: pd.DataFrame | None = None,
    suffix: str = "",
    ending: str = "corrected",
) -> Upload:
    """The file that `dataset` was read from, with these changes. Items are named by their rows.

    Args:
        dataset: As it was read, before any corrections.
        labels: New labels, of any class. A file with no place for them gets a column.
        removed: The items to leave out. Titles and skipped rows stay.
        only: A selection: the header and these items alone, in the file's order.
        added: Columns to add, indexed by row. An item that it lacks gets empty cells.
        suffix: That of the wanted file: by default the file's own; ".csv", ".tsv" or ".xlsx" for
            its values. One that would not be true is refused with an `InputError`.
        ending: The word that the file's name gains, as in "tickets-corrected.csv".

    Returns:
        The file, or a ZIP where several change. Its `notes` say what differs beyond the changes.
    """
    gone = {*removed, *(() if only is None else set(range(len(dataset))) - set(only))}
    new = {r: label for r, label in (labels or {}).items() if label != dataset.labels[r]}
    new = {row: label for row, label in new.items() if row not in gone}
    change = _Change(dataset, new, gone, only is not None, added, suffix.lower())
    try:
        file = change.own_file()
    except NoRoom:
        file = change.listing()
    name = f"{stem(file.name).removesuffix(f'-{ending}')}-{ending}{own_suffix(file.name)}"
    return replace(file, name=name)


@dataclass(frozen=True)
class _Change:
    dataset: Dataset
    labels: dict[int, str]
    gone: set[int]
    is_selection: bool = False
    added: pd.DataFrame | None = None
    suffix: str = ""

    def own_file(self) -> Upload:
        dataset, origin = self.dataset, self.dataset.origin
        if origin is None or (self.added is not None and origin.form != "rows"):
            raise NoRoom
        items, beside = self, []
        if origin.metadata_rows and (self.labels or self.gone or self.added is None):
            if not self.gone and self.added is None and origin.form != "folder":
                return self._metadata()
            items, beside = replace(self, labels={}), [replace(self, suffix="")._metadata()]
        if self.gone and (vectors := origin.options.get("vectors")):
            beside.append(self._vectors(vectors))
        if origin.form != "folder" and not beside:
            return items._items_file()
        if self.suffix in FLAT_SUFFIXES:
            raise NoRoom
        check_suffix(dataset.name, self.suffix, [".zip", *FLAT_SUFFIXES])
        files: Iterable[Upload]
        if origin.form == "folder":
            gone = {origin.places[row] for row in self.gone} | {file.name for file in beside}
            files = item_files.moved_files(
                dataset, items.labels, gone, items_only=self.is_selection
            )
        else:
            files, beside = (), [replace(items, suffix="")._items_file(), *beside]
        notes = tuple(note for file in beside for note in file.notes)
        return Upload(f"{stem(dataset.name)}.zip", item_files.zipped(chain(files, beside)), notes)

    def listing(self) -> Upload:
        """One line an item, for data whose file has no place for the change."""
        dataset, origin = self.dataset, self.dataset.origin
        check_suffix(dataset.name, self.suffix, list(FLAT_SUFFIXES))
        frame = item_table(dataset)
        frame.iloc[list(self.labels), 1] = list(self.labels.values())
        numbers: Any = dataset.vectors if dataset.counts is None else dataset.counts
        notes: tuple[str, ...] = ()
        is_biom = origin is not None and origin.form == "biom"
        if self.added is not None:
            frame = frame if frame["label"].any() else frame.drop(columns="label")
        elif is_biom and not (self.suffix or self.is_selection):
            raise InputError(
                f"{dataset.name} cannot be written back without losing its taxonomy. The log of "
                "your decisions loses nothing. Or ask for the counts alone, as CSV or .xlsx."
            )
        elif numbers is not None and (self.suffix or origin is None or is_biom):
            check_limit(dataset.name, np.prod(numbers.shape), MAX_CELLS, "cells")
            dense = numbers.toarray() if sparse.issparse(numbers) else numbers
            frame = pd.concat([frame, pd.DataFrame(dense, columns=dataset.bin_names)], axis=1)
            notes = (_FROM_BIOM,) if is_biom else ()
        elif not self.suffix:
            notes = (_AS_LISTING,)
        table, rows = FlatTable.of_frame(frame), list(range(1, len(dataset) + 1))
        edit = self._with_added(self._without_gone(rows), rows, table.columns)
        suffix = self.suffix or ".csv"
        return Upload(stem(dataset.name) + suffix, table.written(edit, suffix), notes)

    def _items_file(self) -> Upload:
        origin = origin_of(self.dataset)
        is_frame = isinstance(origin.source, pd.DataFrame)
        source = origin.source if is_frame else data_file(origin.source)
        if origin.form in ("rows", "columns", "long"):
            file = TableFile(source, origin.layout)
            if origin.form == "rows":
                return self._rows(file, origin.places, self._without_gone(origin.places))
            edit = self._columns(file) if origin.form == "columns" else self._counts_by_row(file)
            return file.written(edit, self.suffix)
        if origin.form == "biom" or self.suffix in FLAT_SUFFIXES:
            raise NoRoom
        check_suffix(source.name, self.suffix, [own_suffix(source.name), *FLAT_SUFFIXES])
        places = origin.places if origin.form == "lines" else origin.positions
        donors, gone = self._donors(), {places[row] for row in self.gone}
        if not {*self.labels.values()} <= donors.keys():
            raise NoRoom
        copied = {places[row]: places[donors[label]] for row, label in self.labels.items()}
        if origin.form == "lines":
            text = SourceText(source, origin.layout.get("encoding"))
            return item_files.edited_lines(text, copied, gone)
        return item_files.edited_arrays(source, origin.size, copied, gone)

    def _rows(self, file: TableFile, rows: list[int], edit: TableEdit) -> Upload:
        """A table with a row for each item. Labels that its column cannot hold get a new one."""
        columns, column = file.layout.columns, self.dataset.schema.label_column
        if edit.only_rows is not None and file.layout.is_grid:
            edit.only_rows.update(range(1, file.layout.header_row + 1))

        # A label that its row rejects would be read as none, so the row gets an accepting cell too.
        review, donor = self.dataset.schema.review_column, next(iter(self._donors().values()), None)
        has_review = review in columns and donor is not None
        accepted = {review: Copied(rows[donor or 0], review)} if has_review else {}

        def written(cells: Mapping[int, Any], column: str, new: list[str]) -> Upload:
            own = {rows[row]: {column: cell} | accepted for row, cell in cells.items() if rows[row]}
            key = origin_of(self.dataset).metadata_key
            ids = self.dataset.ids
            lines = [{key: ids[row], column: cell} for row, cell in cells.items() if not rows[row]]
            whole = replace(edit, cells=own, new_columns=new, new_rows=lines)
            return file.written(self._with_added(whole, rows, columns), self.suffix)

        if column in columns or not self.labels:
            with suppress(NoRoom):
                return written(self._label_cells(lambda row: Copied(rows[row], column)), column, [])
        name = _free_name(column or "label", columns)
        labels = dict(enumerate(self.dataset.labels)) | self.labels
        result = written({row: label for row, label in labels.items() if label}, name, [name])
        note = f"The labels are in a new column, {quoted(name)}, as the old cannot hold yours."
        return replace(result, notes=(*result.notes, *[note] * bool(column)))

    def _columns(self, file: TableFile) -> TableEdit:
        """A table with a column for each item, and perhaps a row of labels."""
        origin, flat = origin_of(self.dataset), file.flat
        names = origin.places
        if not file.layout.header_row:  # the items are numbered, and stand last
            names = [flat.columns[at - origin.size] for at in origin.positions]
        edit = TableEdit(dropped_columns={names[row] for row in self.gone})
        if self.labels:
            label = self.dataset.schema.label_column
            rows = [n for n, row in enumerate(flat.rows, 1) if row and as_name(row[0]) == label]
            if not label or not rows:
                raise NoRoom
            cells = self._label_cells(lambda row: Copied(rows[0], names[row]))
            cells = cells if file.layout.is_grid else self.labels  # whose columns have a type each
            edit.cells[rows[0]] = {names[row]: cell for row, cell in cells.items()}
        return edit

    def _counts_by_row(self, file: TableFile) -> TableEdit:
        """A table with one count a row, where an item has many rows."""
        schema, names = self.dataset.schema, origin_of(self.dataset).places
        if self.labels and schema.label_column not in file.layout.columns:
            raise NoRoom
        rows: dict[str, list[int]] = {}
        for name, row in zip(
            file.table.text(schema.id_column), file.table.row_numbers, strict=True
        ):
            rows.setdefault(name, []).append(int(row))
        cells = self._label_cells(lambda item: Copied(rows[names[item]][0], schema.label_column))
        return TableEdit(
            {n: {schema.label_column: cell} for at, cell in cells.items() for n in rows[names[at]]},
            dropped_rows={row for item in self.gone for row in rows[names[item]]},
        )

    def _metadata(self) -> Upload:
        """An item that had no row there gets one. A row goes when no item is left that uses it."""
        origin = origin_of(self.dataset)
        rows, table = origin.metadata_rows or [], TableFile(origin.metadata, origin.metadata_layout)
        file = replace(self, added=None)._rows(table, rows, self._without_gone(rows))
        # A table from inside a folder keeps its path there.
        folder = "" if "metadata" in origin.options else PurePosixPath(origin.metadata.name).parent
        return replace(file, name=str(PurePosixPath(folder, file.name)))

    def _vectors(self, source: Any) -> Upload:
        """Vectors that are matched in order must lose the same items."""
        vectors = read_dataset(source, values="vectors")
        rows, how = vector_rows(self.dataset, vectors)
        if how == BY_ID:
            return read_file(source)
        return _Change(vectors, {}, {int(rows[row]) for row in self.gone})._items_file()

    def _donors(self) -> dict[str, int]:
        """The first item of each class."""
        pairs = reversed(list(enumerate(self.dataset.labels)))
        return {label: row for row, label in pairs if label != UNLABELLED}

    def _label_cells(self, cell_of: Any) -> dict[int, Any]:
        """A label is copied from an item that has it, so it keeps the file's spelling and type."""
        donors = self._donors()
        return {
            row: cell_of(donors[label]) if label in donors else label
            for row, label in self.labels.items()
        }

    def _without_gone(self, rows: list[int]) -> TableEdit:
        kept = {number for row, number in enumerate(rows) if row not in self.gone}
        if self.is_selection:
            return TableEdit(only_rows=kept)
        return TableEdit(dropped_rows=set(rows) - kept - {0})

    def _with_added(self, edit: TableEdit, rows: list[int], columns: Iterable[str]) -> TableEdit:
        if self.added is None:
            return edit
        names: list[str] = []
        for name in self.added:
            names.append(_free_name(str(name), [*columns, *edit.new_columns, *names]))
        cells = dict(edit.cells)
        for row, values in zip(self.added.index, FlatTable.of_frame(self.added).rows, strict=True):
            cells[rows[row]] = cells.get(rows[row], {}) | dict(zip(names, values, strict=True))
        return replace(edit, cells=cells, new_columns=[*edit.new_columns, *names])


_FROM_BIOM = "BIOM is not written, so this is a table with a row for each sample, and no taxonomy."
_AS_LISTING = (
    "Your file has no place for these labels, so this is a table of the items and their labels. "
    "Give it beside your file, as its metadata."
)


def item_table(dataset: Dataset) -> pd.DataFrame:
    """Each item's id, label, group, split and text, and the file's other columns."""
    schema = dataset.schema
    columns: dict[str, Any] = {"id": dataset.ids, "label": dataset.labels}
    split = None if dataset.is_test is None else np.where(dataset.is_test, "test", "train")
    own = [
        ("group" if schema.group_column in ("", IN_IDS) else schema.group_column, dataset.groups),
        (schema.split_column or "split", split),
        (schema.text_column or "text", dataset.texts),
    ]
    for name, cells in [*own, *dataset.columns.items()]:
        if cells is not None:
            columns[_free_name(name, columns)] = cells
    return pd.DataFrame(columns)


def _free_name(name: str, taken: Iterable[str]) -> str:
    used = {each.casefold() for each in taken}
    names = chain([name, f"{name} (new)"], (f"{name} (new {n})" for n in count(2)))
    return next(each for each in names if each.casefold() not in used)
