"""A second file beside the first: what changed, and its items by topic."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from ledcore.base.wording import counted
from ledcore.dataset import UNLABELLED
from ledcore.model.changes import Changes, expected_after
from ledlab.pictures.cards import Case, Cases, action, item_card
from ledlab.pictures.topic_list import UNCHANGED, TopicList, TopicOpened, change_lines
from pages.explore import surveying
from pages.explore.exploration import Exploration
from pages.state.remembering import remembered
from pages.widgets.canvas_host import show_canvas
from pages.widgets.card_list import card_list, show_whole_item
from pages.widgets.decisions import SelectionClosed
from pages.widgets.downloads import download_file
from pages.widgets.jobs import run_job
from pages.widgets.map_view import map_view
from pages.widgets.notices import input_errors, show_notes
from pages.widgets.uploads import batch_editor


def show_comparison(work: Exploration, vectors: str) -> Callable[[], None] | None:
    """Returns what draws the map of the two files, once there is one."""
    answer, old = st.container(), work.dataset
    if (new := batch_editor("explore/second", expected_after(old), of=work.of)) is None:
        answer.caption(
            "Add next month’s batch or a test set, to see what grew, is new or is copied."
        )
        return None
    with answer:
        compare = partial(surveying.compare, old, new, work.features, vectors)
        if (result := run_job("Comparing", compare, key=(work.survey, new), on=old)) is None:
            return None
        files, picture = result
        changes = remembered("changes", (files, work.topics), lambda: files.changes(work.topics))
        view, items = map_view(picture), changes.items
        lists = {"Unfamiliar": items["unfamiliar"], "Copies": items["copy_of"] != ""}

        def select(is_chosen: Any) -> None:
            view.select((len(old) + np.flatnonzero(is_chosen)).tolist())

        if view.selected:
            _show_items(work, changes, view.selected, partial(view.select, []))
        else:
            st.markdown(f"**{changes.summary()}**")
            with st.container(horizontal=True, gap="xsmall"):
                for title, is_listed in lists.items():
                    st.button(
                        title, on_click=select, args=(is_listed,), disabled=not is_listed.any()
                    )
                _offer_download(changes, "Download", None)
            lines = remembered("change lines", changes, lambda: change_lines(changes))
            on: dict[Any, Any] = {TopicOpened: lambda event: select(items["topic"] == event.name)}
            show_canvas("topic_list", TopicList(lines, 420), key="change-list", on=on)

    topic = items["topic"].where(items["topic"].isin(changes.changed), UNCHANGED)
    before = np.zeros(len(old), bool)
    return partial(
        view.show,
        np.concatenate([np.full(len(old), UNLABELLED, object), topic]),
        order=[UNCHANGED, *changes.changed],
        blank="first file",
        unnamed=[UNCHANGED],
        subsets={title: np.concatenate([before, marked]) for title, marked in lists.items()},
    )


def _show_items(
    work: Exploration, changes: Changes, rows: Sequence[int], close: Callable[[], object]
) -> None:
    """`rows` count through both files. A copy stands beside its original."""
    old, new, items = work.dataset, changes.new, changes.items
    pages, cases = card_list("compared", hash(tuple(rows))), []
    opened = {}  # the two files may use the same ids

    def card(is_new: bool, row: int, caption: str) -> Any:
        dataset, side = (new, "second") if is_new else (old, "first")
        made = item_card(dataset, row, "", caption)
        made.item = f"{side} file: {made.item}"
        opened[made.item] = dataset, row
        return made

    for row in pages.on_page(sorted(rows, key=lambda row: row < len(old))):
        if row < len(old):
            cases.append(Case([card(False, row, work.topics.names[row])]))
            continue
        topic, is_unfamiliar, original = items.iloc[row - len(old)]
        cards = [card(True, row - len(old), topic + " · unfamiliar" * bool(is_unfamiliar))]
        if original:
            cards.append(card(False, changes.originals[row - len(old)], "the original"))
        cases.append(Case(cards))
    status, actions = f"{counted(len(rows), 'item')} selected", [action("Close", SelectionClosed())]
    item = pages.show(
        Cases(cases, status, actions, beside=340), {SelectionClosed: lambda _: close()}
    )
    if item in opened:
        st.dialog("The whole item", width="medium")(show_whole_item)(*opened[item], "")
    if own := [row - len(old) for row in rows if row >= len(old)]:
        _offer_download(changes, "Download these", own)


def _offer_download(changes: Changes, title: str, only: list[int] | None) -> None:
    with (menu := st.popover(title, key=f"explore/compared/{title}", on_change="rerun")):
        if menu.open:
            st.caption("The second file’s rows, with topic, unfamiliar and copy_of.")
            with input_errors():
                file = changes.file(only=only)
                download_file("Compared file", file.data, file.name, type="primary")
                show_notes(file.notes)
