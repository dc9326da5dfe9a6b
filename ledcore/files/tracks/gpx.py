"""Tracks and routes from GPX 1.0 and 1.1."""

import re
from array import array
from datetime import UTC, datetime
from math import nan
from xml.parsers import expat

import numpy as np

from ledcore.base import limits
from ledcore.base.errors import InputError
from ledcore.base.wording import counted
from ledcore.dataset import Skipped
from ledcore.files.sources import Upload, noted_text
from ledcore.files.tables.names import tidied
from ledcore.files.tracks.recording import Recording, is_on_globe, track_name

_DEEPEST = 100


def is_gpx(upload: Upload) -> bool:
    start = upload.data[:2000].replace(b"\0", b"")
    return upload.name.lower().endswith(".gpx") or bool(re.search(rb"<(\w+:)?gpx[\s>]", start))


def read_gpx(upload: Upload, encoding: str | None) -> Recording:
    """Each `<trk>` and `<rte>` is a track, with its `<name>` for id and its `<type>` for label."""
    found = _Collector(upload.name)
    # Without namespaces, since watches write extensions under prefixes that they never declare.
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = found.start, found.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = found.data, found.refuse_entity
    known = encoding or _declared_encoding(upload.data)
    text, _, guessed = noted_text(upload.data, upload.name, known)
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        message = f"{upload.name} is damaged or cut short ({error}). Export it again."
        raise InputError(message) from error
    if not found.ids:
        waypoints = f", only {counted(found.waypoints, 'waypoint')}" if found.waypoints else ""
        raise InputError(f"{upload.name} has no track or route{waypoints}.")
    return _recording(found, [*upload.notes, *guessed])


def _declared_encoding(data: bytes) -> str | None:
    """Exporters write "UTF-8" whatever they use, so that alone says nothing."""
    found = re.match(rb"""\s*<\?xml[^>]*encoding=["'](?!(?i:utf))([\w.-]+)""", data[:200])
    return found[1].decode() if found else None


def _recording(found: "_Collector", notes: list[str]) -> Recording:
    points, owners = np.array(found.coordinates).reshape(-1, 2), np.array(found.owners, dtype=int)
    seconds = np.array(found.seconds)
    sound = is_on_globe(points)
    sizes = np.bincount(owners[sound], minlength=len(found.ids))
    spoiled = np.bincount(owners[~sound], minlength=len(found.ids))
    ids, labels = list(map(tidied, found.ids)), list(map(tidied, found.labels))
    skipped = []
    for track in np.flatnonzero((sizes == 0) | (spoiled > 0)).tolist():
        where = track_name(ids[track], track)
        reason = f"{counted(int(spoiled[track]), 'point')} without a valid lat and lon."
        skipped.append(Skipped(where, reason if spoiled[track] else "It has no points."))
    if found.has_gaps:
        notes.append("Where a track has several segments, they are joined by straight lines.")
    whole = Recording(ids, labels, points, seconds, sizes + spoiled, True, [], [])
    return whole.keeping(sound, skipped, notes)


class _Collector:
    """The parser's handlers. They keep only what is needed, so that no tree is ever built."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.ids: list[str] = []
        self.labels: list[str] = []
        self.coordinates, self.seconds, self.owners = array("d"), array("d"), array("i")
        self.waypoints = 0
        self.has_gaps = False
        self._path: list[str] = []
        self._text = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._path.append(tag.rpartition(":")[2])
        self._text = ""
        match self._path:
            case ["gpx", "trk", "trkseg", "trkpt"] | ["gpx", "trk" | "rte", "trkpt" | "rtept"]:
                self.coordinates.extend(_number(attributes.get(key, "")) for key in ("lon", "lat"))
                self.seconds.append(nan)
                self.owners.append(len(self.ids) - 1)
                limits.check_limit(self.name, len(self.owners), limits.MAX_TRACK_POINTS, "points")
            case ["gpx", "trk" | "rte"]:
                self.ids.append("")
                self.labels.append("")
                limits.check_limit(self.name, len(self.ids), limits.MAX_TRACKS, "tracks")
            case ["gpx", "trk", "trkseg"] if self.owners and self.owners[-1] == len(self.ids) - 1:
                self.has_gaps = True
            case ["gpx", "wpt"]:
                self.waypoints += 1
            case [root, *inner] if root != "gpx" or len(inner) > _DEEPEST:
                raise InputError(f"{self.name} is XML, but not GPX. Export it as GPX or CSV.")

    def data(self, text: str) -> None:
        if len(self._text) < 1000:
            self._text += text

    def end(self, tag: str) -> None:
        match self._path:
            case [_, "trk" | "rte", "name"]:
                self.ids[-1] = self._text
            case [_, "trk" | "rte", "type"]:
                self.labels[-1] = self._text
            case [_, "trk", "trkseg", "trkpt", "time"]:
                self.seconds[-1] = _seconds(self._text)
        self._path.pop()

    def refuse_entity(self, *declaration: object) -> None:
        raise InputError(f"{self.name} defines XML entities, which GPX never needs.")


def _seconds(text: str) -> float:
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        return nan
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))  # some exporters use their locale's decimal mark
    except ValueError:
        return nan
