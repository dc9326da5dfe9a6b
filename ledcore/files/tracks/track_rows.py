"""Tracks from a table with one row per point, or one row per track."""

import numpy as np
import pandas as pd

from ledcore.base import limits
from ledcore.base.arrays import Bools, Floats, Ints, starts_of
from ledcore.base.checks import LARGEST
from ledcore.base.errors import InputError
from ledcore.base.wording import counted, listed, quoted
from ledcore.dataset import UNLABELLED, Skipped
from ledcore.files.tables.roles import unreadable_rows
from ledcore.files.tables.table import Table
from ledcore.files.tracks.recording import Recording, is_on_globe
from ledcore.files.tracks.shapes import shape_points
from ledcore.files.tracks.track_roles import TrackRoles, role_notes, track_codes

_PART = r"\d+(?:[.,]\d+)?"
_COMPASS = (
    rf"^(?P<before>[NSEW])? ?(?P<degrees>{_PART}) ?°? ?(?:(?P<minutes>{_PART}) ?['′] ?)?"
    rf"(?:(?P<seconds>{_PART}) ?[\"″] ?)?(?P<after>[NSEW])?$"
)


def table_recording(table: Table, roles: TrackRoles) -> Recording:
    """Rows may come in any order. Tracks keep the order in which they first appear."""
    points, counts = _points(table, roles)
    owners = np.arange(len(table)).repeat(counts)
    has_lines = bool(counts.max() > 1)
    keys = [_order_key(table, column) for column in roles.order]
    usable, skipped = _usable_points(table, roles, points, owners, keys)
    tracks = np.arange(len(table)) if has_lines and not roles.id else track_codes(table, roles.id)
    kept = np.flatnonzero(usable)
    codes = pd.factorize(tracks[owners[kept]])[0]
    order = np.lexsort([*(key[owners[kept]] for key in reversed(keys)), codes])
    points, rows, codes = points[kept[order]], owners[kept[order]], codes[order]
    sizes = np.bincount(codes)
    limits.check_limit(table.name, len(sizes), limits.MAX_TRACKS, "tracks")
    firsts = rows[starts_of(sizes)[:-1]]
    parts = [table.text(column, firsts) for column in roles.id]
    ids = [" ".join(part) for part in zip(*parts, strict=True)]
    if not ids:
        ids = list(map(table.where, firsts)) if len(sizes) > 1 else [""]
    labels, notes = _labels(table, roles.label, rows, codes)
    notes += _order_notes(table, roles, rows, codes, keys)
    notes = table.notes + role_notes(table, roles, points, has_lines) + notes
    # A date and a clock in two columns add up, give or take a constant.
    is_timed = bool(keys) and all(table.kind(column) == "date" for column in roles.order)
    seconds = np.sum(keys, axis=0)[rows] / 1e6 if is_timed else np.full(len(rows), np.nan)
    return Recording(ids, labels, points, seconds, sizes, roles.geographic, skipped, notes)


def _points(table: Table, roles: TrackRoles) -> tuple[Floats, Ints]:
    """All points, NaN where unreadable, and how many each row has."""
    if roles.x == roles.y:
        return shape_points(table, roles.x)
    read = _degrees if roles.geographic else Table.numbers
    return np.column_stack([read(table, roles.x), read(table, roles.y)]), np.ones(len(table), int)


def _degrees(table: Table, column: str) -> Floats:
    """Numbers, and also positions by the compass: 94.8W, N 48°51'24"."""
    values = table.numbers(column).copy()
    rest = np.flatnonzero(np.isnan(values))
    parts = table.trimmed(column).take(rest).to_pandas().str.extract(_COMPASS).replace("", None)
    degrees, minutes, seconds = (
        parts[name].astype("string").str.replace(",", ".").astype(float)
        for name in ("degrees", "minutes", "seconds")
    )
    is_negative = parts[["before", "after"]].isin(["S", "W"]).any(axis=1)
    size = degrees + minutes.fillna(0) / 60 + seconds.fillna(0) / 3600
    values[rest] = np.where(is_negative, -size, size)
    return values


def _order_key(table: Table, column: str) -> Floats:
    if table.kind(column) == "number":
        return table.numbers(column)
    if table.kind(column) == "date":
        return (table.times(column) - np.datetime64(0, "us")) / np.timedelta64(1, "us")
    raise InputError(
        f"The column {quoted(column)} of {table.name} cannot put points in order: cells such as "
        f"{quoted(table.cell(column, 0))} are neither numbers nor dates. Choose another order "
        "column, or none to keep the order of the rows."
    )


def _usable_points(
    table: Table, roles: TrackRoles, points: Floats, owners: Ints, keys: list[Floats]
) -> tuple[Bools, list[Skipped]]:
    """`owners` is each point's row."""
    skipped, columns = [], [*roles.order, *roles.id]
    faults = [*map(np.isnan, keys), *map(table.is_blank, roles.id)]
    if roles.x == roles.y:
        for at in np.setdiff1d(np.arange(len(table)), owners).tolist():
            reason = f"{quoted(table.cell(roles.x, at))} is neither a point nor a line."
            skipped.append(Skipped(table.where(at), reason))
    else:
        columns, faults = [roles.x, roles.y, *columns], [*np.isnan(points).T, *faults]
    unreadable = np.array(faults, bool).reshape(len(columns), len(table)).T
    skipped += unreadable_rows(table, columns, unreadable)
    usable = unreadable.sum(axis=1)[owners] == 0
    if not usable.any():
        where, reason = skipped[0].where, skipped[0].reason
        raise InputError(f"{table.name} has no usable row. In {where}: {reason}")
    possible = is_on_globe(points) if roles.geographic else abs(points).max(axis=1) <= LARGEST
    impossible = np.flatnonzero(usable & ~possible).tolist()

    def fault(at: int) -> str:
        what = "no longitude and latitude" if roles.geographic else "too far out"
        return f"({points[at, 0]:.10g}, {points[at, 1]:.10g}) is {what}."

    # Receivers write one fixed position, such as latitude 91, for "no fix". Many different
    # impossible positions mean the wrong columns.
    varied = len(np.unique(points[impossible, 1])) > 2 and len(impossible) > 0.02 * usable.sum()
    if varied or len(impossible) == usable.sum():
        first = impossible[0]
        raise InputError(
            f"In {table.where(owners[first])} of {table.name}, {fault(first)} "
            f"Check whether {listed([roles.x, roles.y])} are swapped, or are not degrees.",
            options=("x_column", "y_column", "geographic"),
        )
    skipped += [Skipped(table.where(owners[at]), f"{fault(at)} Correct it.") for at in impossible]
    return usable & possible, table.skipped + skipped


def _labels(table: Table, column: str, rows: Ints, codes: Ints) -> tuple[list[str], list[str]]:
    """Each track's commonest label, and notes. Blank cells do not count."""
    labels = np.full(codes[-1] + 1, UNLABELLED, dtype=object)
    if not column:
        return labels.tolist(), []
    cells = pd.DataFrame({"track": codes, "label": table.codes(column)[rows], "row": rows})
    votes = cells[~table.is_blank(column)[rows]].groupby(["track", "label"], sort=False)["row"]
    tally = votes.agg(["size", "first"]).reset_index()
    winners = tally.sort_values("size", ascending=False, kind="stable").drop_duplicates("track")
    labels[winners["track"]] = table.text(column, winners["first"].to_numpy(np.int64))
    notes = []
    if len(mixed := tally[tally["track"].duplicated()]):
        notes.append(
            f"The label changes along {counted(mixed['track'].nunique(), 'track')} (first in "
            f"{table.where(mixed['first'].min())}). Each has its commonest label."
        )
    return labels.tolist(), notes


def _order_notes(
    table: Table, roles: TrackRoles, rows: Ints, codes: Ints, keys: list[Floats]
) -> list[str]:
    within = np.diff(codes) == 0
    if not (np.diff(rows)[within] < 0).any():
        return []
    notes = [f"Points were put in order of {listed(roles.order)}."]
    tied = np.flatnonzero(within & np.all([np.diff(key[rows]) == 0 for key in keys], axis=0))
    if len(tied):
        first = table.where(rows[tied[0] + 1])
        notes.append(f"Points that tie in that order keep the order of the rows (first: {first}).")
    return notes
