"""The columns of a count table that count nothing: sums, constants, years and measurements."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
from scipy import sparse

from ledcore.base.arrays import Bools, Floats, Matrix
from ledcore.base.messages import Answer, Message
from ledcore.base.wording import listed, quoted
from ledcore.files.tables import names

_MEASURES = {
    *("year", "month", "day", "days", "week", "weeks", "age", "weight", "height", "bmi", "ph"),
    *("depth", "latitude", "longitude", "temperature", "timestamp", "timepoint", "visit"),
}
_LEAST_ROWS = 8  # in fewer, a true count may well be constant or run from 1 up
_SAMPLE_CELLS = 200_000


def non_bins(
    counts: Matrix, bins: list[str], kept: Collection[str], apart: Collection[str] = ()
) -> tuple[list[str], list[Message]]:
    """The columns to leave out, and notes that say why. Those in `kept` are bins regardless.

    `apart` are columns that stand away from the long run of all the others.
    """
    reasons = {"they add up other bins": _sums(counts, bins)}
    if isinstance(counts, np.ndarray) and len(bins) > 2:
        reasons |= _descriptions(counts, bins, apart)
    left_out: list[str] = []
    notes = []
    for reason, is_no_bin in reasons.items():
        passed = {*kept, *left_out}
        found = [bins[at] for at in np.flatnonzero(is_no_bin) if bins[at] not in passed]
        if found and len(bins) - len(left_out) - len(found) >= 2:
            left_out += found
            undo = Answer(found, "Use as bins" if found[1:] else "Use as a bin")
            text = f"Not used as bins, since {reason}: {listed(found)}."
            notes.append(Message(text, options=("keep_columns",), choices=[undo]))
    return left_out, notes


def _sample(counts: Matrix) -> Floats:
    rows = counts[:: 1 + counts.shape[0] // max(20, _SAMPLE_CELLS // counts.shape[1])]
    return np.nan_to_num(rows.toarray() if sparse.issparse(rows) else rows)


def _sums(counts: Matrix, bins: list[str]) -> Bools:
    """A total, or the higher ranks of a profile that lists every rank. They must really add up."""
    place, children = {name: at for at, name in enumerate(bins)}, defaultdict(list)
    for at, name in enumerate(bins):
        if (cut := max(name.rfind("|"), name.rfind(";"))) > 0 and name[:cut] in place:
            children[place[name[:cut]]].append(at)
    totals = [at for at, name in enumerate(bins) if len(name) < 20 and names.is_total(name)]
    is_sum = np.zeros(len(bins), bool)
    if totals or children:
        sample = _sample(counts)
        for at in totals:
            is_sum[at] = np.isclose(2 * sample[:, at], sample.sum(axis=1), rtol=1e-3).mean() > 0.8
        covers = [
            (sample[:, at] >= 0.99 * sample[:, below].sum(axis=1)).all()
            for at, below in children.items()
        ]
        is_sum[list(children)] = 10 * sum(covers) > 9 * len(covers)
    return is_sum


def _descriptions(counts: Floats, bins: list[str], apart: Collection[str]) -> dict[str, Bools]:
    """Columns that describe the items. One of a numbered series, as ASV7 is, is always a bin."""
    series = [re.sub(r"\d+", "0", name) for name in bins]
    uses = Counter(series)
    is_single = np.array([uses[name] < 3 for name in series])
    if len(counts) < 4 or not is_single.any():
        return {}
    sample, rows = _sample(counts), len(counts)
    low, high = np.fmin.reduce(counts), np.fmax.reduce(counts)
    is_serial = is_single & (high - low == rows - 1) & (rows >= _LEAST_ROWS)
    for at in np.flatnonzero(is_serial):
        is_serial[at] = len(np.unique(counts[:, at])) == rows
    # From 1900 to 2100 is a tenth of the way from 0. So it is with dates and long serial numbers.
    is_level = (low >= 1000) & (high - low <= 0.11 * low) & (np.median(sample) < low / 2)
    is_level &= np.ptp(sample.sum(axis=1)) > 0  # at equal depth, it is a bin that dominates
    is_measure = np.zeros(len(bins), bool)
    for at in np.flatnonzero(is_single & ((sample != 0).mean(axis=0) >= 0.7)):
        is_named = _MEASURES & set(names.words(bins[at])) or names.is_group_name(bins[at])
        is_measure[at] = bool(is_named) or bins[at] in apart
    is_constant = is_single & (low == high) & (low != 0) & (rows >= _LEAST_ROWS)
    return {
        "they are the same for every item": is_constant,
        "they are years or serial numbers": is_serial | (is_single & is_level & (low < high)),
        # Where they are many, the table is one of measurements, and they are what is compared.
        "they describe the items": is_measure & (4 * is_measure.sum() <= len(bins)),
    }


def swamping_note(counts: Matrix, bins: list[str]) -> list[Message]:
    """Only she can tell a taxon that dominates from a column in other units."""
    if not isinstance(counts, np.ndarray) or len(counts) < 4 or len(bins) < 3:
        return []
    sums = _sample(counts).sum(axis=0)
    second, largest = np.sort(sums)[-2:]
    if largest <= max(sums.sum() / 2, 10 * second):
        return []
    name = bins[sums.argmax()]
    text = f"{quoted(name)} makes up {largest / sums.sum():.0%} of all counts. Is it a bin?"
    undo = Answer([name], "Leave it out")
    return [Message(text, "warning", options=("ignore_columns",), choices=[undo])]
