"""What each column of a table of tracks is for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from ledcore.base.arrays import Floats, Ints
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.wording import listed, quoted
from ledcore.files.tables import names
from ledcore.files.tables.cells import plain_numbers
from ledcore.files.tables.table import Table
from ledcore.files.tracks.shapes import declared_system, holds_shapes, is_degrees, shape_points

# Each list is of words in a column's name, the strongest hint first.
_LONGITUDE = ["longitude", "lon", "lng", "long", "longitud", "longitudine", "längengrad", "länge"]
_LATITUDE = ["latitude", "lat", "latitud", "latitudine", "breitengrad", "breite"]
_X, _Y = ["x", "easting", "east"], ["y", "northing", "north"]
_TRACK = ["track", "trajectory", "traj", "trip", "route", "path", "flight", "storm", "mmsi"]
_TRACK += ["individual", "animal", "vessel", "vehicle", "particle", "tid", "sid"]
_TRACK += ["uid", "user", "person", "participant", "subject", "device", "driver", "taxi"]
_ID = ["id", "identifier", "name", "fid", "no", "nr", "number"]
_SEQUENCE = ["order", "seq", "sequence", "step", "frame"]
_CALENDAR = ["year", "month", "day", "date"]
_CLOCK = ["hour", "minute", "second", "timestamp", "datetime", "time", "t", "seconds", "epoch"]
_DEGREES = re.compile(r"(?i)°|(?<![a-z])(deg(rees)?|wgs ?84)(?![a-z])")
_METRES = re.compile(r"(?i)easting|(?<![a-z])([kcmµ]?m|px|pixels?|ft)(?![a-z])")
_LABEL = [*(name for name in names.LABEL_NAMES if name != "y"), "mode", "activity"]


class TrackColumns(TypedDict, total=False):
    """Corrections to the guesses. None keeps a guess, and "" says that there is no such column."""

    id_column: str | Sequence[str] | None
    order_column: str | Sequence[str] | None  # several: the first counts most, as date and time
    x_column: str | None  # or longitude
    y_column: str | None  # or latitude
    label_column: str | None
    geographic: bool | None


@dataclass(frozen=True)
class TrackRoles:
    id: tuple[str, ...]
    order: tuple[str, ...]
    x: str
    y: str  # the same as `x` for a column whose cells hold points or lines
    label: str
    geographic: bool


def guess_track_roles(table: Table, given: Mapping[str, Any]) -> TrackRoles:
    """Keep the columns that are given, and guess the others: by name, else by what they hold."""
    id_, order, x, y, label = (
        _found(table, given.get(f"{role}_column")) for role in ("id", "order", "x", "y", "label")
    )

    def free() -> list[str]:
        taken = {column for chosen in (id_, order, x, y, label) for column in chosen or ()}
        return [column for column in table.columns if column not in taken]

    for across, up in [(_LONGITUDE, _LATITUDE), (_X, _Y)]:
        pair = x or _named(free(), across)[:1], y or _named(free(), up)[:1]
        x, y = pair if all(pair) else (x, y)
    if not (x and y):
        written = table.of_kind("text", "list", among=x or y or free())
        shapes = _first(column for column in written if holds_shapes(table, column))
        x, y = shapes or x, shapes or y
    order = _guess_order(table, free()) or None if order is None else order
    if label is None:  # of several named like labels, one that varies
        named = sorted(_named(free(), _LABEL), key=lambda column: table.distinct(column) == 1)
        label = _first(named) or None
    has_shapes = bool(x and x == y and holds_shapes(table, x[0]))
    if has_shapes and x and shape_points(table, x[0])[1].max() > 1:  # a row is a whole track
        unique = [column for column in free() if table.distinct(column) == len(table)]
        id_ = _named(unique, _TRACK + _ID[1:] + _ID[:1])[:1] if id_ is None else id_
        order = order if given.get("order_column") else ()
    if id_ is None:
        id_ = _guess_id(table, free(), has_room=bool(x and y) or len(free()) > 2)
        if not id_ and x and y and not has_shapes:
            id_ = _dividing_column(table, free(), x[0], y[0], order or ())
    codes = track_codes(table, id_)
    if order is None:
        order = _first(c for c in free() if (x or len(free()) > 2) and _counts_up(table, c, codes))
    if not (x and y):
        numbers = table.of_kind("number", among=free())
        moving = sorted(numbers, key=lambda column: _is_constant(table, column, codes))
        x, y = x or _first(moving), y or _first(moving[0 if x else 1 :])
    if not (x and y) or (x == y and not has_shapes):
        raise InputError(
            f"{table.name} needs two columns of coordinates, such as x and y, or longitude and "
            f"latitude. It has {listed(table.columns)}. Check the separator and the header row."
        )
    if label is None:
        label = _first(column for column in free() if _may_be_label(table, column, codes))
    geographic = given.get("geographic")
    if geographic is None:
        geographic = _are_degrees(table, x[0], y[0], codes)
    return TrackRoles(id_, order, x[0], y[0], "".join(label[:1]), geographic)


def names_tracks(columns: Sequence[str]) -> bool:
    """Whether a header names a position, and with it a track or a time."""
    pairs = [(_LONGITUDE, _LATITUDE, _TRACK + _CLOCK), (_X, _Y, _TRACK)]
    return any(all(_named(columns, hints) for hints in needed) for needed in pairs)


def role_notes(table: Table, roles: TrackRoles, points: Floats, has_lines: bool) -> list[str]:
    """The guesses that a column's name does not bear out."""
    notes: list[str] = []
    if not roles.id and not has_lines:
        notes.append("No column is used as the id, so a file is one track.")
    elif roles.id and not _named(roles.id, _TRACK + _ID):
        notes.append(f"Tracks are told apart by {listed(roles.id)}.")
    if not roles.order and not has_lines:
        notes.append("No column gives an order or a time, so points follow the order of the rows.")
    columns = " and ".join(map(quoted, dict.fromkeys([roles.x, roles.y])))
    read_as = f"{columns} {'is' if roles.x == roles.y else 'are'} read as"
    if roles.geographic and not _named([roles.x], _LONGITUDE):
        notes.append(Message(f"{read_as} longitude and latitude.", options=("geographic",)))
    elif not roles.geographic and _could_be_degrees(points):
        text = f"{read_as} x and y in a plane, but the numbers could be degrees. If so, say so."
        notes.append(Message(text, "warning", options=("geographic",)))
    elif not roles.geographic and not _named([roles.x], _X):
        notes.append(f"{read_as} x and y in a plane.")
    if roles.label and not _named([roles.label], _LABEL):
        notes.append(f"The labels are from the column {quoted(roles.label)}.")
    return notes


def _are_degrees(table: Table, x: str, y: str, codes: Ints) -> bool:
    """By the columns' names, else by their values: a small patch of the globe, in tiny steps."""
    if (_named([x], _LONGITUDE) and _named([y], _LATITUDE)) or _DEGREES.search(x):
        return True
    if _METRES.search(x):
        return False
    if x == y and is_degrees(declared_system(table, x)):
        return True
    if x == y:
        points, counts = shape_points(table, x)
        codes = (np.arange(len(counts)) if counts.max() > 1 else codes).repeat(counts)
    else:
        points = np.column_stack([table.numbers(x), table.numbers(y)])
    known = np.isfinite(points).all(axis=1)
    points, codes = points[known], codes[known]
    if not _could_be_degrees(points):
        return False
    order = np.argsort(codes, kind="stable")
    steps = abs(np.diff(points[order], axis=0)).max(axis=1)[np.diff(codes[order]) == 0]
    low, high = np.percentile(points, [10, 90], axis=0)
    is_patch = 3 * (high - low).max() < np.hypot(*np.median(points, axis=0))
    return bool(is_patch and len(steps) and np.median(steps) < 0.02)


def _could_be_degrees(points: Floats) -> bool:
    """Whether they fit the globe, have fractions, and lie away from zero as drawings seldom do."""
    fits = (abs(points) <= [180, 90]).all(axis=1)
    if not len(points) or fits.mean() < 0.9 or not (points % 1).any():
        return False
    return bool(np.hypot(*np.median(points, axis=0)) > 10)


def track_codes(table: Table, columns: Sequence[str]) -> Ints:
    """Each row's track, numbered in order of first appearance."""
    codes = np.zeros(len(table), dtype=np.int64)
    for column in columns:
        codes = pd.factorize(codes * len(table) + table.codes(column))[0]
    return codes


def _found(table: Table, chosen: object) -> tuple[str, ...] | None:
    if chosen is None:
        return None
    columns = chosen if isinstance(chosen, list | tuple) else [chosen]
    return tuple(table.find(str(column)) for column in columns if column)


def _first(columns: Iterable[str]) -> tuple[str, ...]:
    return tuple(columns)[:1]


def _words(column: str) -> list[str]:
    """The words of a column's name, without its unit.

    >>> _words("gpsLat_2 (deg)")
    ['gps', 'lat']
    """
    bare = re.sub(r"[(\[].*", "", column)
    bare = re.sub(rf"(?i)^({'|'.join(_TRACK)})(id|no)$", r"\1 \2", bare)
    return [word for word in names.words(bare) if not word.isdecimal()]


def _named(columns: Iterable[str], hints: list[str], *, alone: bool = False) -> tuple[str, ...]:
    """The columns with a hint in their name, best first; with `alone`, as all of their name."""
    ranks = {}
    for column in columns:
        words = _words(column)
        places = [hints.index(word) for word in words if word in hints]
        if places and not (alone and len(words) > 1):
            ranks[column] = len(words) > 1, min(places)
    return tuple(sorted(ranks, key=ranks.__getitem__))


def _guess_order(table: Table, columns: list[str]) -> tuple[str, ...]:
    numbers = table.of_kind("number", among=columns)
    if counters := [c for c in _named(numbers, _SEQUENCE) if not {*_words(c)} & {*_ID[:3]}]:
        return (counters[0],)
    times = table.of_kind("date", among=columns)
    clocks = [column for column in times if re.match(r"\d\d?:", table.cell(column, 0))]
    days = sorted(set(times) - set(clocks), key=lambda column: (-table.distinct(column), column))
    if days:
        return (days[0], *(clocks[:1] or _named(numbers, _CLOCK, alone=True)))
    within_day = clocks[:1] or _named(columns, _CLOCK, alone=True) or _named(numbers, _CLOCK)[:1]
    return (*_named(columns, _CALENDAR, alone=True), *within_day)


def _guess_id(table: Table, columns: list[str], *, has_room: bool) -> tuple[str, ...]:
    """Without `has_room`, the columns of numbers are all needed for the coordinates."""
    columns = [c for c in columns if table.kind(c) == "text" or table.is_whole(c)]
    of_tracks = [c for c in _named(columns, _TRACK) if {*_words(c)} <= {*_TRACK, *_ID, "local"}]
    # A plain "id" that never repeats numbers the points, not the tracks.
    repeating = [column for column in columns if table.distinct(column) < len(table)]
    if named := [*of_tracks, *_named(repeating, _ID)]:
        return (_finest(table, named),)
    texts = table.of_kind("text", among=repeating)
    leading = [c for c in repeating if c == table.columns[0] and has_room]
    return _first([*leading, *sorted(texts, key=lambda column: -table.distinct(column))])


def _dividing_column(
    table: Table, columns: list[str], x: str, y: str, order: Sequence[str]
) -> tuple[str, ...]:
    """A column of whole numbers whose value changes where the position leaps, whatever its name."""
    points = np.column_stack([table.numbers(x), table.numbers(y)])
    times = [table.times(c) if table.kind(c) == "date" else table.numbers(c) for c in order[::-1]]
    in_time = np.lexsort([np.arange(len(table)), *times])

    def mean_step(rows: Ints, codes: Ints, *, across: bool) -> float:
        steps = np.linalg.norm(np.diff(points[rows], axis=0), axis=1)
        steps = steps[np.isfinite(steps) & ((np.diff(codes[rows]) != 0) == across)]
        return float(steps.mean()) if len(steps) else np.nan

    for column in columns:
        if table.is_whole(column) and 1 < table.distinct(column) <= len(table) / 3:
            codes = table.codes(column)
            by_value = in_time[codes[in_time].argsort(kind="stable")]
            within = mean_step(by_value, codes, across=False)
            if mean_step(in_time, codes, across=True) > 5 * within:
                return (column,)
    return ()


def _finest(table: Table, columns: list[str]) -> str:
    """The first column, unless another divides its groups further, as trips do a vehicle's."""
    best = columns[0]
    for column in columns[1:]:
        if _words(column) == ["name"]:  # one misspelled name would make it look finer
            continue
        is_finer = table.distinct(best) < table.distinct(column) <= len(table) / 2
        is_filled = not table.is_blank(column).any()
        if is_finer and is_filled and _is_constant(table, best, table.codes(column)):
            best = column
    return best


def _counts_up(table: Table, column: str, codes: Ints) -> bool:
    """Whether the column numbers each track's points, in whichever order they are listed."""
    values = plain_numbers(table.cells[column])
    if values is None:
        return False
    order = np.lexsort((values, codes))
    steps = np.diff(values[order])[np.diff(codes[order]) == 0]
    return len(steps) >= 3 and bool((steps == 1).all())


def _is_constant(table: Table, column: str, codes: Ints) -> bool:
    return len(pd.unique(codes * len(table) + table.codes(column))) == codes.max() + 1


def _may_be_label(table: Table, column: str, codes: Ints) -> bool:
    is_shared = table.kind(column) == "text" and 1 < table.distinct(column) <= codes.max()
    return is_shared and _is_constant(table, column, codes)
