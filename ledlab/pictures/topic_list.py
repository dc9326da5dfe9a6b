"""Topics as a list for the canvas `topic_list`, and one topic broken down by a column."""

from collections.abc import Sequence

import msgspec
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ledcore.base import colours
from ledcore.base.arrays import Bools
from ledcore.base.wording import shortened
from ledcore.files.images import data_url
from ledcore.inspection.maps import palette
from ledcore.model.changes import Changes
from ledcore.model.topics.named_topics import Topics
from ledcore.model.topics.survey import Survey
from ledlab.pictures.canvas import Event
from ledlab.pictures.literal import in_plot

UNCHANGED = "second file, no change"
_PHOTOS_IN_ALL, _MOST_BARS = 150, 15


class TopicLine(msgspec.Struct):
    name: str
    colour: str
    figure: str
    bar: float  # from 0 to 1
    example: str
    photos: list[str]


class TopicList(msgspec.Struct):
    lines: list[TopicLine]
    beside: int  # pixels of the window's height that the list leaves to the rest of the page


class TopicOpened(Event):
    name: str


def topic_lines(topics: Topics, is_removed: Bools) -> list[TopicLine]:
    table = topics.table.assign(size=np.bincount(topics.of_items[~is_removed], None, len(topics)))
    shades, largest = palette(topics.in_tree_order), table["size"].max() or 1
    return [
        TopicLine(
            name,
            shades[name],
            f"{size:,}",
            float(size / largest),
            *_shown(topics.survey, rows, len(table)),
        )
        for name, size, rows in table[["name", "size", "typical"]].to_numpy()
    ]


def change_lines(changes: Changes) -> list[TopicLine]:
    """Only topics that changed have a colour, as on the map of the two files."""
    table, first = changes.shares(), changes.table["before"].sum()
    shades, largest = palette([UNCHANGED, *changes.changed]), table["after"].max()
    return [
        TopicLine(
            name,
            shades.get(name, colours.GREY),
            f"{change} {before:.1%} → {after:.1%}",
            float(after / largest),
            *_shown(changes.both, [first + row for row in rows], len(table)),
        )
        for name, before, after, change, rows in table[
            ["name", "before", "after", "change", "typical"]
        ].to_numpy()
    ]


def _shown(survey: Survey, typical: Sequence[int], n_topics: int) -> tuple[str, list[str]]:
    if photos := survey.thumbnails:
        return "", [data_url(photos[row]) for row in typical[: 1 + _PHOTOS_IN_ALL // n_topics]]
    if survey.excerpts and typical:
        return survey.excerpts[typical[0]], []
    return ", ".join(survey.ids[row] for row in typical), []


def breakdown_chart(table: pd.DataFrame, is_ordered: bool, colour: str) -> go.Figure:
    """The topic's share of the items with each value, beside its share of the whole file."""
    overall = table["items"].sum() / table["all"].sum()
    if not is_ordered:
        table = table.nlargest(_MOST_BARS, "items").sort_values("share", ascending=False)
    figure = go.Figure()
    figure.add_bar(
        x=list(map(in_plot, shortened(table["value"].tolist(), 22))),
        y=table["share"],
        hovertext=[f"{items:,} of {n:,}" for items, n in table[["items", "all"]].to_numpy()],
        marker_color=colour,
        name="",
    )
    figure.add_hline(
        overall, line={"dash": "dot", "color": colours.GREY}, annotation_text="whole file"
    )
    figure.update_xaxes(type="category")
    return figure.update_yaxes(tickformat=".1~%", title="Share that falls in this topic")
