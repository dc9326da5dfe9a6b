"""A list of items as cards, a page at a time, and one item in full."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import streamlit as st

from ledcore.dataset import Dataset
from ledlab.pictures.canvas import Event
from ledlab.pictures.cards import Cases, Enlarged, action, item_text, large_photo
from pages.state.remembering import remembered
from pages.widgets.canvas_host import show_canvas

Line = TypeVar("Line")
Handlers: TypeAlias = Mapping[type[Event], Callable[[Any], object]]

PER_PAGE = 20


class Turned(Event):
    page: int


@dataclass
class CardList:
    name: str
    revision: object
    page: int = 0
    last_page: int = 0
    enlarged: str | None = None

    def on_page(self, lines: Sequence[Line]) -> Sequence[Line]:
        """Those of the list's `lines` that are on the page that the user has turned to."""
        self.last_page = max(len(lines) - 1, 0) // PER_PAGE
        self.page = min(max(self.page, 0), self.last_page)
        return lines[self.page * PER_PAGE : (self.page + 1) * PER_PAGE]

    def show(self, cases: Cases, on: Handlers) -> str | None:
        """Returns the item that the user has just asked to see in full."""
        if self.last_page:
            cases.status += f" · page {self.page + 1:,} of {self.last_page + 1:,}"
            turns = [("Previous", self.page - 1), ("Next", self.page + 1)]
            turning = [
                action(title, Turned(to)) for title, to in turns if 0 <= to <= self.last_page
            ]
            cases.more = turning + cases.more
        own: Handlers = {
            Turned: lambda event: setattr(self, "page", event.page),
            Enlarged: lambda event: setattr(self, "enlarged", event.item),
        }
        key = f"cards-{self.name}"
        show_canvas("cards", cases, key=key, revision=self.revision, on={**on, **own})
        item, self.enlarged = self.enlarged, None
        return item


def card_list(name: str, revision: object) -> CardList:
    """The list `name`. It starts again from its first page when `revision` changes."""
    return remembered(("cards", name), revision, lambda: CardList(name, revision))


def show_whole_item(dataset: Dataset, row: int, label: str) -> None:
    st.text(" · ".join(filter(None, [dataset.keys[row], label])))
    if dataset.photos:
        st.image(large_photo(dataset, row), width="stretch")
    elif text := item_text(dataset, row):
        st.text(text)
    if others := [f"{name}: {cells[row]}" for name, cells in dataset.columns.items() if cells[row]]:
        st.text("\n".join(others))
