"""How labels go wrong in one dataset: P(label | class), estimated from the dataset itself.

A wrong label comes about in one of three ways: it is any other class, it is drawn as often as each
class occurs, or it is a class that looks similar. Expectation–maximisation finds how common each
way is, and refits the stack as it goes. Bayes' rule then turns the classifier's probabilities
into the probability that a label is wrong.
"""

import numpy as np

from ledcore.base.arrays import Floats, Ints
from ledcore.histograms.rows import members_of
from ledcore.model.prediction.stacking import Stack, uniform_noise

_PRIOR_RATE = 0.05
_PRIOR_ITEMS = 40  # how many items that prior is worth
_MOSTLY = 2 / 3
_REFITS, _STEPS_PER_REFIT = 3, 5


def fit_noise(
    stack: Stack, scores: Floats, codes: Ints, sizes: Ints, with_tail: bool = False
) -> tuple[Stack, Floats]:
    """The fitted stack, and P(label | class) with one row per class.

    `scores` are out of fold, for items with the labels `codes`. `sizes` are the classes' sizes.
    """
    stack = stack.fitted(scores, codes, uniform_noise(len(sizes), _PRIOR_RATE))
    simple, full = (_fit(stack, scores, codes, sizes, similar) for similar in (False, True))
    # Moves between similar classes look like the classifier's own confusions, so they are
    # believed only where random moves leave much unexplained.
    if simple[2] < _MOSTLY * full[2]:
        return full[:2]
    if with_tail:  # only now, since it would absorb such moves
        stack = simple[0].with_tail().fitted(scores, codes, simple[1])
        simple = _fit(stack, scores, codes, sizes, with_similar=False)
    return simple[:2]


def _fit(
    stack: Stack, scores: Floats, codes: Ints, sizes: Ints, with_similar: bool
) -> tuple[Stack, Floats, float]:
    """The stack, the noise, and the share of the labels that it takes to be wrong."""
    count, n_classes = len(codes), len(sizes)
    labels, noise = members_of(codes, n_classes).T, uniform_noise(n_classes, _PRIOR_RATE)
    chances = class_probabilities(stack, scores, sizes)
    softened = _by_row(chances**0.75)  # so that classes which are never confused still rank
    similar = _among_others(softened.T @ softened)
    # Were a tiny class to get its even share of stray labels, they would outnumber its own.
    room = np.minimum(1, sizes / sizes.sum() * (n_classes - 1) / (2 * _PRIOR_RATE))
    random_ways = [_among_others(np.tile(w, (n_classes, 1))) for w in (sizes > 0, sizes)]
    n_ways = 3 if with_similar else 2
    shares = prior = np.array([1 - _PRIOR_RATE, *[_PRIOR_RATE / n_ways] * n_ways])
    for step in range(1, (_REFITS if with_similar else 1) * _STEPS_PER_REFIT + 1):
        ways = [np.zeros(noise.shape), *random_ways]
        if with_similar:
            moves = (labels.T @ _by_row(chances * noise.T[codes])).T * (1 - np.eye(n_classes))
            # Each pair of classes gives up one move, so that no label is evidence against itself.
            spared = moves.clip(max=1)
            repeated = _among_others(moves - spared + similar * (spared.sum(axis=1)[:, None] + 0.5))
            ways.append((similar + repeated) / 2)
        matrices = [room * way + np.diag(1 - way @ room) for way in ways]
        likelihoods = np.column_stack([np.vecdot(chances, m.T[codes]) for m in matrices])
        for _ in range(10):
            expected = _by_row(likelihoods * shares).sum(axis=0)
            shares = (expected + _PRIOR_ITEMS * prior) / (count + _PRIOR_ITEMS)
        noise = np.tensordot(shares, matrices, 1)
        if step % _STEPS_PER_REFIT == 0:
            stack = stack.fitted(scores, codes, noise)
            chances = class_probabilities(stack, scores, sizes)
    return stack, noise, 1 - shares[0]


def class_probabilities(stack: Stack, scores: Floats, sizes: Ints) -> Floats:
    """The stack's probabilities, with a floor for classes that are both small and rare.

    The stack is calibrated on the usual classes, and a few examples do not show all that a class
    can look like. So it keeps part of its prior share whatever the item: most of it with 5
    members, a third with 10, and next to nothing with 30.
    """
    shares = sizes / sizes.sum()
    rarity = (1 - shares / (shares @ shares)).clip(min=0) ** 2
    return _by_row(stack.probabilities(scores) + shares * rarity * np.exp(-((sizes / 10) ** 2)))


def _among_others(weights: Floats) -> Floats:
    return _by_row((weights + 1e-12) * (1 - np.eye(len(weights))))


def _by_row(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True)
