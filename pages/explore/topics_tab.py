"""The topics as a list from coarse to fine, and one topic with its items and its controls."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from ledcore.base.errors import InputError
from ledcore.inspection.maps import palette
from ledcore.model.topics.named_topics import Topics
from ledlab.pictures.topic_list import TopicList, TopicOpened, breakdown_chart, topic_lines
from pages.explore.exploration import Exploration
from pages.state.controls import Choice, bind
from pages.state.remembering import remembered
from pages.widgets.canvas_host import show_canvas
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_table
from pages.widgets.notices import notice

_FINEST = 100  # on the slider, unless the sensible count is near that
_REFUSAL = "explore/refusal"


def show_topics(work: Exploration) -> None:
    topics, tree = work.topics, work.survey.tree
    if topics.note:
        notice(topics.note)
    with st.container(horizontal=True, vertical_alignment="center"):
        if (most := min(tree.most, max(_FINEST, 2 * tree.sensible))) > 1:
            st.slider("Topics, from coarse to fine", 1, most, **work.count.bound())
        _offer_undo(work)
    if not topics.edits and any(work.edits.values()):
        st.caption("You changed topics under other features. Go back to those to see the changes.")

    def open_topic(event: TopicOpened) -> None:
        if event.name in topics.in_tree_order:
            work.view.select(topics.members(event.name).tolist())

    inputs = topics, work.decisions.removed
    lines = remembered("topic lines", inputs, lambda: topic_lines(topics, work.is_removed))
    show_canvas("topic_list", TopicList(lines, 340), key="topic-list", on={TopicOpened: open_topic})


def selected_topic(work: Exploration) -> int | None:
    """The topic whose items are exactly those selected."""
    rows, topics = work.view.selected, work.topics
    theirs = np.unique(topics.of_items[rows])
    is_whole = len(theirs) == 1 and topics.table["size"][theirs[0]] == len(rows)
    return int(theirs[0]) if is_whole else None


def show_topic_controls(work: Exploration, topic: int) -> None:
    topics = work.topics
    name, anchor = topics.table["name"][topic], topics.table["typical"][topic][0]

    def edit(change: Callable[..., Topics], *arguments: object, stays_open: bool = True) -> None:
        try:
            changed = change(topic, *arguments)
        except InputError as error:
            st.session_state[_REFUSAL] = error.message
            return
        work.change_edits(lambda edits: (*edits, changed.edits[-1]))
        work.view.select(changed.members(changed.of_items[anchor]).tolist() if stays_open else [])

    st.text_input("The topic’s name", **bind("explore/name", name, partial(edit, topics.rename)))
    if refusal := st.session_state.pop(_REFUSAL, None):
        notice(refusal, "error")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.selectbox(
            "Merge with",
            [other for other in topics.in_tree_order if other != name],
            index=None,
            placeholder="Merge with…",
            label_visibility="collapsed",
            **bind("explore/merge", None, partial(edit, topics.merge)),
        )
        split = partial(edit, topics.split, stays_open=False)
        st.button("Split", on_click=split, disabled=not topics.can_split(topic))
        if work.survey.facets and st.button("Break down"):
            st.dialog("This topic, by your columns", width="medium")(_break_down)(work, topic)


def _offer_undo(work: Exploration) -> None:
    if edits := work.topics.edits:
        undo = partial(work.change_edits, lambda kept: kept[:-1])
        st.button(f"Undo {edits[-1].kind}", on_click=undo, key="explore/undo edit")


def _break_down(work: Exploration, topic: int) -> None:
    facets, topics = work.survey.facets, work.topics
    name = topics.table["name"][topic]
    column = Choice("explore/breakdown", next(iter(facets)), of=work.of, among=facets)
    st.text(name)
    st.selectbox("Column", list(facets), **column.bound())
    facet = facets[column.value]
    table = facet.breakdown(topics.of_items == topic)
    figure = breakdown_chart(table, facet.is_ordered, palette(topics.in_tree_order)[name])
    show_chart(
        figure, key="explore/breakdown chart", height=320, caption=f"{name}, by {column.value}"
    )
    download_table(table, "breakdown", key="explore/breakdown table")
