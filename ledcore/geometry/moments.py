"""All that d_Q needs to know about a point set: its weight, mean and spread."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ledcore.base.arrays import Floats
from ledcore.base.parallel import map_chunks

_BLOCK_ROWS = 1024  # a QR factorisation this small stays in the processor's cache
_CHUNK_ROWS = 32 * _BLOCK_ROWS


@dataclass(frozen=True, eq=False)
class Moments:
    """`count` is the total weight; `root` is a d × d matrix R with RᵀR the covariance.

    R comes from QR factorisations of centred points and never from their squares, so it stays
    accurate for thin clouds and for clouds far from the origin.
    """

    count: float
    mean: Floats
    root: Floats

    @classmethod
    def of(cls, points: Floats, weights: Floats | None = None) -> "Moments":
        """The moments of n × d points, in one pass. Weights must not all be zero."""
        if weights is not None and not weights.all():
            points, weights = points[weights > 0], weights[weights > 0]
        # Measuring from one of the points makes a constant column exactly zero.
        origin = points[0]

        def summarise(rows: slice) -> Moments:
            return _of_chunk(points[rows] - origin, None if weights is None else weights[rows])

        total = reduce(cls.merge, map_chunks(summarise, len(points), _CHUNK_ROWS))
        return cls(total.count, origin + total.mean, total.root)

    def merge(self, other: "Moments") -> "Moments":
        """The moments of both point sets together."""
        count = self.count + other.count
        mine, theirs = self.count / count, other.count / count
        gap = other.mean - self.mean
        rows = [mine**0.5 * self.root, theirs**0.5 * other.root, (mine * theirs) ** 0.5 * gap]
        return Moments(count, self.mean + theirs * gap, _triangle(np.vstack(rows)))

    @property
    def deviations(self) -> Floats:
        """Each column's standard deviation."""
        return np.linalg.norm(self.root, axis=0)

    def units(self, standardised: bool) -> tuple[Floats, Floats]:
        """The origin and scale of the standardised columns, or else of the columns as they are."""
        is_scaled = standardised & (self.deviations > 0)
        return self.mean * standardised, np.where(is_scaled, self.deviations, 1)

    @cached_property
    def whitener(self) -> Floats:
        """A d × r matrix W such that (q − mean) W has unit covariance; the points span r axes."""
        scale = np.where(self.deviations > 0, self.deviations, np.inf)
        _, spreads, axes = np.linalg.svd(self.root / scale)
        # A spread no larger than the rounding of the coordinates themselves is no spread.
        rounding = np.finfo(float).eps * (np.abs(axes) @ (64 + 2 * np.abs(self.mean) / scale))
        real = spreads > rounding
        return (axes[real] / scale).T / spreads[real]

    @property
    def rank(self) -> int:
        """The rank of the matrix with rows (q, 1): d + 1 unless the points lie in a hyperplane."""
        return self.whitener.shape[1] + 1

    def sensitivities(self, points: Floats) -> Floats:
        """1 + (q − μ)ᵀ Σ⁺ (q − μ) for each row q."""
        whitened = (points - self.mean) @ self.whitener
        return 1 + np.einsum("ij,ij->i", whitened, whitened)

    def embed(self, unit: Floats) -> Floats:
        """(R n, n·μ + c) for hyperplanes (n, c) with unit normals, along the last axis."""
        normals, offsets = unit[..., :-1], unit[..., -1:]
        return np.concatenate([normals @ self.root.T, normals @ self.mean[:, None] + offsets], -1)


def _of_chunk(points: Floats, weights: Floats | None) -> Moments:
    """Overwrites `points`."""
    each = np.ones(len(points)) if weights is None else weights
    count = float(each.sum())
    mean = each / count @ points
    points -= mean
    if weights is None:
        return Moments(count, mean, _triangle(points) / count**0.5)
    points *= np.sqrt(weights / count)[:, None]
    return Moments(count, mean, _triangle(points))


def _triangle(rows: Floats) -> Floats:
    """The d × d factor R of `rows`, by blocks."""
    width = rows.shape[1]
    whole = len(rows) - len(rows) % _BLOCK_ROWS
    blocks = np.linalg.qr(rows[:whole].reshape(-1, _BLOCK_ROWS, width), mode="r")
    padding = np.zeros((width, width))  # keeps R square when there are fewer rows than columns
    return np.asarray(np.linalg.qr(np.vstack([*blocks, rows[whole:], padding]), mode="r"))
