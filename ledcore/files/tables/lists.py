"""Cells that hold a list of numbers, whether typed or written out as text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledcore.base.arrays import Bools, Floats
from ledcore.files.tables.cells import PLAIN_NUMBER, is_missing, is_text, matches

# What a language puts around the brackets or around each number, as in array([np.float32(1)]).
_WRAPPING = r"[A-Za-z][\w.]*\(|,\s*\w+=[^)]*|\)"
_NUMBER = rf"({PLAIN_NUMBER}|(?i:[-+]?(nan|inf)))"
_NUMBERS = rf"{_NUMBER}([,;\s]+{_NUMBER})*"
_WHOLE = rf"^\s*\[+\s*{_NUMBERS}[,\s]*\]+\s*$"
_ELIDED = rf"^\s*\[+\s*{_NUMBERS}[,\s]*(\.\.\.|…)"


def _unwrapped(cells: pa.Array) -> pa.Array:
    has_calls = pc.any(pc.match_substring(cells, "(")).as_py()
    return pc.replace_substring_regex(cells, _WRAPPING, "") if has_calls else cells


def holds_lists(cells: pa.Array) -> bool:
    """Whether most cells that hold anything hold a list, written out as text."""
    if not is_text(cells):
        return False
    sample = cells.take(np.arange(0, len(cells), 1 + len(cells) // 100))
    if not pc.any(pc.match_substring(sample, "[")).as_py():
        return False
    present = sample.filter(~matches(sample, r"^\[\]$") & ~is_missing(sample))
    return bool(matches(_unwrapped(present), f"{_WHOLE}|{_ELIDED}").sum() > 0.8 * len(present))


def is_elided(cells: pa.Array) -> Bools:
    """Which lists were printed with "..." in the place of some numbers."""
    return matches(_unwrapped(cells), _ELIDED) if is_text(cells) else np.zeros(len(cells), bool)


def number_lists(cells: pa.Array) -> pa.Array:
    """Typed lists, null where a cell holds none."""
    if not is_text(cells):
        return cells
    cells = _unwrapped(cells)
    bare = pc.utf8_trim(pc.if_else(matches(cells, _WHOLE), cells, None), "[], \t\n")
    return pc.split_pattern_regex(bare, r"[,;\s]+").cast(pa.list_(pa.float64()))


def as_matrix(lists: pa.Array) -> Floats:
    """Lists of the usual length, with a row of NaN for any other. No columns if there is none."""
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
    usual = int(np.bincount(lengths, lengths > 0).argmax())
    fits = lengths == usual
    if not usual or fits.sum() < 0.8 * np.count_nonzero(lengths):
        return np.empty((len(lists), 0))
    flat = np.asarray(pc.list_flatten(lists.filter(fits)))
    matrix = np.full((len(lists), usual), np.nan, np.result_type(flat.dtype, np.float32))
    matrix[fits] = flat.reshape(-1, usual)
    return matrix


def flagged(
    flags: Floats, names: list[str] | None = None, *, several: bool
) -> pa.ChunkedArray | None:
    """The name, or else the place, that each row marks with a 1 among 0s; None for other tables.

    >>> flagged(np.array([[0, 1], [1, 1]]), ["cat", "dog"], several=True).to_pylist()
    ['dog', 'cat|dog']
    """
    names = names or [str(place) for place in range(flags.shape[1])]
    marked = flags == 1
    most = marked.sum(axis=1).max(initial=0)
    is_binary = (marked | (flags == 0) | np.isnan(flags)).all()
    if len(names) < 2 or not is_binary or not most or (most > 1 and not several):
        return None
    return pa.chunked_array([["|".join(names[at] for at in np.flatnonzero(row)) for row in marked]])
