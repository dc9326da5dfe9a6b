"""Out-of-fold stacking: class probabilities as a softmax of the base predictors' weighted scores.

The weights are fitted by maximum likelihood on scores of items that the base predictors never saw,
which is what calibrates the probabilities.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ledcore.base.arrays import Bools, Floats, Ints
from ledcore.base.parallel import map_tasks
from ledcore.base.progress import Monitor, Step, portion
from ledcore.model.prediction.predictors import BasePredictors, BaseScores, Features

FOLDS = 5
_PRIOR_WEIGHT, _PRIOR_DEVIATION = 0.75, 3.0  # of each predictor, in units of its spread
_MOST_FITTED = 1_000_000  # items × classes; a handful of weights needs no more


@dataclass(frozen=True, eq=False)
class Fold:
    known: Ints
    queries: Ints
    base: BaseScores


def out_of_fold(
    features: Features,
    codes: Ints,
    teaches: Bools,
    folds: Ints,
    seed: int,
    monitor: Monitor,
    enough: int | None = None,
) -> Iterator[Fold]:
    """Score each fold by predictors fitted on the items of the other folds that `teaches` marks.

    An item whose fold is −1 is not scored, nor is a fold that leaves fewer than two classes.
    Once `enough` items are scored, the remaining folds are spared.
    """
    # Ties between neighbours go to the earlier row: in a sorted file, to one class.
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    parts = [
        (shuffled[(teaches & (folds != fold))[shuffled]], np.flatnonzero(folds == fold))
        for fold in range(FOLDS)
    ]
    parts = [(known, asked) for known, asked in parts if len(asked) and len(set(codes[known])) > 1]
    if enough is not None:
        parts = parts[: 1 + np.searchsorted(np.cumsum([len(asked) for _, asked in parts]), enough)]
    work = partial(_score_fold, features, codes, seed)
    return map_tasks(work, parts, lambda step: monitor(Step("Cross-validating", step.fraction)))


def _score_fold(
    features: Features, codes: Ints, seed: int, part: tuple[Ints, Ints], monitor: Monitor
) -> Fold:
    known, queries = part
    predictors = BasePredictors(
        features[known], codes[known], codes.max() + 1, seed, portion(monitor, 0, 0.6)
    )
    return Fold(known, queries, predictors.score(features[queries], portion(monitor, 0.6, 1)))


def uniform_noise(n_classes: int, rate: float) -> Floats:
    """P(label | class), if that share of the labels moved to another class at random."""
    return np.where(np.eye(n_classes), 1 - rate, rate / (n_classes - 1))


@dataclass(frozen=True, eq=False)
class Stack:
    """p(c) ∝ exp(Σₖ weights[k] · scores[c, k] / spreads[k] + weights[−1] · log_sizes[c])."""

    spreads: Floats
    log_sizes: Floats
    weights: Floats

    @classmethod
    def untrained(cls, scores: Floats, sizes: Ints) -> Self:
        spreads = np.maximum(scores.std(axis=(0, 1)), 1e-6)
        return cls(spreads, np.log(sizes.clip(min=1)), _prior(len(spreads)))

    def probabilities(self, scores: Floats) -> Floats:
        weighted = np.einsum("ncp,p->nc", scores, (self.weights[:-1] / self.spreads).astype("f4"))
        return softmax(weighted + self.weights[-1] * self.log_sizes, axis=1)

    def fitted(self, scores: Floats, codes: Ints, noise: Floats) -> Self:
        """The weights that best explain the labels `codes`, where P(label | class) is `noise`.

        Allowing for noise keeps a few wrong labels from flattening all the probabilities.
        """
        sample = slice(None, None, 1 + scores[..., 0].size // _MOST_FITTED)
        scores, if_class = scores[sample], noise.T[codes[sample]]
        prior = _prior(len(self.spreads))

        def loss(weights: Floats) -> tuple[float, Floats]:
            chances = replace(self, weights=weights).probabilities(scores)
            joint = chances * if_class
            likelihood = joint.sum(axis=1, keepdims=True)
            residuals, drift = joint / likelihood - chances, (weights - prior) / _PRIOR_DEVIATION
            by_predictor = np.einsum("nc,ncp->p", residuals, scores) / self.spreads
            gradient = np.append(by_predictor, residuals.sum(axis=0) @ self.log_sizes)
            return drift @ drift / 2 - np.log(likelihood).sum(), drift / _PRIOR_DEVIATION - gradient

        bounds = [(0, None)] * len(self.spreads) + [(None, None)]
        best = minimize(loss, self.weights, jac=True, bounds=bounds, tol=1e-6)
        return replace(self, weights=best.x)


def _prior(n_predictors: int) -> Floats:
    return np.append(np.full(n_predictors, _PRIOR_WEIGHT), 0)
