"""What the canvas "playback" is sent: the stages of her own run."""

import msgspec
import numpy as np

from ledcore.base import colours
from ledcore.base.arrays import Floats, Ints
from ledcore.dataset import UNLABELLED
from ledcore.model.replay import Replay
from ledcore.model.trained import TrainedModel
from ledlab.pictures.bins import Chip, bins_of

_NEIGHBOURS, _EXCERPT = 4, 160


class ReplayedItem(msgspec.Struct):
    name: str
    label: int  # its place in `classes`, or −1
    jpeg: bytes | None


class ReplayedStage(msgspec.Struct):
    title: str
    places: Floats
    nearest: Ints
    score: float | None  # the share of the labelled items' `nearest` that are of their class
    words: list[list[Chip]]


class ReplayPicture(msgspec.Struct):
    items: list[ReplayedItem]
    classes: list[str]
    colours: list[str]
    noun: str
    bins: list[Chip]
    stages: list[ReplayedStage]
    caption: str


def replay_picture(model: TrainedModel, replay: Replay) -> ReplayPicture:
    rows, bins = replay.rows, bins_of(model)
    classes = sorted(set(model.labels[rows]) - {UNLABELLED})
    labels = np.array([classes.index(c) if c in classes else -1 for c in model.labels[rows]])
    names, photos = model.excerpts or model.ids, model.thumbnails
    items = [
        ReplayedItem(names[row][:_EXCERPT], label, photos[row] if photos else None)
        for row, label in zip(rows, labels.tolist(), strict=True)
    ]
    stages = []
    for stage, places in zip(replay.stages, replay.maps, strict=True):
        apart = np.where(np.eye(len(rows), dtype=bool), np.inf, stage.distances)
        # Ties in file order would favour one class, in a file that is sorted by class.
        luck = np.random.default_rng(0).random(apart.shape)
        nearest = np.lexsort((luck, apart))[:, :_NEIGHBOURS]
        right = (labels[nearest] == labels[:, None])[labels >= 0]
        score = float(right.mean()) if len(classes) > 1 else None
        words = [bins.chips(ranked) for ranked in stage.words]
        stages.append(ReplayedStage(stage.title, places.round(2), nearest, score, words))
    which = "held-out items" if model.held_out[rows].all() else "items, training ones included,"
    return ReplayPicture(
        items,
        [str(name) for name in classes],
        [colours.category(place) for place in range(len(classes))],
        bins.nouns,
        [bins.chip(q) for q in replay.bins],
        stages,
        f"A t-SNE map of {len(rows):,} {which} and their neighbours among one another.",
    )
