"""What a second file adds to a dataset: labels and groups, names for its bins, or vectors."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ledcore.base.arrays import Ints
from ledcore.base.errors import InputError
from ledcore.base.messages import Answer, Message, as_message
from ledcore.base.wording import counted, listed, quoted
from ledcore.dataset import UNLABELLED, Dataset, as_groups, origin_of, with_schema
from ledcore.files.datasets.item_values import with_bin_labels
from ledcore.files.datasets.layouts import descriptions_in
from ledcore.files.tables import names
from ledcore.files.tables.roles import NO_COLUMN, guess_metadata_roles
from ledcore.files.tables.split_columns import held_out
from ledcore.files.tables.table import SCALARS, Table

BY_ID = "by id"
_KEY_COLUMNS = 100  # the ids are looked for among this many
_INDEX_NAMES = ("column 1", "unnamed: 0", "index", "row", "x", "#")  # as R and pandas number rows
_EXTENSION = re.compile(r"\.(?=\w*[a-z])\w{2,4}$")


def _loosely(name: str) -> str:
    """As R and spreadsheets respell ids: S-01 becomes S.01, 007 becomes 7, and 7 becomes X7."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", name.casefold()))


def _path_ending(parts: int) -> Callable[[str], str]:
    return lambda path: "/".join(re.split(r"[/\\]", path.casefold())[-parts:])


def _stem(path: str) -> str:
    return _loosely(_EXTENSION.sub("", _path_ending(1)(path)))


def _matching_rows(ids: Sequence[str], keys: Sequence[str]) -> Ints:
    """The position of each id among `keys`, or −1. A looser spelling must fit only one."""
    first = {key: at for at, key in reversed(list(enumerate(keys))) if key}
    rows = np.array([first.get(name, -1) for name in ids], dtype=np.int64)
    for respell in (_loosely, _path_ending(3), _path_ending(2), _path_ending(1), _stem):
        if rows.min(initial=0) >= 0:
            break
        taken = set(rows.tolist())
        free = [(respell(key), at) for key, at in first.items() if at not in taken]
        wanted = [(respell(ids[item]), item) for item in np.flatnonzero(rows < 0).tolist()]
        uses, found = Counter(name for name, _ in free + wanted), dict(free)
        for name, item in wanted:
            if uses[name] == 2 and name in found:
                rows[item] = found[name]
    return rows


def _key_columns(ids: Sequence[str], table: Table, name: str = "") -> list[tuple[str, Ints]]:
    """The columns that best fit `ids`, whose own is `name`, each with their rows in it.

    Numbers fit many a column, so its name counts before its cells.
    """
    own, enough = table.match(name), min(len(ids), len(table)) / 2

    def doubt(column: str) -> int:
        is_index = column.casefold() in _INDEX_NAMES
        return 0 if column == own else 3 if is_index else 1 if names.is_id_name(column) else 2

    best, most, least_doubt = [(table.columns[0], np.full(len(ids), -1))], 0, 0
    for column in sorted(table.columns[:_KEY_COLUMNS], key=doubt):
        if most > enough and doubt(column) > least_doubt:
            break
        if table.kind(column) in SCALARS and table.distinct(column) >= most:
            rows = _matching_rows(ids, table.text(column))
            if (found := len(np.unique(rows[rows >= 0]))) > most:
                best, most, least_doubt = [(column, rows)], found, doubt(column)
            elif found == most > enough and not np.array_equal(rows, best[0][1]):
                best.append((column, rows))
    return best


def joining_column(table: Table, about: Table) -> str | None:
    """The column that names the items as the metadata does."""
    first = [c for c in table.columns[:10] if c.casefold() not in _INDEX_NAMES]
    shared = [column for column in first if about.match(column)]
    named = [column for column in first if column in table.columns[:5] and names.is_id_name(column)]
    texts = table.of_kind("text", among=table.columns[1:])
    columns = dict.fromkeys(shared + named + table.columns[:1] + texts[:10])
    distinct = [column for column in columns if table.distinct(column) > 0.9 * len(table)]
    return next((c for c in distinct if share_found(table.text(c), about) > 0.5), None)


def share_found(ids: Sequence[str], table: Table) -> float:
    """How many of `ids` the table names, as a share of as many as it could."""
    return float((_key_columns(ids, table)[0][1] >= 0).sum() / max(1, min(len(ids), len(table))))


def with_metadata(
    dataset: Dataset, table: Table, source: Any, chosen: Mapping[str, Any]
) -> Dataset:
    """Take the labels, groups, split and other columns from `table`, joined by id."""
    key, rows, notes = _joined_rows(dataset, table, chosen.get("id_column"))

    def column(name: str) -> list[str]:
        cells = [*table.text(name), ""]  # row −1 is the blank
        return [cells[row] for row in rows]

    roles = guess_metadata_roles(table, key, chosen)
    label, schema = roles.label, dataset.schema
    has_own = len(set(dataset.labels) - {UNLABELLED}) > 1
    if has_own and not chosen.get("label_column"):
        is_named = label.casefold() in names.LABEL_NAMES
        if is_named and "metadata" not in chosen:  # the table was only found beside the classes
            text = f"The labels are the folders, not the column {quoted(label)} of {table.name}."
            undo = Answer(label, "Use the column")
            notes.append(Message(text, options=("label_column",), choices=[undo]))
        label = label if is_named and "metadata" in chosen else NO_COLUMN
    ignored = map(table.match, chosen.get("ignore_columns", ()))
    used = {key, label, roles.group, roles.split, *ignored}
    others = [name for name in table.of_kind(*SCALARS) if name not in used]
    columns = dataset.columns | {name: column(name) for name in others}
    if label:
        if has_own:
            columns.setdefault(schema.label_column or "folder", dataset.labels.tolist())
        origin = replace(
            origin_of(dataset),
            metadata=source,
            metadata_rows=np.where(rows < 0, 0, table.row_numbers[rows]).tolist(),
            metadata_layout=table.settled_options(),
            metadata_key=key,
        )
        dataset = replace(dataset, labels=np.array(column(label), dtype=object), origin=origin)
        dataset = with_schema(dataset, label_column=label, label_is_guessed=roles.label_is_guessed)
    if roles.group:
        dataset = replace(dataset, groups=as_groups(column(roles.group)))
        dataset = with_schema(dataset, group_column=roles.group)
    if roles.split:
        dataset = replace(dataset, is_test=held_out(roles.split, column(roles.split)))
        dataset = with_schema(dataset, split_column=roles.split)
    skipped = [replace(entry, where=f"{entry.where} of {table.name}") for entry in table.skipped]
    return replace(
        dataset,
        columns=columns,
        notes=dataset.notes + _notes_on(table) + notes,
        skipped=dataset.skipped + skipped,
    )


def _notes_on(table: Table) -> list[str]:
    """Its reader's notes, without the options, which apply to the first file."""
    messages = map(as_message, table.notes)
    return [Message(f"{table.name}: {note.text}", note.kind) for note in messages]


def _joined_rows(
    dataset: Dataset, table: Table, chosen_key: str | None
) -> tuple[str, Ints, list[str]]:
    origin = origin_of(dataset)
    fitting = _key_columns(dataset.ids, table, table.match(chosen_key) or dataset.schema.id_column)
    if fitting[1:] and origin.has_ids:
        columns = [column for column, _ in fitting]
        raise InputError(
            f"The ids of {dataset.name} fit the columns {listed(columns)} of {table.name} equally "
            "well, but in different rows. Which column holds them?",
            options=("id_column",),
            choices=[Answer(column, column) for column in columns[:4]],
        )
    key, rows = fitting[0]
    keys = table.text(key)
    if not origin.has_ids and not (names.is_id_name(key) and "0" not in keys and rows.min() >= 0):
        rows = _in_order(dataset, len(table), table.name, "metadata")
        return NO_COLUMN, rows, [f"The rows of {table.name} were matched to the items in order."]
    if rows.max() < 0:
        raise InputError(
            f"{table.name} names no item of {dataset.name}. The items are "
            f"{listed(dataset.ids, 3)}, and its first column has {listed(keys, 3)}. "
            "Check the ids, and whether the items are in rows or columns.",
            options=("id_column", "transpose"),
        )
    used = {keys[row] for row in rows if row >= 0}
    _refuse_contradictions(table, keys, used)
    notes: list[str] = []
    if lacking := [name for name, row in zip(dataset.ids, rows, strict=True) if row < 0]:
        text = (
            f"{table.name} has no row for {counted(len(lacking), 'item')}: {listed(lacking, 20)}."
        )
        notes.append(Message(text, "warning", options=("metadata",)))
    if spare := [name for name in keys if name not in used]:
        notes.append(
            f"No item matches {counted(len(spare), 'row')} of {table.name}: {listed(spare, 20)}."
        )
    return key, rows, notes


def _refuse_contradictions(table: Table, keys: list[str], used: set[str]) -> None:
    first: dict[str, int] = {}
    for at, key in enumerate(keys):
        earlier = first.setdefault(key, at)
        is_repeat = at != earlier and key in used
        if is_repeat and any(table.cell(c, at) != table.cell(c, earlier) for c in table.columns):
            raise InputError(
                f"{table.name} describes {quoted(key)} twice, in {table.where(earlier)} and "
                f"{table.where(at)}. Keep one.",
                place=table.where(at),
            )


def _in_order(dataset: Dataset, size: int, name: str, option: str) -> Ints:
    """Rows in a file without ids, which may also have rows for the items that were left out."""
    origin = origin_of(dataset)
    if size == origin.size:
        return np.array(origin.positions)
    if size != len(dataset):
        raise InputError(
            f"{name} has {counted(size, 'row')}, but {dataset.name} has {origin.size:,}. "
            "Give one row per item, in the same order, or give both files ids.",
            options=(option,),
        )
    return np.arange(size)


def vector_rows(dataset: Dataset, other: Dataset) -> tuple[Ints, str]:
    """Each item's row among the vectors of `other`, or −1, and how they were matched."""
    theirs = origin_of(other)
    if theirs.has_ids and origin_of(dataset).has_ids:
        return _matching_rows(dataset.ids, other.ids), BY_ID
    kept = np.full(theirs.size, -1)
    kept[theirs.positions] = np.arange(len(other))
    how = "in the order of their paths" if origin_of(dataset).form == "folder" else "in order"
    return kept[_in_order(dataset, theirs.size, other.name, "vectors")], how


def with_vectors(dataset: Dataset, other: Dataset) -> Dataset:
    """Put the vectors of `other` beside the texts or photos that they describe."""
    if dataset.kind not in ("texts", "photos") or other.vectors is None:
        text = (
            f"{other.name} must hold vectors, and {dataset.name} the texts or photos they describe."
        )
        raise InputError(text, options=("vectors",))
    rows, how = vector_rows(dataset, other)
    if lacking := [name for name, row in zip(dataset.ids, rows, strict=True) if row < 0]:
        text = f"{other.name} has no usable vector for {listed(lacking)}. Each item needs one."
        raise InputError(text, options=("vectors",))
    note = f"The vectors of {other.name} were matched to the {dataset.kind} {how}."
    dataset = with_schema(dataset, vector_names=other.schema.vector_names)
    return replace(dataset, vectors=other.vectors[rows], notes=[*dataset.notes, note])


def with_bin_names(dataset: Dataset, table: Table) -> Dataset:
    """Name the bins from a table of ids and names, a taxonomy, or a list in the bins' order."""
    bins = dataset.bin_names
    if bins is None:
        raise InputError(f"{dataset.name} has no bins to name.", options=("bin_names",))
    if table.counts:
        found = table.counts.descriptions
    elif len(table.columns) == 1:
        spelled = [*(table.heads or [[]])[0], *table.text(table.columns[0])][-len(bins) :]
        is_whole = len(spelled) == len(bins) >= len(table)
        found = dict(zip(bins, spelled, strict=True)) if is_whole else {}
    else:
        key, rows = _key_columns(bins, table)[0]
        about = [c for c in table.columns if c != key and table.kind(c) == "text"]
        spelled = descriptions_in(table, about)
        found = {
            name: spelled[row] for name, row in zip(bins, rows, strict=True) if row >= 0 and spelled
        }
        if about and key in bins:  # the first row was no header
            found[key] = about[0]
    unnamed = [name for name in bins if name not in found]
    if len(unnamed) == len(bins):
        raise InputError(
            f"{table.name} names no bin of {dataset.name}. It needs a column of ids such as "
            f"{quoted(bins[0])} and a column of names, or one name per bin.",
            options=("bin_names",),
        )
    note = f"{table.name} does not name {counted(len(unnamed), 'bin')}: {listed(unnamed, 3)}."
    guessed = [each for each in table.notes if "encoding" in as_message(each).options]
    notes = dataset.notes + _notes_on(replace(table, notes=guessed)) + [note] * bool(unnamed)
    return replace(with_bin_labels(dataset, found), notes=notes)
