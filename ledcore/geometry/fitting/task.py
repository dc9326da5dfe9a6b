"""One set of points, and any model of them brought to one form: its predictions there."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ledcore.base.arrays import Floats, Ints
from ledcore.base.checks import finite, point_weights, whole_number
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, Step, silent
from ledcore.base.wording import listed, quoted
from ledcore.geometry.fitting.learners import Flexibility, Predictor, fit_predictor
from ledcore.geometry.fitting.linear import Method, fit_hyperplane, lift
from ledcore.geometry.hyperplanes import to_coefficients
from ledcore.geometry.named_columns import names_of

FOLDS = 5
MOST_CLASSES = 30
_CHANCE_WORDS = {"p", "pr", "prob", "proba", "probability", "chance", "score", "pred", "risk"}


def point_shares(weights: ArrayLike | None, count: int) -> Floats:
    each = point_weights(weights, count)
    if each.ndim != 1:
        raise InputError(f"Weights must be one number per point, not shape {each.shape}.")
    return each / each.sum()


@dataclass(frozen=True, eq=False)
class FittedModel:
    predictions: Floats  # n values, or n × classes probabilities
    held_out: Floats | None = None  # the same from fits without each point, if it was fitted here
    predictor: Predictor | None = None  # for the models that have a name
    probability_of: Any = None  # the class that one given probability a point was taken to be of


class FitTask:
    """The points that models are fitted on and compared at: predictors, target and weights."""

    def __init__(
        self, X: Any, y: ArrayLike | None, weights: ArrayLike | None, classify: bool | None = None
    ) -> None:
        try:
            frame = pd.DataFrame(X).infer_objects()
        except ValueError as error:
            raise InputError("X must be a table with one row per point.") from error
        if not len(frame):
            raise InputError("X must be a table with one row per point.")
        self.X = X if isinstance(X, pd.DataFrame) else frame.to_numpy()
        self.numbers = _as_numbers(frame)
        self.shares = point_shares(weights, len(frame))
        self.target = None if y is None else np.asarray(y)
        self.classes: list[Any] = []
        self.y: Floats | None = None  # the target as numbers: a class is its place in `classes`
        if self.target is None:
            return
        if self.target.shape != (len(frame),) or pd.isna(self.target).any():
            raise InputError(
                f"y needs one value for each of the {len(frame):,} points, and no gap."
            )
        codes, values = pd.factorize(self.target, sort=True)
        is_text = not pd.api.types.is_numeric_dtype(pd.Series(values).infer_objects())
        if not (classify or (classify is None and (is_text or len(values) == 2))):
            self.y = finite(self.target, "targets")
        elif 2 <= len(values) <= MOST_CLASSES:
            self.classes, self.y = values.tolist(), codes.astype(float)
        else:
            raise InputError(
                f"A classifier needs 2 to {MOST_CLASSES} classes, not {len(values):,}."
            )

    def fit(
        self,
        name: str,
        model: Any,
        flexibility: Flexibility = "medium",
        seed: int = 0,
        monitor: Monitor = silent,
        probability_of: Any = None,
    ) -> FittedModel:
        """Fit and cross-validate `model`, unless it is fitted already or is its predictions."""
        if not isinstance(model, str) and not hasattr(model, "predict"):
            return self._given(name, model, len(self.shares), probability_of)
        if not isinstance(model, str) and _is_fitted(model):
            return FittedModel(self._predicted(name, model, self.X))
        counted = np.flatnonzero(self.shares)
        if self.y is None or len(counted) < 3 or not self.numbers.shape[1]:
            raise InputError(f"To fit {quoted(name)} takes a target, a predictor and three points.")

        def trained(rows: Ints) -> Predictor:
            if not isinstance(model, str):
                return self._trained_estimator(name, model, rows)
            assert self.y is not None
            y = self._ranks[self.y.astype(int)] if self.classes else self.y
            data = self.x[rows], y[rows].astype(float), self.shares[rows]
            settings = {"classes": len(self.classes), "flexibility": flexibility, "seed": seed}
            predict = fit_predictor(model, *data, **settings)  # type: ignore[arg-type]
            return (lambda at: predict(at)[:, self._ranks]) if self.classes else predict

        inputs = self.x if isinstance(model, str) else self.X
        predictor = trained(counted)
        predictions = predictor(inputs)
        held_out = predictions.copy()
        folds = self._folds(counted, seed)
        for done, fold in enumerate(folds):
            monitor(Step(f"Cross-validating {name}", done / len(folds)))
            held_out[fold] = trained(np.setdiff1d(counted, fold))(inputs.take(fold, axis=0))
        return FittedModel(predictions, held_out, predictor if isinstance(model, str) else None)

    def cross_validate_hyperplane(
        self, method: Method, penalty: float, degree: int
    ) -> dict[str, float]:
        """The scores of `fit_hyperplane`, on the same folds as `fit` with the seed 0."""
        assert self.y is not None
        points = np.column_stack([self.x, self.y])
        held_out = np.zeros(len(points))
        for fold in self._folds(np.flatnonzero(self.shares), 0):
            weights = self.shares.copy()
            weights[fold] = 0
            plane = fit_hyperplane(points, method, weights=weights, penalty=penalty, degree=degree)
            x = lift(points[fold], degree)[:, :-1] if degree > 1 else self.x[fold]
            form = plane if self.classes else to_coefficients(plane)
            held_out[fold] = x @ form[:-1] + form[-1]
        made = np.eye(2)[(held_out > 0).astype(int)] if self.classes else held_out
        return self.scores(self.losses(made))

    def losses(self, predictions: Floats) -> Floats:
        """For each point, the squared error, or 1 for a wrong class."""
        assert self.y is not None
        if self.classes:
            return (predictions.argmax(axis=-1) != self.y).astype(float)
        return (predictions - self.y) ** 2

    def scores(self, losses: Floats) -> dict[str, Any]:
        """The "accuracy", or the "RMSE" and "R²", of one model's `losses` or of a row for each."""
        assert self.y is not None
        mean = losses @ self.shares
        if self.classes:
            return {"accuracy": 1 - mean}
        variance = self.shares @ (self.y - self.shares @ self.y) ** 2 if np.ptp(self.y) else 0
        return {"RMSE": np.sqrt(mean), "R²": 1 - mean / (variance or np.nan)}

    @cached_property
    def x(self) -> Floats:
        return finite(self.numbers, "predictors")

    @cached_property
    def _ranks(self) -> Ints:
        """Each class's place in order of appearance, so that no fit depends on their names."""
        assert self.y is not None
        return np.unique(self.y, return_index=True)[1].argsort().argsort()

    def _folds(self, rows: Ints, seed: int) -> list[Ints]:
        """Random parts of equal size, each with its share of every class."""
        order = np.random.default_rng(whole_number(seed, "seed", 0)).permutation(rows)
        if self.classes and self.y is not None:
            order = order[self._ranks[self.y[order].astype(int)].argsort(kind="stable")]
        return [order[start::FOLDS] for start in range(min(FOLDS, len(rows)))]

    def _trained_estimator(self, name: str, model: Any, rows: Ints) -> Predictor:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        assert self.target is not None
        shares, options = self.shares[rows], {}
        if np.ptp(shares):
            step, last = model.steps[-1] if hasattr(model, "steps") else ("", model)
            if not has_fit_parameter(last, "sample_weight"):
                raise InputError(f"{quoted(name)} takes no weights. Fit it first, then pass it.")
            options[f"{step}__sample_weight" if step else "sample_weight"] = shares / shares.mean()
        fitted = clone(model).fit(self.X.take(rows, axis=0), self.target[rows], **options)
        return lambda at: self._predicted(name, fitted, at)

    def _predicted(self, name: str, model: Any, at: Any) -> Floats:
        wanted = [*getattr(model, "feature_names_in_", ())]
        if wanted and set(wanted) <= set(names_of(at)):
            at = at[wanted]
        if not hasattr(model, "predict_proba") or not (self.classes or self.y is None):
            return self._given(name, model.predict(at), len(at)).predictions
        probabilities = model.predict_proba(at)
        return (
            probabilities @ self._one_hot(name, model.classes_) if self.classes else probabilities
        )

    def _given(self, name: str, predictions: Any, count: int, of: Any = None) -> FittedModel:
        """Predictions in the common form. A predicted class has the probability 1."""
        array = np.asarray(predictions)
        array = array[:, 0] if array.shape == (count, 1) else array
        if array.shape[:1] != (count,) or array.ndim > 2:
            raise InputError(
                f"{quoted(name)} needs a prediction for each of the {count:,} points, not shape "
                f"{array.shape}."
            )
        if self.classes and array.ndim == 1:
            is_probability = array.dtype.kind in "iuf" and ((array >= 0) & (array <= 1)).all()
            are_classes = of is None and np.isin(array, self.classes).all()
            if len(self.classes) > 2 or not is_probability or are_classes:
                return FittedModel(self._one_hot(name, array))
            if of is None:
                of = self._class_meant(f"{name} {getattr(predictions, 'name', '')}", array)
            is_meant = self._one_hot(name, [of])[0] > 0
            chances = np.where(is_meant, array[:, None], 1 - array[:, None])
            return FittedModel(chances, probability_of=of)
        array = finite(array, f"predictions of {quoted(name)}")
        if self.y is not None and array.shape[1:] != np.shape(self.classes)[: len(self.classes)]:
            wanted = "a probability for each class" if self.classes else "one number"
            raise InputError(f"{quoted(name)} must give each point {wanted}.")
        return FittedModel(array)

    def _class_meant(self, name: str, chances: Floats) -> Any:
        """The class whose probability `chances` are: 1 of 0 and 1, else the one that their name
        states, as in "prob_churn", else the one whose points they rate higher."""
        if self.classes == [0, 1] or self.y is None or len(chances) != len(self.y):
            return self.classes[1]
        words = _words(name)
        stated = [
            each
            for each in self.classes
            if isinstance(each, str) and len(each) > 1 and set(_words(each)) <= set(words)
        ]
        is_negated = {"no", "not", "non"} & set(words) - set(_words(" ".join(stated)))
        if len(stated) == 1 and _CHANCE_WORDS & set(words) and not is_negated:
            return stated[0]
        return self.classes[int(chances[self.y == 1].mean() >= chances[self.y == 0].mean())]

    def _one_hot(self, name: str, labels: Any) -> Floats:
        codes = pd.Index(self.classes, dtype=object).get_indexer(np.asarray(labels, dtype=object))
        if codes.min() < 0:
            raise InputError(
                f"{quoted(name)} predicts {quoted(labels[codes.argmin()])}, which is neither a "
                f"probability for two classes nor one of the classes {listed(self.classes)}."
            )
        return np.eye(len(self.classes))[codes]


def _as_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """The numeric columns, and an indicator for each category of the others."""
    numeric = frame.select_dtypes(["number", "bool"]).columns
    usable = [c for c in frame.columns if c in numeric or frame[c].nunique() <= MOST_CLASSES]
    texts = [column for column in usable if column not in numeric]
    frame = frame[usable].copy()
    for column in texts:  # in order of appearance, so that no fit depends on the categories' names
        frame[column] = pd.Categorical(frame[column], [*frame[column].dropna().unique()])
    frame = pd.get_dummies(frame, prefix_sep=" = ", columns=texts) if texts else frame
    return frame.astype(float)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _is_fitted(model: Any) -> bool:
    from sklearn.base import BaseEstimator
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        if isinstance(model, BaseEstimator):
            check_is_fitted(model)
    except NotFittedError:
        return False
    return True
