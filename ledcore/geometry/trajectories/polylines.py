"""Many tracks packed in one array, and the compiled loops that walk along them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from ledcore.base.arrays import Floats, Ints, starts_of
from ledcore.base.checks import finite
from ledcore.base.compiled import kernel
from ledcore.base.errors import InputError


def plane_points(points: ArrayLike, what: str) -> Floats:
    """`points` as a checked (n, 2) array. `what` names them in errors."""
    array = finite(points, what)
    if array.ndim != 2 or array.shape[1] != 2 or not len(array):
        raise InputError(f"The {what} must be one or more (x, y) pairs, not shape {array.shape}.")
    return array


@dataclass(frozen=True, eq=False)
class Polylines:
    """Track i is `points[starts[i]:starts[i + 1]]`, and has at least one point."""

    points: Floats
    starts: Ints

    @classmethod
    def of(cls, tracks: Iterable[ArrayLike]) -> "Polylines":
        if isinstance(tracks, Polylines) and len(tracks):
            return tracks
        arrays = [plane_points(track, f"points of track {i}") for i, track in enumerate(tracks)]
        if not arrays:
            raise InputError("There are no tracks.")
        points = np.ascontiguousarray(np.concatenate(arrays))
        return cls(points, starts_of([len(array) for array in arrays]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, rows: int) -> Floats: ...
    @overload
    def __getitem__(self, rows: Ints | list[int] | slice) -> "Polylines": ...
    def __getitem__(self, rows: int | Ints | list[int] | slice) -> "Floats | Polylines":
        """One track's points, or several tracks."""
        firsts, ends = self.starts[:-1][rows], self.starts[1:][rows]
        if np.ndim(firsts) == 0:
            return self.points[firsts:ends]
        starts = starts_of(ends - firsts)
        shifts = np.repeat(firsts - starts[:-1], ends - firsts)
        return Polylines(self.points.take(np.arange(starts[-1]) + shifts, axis=0), starts)

    def __iter__(self) -> Iterator[Floats]:
        return (self[index] for index in range(len(self)))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def thinned(self, most: int) -> "Polylines":
        """Each track with at most `most` ≥ 2 of its points, evenly picked, both ends among them."""
        sizes = np.minimum(self.sizes, most)
        starts = starts_of(sizes)
        places = np.arange(starts[-1]) - np.repeat(starts[:-1], sizes)
        strides = np.repeat((self.sizes - 1) / np.maximum(sizes - 1, 1), sizes)
        kept = np.repeat(self.starts[:-1], sizes) + np.rint(places * strides).astype(np.int64)
        return Polylines(self.points[kept], starts)

    @property
    def lengths(self) -> Floats:
        steps = np.append(np.linalg.norm(np.diff(self.points, axis=0), axis=1), 0)
        steps[self.starts[1:] - 1] = 0  # from one track to the next
        return np.add.reduceat(steps, self.starts[:-1])

    def cut(self, pieces: int, *, by_length: bool = False) -> "Polylines":
        """Each track as `pieces` tracks, with equal shares of its steps or of its length."""
        if pieces == 1:
            return self
        return Polylines(*_cut(self.points, self.starts, pieces, by_length))

    def feet(self, landmarks: Floats) -> Floats:
        """The point of each track nearest to each landmark, the earliest on a tie: (n, 2, m)."""
        return _feet(self.points, self.starts, *landmarks.T.copy())


@kernel
def _feet(points: Floats, starts: Ints, qx: Floats, qy: Floats) -> Floats:
    feet = np.empty((len(starts) - 1, 2, len(qx)))
    best, foot_x, foot_y = np.empty(len(qx)), np.empty(len(qx)), np.empty(len(qx))
    for track in range(len(feet)):
        first, last = starts[track], starts[track + 1] - 1
        best[:] = np.inf
        for i in range(first, max(last, first + 1)):
            x, y = points[i, 0], points[i, 1]
            dx, dy = points[min(i + 1, last), 0] - x, points[min(i + 1, last), 1] - y
            squared_length = dx * dx + dy * dy
            inverse = 1.0 / squared_length if squared_length > 1e-300 else 0.0
            # Landmarks innermost and no branches, so that this loop compiles to vector code.
            for q in range(len(qx)):
                along = min(max(((qx[q] - x) * dx + (qy[q] - y) * dy) * inverse, 0.0), 1.0)
                px, py = x + along * dx, y + along * dy
                squared = (qx[q] - px) ** 2 + (qy[q] - py) ** 2
                nearer = squared < best[q]
                best[q] = squared if nearer else best[q]
                foot_x[q] = px if nearer else foot_x[q]
                foot_y[q] = py if nearer else foot_y[q]
        for q in range(len(qx)):
            feet[track, 0, q], feet[track, 1, q] = foot_x[q], foot_y[q]
    return feet


@kernel
def _cut(points: Floats, starts: Ints, pieces: int, by_length: bool) -> tuple[Floats, Ints]:
    count = len(starts) - 1
    out = np.empty((len(points) + 2 * count * pieces, 2))
    out_starts = np.zeros(count * pieces + 1, np.int64)
    travelled = np.zeros(len(points))
    size = 0
    for track in range(count):
        i, last = starts[track], starts[track + 1] - 1
        for j in range(i + 1, last + 1):
            dx, dy = points[j, 0] - points[j - 1, 0], points[j, 1] - points[j - 1, 1]
            travelled[j] = travelled[j - 1] + (np.sqrt(dx * dx + dy * dy) if by_length else 1.0)
        x, y = points[i, 0], points[i, 1]
        for piece in range(pieces):
            out[size, 0], out[size, 1] = x, y
            size += 1
            goal = travelled[last] * (piece + 1) / pieces
            while i < last and travelled[i + 1] <= goal:
                i += 1
                out[size, 0], out[size, 1] = points[i, 0], points[i, 1]
                size += 1
            x, y = points[i, 0], points[i, 1]
            if i < last:
                share = (goal - travelled[i]) / (travelled[i + 1] - travelled[i])
                x, y = x + share * (points[i + 1, 0] - x), y + share * (points[i + 1, 1] - y)
            out[size, 0], out[size, 1] = x, y
            size += 1
            out_starts[track * pieces + piece + 1] = size
    return out[:size], out_starts
