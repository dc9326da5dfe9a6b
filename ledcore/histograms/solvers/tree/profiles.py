"""What is known of each bin: from all the items, and from the labels as far as they reach it.

Three estimates say which class a bin belongs with. Class counts treat each bin alone, which is
steady but counts twice what two bins both say. Ridge regression gives a bin credit only for what
the others do not say already. Competition favours the one bin that settles an item's class.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.utils.extmath import randomized_svd

from ledcore.base.arrays import Floats, Ints, Matrix, evenly
from ledcore.histograms.distance import normalise, own_copy
from ledcore.histograms.rows import as_csr, document_frequency, members_of
from ledcore.histograms.solvers.inputs import Examples, Pairs, Run

_MOST_ROWS = 20_000  # for the two steps that cost most: co-occurrence and regression
_MOST_CLASSES = 256  # beyond this, classes share columns
_AXES = 48  # of co-occurrence
_CONTEXT_SHARE = 0.1  # of two bins' similarity, however many labels there are
_PSEUDOCOUNT = 2.0  # items' worth of evidence that a bin belongs with no class in particular
_RIDGE_PENALTY, _RIDGE_STEPS = 0.5, 10
_COMPETITION_ROUNDS = 3  # with more, each item's rarest bin takes all
_DOUBT = 0.2  # labelled items must outweigh this times the root of the unlabelled ones in a bin
_TINY = 1e-6  # keeps a bin without evidence from a weight of 0


@dataclass(frozen=True)
class BinContext:
    """What all the items say of each bin, without a label."""

    directions: Floats  # unit rows; bins that occur together point the same way
    rarity: Floats  # its inverse document frequency
    mass: Floats  # its share of all the items
    pivots: Floats  # its typical share of the items that use it


@dataclass(frozen=True)
class Evidence:
    """What the labels say of each bin."""

    labelled_share: float  # of the items
    reach: Floats  # from 0 for a bin that no labelled item uses, to 1 for one that only such do
    directions: Floats  # unit rows, with a column for each class
    importance: Floats  # how much it says of the class
    decisiveness: Floats  # how far it wins the competition


def bin_context(examples: Examples, seed: int, run: Run) -> BinContext:
    parts = [as_csr(rows) for rows in (examples.counts, run.unlabelled) if rows is not None]
    shares = normalise(own_copy(sparse.vstack(parts)))
    roots = normalise(shares.sqrt())
    mass = roots.sum(axis=0)
    logs = np.bincount(shares.indices, roots.data * np.log(shares.data), len(mass))
    pivots = np.exp(np.divide(logs, mass, out=np.zeros_like(mass), where=mass > 0))
    rarity = np.log((shares.shape[0] + 2) / (document_frequency(shares) + 1))

    documents = roots if examples.pairs is None else _with_linked_groups(roots, examples.pairs)
    directions = _co_occurrence(documents[evenly(documents.shape[0], _MOST_ROWS)], seed)
    if run.bin_positions is not None:
        directions = _unit(np.hstack([directions, _nearness(run.bin_positions, seed)]))
    return BinContext(directions, rarity, mass + _TINY, pivots)


def class_evidence(examples: Examples, power: float, run: Run) -> Evidence:
    """From each row's shares, raised to `power`."""
    n_bins = examples.counts.shape[1]
    if examples.classes is None:
        return Evidence(0, np.zeros(n_bins), np.zeros((n_bins, 0)), *np.ones((2, n_bins)))
    damped = normalise(own_copy(as_csr(examples.counts)).power(power))
    damped /= damped.data.mean() if damped.nnz else 1.0
    codes = np.unique(examples.classes, return_inverse=True)[1] % _MOST_CLASSES
    divergence, excess = _class_counts(damped, codes)
    rows = evenly(len(codes), _MOST_ROWS)
    coefficients = _ridge(
        damped[rows], members_of(codes).T.tocsr()[rows].toarray().astype(float), run
    )
    # A negative association says little about which bins can stand in for it.
    excess, coefficients = np.maximum(excess, 0), np.maximum(coefficients, 0)
    strength = np.square(coefficients).sum(axis=1, dtype=float)
    importance = np.sqrt(divergence * (strength / max(strength.max(), 1e-300) + _TINY))
    # A tree gives a bin one place, which had better be by its strongest class.
    directions = _unit(_unit(_unit(excess) ** 2) + _unit(_unit(coefficients) ** 2))
    share, reach = run.labelled_share(examples), np.ones(n_bins)
    if run.unlabelled is not None:
        labelled = document_frequency(damped) + _TINY
        reach = labelled / (labelled + _DOUBT * np.sqrt(document_frequency(run.unlabelled)))
    return Evidence(share, reach, directions, importance, _competition(damped, codes))


def blended_directions(context: BinContext, evidence: Evidence) -> Floats:
    """Bins that point the same way can stand in for each other."""
    share = (1 - _CONTEXT_SHARE) * evidence.reach[:, None]
    return np.hstack([share**0.5 * evidence.directions, (1 - share) ** 0.5 * context.directions])


def _with_linked_groups(rows: Matrix, pairs: Pairs) -> Matrix:
    """Items joined by must-links also count as one document, so their bins co-occur."""
    must, count = pairs[pairs.same], rows.shape[0]
    links = sparse.coo_array((np.ones(len(must)), (must.first, must.second)), shape=(count, count))
    groups = connected_components(links, directed=False)[1]
    merged = (members_of(groups) @ rows)[np.bincount(groups) > 1]
    return sparse.vstack([rows, merged], format="csr")


def _co_occurrence(documents: Matrix, seed: int) -> Floats:
    """Each bin's direction among the main axes of correspondence analysis."""
    by_row, by_bin = (np.maximum(documents.sum(axis=axis), 1e-12) ** -0.5 for axis in (1, 0))
    scaled = sparse.diags_array(by_row) @ documents @ sparse.diags_array(by_bin)
    rank = min(_AXES + 1, *scaled.shape)
    _, strengths, axes = randomized_svd(scaled, rank, n_iter=2, random_state=seed)
    return _unit(axes[1:].T * strengths[1:])  # the first axis only says how common a bin is


def _nearness(positions: Floats, seed: int) -> Floats:
    """Directions whose cosine falls off with the distance between positions."""
    anchors = positions[np.random.default_rng(seed).permutation(len(positions))[:_AXES]]
    squares = np.stack([np.square(positions - anchor).sum(axis=1) for anchor in anchors], axis=1)
    return _unit(np.exp(-4 * squares / max(squares.mean(), 1e-300)))


def _class_counts(damped: Matrix, codes: Ints) -> tuple[Floats, Floats]:
    """How far each bin's spread over the classes departs from the prior (KL), and which way."""
    prior = np.bincount(codes) / len(codes)
    spread = (members_of(codes) @ damped).T.toarray() + _PSEUDOCOUNT * prior
    # Halfway to equal classes, or the words of small classes would all look like noise.
    spread, prior = normalise(spread / np.sqrt(prior)), np.sqrt(prior) / np.sqrt(prior).sum()
    divergence = (spread * np.log(spread / prior)).sum(axis=1)
    return np.maximum(divergence, _TINY), (spread - prior) / np.sqrt(prior)


def _ridge(damped: Matrix, targets: Floats, run: Run) -> Floats:
    """Ridge coefficients, bins × classes, by conjugate gradients on all classes at once.

    Sparse products only: unlike BLAS, they give the same digits on any number of threads.
    """
    idf = np.sqrt(np.log((damped.shape[0] + 1) / (document_frequency(damped) + 1)) + 0.5)
    rows = damped @ sparse.diags_array(idf)
    rows = sparse.diags_array(np.maximum(rows.power(2).sum(axis=1), 1e-300) ** -0.5) @ rows
    targets = (targets - targets.mean(axis=0)) / np.maximum(targets.std(axis=0), 1e-9) ** 0.5

    residual = rows.T @ targets
    coefficients, direction = np.zeros_like(residual), residual.copy()
    size = np.einsum("pc,pc->c", residual, residual) + 1e-300
    for _ in range(_RIDGE_STEPS):
        run.checkpoint()
        fitted = rows @ direction
        image = rows.T @ (fitted - fitted.mean(axis=0)) + _RIDGE_PENALTY * direction
        step = size / (np.einsum("pc,pc->c", direction, image) + 1e-200)
        coefficients += step * direction
        residual -= step * image
        last, size = size, np.einsum("pc,pc->c", residual, residual) + 1e-300
        direction = residual + size / last * direction
    return coefficients * idf[:, None]


def _competition(damped: Matrix, codes: Ints) -> Floats:
    """How far each bin's weight for its best class stands above its mean weight.

    Bin p casts x[p] · θ[p, c] votes for class c. Each round is a multiplicative step on θ, which
    raises the share of every item's votes that goes to its own class. Bins that are not needed
    for that fade.
    """
    entries, n_bins, n_classes = damped.tocoo(), damped.shape[1], int(codes.max()) + 1
    rows, x = entries.row, entries.data
    cells, cell = np.unique(entries.col.astype(int) * n_classes + codes[rows], return_inverse=True)
    bins, theta = cells // n_classes, np.bincount(cell, x)
    theta = theta / (np.bincount(bins, theta)[bins] + 1)
    for _ in range(_COMPETITION_ROUNDS if len(x) else 0):
        of_own = x / np.bincount(rows, x * theta[cell])[rows]
        of_all = x / np.bincount(rows, x * np.bincount(bins, theta)[entries.col])[rows]
        theta *= np.bincount(cell, of_own) / (
            np.bincount(entries.col, of_all)[bins] + of_all.mean()
        )
        theta = np.maximum(theta / theta.max(), _TINY**2)
    best = np.zeros(n_bins)
    np.maximum.at(best, bins, theta)
    return best - np.bincount(bins, theta, n_bins) / n_classes + _TINY


def _unit(rows: Floats) -> Floats:
    """Rows scaled to length 1; those with no direction stay 0."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows * np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-9)
