"""Many refits of one model, and their spread."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, TypedDict, Unpack, get_args, overload

import numpy as np
from numpy.typing import ArrayLike

from ledcore.base import limits
from ledcore.base.arrays import Bools, Floats, Ints
from ledcore.base.checks import finite, one_of, weighted_points, whole_number
from ledcore.base.errors import InputError
from ledcore.base.parallel import map_chunks
from ledcore.base.progress import Monitor, Step, silent
from ledcore.geometry import clustering, hyperplanes
from ledcore.geometry.clustering import Clustering, ClusterMethod
from ledcore.geometry.ensembles import density, resampling
from ledcore.geometry.fitting import learners
from ledcore.geometry.fitting.learners import Flexibility, Learner
from ledcore.geometry.fitting.linear import REGRESSORS, Regressor, fit_hyperplane
from ledcore.geometry.moments import Moments
from ledcore.geometry.named_columns import ColumnNames, names_of
from ledcore.geometry.predictions import prediction_vectors

Z_95 = 1.959964  # a normal value lies within this many deviations 95% of the time
_CHUNK_VALUES = 1 << 17
_CHUNK_MODELS = 64
MEASURED_POINTS = 2000  # refits that are not linear are compared at this many points at most


@dataclass(frozen=True)
class Ball:
    """The models within some distance of a centre."""

    inside: Bools

    @property
    def share(self) -> float:
        return float(self.inside.mean())

    @property
    def standard_error(self) -> float:
        """Of `share`, as an estimate of the share among endlessly many refits."""
        return (self.share * (1 - self.share) / len(self.inside)) ** 0.5

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which keeps a width when the ball is empty or full."""
        shrinkage = Z_95**2 / len(self.inside)
        margin = Z_95 * np.hypot(self.standard_error, Z_95 / (2 * len(self.inside)))
        middle = self.share + shrinkage / 2
        low, high = ((middle + side * margin) / (1 + shrinkage) for side in (-1, 1))
        return max(float(low), 0.0), min(float(high), 1.0)


class EmbeddedModels(ABC):
    """Models as vectors whose Euclidean distances are theirs. Each is named by its row number."""

    vectors: Floats
    dual_vectors: Floats | None = None

    @cached_property
    def central(self) -> int:
        """The model with the least total distance to all the others."""

        def totals(rows: slice) -> Floats:
            return hyperplanes.euclidean(self.vectors[rows], self.vectors).sum(axis=1)

        return int(np.concatenate(list(map_chunks(totals, len(self.vectors), 256))).argmin())

    @cached_property
    def bandwidth(self) -> float:
        """The kernel's width h where none is given."""
        return density.default_bandwidth(self._for_density(self.vectors))

    def distances(self, u: ArrayLike) -> Floats:
        """The distance from the model `u` to each model."""
        return np.linalg.norm(self.vectors - self._embed(u), axis=1)

    def nearest(self, u: ArrayLike, k: int = 5) -> tuple[Floats, Ints]:
        """The distances to the `k` models nearest to `u`, and those models."""
        distances = self.distances(u)
        order = distances.argsort(kind="stable")[: whole_number(k, "number of models", 1)]
        return distances[order], order

    def ball(self, u: ArrayLike, radius: float) -> Ball:
        """The models at most `radius` from `u`, with their share and its sampling error."""
        if not radius >= 0:
            raise InputError(f"A radius must be zero or more, not {radius}.")
        return Ball(self.distances(u) <= radius)

    def density(self, u: ArrayLike, bandwidth: float | None = None) -> float:
        """The mean of exp(−d² / h²) between `u` and the models."""
        vectors, place = map(self._for_density, (self.vectors, self._embed(u)[None]))
        return float(density.density(vectors, place, self._width(bandwidth))[0])

    def modes(self, bandwidth: float | None = None) -> Clustering:
        """The models grouped by the peak of the density that lies uphill from them."""
        modes = density.modes(self._for_density(self.vectors), self._width(bandwidth))
        return clustering.by_size(self.vectors, modes.labels, modes.centres)

    def cluster(
        self,
        count: int,
        method: ClusterMethod = "k-means",
        *,
        distance: Literal["d_q", "dual_euclidean"] = "d_q",
    ) -> Clustering:
        """At most `count` clusters, by "k-means" or Gonzalez's "k-center"."""
        one_of(distance, ["d_q", "dual_euclidean"], "distance")
        vectors = self.vectors if distance == "d_q" else self.dual_vectors
        if vectors is None:
            raise InputError("These models have no coefficients, so no dual-Euclidean distance.")
        return clustering.cluster(vectors, whole_number(count, "count", 1), method=method)

    @abstractmethod
    def _embed(self, u: ArrayLike) -> Floats: ...

    def _for_density(self, vectors: Floats) -> Floats:
        return vectors

    def _width(self, bandwidth: float | None) -> float:
        return self.bandwidth if bandwidth is None else bandwidth


class Ensemble(EmbeddedModels):
    """Refits of a linear model, under d_Q with normals that point upward.

    `hyperplanes` has a row (−a, 1, −b) for each model y = a·x + b, and `coefficients` a row (a, b).
    Euclidean distances between rows of `vectors` are d_Q, and of `dual_vectors` dual-Euclidean.
    """

    dual_vectors: Floats

    def __init__(
        self, fits: Floats, moments: Moments, standardise: bool, columns: ColumnNames = ()
    ) -> None:
        self.moments, self.columns = moments, columns
        origin, self._units = moments.units(standardise)
        self.hyperplanes = fits
        self.coefficients = hyperplanes.to_coefficients(fits)
        self.vectors = moments.embed(self.unit_normals(fits))
        self.dual_vectors = hyperplanes.to_coefficients(
            hyperplanes.in_units(fits, origin, self._units)
        )

    def unit_normals(self, fits: Floats) -> Floats:
        """The hyperplanes, scaled so that the value at a point is its signed distance."""
        upward = hyperplanes.canonical(fits, "upward")
        return upward / np.linalg.norm(upward[..., :-1] * self._units, axis=-1, keepdims=True)

    def _embed(self, u: ArrayLike) -> Floats:
        (u,) = hyperplanes.aligned([u], self.columns, "given") if names_of(u) else [u]
        return self.moments.embed(self.unit_normals(hyperplanes.single(u, len(self._units))))


class PredictionEnsemble(EmbeddedModels):
    """Refits of a model that is not linear, under `prediction_distances`.

    `predictions` has a row for each model and a column for each of the points in `rows`. Where a
    method takes a model `u`, give such a row. `curves` is models × predictors × steps: the
    predictions along each predictor's range, with the others at their medians.
    """

    def __init__(self, rows: Ints, weights: Floats, predictions: Floats, curves: Floats) -> None:
        self.rows, self.predictions, self.curves = rows, predictions, curves
        self.shares = weights / weights.sum()
        self.vectors = prediction_vectors(predictions, weights)
        self.map = density.flatten(self.vectors)

    @property
    def deviations(self) -> Floats:
        """The standard deviation of the refits' predictions, at each of the points in `rows`."""
        return self.predictions.std(axis=0)

    @property
    def spread(self) -> float:
        """The root mean square distance from a refit to the mean of all their predictions."""
        return float(self.shares @ self.deviations**2) ** 0.5

    def _embed(self, u: ArrayLike) -> Floats:
        if np.shape(u) != self.rows.shape:
            raise InputError(f"A model is {len(self.rows):,} predictions here, not {np.shape(u)}.")
        return prediction_vectors([self.predictions[0], finite(u, "predictions")], self.shares)[1]

    def _for_density(self, vectors: Floats) -> Floats:
        """In as many dimensions as there are points, every model would be a mode of its own."""
        return (vectors - self.map.origin) @ self.map.axes


class _Options(TypedDict, total=False):
    count: int
    subsample: int | None
    errors: ArrayLike | None
    places: ArrayLike | None
    weights: ArrayLike | None
    standardise: bool
    seed: int
    monitor: Monitor


@overload
def fit_ensemble(
    points: ArrayLike, method: Regressor = ..., **options: Unpack[_Options]
) -> Ensemble: ...
@overload
def fit_ensemble(
    points: ArrayLike,
    method: Learner | Literal["logistic"],
    *,
    flexibility: Flexibility = ...,
    **options: Unpack[_Options],
) -> PredictionEnsemble: ...
def fit_ensemble(
    points: ArrayLike,
    method: learners.Model = "least-squares",
    *,
    count: int = 500,
    subsample: int | None = None,
    errors: ArrayLike | None = None,
    places: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    standardise: bool = False,
    seed: int = 0,
    monitor: Monitor = silent,
    flexibility: Flexibility = "medium",
) -> EmbeddedModels:
    """Fit the last column of `points` from the others many times, each on redrawn points.

    By default they are a bootstrap resample. Or give one of `subsample`, `errors` and `places`.

    Args:
        points: n × d array.
        method: A regression method of `fit_hyperplane`, or one of "tree", "forest", "boosting",
            "neighbors", "kernel", "splines", "network" and "logistic". For a target with two
            values these are classifiers, and predict the chance of the larger.
        count: The number of models. A larger one adds models and leaves the earlier ones as they
            were.
        subsample: Each model sees this many different points.
        errors: One number, one per point, or an n × d table. The standard deviation of normal
            noise: on the target, or for a table on every coordinate.
        places: One id per row. Rows that share an id are the possible places of one point, as
            likely as their `weights`.
        weights: n numbers, or None for equal weights.
        standardise: Take both distances on standardised columns. The models stay in the points' own
            units.
        seed: Fixes the random draws.
        monitor: A function that is told of progress.
        flexibility: "low", "medium" or "high", for the methods that are not linear.

    Returns:
        An `Ensemble` of hyperplanes, or a `PredictionEnsemble` for a method that is not linear.

    >>> x = np.arange(20.0)
    >>> ensemble = fit_ensemble(np.column_stack([x, 2 * x + 1]), errors=0.1)
    >>> ensemble.coefficients[ensemble.central].round(1)
    array([2., 1.])
    """
    one_of(method, get_args(learners.Model), "method")
    array, masses = weighted_points(points, weights)
    if array.shape[1] < 2:
        raise InputError("A fit needs two columns or more: the predictors, then the target.")
    limits.check_limit(
        "The ensemble", whole_number(count, "count", 2), limits.MAX_MODELS, "models", "Fit fewer."
    )
    if sum(choice is not None for choice in (subsample, errors, places)) > 1:
        raise InputError("Give only one of subsample, errors and places.")
    if subsample is not None:
        draw = resampling.subsample(array, masses, subsample)
    elif errors is not None:
        draw = resampling.with_errors(array, masses, errors)
    elif places is not None:
        owners, masses = resampling.place_chances(places, masses)
        draw = resampling.one_place_each(array, owners, masses)
    else:
        draw = resampling.bootstrap(array, masses)
    seed = whole_number(seed, "seed", 0)
    if method not in REGRESSORS:
        fit = _learner(method, flexibility, np.unique(array[masses > 0, -1]), errors is not None)
        return _refit_learner(draw, fit, array[:, :-1], masses, count, seed, monitor)
    draw = resampling.full_rank(draw, array, masses)
    fits = _refit(draw, method, count, (subsample or len(array)) * array.shape[1], seed, monitor)
    return Ensemble(fits, Moments.of(array, masses), bool(standardise), names_of(points))


def _learner(
    method: learners.Model, flexibility: Flexibility, targets: Floats, has_errors: bool
) -> Callable[..., learners.Predictor]:
    """With two `targets` it is a classifier, and predicts the chance of the larger."""
    fit = partial(learners.fit_predictor, method, flexibility=flexibility)
    if len(targets) != 2 and method == "logistic":
        raise InputError(f"Logistic regression needs two classes, not {len(targets):,} values.")
    if len(targets) != 2:
        return fit
    if has_errors:
        raise InputError("A class cannot have a normal error. Resample the points instead.")

    def classifier(x: Floats, y: Floats, weights: Floats, seed: int) -> learners.Predictor:
        predict = fit(x, (y == targets[1]).astype(float), weights, classes=2, seed=seed)
        return lambda at: predict(at)[:, 1]

    return classifier


def _refit_learner(
    draw: resampling.Draw,
    fit: Callable[..., learners.Predictor],
    x: Floats,
    masses: Floats,
    count: int,
    seed: int,
    monitor: Monitor,
) -> PredictionEnsemble:
    """Only predictions are kept, because hundreds of forests would not fit in memory."""
    rows = learners.some_rows(np.flatnonzero(masses), MEASURED_POINTS, seed)
    asked = np.vstack([x[rows], *(learners.slice_through(x, [j]) for j in range(x.shape[1]))])
    made = np.empty((count, len(asked)))
    for model in range(count):
        monitor(Step("Fitting models", model / count))
        points, weights = draw(np.random.default_rng([seed, model]))
        made[model] = fit(points[:, :-1], points[:, -1], weights, seed=seed + model)(asked)
    curves = made[:, len(rows) :].reshape(count, x.shape[1], -1)
    return PredictionEnsemble(rows, masses[rows], made[:, : len(rows)], curves)


def _refit(
    draw: resampling.Draw, method: Regressor, count: int, values: int, seed: int, monitor: Monitor
) -> Floats:
    """Fit in stacks; one draw holds about `values` numbers."""

    def fit(models: slice) -> Floats:
        drawn = [draw(np.random.default_rng([seed, model])) for model in range(count)[models]]
        points, weights = map(np.array, zip(*drawn, strict=True))
        return fit_hyperplane(points, method, weights=weights, seed=seed)

    fits: list[Floats] = []
    for stack in map_chunks(fit, count, int(np.clip(_CHUNK_VALUES // values, 1, _CHUNK_MODELS))):
        fits.extend(stack)
        monitor(Step("Fitting models", len(fits) / count))
    return np.array(fits)
