"""Ready scenes. Links name them, so their points and lines must never change."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from ledcore.base.arrays import Floats
from ledlab.pictures.lines.lines_scene import Example, LinesScene, View
from ledlab.pictures.points.point_scene import PointChoice
from ledlab.pictures.points.point_selection import Selection

# A made-up cloud: evenly spaced along a line, and scattered about it by the golden ratio.
_STEPS = np.arange(21)
_ALONG = 0.4 * _STEPS - 4
_SCATTER = 2 * ((0.618 * _STEPS + 0.3) % 1) - 1


def _cloud(centre: tuple[float, float], slope: float, width: float, length: float = 1) -> Floats:
    x = length * _ALONG
    return (np.column_stack([x, slope * x + width * _SCATTER]) + centre).round(2)


@dataclass(frozen=True)
class Drawn:
    """A scene of the Lines view. Each line is (a, b, c) with a x + b y + c = 0."""

    title: str
    lesson: str
    points: Floats
    lines: list[tuple[float, float, float]]
    count: Literal[2, 3] = 2
    shows: tuple[tuple[float, ...], tuple[float, ...]] = ((), ())  # x and y values to keep in view


DRAWN: dict[Example, Drawn] = {
    "start": Drawn(
        "Start",
        "Turn line B about the middle of the points, then slide it. Do the two distances agree?",
        _cloud((5, 4), 0.5, 1.1),
        [(-0.5, 1, -1.5), (-0.1, 1, -4), (-0.9, 1, 1.5)],
    ),
    "figure-1": Drawn(
        "Figure 1",
        "As in the paper's Figure 1, B and C are equally far from A in slope and intercept. But B "
        "crosses A among the points and does nearly the same job, and C does not.",
        _cloud((5, 4), 0.6, 0.8, 0.7),
        [(-0.6, 1, -1), (-0.3, 1, -2.5), (-0.3, 1, 0.5)],
        count=3,
        shows=((0,), (-0.5,)),
    ),
    "far": Drawn(
        "Far from zero",
        "B adds 0.2 to A's slope and C adds 0.2 to its intercept: the same dual-Euclidean step. "
        "Out here, one misses the points and the other hardly moves.",
        _cloud((14, 5), 0.3, 0.9),
        [(-0.3, 1, -0.8), (-0.5, 1, -0.8), (-0.3, 1, -1)],
        count=3,
        shows=((), (9,)),
    ),
    "origin": Drawn(
        "Move the origin",
        "Drag the solid dot, which is the origin. The picture stays as it is, and so does "
        "$d_Q$; the equations and the dual-Euclidean distance change.",
        _cloud((5, 3.5), 0.5, 1),
        [(-0.5, 1, -1), (-0.1, 1, -3), (-0.9, 1, 1.5)],
        shows=((0,), (0,)),
    ),
    "sign": Drawn(
        "The sign trap",
        "A and B are almost the same line, but one rises and one falls. Tilt B through the "
        "horizontal, and watch the paper's value come and go.",
        _cloud((5, 3), 0, 2.2),
        [(-0.03, 1, -2.85), (0.03, 1, -3.15), (-0.4, 1, -1)],
    ),
    "vertical": Drawn(
        "Vertical",
        "B is vertical, so it has no dot on the right. Lean its top a little to the left: the "
        "dual-Euclidean distance is huge, and $d_Q$ barely notices.",
        _cloud((4, 5), -2, 1.8, 0.3),
        [(2, 1, -13), (1, 0, -4), (0.5, 1, -7)],
    ),
    "collinear": Drawn(
        "Collinear",
        "Every point is as far from A as from its mirror image B, so $d_Q$ is zero. "
        "Drag one point off the row to tell the two apart.",
        _cloud((4, 4), 1, 0, 0.7)[::2],
        [(0.5, 1, -6), (2, 1, -12), (0, 1, -3)],
    ),
}


@cache
def made_up_points(example: Example) -> Selection:
    return replace(Selection.of(DRAWN[example].points), name="Made up", identity=(example,))


def drawn_scene(example: Example) -> LinesScene:
    return LinesScene(example=example, count=DRAWN[example].count)


FITTED = {
    "Outliers": LinesScene(view="fits", example=None, points=PointChoice("stars"), selected=3),
    "Four dimensions": LinesScene(
        view="fits",
        example=None,
        points=PointChoice("stackloss"),
        methods=("least-squares", "ridge", "lasso", "huber"),
        selected=3,
        standardised=True,
    ),
    "Curves": LinesScene(
        view="fits",
        example=None,
        points=PointChoice("cars"),
        methods=("least-squares", "ridge", "huber"),
        degree=3,
        selected=3,
        standardised=True,
    ),
    "Two classes": LinesScene(
        view="fits",
        example=None,
        points=PointChoice("penguins", ("bill length (mm)", "bill depth (mm)", "species")),
    ),
}

MODELS = {
    "Same score": LinesScene(view="models", example=None, points=PointChoice("houses")),
    "Steps and curves": LinesScene(
        view="models",
        example=None,
        points=PointChoice("cars"),
        models=("least-squares", "tree", "neighbors", "splines", "network"),
    ),
    "Boundaries": LinesScene(view="models", example=None, points=FITTED["Two classes"].points),
}
READY = {
    "lines": {drawn.title: drawn_scene(example) for example, drawn in DRAWN.items()},
    "fits": FITTED,
    "models": MODELS,
}

STARTS: dict[View, LinesScene] = {
    "lines": LinesScene(),
    "planes": LinesScene(view="planes", example=None, points=PointChoice("duncan")),
    "fits": FITTED["Outliers"],
    "models": MODELS["Same score"],
}


def untouched(scene: LinesScene) -> LinesScene:
    """Where Reset goes: the same points, with nothing moved and the usual settings."""
    if scene.made_up:
        return drawn_scene(scene.made_up)
    ready = [each for each in READY.get(scene.view, {}).values() if each.slot == scene.slot]
    return ready[0] if ready else LinesScene(view=scene.view).on(scene.points)
