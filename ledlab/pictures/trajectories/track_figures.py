"""Figures of tracks: the nearest under each distance, the clusters, and the accuracy."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ledcore.base import colours
from ledcore.base.arrays import Ints
from ledcore.files.tracks.track_files import Tracks
from ledcore.geometry.clustering import Clustering
from ledlab.pictures.literal import in_plot
from ledlab.pictures.traces import lines
from ledlab.pictures.trajectories.track_view import NAMES

_POINTS_A_TRACK = 120
_MEMBERS_DRAWN = 25
_TOOLS = ["zoom", "pan", "select", "lasso", "zoomin", "zoomout", "autoscale", "resetscale"]


def neighbours_figures(
    tracks: Tracks, query: int, nearest: dict[str, Ints]
) -> dict[str, go.Figure]:
    """For each distance, the query in grey among its nearest tracks, all at one scale."""
    points = tracks.paths[np.concatenate([[query], *nearest.values()])].points
    x, y = np.column_stack([points.min(axis=0), points.max(axis=0)])
    corners = go.Scatter(x=x, y=y, mode="markers", opacity=0, hoverinfo="skip", showlegend=False)
    figures = {}
    for method, rows in nearest.items():
        hits = [_named_line(tracks, row, colours.DISTANCES[method], 1.5) for row in rows]
        figures[method] = _map([corners, *hits, _named_line(tracks, query, colours.GREY, 4)])
    return figures


def clusters_figure(tracks: Tracks, found: Clustering) -> go.Figure:
    """Each cluster's central track, over a few of its members."""
    members, centres = [], []
    for number, centre in enumerate(found.centres):
        rows = np.flatnonzero(found.labels == number)
        drawn = tracks.paths[rows[:: 1 + len(rows) // _MEMBERS_DRAWN]].thinned(_POINTS_A_TRACK)
        colour, name = colours.category(number), f"Cluster {number + 1}"
        members.append(lines(drawn, colour, 1, opacity=0.3, legendgroup=name))
        central = _named_line(tracks, centre, colour, 4)
        centres.append(central.update(name=name, legendgroup=name, showlegend=True))
    return _map(members + centres)


def accuracy_figure(scores: dict[str, float], majority: float) -> go.Figure:
    values = [*scores.values(), majority]
    bars = go.Bar(
        x=values,
        y=[*(NAMES[method].replace("_Q", "<sub>Q</sub>") for method in scores), "Commonest label"],
        orientation="h",
        marker_color=[*(colours.DISTANCES[method] for method in scores), colours.GREY],
        text=[f"{value:.1%}" for value in values],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    figure = go.Figure(bars).update_yaxes(autorange="reversed")
    return figure.update_xaxes(range=[0, 1.12], tickformat=".0%")


def _named_line(tracks: Tracks, row: int, colour: str, width: float) -> go.Scatter:
    """One track, with a dot where it starts."""
    x, y = tracks.paths[[row]].thinned(_POINTS_A_TRACK).points.T
    return go.Scatter(
        x=x,
        y=y,
        mode="lines+markers",
        line={"color": colour, "width": width},
        marker={"size": [width + 4] + [0] * (len(x) - 1), "line_width": 0, "opacity": 1},
        text=in_plot(tracks.ids[row]),
        hovertemplate="%{text}<extra></extra>",
        showlegend=False,
    )


def _map(traces: list[Any]) -> go.Figure:
    # Pictures only: dragging would trap a finger that scrolls, and each tool is a Tab stop.
    layout = {"dragmode": False, "modebar_remove": _TOOLS}
    figure = go.Figure(traces, layout).update_xaxes(visible=False)
    return figure.update_yaxes(visible=False, scaleanchor="x")
