"""The bins that a user has picked in one model, and the search box that adds to them."""

import weakref
from collections.abc import Callable
from functools import cached_property, partial

import streamlit as st

from ledcore.base.wording import listed
from ledcore.features.tokens import words_of
from ledcore.histograms.explain import Ranked
from ledcore.model import words
from ledcore.model.trained import TrainedModel
from ledlab.pictures import literal
from ledlab.pictures.bins import bins_of
from ledlab.pictures.canvas import Event
from ledlab.pictures.word_views import Look, Open, Remove, View
from pages.state.controls import bind
from pages.state.remembering import remembered
from pages.widgets.canvas_host import show_canvas
from pages.widgets.notices import notice

MOST_ROWS = 30
LONGEST_QUERY, MOST_CORRECTED, MOST_MATCHES = 200, 3, 4


class PickedBins:
    """The rows of the table, the bin in focus, and the open branch of the tree."""

    def __init__(self, model: TrainedModel, key: str) -> None:
        self.key = key  # the model's id, since another model has other bins
        self.bins = bins_of(model)
        self.chain, self.table = model.led.distance_.chain, model.word_table
        self.usage, self._typical = self.table.usage, self.table.typical()
        self.all_bins = False
        self.branch: int | None = None  # None is the root
        self.walks = 0
        self.reset()

    @cached_property
    def tree(self) -> words.BinTree:
        return words.BinTree(self.chain.linkage(), self.usage.mass)

    @cached_property
    def finder(self) -> words.BinFinder:
        return words.BinFinder(self.bins.ids, self.bins.names)

    def reset(self) -> None:
        self.rows, self.focus = list(self._typical), self._typical[0]
        self.query = "#808080" if self.bins.colours else ""

    def look_at(self, *bins: int) -> None:
        """Focus on the first of `bins`, and give each a row of the table."""
        new = [q for q in dict.fromkeys(bins) if q not in self.rows]
        self.rows, self.focus = (new + self.rows)[:MOST_ROWS], bins[0]

    def remove(self, q: int) -> None:
        self.rows = [p for p in self.rows if p != q] or self.rows

    def search(self, query: str) -> None:
        self.query = query
        if self.bins.colours:
            self.look_at(words.nearest_swatch(self.bins.colours, query))
        elif known := [q for bins in self.found().values() for q in bins]:
            self.look_at(*known)

    def found(self) -> dict[str, list[int]]:
        """Each name in the query, with its bins. A name that is no word may be given in part."""
        if not (query := self.query.strip()) or self.bins.colours:
            return {}
        if self.finder.find(query) is not None:
            names = [query]  # a table's column may have a comma in its name
        elif self.bins.noun == "word":
            names = words_of(query) or [query]
        else:
            names = [name.strip() for name in query.split(",") if name.strip()] or [query]
        return {name: self._matches(name) for name in names}

    def _matches(self, name: str) -> list[int]:
        if (q := self.finder.find(name)) is not None:
            return [q]
        if self.bins.noun == "word":  # "cards" may be counted as "card"
            return [] if (q := self.table.find(name)) is None else [q]
        matches = self.finder.containing(name)
        return sorted(matches, key=lambda q: -self.usage.mass[q])[:MOST_MATCHES]

    def top(self, rows: list[int], k: int, outgoing: bool) -> list[Ranked]:
        """For each bin of `rows`, the k bins that most often step to it, or that it steps to."""
        top = partial(self.table.top, k=k, outgoing=outgoing, all_bins=self.all_bins)
        inputs = self.key, rows, top.keywords
        return remembered("words/top", inputs, lambda: list(map(top, rows)), keep=4)

    def draw(self, view: View, key: str) -> None:
        """Show one picture, and act on what is clicked in it."""
        handlers: dict[type[Event], Callable[[Look], None]] = {
            Look: lambda message: self.look_at(message.target),
            Remove: lambda message: self.remove(message.target),
            Open: lambda message: setattr(self, "branch", message.target),
        }
        show_canvas("words", view, key=f"words_{key}", revision=self.key, on=handlers)


def search_box(selection: PickedBins) -> None:
    """Each bin that is asked for gets a row of the table."""
    # Streamlit keeps a callback for as long as the tab is open, so it must not hold the model.
    search = weakref.WeakMethod(selection.search)
    key = f"words_search-{selection.key}"
    binding = bind(key, selection.query, lambda query: (method := search()) and method(query))
    is_word = selection.bins.noun == "word"
    if selection.bins.colours:
        st.color_picker("Look up a colour", **binding)
    else:
        st.text_input(
            f"Look up {selection.bins.nouns}",
            placeholder="One or several, then Enter" if is_word else "Part of a name, then Enter",
            icon=":material/search:",
            max_chars=LONGEST_QUERY,
            width=250,
            **binding,
        )


def report_unknown(selection: PickedBins) -> None:
    """Say which names in the search box are no bins, and offer some that are."""
    if not (unknown := [name for name, bins in selection.found().items() if not bins]):
        return
    bins = selection.bins
    message = f"Not among this model's {bins.counted(len(bins.names))}: {listed(unknown)}."
    if bins.noun == "word":
        message += " It knows only the words that Train chose from the training texts."
    notice(message, "warning")
    suggestions = remembered(
        "words/suggest",
        (selection.key, unknown),
        lambda: selection.finder.suggest(*unknown[:MOST_CORRECTED]),
    )

    def accept(q: int) -> None:
        selection.query = ""
        selection.look_at(q)

    if suggestions:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("Did you mean", width="content")
            for q in suggestions:
                name = literal.in_markdown(bins.short[q])
                st.button(name, key=f"suggestion-{q}", on_click=accept, args=(q,))
