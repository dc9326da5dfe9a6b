"""What each column of a table is for: label, id, text, group, split or bin."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ledcore.base.arrays import Bools
from ledcore.base.errors import InputError
from ledcore.base.wording import quoted
from ledcore.dataset import Skipped
from ledcore.files.tables import names
from ledcore.files.tables.cells import matches, plain_numbers
from ledcore.files.tables.split_columns import split_columns
from ledcore.files.tables.table import SCALARS, Table

NO_COLUMN = ""
_PROSE_LENGTH = 20  # characters a cell, on average
_FILE_NAME = r"^(\S+|[^.]{1,80})\.[A-Za-z][a-zA-Z0-9]{1,3}$|^https?://\S+$"
_CODE = r"^[\w./\\:#-]*\d[\w./\\:#-]*$"
FEW_NUMBERS = 5  # columns of numbers that a table of texts may have on the side


@dataclass(frozen=True)
class Roles:
    """Column names; `NO_COLUMN` where the table has none for the role."""

    label: str = NO_COLUMN
    id: str = NO_COLUMN
    text: str = NO_COLUMN
    photo: str = NO_COLUMN
    split: str = NO_COLUMN
    group: str = NO_COLUMN
    bins: list[str] = field(default_factory=list)
    label_is_guessed: bool = False

    def unused(self, table: Table) -> list[str]:
        used = {self.label, self.id, self.text, self.photo, self.split, self.group, *self.bins}
        return [column for column in table.columns if column not in used]


def guess_roles(table: Table, chosen: Mapping[str, Any]) -> Roles:
    """Keep the columns in the options of `read_dataset`, and guess the others but for the group."""
    given = (chosen.get(f"{role}_column") for role in ("label", "id", "text", "group", "split"))
    label, id_, text, group, split = (name and table.find(name) for name in given)
    _check_label(label, id_, text, group, split)
    bins = set(table.counts.bin_names if table.counts else ())
    ignored = [table.find(name) for name in chosen.get("ignore_columns", ()) if name not in bins]
    taken = {label, id_, text, group, split, *ignored}
    asked = {table.match(name) for name in chosen.get("keep_columns", ()) if name not in bins}
    kept = {c for c in table.columns if c in asked and c not in taken}
    declared = {role: c for role, c in table.declared.items() if c not in taken | kept}
    label = declared.get("label_column") if label is None else label
    id_ = declared.get("id_column") if id_ is None else id_
    is_label_given = label is not None
    taken.update(kept, declared.values() if table.form != "rows" else (label, id_))

    def free(*kinds: str) -> list[str]:
        return table.of_kind(*kinds or SCALARS, among=(c for c in table.columns if c not in taken))

    has_label = bool(label or _named_label(table, free()))
    splits = split_columns(table, free(), has_label=has_label)
    split = _first(splits) if split is None else split
    taken.update(splits)
    if label is None:
        label = _named_label(table, free())
        taken.add(label)
    numbers = free("number")
    counters = [column for column in numbers if is_row_counter(table, column)]
    if not counters and _first_column_is_id(table, numbers):
        counters = table.columns[:1]
    taken.update(counters if id_ != NO_COLUMN else ())
    codes = [c for c in numbers if c not in taken and _is_code(table, c, numbers)]
    taken.update(codes if chosen.get("label_column") != NO_COLUMN and id_ != NO_COLUMN else ())
    photo = NO_COLUMN if text else _first(free("file"))
    if text is None and not photo and (table.form == "rows" or not table.counts):
        numbers = [*free("number"), *kept]
        if table.counts or chosen.get("values") == "vectors" or _has_vectors(table, numbers):
            text = _text_beside_vectors(table, free("text"))
        else:
            text = _guess_text(table, free("text"), len(numbers))
        taken.add(text)
    has_bins = not (text or photo or table.counts)
    if not is_label_given and not label:
        whole = [] if has_bins else [c for c in free("number") if table.is_whole(c)]
        classes = [c for c in codes if not has_bins or names.CLASS_WORDS & set(names.words(c))]
        label = _likely_label(table, free("text") + classes + whole)
        taken.add(label)
    if id_ is None:
        id_ = _guess_id(table, counters, [*free("text"), *filter(names.is_id_name, free("date"))])
        taken.add(id_)
    used = kept | set(free("number")) if has_bins or (kept and not table.counts) else set()
    return Roles(
        label=label or NO_COLUMN,
        id=id_,
        text=text or NO_COLUMN,
        photo=photo,
        split=split,
        group=group or NO_COLUMN,
        bins=[column for column in table.columns if column in used],
        label_is_guessed=not is_label_given and _is_doubtful(label),
    )


def guess_metadata_roles(table: Table, key: str, chosen: Mapping[str, Any]) -> Roles:
    """The label, group and split columns of a table that describes items named in `key`."""
    label, group, split = (
        table.match(chosen.get(f"{r}_column")) for r in ("label", "group", "split")
    )
    _check_label(label, group, split)
    taken = {key, label, group, split, *map(table.match, chosen.get("ignore_columns", ()))}
    free = [c for c in table.columns if c not in taken and table.kind(c) in ("text", "number")]
    splits = split_columns(table, free, has_label=bool(label or _named_label(table, free)))
    split = split if "split_column" in chosen else _first(splits)
    is_guessed = "label_column" not in chosen
    if is_guessed:
        free = [
            c for c in free if c not in splits and (table.kind(c) == "text" or table.is_whole(c))
        ]
        label = _first(_by_name(table, free, names.LABEL_NAMES)) or _likely_label(table, free)
    return Roles(
        label or NO_COLUMN,
        group=group or NO_COLUMN,
        split=split or NO_COLUMN,
        label_is_guessed=is_guessed and _is_doubtful(label),
    )


def _check_label(label: str | None, *others: str | None) -> None:
    if label and label in others:
        raise InputError(f"The column {quoted(label)} cannot be the label and have another role.")


def _is_doubtful(label: str | None) -> bool:
    return bool(label) and str(label).casefold() not in names.SURE_LABEL_NAMES


def id_column(table: Table) -> str:
    """The column that names the rows, if there is one."""
    counters = [column for column in table.columns if is_row_counter(table, column)]
    return _guess_id(table, counters, table.of_kind("text"))


def _first(columns: Iterable[str]) -> str:
    return next(iter(columns), NO_COLUMN)


def _by_name(table: Table, columns: list[str], hints: list[str]) -> list[str]:
    """The columns that have one of these names. A nested field goes by its own."""
    paths = table.layout.paths
    own = {column: paths.get(column, [column])[-1].casefold() for column in columns}
    named = [
        c for c in columns if own[c] in hints and (c.casefold() == own[c] or table.distinct(c) > 1)
    ]
    return sorted(named, key=lambda column: hints.index(own[column]))


def _mean_length(table: Table, column: str) -> float:
    return float(pc.mean(pc.binary_length(table.spelled(column))).as_py())


def _named_label(table: Table, columns: list[str]) -> str:
    """Among counts of words, "class" or "label" may be just a word; a column of text then wins."""
    named = _by_name(table, columns, names.LABEL_NAMES)
    if {"w", "x", "z"} <= set(map(str.casefold, columns)):  # counts of letters
        named = [column for column in named if column.casefold() != "y"]
    if texts := [column for column in named if table.kind(column) == "text"]:
        is_outranked = named[0].casefold() == "label" and len(columns) <= 2 * FEW_NUMBERS
        return named[0] if is_outranked else texts[0]
    edges = columns[:3] + columns[-2:]
    return _first(column for column in named if column in edges or len(columns) <= 20)


def _likely_label(table: Table, columns: list[str]) -> str:
    """The column whose values repeat most, short of being all the same, unless one is named so."""
    rows = len(table)

    def doubt(column: str) -> tuple[int, ...]:
        distinct, is_number = table.distinct(column), table.kind(column) == "number"
        is_unnamed = names.CLASS_WORDS.isdisjoint(names.words(column))
        is_varied, is_group = 2 * distinct > max(rows, 8), names.is_group_name(column)
        return distinct == 1, is_varied, is_unnamed, is_number, is_group, distinct

    most = rows - 1 if rows < 20 else 0.9 * rows
    return _first(sorted((c for c in columns if table.distinct(c) <= most), key=doubt))


def _shares_stem(column: str, numbers: list[str]) -> bool:
    """Whether it is one of a family, as `votes_no` is beside `votes_yes`."""
    stem = names.words(column)[:-1]
    return bool(stem) and any(c != column and names.words(c)[:-1] == stem for c in numbers)


def _is_code(table: Table, column: str, numbers: list[str]) -> bool:
    """Whether repeating whole numbers stand for a subject or a class, by their name and values."""
    if column not in table.columns[:5] + table.columns[-5:]:
        return False
    *stem, last = names.words(column) or [""]
    is_role = names.is_group_name(column) or last in ("label", "diagnosis", "outcome")
    is_numbering = bool(names.CLASS_WORDS & set(stem)) and last in ("index", "code", "no", "number")
    is_named = is_role or is_numbering or bool(stem and last == "id")
    is_apart = not column.isdecimal() and names.are_series([c for c in numbers[:51] if c != column])
    if not (is_named or is_apart) or not table.is_whole(column) or _shares_stem(column, numbers):
        return False
    if is_named and stem:
        return True
    # One word may also be a counted word. Codes come in runs or equally often, or stand out.
    values = table.numbers(column)
    sizes = np.unique(values, return_counts=True)[1]
    is_regular = np.count_nonzero(np.diff(values)) < len(sizes) or np.ptp(sizes) <= 1
    is_regular &= 2 * len(sizes) <= len(table)
    return bool(is_regular or is_apart) if is_named else bool(is_regular and len(sizes) >= 4)


def holds_ids(table: Table, column: str) -> bool:
    """Whether a column of text holds ids, codes or file names rather than words."""
    cells = table.trimmed(column)[:1000]
    if matches(cells, f"{_FILE_NAME}|{_CODE}").mean() >= 0.9:
        return True
    is_named = names.is_id_name(column) and column.casefold() not in ("name", "item")
    return is_named and bool(matches(cells, r"\s|[^\x00-\x7f]").mean() < 0.5)


def is_prose(table: Table, column: str) -> bool:
    return _mean_length(table, column) >= _PROSE_LENGTH and not holds_ids(table, column)


def _has_vectors(table: Table, numbers: list[str]) -> bool:
    sample = numbers[:: 1 + len(numbers) // 10] if len(numbers) > FEW_NUMBERS else []
    negative = [c for c in sample if matches(table.spelled(c)[:100], "^ *[-−]").any()]
    return 2 * max(len(negative), sum(map(names.is_vector_name, sample))) > len(sample)


def _text_beside_vectors(table: Table, texts: list[str]) -> str:
    named = [c for c in _by_name(table, texts, names.TEXT_NAMES) if not holds_ids(table, c)]
    prose = [c for c in texts if is_prose(table, c) and 2 * table.distinct(c) > len(table)]
    return _first(named + prose)


def _guess_text(table: Table, texts: list[str], numbers: int) -> str:
    named = _by_name(table, texts, names.TEXT_NAMES)
    if named and names.words(named[0])[-1] == "text":
        is_files = matches(table.trimmed(named[0])[:1000], _FILE_NAME).all()
        return NO_COLUMN if is_files else named[0]
    if numbers > FEW_NUMBERS:
        return NO_COLUMN
    worded = [column for column in texts if not holds_ids(table, column)]
    if named := [column for column in named if column in worded]:
        return named[0]
    varied = [column for column in worded if 2 * table.distinct(column) > len(table)]
    if len(worded) < len(texts):  # beside ids, a few repeated words are a class or a remark
        worded = [c for c in worded if c in varied or is_prose(table, c)]
    varied = [column for column in varied if not names.is_id_name(column)]
    longest = max(varied or worded, key=lambda c: _mean_length(table, c), default=NO_COLUMN)
    if not longest or numbers <= 1:
        return longest
    return longest if is_prose(table, longest) and not names.is_id_name(longest) else NO_COLUMN


def _guess_id(table: Table, counters: list[str], texts: list[str]) -> str:
    unique = [c for c in texts if table.distinct(c) == len(table) and _mean_length(table, c) < 200]
    named = [column for column in counters + texts if names.is_id_name(column)]
    return _first(
        _by_name(table, [c for c in named if "." not in c], ["id"])
        + [c for c in named if c in unique + counters]
        + unique
        + counters
    )


def is_row_counter(table: Table, column: str) -> bool:
    """Whether a column of numbers names or counts the rows, as its own name or lack of one says."""
    is_unnamed = column == "column 1" and table.layout.header_row > 0
    if table.kind(column) != "number" or not (is_unnamed or names.is_id_name(column)):
        return False
    values = plain_numbers(table.cells[column])
    if values is None:
        return column.casefold() == "id"
    if column.casefold() == "id" and column == table.columns[0]:
        return (values == 0).mean() <= 0.5  # or else it counts the word "id"
    if not table.is_whole(column) or table.distinct(column) < 0.9 * len(table):
        return False
    may_count = names.words(column)[-1:] in (["no"], ["nr"], ["number"])  # as in `votes_no`
    if may_count and np.ptp(values) >= 2 * len(table):
        numbers = table.of_kind("number")
        is_serial = (np.diff(values) > 0).all() and len(table) >= 10
        return bool(is_serial or (column == numbers[0] and not _shares_stem(column, numbers)))
    return True


def _first_column_is_id(table: Table, numbers: list[str]) -> bool:
    """Whether distinct whole numbers in the first column are ids, whatever it is called."""
    if len(numbers) < 3 or numbers[0] != table.columns[0] or len(table) < 3:
        return False
    values = plain_numbers(table.cells[numbers[0]])
    if values is None or (values % 1).any() or len(np.unique(values)) < len(table):
        return False
    steps, digits = np.diff(values), np.floor(np.log10(np.abs(values) + 0.5))
    return bool(
        numbers[1] != table.columns[1]  # the label stands between them and the counts
        or (len(table) >= 4 and (steps == 1).all())
        or (len(table) >= 10 and (steps > 0).all())
        or (len(table) >= 10 and digits.min() == digits.max() >= 4)
    )


def unreadable_rows(table: Table, columns: list[str], unreadable: Bools) -> list[Skipped]:
    """Say which cell spoils each row that has a True in `unreadable` (rows × columns)."""
    skipped = []
    for at in np.flatnonzero(unreadable.any(axis=1)).tolist():
        column = columns[unreadable[at].argmax()]
        cell = table.cell(column, at)
        fault = f"{quoted(cell)} is not a {'date' if table.kind(column) == 'date' else 'number'}"
        fault = fault if cell else "the cell is empty"
        skipped.append(
            Skipped(table.where(at), f"In column {quoted(column)}, {fault}. Correct it.")
        )
    return skipped
