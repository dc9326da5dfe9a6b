"""The one list of a user's decisions about a dataset's items, with its undo and its download."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.arrays import Bools, Labels
from ledcore.base.memo import memo_of
from ledcore.base.wording import counted
from ledcore.dataset import Dataset
from ledcore.inspection.review import Decision, Finding, Review
from ledlab.pictures.canvas import Event
from ledlab.pictures.cards import Action, Case, Cases, ItemCard, action, item_card
from pages.state.controls import Choice
from pages.state.heavy import with_room
from pages.state.store import Entry
from pages.widgets.card_list import CardList, Handlers, card_list, show_whole_item
from pages.widgets.downloads import download_file, download_table
from pages.widgets.jobs import waiting
from pages.widgets.notices import input_errors, show_notes

_STATE = "decisions"
_FORMS = {"": "Its own format", ".csv": "CSV", ".xlsx": "Excel"}


class Decided(Event):
    decisions: list[Decision]


class Labelled(Event):
    """With no `item`, all that are selected."""

    item: str | None = None
    label: str = ""


class Undone(Event):
    """One decision or, with no item, all that the last click decided."""

    item: str | None = None
    finding: Finding = "label"


class SelectionRemoved(Event):
    pass


class SelectionClosed(Event):
    pass


class Decisions:
    """Make one on each run. Items go by their keys in the dataset as read, which `entry` holds.

    `on_whole_item` draws more in the dialog that shows an item in full.
    """

    def __init__(
        self, entry: Entry, as_read: Dataset, on_whole_item: Callable[[str], object] | None = None
    ) -> None:
        self._entry, self.as_read, self._on_whole_item = entry, as_read, on_whole_item
        self.review = entry.read(_STATE, Review)
        self.row_of: dict[str, int] = memo_of(as_read).get(
            "rows by key", (), lambda: {key: row for row, key in enumerate(as_read.keys)}
        )
        self.relabelled = self.review.relabelled(as_read)
        self.removed = self.review.removed & self.row_of.keys()

    @cached_property
    def labels(self) -> Labels:
        """Each item's label now, by its row in the dataset as read."""
        labels = self.as_read.labels.copy()
        labels[[self.row_of[item] for item in self.relabelled]] = list(self.relabelled.values())
        return labels

    @cached_property
    def classes(self) -> list[str]:
        """The file's own, then the user's in the order of their making."""
        own = sorted(set(self.as_read.labels))
        return list(filter(None, dict.fromkeys([*own, *self.relabelled.values()])))

    def decide(self, decisions: Iterable[Decision]) -> None:
        """One step, which one Undo takes back."""
        step = list(decisions)
        self._change(lambda review: review.with_step(step))

    def give_label(self, items: Iterable[str], label: str) -> None:
        """A first label or another, of any class. "Cat" is the class "cat" if there is one."""
        label = " ".join(label.split())
        spellings = {name.casefold(): name for name in self.classes}
        label = label if label in self.classes else spellings.get(label.casefold(), label)
        self.decide(Decision(item, "label", label) for item in items if item in self.row_of)

    def undo(self, event: Undone) -> None:
        if (item := event.item) is None:
            self._change(Review.without_last_step)
        else:
            self._change(lambda review: review.without(item, event.finding))

    def _change(self, change: Callable[[Review], Review]) -> None:
        with input_errors():
            self._entry.update(_STATE, Review, change)

    def card(
        self, item: str, caption: str = "", beside: str | None = None, **more: Any
    ) -> ItemCard:
        row, other = self.row_of[item], None if beside is None else self.row_of[beside]
        return item_card(self.as_read, row, self.labels[row], caption, other, **more)

    def show_cards(self, pages: CardList, cases: Cases, on: Handlers | None = None) -> None:
        """A list whose buttons may send `Decided`, `Labelled` and `Undone`. It gains Undo."""
        cases.classes = self.classes
        if self.review.steps:
            cases.actions = [*cases.actions, action("Undo", Undone(), "U")]
        own: Handlers = {
            Decided: lambda event: self.decide(event.decisions),
            Labelled: lambda event: self.give_label([event.item or ""], event.label),
            Undone: self.undo,
        }
        if (item := pages.show(cases, {**own, **(on or {})})) in self.row_of:
            st.dialog("The whole item", width="medium")(self._show_whole)(item)

    def _show_whole(self, item: str) -> None:
        show_whole_item(self.as_read, self.row_of[item], self.labels[self.row_of[item]])
        if self._on_whole_item:
            self._on_whole_item(item)

    def show_selection(
        self,
        items: Sequence[str],
        close: Callable[[], object],
        added: Callable[[], pd.DataFrame | None] = lambda: None,
        **look: Any,
    ) -> None:
        """Items to label or remove, singly or all in one step, and to download as her own rows."""
        pages = card_list("selection", (self._entry.id, hash(tuple(items))))
        items = [item for item in items if item not in self.removed]
        rows = [self.row_of[item] for item in items]
        key = "L" if len(items) == 1 else ""
        cases = []
        for item in pages.on_page(items):
            own = [other_label(item, "Label…", key), removal(item, "label")]
            cases.append(Case([self.card(item, actions=own)]))
        sizes = pd.Series(self.labels[rows]).value_counts().drop("", errors="ignore").head(3)
        mix = "".join(f" · {size:,} {label}" for label, size in sizes.items() if len(items) > 1)
        actions = [action("Close", SelectionClosed(), "C")]
        if len(items) > 1:
            everyone = action("Label all…", Labelled(), "L", asks_label=True)
            actions = [everyone, action("Remove all", SelectionRemoved()), *actions]
        on: Handlers = {
            Labelled: lambda e: self.give_label(items if e.item is None else [e.item], e.label),
            SelectionRemoved: lambda _: self.decide(
                Decision(i, "label", remove=True) for i in items
            ),
            SelectionClosed: lambda _: close(),
        }
        status = f"{counted(len(items), 'item')} selected{mix}"
        self.show_cards(pages, Cases(cases, status, actions, **look), on)
        if items:
            title = "Download these"
            with (menu := st.popover(title, key="selection/menu", on_change="rerun")):
                if menu.open:
                    self.show_download(
                        "selection", "Selected rows", only=rows, added=added(), ending="selection"
                    )

    def show_list(self) -> None:
        """Every decision that stands, the latest first, each with its own undo."""
        pages, cases = card_list("decisions", self._entry.id), []
        decisions = [each for each in reversed(self.review.decisions) if each.item in self.row_of]
        for each in pages.on_page(decisions):
            before = self.as_read.labels[self.row_of[each.item]]
            if each.remove:
                heading = "Removed"
            elif each.finding != "label":
                heading = f"Kept, though listed among the {each.finding}s"
            elif each.label in (None, before):
                heading = f"Kept {named(before)}"
            else:
                heading = f"Changed from {named(before)} to {named(each.label or '')}"
            undo = action("Undo this", Undone(each.item, each.finding))
            cases.append(Case([self.card(each.item, actions=[undo])], heading))
        status = f"{counted(len(decisions), 'decision')}, the latest first"
        self.show_cards(pages, Cases(cases, status if cases else "Nothing is decided yet."))

    def tally(self) -> str:
        return f"{len(self.relabelled):,} changed, {len(self.removed):,} removed"

    def show_download(
        self, key: str = "file", title: str = "Corrected file", **options: Any
    ) -> None:
        """Her own file with all decisions. `options`, such as `added`, go to `write_back`.

        The file is made here, to name it and to say what it holds, so call this in an open menu.
        """
        entry, as_read, made_from = self._entry, self.as_read, self.review
        form = Choice(f"{key}/form", "", of=entry.id, among=_FORMS)
        st.radio(
            "Format", list(_FORMS), format_func=_FORMS.__getitem__, horizontal=True, **form.bound()
        )
        options["suffix"] = form.value
        with input_errors():
            files = entry.source if entry.version else None  # writing reads them again
            write = with_room("Writing", lambda _: made_from.apply(as_read, **options), files)
            with waiting("Writing") as monitor:
                file = write(monitor)

            def latest() -> bytes:
                """Another tab may have decided more since. Its name must stay true."""
                if (review := entry.read(_STATE, Review)) == made_from:
                    return file.data
                return review.apply(
                    as_read, **options | {"suffix": PurePath(file.name).suffix}
                ).data

            download_file(title, latest, file.name, key=key, type="primary")
            show_notes(file.notes)

    def show_log_download(self) -> None:
        entry, as_read = self._entry, self.as_read
        stem = f"{PurePath(as_read.name).stem}-decisions"
        download_table(
            lambda: entry.read(_STATE, Review).log(as_read), stem, key="log", label="Log"
        )

    def is_removed(self, items: Iterable[str]) -> Bools:
        return np.array([item in self.removed for item in items], bool)


def deciding(title: str, decisions: list[Decision], key: str = "", **look: bool) -> Action:
    return action(title, Decided(decisions), key, **look)


def removal(item: str, finding: Finding, key: str = "") -> Action:
    return deciding("Remove", [Decision(item, finding, remove=True)], key)


def other_label(item: str, title: str = "Other…", key: str = "") -> Action:
    return action(title, Labelled(item), key, asks_label=True)


def named(label: str) -> str:
    return f"“{label}”" if label else "no label"
