"""Names for the array types that cross module boundaries, and index arithmetic on them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any  # a dense array or a SciPy sparse one; SciPy ships no type for the union


def starts_of(sizes: ArrayLike) -> Ints:
    """Where each run begins, if runs of these `sizes` are laid end to end; and then the end."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def places_in(ascending: Ints, values: Ints) -> Ints:
    """The place of each of the `values`, or −1 if it is not there."""
    places = np.searchsorted(ascending, values).clip(max=len(ascending) - 1)
    return np.where(ascending[places] == values, places, -1)


def evenly(count: int, most: int) -> Ints:
    """At most `most` of the numbers below `count`, evenly spaced."""
    return np.linspace(0, count, min(count, most), endpoint=False).astype(np.int64)


def in_turns(classes: Labels) -> Ints:
    """All places, ordered so that the classes take turns. Any first part spares small classes.

    >>> in_turns(np.array(list("aaabcb"))).tolist()
    [0, 3, 4, 1, 5, 2]
    """
    codes = np.unique(classes, return_inverse=True)[1]
    ranks = np.argsort(np.argsort(codes, kind="stable"))
    return np.argsort(ranks - starts_of(np.bincount(codes))[codes], kind="stable")


def even_sample(classes: Labels, most: int) -> Ints:
    """The places of at most so many items in their order: at random, the classes taking turns."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    return np.sort(shuffled[in_turns(classes[shuffled])[:most]])
