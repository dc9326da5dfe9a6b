"""Samples of a cloud: its points by sensitivity, the samples' errors, their fits, and a stream."""

from typing import Annotated, Any

import msgspec
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ledcore.base import colours
from ledcore.base.arrays import Floats, Ints
from ledcore.files.points import coefficient_columns
from ledcore.geometry.fitting.linear import partial_dependence, partial_residuals
from ledcore.geometry.hyperplanes import to_coefficients
from ledcore.geometry.sampling.sensitivity import WeightedSample
from ledcore.geometry.sampling.trials import REPEATS, CoresetTrial, ErrorCurve, StreamReplay
from ledlab.pictures.canvas import Event
from ledlab.pictures.packing import pack
from ledlab.pictures.points.point_selection import Selection
from ledlab.pictures.traces import lines, titled_axes

MOST_DOTS = 20_000
METHOD_NAMES = {"sensitivity": "Sensitivity", "uniform": "Uniform", "online": "Online"}
METHOD_COLOURS = {"sensitivity": colours.PURPLE, "uniform": colours.RED, "online": colours.GREEN}
QUANTILES = {"median error": 0.5, "best tenth": 0.1, "worst tenth": 0.9}
_MOST_IN_SVG = 4000
_SYMBOLS = {"sensitivity": "circle", "uniform": "square", "online": "diamond"}


class SensitivityPicture(msgspec.Struct):
    names: list[str]
    points: dict[str, Any]  # x, y, sensitivity
    ids: list[str]
    caption: str = ""
    sample: dict[str, Any] | None = None  # x, y, weight
    ramp: tuple[str, ...] = (f"{colours.GREY}66", colours.ORANGE, colours.RED)
    ring: str = colours.BLUE


def sensitivity_picture(
    selection: Selection, along: int, sensitivities: Floats, id_column: str
) -> SensitivityPicture:
    """Of a large cloud, a part and all the most sensitive points."""
    points = selection.points
    rows = _shown_rows(len(sensitivities), np.argsort(-sensitivities)[:1000])
    rows = rows[np.isfinite(sensitivities[rows])]
    values = np.column_stack([selection.values[rows][:, [along, -1]], sensitivities[rows]])
    if id_column:
        ids = points.table.trimmed(id_column).take(points.places[rows]).to_pylist()
    else:
        ids = [f"Row {number:,}" for number in points.row_numbers[rows]]
    return SensitivityPicture(_axis_names(selection, along), pack(values), [id[:60] for id in ids])


def with_sample(
    picture: SensitivityPicture, sample: WeightedSample, along: int, caption: str
) -> SensitivityPicture:
    rings = np.column_stack([sample.points[:, [along, -1]], sample.weights / sample.weights.max()])
    rings = rings[_shown_rows(len(rings))]
    return msgspec.structs.replace(picture, sample=pack(rings), caption=caption)


def error_tables(curves: dict[str, ErrorCurve]) -> dict[str, pd.DataFrame]:
    return {
        method: pd.DataFrame(
            {"method": METHOD_NAMES[method], "size": curve.sizes}
            | {name: np.quantile(curve.errors, at, axis=1) for name, at in QUANTILES.items()}
        )
        for method, curve in curves.items()
    }


def error_figure(tables: dict[str, pd.DataFrame]) -> go.Figure:
    figure = go.Figure()
    for method, table in tables.items():
        # A sample of every point has no error, and no place on a log axis.
        table = table[table["best tenth"] > 1e-9]
        colour, sizes = METHOD_COLOURS[method], table["size"].tolist()
        figure.add_scatter(
            x=sizes + sizes[::-1],
            y=[*table["best tenth"], *table["worst tenth"][::-1]],
            mode="none",
            fill="toself",
            fillcolor=f"rgba({','.join(map(str, bytes.fromhex(colour[1:])))},0.14)",
            hoverinfo="skip",
            legendgroup=method,
            showlegend=False,
        )
        figure.add_scatter(
            x=sizes,
            y=table["median error"],
            name=METHOD_NAMES[method],
            mode="lines+markers",
            marker={"color": colour, "symbol": _SYMBOLS[method], "size": 8},
            hovertemplate="%{x:.0f} points: %{y:.1%}",
            legendgroup=method,
        )
    figure.update_xaxes(type="log", title="sample size", dtick="D2", tickformat=",d")
    figure.update_yaxes(
        type="log", title="worst error in d<sub>Q</sub>", dtick="D2", tickformat=".2~%"
    )
    return figure


def coreset_figure(selection: Selection, along: int, trial: CoresetTrial) -> go.Figure:
    mean = np.average(selection.values, axis=0, weights=selection.weights)
    flat = partial_residuals(selection.values, mean, to_coefficients(trial.full_fit), along)
    ends = np.array([flat[:, 0].min(), flat[:, 0].max()])
    x_name, y_name = _axis_names(selection, along)
    figure = titled_axes(x_name, y_name + (", adjusted" if len(mean) > 2 else ""))
    xs, ys = flat[_shown_rows(len(flat))].T
    dots = {"color": colours.GREY, "size": 4 if len(flat) > 300 else 7, "opacity": 0.5}
    scatter = go.Scatter if len(flat) <= _MOST_IN_SVG else go.Scattergl
    figure.add_trace(
        scatter(x=xs, y=ys, mode="markers", marker=dots, hoverinfo="skip", showlegend=False)
    )

    def add_lines(fits: Floats, name: str, colour: str, width: float, opacity: float) -> None:
        heights = partial_dependence(ends, mean, to_coefficients(fits), along)
        segments = [np.column_stack([ends, pair]) for pair in heights]
        figure.add_trace(lines(segments, colour, width, name, opacity=opacity, hoverinfo="skip"))

    for method, fits in reversed(trial.fits.items()):
        add_lines(fits, f"{METHOD_NAMES[method]} samples", METHOD_COLOURS[method], 1.2, 0.6)
    add_lines(trial.full_fit[None], "All points", colours.BLUE, 4, 1)
    low, high = flat[:, 1].min(), flat[:, 1].max()
    margin = (high - low) / 5 or 1
    return figure.update_yaxes(range=[low - margin, high + margin])


def coreset_table(selection: Selection, seed: int, trial: CoresetTrial) -> pd.DataFrame:
    seeds = seed + np.arange(REPEATS)
    return pd.concat(
        pd.DataFrame(
            {"method": method, "seed": seeds, "d_Q to the full fit": trial.gaps[method]}
            | coefficient_columns(to_coefficients(fits), selection.columns)
        )
        for method, fits in trial.fits.items()
    )


class StreamPicture(msgspec.Struct):
    names: list[str]
    points: dict[str, Any]
    rows: Ints
    chances: Floats  # 0 for a dropped point
    seen: Ints
    exact: Floats
    median: Floats
    copies: dict[str, Any]
    frame: int
    colours: dict[str, str]
    caption: str


class Paused(Event):
    seen: Annotated[int, msgspec.Meta(ge=1)]


def stream_picture(
    selection: Selection, along: int, replay: StreamReplay, frame: int, caption: str
) -> StreamPicture:
    rows = _shown_rows(len(selection.values), also=replay.kept)
    chances = np.zeros(len(rows))
    chances[rows.searchsorted(replay.kept)] = replay.chances
    return StreamPicture(
        _axis_names(selection, along),
        pack(selection.values[rows][:, [along, -1]]),
        rows,
        chances,
        replay.seen,
        replay.exact,
        replay.median,
        pack(replay.estimates),
        frame,
        {"kept": METHOD_COLOURS["online"], "dropped": colours.GREY},
        caption,
    )


def replay_table(replay: StreamReplay) -> pd.DataFrame:
    copies = {f"copy {number}": column for number, column in enumerate(replay.estimates.T, 1)}
    return pd.DataFrame(
        {"points seen": replay.seen, "exact d_Q": replay.exact, "median": replay.median} | copies
    )


def _axis_names(selection: Selection, along: int) -> list[str]:
    part = " (not every point is drawn)" if len(selection.values) > MOST_DOTS else ""
    return [selection.labels[along] + part, selection.labels[-1]]


def _shown_rows(count: int, also: Ints | None = None) -> Ints:
    """Every row; or, of too many to draw, evenly spaced ones and those in `also`."""
    rows = np.arange(0, count, -(-count // MOST_DOTS))
    return rows if also is None else np.union1d(rows, also)
