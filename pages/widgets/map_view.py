"""The map of the items on a page, and what the user has selected on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ledcore.base.arrays import Labels
from ledlab.pictures.item_map import Coloured, GroundLost, MapPicture, Selected
from pages.state.remembering import remembered
from pages.widgets.canvas_host import show_canvas


@dataclass
class MapView:
    """One tab's view of a picture. `selected` is current from the start of each run."""

    picture: MapPicture
    selected: list[int] = field(default_factory=list)
    _has_ground: bool = False

    def select(self, rows: list[int]) -> None:
        self.selected = [row for row in rows if 0 <= row < len(self.picture.ids)]

    def show(
        self, labels: Labels, on_colouring: Callable[[str], object] = str, **look: Any
    ) -> None:
        """`look` goes to `MapPicture.data`. Places, texts and photos are sent only once."""
        data = self.picture.data(
            labels, selected=self.selected, with_ground=not self._has_ground, **look
        )
        self._has_ground = True
        on: dict[Any, Any] = {
            Selected: lambda event: self.select(event.rows),
            Coloured: lambda event: on_colouring(event.by),
            GroundLost: lambda _: setattr(self, "_has_ground", False),
        }
        show_canvas("item_map", data, key="item-map", revision=data.key, on=on)


def map_view(picture: MapPicture) -> MapView:
    return remembered("map view", picture.key, lambda: MapView(picture), keep=3)
