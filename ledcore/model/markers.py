"""Which bins tell each class from the rest, and how steadily.

Each bin's shares are ranked over the items, and scored by the standardised rank sum of a class
(Wilcoxon). Steadiness is stability selection in complementary pairs (Shah and Samworth 2013): how
often a bin is near the top in both halves of a random split. Even with random labels some bin is
fairly steady, so each is also held against the best bin under shuffled labels.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse

from ledcore.base.arrays import Bools, Floats, Ints, starts_of
from ledcore.base.checks import whole_number
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, Step, portion, silent
from ledcore.features.vocabulary import AND
from ledcore.model.depth import common_depth, thinned
from ledcore.model.splits import folds
from ledcore.model.trained import TrainedModel

SPLITS = 20
NEAR_THE_TOP = (3, 20)  # a tenth of the bins, within these bounds
SHUFFLES = 50
MOST_CLASSES = 120
MOST_COUNTS = 4_000_000  # nonzero ones; past this, a random sample of the items is used


def find_markers(model: TrainedModel, count: int = 8, monitor: Monitor = silent) -> pd.DataFrame:
    """The bins that best tell each class from the others, among all the labelled items.

    Args:
        model: a model of at least two classes. Its counts, labels and groups are used.
        count: the most bins to list for each class.
        monitor: called with the progress.

    Returns:
        One row per class and bin, the largest class and its best bin first. `bin` is a column of
        `model.counts`, with its `id` in the file and its readable `name`. `share` and
        `others_share` are its mean share of an item inside and outside the class. `separation` is
        the chance that an item of the class has a larger share than another item (the area under
        the ROC curve). `steadiness` is the share of 20 random splits of the items in which the bin
        is among the class's best in both halves. `beyond_chance` says that it beats the class's
        best bin in all of 50 shuffles of the labels. Splits and shuffles keep groups together.

    >>> import ledcore
    >>> counts = [[9, 1, 5 + n] for n in range(6)] + [[1, 9, 5 + n] for n in range(6)]
    >>> data = ledcore.Dataset.from_counts(counts, list("aaaaaabbbbbb"), bin_names=list("xyz"))
    >>> ledcore.find_markers(ledcore.train(data), 1)[["class", "name", "separation"]]
      class name  separation
    0     a    x         1.0
    1     b    y         1.0
    """
    if not isinstance(model, TrainedModel):
        raise InputError(f"find_markers takes a model from train, not {type(model).__name__}.")
    count = whole_number(count, "number of bins to list", 1)
    random = np.random.default_rng(model.split.seed)
    rows = _rows(model, random)
    labels, units = model.labels[rows], pd.factorize(model.units[rows])[0]
    classes, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(classes) < 2:
        raise InputError(f"{model.name} has no two classes to tell apart.")
    listed = np.argsort(-sizes, kind="stable")[:MOST_CLASSES]
    counts, ids = sparse.csr_array(model.counts[rows]), model.featuriser.bin_names
    if model.featuriser.feature == "words":  # a telling word would fill the list with its pairs
        counts = counts @ sparse.diags_array([1.0 * (AND not in name) for name in ids])
    shares = _shares(counts)
    ranks = _ranks(shares)
    scores = _rank_sums(ranks, codes, listed)

    on_top = np.zeros(scores.shape)
    top = min(int(np.clip(counts.shape[1] // 10, *NEAR_THE_TOP)), counts.shape[1])
    for seed in range(SPLITS):
        monitor(Step("Splitting the items in halves", 0.4 * seed / SPLITS))
        sides = folds(labels, units, 2, seed)
        halves = np.array(
            [_rank_sums(ranks[half], codes[half], listed) for half in (sides == 0, sides == 1)]
        )
        on_top += ((halves >= np.partition(halves, -top)[..., [-top]]) & (halves > 0)).all(axis=0)
    tested, is_compared = ranks, np.ones(len(rows), bool)
    # A longer text holds more of every word, so texts too are tested at one length.
    if model.featuriser.feature == "words" and (depth := common_depth(counts.ceil(), labels)):
        is_compared = counts.ceil().sum(axis=1) >= depth
        tested = _ranks(_shares(thinned(counts.ceil()[is_compared], depth)))
    part = portion(monitor, 0.4, 1)
    is_real = _beyond_chance(tested, codes[is_compared], units[is_compared], listed, random, part)

    best = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    places, order = np.nonzero(np.take_along_axis(scores, best, axis=1) > 1e-9)
    cells = places, best[places, order]
    share, others_share = _means(shares, codes, listed)
    rank, others_rank = _means(ranks, codes, listed)
    names = model.featuriser.bin_labels or ids
    return pd.DataFrame(
        {
            "class": classes[listed[places]],
            "bin": cells[1],
            "id": [ids[bin_] for bin_ in cells[1]],
            "name": [names[bin_] for bin_ in cells[1]],
            "share": share[cells],
            "others_share": others_share[cells],
            "separation": 0.5 + (rank - others_rank)[cells] / len(rows),
            "steadiness": on_top[cells] / SPLITS,
            "beyond_chance": is_real[cells],
        }
    )


def _beyond_chance(
    ranks: sparse.csr_array,
    codes: Ints,
    units: Ints,
    listed: Ints,
    random: np.random.Generator,
    monitor: Monitor,
) -> Bools:
    """Classes × bins: whether the bin beats the class's best in every shuffle of the labels."""
    by_chance, units = np.zeros((len(listed), 1)), pd.factorize(units)[0]
    for done in range(SHUFFLES):
        monitor(Step("Shuffling the labels", done / SHUFFLES))
        found = _rank_sums(ranks, _shuffled(codes, units, random), listed)
        by_chance = np.maximum(by_chance, found.max(axis=1, keepdims=True))
    return _rank_sums(ranks, codes, listed) > by_chance + 1e-9


def _shares(counts: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(counts / counts.sum(axis=1)[:, None])


def _rows(model: TrainedModel, random: np.random.Generator) -> Ints:
    rows = model.usable(np.arange(len(model.ids)), labelled=True)
    most = MOST_COUNTS * len(model.ids) // max(int((model.counts > 0).sum()), 1)
    return rows if len(rows) <= most else np.sort(random.choice(rows, most, replace=False))


def _ranks(shares: sparse.csr_array) -> sparse.csr_array:
    """Each column's midranks, less that of its zeros, so that the matrix stays sparse."""
    shares.eliminate_zeros()
    among_filled = pd.Series(shares.data).groupby(shares.indices).rank().to_numpy()
    zeros = shares.shape[0] - np.bincount(shares.indices)[shares.indices]
    values = among_filled + (zeros - 1) / 2
    return sparse.csr_array((values, shares.indices, shares.indptr), shares.shape)


def _means(values: sparse.csr_array, codes: Ints, listed: Ints) -> tuple[Floats, Floats]:
    """Each column's mean inside and outside each listed class."""
    members = sparse.csr_array(codes == listed[:, None], dtype=float)
    sums, sizes = (members @ values).toarray(), members.sum(axis=1)[:, None]
    others = np.maximum(values.sum(axis=0) - sums, 0)
    return sums / np.maximum(sizes, 1), others / np.maximum(len(codes) - sizes, 1)


def _rank_sums(ranks: sparse.csr_array, codes: Ints, listed: Ints) -> Floats:
    """Classes × bins: by how many standard errors a class's mean rank exceeds the others'."""
    total = max(len(codes), 1)
    inside, outside = _means(ranks, codes, listed)
    sizes = (codes == listed[:, None]).sum(axis=1, keepdims=True)
    variance = ranks.power(2).sum(axis=0) / total - (ranks.sum(axis=0) / total) ** 2
    return (inside - outside) * np.sqrt(
        sizes * (total - sizes) / total / np.maximum(variance, 1e-9)
    )


def _shuffled(codes: Ints, units: Ints, random: np.random.Generator) -> Ints:
    """Each unit takes the labels of a random other one, in random order and repeated to fit."""
    sizes = np.bincount(units)
    order = np.lexsort((random.random(len(units)), units))
    starts = starts_of(sizes)[:-1]
    places = np.argsort(np.lexsort((random.random(len(units)), units))) - starts[units]
    donors = random.permutation(len(sizes))[units]
    return codes[order[starts[donors] + places % sizes[donors]]]
