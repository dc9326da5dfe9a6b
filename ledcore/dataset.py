"""A collection of items with their ids and labels, before any features are made."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Protocol, Self, TypeAlias

import msgspec
import numpy as np
from scipy import sparse

from ledcore.base import limits
from ledcore.base.arrays import Bools, Floats, Ints, Labels, Matrix
from ledcore.base.errors import InputError
from ledcore.base.messages import Message, as_message
from ledcore.base.wording import counted, quoted

Kind: TypeAlias = Literal["histograms", "texts", "photos", "vectors"]
Form: TypeAlias = Literal["rows", "columns", "long", "biom", "lines", "arrays", "folder"]
UNLABELLED = ""
_ONE_PER_ITEM = ("ids", "labels", "counts", "texts", "photos", "is_test", "groups", "vectors")


@dataclass(frozen=True)
class Skipped:
    """A row or file that was left out, and why."""

    where: str
    reason: str


class Findings(Protocol):
    """What every reader reports beside a dataset, a table, points or tracks."""

    @property
    def notes(self) -> list[str]: ...
    @property
    def skipped(self) -> list[Skipped]: ...


def told(findings: Findings) -> list[str]:
    """The notes, and one more on what was left out, for a caller who never sees the result."""
    notes = list(findings.notes)
    if skipped := findings.skipped:
        first = f"{skipped[0].where}: {as_message(skipped[0].reason).text}"
        notes.append(
            Message(f"Left out {counted(len(skipped), 'item')}, such as {first}", "warning")
        )
    return notes


class Schema(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How a dataset was read. A model keeps it, and reads each new batch the same way.

    A column is "" where there is none, so `Schema()` says that nothing is known.
    """

    label_column: str = ""
    id_column: str = ""
    text_column: str = ""
    group_column: str = ""
    split_column: str = ""
    review_column: str = ""  # it accepts or rejects each label
    vector_column: str = ""  # one column of lists
    vector_names: tuple[str, ...] = ()  # or one column for each number, in the vectors' order
    other_columns: tuple[str, ...] = ()  # those that are no part of an item
    lineages: dict[str, str] = {}  # of taxa, by the bins' ids
    label_is_guessed: bool = False  # neither chosen, nor declared by the file, nor named as labels
    code_page: str = ""  # the encoding of a table or of texts that were not Unicode


@dataclass(frozen=True, eq=False, repr=False)
class Origin:
    """Where a dataset was read from: enough to read it again, and to write its file back."""

    form: Form  # how the file holds its items
    places: list[Any]  # each item's row or line number, its path in a folder, or else its id
    positions: list[int]  # each item's place among the file's, those left out included
    size: int  # how many items the file has
    has_ids: bool = False  # False if the items were only numbered
    source: Any = None  # `read_dataset(source, **options)` gives the same dataset
    options: dict[str, Any] = field(default_factory=dict)
    metadata: Any = None  # the second table, if the labels come from one
    metadata_rows: list[int] | None = None  # each item's row number there, or 0
    # The table options that were used, guessed or chosen: with them, `read_table` guesses nothing.
    layout: dict[str, Any] = field(default_factory=dict)
    metadata_layout: dict[str, Any] = field(default_factory=dict)
    metadata_key: str = ""  # the second table's column of ids; "" if it was matched in order


@dataclass(frozen=True, eq=False)
class Dataset:
    """Items in file order. Make one with `read_dataset` or with a `from_…` method.

    Attributes:
        name: What messages call it.
        kind: "histograms", "texts", "photos" or "vectors".
        ids: One name per item.
        labels: An array of strings, with "" for an item that has no label.
        counts: The histograms, one row per item, dense or sparse.
        bin_names: The names of the columns of `counts`.
        texts: The texts.
        photos: The photos, as small upright JPEG or PNG copies.
        is_test: True for the test items, if the file has its own split.
        skipped: The rows or files that were left out, each with `where` and `reason`.
        notes: What the reader guessed or found doubtful.
        groups: Each item's subject, author or site. A split keeps a group on one side.
        vectors: Your own vectors, one row per item, alone or beside the texts or photos.
        columns: The file's other columns, by name, as text.
        bin_labels: Readable names for the bins, where `bin_names` are only ids.
        bin_noun: What one bin is: "taxon" in a count table that shows it, and else "bin".
        schema: How the file was read: the columns' roles and names, and the bins' lineages.
        origin: The file and the options that it was read with.

    >>> dataset = Dataset.from_texts(["a cat", "a bus"], ["animal", "vehicle"])
    >>> len(dataset), dataset.kind, dataset.ids
    (2, 'texts', ['1', '2'])
    """

    name: str
    kind: Kind
    ids: list[str]
    labels: Labels
    counts: Matrix | None = None
    bin_names: list[str] | None = None
    texts: list[str] | None = field(default=None, repr=False)
    photos: list[bytes] | None = field(default=None, repr=False)
    is_test: Bools | None = None
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    groups: Labels | None = None
    vectors: Floats | None = None
    columns: dict[str, list[str]] = field(default_factory=dict, repr=False)
    bin_labels: list[str] | None = None
    bin_noun: str = "bin"
    origin: Origin | None = field(default=None, repr=False)
    schema: Schema = field(default_factory=Schema, repr=False)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def keys(self) -> list[str]:
        """The ids, made distinct: the second item called "a" is "a (2)"."""
        return distinct_names(self.ids)

    def corrected(self, labels: Mapping[str, str], removed: Iterable[str] = ()) -> "Dataset":
        """Make a copy with other labels and without some items.

        Args:
            labels: New labels, by the items' `keys`.
            removed: The `keys` of the items to leave out.

        Returns:
            The corrected dataset. This one is unchanged.

        >>> Dataset.from_texts(["a", "b"], ["x", "x"]).corrected({"2": "y"}, ["1"]).labels.tolist()
        ['y']
        """
        gone = set(removed)
        new = [labels.get(key, label) for key, label in zip(self.keys, self.labels, strict=True)]
        dataset = replace(self, labels=np.array(new, dtype=object))
        kept = np.flatnonzero([key not in gone for key in self.keys])
        return subset(dataset, kept) if gone else dataset

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        labels: Iterable[Any] | None = None,
        *,
        ids: Iterable[Any] | None = None,
        groups: Iterable[Any] | None = None,
    ) -> Self:
        """Make a dataset of texts.

        Args:
            texts: One string per item.
            labels: One class per item, as text or a number. None, NaN or "" means no label.
            ids: One name per item. By default the items are numbered from 1.
            groups: Each item's subject, author or site.

        Returns:
            A dataset with every item, in the order given.

        >>> Dataset.from_texts(["a cat", "a bus", "a dog"], [1, 2.0, None]).labels.tolist()
        ['1', '2', '']
        """
        strings = _as_list(texts, "texts")
        for row, text in enumerate(strings, 1):
            if not isinstance(text, str):
                raise InputError(f"Text {row:,} is {quoted(text)}, not a string. Leave it out.")
        dataset = cls._of("texts", len(strings), labels, ids, groups)
        return replace(dataset, texts=list(map(str, strings)))

    @classmethod
    def from_counts(
        cls,
        counts: Matrix,
        labels: Iterable[Any] | None = None,
        *,
        ids: Iterable[Any] | None = None,
        groups: Iterable[Any] | None = None,
        bin_names: Iterable[Any] | None = None,
    ) -> Self:
        """Make a dataset of histograms.

        Args:
            counts: An array, a SciPy sparse matrix or a DataFrame, with one row per item and one
                column per bin. Counts are 0 or more, and no row is all 0.
            labels: One class per item, as text or a number. None, NaN or "" means no label.
            ids: One name per item. By default the items are numbered from 1.
            groups: Each item's subject, author or site.
            bin_names: One name per bin. By default a DataFrame's columns, or numbers from 0.

        Returns:
            A dataset with its own copy of the counts, in the order given.

        >>> Dataset.from_counts([[3, 0], [1, 2]], ["a", "b"], bin_names=["red", "blue"]).bin_names
        ['red', 'blue']
        """
        if bin_names is None:
            bin_names = getattr(counts, "columns", None)
        matrix = _as_matrix(counts, "counts")
        rows, bins = matrix.shape
        check_shape("The matrix", rows, bins)
        _refuse_rows((matrix < 0).sum(axis=1) > 0, "has a negative count. Counts are 0 or more.")
        _refuse_rows(matrix.sum(axis=1) == 0, "is all 0, so it has no histogram. Leave it out.")
        names = _as_names(range(bins) if bin_names is None else bin_names, bins, "bin names")
        if len(set(names)) < bins:
            raise InputError("Several bins have the same name. Give each its own.")
        dataset = cls._of("histograms", rows, labels, ids, groups)
        return replace(dataset, counts=matrix, bin_names=names)

    @classmethod
    def from_vectors(
        cls,
        vectors: Matrix,
        labels: Iterable[Any] | None = None,
        *,
        ids: Iterable[Any] | None = None,
        groups: Iterable[Any] | None = None,
        texts: Iterable[str] | None = None,
    ) -> Self:
        """Make a dataset of your own vectors, such as embeddings.

        Args:
            vectors: An array or a DataFrame with one row per item. No row is all 0.
            labels: One class per item, as text or a number. None, NaN or "" means no label.
            ids: One name per item. By default the items are numbered from 1.
            groups: Each item's subject, author or site.
            texts: The texts that the vectors describe, to be shown with the results.

        Returns:
            A dataset of the kind "vectors", or "texts" if they are given.

        >>> Dataset.from_vectors([[0.3, -1.2], [-0.5, 0.1]], ["a", "b"]).vectors.shape
        (2, 2)
        """
        matrix = _as_matrix(vectors.toarray() if sparse.issparse(vectors) else vectors, "vectors")
        _refuse_rows((np.abs(matrix) > np.finfo(np.float32).max).any(axis=1), "is too large.")
        matrix = matrix.astype(np.float32)
        _refuse_rows(~matrix.any(axis=1), "is all 0, so it has no direction. Leave it out.")
        dataset = cls._of("vectors", len(matrix), labels, ids, groups)
        if texts is not None:
            strings = _as_names(cls.from_texts(texts).texts or [], len(matrix), "texts")
            dataset = replace(dataset, name="texts", kind="texts", texts=strings)
        return replace(dataset, vectors=matrix)

    @classmethod
    def _of(cls, kind: Kind, size: int, labels: Any, ids: Any, groups: Any) -> Self:
        if not size:
            raise InputError(f"There are no {kind}. Give at least one.")
        names = _as_names(range(1, size + 1) if ids is None else ids, size, "ids")
        classes = [UNLABELLED] * size if labels is None else _as_names(labels, size, "labels")
        return cls(
            kind,
            kind,
            [name or f"item {row}" for row, name in enumerate(names, 1)],
            np.array(classes, dtype=object),
            groups=None if groups is None else as_groups(_as_names(groups, size, "groups")),
        )


def subset(dataset: Dataset, rows: Ints) -> Dataset:
    """`dataset` with only these rows, in this order."""

    def taken(values: Any) -> Any:
        if isinstance(values, list):
            return [values[row] for row in rows]
        return None if values is None else values[rows]

    fields = {name: taken(getattr(dataset, name)) for name in _ONE_PER_ITEM}
    fields["columns"] = {name: taken(cells) for name, cells in dataset.columns.items()}
    if origin := dataset.origin:
        per_item = ("places", "positions", "metadata_rows")
        fields["origin"] = replace(origin, **{key: taken(getattr(origin, key)) for key in per_item})
    return replace(dataset, **fields)


def with_schema(dataset: Dataset, **changes: Any) -> Dataset:
    return replace(dataset, schema=msgspec.structs.replace(dataset.schema, **changes))


def origin_of(dataset: Dataset) -> Origin:
    """The origin of a dataset that a reader made."""
    assert dataset.origin is not None
    return dataset.origin


def check_shape(name: str, items: int, bins: int) -> None:
    limits.check_limit(name, items, limits.MAX_ROWS, "rows")
    limits.check_limit(name, bins, limits.MAX_BINS, "bins", "Keep only the commonest.")


def distinct_names(names: Sequence[str]) -> list[str]:
    """Each name that was met before gets the first number that makes it distinct.

    >>> distinct_names(["a", "a", "a (2)"])
    ['a', 'a (3)', 'a (2)']
    """
    taken, uses, distinct = set(names), Counter[str](), []
    for name in names:
        uses[name] += 1
        while uses[name] > 1 and f"{name} ({uses[name]})" in taken:
            uses[name] += 1
        distinct.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return distinct


def label_parts(labels: Iterable[str]) -> dict[str, frozenset[str]]:
    """The labels that list several, with their parts. A comma may also belong to one name.

    >>> list(label_parts(["red", "blue, red", "Smith, J"]))
    ['blue, red']
    """
    distinct = dict.fromkeys(labels)
    for mark in "|;,":
        lists = {label: _listed_parts(label, mark) for label in distinct if mark in label}
        lists = {label: parts for label, parts in lists.items() if len(parts) > 1}
        first = {parts[0] for parts in lists.values()}
        later = {part for parts in lists.values() for part in parts[1:]}
        alone = {label.strip("[]'\" ") for label in distinct if label not in lists}
        is_decimal = all(re.fullmatch(r"\d+,\d+", label) for label in lists) and not first & later
        if first & later or ((first | later) & alone and not is_decimal):
            uses = Counter([*alone, *(part for parts in lists.values() for part in parts)])
            shared = {part for part, count in uses.items() if count > 1}
            return {label: frozenset(parts) for label, parts in lists.items() if shared & {*parts}}
    return {}


def _listed_parts(label: str, mark: str) -> list[str]:
    return [part for part in (part.strip("[]'\" ") for part in label.split(mark)) if part]


def as_groups(names: Sequence[str]) -> Labels:
    """An item with no group is a group of its own."""
    return np.array([name or f"(item {row})" for row, name in enumerate(names, 1)], dtype=object)


def as_name(value: object) -> str:
    """A label, id or group as text: 2.0 is "2", and a missing value is ""."""
    if isinstance(value, str):
        return value.strip()
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    return str(value).removesuffix(".0")


def _as_list(values: Iterable[Any], what: str) -> list[Any]:
    is_flat = getattr(values, "ndim", 1) == 1 and isinstance(values, Iterable)
    if not is_flat or isinstance(values, str | bytes | dict | set):
        raise InputError(f"The {what} must be a list, an array or one column of a DataFrame.")
    return list(values)


def _as_names(values: Iterable[Any], size: int, what: str) -> list[str]:
    names = list(map(as_name, _as_list(values, what)))
    if len(names) != size:
        raise InputError(f"There are {len(names):,} {what}, but {size:,} are needed.")
    return names


def _as_matrix(values: Matrix, what: str) -> Matrix:
    advice = f"The {what} must be numbers, with one row per item and at least two columns."
    try:
        if sparse.issparse(values):
            matrix = sparse.csr_array(values, dtype=np.float64, copy=True)
            matrix.sum_duplicates()
        else:
            matrix = np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(advice) from error
    if matrix.ndim != 2 or matrix.shape[1] < 2:
        raise InputError(advice)
    with np.errstate(all="ignore"):
        _refuse_rows(~np.isfinite(matrix.sum(axis=1)), "has a missing or infinite value.")
    return matrix


def _refuse_rows(is_faulty: Bools, fault: str) -> None:
    if is_faulty.any():
        row = int(is_faulty.argmax()) + 1
        raise InputError(f"Item {row:,} {fault}", place=f"row {row:,}")
