"""The map's data on its way to web/trajectories/, and what the user does there on its way back."""

from collections import Counter
from functools import cache
from typing import Any

import msgspec
import numpy as np

from ledcore.base import colours
from ledcore.base.arrays import Ints, starts_of
from ledcore.base.locations import sample_path
from ledcore.geometry.trajectories.globe import EARTH_RADIUS
from ledcore.geometry.trajectories.track_vectors import directed_lines
from ledlab.pictures.canvas import Event
from ledlab.pictures.packing import pack
from ledlab.pictures.trajectories.track_scene import MAX_LANDMARKS, Landmarks
from ledlab.pictures.trajectories.track_view import LISTED, TrackView

# What a browser can draw and rank on every pointer move.
MOST_TRACKS = 3_000
MOST_POINTS = 120_000


class NearTrack(msgspec.Struct):
    track: int
    distance: float


class TrackMapPicture(msgspec.Struct, rename="camel", kw_only=True):
    """Tracks are numbered by their place in `rows`."""

    source: str
    caption: str
    unit: str
    view: dict[str, Any]
    globe: dict[str, float] | None
    coast: dict[str, Any] | None
    tracks: dict[str, Any]
    rows: Ints
    ids: list[str]
    labels: list[str]
    query: int
    landmarks: tuple[tuple[float, float], ...]
    form: str
    reach: float | None
    exact: list[NearTrack] | None  # Python's list, where the map holds too little to find it
    classes: list[str]
    shades: list[int] | None  # each track's place in `classes`; without them, all are grey
    palette: list[str]
    colour: str = colours.DISTANCES["d_q"]
    most_landmarks: int = MAX_LANDMARKS
    listed: int = LISTED


class Moved(Event):
    landmarks: Landmarks


class Picked(Event):
    id: str


def map_picture(view: TrackView) -> TrackMapPicture:
    source, scene = view.source, view.scene
    rows = _rows_shown(view)
    index = {row: place for place, row in enumerate(rows.tolist())}
    shape = (source, list(index), scene.legs, view.options.get("segments"))
    tracks, is_thinned = view.memo.get("drawn", shape, lambda: _geometry(view, rows))
    is_reduced = is_thinned or len(rows) < len(source.tracks)
    x, y = (source.box / source.scale).T
    globe, names = source.tracks.projection, ["x", "y"]
    if globe:
        names = [f"{source.unit} east", f"{source.unit} north"]
    classes, shades = _classes(view, rows)
    caption = view.caption
    if is_reduced:
        fewer = ", with fewer points" if is_thinned else ""
        caption += f" The map holds {len(rows):,}{fewer}, so ≈ marks an estimate during a drag."
    return TrackMapPicture(
        caption=caption,
        source=source.token,
        unit=source.unit,
        view={"x": x, "y": y, "equal": True, "xLabel": names[0], "yLabel": names[1]},
        globe={**vars(globe), "radius": EARTH_RADIUS / source.scale} if globe else None,
        coast=_coast() if globe else None,
        tracks=tracks,
        rows=rows,
        ids=[source.tracks.ids[row] for row in rows],
        labels=source.tracks.labels[rows].tolist(),
        query=index[view.query],
        landmarks=scene.landmarks,
        form=scene.form,
        reach=scene.reach if "reach" in view.options else None,
        exact=[NearTrack(index[r], view.distances[r]) for r in view.nearest]
        if is_reduced
        else None,
        classes=classes,
        shades=shades if classes else None,
        palette=[*colours.CATEGORIES[: len(classes)], colours.GREY],
    )


def _rows_shown(view: TrackView) -> Ints:
    count = len(view.source.tracks)
    if count <= MOST_TRACKS:
        return np.arange(count)
    spread = np.linspace(0, count - 1, MOST_TRACKS, dtype=int)
    return np.unique(np.concatenate([spread, view.nearest, [view.query]]))


def _geometry(view: TrackView, rows: Ints) -> tuple[dict[str, Any], bool]:
    """The tracks cut into legs, in the unit on show, and whether they lost points."""
    paths, scale = view.source.tracks.paths[rows], view.source.scale
    is_thinned = len(paths.points) > MOST_POINTS
    legs = (paths.thinned(MOST_POINTS // len(rows)) if is_thinned else paths).cut(view.scene.legs)
    tracks = {"points": pack(legs.points / scale), "starts": legs.starts.tolist()}
    if segments := view.options.get("segments"):
        tracks["lines"] = pack(directed_lines(legs, segments).reshape(-1, 3) / [1, 1, scale])
    return {**tracks, "legs": view.scene.legs}, is_thinned


@cache
def _coast() -> dict[str, Any]:
    table = np.loadtxt(sample_path("coast/coast.csv"), delimiter=",", skiprows=1)
    starts = starts_of(np.bincount(table[:, 0].astype(int)))
    return {"points": pack(table[:, 1:]), "starts": starts.tolist()}


def _classes(view: TrackView, rows: Ints) -> tuple[list[str], list[int]]:
    """The legend's names, and each track's place among them; past the last for any other."""
    if view.scene.colouring == "cluster":
        names = [f"Cluster {number + 1}" for number in range(len(view.clustering.centres))]
        return names, view.clustering.labels[rows].tolist()
    if view.scene.colouring != "label":
        return [], []
    labels = view.source.tracks.labels
    commonest = Counter(filter(None, labels)).most_common(len(colours.CATEGORIES))
    names = sorted(label for label, _ in commonest)
    return names, [names.index(label) if label in names else len(names) for label in labels[rows]]
