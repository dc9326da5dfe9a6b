"""The data of a model that has no schema, read again as it was when the model was trained."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ledcore.base.errors import InputError
from ledcore.base.messages import as_message
from ledcore.dataset import Dataset, subset
from ledcore.files.datasets.assembly import assembled, opened
from ledcore.files.sources import ENCODINGS, Source
from ledcore.files.tables.table import Table
from ledcore.model.previews import fingerprint, fingerprints
from ledcore.model.trained import TrainedModel

_MOST_COLUMNS = 50


def read_as_trained(
    source: Source,
    reading: Mapping[str, Any],
    model: TrainedModel,
    relabelled: Collection[str] = (),
    removed: Collection[str] = (),
) -> Dataset:
    """The items of `source` with the ids, bins, texts, labels and groups that `model` holds.

    `reading` has the corrections of that time. The items whose keys are in `relabelled` or
    `removed` are as in the file. Today's guesses count only where the model shows the same.
    """
    options = {"group_column": "", "review_column": "", **reading}
    if model.kind == "histograms":
        options |= {"values": "counts", "keep_columns": list(model.featuriser.bin_names)}
    elif model.kind == "vectors":
        options["values"] = "vectors"
    found: Dataset | None = None
    for dataset in _readings(source, options, model):
        is_spelled_alike = _is_spelled_alike(model, dataset)
        if not removed and len(dataset) == len(model.ids) and dataset.ids != model.ids:
            dataset = _with_ids_of(model, dataset)
        with suppress(InputError):  # vectors of another length
            if model.was_trained_on(dataset.corrected({}, removed)):
                found = dataset if is_spelled_alike or found is None else found
                if is_spelled_alike or dataset.photos:  # photos are too slow to read for names
                    break
    if found is None:
        raise InputError("Its file now reads differently, so train on it again.")
    return _with_labels_of(model, found, set(relabelled), set(removed))


def _readings(source: Source, options: dict[str, Any], model: TrainedModel) -> Iterator[Dataset]:
    """Today's guess, and then with each other encoding, text or id that may have been guessed."""
    mixed: Dataset | None = None  # of a folder, whose files may each have had another encoding
    for name in [None, *(ENCODINGS[:2] if model.kind == "photos" else ENCODINGS)]:
        encoding = {"encoding": name} if name else {}
        with suppress(InputError):
            found = opened(source, encoding | options)
            others: list[dict[str, str]] = [{}]
            if isinstance(found, Table):
                columns = found.columns[:_MOST_COLUMNS]
                ids = [c for c in columns if model.ids[0] in found.text(c)] or [""]
                texts = columns if model.kind == "texts" else [""]
                others += [{"id_column": id_, "text_column": text} for id_ in ids for text in texts]
            for roles in others:
                with suppress(InputError):
                    yield (dataset := assembled(source, found, encoding | roles | options))
                    if dataset.texts and not isinstance(found, Table):
                        mixed = _with_texts_of(model, mixed or dataset, dataset)
    if mixed:
        yield mixed


def _is_spelled_alike(model: TrainedModel, dataset: Dataset) -> bool:
    """Whether the dataset's names have all the letters beyond ASCII that the model's have."""
    bins = model.featuriser.bin_names if model.kind == "histograms" else []
    then = "".join([*model.ids, *model.labels, *bins]).casefold()
    now = "".join([*dataset.ids, *dataset.labels, *(dataset.bin_names or ())]).casefold()
    return all(map(str.isascii, set(then) - set(now)))


def _with_texts_of(model: TrainedModel, dataset: Dataset, other: Dataset) -> Dataset:
    """`dataset`, with those texts of the `other` reading that are the model's."""
    assert model.fingerprints is not None
    known = set(zip(model.ids, model.fingerprints.tolist(), strict=True))
    theirs = zip(other.ids, other.texts or (), strict=True)
    right = {id_: text for id_, text in theirs if (id_, fingerprint(text)) in known}
    texts = zip(dataset.ids, dataset.texts or (), strict=True)
    return replace(dataset, texts=[right.get(id_, text) for id_, text in texts])


def _with_ids_of(model: TrainedModel, dataset: Dataset) -> Dataset:
    """Names that are decoded otherwise may also sort otherwise, so contents tell the order."""
    if (own := fingerprints(dataset)) is not None and model.fingerprints is not None:
        ranks = np.argsort(np.argsort(model.fingerprints, kind="stable"))
        dataset = subset(dataset, np.argsort(own, kind="stable")[ranks])
    return replace(dataset, ids=list(model.ids))


def _with_labels_of(
    model: TrainedModel, dataset: Dataset, relabelled: set[str], removed: set[str]
) -> Dataset:
    """An item that was relabelled or removed gets the old spelling of its label in the file."""
    rows = [row for row, key in enumerate(dataset.keys) if key not in removed]
    known = {
        row: label
        for row, label in zip(rows, model.labels, strict=True)
        if dataset.keys[row] not in relabelled
    }
    spelling = {dataset.labels[row]: label for row, label in known.items()}
    labels = [known.get(row, spelling.get(own, own)) for row, own in enumerate(dataset.labels)]
    if labels == dataset.labels.tolist():
        return dataset
    notes = [note for note in dataset.notes if "keep_labels" not in as_message(note).options]
    return replace(dataset, labels=np.array(labels, object), notes=notes)
