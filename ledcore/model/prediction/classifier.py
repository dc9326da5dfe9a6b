"""Classifiers for new items, with confidences calibrated on items that they did not learn from."""

from functools import partial
from typing import Protocol

import numpy as np

from ledcore.base.arrays import Floats, Ints, Labels
from ledcore.base.errors import InputError
from ledcore.base.limits import MAX_JUDGED_CLASSES
from ledcore.base.memo import memo_of
from ledcore.base.progress import Monitor, portion
from ledcore.base.voting import vote
from ledcore.dataset import UNLABELLED
from ledcore.histograms.search.index import Index
from ledcore.model.prediction.predictors import BasePredictors, Features
from ledcore.model.prediction.stacking import FOLDS, Stack, out_of_fold, uniform_noise

_ENOUGH_VALIDATED = 2000  # items, after which the remaining folds are spared
_ASSUMED_NOISE = 0.005
_VOTERS = 5


class Classifier(Protocol):
    def predict(
        self, queries: Features, monitor: Monitor, own: int | None = None
    ) -> tuple[Ints, Floats]:
        """Each query's class, and the probability that it is right.

        A single query may be the known item at the place `own`, whose label is then not used.
        """


class StackedClassifier:
    """The base predictors, fitted on all `known` items and weighed by cross-validation."""

    def __init__(
        self, known: Features, codes: Ints, folds: Ints, seed: int, monitor: Monitor
    ) -> None:
        self._known, self._codes, self._folds, self._seed = known, codes, folds, seed
        sizes, everyone = np.bincount(codes), np.ones(len(codes), bool)
        scores, rows = [], np.empty(0, int)
        for fold in out_of_fold(
            known, codes, everyone, folds, seed, portion(monitor, 0, 0.7), _ENOUGH_VALIDATED
        ):
            was_taught = np.isin(codes[fold.queries], codes[fold.known])
            scores.append(fold.base.scores[was_taught])
            rows = np.append(rows, fold.queries[was_taught])
        self._base = BasePredictors(known, codes, len(sizes), seed, portion(monitor, 0.7, 1))
        if len(rows):
            validated, noise = np.concatenate(scores), uniform_noise(len(sizes), _ASSUMED_NOISE)
            stack = Stack.untrained(validated, sizes)
            stack = stack if known.vectors is None else stack.with_tail()
            self._stack = stack.fitted(validated, codes[rows], noise)
        else:
            self._stack = Stack.untrained(self._base.score(known, monitor).scores, sizes)
        # The rule of succession: n items cannot show that a mistake is rarer than 1 in n + 2.
        self._caution = 1 / (len(rows) + 2)

    def predict(
        self, queries: Features, monitor: Monitor, own: int | None = None
    ) -> tuple[Ints, Floats]:
        base = self._base if own is None else self._without(self._folds[own], monitor)
        chances = self._stack.probabilities(base.score(queries, monitor).scores)
        return chances.argmax(axis=1), chances.max(axis=1).clip(max=1 - self._caution)

    def _without(self, fold: int, monitor: Monitor) -> BasePredictors:
        rows = np.flatnonzero(self._folds != fold)
        if len(np.unique(self._codes[rows])) < 2:
            raise InputError("There are too few other labelled items to predict this one from.")
        fit = partial(
            BasePredictors,
            self._known[rows],
            self._codes[rows],
            self._codes.max() + 1,
            self._seed,
            monitor,
        )
        return memo_of(self).get("without", fold, fit, keep=FOLDS)


class VotingClassifier:
    """The vote of the five nearest. Its confidence is how often as many votes were right.

    That is counted on the items `validated`, which are places in `index`.
    """

    def __init__(self, index: Index, codes: Ints, validated: Ints, monitor: Monitor) -> None:
        self._index, self._codes, self._k = index, codes, min(_VOTERS, len(codes) - 1)
        validated = validated[:: 1 + len(validated) // _ENOUGH_VALIDATED]
        found = index.nearest(index.counts[validated], self._k, exclude=validated, monitor=monitor)
        winners, votes = self._count(found[1])
        tried = np.bincount(votes, minlength=self._k + 1)
        right = np.bincount(votes, winners == codes[validated], self._k + 1)
        self._accuracy = (right + 2 * np.arange(self._k + 1) / (self._k + 1)) / (tried + 2)

    def predict(
        self, queries: Features, monitor: Monitor, own: int | None = None
    ) -> tuple[Ints, Floats]:
        itself = None if own is None else np.array([own])
        found = self._index.nearest(queries.counts, self._k, exclude=itself, monitor=monitor)
        winners, votes = self._count(found[1])
        return winners, self._accuracy[votes]

    def _count(self, neighbours: Ints) -> tuple[Ints, Ints]:
        winners = vote(self._codes[neighbours], self._codes.max() + 1)
        return winners, np.sum(self._codes[neighbours] == winners[:, None], axis=1)


def encode_labels(labels: Labels) -> tuple[Labels, Ints]:
    """The classes in order, and each item's place among them, or −1."""
    classes, codes = np.unique(labels, return_inverse=True)
    return (classes[1:], codes - 1) if classes[0] == UNLABELLED else (classes, codes)


def obstacle(codes: Ints) -> str | None:
    """What these labels have that keeps the stack from being fitted and tested, if anything."""
    sizes = np.bincount(codes[codes >= 0])
    if len(sizes) < 2:
        return "only one class" if len(sizes) else "no labels"
    if sizes.max() == 1:
        return "no two items with the same label"
    if len(sizes) > MAX_JUDGED_CLASSES:
        return f"more than the limit of {MAX_JUDGED_CLASSES:,} classes"
    return None
