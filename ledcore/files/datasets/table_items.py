"""Histograms, texts, photos or vectors from a table with one row per item."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ledcore.base.arrays import Bools, Floats
from ledcore.base.errors import InputError
from ledcore.base.messages import Answer, Message
from ledcore.base.progress import Monitor, Step
from ledcore.base.wording import counted, listed, quoted
from ledcore.dataset import UNLABELLED, Dataset, Origin, Schema, Skipped, as_groups, with_schema
from ledcore.files.datasets.folder_items import read_photos
from ledcore.files.datasets.item_values import Values, finished, with_bin_labels, with_numbers
from ledcore.files.datasets.non_bins import non_bins, swamping_note
from ledcore.files.datasets.table_vectors import vector_columns
from ledcore.files.folders import Member
from ledcore.files.sources import Upload
from ledcore.files.tables import names
from ledcore.files.tables.roles import Roles, holds_ids, unreadable_rows
from ledcore.files.tables.split_columns import held_out
from ledcore.files.tables.table import SCALARS, Counts, Table

UNUSED = "the other columns"  # the place of the note about them


def table_dataset(
    table: Table, roles: Roles, chosen: Mapping[str, Any], monitor: Monitor
) -> Dataset:
    """The items of `table`. Without an id column, an item's id is its place among the rows."""
    items, keep = _bare_items(table, roles), np.ones(len(table), bool)
    values: Values | None = chosen.get("values")
    if roles.text:
        keep = ~table.is_blank(roles.text)
        reason = "Its text is empty. Fill it in or delete the row."
        items.skipped.extend(
            Skipped(table.where(at), reason) for at in np.flatnonzero(~keep).tolist()
        )
        items = replace(items, kind="texts", texts=table.text(roles.text))
    elif roles.photo:
        items, keep = _with_photos(items, table, roles, monitor)
    has_contents = bool(roles.text or roles.photo)

    usable = keep
    if table.counts and (has_contents or values == "vectors"):
        items, usable = with_numbers(items, table.counts.matrix, "vectors", table.where)
    elif table.counts:
        items, usable = _with_counts(items, table, table.counts, chosen)
    elif columns := vector_columns(table, roles, values):
        roles = replace(roles, bins=columns)
        matrix = np.transpose([table.numbers(column) for column in columns])
        if not values:
            text = f"The numbers in {counted(len(columns), 'column')} were read as vectors."
            undo = Answer("counts", "Do not use them" if has_contents else "Read them as counts")
            items.notes.append(Message(text, options=("values",), choices=[undo]))
        items = with_schema(items, vector_names=tuple(columns))
        items, usable = with_numbers(items, matrix, "vectors", table.where)
    elif len(roles.bins) > 1:
        items, usable = _with_counts(items, table, _counts(table, roles.bins, monitor), chosen)
    elif not has_contents:
        raise _nothing_to_compare(table)

    unused = roles.unused(table)
    others = {column: table.text(column) for column in table.of_kind(*SCALARS, among=unused)}
    passed_over = Message(f"Columns not used: {listed(unused)}.", place=UNUSED)
    notes = [*table.notes, *[passed_over] * bool(unused), *items.notes]
    return finished(replace(items, columns=others | items.columns, notes=notes), keep & usable)


def _bare_items(table: Table, roles: Roles) -> Dataset:
    """The items' ids, labels, groups and split."""
    ids = table.text(roles.id) if roles.id else list(map(str, range(1, len(table) + 1)))
    labels = table.text(roles.label) if roles.label else [UNLABELLED] * len(table)
    notes: list[str] = []
    is_number = roles.id and table.form == "rows" and table.kind(roles.id) == "number"
    if is_number and not names.is_id_name(roles.id):
        text = f"The numbers in the column {quoted(roles.id)} are used as ids."
        notes.append(Message(text, options=("id_column",)))
    origin = Origin(
        "lines" if table.layout.format == "lines" else table.form,
        table.row_numbers.tolist() if table.form == "rows" else table.text(table.columns[0]),
        list(range(len(table))),
        len(table),
        has_ids=bool(roles.id),
        layout=table.settled_options(),
    )
    schema = Schema(
        label_column=roles.label,
        id_column=roles.id,
        text_column=roles.text,
        group_column=roles.group,
        split_column=roles.split,
        vector_column=table.declared.get("vector_column", ""),
        label_is_guessed=roles.label_is_guessed,
    )
    return Dataset(
        table.name,
        "histograms",
        [name or f"item {place}" for place, name in enumerate(ids, 1)],
        np.array(labels, dtype=object),
        is_test=held_out(roles.split, table.text(roles.split)) if roles.split else None,
        skipped=list(table.skipped),
        notes=notes,
        groups=as_groups(table.text(roles.group)) if roles.group else None,
        origin=origin,
        schema=schema,
    )


def _nothing_to_compare(table: Table) -> InputError:
    if ids := [column for column in table.of_kind("text") if holds_ids(table, column)]:
        return InputError(
            f"{table.name} has no texts and no counts: the column {quoted(ids[0])} holds ids or "
            "file names. If it labels photos or texts, give those, with this table as their "
            "metadata. If the names are the texts, choose them as the text column.",
            options=("metadata", "text_column"),
        )
    return InputError(
        f"{table.name} needs a column of texts, or two or more columns of counts. It has "
        f"{listed(table.columns)}. Check the separator, the header row and the text column.",
        options=("separator", "header_row", "text_column"),
    )


def _with_photos(
    items: Dataset, table: Table, roles: Roles, monitor: Monitor
) -> tuple[Dataset, Bools]:
    def contents(file: Upload | None) -> bytes:
        if file is None:
            raise InputError("It has no photo. Add one or delete the row.")
        return file.data

    files, items = table.files(roles.photo), replace(items, kind="photos")
    members = [Member(table.where(at), 0, partial(contents, f)) for at, f in enumerate(files)]
    photos = read_photos(members, items, monitor)
    return replace(items, photos=photos), np.array([photo is not None for photo in photos])


def _counts(table: Table, bins: list[str], monitor: Monitor) -> Counts:
    """The columns as one matrix, with 0 for an empty cell and NaN for one that is no number."""
    counts = np.empty((len(table), len(bins)))
    blanks, first_blank = 0, ""
    for position, column in enumerate(bins):
        if position % (1 + len(bins) // 50) == 0:
            monitor(Step("Reading the counts", position / len(bins)))
        counts[:, position] = values = table.numbers(column)
        if np.isnan(values).any() and (blank := table.is_blank(column)).any():
            counts[blank, position] = 0
            blanks += int(blank.sum())
            row = table.where(int(blank.argmax()))
            first_blank = first_blank or f"{row}, column {quoted(column)}"
    if blanks:
        table.notes.append(f"Read as 0: {counted(blanks, 'empty cell')} (first: {first_blank}).")
    return Counts(counts, bins, {})


def _with_counts(
    items: Dataset, table: Table, counts: Counts, chosen: Mapping[str, Any]
) -> tuple[Dataset, Bools]:
    matrix, bins = counts.matrix, counts.bin_names
    is_in_columns = counts is not table.counts
    apart = _set_apart(table, bins) if is_in_columns else ()
    left_out, notes = non_bins(matrix, bins, chosen.get("keep_columns", ()), apart)
    if gone := {*left_out, *chosen.get("ignore_columns", ())}.intersection(bins):
        if isinstance(matrix, np.ndarray) and len(gone) <= 20:
            items.columns.update({b: _spelled(matrix[:, bins.index(b)]) for b in left_out})
        places = [at for at, name in enumerate(bins) if name not in gone]
        matrix, bins = matrix[:, places], [bins[at] for at in places]
    items.notes.extend(notes + swamping_note(matrix, bins))
    items = replace(items, bin_names=bins, bin_noun=counts.noun)
    items = with_bin_labels(items, counts.descriptions)
    values: Values | None = "counts" if is_in_columns else chosen.get("values")
    items, usable = with_numbers(items, matrix, values, table.where)
    if is_in_columns and not usable.all():  # the cell at fault tells more than that there is one
        spoiled = {entry.where: entry for entry in unreadable_rows(table, bins, np.isnan(matrix))}
        items = replace(items, skipped=[spoiled.get(each.where, each) for each in items.skipped])
    return items, usable


def _spelled(values: Floats) -> list[str]:
    return ["" if np.isnan(value) else f"{value:.15g}" for value in values.tolist()]


def _set_apart(table: Table, bins: list[str]) -> Collection[str]:
    """A few columns that a column of words sets apart from the long run of all the others."""
    is_text = np.array([table.kind(column) == "text" for column in table.columns])
    run_of = dict(zip(table.columns, is_text.cumsum().tolist(), strict=True))
    runs = np.array([run_of[name] for name in bins])
    apart = {bins[at] for at in np.flatnonzero(runs != np.bincount(runs).argmax())}
    return apart if len(apart) <= min(10, len(bins) // 5) else ()
