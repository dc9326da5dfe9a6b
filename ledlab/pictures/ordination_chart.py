"""Items on their first two principal coordinates."""

from collections import Counter

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ledcore.base import colours
from ledcore.base.arrays import Labels
from ledcore.base.wording import shortened
from ledcore.model.ordination import Ordination
from ledlab.pictures.literal import in_plot

MOST_CATEGORIES = 30
SYMBOLS = ["circle", "diamond", "square"]
BLANK, OTHER = "(blank)", "(other)"


def ordination_chart(found: Ordination, ids: list[str], values: Labels) -> go.Figure:
    """Many different numbers get a colour scale, and anything else one colour for each value."""
    x, y = found.coordinates.T
    hover = np.array([f"{in_plot(id)}<br>{in_plot(v)}" for id, v in zip(ids, values, strict=True)])
    numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)
    size = 10 if len(ids) < 300 else 6
    figure = go.Figure()

    def add(rows: np.ndarray, name: str | None, **marker: object) -> None:
        look = {"size": size, "opacity": 0.85, **marker}
        points = {"x": x[rows], "y": y[rows], "hovertext": hover[rows], "hoverinfo": "text"}
        figure.add_scatter(mode="markers", name=name, showlegend=bool(name), marker=look, **points)

    is_shown = np.isfinite(numbers)
    if len(set(numbers[is_shown])) > 6 and is_shown.mean() > 0.8:
        scale = {"colorscale": "Viridis", "colorbar": {"thickness": 12}}
        add(is_shown, None, color=numbers[is_shown], **scale)
        rest = BLANK
    else:
        sizes = Counter(value for value in values if value)
        shown = sorted(value for value, _ in sizes.most_common(MOST_CATEGORIES))
        for n, (value, name) in enumerate(zip(shown, shortened(shown, 28), strict=True)):
            symbol = SYMBOLS[n // len(colours.CATEGORIES)]
            add(values == value, in_plot(name), color=colours.category(n), symbol=symbol)
        is_shown, rest = np.isin(values, shown), OTHER if len(sizes) > len(shown) else BLANK
    if not is_shown.all():
        add(~is_shown, rest, color=colours.GREY, symbol="x-thin-open")
    axis = {"showticklabels": False, "showgrid": False, "zeroline": True}
    figure.update_xaxes(axis, title=f"PCo1 ({found.explained[0]:.0%})")
    return figure.update_yaxes(axis, title=f"PCo2 ({found.explained[1]:.0%})", scaleanchor="x")
