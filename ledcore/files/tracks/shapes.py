"""Cells that hold points or whole lines: WKT, or lists of coordinates."""

import re

import numpy as np
import pyarrow.compute as pc

from ledcore.base import limits
from ledcore.base.arrays import Floats, Ints
from ledcore.base.memo import memo_of
from ledcore.files.tables.cells import PLAIN_NUMBER as _NUMBER
from ledcore.files.tables.table import Table

_SHAPE = (
    rf"(?i)^(SRID=\d+;)?((MULTI)?(POINT|LINESTRING) ?Z?M?)?[\s(\[]*[(\[]\s*{_NUMBER}[\s,]+{_NUMBER}"
)
_SRID = r"(?i)SRID=([1-9]\d*);"
# The world's datum, then those of continents and of some countries. Others are guessed at.
_IN_DEGREES = r"(?i)CRS:?8[34]|\b(4326|4979|4258|4269|4267|4283|7844|4674|4490|4612|6668)\b"
# A point's first two numbers, and then any others: its height or time.
_POINT_IN_WKT = re.compile(rf"({_NUMBER})\s+({_NUMBER})[^,)]*", re.I)
_POINT_IN_LIST = re.compile(rf"[(\[]\s*({_NUMBER})[\s,]+({_NUMBER})")


def holds_shapes(table: Table, column: str) -> bool:
    filled = pc.utf8_normalize(table.trimmed(column).filter(~table.is_blank(column))[:200], "NFKC")
    return 2 * (pc.sum(pc.match_substring_regex(filled, _SHAPE)).as_py() or 0) > len(filled)


def is_degrees(system: str) -> bool:
    """Whether the name of a coordinate system, or its EPSG code, is one of longitude and latitude.

    >>> [is_degrees(name) for name in ("urn:ogc:def:crs:OGC:1.3:CRS84", "4326", "EPSG:3857")]
    [True, True, False]
    """
    return bool(re.search(_IN_DEGREES, system))


def declared_system(table: Table, column: str) -> str:
    """The code in the first cell that begins as "SRID=4326;" does. SRID 0 declares nothing."""
    cells = table.trimmed(column)[:200].to_pylist()
    return next((found[1] for cell in cells if (found := re.match(_SRID, cell))), "")


def shape_points(table: Table, column: str) -> tuple[Floats, Ints]:
    """The (x, y) points of all cells, and how many each has. The parts of a cell are joined."""
    return memo_of(table).get(("shapes", column), None, lambda: _parsed(table, column))


def _parsed(table: Table, column: str) -> tuple[Floats, Ints]:
    cells = pc.utf8_normalize(table.trimmed(column), "NFKC")  # also makes no-break spaces plain
    cells = pc.if_else(pc.match_substring_regex(cells, _SHAPE), cells, "")
    parts, total = [], 0
    for cell in cells.to_pylist():
        pattern = _POINT_IN_WKT if cell[:1].isalpha() else _POINT_IN_LIST
        parts.append(np.array(pattern.findall(cell), float).reshape(-1, 2))
        total += len(parts[-1])
        limits.check_limit(table.name, total, limits.MAX_TRACK_POINTS, "points")
    return np.concatenate(parts), np.array(list(map(len, parts)))
