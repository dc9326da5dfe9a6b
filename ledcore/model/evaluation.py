"""The paper's protocol: the scores of repeated splits, and what they say together."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ledcore.base.checks import whole_number
from ledcore.base.errors import InputError
from ledcore.base.parallel import map_tasks
from ledcore.base.progress import Monitor, portion, silent
from ledcore.dataset import UNLABELLED, Dataset
from ledcore.features.settings import FeatureSettings
from ledcore.files.sources import File
from ledcore.histograms.estimator import LED
from ledcore.model.report import Report
from ledcore.model.significance import across_splits
from ledcore.model.splits import Split
from ledcore.model.train_settings import TrainSettings
from ledcore.model.training import Data, Trainer, as_dataset
from ledcore.model.verdict import MEASURES, Question, Scores


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Scores):
    """The report of each split, and what they say together."""

    reports: list[Report]
    notes: list[str]  # of the first split
    test_share: float  # of the labelled items, in one split

    @property
    def splits(self) -> list[Report]:
        return self.reports

    def by_split(self, measure: str) -> pd.DataFrame:
        return pd.DataFrame([getattr(report, measure) for report in self.reports])

    def test(self, question: Question, method: str) -> tuple[float, float]:
        gaps, p_values = zip(
            *(report.test(question, method) for report in self.reports), strict=True
        )
        return fmean(gaps), across_splits(p_values, gaps, self.test_share)

    def table(self) -> pd.DataFrame:
        """One row per method: means and standard deviations over the splits (NaN for one)."""
        columns: dict[str, Any] = {"distance": pd.Series(self.reports[0].names)}
        for measure in MEASURES:
            values = self.by_split(measure)
            columns |= {measure: values.mean(), f"{measure}_std": values.std()}
        return pd.DataFrame(columns, index=list(self.accuracy))


def evaluate(
    dataset: Data,
    *,
    splits: int = 5,
    features: FeatureSettings | None = None,
    led: LED | None = None,
    rivals: Iterable[str] = (),
    hold_out: float = 1 / 3,
    own_split: bool = False,
    use_labels: bool = True,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    tree: File | None = None,
    hold_out_classes: bool = False,
    equal_depth: bool = True,
    seed: int = 0,
    monitor: Monitor = silent,
    **reading: Any,
) -> Evaluation:
    """Score LED and the other distances on repeated splits, or once on the file's own.

    Splits run one after the other, each on all cores; within `joblib.parallel_config` they go
    to its workers, a Dask cluster's included.

    Args:
        dataset: labelled items, as for `train`.
        splits: how many. Split i is the one that `train` makes with `seed + i`.
        features, led, rivals, hold_out, own_split, use_labels, must_link, cannot_link, tree,
            equal_depth, seed, monitor, reading: as for `train`.
        hold_out_classes: hold out that share of the classes, whole, and search within them. This
            shows how a distance does on kinds of item that it never saw.

    Returns:
        An `Evaluation`, with its `table()`, its `verdict` and each split's report in `reports`.

    >>> from ledcore import Dataset
    >>> counts = [[5, 1, 0], [4, 2, 0], [6, 0, 1], [0, 1, 5], [0, 2, 4], [1, 0, 6]]
    >>> result = evaluate(Dataset.from_counts(counts, list("aaabbb")), led=LED(n_neighbors=1))
    >>> result.accuracy["led"]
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
    result = evaluate_splits(items, settings, splits, hold_out_classes, monitor)
    return replace(result, notes=notes + result.notes)


def evaluate_splits(
    dataset: Dataset,
    settings: TrainSettings,
    splits: int = 5,
    hold_out_classes: bool = False,
    monitor: Monitor = silent,
) -> Evaluation:
    """`evaluate`, for those who hold their settings as one object."""
    whole_number(splits, "number of splits", 1)
    if all(dataset.labels == UNLABELLED):
        raise InputError(f"{dataset.name} has no labels to score against. Choose a label column.")
    trainer = Trainer(dataset, settings)
    chosen = [
        trainer.draw_split(number, hold_out_classes, portion(monitor, 0, 0))
        for number in range(1 if settings.own_split else splits)
    ]
    results = list(
        map_tasks(partial(_run, trainer, len(chosen)), list(enumerate(chosen, 1)), monitor)
    )
    is_labelled = dataset.labels != UNLABELLED
    test_share = fmean(is_labelled[split.test].sum() / is_labelled.sum() for split in chosen)
    return Evaluation([report for report, _ in results], results[0][1], test_share)


def _run(
    trainer: Trainer, count: int, task: tuple[int, Split], monitor: Monitor
) -> tuple[Report, list[str]]:
    number, split = task
    model = trainer.run(
        split, lambda step: monitor(replace(step, stage=f"Split {number} of {count}: {step.stage}"))
    )
    if model.report is None:
        raise InputError(
            f"{trainer.dataset.name} leaves nothing to test on. A test needs two classes, "
            "and enough labelled items to hold some out. Copies, and the items of a group, "
            "count as one."
        )
    return model.report, model.notes
