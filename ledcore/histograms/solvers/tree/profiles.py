"""Score each bin, and describe it by a vector, so that bins with like vectors can be joined.

Class counts treat each bin alone, which is steady but counts twice what two bins both say. Ridge
regression gives a bin credit only for what the others do not say already. Both are used.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.utils.extmath import randomized_svd

from ledcore.base.arrays import Floats, Ints, Matrix
from ledcore.histograms.distance import normalise, own_copy
from ledcore.histograms.rows import as_csr, document_frequency
from ledcore.histograms.solvers.inputs import Examples, Pairs, Run, evenly

_MOST_DOCUMENTS = 20_000  # that co-occurrence is read from
_TOPICS = 64
_CONTEXT_SHARE = 0.1  # of two bins' similarity, where there are classes to give the rest
_MOST_CLASSES = 256  # beyond this, classes share columns
_SHARPENING = 2.0  # a tree gives a bin one place, which had better be by its strongest class
_RIDGE_ROWS = 20_000
# The ridge penalty, its solver's steps, the weight of class counts beside its coefficients, and
# the pseudocounts that are added to those.
# Regression needs more items than counting does, so a large set relies on it more.
_FEW_ITEMS, _MANY_ITEMS, _MANY_FROM = (0.5, 12, 2.0, 2.0), (0.2, 16, 0.5, 0.8), 10_000


@dataclass(frozen=True)
class Profiles:
    importance: Floats  # positive; a bin's first weight is a power of it
    directions: Floats  # one row per bin; bins that point the same way can stand in for each other
    mass: Floats  # roughly, how many items use the bin
    pivots: Floats  # its typical share of those items


def bin_profiles(examples: Examples, power: float, seed: int, run: Run) -> Profiles:
    """Profile the bins from each row's shares, raised to `power`."""
    shares = normalise(own_copy(as_csr(examples.counts)))
    damped = normalise(shares.power(power))
    damped /= damped.data.mean() if damped.nnz else 1.0
    mass = damped.sum(axis=0)
    logs = np.bincount(shares.indices, damped.data * np.log(shares.data), len(mass))
    pivots = np.exp(np.divide(logs, mass, out=np.zeros_like(mass), where=mass > 0))

    documents = damped if examples.pairs is None else _with_linked_groups(damped, examples.pairs)
    context = _co_occurrence(documents[evenly(documents.shape[0], _MOST_DOCUMENTS)], seed)
    run.checkpoint()
    if run.bin_positions is not None:
        context = _unit(np.hstack([context, _nearness(run.bin_positions, seed)]))
    if examples.classes is None:
        idf = np.log((len(examples) + 2) / (document_frequency(shares) + 1))
        return Profiles(idf**2, context, mass, pivots)

    importance, classes = _class_profiles(damped, examples.classes, run)
    parts = [np.sqrt(1 - _CONTEXT_SHARE) * classes, np.sqrt(_CONTEXT_SHARE) * context]
    return Profiles(importance, np.hstack(parts), mass, pivots)


def _with_linked_groups(damped: Matrix, pairs: Pairs) -> Matrix:
    """Items joined by must-links also count as one document, so their bins co-occur."""
    must, count = pairs[pairs.same], damped.shape[0]
    links = sparse.coo_array((np.ones(len(must)), (must.first, must.second)), shape=(count, count))
    groups = connected_components(links, directed=False)[1]
    merged = (_membership(groups) @ damped)[np.bincount(groups) > 1]
    return sparse.vstack([damped, merged], format="csr")


def _co_occurrence(documents: Matrix, seed: int) -> Floats:
    """Each bin's direction among the main axes of correspondence analysis."""
    by_row, by_bin = (np.maximum(documents.sum(axis=axis), 1e-12) ** -0.5 for axis in (1, 0))
    scaled = sparse.diags_array(by_row) @ documents @ sparse.diags_array(by_bin)
    rank = min(_TOPICS + 1, *scaled.shape)
    _, strengths, axes = randomized_svd(scaled, rank, n_iter=3, random_state=seed)
    return _unit(axes[1:].T * strengths[1:])  # the first axis only says how common a bin is


def _nearness(positions: Floats, seed: int) -> Floats:
    """Directions whose cosine falls off with the distance between positions."""
    anchors = positions[np.random.default_rng(seed).permutation(len(positions))[:_TOPICS]]
    squares = np.stack([np.square(positions - anchor).sum(axis=1) for anchor in anchors], axis=1)
    return _unit(np.exp(-4 * squares / max(squares.mean(), 1e-300)))


def _class_profiles(damped: Matrix, codes: Ints, run: Run) -> tuple[Floats, Floats]:
    """Each bin's importance, and its direction among the classes as a unit vector."""
    codes = np.unique(codes, return_inverse=True)[1] % _MOST_CLASSES
    penalty, steps, count_weight, pseudo = _FEW_ITEMS if len(codes) < _MANY_FROM else _MANY_ITEMS
    divergence, excess = _class_counts(damped, codes, pseudo)
    rows = evenly(len(codes), _RIDGE_ROWS)
    targets = _membership(codes).T.tocsr()[rows].toarray()
    coefficients = _ridge(damped[rows], targets, penalty, steps, run)
    # A negative association says little about which bins can stand in for it.
    excess, coefficients = np.maximum(excess, 0), np.maximum(coefficients, 0)
    strength = np.square(coefficients).sum(axis=1)
    importance = np.sqrt(divergence * (strength / max(strength.max(), 1e-300) + 1e-6))
    return importance, _unit(count_weight * _sharpened(excess) + 3 * _sharpened(coefficients))


def _sharpened(evidence: Floats) -> Floats:
    return _unit(_unit(evidence) ** _SHARPENING)


def _class_counts(damped: Matrix, codes: Ints, pseudo: float) -> tuple[Floats, Floats]:
    """How far each bin's spread over the classes departs from the prior (KL), and which way."""
    prior = np.bincount(codes) / len(codes)
    spread = (_membership(codes) @ damped).T.toarray() + pseudo * prior
    # Halfway to equal classes, or the words of small classes would all look like noise.
    spread, prior = normalise(spread / np.sqrt(prior)), np.sqrt(prior) / np.sqrt(prior).sum()
    divergence = (spread * np.log(spread / prior)).sum(axis=1)
    return np.maximum(divergence, 1e-6), (spread - prior) / np.sqrt(prior)


def _ridge(damped: Matrix, targets: Floats, penalty: float, steps: int, run: Run) -> Floats:
    """Ridge coefficients, bins × classes, by conjugate gradients on all classes at once.

    Sparse products only: unlike BLAS, they give the same digits on any number of threads.
    """
    idf = np.sqrt(np.log((damped.shape[0] + 1) / (document_frequency(damped) + 1)) + 0.5)
    rows = damped @ sparse.diags_array(idf)
    rows = sparse.diags_array(np.maximum(rows.power(2).sum(axis=1), 1e-300) ** -0.5) @ rows
    targets = (targets - targets.mean(axis=0)) / np.maximum(targets.std(axis=0), 1e-9) ** 0.5

    residual = rows.T @ targets
    coefficients, direction = np.zeros_like(residual), residual.copy()
    size = np.square(residual).sum(axis=0) + 1e-300
    for _ in range(steps):
        run.checkpoint()
        fitted = rows @ direction
        image = rows.T @ (fitted - fitted.mean(axis=0)) + penalty * direction
        step = size / ((direction * image).sum(axis=0) + 1e-200)
        coefficients += step * direction
        residual -= step * image
        last, size = size, np.square(residual).sum(axis=0) + 1e-300
        direction = residual + size / last * direction
    return coefficients * idf[:, None]


def _membership(groups: Ints) -> Matrix:
    """A groups × items matrix with a 1 for each item's group."""
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))


def _unit(rows: Floats) -> Floats:
    """Rows scaled to length 1; those with no direction stay 0."""
    lengths = np.sqrt(np.square(rows).sum(axis=1, keepdims=True))
    return np.divide(rows, lengths, out=np.zeros_like(rows), where=lengths > 1e-9)
