"""A scene's points after the user's edits, its hyperplanes, and the distances between them."""

from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from ledcore.base.arrays import Floats, Ints
from ledcore.base.checks import finite
from ledcore.base.errors import InputError
from ledcore.base.memo import memo_of
from ledcore.base.progress import Monitor, Step
from ledcore.geometry.cloud import Variant
from ledcore.geometry.fitting.learners import TRAINING_ROWS, some_rows
from ledcore.geometry.fitting.linear import (
    CLASSIFIERS,
    METHOD_NAMES,
    PENALISED,
    REGRESSORS,
    Method,
    fit_hyperplane,
    highest_safe_degree,
    lift,
)
from ledcore.geometry.fitting.task import FitTask
from ledcore.geometry.hyperplanes import Sign, dual_pairwise, is_vertical
from ledcore.geometry.moments import Moments
from ledcore.geometry.scaled_cloud import ScaledCloud, sigma_points, starting_hyperplanes
from ledlab.pictures.lines.lines_scene import MAX_DEGREE, LinesScene, ModelKey
from ledlab.pictures.lines.ready_scenes import DRAWN
from ledlab.pictures.points.point_selection import Selection

Weighted: TypeAlias = tuple[Floats, Floats | None]

LETTERS: tuple[ModelKey, ...] = ("A", "B", "C")
USUAL: tuple[Method, ...] = ("least-squares", "ridge", "huber", "siegel")
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class ComparedPlanes:
    """Each part is computed on first use; the slow ones are kept with the selection."""

    def __init__(self, scene: LinesScene, selection: Selection) -> None:
        self.scene, self.selection, self.memo = scene, selection, memo_of(selection)
        self.columns = selection.labels
        fits = scene.view == "fits"
        self.drawn = DRAWN[scene.made_up] if scene.made_up else None
        self.classes = self._two_classes() if fits else None
        # Over one predictor a boundary is a threshold. It is drawn as a vertical line.
        self.thresholds = self.classes is not None and len(self.columns) == 2
        self.penalty = (self.classes is not None and scene.boundary_penalty) or scene.penalty
        # The number of columns in which the hyperplanes lie, before any powers.
        self.width = len(self.columns) - (self.classes is not None and not self.thresholds)
        self.offered: tuple[Method, ...] = REGRESSORS if self.classes is None else CLASSIFIERS
        self.degree = min(scene.degree, self.highest_degree) if fits else 1
        self.sign: Sign = scene.sign or ("upward" if self.classes is None else "given")
        # The unsigned variant sees more of the points than their mean and covariance.
        unsigned_gaussian = scene.gaussian and scene.variant == "unsigned"
        self.variant: Variant = "signed" if unsigned_gaussian else scene.variant

    def _two_classes(self) -> Ints | None:
        """0 or 1 for each point, if the target has two values."""
        target = self.selection.values[:, -1]
        low, high = target == target.min(), target == target.max()
        return high.astype(int) if len(target) > 2 and (low ^ high).all() else None

    @property
    def class_names(self) -> list[str]:
        target, name = self.selection.values[:, -1], self.selection.columns[-1]
        spelled = self.selection.points.classes.get(name)
        return spelled or [f"{name} = {value:g}" for value in (target.min(), target.max())]

    @cached_property
    def highest_degree(self) -> int:
        curved = len(self.columns) == 2 and self.classes is None
        return min(MAX_DEGREE, highest_safe_degree(self.selection.values[:, 0])) if curved else 1

    @cached_property
    def methods(self) -> list[Method]:
        """At least two, for a distance needs a pair."""
        usual = USUAL if self.classes is None else CLASSIFIERS
        chosen = [method for method in self.offered if method in (self.scene.methods or usual)]
        spare = [method for method in usual if method not in chosen]
        return chosen + spare[: max(0, 2 - len(chosen))]

    @cached_property
    def names(self) -> dict[ModelKey, str]:
        if self.scene.view != "fits":
            return {letter: letter for letter in LETTERS[: self.scene.count]}
        names: dict[ModelKey, str] = {method: METHOD_NAMES[method] for method in self.methods}
        return names | {"straight": "Straight line"} if self.degree > 1 else names

    @property
    def selected(self) -> int:
        return min(self.scene.selected, len(self.names) - 1)

    @cached_property
    def labels(self) -> list[str]:
        """The coordinates of the space in which the hyperplanes lie."""
        first, *others = self.columns[: self.width]
        powers = [f"({first}){str(k).translate(_POWERS)}" for k in range(2, self.degree + 1)]
        return [first, *powers, *others]

    @property
    def axes(self) -> list[int]:
        """The two coordinates that the slice shows."""
        if self.thresholds:
            return [0, 1]
        last = len(self.labels) - 1
        up = last if self.classes is None else min(self.scene.up, last)
        across = self.scene.across if self.degree == 1 else 0
        return [across if across <= last and across != up else int(up == 0), up]

    @property
    def unlifted(self) -> Floats:
        return self.selection.values[:, : self.width]

    @property
    def has_edits(self) -> bool:
        scene = self.scene
        return scene.view == "lines" and bool(scene.removed or scene.added or any(scene.shift))

    @cached_property
    def edited(self) -> Weighted:
        """The points in the hyperplanes' space."""
        points, weights, scene = self.unlifted, self.selection.weights, self.scene
        if self.degree > 1:
            with np.errstate(over="ignore"):
                return finite(lift(points, self.degree), "powers of the predictor"), weights
        if not self.has_edits:
            return points, weights
        kept = ~np.isin(np.arange(len(points)), scene.removed)
        added = np.reshape(scene.added, (-1, 3))
        own = np.ones(len(points)) if weights is None else weights
        weights = np.append(own[kept], added[:, 2])
        if not weights.any():
            raise InputError("This scene leaves no point that counts. Press Reset.")
        return np.vstack([points[kept] + scene.shift, added[:, :2]]), weights

    @property
    def measured(self) -> Weighted:
        """The points Q. A Gaussian that was not dragged has their moments, so they serve for it."""
        scene = self.scene
        if scene.gaussian and scene.normal and scene.view == "lines":
            return sigma_points(np.array(scene.normal[0]), np.array(scene.normal[1:])), None
        return self.edited

    @cached_property
    def shape(self) -> tuple[object, ...]:
        """Equal while the unedited points in the hyperplanes' space are the same."""
        return self.selection.identity, self.degree, self.classes is None

    @cached_property
    def space(self) -> ScaledCloud:
        scene = self.scene
        edits = (scene.removed, scene.added, scene.shift, scene.gaussian and scene.normal)
        inputs = (self.shape, scene.view, edits, scene.standardised)
        standardised = scene.standardised
        return self.memo.get(
            "space", inputs, lambda: ScaledCloud.of(*self.measured, standardised=standardised)
        )

    @cached_property
    def starts(self) -> Floats:
        """The hyperplanes before the user moves them."""
        selection = self.selection
        if self.scene.view == "fits":
            return np.array([self._fitted(key) for key in self.names])
        if self.drawn is not None:
            return np.array(self.drawn.lines, dtype=float)[: self.scene.count]
        return self.memo.get(
            "starts",
            selection.identity,
            lambda: starting_hyperplanes(Moments.of(selection.values, selection.weights)),
        )[: self.scene.count]

    @cached_property
    def moved(self) -> dict[ModelKey, tuple[float, ...]]:
        """The scene's moved hyperplanes, less any that do not belong in this space."""
        return {
            key: self.selection.recoded(values, to_scene=False)
            for key, values in self.scene.moved.items()
            if key in self.names
            and len(values) == len(self.labels) + 1
            and any(values[:-1])
            and not (self.thresholds and values[1])
        }

    @cached_property
    def hyperplanes(self) -> Floats:
        pairs = zip(self.names, self.starts, strict=True)
        return np.array([self.moved.get(key, start) for key, start in pairs])

    @property
    def is_solved(self) -> bool:
        """Whether every model reads y = a·x + b."""
        return self.classes is None and not is_vertical(self.hyperplanes).any()

    @property
    def converted(self) -> Floats:
        return self.space.converted(self.hyperplanes)

    @cached_property
    def d_q(self) -> Floats:
        return self.space.cloud.pairwise(self.converted, sign=self.sign, variant=self.variant)

    @cached_property
    def dual(self) -> Floats:
        return dual_pairwise(self.converted)

    def fit(self, monitor: Monitor) -> None:
        """Do the slow work, if any is left."""
        for done, (key, name) in enumerate(self.names.items() if self.scene.view == "fits" else ()):
            monitor(Step(name, done / len(self.names)))
            self._fitted(key)
            self.score(key)

    def score(self, key: ModelKey) -> dict[str, float]:
        """A fit's cross-validated scores. There are none if some fold cannot be fitted."""
        method: Method = next((each for each in self.methods if each == key), "least-squares")
        settings = method, self.penalty, self.degree if method == key else 1

        def work() -> dict[str, float]:
            values, weights = self.selection.values, self.selection.weights
            counted = np.arange(len(values)) if weights is None else np.flatnonzero(weights)
            rows = some_rows(counted, TRAINING_ROWS)
            x, y, classify = values[rows, :-1], values[rows, -1], self.classes is not None
            try:
                task = FitTask(x, y, None if weights is None else weights[rows], classify)
                return task.cross_validate_hyperplane(*settings) if len(rows) > 2 else {}
            except InputError:
                return {}

        return self.memo.get(f"score/{key}", (self.shape, settings), work)

    def _fitted(self, key: ModelKey) -> Floats:
        selection = self.selection
        fit = partial(fit_hyperplane, selection.values, weights=selection.weights)
        if key == "straight":
            line = self.memo.get("fit/straight", selection.identity, fit)
            return np.insert(line, [1] * (self.degree - 1), 0)
        method = next(method for method in self.methods if method == key)
        penalty = self.penalty if method in PENALISED else 1.0

        work = partial(fit, method, penalty=penalty, degree=self.degree)
        hyperplane = self.memo.get(f"fit/{key}", (self.shape, penalty), work)
        if not hyperplane[:-1].any():
            raise InputError(
                f"{METHOD_NAMES[method]} finds no boundary: these predictors tell nothing."
            )
        return np.insert(hyperplane, 1, 0) if self.thresholds else hyperplane
