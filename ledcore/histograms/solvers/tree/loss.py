"""The pairs that the tree is trained on, and their losses as functions of log distances.

As in the paper, same-class pairs are pulled together and others pushed apart. Unlike its
objective, these look only at ratios of distances and fade once a pair is right by a margin,
so they have a lower bound and nothing is gained by making a bin hard to reach.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logsumexp

from ledcore.base.arrays import Bools, Floats, Ints, Matrix, starts_of
from ledcore.histograms.distance import Distance
from ledcore.histograms.solvers.inputs import Examples, Pairs, Run, at_most

# Capped, so that an iteration costs the same however many rows there are.
_MOST_ANCHORS, _MOST_STORED, _BATCH = 1_024, 12_000, 128
_RUNNERS_UP = 19  # the neighbours after the voters, which compete for their places
_MOST_SPARE = 48  # further ones, found in case the nearest are of the anchor's own group
POSITIVES, NEGATIVES = 4, 12  # an anchor's random partners of its own class, and of others
_RANK_WEIGHT = 0.5  # beside the vote's 1

# A sharpness is an inverse margin: at 30, a pair counts as right once it is a few percent ahead.
_SHARPNESS, _LINK_SHARPNESS = 30.0, 10.0
_USUAL_SPREAD = 0.22  # of the near items' log distances, for which the first is set
# A loss is −log(chance + this), which is bounded, so that a wrong label cannot dominate.
_FLOOR = 0.5


@dataclass(frozen=True)
class Batch:
    first: Ints
    second: Ints
    loss: Callable[[Floats], tuple[float, Floats]]  # log distances → loss, and its derivatives


def draw_batches(examples: Examples, distance: Distance, run: Run) -> tuple[Matrix, list[Batch]]:
    """One iteration's rows of counts, and batches of pairs among them."""
    rng = run.rng
    if examples.pairs is not None:
        return _link_batches(examples.counts, examples.pairs, rng)
    stored = examples.rows(at_most(_MOST_STORED, np.arange(len(examples)), rng))
    codes = stored.codes
    assert codes is not None
    anchors = rng.permutation(len(stored))[:_MOST_ANCHORS]
    apart, near = _neighbours(stored, distance, anchors, run)
    scale = _margin_scale(apart**2 if distance.metric else apart)
    partners = np.hstack([near, *_random_partners(codes, anchors, rng)])
    batches = [
        Batch(
            np.repeat(anchors[part], partners.shape[1]),
            partners[part].ravel(),
            partial(
                anchor_loss,
                own_codes=codes[anchors[part]],
                near_codes=codes[near[part]],
                voters=run.settings.n_neighbors,
                scale=scale,
            ),
        )
        for part in _split_into_steps(len(anchors))
    ]
    return stored.counts, batches


def _neighbours(
    stored: Examples, distance: Distance, anchors: Ints, run: Run
) -> tuple[Floats, Ints]:
    """The anchors' nearest items. Those of its own group come last: a new item will have none."""
    groups, most = stored.groups, len(stored) - 1
    mates = 0 if groups is None else np.quantile(np.bincount(groups)[groups] - 1, 0.9)
    wanted = run.settings.n_neighbors + _RUNNERS_UP
    index, queries = distance.index(stored.counts), stored.counts[anchors]
    k = min(wanted + min(int(mates), _MOST_SPARE), most)
    apart, near = index.nearest(queries, k, exclude=anchors, monitor=run.checkpoint)
    if groups is None:
        return apart, near
    order = np.argsort(groups[near] == groups[anchors, None], axis=1, kind="stable")[:, :wanted]
    return np.take_along_axis(apart, order, axis=1), np.take_along_axis(near, order, axis=1)


def _margin_scale(apart: Floats) -> float:
    """A factor on log distances, which widens the margins where neighbours lie far apart.

    Short texts differ by far larger ratios than long ones, and few of their pairs would fall
    within a narrow margin.
    """
    logs = np.log(apart + 1e-300)
    spread = float(np.median(logs.max(axis=1) - logs[:, min(2, logs.shape[1] - 1)]))
    return _USUAL_SPREAD / float(np.clip(spread, _USUAL_SPREAD, 4 * _USUAL_SPREAD))


def _link_batches(
    counts: Matrix, pairs: Pairs, rng: np.random.Generator
) -> tuple[Matrix, list[Batch]]:
    size = min(len(pairs), _MOST_ANCHORS)
    drawn = [rng.choice(np.flatnonzero(kind), size) for kind in (pairs.same, ~pairs.same)]
    chosen = pairs[np.stack(drawn, axis=1)]
    rows, places = np.unique([chosen.first, chosen.second], return_inverse=True)
    first, second = places.reshape(2, size, 2)
    batches = [
        Batch(
            first[part].ravel(),
            second[part].ravel(),
            partial(link_loss, same=chosen.same[part].ravel()),
        )
        for part in _split_into_steps(size)
    ]
    return counts[rows], batches


def _split_into_steps(count: int) -> list[Ints]:
    return np.array_split(np.arange(count), -(-count // _BATCH))


def _random_partners(codes: Ints, anchors: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Other items of each anchor's class (itself, if it is alone), and items of other classes."""
    by_class = np.argsort(codes, kind="stable")
    sizes = np.bincount(codes)
    size, start = (values[codes[anchors], None] for values in (sizes, starts_of(sizes)))
    place = np.argsort(by_class)[anchors, None] - start
    onwards = rng.integers(1, np.maximum(size, 2), (len(anchors), POSITIVES))
    outside = rng.integers(0, np.maximum(len(codes) - size, 1), (len(anchors), NEGATIVES))
    return by_class[start + (place + onwards) % size], by_class[
        (start + size + outside) % len(codes)
    ]


def anchor_loss(
    logs: Floats, own_codes: Ints, near_codes: Ints, voters: int, scale: float
) -> tuple[float, Floats]:
    """`logs` holds for each anchor its near items, then its positives, then its negatives."""
    count, k = near_codes.shape
    near, positives, negatives = np.hsplit(scale * logs.reshape(count, -1), [k, k + POSITIVES])
    vote, by_near = vote_loss(near, own_codes, near_codes, voters)
    rank, by_others = rank_loss(positives, negatives)
    gradient = np.hstack([by_near, _RANK_WEIGHT * by_others]).ravel() * scale / count
    return float(np.mean(vote + _RANK_WEIGHT * rank)), gradient


def vote_loss(logs: Floats, own_codes: Ints, codes: Ints, voters: int) -> tuple[Floats, Floats]:
    """The nearest `voters` should vote for the anchor's class.

    No neighbour has more than one vote, as in prediction. Were votes weighted by nearness, one
    close neighbour would hide four wrong ones.
    """
    votes = _soft_nearest(logs, min(voters, logs.shape[1] / 2))
    present, places = np.unique(codes, return_inverse=True)
    cells = places + len(present) * np.arange(len(codes))[:, None]  # one for each anchor and class
    tally, sizes = (np.bincount(cells.ravel(), of)[cells] for of in (votes.ravel(), None))
    chances = np.exp(tally - tally.max(axis=1, keepdims=True))  # of each voter's class
    chances /= (chances / sizes).sum(axis=1, keepdims=True)
    same = codes == own_codes[:, None]
    right = (chances * same).max(axis=1, keepdims=True)

    gain = right * (same - chances) / (right + _FLOOR)
    # What one voter loses goes to the others that are undecided.
    undecided = votes * (1 - votes) + 1e-300
    gain -= np.average(gain, axis=1, weights=undecided, keepdims=True)
    return _bounded_loss(right[:, 0]), _SHARPNESS * undecided * gain


def rank_loss(positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
    """Each positive should be nearer than all of the negatives."""
    nearest_negative = logsumexp(-_SHARPNESS * negatives, axis=1, keepdims=True)
    ahead = expit(-nearest_negative - _SHARPNESS * positives)
    by_positive = _SHARPNESS * ahead * (1 - ahead) / (ahead + _FLOOR) / POSITIVES
    softmax = np.exp(-_SHARPNESS * negatives - nearest_negative)
    by_negative = -by_positive.sum(axis=1, keepdims=True) * softmax
    return _bounded_loss(ahead).mean(axis=1), np.hstack([by_positive, by_negative])


def link_loss(logs: Floats, same: Bools) -> tuple[float, Floats]:
    """Every must-link pair should be nearer than every cannot-link pair."""
    behind = _LINK_SHARPNESS * (logs[same, None] - logs[~same])
    by_gap = _LINK_SHARPNESS * expit(behind) / behind.size
    gradient = np.empty(len(logs))
    gradient[same], gradient[~same] = by_gap.sum(axis=1), -by_gap.sum(axis=0)
    return float(np.logaddexp(0, behind).mean()), gradient


def _soft_nearest(logs: Floats, count: float) -> Floats:
    """How far each entry is among its row's `count` smallest: from 0 to 1, summing to `count`."""
    low, high = logs.min(axis=1, keepdims=True) - 1, logs.max(axis=1, keepdims=True) + 1
    for _ in range(40):  # bisection for the edge of the neighbourhood
        edge = (low + high) / 2
        inside = expit(_SHARPNESS * (edge - logs))
        too_many = inside.sum(axis=1, keepdims=True) > count
        low, high = np.where(too_many, low, edge), np.where(too_many, edge, high)
    return inside


def _bounded_loss(chance: Floats) -> Floats:
    return np.log((1 + _FLOOR) / (chance + _FLOOR))
