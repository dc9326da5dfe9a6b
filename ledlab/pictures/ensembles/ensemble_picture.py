"""What is shown of an ensemble: its groups, canvas and tables, and their code."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from ledcore.base import colours
from ledcore.base.arrays import Floats, Ints
from ledcore.files.points import coefficient_columns
from ledcore.geometry.clustering import Clustering
from ledcore.geometry.ensembles.density import density_contours, flatten, inlier_box, inverse_map
from ledcore.geometry.ensembles.ensemble import Z_95, EmbeddedModels, Ensemble
from ledcore.geometry.fitting.linear import partial_residuals
from ledcore.geometry.hyperplanes import from_coefficients
from ledlab.pictures.canvas import Event
from ledlab.pictures.ensembles.ensemble_scene import (
    MOST_CLUSTERS,
    Coefficients,
    EnsembleScene,
    Length,
)
from ledlab.pictures.ensembles.refits import Refits
from ledlab.pictures.packing import pack
from ledlab.pictures.points.point_selection import Selection

LEAST_MODE_SHARE = 0.03  # a few stray models always make small peaks of their own
NEAREST = 5
MOST_DOTS = 20_000
_MOST_TIES = 1000
# Blue and orange are the two distances' own.
_GROUP_COLOURS = [c for c in colours.CATEGORIES if c not in (colours.BLUE, colours.ORANGE)]


@dataclass(frozen=True, eq=False)
class ModelGroups:
    """The modes or clusters. The first `shown` get a name and a colour; the rest are strays."""

    noun: str
    clustering: Clustering
    shown: int
    bandwidth: float
    code: str  # the call that finds them

    @property
    def centres(self) -> Ints:
        return self.clustering.centres[: self.shown]

    @property
    def shares(self) -> Floats:
        return self.clustering.sizes[: self.shown] / len(self.clustering.labels)

    @property
    def labels(self) -> Ints:
        return np.minimum(self.clustering.labels, self.shown)

    @property
    def names(self) -> list[str]:
        return [*(f"{self.noun} {number + 1}" for number in range(self.shown)), "Strays"]

    @property
    def titles(self) -> list[str]:
        return [
            f"{name}, {share:.0%}" for name, share in zip(self.names, self.shares, strict=False)
        ]

    @property
    def palette(self) -> list[str]:
        return [*_GROUP_COLOURS[: self.shown], colours.GREY]

    @property
    def verdict(self) -> str:
        shares = " and ".join(", ".join(f"{share:.0%}" for share in self.shares).rsplit(", ", 1))
        if self.noun != "Mode":
            return f"The clusters hold {shares} of the refits."
        if self.shown == 1:
            return f"One bundle holds {shares} of the refits: this fit has no rival."
        return f"There are {self.shown} rival fits, with {shares} of the refits."

    def table(self, columns: dict[str, Floats]) -> pd.DataFrame:
        """A row for each group, with `columns` that describe its central model."""
        about = {"group": self.names[:-1], "share": self.shares, "central model": self.centres}
        return pd.DataFrame({**about, **columns, "radius": self.clustering.radii[: self.shown]})


def find_groups(ensemble: EmbeddedModels, scene: EnsembleScene) -> ModelGroups:
    bandwidth = float(f"{scene.smoothing * ensemble.bandwidth:.3g}")
    if scene.grouping == "modes":
        modes = ensemble.modes(bandwidth)
        large = np.count_nonzero(modes.sizes >= LEAST_MODE_SHARE * len(modes.labels))
        shown = int(np.clip(large, 1, MOST_CLUSTERS))
        return ModelGroups("Mode", modes, shown, bandwidth, f"modes({bandwidth})")
    distance = "d_q" if ensemble.dual_vectors is None else scene.cluster_distance
    clusters = ensemble.cluster(scene.clusters, scene.grouping, distance=distance)
    code = f"cluster({scene.clusters}, {scene.grouping!r}, distance={distance!r})"
    return ModelGroups("Cluster", clusters, len(clusters.centres), bandwidth, code)


def with_query(
    scene: EnsembleScene, selection: Selection, ensemble: Ensemble, groups: ModelGroups
) -> EnsembleScene:
    """`scene`, with the dragged model and its radius set: at first they suit the largest group."""
    start = tuple(ensemble.coefficients[groups.centres[0]].tolist())
    is_dragged = len(scene.query) == len(start)
    return msgspec.structs.replace(
        scene,
        query=selection.recoded(scene.query, to_scene=False) if is_dragged else start,
        radius=float(f"{ensemble.bandwidth:.2g}") if scene.radius is None else scene.radius,
    )


def models_table(
    ensemble: Ensemble, groups: ModelGroups, scene: EnsembleScene, columns: list[str]
) -> pd.DataFrame:
    """Every model, nearest to the dragged one first."""
    query = from_coefficients(scene.query)
    distances, order = ensemble.nearest(query, len(ensemble.vectors))
    return pd.DataFrame(
        {
            "model": order,
            "group": np.array(groups.names)[groups.labels[order]],
            **coefficient_columns(ensemble.coefficients[order], columns),
            "d_Q to yours": distances,
            "in the ball": ensemble.ball(query, scene.radius or 0).inside[order],
        }
    )


def findings_code(groups: ModelGroups, scene: EnsembleScene, listed: int) -> str:
    """Lines that print the numbers on screen, given `ensemble`."""
    return f"""
groups = ensemble.{groups.code}
for size, centre in zip(groups.sizes[:{groups.shown}], groups.centres):
    print("group:", size / len(groups.labels), centre, *ensemble.coefficients[centre])
print("most central model:", ensemble.central)

yours = {from_coefficients(scene.query).tolist()}  # (−slopes, 1, −intercept)
ball = ensemble.ball(yours, {scene.radius})
print("share, error, interval:", ball.share, ball.standard_error, *ball.interval)
print("density:", ensemble.density(yours, {groups.bandwidth}))
for distance, model in zip(*ensemble.nearest(yours, {listed})):
    print("near:", model, distance{", *ensemble.coefficients[model]" if listed > NEAREST else ""})
"""


class EnsemblePicture(msgspec.Struct):
    columns: list[str]
    along: int
    points: dict[str, Any]
    every: int  # one point in this many is drawn
    ties: Floats
    moments: dict[str, Floats]
    standardised: bool
    models: Floats
    central: int
    labels: Ints
    groups: list[dict[str, Any]]
    palette: list[str]
    bandwidth: float
    contours: list[list[Floats]]
    maps: dict[str, dict[str, Any]]
    caption: str
    query: Floats | None = None
    radius: float | None = None
    nearest: int = NEAREST
    z: float = Z_95


class Dragged(Event):
    query: Coefficients
    radius: Length


def describe(
    selection: Selection, refits: Refits, ensemble: Ensemble, groups: ModelGroups, along: int
) -> EnsemblePicture:
    """All that the canvas draws, but for the dragged model."""
    cloud, columns = ensemble.moments, selection.labels
    points = partial_residuals(
        selection.values, cloud.mean, ensemble.coefficients[ensemble.central], along
    )
    every = -(-len(points) // MOST_DOTS)
    units, dual = ensemble.unit_normals(ensemble.hyperplanes), ensemble.dual_vectors
    named = zip(groups.names, groups.shares, groups.centres, strict=False)
    return EnsemblePicture(
        caption=refits.caption(selection),
        columns=columns,
        along=along,
        points=pack(points[::every]),
        every=every,
        ties=_ties(selection, refits, points),
        moments={"mean": cloud.mean, "root": cloud.root},
        standardised=refits.standardise,
        models=ensemble.hyperplanes,
        central=ensemble.central,
        labels=groups.labels,
        groups=[{"name": name, "share": share, "centre": centre} for name, share, centre in named],
        palette=groups.palette,
        bandwidth=groups.bandwidth,
        contours=density_contours(flatten(ensemble.vectors).places, groups.bandwidth),
        maps={
            "d_q": _map("d_q", ensemble.vectors, units, groups.centres),
            "dual": _map("dual_euclidean", dual, dual, groups.centres),
        },
    )


def _map(distance: str, vectors: Floats, forms: Floats, centres: Ints) -> dict[str, Any]:
    flat = flatten(vectors)
    return {
        "origin": flat.origin,
        "axes": flat.axes.T,
        "lift": inverse_map(flat, forms),
        "inView": np.vstack([inlier_box(flat.places), flat.places[centres]]).T,
        "kept": flat.kept,
        "colour": colours.DISTANCES[distance],
    }


def _ties(selection: Selection, refits: Refits, points: Floats) -> Floats:
    """Segments (n × 2 × 2) that show how uncertain each point is, if there are few enough."""
    given = refits.arguments(selection) if len(points) <= _MOST_TIES else {}
    if (errors := given.get("errors")) is not None:
        bars = np.multiply.outer(errors, [0, 1])
        return np.stack([points - bars, points + bars], axis=1)
    if ids := given.get("places"):
        _, first_rows, owners = np.unique(ids, return_index=True, return_inverse=True)
        return np.stack([points[first_rows[owners]], points], axis=1)
    return np.empty((0, 2, 2))
