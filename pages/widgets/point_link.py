"""The link of a page over points. They follow the user from page to page, and may go in a link."""

import csv
import io
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st
from msgspec.structs import replace

from ledcore.base.errors import InputError
from ledcore.files.tables.reading import pasted
from ledcore.files.tables.table import Table
from ledlab.pictures.points.point_scene import CarriedTable, PointChoice, PointScene, suits
from pages.state import workspace
from pages.state.scene import SceneLink, encode
from pages.state.store import Entry
from pages.widgets.uploads import read_entry

OverPoints = TypeVar("OverPoints", bound=PointScene)

LINK_CHARACTERS = 6000  # of a table in a link; many servers and mail programs stop near 8,000
_LINK_CELLS = 10_000
_CHOICE = "points/choice"


@dataclass
class PointLink(SceneLink[OverPoints]):
    KIND = "points"

    followed: PointChoice | None = None  # the tab's last choice that this page has seen

    def choose(self, choice: PointChoice) -> None:
        """Show the points that the user has chosen. The other geometry pages will follow."""
        st.session_state[_CHOICE] = choice
        self.show(choice)

    def show(self, choice: PointChoice) -> None:
        """Go to these points, as the user left them or else with the present settings."""
        scene = self.scene.on(choice)
        if choice.own and not choice.columns:
            scene = self.latest(choice.own, scene.family) or scene
        elif (kept := self.kept(scene)) and scene.source == self.scene.source:
            scene = scene.with_edits_of(kept)
        elif kept:
            scene = replace(kept, points=choice)
        self.replace(scene)

    def switch(self, start: OverPoints) -> None:
        """Go to another view: on her table if that is on show, else as she left it."""
        if own := self.scene.own:
            start = type(start)(view=start.family).on_entry(own)  # type: ignore[call-arg]
        self.replace(self.latest(own, start.family) or start)

    def replace(self, scene: OverPoints) -> None:
        self.followed = st.session_state.get(_CHOICE)
        super().replace(scene)

    def follow(self) -> None:
        choice: Any = st.session_state.get(_CHOICE)
        entry = workspace.chosen("points")
        is_news = choice is not self.followed and choice.own == (entry.id if entry else "")
        if is_news and (choice.columns if entry else suits(choice.sample, self.scene.needs)):
            self.show(choice)
        super().follow()

    def open(self, scene: OverPoints) -> None:
        if (table := scene.points.table) is None:
            super().open(scene)
            return
        entry = self._entry(scene.points.own)
        if entry is None or carried(entry) != table:
            entry = _receive(table)
        self.replace(replace(scene, points=replace(scene.points, own=entry.id, table=None)))

    def public(self) -> OverPoints:
        if (entry := self.entry) and is_shared(entry) and (table := carried(entry)):
            return replace(self.scene, points=replace(self.scene.points, table=table))
        return super().public()


def is_shared(entry: Entry) -> bool:
    return entry.read("link", dict[str, bool]).get("carried", False)


def share(entry: Entry, wanted: bool) -> None:
    entry.write("link", {"carried": wanted})


def carried(entry: Entry) -> CarriedTable | None:
    """Her table as a link would hold it. None if it is too large, or cannot be read."""

    def written() -> CarriedTable | None:
        try:
            return _as_text(read_entry(entry), entry.name)
        except InputError:
            return None

    # Reading draws a place for its progress, which after a drag would move the canvas.
    return entry.store.cache.get(
        "carried", (entry.id, entry.name, entry.stamp("reading")), written, keep=4
    )


def _as_text(table: Table, name: str) -> CarriedTable | None:
    if len(table) * len(table.columns) > _LINK_CELLS:
        return None
    layout, text = table.layout, io.StringIO()
    separator: Any = layout.separator if layout.separator in (",", ";") else "tab"
    writer = csv.writer(text, delimiter=separator.replace("tab", "\t"), lineterminator="\n")
    has_header = layout.header_row != 0
    if has_header:
        writer.writerow(table.columns)
    writer.writerows(zip(*map(table.text, table.columns), strict=True))
    options = {key: table.options.get(key) for key in ("decimal", "date_order")}
    result = CarriedTable(name, text.getvalue(), separator, 1 if has_header else 0, **options)
    fits = len(result.text) <= 20 * LINK_CHARACTERS and len(encode(result)) <= LINK_CHARACTERS
    return result if fits else None


def _receive(table: CarriedTable) -> Entry:
    """Keep a link's table as pasted text, which its receiver can edit."""
    entry = workspace.current().add("points", pasted(table.text), table.name)
    entry.write("reading", table.options)
    share(entry, True)
    return entry
