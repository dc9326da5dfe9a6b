"""What the figures over points and tracks are drawn with."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ledcore.base.arrays import Floats
from ledlab.pictures.literal import in_plot


def titled_axes(x_title: str, y_title: str) -> go.Figure:
    return go.Figure().update_xaxes(title=in_plot(x_title)).update_yaxes(title=in_plot(y_title))


def lines(
    curves: Iterable[Floats], colour: str, width: float, name: str = "", **more: Any
) -> go.Scatter:
    """Curves (each n × 2) as one trace. Only one with a `name` stands in the legend."""
    gap = np.full((1, 2), np.nan)
    x, y = np.vstack([gap, *(part for curve in curves for part in (curve, gap))])[1:-1].T
    more |= {"name": in_plot(name)} if name else {"showlegend": False, "hoverinfo": "skip"}
    return go.Scatter(x=x, y=y, mode="lines", line={"color": colour, "width": width}, **more)
