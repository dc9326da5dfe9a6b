"""The pictures of a training run: its curve, its scores and its mistakes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ledcore.base import colours
from ledcore.base.progress import Step
from ledcore.base.wording import shortened
from ledcore.model.distances.known_methods import SCORED
from ledcore.model.report import Report
from ledlab.pictures.literal import in_plot

GUESSING = "Commonest class"
MOST_CLASSES, LONGEST_CLASS = 20, 26
LONGEST_SLANTED = 16  # with longer names, the columns of a confusion matrix are numbered
_NAMES = {"autorange": "reversed", "fixedrange": True, "showgrid": False, "zeroline": False}


def _title(text: str, x: float = 0) -> dict[str, object]:
    place = {"y": 1, "yanchor": "bottom", "xanchor": "left", "xref": "paper", "yref": "paper"}
    return {"text": text, "x": x, "showarrow": False, "font_size": 13, "align": "left", **place}


def _panels(titles: Sequence[str], gap: float) -> go.Figure:
    """Axes x, x2 and so on side by side, each under its title."""
    width = (1 + gap) / len(titles)
    starts = [n * width for n in range(len(titles))]
    axes = {f"xaxis{n + 1}": {"domain": (x, min(x + width - gap, 1))} for n, x in enumerate(starts)}
    annotations = list(map(_title, titles, starts))
    return go.Figure(layout={**axes, "annotations": annotations, "showlegend": False})


def curve(steps: Sequence[Step]) -> go.Figure:
    figure = _panels(["Training loss", "Validation score"], gap=0.14)
    iterations = list(range(1, len(steps) + 1))
    losses, scores = [step.loss for step in steps], [step.validation for step in steps]
    style = {"x": iterations, "mode": "lines+markers", "hovertemplate": "%{y:.4g}<extra></extra>"}
    figure.add_scatter(y=losses, line_color=colours.GREY, **style)
    figure.add_scatter(y=scores, line_color=colours.BLUE, xaxis="x2", yaxis="y2", **style)
    figure.update_xaxes(title="iteration", tick0=0, dtick=max(1, len(steps) // 5))
    return figure.update_layout(yaxis2={"anchor": "x2"})


def verdict(report: Report) -> go.Figure:
    """LED's accuracy beside that of what one would have used anyway, and of guessing."""
    methods = [method for method in report.leading() if method != "predict"]
    names = [f"<b>{report.names['led']}</b>", *map(report.names.get, methods[1:]), GUESSING]
    values = [*map(report.accuracy.get, methods), report.chance]
    figure = _panels(["Accuracy on the held-out items"], gap=0)
    figure.add_trace(_bars(methods, values, names, ".1%").update(textfont_size=15))
    figure.update_xaxes(range=[0, 1.18], visible=False, fixedrange=True)
    return figure.update_yaxes(_NAMES, tickfont_size=14)


def _bars(methods: list[str], values: list[Any], places: list[Any], digits: str) -> go.Bar:
    """A bar for each method, then one for guessing. A value of None leaves a gap."""
    return go.Bar(
        x=values,
        y=places,
        orientation="h",
        marker_color=[*(SCORED[method].colour for method in methods), "rgba(138,143,152,0.4)"],
        text=["" if value is None else format(value, digits) for value in values],
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
        hoverinfo="skip",
    )


def height(report: Report) -> int:
    return max(340, 70 + 25 * len(report.names))


def scores(report: Report, balanced: bool) -> go.Figure:
    """The steps of learning, then the other methods, then a guess, with a gap between them."""
    measures: list[tuple[str, dict[str, float], float | None, str]]
    measures = [("Accuracy", report.accuracy, report.chance, ".1%")]
    if balanced:
        measures.append(
            ("Balanced<br>accuracy", report.balanced_accuracy, report.balanced_chance, ".1%")
        )
    measures.append(
        ("Mean avg.<br>precision" if balanced else "Mean avg. precision", report.map, None, ".3f")
    )
    figure = _panels([title for title, *_ in measures], gap=0.03)

    steps = {report.control: report.names[report.control]}
    # LED on vectors does not start from their cosine, so its weights add nothing to that bar.
    weights = report.names.get("weights", "") if report.control == "cosine" else "+ bin weights"
    steps |= {"weights": weights, "led": f"<b>+ chain = {report.names['led']}</b>"}
    others = {method: name for method, name in report.names.items() if method not in steps}
    steps = {method: name for method, name in steps.items() if method in report.names}
    methods, names = [*steps, *others], [*steps.values(), *others.values(), GUESSING]
    places = [n + 0.5 if method in others else n for n, method in enumerate(methods)]
    places.append(len(methods) + 1)
    for n, (_, by_method, chance, digits) in enumerate(measures, 1):
        values = [*map(by_method.get, methods), chance]
        figure.add_trace(_bars(methods, values, places, digits).update(xaxis=f"x{n}"))
        room = {"range": [0, 0.75 * len(measures)], "visible": False, "fixedrange": True}
        figure.update_layout({f"xaxis{n}": room})
    return figure.update_yaxes(_NAMES, tickvals=places, ticktext=names, tickfont_size=13)


def confusion(table: pd.DataFrame) -> go.Figure:
    """Shaded by the share of each true class, so that small classes show too."""
    title = "Confusion matrix"
    if len(table) > MOST_CLASSES:
        title = f"The {MOST_CLASSES} most confused of {len(table):,} classes"
        table = _most_confused(table)
    counts = table.to_numpy()
    names = [in_plot(name) for name in table.index]
    heatmap = go.Heatmap(
        z=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        zmin=0,
        zmax=1,
        colorscale=[[0, "rgba(31,131,201,0.04)"], [1, "rgba(31,131,201,0.8)"]],
        showscale=False,
        xgap=1,
        ygap=1,
        hovertext=[
            [f"{true}<br>taken for {said}: {n:,}" for said, n in zip(names, row, strict=True)]
            for true, row in zip(names, counts, strict=True)
        ],
        hoverinfo="text",
    )
    figure = go.Figure(heatmap, {"annotations": [_title(title)]})
    rows, columns = np.nonzero(counts)
    figure.add_scatter(
        x=columns,
        y=rows,
        text=counts[rows, columns].astype(str),
        mode="text",
        textfont_size=12 if len(names) <= 10 else 9,
        hoverinfo="skip",
    )
    down = across = [in_plot(name) for name in shortened(list(table.index), LONGEST_CLASS)]
    if is_numbered := max(map(len, table.index)) > LONGEST_SLANTED:
        across = [str(n + 1) for n in range(len(down))]
        down = [f"{name} {n}" for name, n in zip(down, across, strict=True)]
    ticks = {
        "tickvals": list(range(len(names))),
        "ticklabeloverflow": "allow",
        "showgrid": False,
        "zeroline": False,
    }
    ends, angle = [-0.5, len(names) - 0.5], 0 if is_numbered else -35
    figure.update_xaxes(ticks, title="taken for", ticktext=across, tickangle=angle, range=ends)
    return figure.update_yaxes(ticks, title="true class", ticktext=down, range=ends[::-1])


def _most_confused(table: pd.DataFrame) -> pd.DataFrame:
    counts = table.to_numpy()
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    kept = np.sort(np.argsort(-mistakes, kind="stable")[:MOST_CLASSES])
    return table.iloc[kept, kept]
