"""Validation splits, and the score of a distance on one."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.stats import rankdata

from ledcore.base.arrays import Bools, Floats, Ints, evenly, starts_of
from ledcore.base.voting import vote
from ledcore.histograms.distance import Distance
from ledcore.histograms.solvers.inputs import Examples, Run, at_most
from ledcore.histograms.solvers.pairs import pair_distances

_MOST_QUERIES, _MOST_STORED = 1_000, 10_000  # so that an iteration costs the same on any data
_RANKS = 30


class HoldoutScore(NamedTuple):
    """A distance's score on each independent unit: a group, an item, or all the pairs.

    For pairs, both measures are the chance that a must-link is nearer than a cannot-link.
    """

    qualities: Floats  # the share of same-class items among the first neighbours, by 1 / rank
    votes: Floats  # how often the nearest vote for the right class

    @classmethod
    def joined(cls, scores: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*scores, strict=True)))

    @property
    def quality(self) -> float:
        return float(self.qualities.mean())

    @property
    def accuracy(self) -> float:
        return float(self.votes.mean())


@dataclass(frozen=True)
class Holdout:
    training: Examples
    held_out: Examples

    @property
    def n_held_out(self) -> int:
        """How many groups, items or pairs are held out."""
        if self.held_out.groups is not None:
            return len(np.unique(self.held_out.groups))
        return len(self.held_out.pairs or self.held_out)

    @cached_property
    def _stored(self) -> Examples:
        return self.training.rows(evenly(len(self.training), _MOST_STORED))

    def score(self, distance: Distance, run: Run) -> HoldoutScore:
        n_neighbors = run.settings.n_neighbors
        if (pairs := self.held_out.pairs) is not None:
            ranks = rankdata(pair_distances(distance, self.held_out.counts, pairs))
            n_same, n_other = pairs.same.sum(), (~pairs.same).sum()
            ordered = (ranks[~pairs.same].sum() - n_other * (n_other + 1) / 2) / (n_same * n_other)
            return HoldoutScore(np.array([ordered]), np.array([ordered]))
        stored = self._stored
        assert stored.codes is not None and self.held_out.codes is not None
        k = min(max(_RANKS, n_neighbors), len(stored))
        index = distance.index(stored.counts)
        found = stored.codes[index.nearest(self.held_out.counts, k, monitor=run.checkpoint)[1]]
        hits = found == self.held_out.codes[:, None]
        qualities = np.average(hits, axis=1, weights=1 / np.arange(1, k + 1))
        votes = vote(found[:, :n_neighbors], int(found.max()) + 1) == self.held_out.codes
        groups = self.held_out.groups
        units = (
            np.arange(len(hits)) if groups is None else np.unique(groups, return_inverse=True)[1]
        )
        return HoldoutScore(
            *(np.bincount(units, of) / np.bincount(units) for of in (qualities, votes))
        )


def best_of(scores: list[HoldoutScore]) -> int:
    """Which has the best quality, among those whose vote is not clearly worse than another's.

    It must lead the first of them by a standard error: on few units, a smaller lead is luck.
    """
    surest = max(scores, key=lambda score: score.accuracy).votes
    sound = [n for n, score in enumerate(scores) if not _leads(surest, score.votes, errors=2)]
    best = max(sound, key=lambda n: scores[n].quality)
    return best if _leads(scores[best].qualities, scores[sound[0]].qualities, 1) else sound[0]


def _leads(first: Floats, second: Floats, errors: float) -> bool:
    gains = first - second
    return bool(gains.mean() > errors * gains.std() / np.sqrt(len(gains)))


def validation_split(
    examples: Examples, fraction: float, rng: np.random.Generator
) -> Holdout | None:
    """A stratified split that keeps each group on one side, or None if there is too little data."""
    counts, groups = examples.counts, examples.groups
    if (pairs := examples.pairs) is not None:
        if groups is None:
            held = _stratified(pairs.same.astype(int), fraction, rng)
        else:  # either of its two items takes a pair out of training
            items = _whole_groups(np.zeros_like(groups), groups, fraction / 2, rng)
            held = items[pairs.first] | items[pairs.second]
        if any(len(set(pairs.same[side])) < 2 for side in (held, ~held)):
            return None
        return Holdout(Examples(counts, pairs=pairs[~held]), Examples(counts, pairs=pairs[held]))
    if examples.classes is None:
        return None
    groups = np.arange(len(examples)) if groups is None else groups
    held = _whole_groups(examples.classes, groups, min(fraction, _MOST_QUERIES / len(groups)), rng)
    training = examples.rows(np.flatnonzero(~held))
    if not held.any() or training.classes is None:
        return None
    return Holdout(training, examples.rows(at_most(_MOST_QUERIES, np.flatnonzero(held), rng)))


def _whole_groups(codes: Ints, groups: Ints, fraction: float, rng: np.random.Generator) -> Bools:
    """The items of about `fraction` of the groups. A group counts for its first item's class."""
    _, first, places = np.unique(groups, return_index=True, return_inverse=True)
    return _stratified(codes[first], fraction, rng)[places]


def _stratified(codes: Ints, fraction: float, rng: np.random.Generator) -> Bools:
    """About `fraction` of each class, but never its last two members."""
    shuffled = rng.permutation(len(codes))
    shuffled = shuffled[np.argsort(codes[shuffled], kind="stable")]
    sizes = np.bincount(codes)
    quota: Floats = np.minimum(np.ceil(fraction * sizes - 0.5).clip(1), sizes - 2)
    place = np.arange(len(codes)) - np.repeat(starts_of(sizes)[:-1], sizes)
    return place[np.argsort(shuffled)] < quota[codes]
