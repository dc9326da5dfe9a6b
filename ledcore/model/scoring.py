"""Scoring distances on held-out items: the vote of the nearest, and average precision."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ledcore.base.arrays import Floats, Ints, Matrix
from ledcore.base.compiled import kernel
from ledcore.base.parallel import map_chunks
from ledcore.base.progress import Monitor, Step, portion, silent
from ledcore.base.voting import vote
from ledcore.dataset import UNLABELLED
from ledcore.histograms.search.shortlist import smallest
from ledcore.model.distances.known_methods import SCORED
from ledcore.model.distances.plain import PAIRS_PER_CHUNK, by_total
from ledcore.model.prediction.new_items import fit_classifier
from ledcore.model.report import Report
from ledcore.model.trained import TrainedModel

MAX_SCORED = 10_000  # held-out items; this many give accuracy to within a point
# An index takes some 40 bytes a count. With more counts than this, in wide rows, the distances
# of fewer held-out items take less room, and the stored items are indexed a part at a time.
MAX_INDEXED, _WIDE = 8_000_000, 100
_PAIRS, _FEWEST = 24_000_000, 1_000


def score(
    model: TrainedModel, methods: Sequence[str], totals: Floats | None, monitor: Monitor
) -> Report | None:
    """Search the training items for each held-out one. None if labels allow no test.

    `totals` are the items' own, as they were read.
    """
    split = model.split.unseen or model.split
    stored = model.usable(split.train, labelled=True)
    asked = split.test[(model.labels[split.test] != UNLABELLED) & ~model.is_shallow[split.test]]
    per_row = model.counts.size / len(model.ids)  # stored values
    is_bulky = model.kind != "texts" and per_row >= _WIDE and per_row * len(stored) > MAX_INDEXED
    most = min(MAX_SCORED, max(_FEWEST, _PAIRS // len(stored))) if is_bulky else MAX_SCORED
    if len(asked) > most:
        asked = np.sort(np.random.default_rng(split.seed).permutation(asked)[:most])
    classes, codes = np.unique(model.labels[np.concatenate([stored, asked])], return_inverse=True)
    stored_codes, truth = np.split(codes.astype(np.int32), [len(stored)])
    if not len(asked) or len(set(stored_codes)) < 2:
        return None

    # An empty item is near nothing, so under every method it keeps these guesses.
    sizes = np.bincount(stored_codes, minlength=len(classes))
    predicted: dict[str, Ints] = {method: np.full(len(asked), sizes.argmax()) for method in methods}
    precision = {method: chance_precision(sizes[truth], len(stored)) for method in methods}
    searched = np.flatnonzero(~model.is_empty[asked])

    def score_chunk(method: str, k: int, chunk: slice, distances: Floats) -> float:
        rows = searched[chunk]
        _, nearest = smallest(distances, min(k, len(stored)), np.full(len(rows), -1))
        predicted[method][rows] = vote(stored_codes[nearest], len(classes))
        precision[method][rows] = average_precision(distances, truth[rows], stored_codes)
        return chunk.stop / len(searched)

    def scan_classes(part: Monitor) -> Iterator[float]:
        """The classifier ranks the training items by the probability that it gives their class."""
        classifier, size = fit_classifier(model, stored, part), 1 + PAIRS_PER_CHUNK // len(stored)
        columns = np.searchsorted(classifier.classes, model.labels[stored])
        for batch, chances in classifier.probabilities(model.inputs()[asked[searched]], silent):
            for start in range(0, len(chances), size):
                gaps = -np.log(chances[start : start + size].clip(1e-300, 1))
                chunk = slice(batch.start + start, batch.start + start + len(gaps))
                yield score_chunk("predict", 1, chunk, gaps[:, columns])

    def scan(method: str, part: Monitor) -> Iterator[float]:
        if method == "predict":
            return scan_classes(part)
        if totals is not None and SCORED[method].role == "extra":
            # On one number, many voters come near the best that any rule could do.
            reduce = partial(score_chunk, method, math.isqrt(len(stored)))
            return by_total(totals[stored]).scan(totals[asked[searched]], reduce)
        model.learn(method, part)
        queries = model.features(method, asked[searched])
        reduce = partial(score_chunk, method, model.led.n_neighbors)
        if is_bulky and SCORED[method].is_pairwise:
            parts = np.array_split(stored, math.ceil(6 * per_row * len(stored) / MAX_INDEXED))
            return _scan_in_parts(model, method, parts, queries, reduce)
        return model.index(method, stored).scan(queries, reduce)

    for place, method in enumerate(methods if len(searched) else ()):
        part = portion(monitor, place / len(methods), (place + 1) / len(methods))
        for done in scan(method, portion(part, 0, 0.5)):
            part(Step(f"Scoring {SCORED[method].name}", (1 + done) / 2))
        if (classify := SCORED[method].classify) and split is model.split:
            answers = classify(model.learn(method), model.features(method, asked[searched]))
            predicted[method][searched] = np.flatnonzero(sizes)[answers]
    units = np.unique(model.units[asked], return_inverse=True)[1]
    n_train = len(model.usable(model.split.train, labelled=True))
    return Report(list(classes), asked, truth, predicted, precision, n_train, model.control, units)


def _scan_in_parts(
    model: TrainedModel,
    method: str,
    parts: list[Ints],
    queries: Matrix,
    reduce: Callable[[slice, Floats], float],
) -> Iterator[float]:
    """As an index of all the parts would scan, but indexing one at a time. Yields its progress."""
    distances, start = np.empty((queries.shape[0], sum(map(len, parts))), np.float32), 0
    for rows in parts:
        for chunk, block in model.index(method, rows).scan(queries, lambda *found: found):
            distances[chunk, start : start + len(rows)] = block
            yield start / distances.shape[1]
        start += len(rows)
    size = max(1, PAIRS_PER_CHUNK // distances.shape[1])
    for _ in map_chunks(
        lambda chunk: reduce(chunk, distances[chunk].astype(float)), len(distances), size
    ):
        yield 1.0


def average_precision(distances: Floats, query_classes: Ints, stored_classes: Ints) -> Floats:
    """Each query's average precision, where the stored items of its class are the relevant ones.

    Items at one distance (to single precision) count as the mean over all their orders
    (McSherry and Najork 2008), so that the order of a file earns nothing. A query whose class
    is not stored scores 0.

    >>> average_precision(np.array([[0.1, 0.2, 0.3]]), np.array([7]), np.array([0, 7, 0]))
    array([0.5])
    """
    # The bits of a float ≥ 0 sort as the float does. Without the sign they leave room for
    # a flag, so a plain sort of integers replaces a far slower argsort.
    keys = np.maximum(distances, 0, dtype=np.float32).view(np.uint32)
    keys <<= 1
    keys |= query_classes[:, None] == stored_classes
    keys.sort(axis=1)
    return _precision_of_sorted(keys)


def chance_precision(relevant: Ints, stored: int) -> Floats:
    """The mean average precision of a random order of `stored` items, `relevant` of them right."""
    harmonic = np.sum(1 / np.arange(1, stored + 1))
    others = (relevant - 1) / max(stored - 1, 1)
    return (relevant > 0) * (harmonic + others * (stored - harmonic)) / stored


@kernel
def _precision_of_sorted(keys: Ints) -> Floats:
    precisions = np.zeros(len(keys))
    for query, row in enumerate(keys):
        total, found, end = 0.0, 0, 0
        for place in range(len(row)):
            if place < end or not row[place] & 1:
                continue
            # Within a tie the relevant items sort last: they are row[place:end].
            start, end = place, place + 1
            while start > 0 and row[start - 1] == row[place] - 1:
                start -= 1
            while end < len(row) and row[end] == row[place]:
                end += 1
            tied, relevant = end - start, end - place
            others = (relevant - 1) / max(tied - 1, 1)
            for ahead in range(tied):
                total += relevant / tied * (found + 1 + ahead * others) / (start + ahead + 1)
            found += relevant
        precisions[query] = total / max(found, 1)
    return precisions
