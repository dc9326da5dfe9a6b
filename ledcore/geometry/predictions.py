"""Any models, compared by their predictions at the points. This extends the paper's d_Q."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ledcore.base.arrays import Floats
from ledcore.base.checks import finite
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, portion, silent
from ledcore.base.wording import listed, quoted
from ledcore.geometry.disagreement import Disagreement, as_gaps
from ledcore.geometry.fitting.learners import Flexibility
from ledcore.geometry.fitting.task import FitTask, FittedModel, point_shares
from ledcore.geometry.hyperplanes import euclidean


def prediction_distances(predictions: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """The root mean square difference between each two models' predictions.

        d(f, g) = sqrt(Σ w_q (f(q) − g(q))²), with the weights scaled to sum to 1.

    Args:
        predictions: models × points. For classifiers, the probability of one class; or models ×
            points × classes, where a point counts half the sum of its classes' squared
            differences, so that two classes give the same result either way.
        weights: One number per point, or None for equal weights.

    Returns:
        A models × models matrix, in the unit of the predictions.

    >>> prediction_distances([[1, 2, 3], [3, 4, 5]]).round(9).tolist()
    [[0.0, 2.0], [2.0, 0.0]]
    """
    vectors = prediction_vectors(predictions, weights)
    return euclidean(vectors, vectors)


def prediction_vectors(predictions: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """A row for each model, such that Euclidean distances are `prediction_distances`."""
    array = finite(predictions, "predictions")
    if array.ndim not in (2, 3) or not array.size:
        raise InputError(
            f"Predictions need a row for each model and a column for each point, not shape "
            f"{array.shape}."
        )
    roots = np.sqrt(point_shares(weights, array.shape[1]))
    # Differences from one model lose no digits to a large common value.
    gaps = array - array[0]
    return (
        gaps * roots if array.ndim == 2 else (gaps * roots[:, None] / 2**0.5).reshape(len(gaps), -1)
    )


class ModelComparison:
    """What `compare_models` returns.

    Attributes:
        names: The models, in the order of every other attribute.
        classes: The target's classes, sorted; empty for a regression.
        predictions: models × points, or models × points × classes for probabilities.
        distances: The models × models matrix of `prediction_distances`.
        probability_of: For each model given as one probability a point, the class that it is of.
    """

    def __init__(self, task: FitTask, models: Mapping[str, FittedModel]) -> None:
        if len(models) < 2 or len({model.predictions.shape for model in models.values()}) > 1:
            raise InputError("Give two models or more, all of which predict the same thing.")
        self.task, self.models = task, dict(models)
        self.names, self.classes = list(models), task.classes
        meant = {name: model.probability_of for name, model in models.items()}
        self.probability_of = {name: of for name, of in meant.items() if of is not None}
        self.predictions = np.array([model.predictions for model in models.values()])
        self.distances = prediction_distances(self.predictions, task.shares)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """For each model its "RMSE" and "R²", or its "accuracy", and whether "cross-validated"."""
        columns = {} if self.task.y is None else self.task.scores(self._losses)
        validated = [model.held_out is not None for model in self.models.values()]
        index = pd.Index(self.names, name="model")
        return pd.DataFrame({**columns, "cross-validated": validated}, index=index)

    def disagreement(self, first: str, second: str) -> Disagreement:
        """Where two of the models, given by name, differ most.

        The gaps are the first's predictions less the second's. For two classes they are of the
        second class's probability, and for more they are sizes without a sign.
        """
        if unknown := [name for name in (first, second) if name not in self.models]:
            raise InputError(f"There is no model {quoted(unknown[0])} in {listed(self.names)}.")
        gaps = self.models[first].predictions - self.models[second].predictions
        return Disagreement.of(self.task.numbers, as_gaps(gaps), self.task.shares)

    def leading_predictors(self) -> list[int]:
        """The numeric columns of X, those most correlated with the mean prediction first."""
        means = self.predictions.mean(axis=0).reshape(len(self.task.shares), -1)
        mean = means[:, means.var(axis=0).argmax()]
        with np.errstate(all="ignore"):  # a constant column has no correlation
            strengths = self.task.numbers.reset_index(drop=True).corrwith(pd.Series(mean)).abs()
        return np.argsort(-strengths.fillna(0).to_numpy(dtype=float), kind="stable").tolist()

    def furthest_alike(self) -> tuple[str, str] | None:
        """The furthest pair that scores alike, if there is one.

        Alike is within 10% in RMSE or 5 points of accuracy, and within two standard errors.
        A score on the points that a model was fitted on flatters it, so a cross-validated model
        is only paired with another.
        """
        if self.task.y is None:
            return None
        shares, validated = self.task.shares, self.scores["cross-validated"].tolist()

        def alike(pair: tuple[int, int]) -> bool:
            gaps = self._losses[pair[0]] - self._losses[pair[1]]
            error = np.linalg.norm(shares * (gaps - shares @ gaps))
            low, high = sorted(self.scores.iloc[list(pair), 0])
            is_near = high <= (low + 0.05 if self.classes else 1.1 * low)
            is_fair = validated[pair[0]] == validated[pair[1]]
            return is_near and is_fair and abs(shares @ gaps) <= 2 * error

        pairs = filter(alike, combinations(range(len(self.names)), 2))
        found = max(pairs, key=self.distances.__getitem__, default=None)
        return found and (self.names[found[0]], self.names[found[1]])

    @cached_property
    def _losses(self) -> Floats:
        made = [m.predictions if m.held_out is None else m.held_out for m in self.models.values()]
        return self.task.losses(np.array(made))


def compare_models(
    models: Mapping[str, Any] | Iterable[str],
    X: Any,
    y: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    classify: bool | None = None,
    probability_of: Mapping[str, Any] | None = None,
    flexibility: Flexibility = "medium",
    seed: int = 0,
    monitor: Monitor = silent,
) -> ModelComparison:
    """Compare any models by what they predict for the points: how far apart they are, and where.

    Args:
        models: A list of built-in models, or a dict from your own names to any of these:
            a built-in model, which is "tree", "forest", "boosting", "neighbors", "kernel",
            "splines", "network", "logistic" or a regression method of `fit_hyperplane`;
            a scikit-learn estimator that is not fitted yet; a fitted model with `predict`;
            an array of predictions. The first two kinds are fitted and cross-validated here.
        X: The predictors, as an array or a DataFrame with one row per point.
        y: The target. Without it, nothing can be fitted or scored.
        weights: One number per point, or None for equal weights.
        classify: Whether y holds classes. By default it does if it is text or has two values.
        probability_of: For models given as one probability a point, the class that each is of. By
            default 1 of 0 and 1, else the class in its name, else the one that it rates higher.
        flexibility: "low", "medium" or "high", for the built-in models that are not linear.
        seed: Fixes the folds and the built-in models.
        monitor: A function that is told of progress.

    Returns:
        A `ModelComparison`, with `distances`, `scores` and `disagreement(first, second)`.

    >>> x = np.arange(40.0)
    >>> found = compare_models({"line": "least-squares", "mine": x + (x >= 30)}, x[:, None], x)
    >>> found.disagreement("line", "mine").region
    {0: (30.0, inf)}
    """
    named = dict(models) if isinstance(models, Mapping) else {model: model for model in models}
    task, fitted = FitTask(X, y, weights, classify), {}
    for done, (name, model) in enumerate(named.items()):
        part = portion(monitor, done / len(named), (done + 1) / len(named))
        of = (probability_of or {}).get(name)
        fitted[name] = task.fit(name, model, flexibility, seed, part, of)
    return ModelComparison(task, fitted)
