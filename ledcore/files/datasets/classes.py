"""From labels as they are written to classes: spellings that mean the same, or mean no label."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from ledcore.base.arrays import Labels
from ledcore.base.errors import InputError
from ledcore.base.messages import Answer, Message
from ledcore.base.wording import counted, listed, quoted
from ledcore.dataset import UNLABELLED, Dataset, label_parts, origin_of, with_schema
from ledcore.files.tables import names

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]*|,00?)?([eE][+-]?[0-9]{1,2})?")
_VERDICT = re.compile(r"(?i)(accept|reject|ignor|skip)(e|ed|ped)?")
_MOST_NOTES = 5
_HOW_TO_LABEL = {
    "folder": "put each class in a subfolder, or add a table of labels",
    "arrays": "add an array called y, or a table of labels",
}


def with_classes(dataset: Dataset, chosen: Mapping[str, Any]) -> Dataset:
    """`dataset` with one spelling for each class, and with notes on its labels."""
    dataset = _without_rejected(dataset, chosen.get("review_column"))
    labels, notes = as_classes(
        dataset.labels, chosen.get("keep_labels", ()), chosen.get("missing_labels", ())
    )
    if dataset.schema.label_is_guessed:
        text = f"The labels are from the column {quoted(dataset.schema.label_column)}."
        notes.insert(0, Message(text, options=("label_column",)))
    elif not any(labels) and not dataset.schema.label_column:
        how = _HOW_TO_LABEL.get(origin_of(dataset).form)
        text = f"There are no labels. To give some, {how or 'choose their column, or add a table'}."
        notes.append(Message(text, options=("metadata",) if how else ("label_column", "metadata")))
    notes += class_notes(dataset.ids, labels)
    return replace(dataset, labels=labels, notes=dataset.notes + notes)


def as_classes(
    labels: Labels, kept: Collection[str] = (), missing: Collection[str] = ()
) -> tuple[Labels, list[str]]:
    """Each label's class, and what was done. Those in `kept` stay as they are written.

    >>> as_classes(np.array(["Cat", "cat", "cat", "NA", "dog"], object))[0].tolist()
    ['cat', 'cat', 'cat', '', 'dog']
    """
    sizes = Counter(labels.tolist())
    sizes.pop(UNLABELLED, None)
    found = [label for label in _meaning_none(list(sizes)) if label not in (*kept, *missing)]
    classes = dict.fromkeys([*found, *missing], UNLABELLED)
    notes: list[str] = []
    if found:
        items = counted(sum(sizes[label] for label in found), "item")
        undo = Answer(found, "Keep as a class" if len(found) == 1 else "Keep as classes")
        text = f"Read as no label: {listed(found)}, on {items}."
        notes.append(Message(text, options=("keep_labels",), choices=[undo]))

    free = [label for label in sizes if label not in classes and label not in kept]
    several = label_parts(free)
    if several:
        notes.append(
            f"Several labels in one cell: {counted(sum(map(sizes.__getitem__, several)), 'item')}, "
            f"such as {quoted(next(iter(several)))}. Each combination is one class, in any order."
        )
    merged = []
    for spellings in _alike(free, several):
        is_number = _NUMBER.fullmatch(spellings[0])
        spellings.sort(key=lambda each: (0 if is_number else -sizes[each], len(each), each))
        classes |= dict.fromkeys(spellings, spellings[0])
        merged += [] if spellings[0] in several else [spellings]
    if merged:
        text = "; ".join(listed(spellings, 4) for spellings in merged[:_MOST_NOTES])
        text = f"Read as one class: {text}{'; and more' * (len(merged) > _MOST_NOTES)}."
        undo = Answer([label for spellings in merged for label in spellings], "Keep them apart")
        notes.append(Message(text, options=("keep_labels",), choices=[undo]))
    if classes:
        labels = np.array([classes.get(label, label) for label in labels], dtype=object)
    return labels, notes


def _meaning_none(labels: list[str]) -> list[str]:
    """The labels that say that there is none, judged beside the others."""
    missing = list(filter(names.MISSING.fullmatch, labels))
    others = [label for label in labels if not names.MISSING.fullmatch(label)]
    numbers = sorted({_value(label) for label in others if _NUMBER.fullmatch(label)})
    # Beside 0, 1, 2, … scikit-learn's −1 is no label. In −1, 0, 1 it is the low end of a scale.
    is_range = len(numbers) > 3 and numbers == list(range(-1, len(numbers) - 1))
    if is_range and all(map(_NUMBER.fullmatch, others)):
        return [label for label in labels if label in missing or _value(label) < 0]
    has_marks = any(not re.search(r"\w", label) for label in others)  # as “-” has beside “+”
    has_codes = len(others) > 2 and all(re.fullmatch("[A-Z]{2}", label) for label in others)
    return [
        label
        for label in missing
        if not (has_marks and len(label) == 1)
        and not (has_codes and label == "NA")  # North America, or Namibia
    ]


def _alike(labels: list[str], several: Mapping[str, frozenset[str]]) -> list[list[str]]:
    """The labels that are the same number, the same words or the same list."""
    are_numbers = all(map(_NUMBER.fullmatch, labels))

    def meaning(label: str) -> Hashable:
        if label in several:
            return frozenset(map(_folded, several[label]))
        is_code = not are_numbers and re.match(r"0\d|\d+[eE]", label)  # 007 and 1e3 among words
        is_number = _NUMBER.fullmatch(label) and not is_code
        return _value(label) if is_number else _folded(label)

    spellings = defaultdict(list)
    for label in labels:
        spellings[meaning(label)].append(label)
    alike = [group for group in spellings.values() if group[1:]]
    # Case is the very point of the genotypes AA, Aa and aa, and of an alphabet's letters.
    cased = [group for group in alike if len(group[0]) <= 2 and group[0].isalpha()]
    is_cased = len(spellings) == 1 or len(cased) >= 10
    return [group for group in alike if not (is_cased and group in cased)]


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", "."))


def _folded(label: str) -> str:
    folded = unicodedata.normalize("NFKC", label).casefold()
    return " ".join(folded.replace("_", " ").split()).rstrip(".") or label


def _without_rejected(dataset: Dataset, column: str | None) -> Dataset:
    """Labelling tools keep the labels that were turned down, beside a column that says so."""
    if column is None and any(dataset.labels):
        for name, cells in dataset.columns.items():
            if not all(_VERDICT.fullmatch(cell) for cell in cells[:20] if cell):
                continue
            if {"accept", "reject"} <= {cell[:6].lower() for cell in cells}:
                raise InputError(
                    f"The column {quoted(name)} of {dataset.name} accepts or rejects each row. "
                    "Does it judge the labels, so that only the accepted ones count?",
                    place=f"column {quoted(name)}",
                    options=("review_column",),
                    choices=[Answer(name, "Use the accepted labels"), Answer("", "Use all labels")],
                )
    if not column:
        return dataset
    if column not in dataset.columns:
        text = f"{dataset.name} has no further column {quoted(column)}."
        raise InputError(text, options=("review_column",))
    is_accepted = [cell.lower().startswith("accept") for cell in dataset.columns[column]]
    dataset = with_schema(dataset, review_column=column)
    return replace(dataset, labels=np.where(is_accepted, dataset.labels, UNLABELLED))


def class_notes(ids: list[str], labels: Labels) -> list[str]:
    """Point out missing labels, lone members and repeated ids."""
    sizes = Counter(labels.tolist())
    missing = sizes.pop(UNLABELLED, 0)
    notes = []
    if missing and sizes:
        first = ids[labels.tolist().index(UNLABELLED)]
        notes.append(f"No label: {counted(missing, 'item')} (first: {quoted(first)}).")
    if len(sizes) == 1:
        notes.append(
            f"Every labelled item is in the class {listed(list(sizes))}. Learning from labels "
            "needs two: add a class, or check the label column or the folders."
        )
    elif lone := [label for label, size in sizes.items() if size == 1]:
        notes.append(f"Classes with one member, which no neighbour can vote for: {listed(lone)}.")
    if len(set(ids)) < len(ids):
        repeated = [name for name, count in Counter(ids).items() if count > 1]
        notes.append(f"Ids that several items share: {listed(repeated, 3)}.")
    return notes
