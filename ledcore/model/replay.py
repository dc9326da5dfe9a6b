"""A model's learning as a few stages, each with the distances of the same sample of items.

Training keeps none of its steps. They are retraced on request, since a seeded fit repeats itself.
"""

from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy.linalg import orthogonal_procrustes
from sklearn.manifold import TSNE

from ledcore.base.arrays import Floats, Ints, evenly
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, Step, portion, silent
from ledcore.dataset import Dataset
from ledcore.histograms.distance import Distance
from ledcore.histograms.explain import Ranked
from ledcore.histograms.solvers.inputs import Snapshot
from ledcore.model.trained import TrainedModel
from ledcore.model.training import Trainer
from ledcore.model.words import WordTable

# As many as a small map can show.
_MOST_ITEMS, _MOST_CLASSES, _MOST_STAGES, _WORDS = 160, 8, 12, 6


@dataclass(frozen=True, eq=False)
class Stage:
    title: str
    distances: Floats
    words: list[Ranked]  # for each of the replay's `bins`, those that most often step to it


@dataclass(frozen=True, eq=False)
class Replay:
    rows: Ints  # the model's items that are shown
    bins: list[int]
    stages: list[Stage]
    maps: list[Floats]  # one for each stage
    is_retraced: bool  # if not, there is only a before and an after


def replay(model: TrainedModel, dataset: Dataset | None, monitor: Monitor = silent) -> Replay:
    """From the untrained distance to the model's own. The steps between need its `dataset`."""
    rows, on_bins = _shown_rows(model), model.featuriser.vectors is None
    bins = model.word_table.typical(_WORDS) if on_bins and not model.word_table.why_none else []
    before, after = (model.distances(key, rows).to_numpy() for key in (model.control, "led"))
    stages = []
    if on_bins and dataset is not None and model.settings is not None:
        stages = _retraced(model, Trainer(dataset, model.settings), rows, bins, monitor)
    # Validation may have gone back to an earlier step, and another release may take other steps.
    ends = [n for n, stage in enumerate(stages) if np.allclose(stage.distances, after, rtol=1e-4)]
    between = stages[: ends[-1]] if ends else []
    stages = [
        Stage(f"Before learning: {model.names[model.control]}", before, []),
        *(between[n] for n in evenly(len(between), _MOST_STAGES - 2)),
        Stage("After learning", after, [model.word_table.top(q) for q in bins]),
    ]
    return Replay(rows, bins, stages, _maps(stages, portion(monitor, 0.8, 1)), bool(ends))


def _shown_rows(model: TrainedModel) -> Ints:
    """Held-out items if there are any, and of many classes the largest."""
    rows = model.usable(np.sort(model.split.test), labelled=False)
    if len(rows) < 5:
        rows = model.usable(np.arange(len(model.ids)), labelled=False)
    _, codes, sizes = np.unique(model.labels[rows], return_inverse=True, return_counts=True)
    rows = rows[np.isin(codes, np.argsort(-sizes, kind="stable")[:_MOST_CLASSES])]
    if len(rows) < 5:
        raise InputError("A replay needs at least five items.")
    return np.sort(np.random.default_rng(model.split.seed).permutation(rows)[:_MOST_ITEMS])


def _retraced(
    model: TrainedModel, trainer: Trainer, rows: Ints, bins: list[int], monitor: Monitor
) -> list[Stage]:
    stages: list[Stage] = []
    counts, seen, steps = model.counts[rows], np.flatnonzero(~model.held_out), 0

    def add(title: str, distance: Distance) -> None:
        blocks = distance.index(counts).scan(counts, lambda _, block: block)
        led = copy(model.led)
        led.distance_ = distance
        table = WordTable(led, model.featuriser, model.counts[seen], model.labels[seen])
        stages.append(Stage(title, np.vstack(list(blocks)), [table.top(q) for q in bins]))

    def watch(step: Step) -> None:
        nonlocal steps
        if isinstance(step, Snapshot):
            if not steps and not step.distance.without_chain().is_untrained:
                add("The bins are weighted", step.distance.without_chain())
            steps += 1
            add(f"The solver's step {steps}", step.distance)
        monitor(Step("Retracing the run", 0.8 * step.fraction))

    trainer.retrace(model, watch)
    return stages


def _maps(stages: list[Stage], monitor: Monitor) -> list[Floats]:
    """t-SNE, each from the map before it, so that items move only as their distances do."""
    n_items = len(stages[0].distances)
    maps = [np.random.default_rng(0).normal(0, 1e-4, (n_items, 2))]
    for done, stage in enumerate(stages):
        monitor(Step("Placing the items", done / len(stages)))
        layout = TSNE(
            perplexity=min(15, n_items / 4),
            early_exaggeration=1 if done else 4,
            learning_rate=20,
            max_iter=500,
            metric="precomputed",
            init=maps[-1].copy(),
            method="exact",
        )
        distances = stage.distances.clip(min=0)
        places = layout.fit_transform(distances / (distances.mean() or 1))
        places -= places.mean(axis=0)
        places *= 5 / (places.std() or 1)  # spread as wide as t-SNE leaves them, none would move
        maps.append(places @ orthogonal_procrustes(places, maps[-1])[0])
    return list(maps[1:])
