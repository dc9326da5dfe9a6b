"""Formats of tracks that are tables in all but spelling: GeoJSON and .plt."""

import re
from codecs import BOM_UTF8
from dataclasses import replace
from typing import Any

import msgspec

from ledcore.base.errors import InputError
from ledcore.files.sources import Upload
from ledcore.files.tables.records import record_table
from ledcore.files.tables.table import Table
from ledcore.files.tracks.shapes import is_degrees

_PLT_COLUMNS = b"latitude,longitude,break,altitude,days,date,time"


class _GeoJson(msgspec.Struct):
    """A collection, a feature or a bare geometry."""

    type: str
    features: "list[_GeoJson]" = []
    geometry: "_GeoJson | None" = None
    coordinates: msgspec.Raw = msgspec.Raw()
    properties: dict[str, Any] | None = None
    id: str | int | None = None
    crs: Any = None


def is_geojson(upload: Upload) -> bool:
    start = upload.data[:5000].lstrip(b"\xef\xbb\xbf \t\r\n")
    names_a_type = re.search(rb'"type"\s*:\s*"(Feature|(Multi)?LineString)', start)
    return upload.name.lower().endswith(".geojson") or bool(start[:1] == b"{" and names_a_type)


def geojson_table(upload: Upload) -> Table:
    """One row for each feature: its properties, then its coordinates in one cell."""
    try:
        root = msgspec.json.decode(upload.data.removeprefix(BOM_UTF8), type=_GeoJson)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{upload.name} is not valid GeoJSON ({error}).") from error
    features = root.features if root.type == "FeatureCollection" else [root]
    if not features:
        raise InputError(f"{upload.name} has no features.")
    # GeoJSON is in degrees, unless it is of the older kind that could name another system.
    column = "geometry (degrees)" if not root.crs or is_degrees(str(root.crs)) else "geometry"
    rows = [_properties(feature) | {column: _coordinates(feature)} for feature in features]
    return replace(record_table(upload.name, "json", rows), notes=list(upload.notes))


def _properties(feature: _GeoJson) -> dict[str, Any]:
    named = {"id": feature.id} | (feature.properties or {})
    return {name: value for name, value in named.items() if isinstance(value, str | int | float)}


def _coordinates(feature: _GeoJson) -> str:
    shape = feature.geometry or feature
    is_path = shape.type.removeprefix("Multi") in ("Point", "LineString")
    return bytes(shape.coordinates).decode() if is_path else shape.type


def with_plt_header(upload: Upload) -> Upload:
    """GeoLife and OziExplorer begin with six lines that are no header. Rows keep their numbers."""
    return replace(upload, data=b"\n" * 5 + _PLT_COLUMNS + b"\n" + upload.data.split(b"\n", 6)[-1])
