"""Several hyperplanes over one set of points, under d_Q and the dual-Euclidean distance."""

from dataclasses import dataclass

import numpy as np

from ledcore.base.arrays import Floats, Ints
from ledcore.geometry.cloud import PointCloud
from ledcore.geometry.fitting.linear import fit_hyperplane
from ledcore.geometry.hyperplanes import from_coefficients, in_units, to_coefficients
from ledcore.geometry.moments import Moments


@dataclass(frozen=True, eq=False)
class ScaledCloud:
    """Points as the distances see them: in their own units, or standardised.

    `moments` are always in the points' own units. `cloud` takes `converted` hyperplanes.
    """

    moments: Moments
    origin: Floats
    scale: Floats
    cloud: PointCloud

    @classmethod
    def of(cls, points: Floats, weights: Floats | None, *, standardised: bool) -> "ScaledCloud":
        moments = Moments.of(points, weights)
        origin, scale = moments.units(standardised)
        points = (points - origin) / scale if standardised else points
        return cls(moments, origin, scale, PointCloud(points, weights))

    def gaussian(self) -> tuple[Floats, Floats]:
        """The mean and covariance, in the units that the distances use."""
        root = self.moments.root / self.scale
        return (self.moments.mean - self.origin) / self.scale, root.T @ root

    def converted(self, hyperplanes: Floats) -> Floats:
        return in_units(hyperplanes, self.origin, self.scale)


def sigma_points(mean: Floats, root: Floats) -> Floats:
    """2d points with this mean and the covariance RᵀR, which is all that d_Q sees of a Gaussian."""
    return mean + np.sqrt(len(mean)) * np.vstack([root, -root])


def starting_hyperplanes(moments: Moments) -> Floats:
    """Least squares, then two that lean visibly away from it: something to start dragging."""
    fitted = to_coefficients(fit_hyperplane(sigma_points(moments.mean, moments.root)))
    _, spread = moments.units(standardised=True)
    leans = np.zeros((3, len(fitted)))
    leans[1:, 0] = np.copysign(spread[-1] / spread[0], fitted[0]) * np.array([0.6, -0.3])
    leans[:, -1] = np.array([0, 0.4, -0.7]) * spread[-1] - leans[:, 0] * moments.mean[0]
    return from_coefficients(fitted + leans)


def disagreements(first: Floats, second: Floats) -> tuple[Ints, Floats]:
    """All pairs (i, j) of two distance matrices, those on which they differ most coming first.

    Each pair also gets its two distances as shares of the largest of their kind, which is how the
    two are compared. Pairs with an undefined distance come last.
    """
    pairs = np.column_stack(np.triu_indices(len(first), 1))
    both = np.column_stack([matrix[tuple(pairs.T)] for matrix in (first, second)])
    largest = np.nanmax(both, axis=0, initial=0)
    shares = both / np.where(largest > 0, largest, 1)
    order = np.argsort(-np.abs(shares[:, 0] - shares[:, 1]), kind="stable")
    return pairs[order], shares[order]


def typical_distance(distances: Floats) -> float:
    """The median of the positive distances, to two digits: a usual choice of bandwidth."""
    positive = distances[distances > 0]
    return float(f"{np.median(positive):.2g}") if positive.size else 1.0
