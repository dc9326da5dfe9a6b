"""From a dataset to a model that can be searched, saved and judged."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from inspect import signature
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from ledcore.base.arrays import Floats, Ints, Matrix
from ledcore.base.errors import InputError
from ledcore.base.memo import memo_of
from ledcore.base.messages import as_message
from ledcore.base.progress import Monitor, portion, silent
from ledcore.dataset import UNLABELLED, Dataset, told
from ledcore.features.extraction import chosen_feature, featurise
from ledcore.features.featuriser import Featuriser
from ledcore.features.settings import FeatureSettings
from ledcore.features.tokens import dataset_tokens
from ledcore.files.datasets.assembly import read_dataset
from ledcore.files.datasets.links import read_links
from ledcore.files.newick import read_tree
from ledcore.files.sources import File, Upload
from ledcore.files.tables.reading import TableOptions
from ledcore.histograms.estimator import LED
from ledcore.histograms.rows import compact_rows
from ledcore.model import previews
from ledcore.model.copies.rounding import first_alike
from ledcore.model.depth import common_depth, thinned
from ledcore.model.distances.known_methods import METHODS, SCORED, standard_methods, tree_obstacle
from ledcore.model.distances.method import UserTree
from ledcore.model.notes import dependence_notes, training_notes
from ledcore.model.scoring import score
from ledcore.model.splits import (
    Split,
    check_classes,
    class_split,
    file_split,
    stratified_split,
    units,
)
from ledcore.model.train_settings import TrainSettings
from ledcore.model.trained import TrainedModel, check_monitor

Data: TypeAlias = Dataset | pd.DataFrame | File


def train(
    dataset: Data,
    *,
    features: FeatureSettings | None = None,
    led: LED | None = None,
    rivals: Iterable[str] = (),
    hold_out: float = 1 / 3,
    own_split: bool = False,
    use_labels: bool = True,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    tree: File | None = None,
    equal_depth: bool = True,
    seed: int = 0,
    monitor: Monitor = silent,
    **reading: Any,
) -> TrainedModel:
    """Fit a copy of `led` on part of a dataset, and score it on the rest beside other distances.

    Args:
        dataset: a DataFrame, the path of a file or folder, or a `Dataset`.
        features: how texts and photos become histograms.
        led: an `LED` with the settings to use. It is left as it is.
        rivals: further methods to score, such as `"forest"` and `"itml"`.
        hold_out: the share of each class that is kept for the test. The members of a group
            stay on one side, and so do copies.
        own_split: use the file's train and test parts instead.
        use_labels: if false, LED learns from which bins occur together, as it does without labels.
        must_link, cannot_link: (m, 2) row numbers of items that are alike and unlike. LED learns
            from them in place of labels. Labels, where there are some, still serve for the test.
        tree: a Newick file over the bins, which gives LED's chain its shape. The scores then
            include LED on a learned tree, and both UniFracs.
        equal_depth: where a table's totals differ between its classes, thin every item's counts
            to one total.
        seed: fixes the split, the visual words, the solver and the rivals.
        monitor: called with each step of the work, which it cancels by raising.
        reading: for a DataFrame or a path, arguments of `read_dataset` such as `label_column`.

    Returns:
        The model, with its scores in `.report`.

    >>> from ledcore import Dataset
    >>> counts = [[5, 1, 0], [4, 2, 0], [6, 0, 1], [0, 1, 5], [0, 2, 4], [1, 0, 6]]
    >>> model = train(Dataset.from_counts(counts, list("aaabbb")), led=LED(n_neighbors=1))
    >>> model.report.accuracy["led"]
    1.0
    """
    settings = TrainSettings.of(
        features=features,
        led=led,
        rivals=rivals,
        hold_out=hold_out,
        own_split=own_split,
        use_labels=use_labels,
        must_link=must_link,
        cannot_link=cannot_link,
        tree=tree,
        equal_depth=equal_depth,
        seed=seed,
    )
    items, notes = as_dataset(dataset, reading, monitor)
    model = Trainer(items, settings).train(monitor)
    model.notes[:0] = notes
    return model


def as_dataset(data: Data, reading: dict[str, Any], monitor: Monitor) -> tuple[Dataset, list[str]]:
    """The dataset and, if it was read just now, what its reader would otherwise never hear."""
    check_monitor(monitor)
    known = {*signature(read_dataset).parameters, *TableOptions.__annotations__}
    if unknown := sorted(reading.keys() - known):
        raise InputError(f"{unknown[0]} is an argument neither of this nor of read_dataset.")
    if isinstance(data, Dataset):
        if reading:
            raise InputError(f"{min(reading)} is for a DataFrame or a path, not for a Dataset.")
        return data, []
    if not isinstance(data, pd.DataFrame | str | os.PathLike | Upload):
        raise InputError(
            f"The data must be a DataFrame, a path or a Dataset, not {type(data).__name__}. "
            "Dataset.from_texts, from_counts and from_vectors take lists and arrays."
        )
    dataset = read_dataset(data, **reading, monitor=portion(monitor, 0, 0))
    return dataset, told(dataset)


class Trainer:
    """Learns from a dataset as the settings say, and scores `methods`, on any split of it."""

    def __init__(self, dataset: Dataset, settings: TrainSettings) -> None:
        self.dataset, self.settings = dataset, settings
        self.features = settings.features_used
        self.pairs = _pairs(settings, dataset)
        has_labels = any(dataset.labels != UNLABELLED)
        self.use_labels = settings.use_labels and not self.pairs and has_labels
        if self.use_labels:
            check_classes(dataset)
        self.tree = None if settings.tree is None else read_tree(settings.tree)
        asked = settings.rivals
        self.rivals = [method for method in asked if METHODS[method].fit]
        if self.rivals and len(set(dataset.labels) - {UNLABELLED}) < 2:
            name = METHODS[self.rivals[0]].name
            raise InputError(f"{name} needs two classes, which {dataset.name} lacks.")
        # Where LED may not use the labels, a rival that does is scored on request only.
        self.methods = [
            method
            for method in standard_methods(dataset.kind, asked, has_tree=self.tree is not None)
            if self.use_labels or method in asked or not METHODS[method].fit
        ] + ["length" if dataset.texts else "total", "predict"]
        is_levelled = settings.equal_depth and dataset.counts is not None
        self.depth = common_depth(dataset.counts, dataset.labels) if is_levelled else 0

    def draw_split(
        self, number: int = 0, whole_classes: bool = False, monitor: Monitor = silent
    ) -> Split:
        """The file's own split, or a random one that keeps groups and copies whole."""
        own_split, seed = self.settings.own_split, self.settings.seed + number
        if own_split and whole_classes:
            raise InputError("Use the file's own split or hold out whole classes, not both.")
        if own_split:
            split = file_split(self.dataset, seed)
            units(self.dataset, monitor)  # `run` needs them, and here their progress shows
            return split
        divide = class_split if whole_classes else stratified_split
        return divide(
            self.dataset.labels, self.settings.hold_out, seed, units(self.dataset, monitor)
        )

    def train(self, monitor: Monitor = silent) -> TrainedModel:
        """Run on one split, and keep with the result what it needs to show its items."""
        split = self.draw_split(monitor=portion(monitor, 0, 0.1))
        model, dataset = self.run(split, portion(monitor, 0.1, 0.95)), self.dataset
        model.fingerprints = previews.fingerprints(dataset)
        model.excerpts = previews.excerpts(dataset)
        model.thumbnails = previews.thumbnails(dataset, portion(monitor, 0.95, 1))
        return model

    def run(self, split: Split, monitor: Monitor = silent) -> TrainedModel:
        """Make the features, fit LED if a method needs it, and score every method."""
        dataset = self.dataset
        featured = 0.4 if dataset.kind == "photos" else 0.1
        if "encoder" in chosen_feature(dataset, self.features).options:
            featured = 0.8
        learned = featured + (1 - featured) * (0.5 if len(split.test) else 1)
        featuriser, counts = featurise(
            dataset,
            self.features,
            split.train,
            split.seed,
            portion(monitor, 0, featured),
            labelled=self.use_labels,
        )
        totals, counts = self._totals(featuriser, counts), self._levelled(featuriser, counts)
        pruned = self.tree.pruned(featuriser.bin_names) if self.tree else None
        tree = None
        if pruned is not None:
            tree = UserTree(pruned.chain.tree, pruned.lengths, pruned.stem, pruned.flaw)
        model = TrainedModel(
            name=dataset.name,
            ids=dataset.ids,
            labels=dataset.labels,
            counts=counts,
            featuriser=featuriser,
            led=self.settings.replace(seed=split.seed).estimator(),
            split=split,
            settings=self.settings,
            schema=dataset.schema,
            units=units(dataset),
            groups=dataset.groups,
            columns=dataset.columns,
            depth=self.depth,
            tree=tree,
        )
        methods = self._suited(model, has_totals=totals is not None)
        rows = model.usable(split.train, labelled=self.use_labels)
        if len(rows) < 2:
            raise InputError(
                f"{dataset.name} leaves fewer than two items to learn from. "
                "Add items, or hold out fewer."
            )
        pairs = self._pairs_among(rows)
        if "predict" in methods or any(SCORED[method].role == "led" for method in methods):
            self._fit(model, rows, pairs, portion(monitor, featured, learned))
        model.report = score(model, methods, totals, portion(monitor, learned, 1))
        for rival in self.rivals:  # scoring has learned them, if there was a test
            model.add_rival(rival, portion(monitor, 1, 1))
        dependence = list(dependence_notes(model, dataset))
        if model.report and any(as_message(note).kind == "warning" for note in dependence):
            model.report = replace(model.report, may_leak=True)
        model.notes = [
            *self._source_notes(pairs),
            *training_notes(model, self.use_labels),
            *dependence,
            *([] if pruned is None else pruned.notes),
            *(METHODS[rival].caps for rival in self.rivals if METHODS[rival].caps),
        ]
        return model

    def retrace(self, model: TrainedModel, monitor: Monitor) -> None:
        """Fit a copy of the model's LED as it was fitted, for a monitor that records the steps."""
        rows = model.usable(model.split.train, labelled=self.use_labels)
        again = replace(model, led=clone(model.led), learned={})
        self._fit(again, rows, self._pairs_among(rows), monitor)

    def _totals(self, featuriser: Featuriser, counts: Matrix) -> Floats | None:
        """Each text's words, or each item's counts in all. None if there is nothing to tell by."""
        if self.dataset.texts:
            totals = np.diff(dataset_tokens(self.dataset).starts).astype(float)
        elif featuriser.vectors is None:
            totals = counts.sum(axis=1, dtype=float)
        else:
            return None
        return None if np.allclose(totals, totals[0], atol=0) else totals

    def _levelled(self, featuriser: Featuriser, counts: Matrix) -> Matrix:
        """The counts without the differences that say nothing of the items: depth and rounding."""
        if self.depth:
            return memo_of(self).get("thinned", (), lambda: thinned(counts, self.depth))
        vectors = featuriser.vectors
        if vectors is None and (self.dataset.kind != "histograms" or counts.dtype.kind != "f"):
            return counts
        first = first_alike(counts if vectors is None else vectors)
        if np.array_equal(first, np.arange(len(first))):
            return counts
        if vectors is not None:
            featuriser.vectors = vectors[first]
        return counts[first]

    def _suited(self, model: TrainedModel, has_totals: bool) -> list[str]:
        """`methods`, less those that mean nothing here. A rival that was asked for is refused."""
        for rival in self.settings.rivals:
            model.check_usable(rival)
        unsuited = {key for key in METHODS if tree_obstacle(key, model.tree)}
        if model.featuriser.vectors is not None:  # plain distances on such bins are nobody's choice
            unsuited |= {key for key in METHODS if METHODS[key].role == "plain"} - {"cosine"}
        if not has_totals:
            unsuited |= {"total", "length"}
        if model.split.unseen:
            unsuited.add("predict")
        return [method for method in self.methods if method not in unsuited]

    def _fit(
        self, model: TrainedModel, rows: Ints, pairs: dict[str, Ints], monitor: Monitor
    ) -> None:
        """Fit the model's LED and, beside one on the user's tree, one that learns its own."""
        labels, groups = model.labels[rows], model.units[rows]
        can_predict = self.use_labels or (pairs and all(labels != UNLABELLED))
        data = compact_rows(model.counts, rows), labels if can_predict else None
        options: dict[str, Any] = {
            **pairs,
            "bin_positions": model.featuriser.bin_positions,
            "groups": groups if len(np.unique(groups)) < len(rows) else None,
            "chain": model.featuriser.chain,
        }
        if len(others := np.setdiff1d(model.usable(model.split.train, labelled=False), rows)):
            options["unlabelled"] = compact_rows(model.counts, others)
        chain = model.tree.chain() if model.tree else None
        first = 1 if chain is None else 0.5
        model.led.fit(*data, **options, tree=chain, monitor=portion(monitor, 0, first))
        if chain is not None:
            other = clone(model.led).set_params(tree_lengths="learned")
            other.fit(*data, **options, monitor=portion(monitor, first, 1))
            model.learned["learned-tree"] = other

    def _source_notes(self, pairs: dict[str, Ints]) -> list[str]:
        """What LED learned from, unless it was the labels."""
        if self.pairs:
            used, given = (sum(map(len, each.values())) for each in (pairs, self.pairs))
            rest = "" if used == given else " The others have a held-out or empty item in them."
            return [f"Learned from {used:,} of the {given:,} pairs, not from labels.{rest}"]
        return (
            [] if self.use_labels else ["Learned without labels, from which bins occur together."]
        )

    def _pairs_among(self, rows: Ints) -> dict[str, Ints]:
        """The pairs that lie within `rows`, as places in it."""
        place = np.full(len(self.dataset), -1)
        place[rows] = np.arange(len(rows))
        kept = {kind: place[p][(place[p] >= 0).all(axis=1)] for kind, p in self.pairs.items()}
        if self.pairs and not any(map(len, kept.values())):
            raise InputError("Every pair has a held-out or empty item. Add some, or hold out less.")
        return {kind: pairs for kind, pairs in kept.items() if len(pairs)}


def _pairs(settings: TrainSettings, dataset: Dataset) -> dict[str, Ints]:
    """The row numbers of each kind of pair that there is."""
    given: dict[str, Any] = {"must_link": settings.must_link, "cannot_link": settings.cannot_link}
    if settings.pairs is not None:
        given = read_links(settings.pairs, dataset)
    pairs = {kind: np.array(rows) for kind, rows in given.items() if len(rows)}
    for kind, rows in pairs.items():
        if rows.min() < 0 or rows.max() >= len(dataset):
            last = len(dataset) - 1
            raise InputError(f"{kind} must list pairs of row numbers from 0 to {last:,}.")
    return pairs
