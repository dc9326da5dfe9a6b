"""New items for a model: one text, photo or row, or many in a file."""

import os
import re
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from ledcore.base.arrays import Floats, Matrix
from ledcore.base.errors import InputError
from ledcore.base.messages import as_message
from ledcore.base.progress import Monitor, silent
from ledcore.dataset import Dataset, Kind, Schema, told
from ledcore.features.featuriser import Featuriser, RawQuery
from ledcore.files import images
from ledcore.files.datasets.assembly import read_items
from ledcore.files.datasets.batches import Expected, fitted
from ledcore.files.datasets.folder_items import TEXT_SUFFIXES
from ledcore.files.datasets.table_items import UNUSED
from ledcore.files.sources import Source, noted_text, read_file
from ledcore.files.tables.reading import SUFFIXES

_NUMBER = r"-?\d+(\.\d+)?([eE][+-]?\d+)?"
_NUMBERS = re.compile(f"{_NUMBER}(, *{_NUMBER})+")


@dataclass(frozen=True, eq=False)
class Resolved:
    """A query as one row of counts, the row of the model's item that it is, and its vector."""

    counts: Matrix
    itself: int | None
    vector: Floats | None = None


def read_queries(
    argument: str, featuriser: Featuriser, schema: Schema, **reading: Any
) -> tuple[list[tuple[str, RawQuery]], Dataset | None]:
    """The named queries that a command's argument stands for, and the dataset that held them."""
    kind, path = featuriser.kind, Path(argument)
    if (kind == "histograms" or featuriser.feature == "vectors") and _NUMBERS.fullmatch(argument):
        return [(argument, list(map(float, argument.split(","))))], None
    if kind == "texts" and not _names_a_file(argument):
        return [(argument, argument)], None
    if not os.path.exists(argument):  # noqa: PTH110 - Path.exists raises on a long text
        raise InputError(f"There is no file {argument}, and the model compares {kind}.")
    suffix = None if path.is_dir() else path.suffix.lower()
    if suffix in images.SUFFIXES:
        if kind != "photos":
            raise InputError(f"{path.name} holds photos, but the model compares {kind}.")
        return [(path.name, path)], None
    is_plain_text = suffix is not None and (suffix in TEXT_SUFFIXES or not suffix[1:2].isalpha())
    if kind == "texts" and is_plain_text:
        data, chosen = read_file(path).data, reading.get("encoding")
        text, _, notes = noted_text(data, path.name, chosen, schema.code_page)
        return [(path.name, text)], replace(Dataset.from_texts([text]), notes=notes)

    dataset = read_batch(path, featuriser, schema, **reading)
    contents: Any = dataset.texts or dataset.photos
    if contents is None or featuriser.feature == "vectors":
        counts, vectors = count_batch(dataset, featuriser, silent, schema)
        contents = [(counts if vectors is None else vectors)[[row]] for row in range(len(dataset))]
    return list(zip(dataset.ids, contents, strict=True)), dataset


def read_batch(
    source: Source | pd.DataFrame, featuriser: Featuriser, schema: Schema, **reading: Any
) -> Dataset:
    """New items, read by the model's `schema`. `reading` are options of `read_dataset`."""
    return read_items(source, reading, expected=expected_by(featuriser, schema))


def read_with_warnings(
    source: Source | pd.DataFrame, featuriser: Featuriser, schema: Schema
) -> Dataset:
    """For a caller who never sees the batch. She matches results to a DataFrame by position."""
    batch = read_batch(source, featuriser, schema)
    if isinstance(source, pd.DataFrame) and len(batch) < len(source):
        left = batch.skipped[0]
        raise InputError(
            f"Cannot use {left.where} of the DataFrame. {as_message(left.reason).text}"
        )
    for note in told(batch):
        if as_message(note).place != UNUSED:  # a batch's further columns are no surprise
            warnings.warn(note, stacklevel=4)
    return batch


def named_rows(items: Any, featuriser: Featuriser, schema: Schema) -> pd.DataFrame | None:
    """pandas' rows as a DataFrame, if they name any of the model's bins or coordinates."""
    rows = items if isinstance(items, list | tuple) else [items]
    if isinstance(items, pd.DataFrame):
        names = items.columns
    elif rows and all(isinstance(row, pd.Series) for row in rows):
        names = rows[0].index
    else:
        return None
    wanted = set(map(str.casefold, expected_by(featuriser, schema).bins or schema.vector_names))
    # pandas numbers what has no names, so numbers count only if they are exactly the model's.
    is_named = any(isinstance(name, str) and name.casefold() in wanted for name in names)
    if not is_named and (not wanted or set(map(str, names)) != wanted):
        return None
    return items if isinstance(items, pd.DataFrame) else pd.DataFrame(rows).infer_objects()


def in_model_order(query: RawQuery, featuriser: Featuriser, schema: Schema) -> RawQuery:
    """A row with names is matched by them, as a batch is. Any other query is left as it is."""
    if (rows := named_rows(query, featuriser, schema)) is None:
        return query
    batch = read_with_warnings(rows, featuriser, schema)
    counts, vectors = count_batch(batch, featuriser, silent, schema)
    return counts if vectors is None else vectors


def is_batch_path(items: object, kind: Kind) -> bool:
    """Whether it is the path of many items. To a model of texts, a string is always a text."""
    if not isinstance(items, str | os.PathLike):
        return False
    is_table = os.fspath(items).lower().endswith(SUFFIXES)
    if kind == "texts" and isinstance(items, str):
        if is_table and os.path.isfile(items):  # noqa: PTH113 - Path.is_file raises on a long text
            raise InputError(f"A string is one text. To read that file, give Path({items!r}).")
        return False
    return kind != "photos" or is_table or Path(items).is_dir()


def count_batch(
    dataset: Dataset, featuriser: Featuriser, monitor: Monitor, schema: Schema
) -> tuple[Matrix, Floats | None]:
    """The items' counts over the model's bins, and their vectors if the model has such."""
    batch = fitted(dataset, expected_by(featuriser, schema))
    for note in batch.notes[len(dataset.notes) :]:  # it was not read as a batch, so no one has seen
        warnings.warn(note, stacklevel=2)
    if featuriser.kind == "histograms":
        return sparse.csr_array(batch.counts), None
    return featuriser.count_dataset(batch, monitor)


def expected_by(featuriser: Featuriser, schema: Schema) -> Expected:
    bins = list(featuriser.bin_names) if featuriser.kind == "histograms" else []
    return Expected(featuriser.kind, schema, bins, featuriser.feature == "vectors")


def _names_a_file(argument: str) -> bool:
    """A bare word is a text even if a folder has that name; `qurey.txt` is a missing file."""
    has_separator = "/" in argument or os.sep in argument  # Windows takes both
    if os.path.isfile(argument) or (has_separator and os.path.isdir(argument)):  # noqa: PTH112, PTH113
        return True
    suffixes = (*SUFFIXES, *TEXT_SUFFIXES, *images.SUFFIXES)
    return len(argument.split()) == 1 and argument.lower().endswith(suffixes)
