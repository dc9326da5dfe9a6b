"""Labels for new items, each with a confidence, its nearest labelled items and a novelty flag."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from ledcore.base.arrays import Floats, Ints, Labels, Matrix
from ledcore.base.errors import InputError
from ledcore.base.memo import memo_of
from ledcore.base.progress import Monitor, portion, silent
from ledcore.dataset import Dataset, Schema
from ledcore.features.featuriser import Featuriser, checked_counts
from ledcore.files.sources import Upload
from ledcore.files.writing.write_back import write_back
from ledcore.histograms.estimator import LED
from ledcore.model.depth import thinned
from ledcore.model.prediction.classifier import Classifier
from ledcore.model.prediction.novelty import Novelty
from ledcore.model.prediction.predictors import Features
from ledcore.model.queries import count_batch, is_batch_path, named_rows, read_with_warnings
from ledcore.model.splits import Split

_NEAREST = 3


class Model(Protocol):
    """What prediction needs of a `TrainedModel`."""

    name: str
    ids: list[str]
    labels: Labels
    featuriser: Featuriser
    led: LED
    split: Split
    schema: Schema
    units: Ints
    excerpts: list[str] | None
    depth: int

    def inputs(self) -> Features: ...
    def usable(self, rows: Ints, *, labelled: bool) -> Ints: ...


def fit_classifier(model: Model, rows: Ints, monitor: Monitor) -> Classifier:
    """On the model's own distance, and the labels of these rows."""
    known, labels, units = model.inputs()[rows], model.labels[rows], model.units[rows]
    return Classifier(known, labels, units, model.led.distance_, model.split.seed, monitor)


def can_predict(model: Model) -> bool:
    return len(set(model.labels[_known_rows(model)])) > 1


def predict_items(model: Model, items: Any, monitor: Monitor = silent) -> pd.DataFrame:
    """One row per item: see `TrainedModel.predict`."""
    _check_classes(model)
    is_path = is_batch_path(items, model.featuriser.kind)
    if (rows := named_rows(items, model.featuriser, model.schema)) is not None:
        items = rows
    if is_path or isinstance(items, pd.DataFrame):
        items = read_with_warnings(items, model.featuriser, model.schema)
    counts, vectors, texts = _counted(items, model, portion(monitor, 0, 0.2))
    predictor = _predictor(model, portion(monitor, 0.2, 0.8))
    table = predictor.predict(
        Features(thinned(counts, model.depth), vectors), portion(monitor, 0.8, 1)
    )
    if texts is not None:
        table["unfamiliar"] |= predictor.novelty.has_unknown_words(texts)
    return table.set_axis(pd.Index(items.ids, name="id")) if is_path else table


def predict_own(model: Model, row: int, monitor: Monitor = silent) -> pd.Series:
    """The same for one of the model's items, without using its label or those of its copies."""
    _check_classes(model)
    predictor = _predictor(model, portion(monitor, 0, 0.7))
    query = model.inputs()[np.array([row])]
    places = np.flatnonzero(predictor.rows == row)
    place = int(places[0]) if len(places) else None
    return predictor.predict(query, portion(monitor, 0.7, 1), place).iloc[0]


def with_predictions(dataset: Dataset, table: pd.DataFrame, suffix: str = "") -> Upload:
    """The file that `dataset` was read from, with the columns of `predict_items` added."""
    added = table[["predicted", "confidence", "unfamiliar"]].round(4)
    added["nearest"] = table["nearest"].str.join(" | ")
    return write_back(dataset, added=added, suffix=suffix, ending="predicted")


class _Predictor:
    """All that is fitted for one model. It holds no reference to the model, whose memo it is in."""

    def __init__(self, model: Model, monitor: Monitor) -> None:
        self.rows = rows = _known_rows(model)
        self._ids, self._labels = np.array(model.ids, object)[rows], model.labels[rows]
        self._classifier, known = fit_classifier(model, rows, monitor), model.inputs()[rows]
        self._index = model.led.distance_.index(known.counts)
        self.novelty = Novelty(known, self._classifier.folds, model.featuriser, model.excerpts)

    def predict(self, queries: Features, monitor: Monitor, own: int | None = None) -> pd.DataFrame:
        """`own` is the place among the known items of a single query that is one of them."""
        # With nothing to compare, the commonest class is the best guess.
        count, shares = (
            queries.counts.shape[0],
            pd.Series(self._labels).value_counts(normalize=True),
        )
        said, confidence = np.full(count, shares.index[0], object), np.full(count, shares.iloc[0])
        unfamiliar, nearest = np.ones(count, bool), [np.empty(0, int)] * count
        if len(rows := np.flatnonzero(queries.counts.sum(axis=1))):
            filled, k = queries[rows], min(_NEAREST, len(self.rows) - 1)
            itself = None if own is None else np.array([own])
            said[rows], confidence[rows] = self._classifier.predict(
                filled, portion(monitor, 0, 0.4), own
            )
            unfamiliar[rows] = self.novelty.is_far(filled, portion(monitor, 0.4, 0.7))
            _, found = self._index.nearest(
                filled.counts, k, exclude=itself, monitor=portion(monitor, 0.7, 1)
            )
            for row, places in zip(rows, found, strict=True):
                nearest[row] = places
        return pd.DataFrame(
            {
                "predicted": said,
                "confidence": confidence,
                "unfamiliar": unfamiliar,
                "nearest": [self._ids[places].tolist() for places in nearest],
                "nearest_labels": [self._labels[places].tolist() for places in nearest],
                "nearest_rows": [self.rows[places].tolist() for places in nearest],
            }
        )


def _predictor(model: Model, monitor: Monitor) -> _Predictor:
    return memo_of(model).get("predictor", (), lambda: _Predictor(model, monitor))


def _known_rows(model: Model) -> Ints:
    return model.usable(np.arange(len(model.ids)), labelled=True)


def _check_classes(model: Model) -> None:
    if not can_predict(model):
        raise InputError(
            f"The model of {model.name} cannot give labels, as it knows fewer than two classes. "
            "Train it on labelled items."
        )


def _counted(
    items: Any, model: Model, monitor: Monitor
) -> tuple[Matrix, Floats | None, list[str] | None]:
    """The items' counts, and their vectors and texts if they have them. None is skipped."""
    featuriser = model.featuriser
    if isinstance(items, Mapping) and not sparse.issparse(items):
        raise InputError("Items come as a list or a DataFrame. Make a DataFrame of this dict.")
    if isinstance(items, Dataset):
        counts, vectors = count_batch(items, featuriser, monitor, model.schema)
        return counts, vectors, items.texts
    contents: list[Any] = []
    if not sparse.issparse(items) and getattr(items, "ndim", 1) != 2:
        is_one = isinstance(items, str | bytes) or not isinstance(items, Iterable)
        items = [items] if is_one else list(items)
        contents = [featuriser.query_content(item) for item in items]
        if not items:
            raise InputError("There are no items to predict. Give at least one.")
        if None not in contents:
            items = contents
        elif any(content is not None for content in contents):
            number = contents.index(None) + 1
            raise InputError(f"Item {number:,} is not one of the {featuriser.kind}. Leave it out.")
        elif sparse.issparse(items[0]):
            items = sparse.vstack(items)
    vectors = featuriser.encode(items, monitor)
    if vectors is not None:
        counts = featuriser.transform(vectors)
    elif items is contents:
        counts = featuriser.transform(items, monitor)
    else:
        counts = checked_counts(items, len(featuriser.bin_names))
    return counts, vectors, items if items is contents and featuriser.kind == "texts" else None
