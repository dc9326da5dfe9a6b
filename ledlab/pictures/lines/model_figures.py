"""Figures of models that are compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ledcore.base import colours
from ledcore.base.arrays import Floats
from ledcore.base.memo import memo_of
from ledcore.geometry.disagreement import Disagreement
from ledcore.geometry.ensembles.density import flatten
from ledcore.geometry.fitting.learners import slice_through, some_rows
from ledcore.geometry.hyperplanes import euclidean
from ledcore.geometry.predictions import ModelComparison, prediction_vectors
from ledlab.pictures.literal import in_plot
from ledlab.pictures.numbers import format_number
from ledlab.pictures.points.fitted_models import (
    MOST_DOTS,
    HeldCategories,
    dot_size,
    map_figure,
    scatter,
)
from ledlab.pictures.points.point_selection import Selection
from ledlab.pictures.traces import lines, titled_axes

_BOUNDARY_STEPS = 90
_SYMBOLS = ("circle", "x-thin-open", "triangle-up-open", "square-open", "diamond", "star-open")
_TITLES = {"d_q": "d<sub>Q</sub>", "dual_euclidean": "Dual-Euclidean"}
_TEXT_PLACES = ["top center", "bottom center"]


@dataclass(frozen=True)
class PredictorSlice:
    """The predictors that models are drawn over, and the categories at which others are held."""

    axes: list[int]  # two, where there are as many
    drawn: int  # 2 for classifiers' boundaries, 1 for curves along the first
    held: HeldCategories

    @classmethod
    def of(
        cls,
        selection: Selection,
        found: ModelComparison,
        wanted: Sequence[int] = (),
        categories: Mapping[str, str] | None = None,
    ) -> "PredictorSlice":
        """The `wanted` predictors, or else those that matter most, numbers before categories."""
        leading = memo_of(found).get("leading", None, found.leading_predictors)
        usual = sorted(leading, key=lambda j: selection.is_coded(selection.columns[j]))
        axes = [axis for axis in dict.fromkeys([*wanted, *usual]) if axis < len(leading)][:2]
        # Given predictions have no boundary between the points, so they would not show.
        has_boundaries = found.classes and all(model.predictor for model in found.models.values())
        drawn = axes if has_boundaries else axes[:1]
        return cls(axes, len(drawn), HeldCategories.of(selection, drawn, categories or {}))

    def figure(self, selection: Selection, found: ModelComparison) -> go.Figure:
        draw = _boundaries if self.drawn == 2 else _curves
        return draw(selection, found, self.axes, self.held)


def _curves(
    selection: Selection, found: ModelComparison, axes: list[int], held: HeldCategories
) -> go.Figure:
    """Each model's predictions along the first of `axes`."""
    task, along = found.task, axes[0]
    x, target = task.x[:, along], "prediction" if task.y is None else selection.labels[-1]
    truth = x * np.nan if task.y is None else task.y
    if found.classes:
        meant = next(iter(found.probability_of.values()), found.classes[-1])
        code, target = found.classes.index(meant), f"chance of {meant}"
        truth = (truth == code).astype(float)
    title = held.named_after(selection.labels[along])
    figure = scatter(x, truth, title, target, held.holds(task.x))
    grid = held.put_in(slice_through(task.x, [along]))
    rows = some_rows(np.flatnonzero(held.holds(task.x)), MOST_DOTS)
    rows = rows[x[rows].argsort(kind="stable")]
    for index, (name, model) in enumerate(found.models.items()):
        # Given predictions are known at the points alone.
        at = grid[:, along] if model.predictor else x[rows]
        heights = model.predictor(grid) if model.predictor else model.predictions[rows]
        figure.add_scatter(
            x=at,
            y=heights[:, code] if found.classes else heights,
            name=in_plot(name),
            mode="lines" if model.predictor or task.x.shape[1] == 1 else "markers",
            line={"color": colours.category(index), "width": 2.5},
            marker={"size": 4},
        )
    return figure


def _boundaries(
    selection: Selection, found: ModelComparison, axes: list[int], held: HeldCategories
) -> go.Figure:
    """Where each classifier's likeliest class changes, over two predictors."""
    task, (across, up) = found.task, (selection.labels[axis] for axis in axes)
    assert task.y is not None
    figure = titled_axes(held.named_after(across), up)
    rows = some_rows(np.arange(len(task.x)), MOST_DOTS)
    for code, name in enumerate(found.classes):
        members = task.x[rows[task.y[rows] == code]]
        marker = {"color": colours.GREY, "size": dot_size(len(rows))}
        marker |= {"symbol": _SYMBOLS[code % len(_SYMBOLS)]}
        marker |= {"opacity": np.where(held.holds(members), 0.7, 0.15)}
        x, y = members[:, axes].T
        figure.add_scatter(x=x, y=y, mode="markers", marker=marker, name=in_plot(name))
    grid = held.put_in(slice_through(task.x, axes, _BOUNDARY_STEPS))
    for index, (name, model) in enumerate(found.models.items()):
        assert model.predictor
        outline = _outline(model.predictor(grid), grid[0, axes], grid[-1, axes])
        figure.add_trace(lines(outline, colours.category(index), 2.5, name))
    return figure


def _outline(chances: Floats, low: Floats, high: Floats) -> Iterator[Floats]:
    """The curves along which the likeliest class changes on the grid."""
    from skimage.measure import find_contours  # slow to import

    for code in range(chances.shape[1] - 1):
        margin = chances[:, code] - np.delete(chances, code, axis=1).max(axis=1)
        for curve in find_contours(margin.reshape(_BOUNDARY_STEPS, -1).T, 0):
            yield low + curve * (high - low) / (_BOUNDARY_STEPS - 1)


def distance_matrix(names: list[str], matrix: Floats, kind: str, ink: str = "black") -> go.Figure:
    colour, labels = colours.DISTANCES.get(kind, colours.BLUE), [in_plot(name) for name in names]
    heat = go.Heatmap(
        z=matrix,
        x=labels,
        y=labels,
        zmin=0,
        colorscale=[[0, "rgba(128,128,128,0.06)"], [1, colour]],
        showscale=False,
        text=[[format_number(value) if value else "0" for value in row] for row in matrix],
        texttemplate="%{text}",
        textfont={"color": ink},
        hovertemplate="%{y} and %{x}: %{text}<extra></extra>",
        xgap=2,
        ygap=2,
    )
    title = _TITLES.get(kind, "Distance between predictions")
    figure = go.Figure(heat).update_layout(title={"text": title}).update_xaxes(type="category")
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False)


def model_map(found: ModelComparison, pair: tuple[str, str]) -> go.Figure:
    flat = flatten(prediction_vectors(found.predictions, found.task.shares))
    figure, ends = map_figure(flat), [found.names.index(name) for name in pair]
    x, y = flat.places[ends].T
    line = {"color": colours.GREY, "dash": "dot"}
    name = in_plot(f"{pair[0]} to {pair[1]}: {format_number(found.distances[*ends])}")
    figure.add_scatter(x=x, y=y, mode="lines", line=line, name=name, hoverinfo="skip")
    # Each label goes on the side away from the nearest model, so that the two do not collide.
    nearest = (euclidean(flat.places, flat.places) + np.diag([np.inf] * len(found.names))).argmin(1)
    ranks = flat.places[:, 1].argsort().argsort()
    sides = (ranks < ranks[nearest]).astype(int)
    figure.add_scatter(
        x=flat.places[:, 0],
        y=flat.places[:, 1],
        text=[in_plot(name) for name in found.names],
        textposition=[_TEXT_PLACES[side] for side in sides],
        mode="markers+text",
        marker={"size": 14, "color": [colours.category(i) for i in range(len(sides))]},
        hovertemplate="%{text}<extra></extra>",
        cliponaxis=False,
        showlegend=False,
    )
    return figure.update_layout(showlegend=True)


def gaps(
    selection: Selection,
    found: ModelComparison,
    pair: tuple[str, str],
    where: Disagreement,
    axes: list[int],
) -> go.Figure:
    """The points, larger where the two differ more, with those of the region in colour."""
    numbers = found.task.numbers
    telling = [numbers.columns.get_loc(column) for column in where.region]
    candidates = dict.fromkeys([*telling, *axes])
    shown = [j for j in candidates if not selection.is_coded(numbers.columns[j])][:2]
    if len(shown) == 2:
        figure = titled_axes(*(selection.labels[axis] for axis in shown))
        x, y = found.task.x[:, shown].T
    else:
        made = found.models[pair[0]].predictions
        x = found.task.x[:, shown[0]] if shown else made.reshape(len(made), -1)[:, -1]
        title = selection.labels[shown[0]] if shown else pair[0]
        gap = "gap" if len(found.classes) > 2 else f"{pair[0]} less {pair[1]}"
        figure, y = titled_axes(title, gap), where.gaps
    rows = np.union1d(some_rows(np.arange(len(x)), MOST_DOTS), where.rows[:200])
    sizes = 3 + 15 * np.abs(where.gaps) / (np.abs(where.gaps).max() or 1)
    inside = where.inside[rows] & bool(where.region)
    kinds = [
        ("Larger points differ more", ~inside, colours.GREY),
        ("The region", inside, colours.RED),
    ]
    for name, part, colour in kinds:
        figure.add_scatter(
            x=x[rows[part]],
            y=y[rows[part]],
            name=name,
            mode="markers",
            marker={"size": sizes[rows[part]], "color": colour, "opacity": 0.55, "line_width": 0},
            text=selection.points.row_numbers[rows[part]],
            hovertemplate="row %{text}<extra></extra>",
        )
    return figure.update_layout(showlegend=True)
