"""The map of a set of items, for the canvas `item_map`: one panel, or several that are linked."""

import io
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from math import isqrt
from typing import Any, Self

import msgspec
import numpy as np
from PIL import Image, ImageOps

from ledcore.base.arrays import Bools, Floats, Ints, Labels, places_in
from ledcore.base.colours import GREY
from ledcore.base.progress import Monitor, Step
from ledcore.files.images import data_url, pixels
from ledcore.inspection.maps import SHOWN_NEIGHBOURS, ItemMap, legend, name_rows
from ledcore.model.distances.known_methods import METHODS
from ledcore.model.topics.facets import Facet
from ledlab.pictures.canvas import Event
from ledlab.pictures.packing import pack

# Previews shrink as the items grow in number, so that all of them can travel at once.
_LETTERS_IN_ALL = 3_000_000
_PIXELS_IN_ALL = 24_000_000
_LARGEST_TILE = 112
_TILES_ACROSS = 12


@dataclass(frozen=True, eq=False)
class MapPanel:
    """The items under one distance. Pointing at one joins it to its `neighbours`, nearest first."""

    title: str
    places: Floats
    neighbours: Ints
    note: str = ""
    colour: str = ""

    @classmethod
    def of(cls, drawn: ItemMap, rows: Ints, count: int) -> Self:
        """The map's items are these `rows` of so many. Any others lie under the first."""
        place = places_in(rows, np.arange(count)).clip(min=0)
        places, near = drawn.places[place], rows[drawn.neighbourhood.rows[place]]
        return cls(drawn.title, places, near, drawn.note, METHODS[drawn.method].colour)


class MapData(msgspec.Struct, rename="camel"):
    key: str
    ground: dict[str, Any] | None  # all that never changes; the canvas keeps it under `key`
    facts: Any  # packed columns: the class; and bits for left out, bold, and each subset
    classes: list[dict[str, str]]
    subsets: list[str]
    name_rows: list[list[int]]  # for each panel
    selected: list[int]
    ringed: int | None
    colourings: list[str]
    colouring: str
    has_legend: bool
    has_names: bool


class Coloured(Event):
    by: str


class Selected(Event):
    """By a click, a lasso or a search. No rows means that the selection was cleared."""

    rows: list[int]


class GroundLost(Event):
    """The canvas was sent no `ground`, and has none under this key."""


class MapPicture:
    """Made once for a set of items. `data` colours it, and is quick enough for every click."""

    def __init__(
        self,
        key: str,
        ids: Sequence[str],
        panels: Sequence[MapPanel],
        texts: Sequence[str] | None,
        thumbnails: Sequence[bytes] | None,
        monitor: Monitor,
        facets: Mapping[str, Facet],
    ) -> None:
        """The user can filter the items by any value of the `facets`."""
        self.key, self.ids, self._places = key, ids, [panel.places for panel in panels]
        letters = _LETTERS_IN_ALL // len(ids)
        self._ground = {
            "ids": ids,
            "texts": texts and [t if len(t) <= letters else t[:letters] + "…" for t in texts],
            "sprites": _sprites(thumbnails, monitor) if thumbnails else None,
            "panels": list(map(_panel, panels)),
            "facets": [
                {"name": name, "values": facet.values, "codes": pack(facet.codes.astype(float))}
                for name, facet in facets.items()
            ],
        }

    def data(
        self,
        labels: Labels,
        *,
        order: Sequence[str] = (),
        is_ordered: bool = False,
        blank: str = "no label",
        subsets: Mapping[str, Bools] | None = None,
        left_out: Bools | None = None,
        bold: Bools | None = None,
        selected: Sequence[int] = (),
        ringed: int | None = None,
        colourings: Sequence[str] = (),
        colouring: str = "",
        has_legend: bool = True,
        has_names: bool = True,
        unnamed: Container[str] = (),
        with_ground: bool = True,
    ) -> MapData:
        """The map with its items coloured and named by `labels`: classes, topics or any column.

        The labels in `order` keep their colours as others come and go. The user can show any one
        of the named `subsets` alone. Items that are `left_out` are grey, and cannot be selected.
        The `bold` ones are larger. A menu of `colourings` shows `colouring`, and sends `Coloured`.
        """
        codes, classes = legend(labels, order, is_ordered, blank)
        if classes[0]["colour"] == GREY:  # so that a few labelled items show among many
            classes[0]["colour"] += "70"
        classes = [c | {"short": ""} if c["name"] in unnamed else c for c in classes]
        subsets = {title: marked for title, marked in (subsets or {}).items() if marked.any()}
        flags = enumerate([left_out, bold, *subsets.values()])
        bits = sum((flag * 2**bit for bit, flag in flags if flag is not None), 0 * codes)
        return MapData(
            key=self.key,
            ground=self._ground if with_ground else None,
            facts=pack(np.column_stack([codes, bits])),
            classes=classes,
            subsets=list(subsets),
            name_rows=[name_rows(places, codes) for places in self._places],
            selected=list(map(int, selected)),
            ringed=ringed,
            colourings=list(colourings),
            colouring=colouring,
            has_legend=has_legend,
            has_names=has_names,
        )


def _panel(panel: MapPanel) -> dict[str, Any]:
    return {
        "title": panel.title,
        "note": panel.note,
        "colour": panel.colour,
        "places": pack(panel.places),
        "neighbours": pack(panel.neighbours[:, :SHOWN_NEIGHBOURS].astype(float)),
    }


def _sprites(thumbnails: Sequence[bytes], monitor: Monitor) -> dict[str, Any]:
    """The thumbnails as square tiles on JPEG sheets, in reading order."""
    tile = min(_LARGEST_TILE, isqrt(_PIXELS_IN_ALL // len(thumbnails)))
    sheets = []
    for first in range(0, len(thumbnails), _TILES_ACROSS**2):
        monitor(Step("Packing thumbnails", first / len(thumbnails)))
        sheet = Image.new("RGB", (tile * _TILES_ACROSS,) * 2)
        for place, jpeg in enumerate(thumbnails[first : first + _TILES_ACROSS**2]):
            down, across = divmod(place, _TILES_ACROSS)
            square = ImageOps.fit(Image.fromarray(pixels(jpeg)), (tile, tile))
            sheet.paste(square, (across * tile, down * tile))
        sheet.save(file := io.BytesIO(), "JPEG", quality=75)
        sheets.append(data_url(file.getvalue()))
    return {"sheets": sheets, "tile": tile, "across": _TILES_ACROSS}
