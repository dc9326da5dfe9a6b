"""A scene's numbers: for the canvas, which answers with edits, and as a table to download."""

import zipfile
from functools import cache, lru_cache
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from PIL import Image

from ledcore.base import colours
from ledcore.base.arrays import Floats
from ledcore.base.locations import sample_path
from ledcore.histograms.hitting import hitting_times
from ledcore.histograms.solvers.paper.runaway import HISTOGRAMS, STEPS, descend
from ledlab.pictures.canvas import Event
from ledlab.pictures.hitting_times.hitting_scene import (
    BRIGHTNESS_LIMIT,
    FEWEST_BINS,
    MOST_BINS,
    READY,
    HittingScene,
)
from ledlab.pictures.hitting_times.learning_picture import (
    DISSIMILAR_WEIGHT,
    LearningPicture,
    learning_picture,
    shown_chain,
)
from ledlab.pictures.hitting_times.toy_items import ARCHIVE
from ledlab.pictures.offline import OfflineScene

PHOTOS = ("fishes/fish4.jpg", "renewable energy/windmill7.jpg")
_COLOURS = {
    "led": colours.BLUE,
    "l1": colours.ORANGE,
    "metric": colours.PINK,
    "surplus": colours.PURPLE,
    "deficit": colours.GREEN,
    "free": colours.RED,
    # Blue and orange stand for the two distances, so no class has them.
    "class-0": colours.PINK,
    "class-1": colours.OLIVE,
    "class-2": colours.SKY,
}


class GreyPhoto(msgspec.Struct):
    width: int
    height: int
    pixels: bytes


class DrawnDescent(msgspec.Struct, rename="camel"):
    title: str
    kind: str
    chains: list[Floats]
    objectives: list[float]
    longest_times: list[float]


class HittingPicture(msgspec.Struct, rename="camel"):
    scene: dict[str, Any]
    photos: list[GreyPhoto] | None
    runs: list[DrawnDescent] | None
    learning: LearningPicture | None
    caption: str
    colours: dict[str, str] = msgspec.field(default_factory=_COLOURS.copy)
    bin_range: tuple[int, int] = (FEWEST_BINS, MOST_BINS)
    brightness_limit: int = BRIGHTNESS_LIMIT
    last_step: int = STEPS
    histograms: Floats = msgspec.field(default_factory=HISTOGRAMS.copy)  # that the runs learn from


class Edited(Event):
    scene: HittingScene


def offline_scene(scene: HittingScene) -> OfflineScene:
    ready = READY[scene.name]
    return OfflineScene("hitting_times", ready.title, ready.lesson, hitting_picture(scene))


def hitting_picture(scene: HittingScene) -> HittingPicture:
    return HittingPicture(
        msgspec.structs.asdict(scene) | {"learning": msgspec.structs.asdict(scene.learning)},
        _grey_photos() if scene.name == "brightness" else None,
        descents(scene) if scene.name == "runaway" else None,
        learning_picture(scene) if scene.learns else None,
        _caption(scene),
    )


def _caption(scene: HittingScene) -> str:
    if scene.learns:
        return (
            f"The paper's batch solver, with λ = {DISSIMILAR_WEIGHT[scene.name]:g}. The map keeps "
            "each item near its nearest neighbours; its gaps are not to scale."
        )
    is_runaway = scene.name == "runaway"
    return f"Floor {scene.floor:g}, λ = {scene.dissimilar_weight:g}." if is_runaway else ""


def descents(scene: HittingScene) -> list[DrawnDescent]:
    """The paper's objective, descended without a floor and with the scene's."""
    runs = [("No floor", "free", 0.0), ("With the floor", "floored", scene.floor)]
    return [_descent(*run, scene.dissimilar_weight) for run in runs]


@lru_cache(64)
def _descent(title: str, kind: str, floor: float, weight: float) -> DrawnDescent:
    found = descend(floor, weight)
    return DrawnDescent(title, kind, found.chains, found.objectives, found.longest_times)


@cache
def _grey_photos() -> list[GreyPhoto]:
    with zipfile.ZipFile(sample_path(ARCHIVE)) as archive:
        greys = [Image.open(archive.open(name)).convert("L") for name in PHOTOS]
    return [GreyPhoto(grey.width, grey.height, grey.tobytes()) for grey in greys]


def times_table(scene: HittingScene) -> pd.DataFrame:
    if scene.learns:
        T, names = shown_chain(scene), [bin["name"] for bin in learning_picture(scene).bins]
    else:
        T, names = np.array(scene.chain), list("ABCDEF"[: len(scene.chain)])
    T = T / T.sum(axis=1, keepdims=True)
    pairs = pd.MultiIndex.from_product([names, names], names=["from", "to"])
    columns = {"probability": T.ravel(), "hitting_time": hitting_times(T).ravel()}
    return pd.DataFrame(columns, index=pairs).reset_index()


def descents_table(scene: HittingScene) -> pd.DataFrame:
    rows = [
        (run.title, step, objective, run.longest_times[step])
        for run in descents(scene)
        for step, objective in enumerate(run.objectives)
    ]
    return pd.DataFrame(rows, columns=["run", "step", "objective", "longest_hitting_time"])
