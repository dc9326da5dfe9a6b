"""The one way in for tracks: a file in any of their formats, or a folder or ZIP of files."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import PurePosixPath
from posixpath import dirname
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ledcore.base import limits
from ledcore.base.arrays import Floats, Labels, starts_of
from ledcore.base.errors import InputError
from ledcore.base.wording import counted, quoted
from ledcore.dataset import Skipped, distinct_names
from ledcore.files.archives import as_archive
from ledcore.files.datasets.classes import as_classes, class_notes
from ledcore.files.folders import open_folder
from ledcore.files.sources import Source, Upload, is_folder, read_file, source_name
from ledcore.files.tables.reading import SUFFIXES as TABLE_SUFFIXES
from ledcore.files.tables.reading import read_table
from ledcore.files.tables.sheets import is_workbook
from ledcore.files.tables.table import Table, TableOptions, table_options
from ledcore.files.tracks.geojson_plt import geojson_table, is_geojson, with_plt_header
from ledcore.files.tracks.gpx import is_gpx, read_gpx
from ledcore.files.tracks.recording import Recording, track_name
from ledcore.files.tracks.track_roles import TrackColumns, guess_track_roles, names_tracks
from ledcore.files.tracks.track_rows import table_recording
from ledcore.geometry.trajectories.globe import Projection, largest_stretch
from ledcore.geometry.trajectories.polylines import Polylines, plane_points
from ledcore.geometry.trajectories.twins import twin_groups

SUFFIXES = (".gpx", ".geojson", ".plt", *TABLE_SUFFIXES)
_NOTABLE_STRETCH = 1.25
ParsedFile: TypeAlias = tuple[str, Table | Recording | Skipped]  # with its path


class TrackOptions(TrackColumns, TableOptions, total=False):
    """All the guesses that can be corrected."""


@dataclass(frozen=True, eq=False)
class Tracks:
    """`paths[i]` holds the (x, y) rows of track `ids[i]`: in metres, if the file had degrees."""

    name: str
    ids: list[str]
    labels: Labels  # "" where a track has none
    paths: Polylines
    projection: Projection | None
    skipped: list[Skipped]
    notes: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    def project(self, places: ArrayLike) -> Floats:
        """Places given as in the file, such as (longitude, latitude), in the plane of `paths`."""
        points = plane_points(places, "places")
        return self.projection.to_metres(points) if self.projection else points


def read_tracks(
    source: Source,
    *,
    keep_strays: bool = False,
    keep_labels: Collection[str] = (),
    **options: Unpack[TrackOptions],
) -> Tracks:
    """Read tracks from a table, GPX, GeoJSON or .plt file, or from a folder or ZIP of them.

    Args:
        source: the path of the file or folder.
        keep_strays: keep lost fixes and impossible jumps, which are otherwise left out.
        keep_labels: labels that stay as written. Otherwise "Bus" joins "bus", and "NA" is no label.
        **options: corrections to a table's guesses: `id_column`, `order_column`, `x_column`,
            `y_column`, `label_column`, `geographic`, and the table options of `read_points`.

    Returns:
        The tracks, with `.ids`, `.labels`, `.paths` and `.project(places)`. What was left out
        is in `.skipped`, and what deserves a look in `.notes`.

    >>> import ledcore
    >>> len(read_tracks(ledcore.sample_path("formats/tracks.gpx")))
    8
    """
    if unknown := options.keys() - TrackOptions.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r} for reading tracks.")
    files = parsed_files(source, table_options(options))
    return tracks_in(
        source, files, {"keep_strays": keep_strays, "keep_labels": keep_labels, **options}
    )


def parsed_files(source: Source, layout: Mapping[str, Any]) -> Iterator[ParsedFile]:
    """The one parse of each file. It depends only on the table options in `layout`."""
    rows = 0
    for file in track_files(source, layout.get("encoding")):
        if isinstance(file, Skipped):
            yield file.where, file
            continue
        try:
            found = _parsed(file, layout)
        except InputError as error:
            yield file.name, Skipped(file.name, error.message)
            continue
        rows += len(found) if isinstance(found, Table) else len(found.points)
        limits.check_limit(source_name(source), rows, limits.MAX_TRACK_POINTS, "points")
        yield file.name, found


def tracks_in(source: Source, files: Iterable[ParsedFile], options: Mapping[str, Any]) -> Tracks:
    """The tracks in the `parsed_files` of `source`, by the other options of `read_tracks`."""
    name = source_name(source)
    recordings: dict[str, Recording] = {}
    skipped: list[Skipped] = []
    points = tracks = 0
    for path, found in files:
        if isinstance(found, Table):
            try:
                found = table_recording(found, guess_track_roles(found, options))
            except InputError as error:
                found = Skipped(path, error.message)
        if isinstance(found, Skipped):
            skipped.append(found)
            continue
        is_whole = options.get("keep_strays") or not found.ids
        recordings[path] = found if is_whole else found.without_strays()
        points, tracks = points + len(found.points), tracks + len(found.ids)
        limits.check_limit(name, points, limits.MAX_TRACK_POINTS, "points")
        limits.check_limit(name, tracks, limits.MAX_TRACKS, "tracks")
    if not recordings and skipped:
        raise InputError(skipped[0].reason)
    if sum(bool(recording.ids) for recording in recordings.values()) > 1:
        uploads = source if isinstance(source, list | tuple) else []
        recordings = _without_copies(recordings, {file.name: n for n, file in enumerate(uploads)})
    return _gathered(name, recordings, skipped, options.get("keep_labels", ()))


def track_files(source: Source, encoding: str | None = None) -> Iterator[Upload | Skipped]:
    """The files to read, gunzipped and named by their paths, and those that are left out."""
    if not is_folder(source):
        source = read_file(source)
        if not (archive := as_archive(source)) or is_workbook(archive):
            yield source
            return
    with open_folder(source, encoding) as members:
        size = sum(member.size for member in members)
        limits.check_limit(source_name(source), size, limits.MAX_UNPACKED_BYTES, "bytes")
        for member in members:
            try:
                if member.suffix not in SUFFIXES or member.is_paperwork:
                    raise InputError(f"{member.path} is not a file of tracks.")
                yield read_file(Upload(member.path, member.read(), member.notes))
            except InputError as error:
                yield Skipped(member.path, error.message)


def looks_like_tracks(upload: Upload) -> bool:
    """By a glance at its name and its start, for an upload that may be anything."""
    if is_gpx(upload) or is_geojson(upload) or upload.name.lower().endswith(".plt"):
        return True
    start = upload.data[:2000].decode(errors="ignore")
    return "LINESTRING" in start or names_tracks(re.split(r"[,;\t|]", start.partition("\n")[0]))


def _parsed(upload: Upload, layout: Mapping[str, Any]) -> Table | Recording:
    """Every format but GPX is a table, whose columns have roles to be guessed."""
    if is_gpx(upload):
        return read_gpx(upload, layout.get("encoding"))
    if is_geojson(upload):
        return geojson_table(upload)
    if upload.name.lower().removesuffix(".gz").endswith(".plt"):
        return read_table(with_plt_header(upload), header_row=6, separator=",")
    return read_table(upload, **layout)


def _without_copies(recordings: dict[str, Recording], ages: dict[str, int]) -> dict[str, Recording]:
    """Where a folder's files hold one track under one id, keep the last given, else the longest."""
    files = recordings.values()
    sizes = np.concatenate([file.sizes for file in files])
    twins = twin_groups(Polylines(np.concatenate([f.points for f in files]), starts_of(sizes)))
    tracks = pd.DataFrame(
        [
            (path, ages.get(path, 0), id_, (dirname(path), id_ or _first_name(path)))
            for path, file in recordings.items()
            for id_ in file.ids
        ],
        columns=["path", "age", "id", "name"],
    ).assign(twins=twins, size=sizes)
    ranked = tracks.sort_values(["age", "size"], kind="stable")
    tracks["newest"] = ranked.groupby(["name", "twins"], sort=False)["path"].transform("last")
    result = dict(recordings)
    for path, copies in tracks[tracks["path"] != tracks["newest"]].groupby("path"):
        file, first = recordings[path], int((tracks["path"] == path).argmax())
        skipped = [
            Skipped(track_name(id_, row - first), f"It is also in {quoted(newest)}, which is used.")
            for row, id_, newest in copies[["id", "newest"]].itertuples()
        ]
        kept = ~np.isin(np.arange(len(file.ids)), copies.index - first)
        note = "A track that is in several files counts once."
        result[path] = file.keeping(kept.repeat(file.sizes), skipped, [note])
    return result


def _first_name(path: str) -> str:
    """A file's name without its ending, or the " (2)" that a second copy gets."""
    return re.sub(r"( ?\((\d+|again)\))*$", "", PurePosixPath(path).stem, count=1)


def _gathered(
    name: str,
    recordings: dict[str, Recording],
    skipped: list[Skipped],
    keep_labels: Collection[str],
) -> Tracks:
    for path, recording in recordings.items():
        prefix = f"{path}, " if len(recordings) > 1 else ""
        skipped += [replace(each, where=prefix + each.where) for each in recording.skipped]
    filled = {path: recording for path, recording in recordings.items() if recording.ids}
    if not filled:
        example = "".join(f" In {each.where}: {each.reason}" for each in skipped[:1])
        raise InputError(f"{name} has no tracks.{example}")
    kinds = {recording.geographic: path for path, recording in filled.items()}
    if len(kinds) > 1:
        raise InputError(
            f"{quoted(kinds[True])} has longitudes and latitudes, but {quoted(kinds[False])} has "
            "x and y. Give files of one kind."
        )
    points = np.concatenate([recording.points for recording in filled.values()])
    projection = Projection.around(points) if True in kinds else None
    paths = Polylines(
        projection.to_metres(points) if projection else points,
        starts_of(np.concatenate([recording.sizes for recording in filled.values()])),
    )
    ids = _ids(filled)
    labels, merged = as_classes(np.array(_labels(filled), dtype=object), keep_labels)
    notes = [note for recording in recordings.values() for note in recording.notes]
    notes = list(dict.fromkeys(notes))[:20] + merged
    notes += class_notes(ids, labels) + _shape_notes(paths, projection)
    return Tracks(name, ids, labels, paths, projection, skipped, notes)


def _ids(recordings: dict[str, Recording]) -> list[str]:
    """Ids as in the files; with the file's name, then a number, where that is needed."""
    counts = Counter(id_ for recording in recordings.values() for id_ in recording.ids)
    ids = []
    for path, recording in recordings.items():
        stem = PurePosixPath(path.removesuffix(".gz")).stem
        for id_ in recording.ids:
            is_shared = counts[id_] > 1 and len(recordings) > 1
            ids.append(f"{stem}: {id_}" if id_ and is_shared else id_ or stem)
    return distinct_names(ids)


def _labels(recordings: dict[str, Recording]) -> list[str]:
    """A track with no label of its own takes the innermost folder name that differs among files."""
    chains = [reversed(PurePosixPath(path).parent.parts) for path in recordings]
    levels = (names for names in zip_longest(*chains, fillvalue="") if len(set(names)) > 1)
    folders = next(levels, [""] * len(recordings))
    return [
        label or folder
        for folder, recording in zip(folders, recordings.values(), strict=True)
        for label in recording.labels
    ]


def _shape_notes(paths: Polylines, projection: Projection | None) -> list[str]:
    notes = []
    if single := int((paths.sizes == 1).sum()):
        notes.append(f"Kept as a single point: {counted(single, 'track')}.")
    if projection and (stretch := largest_stretch(paths.points)) > _NOTABLE_STRETCH:
        notes.append(
            "These tracks span much of the globe. At their edge, the flat map overstates lengths "
            f"up to {stretch:.2g} times."
        )
    return notes
