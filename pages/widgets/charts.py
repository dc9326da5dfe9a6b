"""The one way a Plotly figure reaches a page."""

import re
from typing import Any

import msgspec
import plotly.graph_objects as go
import streamlit as st

from pages.widgets.canvas_host import show_canvas
from pages.widgets.layout import is_presenting

_CONFIG = {"displaylogo": False, "modeBarButtonsToRemove": ["toImage"]}
_IN_A_HALL = {"size": 18}


class _Chart(msgspec.Struct):
    name: str
    caption: str


def show_chart(
    figure: go.Figure, *, key: str, height: int = 360, caption: str = "", **options: Any
) -> Any:
    """Draw `figure` above its buttons for saving. `options` go to `st.plotly_chart`.

    `caption` names the data and the settings, beneath the saved picture.
    """
    figure.update_layout(
        height=height,
        margin={"l": 0, "r": 36, "t": 32, "b": 0},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0},
        modebar={"orientation": "v"},  # in the right margin, where it covers nothing
    )
    if is_presenting():
        axis = {"tickfont": _IN_A_HALL, "title_font": _IN_A_HALL}
        figure = go.Figure(figure).update_xaxes(**axis).update_yaxes(**axis)
        figure.update_layout(font=_IN_A_HALL, legend_font=_IN_A_HALL)
    name = re.sub(r"\W", "-", key, flags=re.ASCII)
    with st.container(key=f"chart-{name}", gap=None):
        event = st.plotly_chart(figure, key=key, config=_CONFIG, **options)
        show_canvas("chart", _Chart(name, caption), key=f"{key}/save")
    return event
