"""Which items come from one subject, author or site, as a column or a part of their ids shows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ledcore.base.arrays import Ints, Labels
from ledcore.base.messages import Answer, Message
from ledcore.base.wording import counted, quoted
from ledcore.dataset import UNLABELLED, Dataset, as_groups, origin_of, with_schema
from ledcore.files.datasets.classes import as_classes
from ledcore.files.tables import names
from ledcore.files.tables.cells import coded, matches

IN_IDS = "(a part of the ids)"  # stands for the group column
_MOST_COLUMNS = 200
_SUBJECT_WORD = "|".join(["p", "pt", "s", "sub", "m", *names.GROUP_NAMES])
_NAMED_PART = rf"(?i)(?:^|[\W_])(?P<part>(?:{_SUBJECT_WORD})[-_ ]?\d+)(?:\D|$)"
_OTHER_PARTS = (
    r"(?:^|/)(?P<part>[^/\d]*\d+)[^/\d][^/]*$",  # up to the first number: K3v2
    r"(?:^|/)(?P<part>[^/_. -]+)[_. -][^/]*$",  # the first word: ann_2
    r"^(?P<part>.+)[/_. -][^/_. -]+$",  # all but the last: 2538.17.4
    r"[_. -](?P<part>[^/_. -]+)$",  # the last: day2_ann
    r"^(?P<part>.+)/",  # a folder within the class
)


class _Candidate(NamedTuple):
    column: str
    cells: Callable[[], pa.Array]  # made only if needed, since ids are slow to take apart
    is_named: bool


def with_groups(dataset: Dataset, chosen: Mapping[str, Any]) -> Dataset:
    """`dataset` with the groups that were chosen, or else with any that it shows."""
    if dataset.groups is not None:
        return replace(dataset, groups=as_groups(_as_subjects(dataset.groups)))
    if "group_column" in chosen or len(dataset) < 8:
        return dataset
    classes = np.where(dataset.labels == UNLABELLED, -1, pd.factorize(dataset.labels)[0])
    column, best, most = "", None, None
    for candidate in _candidates(dataset):
        if most and most[:2] > (True, candidate.is_named):  # it could not do better
            continue
        found = candidate.cells()
        merit = _merit(_codes(found), classes, is_named=candidate.is_named)
        if merit and (most is None or merit > most):
            column, best, most = candidate.column, found, merit
    if best is None:
        return dataset
    values, codes = coded(best)
    cells = np.array(values.to_pylist(), object)[codes].tolist()  # a group's items share one string
    cells = cells if column == IN_IDS else _as_subjects(cells)
    row = next(row for row, cell in enumerate(cells) if cell)
    place = f"the column {quoted(column)}"
    if column == IN_IDS:
        place = f"the ids, as {quoted(cells[row])} in {quoted(dataset.ids[row])}"
    text = (
        f"There are {counted(len(set(cells) - {''}), 'group')}, such as patients or authors, in "
        f"{place}. Tests keep each group on one side, or the scores could be far too good."
    )
    note = Message(text, options=("group_column",), choices=[Answer("", "These are no groups")])
    columns = {name: cells for name, cells in dataset.columns.items() if name != column}
    dataset = replace(
        dataset, groups=as_groups(cells), columns=columns, notes=[*dataset.notes, note]
    )
    return with_schema(dataset, group_column=column)


def _as_subjects(cells: Sequence[str] | Labels) -> list[str]:
    """As with labels, Ann is ann, and NA is none."""
    return list(as_classes(np.array(cells, object))[0])


def _candidates(dataset: Dataset) -> Iterator[_Candidate]:
    for name, cells in list(dataset.columns.items())[:_MOST_COLUMNS]:
        is_named = names.is_group_name(name)
        # Finer classes and ratings fix the label too, but a model is meant to meet them again.
        if is_named or not (names.describes_class(name) or _holds_fractions(cells)):
            yield _Candidate(name, partial(pa.array, cells, pa.string()), is_named)
    if not origin_of(dataset).has_ids:
        return
    ids = pa.array(dataset.ids, pa.string())
    if len(pc.unique(ids)) < len(ids):
        yield _Candidate(IN_IDS, lambda: ids, names.is_group_name(dataset.schema.id_column))
    sample = ids.take(np.linspace(0, len(ids) - 1, 200, dtype=int))
    tried = [sample]
    for pattern in (_NAMED_PART, *_OTHER_PARTS):
        if len(pc.unique(seen := _parts(sample, pattern))) > 2 and seen not in tried:
            tried.append(seen)
            yield _Candidate(IN_IDS, partial(_parts, ids, pattern), pattern == _NAMED_PART)


def _holds_fractions(cells: list[str]) -> bool:
    return bool((pd.to_numeric(pd.Series(cells[:200]), errors="coerce") % 1 > 0).mean() > 0.2)


def _parts(ids: pa.Array, pattern: str) -> pa.Array:
    stems = pc.replace_substring_regex(ids, r"\.[A-Za-z]{2,4}$", "")
    return pc.extract_regex(stems, pattern).field("part").fill_null("")


def _codes(cells: pa.Array) -> Ints:
    """The cells as numbers, with −1 for a missing one."""
    values, codes = coded(cells)
    is_missing = matches(values, f"^(|{names.MISSING.pattern})$")
    return np.where(is_missing[codes], -1, codes)


def _merit(groups: Ints, classes: Ints, *, is_named: bool) -> tuple[bool, bool, int] | None:
    """How much the values look like groups, or None. Of two that do, the coarser is safer."""
    count = len(pd.unique(groups[groups >= 0]))
    if count == (groups >= 0).sum():
        return None
    known = (groups >= 0) & (classes >= 0)
    fixes_label = bool(known.any()) and _fixes_label(groups[known], classes[known], is_named)
    # A few batches that each hold every class leak nothing, and would leave little to test on.
    return (fixes_label, is_named, -count) if fixes_label or (is_named and count >= 5) else None


def _fixes_label(groups: Ints, classes: Ints, is_named: bool) -> bool:
    """Whether there are many more groups than classes, and most groups are of one class."""
    cells = groups * (classes.max() + 1) + classes
    count, n_classes, size = len(pd.unique(groups)), len(pd.unique(classes)), len(groups)
    if n_classes < 2 or count == size or count < (n_classes + 1 if is_named else 3 * n_classes):
        return False
    if not is_named and 3 * np.bincount(groups).max() > size:  # such as “none” for all controls
        return False
    # Of the pairs that share a group, how many more share a label than pairs do anyway?
    chance = _pairs(classes) / (size * (size - 1))
    excess = _pairs(cells) / _pairs(groups) - chance
    noise = np.sqrt(chance * (1 - chance) / (size - count))
    return bool(excess >= max(0.7 * (1 - chance), 0 if is_named else 2.5 * noise))


def _pairs(codes: Ints) -> int:
    sizes = np.bincount(pd.factorize(codes)[0])
    return int((sizes * (sizes - 1)).sum())
