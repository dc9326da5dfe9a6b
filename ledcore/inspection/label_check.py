"""Suspect and missing labels.

Each item's class is predicted by models that saw neither it, nor its copies, nor its group. Bayes'
rule then weighs that prediction against the item's label, given how labels go wrong here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from ledcore.base.arrays import Bools, Floats, Ints, Labels
from ledcore.base.messages import Message
from ledcore.base.progress import Monitor
from ledcore.base.wording import counted, listed, quoted
from ledcore.dataset import UNLABELLED, Schema, label_parts
from ledcore.histograms.search.all_neighbours import MOST_SEARCHED_EXACTLY
from ledcore.inspection.neighbourhoods import Neighbourhood, list_neighbours, ranked
from ledcore.inspection.noise import class_probabilities, fit_noise
from ledcore.model.prediction.classifier import encode_labels, obstacle
from ledcore.model.prediction.predictors import N_PREDICTORS, Features
from ledcore.model.prediction.stacking import FOLDS, Stack, out_of_fold
from ledcore.model.splits import folds

_DOUBTFUL_SCORE = 0.1
# A correction is sure if it is this likely, both with the present label counted and without.
_SURE_WITH_LABEL, _SURE_WITHOUT = 0.97, 0.99
_EVIDENCE = 5  # neighbours kept for each item
_MOST_FITTED = 3_000_000  # items × classes, from which the noise is estimated
_CELLS_AT_ONCE = 2_000_000  # items × classes
_FOLDS_OF_LARGE_SETS = 3  # two thirds of such a set teach as well as four fifths
_CAUTION = 100  # items
_BEYOND_LUCK = 2.33  # deviations, which chance passes once in a hundred times
_FEWEST_NOTICED = 0.1  # of wrong labels; below that, finding none is no all-clear
_TIE = 0.01  # a class must be likelier than the label by this much to be suggested in its place


@dataclass(frozen=True, eq=False)
class LabelCheck:
    """The tables are those of `Found`."""

    suspect_labels: pd.DataFrame
    sure_corrections: pd.DataFrame
    missing_labels: pd.DataFrame
    evidence: pd.DataFrame
    confused_classes: pd.DataFrame
    notes: list[str]
    _doubtful: pd.DataFrame  # not suspect, but worth a look; each with its best other class


@dataclass(frozen=True, eq=False)
class _Predictions:
    """What the other folds make of each item."""

    chances: Floats  # (items, classes)
    was_taught: Bools  # (items, classes): whether those folds hold the class
    noise: Floats  # P(label | class)
    evidence: Neighbourhood  # row −1 where there are too few

    @classmethod
    def blank(cls, count: int, n_classes: int) -> Self:
        shape, nearest = (count, n_classes), (count, _EVIDENCE)
        evidence = Neighbourhood(np.full(nearest, np.nan), np.full(nearest, -1))
        return cls(np.ones(shape), np.zeros(shape, bool), np.ones((n_classes,) * 2), evidence)


def check_labels(
    items: pd.DataFrame,
    features: Features,
    first: Ints,
    units: Ints,
    seed: int,
    monitor: Monitor,
    schema: Schema = Schema(),  # noqa: B008 (frozen)
) -> LabelCheck:
    """Check the `label` of each of the `items`.

    `first` is the first row with each item's very content. Items that share a number in `units`
    never vouch for one another. `schema` tells where the labels were read.
    """
    labels = items["label"].to_numpy()
    several = label_parts(labels)
    classes, codes = encode_labels(np.where(items["label"].isin(several), UNLABELLED, labels))
    is_empty = features.counts.sum(axis=1) == 0
    is_distinct = ~items.assign(first=first).duplicated(["first", "label"]).to_numpy()
    if why := obstacle(codes):
        classes, predicted = np.array([UNLABELLED], object), _Predictions.blank(len(items), 1)
    else:
        n_folds = FOLDS if len(items) <= MOST_SEARCHED_EXACTLY else _FOLDS_OF_LARGE_SETS
        parts = np.where(is_empty, -1, folds(labels, units, n_folds, seed))
        teaches = is_distinct & ~is_empty & (codes >= 0)
        predicted = _predict(features, codes, teaches, parts, seed, monitor)
    given = _given_classes(labels, classes, several)
    chances = predicted.chances[first]
    posterior = np.empty(given.shape)
    for part in _parts(first, len(classes)):
        firsts = np.searchsorted(part, first[part])
        posterior[part] = _posterior(
            chances[part], predicted.noise, given[part], firsts, is_distinct[part]
        )

    rows, likeliest = np.arange(len(items)), chances.argmax(axis=1)
    other = np.where(given, -1, posterior).argmax(axis=1)  # the best class that it is not given
    own, if_other = posterior.sum(axis=1, where=given), posterior[rows, other]
    is_predicted = (predicted.was_taught & given).any(axis=1)
    has_rival = items["label"].where(given.any(axis=1)).groupby(first).transform("nunique") > 1
    is_checked = is_predicted | (has_rival.to_numpy() & given.any(axis=1))
    is_doubted, looks_other = if_other > own + _TIE, ~given[rows, likeliest]
    is_sure = (if_other >= _SURE_WITH_LABEL) & (chances[rows, other] >= _SURE_WITHOUT)
    is_missing = (labels == UNLABELLED) & predicted.was_taught.any(axis=1)
    has_evidence = is_missing | (is_predicted & (looks_other | (own <= 1 - _DOUBTFUL_SCORE)))

    changes = items.assign(suggested=classes[other], score=(1 - own).clip(0, 1))
    ranking = changes.assign(suggested=np.where(is_doubted, classes[other], labels))
    is_doubtful = is_predicted & ~is_doubted & (changes["score"] >= _DOUBTFUL_SCORE)
    mistaken = np.where(looks_other, classes[likeliest], labels)
    if not why and not is_checked.any():
        why = "too few items of each class that are not copies or of one group"
    notes = _unchecked(labels, ~is_checked & (labels != UNLABELLED), is_empty)
    tested = np.flatnonzero(is_predicted & is_distinct & (codes >= 0))
    tested = tested[:: 1 + len(tested) * len(classes) // _MOST_FITTED]
    no_item = np.zeros(len(items), bool)
    if why:
        notes = [f"No label was checked, because the dataset has {why}."]
    elif not _beats_chance(chances[tested], codes[tested]):
        notes = [_unpredictable(schema.label_column, "no better than chance")]
        is_missing = is_checked = is_predicted = is_doubtful = has_evidence = no_item
    elif not is_doubted[is_checked].any() and not _notices_mistakes(
        chances[tested], predicted.noise
    ):
        if schema.label_is_guessed:
            notes = [_unpredictable(schema.label_column, "too weakly for a wrong one to stand out")]
            is_checked = no_item
        else:
            notes.append("The items predict their labels so weakly that few wrong ones would show.")
    return LabelCheck(
        suspect_labels=ranked(ranking[is_checked], "score"),
        sure_corrections=ranked(changes[is_predicted & is_sure & (codes >= 0)], "score"),
        missing_labels=ranked(changes.assign(score=if_other)[is_missing], "score"),
        evidence=list_neighbours(items, items.index[has_evidence], predicted.evidence),
        confused_classes=_confusions(labels[is_predicted], mistaken[is_predicted]),
        notes=notes,
        _doubtful=ranked(changes[is_doubtful], "score"),
    )


def suspects_of(ranking: pd.DataFrame) -> pd.DataFrame:
    """Those of `suspect_labels` for which another class is likelier than the label."""
    return ranking[ranking["label"] != ranking["suggested"]]


def _beats_chance(chances: Floats, codes: Ints) -> bool:
    """Whether the items' own labels get more probability than shuffled ones would: a z-test."""
    if not len(codes):
        return False
    shares = np.bincount(codes, minlength=chances.shape[1]) / len(codes)
    excess = chances - chances.mean(axis=0)
    excess -= (excess @ shares)[:, None]
    spread = np.sqrt(np.sum(excess**2 @ shares))
    return bool(excess[np.arange(len(codes)), codes].sum() > _BEYOND_LUCK * spread + 1e-9)


def _notices_mistakes(chances: Floats, noise: Floats) -> bool:
    """Whether enough items would be suspect if their label were another than the likeliest."""
    best = chances.argmax(axis=1)
    noticed = chances.max(axis=1, keepdims=True) * noise[best] > chances * np.diag(noise)
    return bool(noticed.sum() >= _FEWEST_NOTICED * len(chances) * (len(noise) - 1))


def _unpredictable(column: str, how: str) -> Message:
    labels = f"the labels in the column {quoted(column)}" if column else "their labels"
    text = f"No label was checked, because the items predict {labels} {how}."
    if not column:
        return Message(text, "warning")
    return Message(
        f"{text} If it is the wrong column, choose another.", "warning", options=("label_column",)
    )


def _predict(
    features: Features, codes: Ints, teaches: Bools, parts: Ints, seed: int, monitor: Monitor
) -> _Predictions:
    sizes = np.bincount(codes[teaches], minlength=codes.max() + 1)
    result = _Predictions.blank(len(codes), len(sizes))
    scores = np.zeros((len(codes), len(sizes), N_PREDICTORS), np.float32)
    for fold in out_of_fold(features, codes, teaches, parts, seed, monitor):
        rows, kept = fold.queries, min(_EVIDENCE, len(fold.known))
        scores[rows] = fold.base.scores
        result.was_taught[np.ix_(rows, np.unique(codes[fold.known]))] = True
        result.evidence.rows[rows, :kept] = fold.known[fold.base.neighbours[:, :kept]]
        result.evidence.distances[rows, :kept] = fold.base.distances[:, :kept]
    fitted = np.flatnonzero(teaches & result.was_taught[np.arange(len(codes)), codes])
    fitted, sizes = fitted[:: 1 + len(fitted) * len(sizes) // _MOST_FITTED], sizes.clip(min=1)
    if len(fitted):
        stack = Stack.untrained(scores[fitted], sizes)
        stack, result.noise[:] = fit_noise(
            stack, scores[fitted], codes[fitted], sizes, with_tail=features.vectors is not None
        )
        chances = result.chances
        for part in _parts(np.arange(len(codes)), len(sizes)):
            chances[part] = class_probabilities(stack, scores[part], sizes)
        # A few hundred items cannot tell a weak classifier's confident errors from wrong labels.
        error = np.mean(chances[fitted].argmax(axis=1) != codes[fitted])
        caution = min(_CAUTION * error**2 / len(fitted), 1)
        chances *= 1 - caution
        chances += caution * sizes / sizes.sum()
    return result


def _parts(first: Ints, n_classes: int) -> Iterator[Ints]:
    """The rows, in parts small enough to work on. Rows with the same `first` stay together."""
    count = 1 + len(first) * n_classes // _CELLS_AT_ONCE
    return filter(len, (np.flatnonzero(first % count == part) for part in range(count)))


def _given_classes(labels: Labels, classes: Labels, several: dict[str, frozenset[str]]) -> Bools:
    """(items, classes): the classes that each item's label names."""
    places, distinct = pd.factorize(labels)
    named = [several.get(label, {label} - {UNLABELLED}) for label in distinct]
    return np.array([[name in parts for name in classes] for parts in named])[places]


def _posterior(
    chances: Floats, noise: Floats, given: Bools, first: Ints, is_distinct: Bools
) -> Floats:
    """P(class | content, labels), the same for all items with one content.

    Each label of a content counts once, however often it is repeated. A content that is given
    rival labels again and again is ambiguous, not mislabelled, so it tends to their shares.
    """
    counted_once = is_distinct & given.any(axis=1)
    logs = np.log(chances)
    np.add.at(logs, first[counted_once], np.log(given[counted_once] @ noise.T))
    votes = np.zeros(given.shape)
    np.add.at(votes, first, given * (given.sum(axis=1, keepdims=True) == 1))
    runner_up = np.sort(votes, axis=1)[:, -2:].min(axis=1, keepdims=True).clip(min=1)
    shares = votes / votes.sum(axis=1, keepdims=True).clip(min=1)
    return (shares + (softmax(logs, axis=1) - shares) / runner_up)[first]


def _confusions(labels: Labels, predicted: Labels) -> pd.DataFrame:
    """How many items of each class look like another, and what share of the class that is."""
    table = pd.DataFrame({"label": labels, "mistaken_for": predicted})
    pairs = table[labels != predicted].groupby(list(table)).size().reset_index(name="items")
    pairs["share"] = pairs["items"] / table["label"].value_counts()[pairs["label"]].to_numpy()
    return pairs.sort_values(["items", "share"], ascending=False, ignore_index=True)


def _unchecked(labels: Labels, is_left: Bools, is_empty: Bools) -> list[str]:
    notes = []
    if (rare := labels[is_left & ~is_empty]).size:
        notes.append(
            f"{counted(len(rare), 'label')} could not be checked, for want of other examples "
            f"(check the spelling): {listed(sorted(set(rare)))}."
        )
    if count := int(np.sum(is_left & is_empty)):
        notes.append(
            f"{counted(count, 'item')} with no known word or count could not be checked: "
            "see the outliers."
        )
    return notes
