"""Points in a notebook: lines and planes to drag over them, and fitted models compared."""

from dataclasses import replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from ipywidgets import HTML, Dropdown, HBox, VBox

from ledcore.base.arrays import Floats
from ledcore.base.checks import finite
from ledcore.base.errors import InputError
from ledcore.geometry.predictions import ModelComparison
from ledlab.notebook.canvas_widget import CanvasWidget, paragraph
from ledlab.pictures.lines import compared_models, model_figures
from ledlab.pictures.lines.compared_planes import ComparedPlanes
from ledlab.pictures.lines.lines_picture import LinesCanvas
from ledlab.pictures.lines.lines_scene import LinesScene, View
from ledlab.pictures.points.point_selection import Selection
from ledlab.pictures.scenes import LiveScene

_VIEWS: dict[int, View] = {2: "lines", 3: "planes"}


class LinesWidget(VBox):
    """Lines or planes to drag. Over more than three columns they start as fits of the last."""

    def __init__(self, points: Any, weights: Any = None) -> None:
        if not isinstance(points, pd.DataFrame):
            points = finite(points, "points")
        if points.ndim != 2 or points.shape[1] < 2:
            raise InputError("Points need two columns of numbers or more, with y as the last.")
        self._selection = Selection.of(points, weights)
        width = len(self._selection.columns)
        scene = LinesScene(view=_VIEWS.get(width, "fits"), example=None)
        self._lines = LinesCanvas(LiveScene(scene))
        super().__init__([CanvasWidget("lines", self._draw)])
        self._draw()

    @property
    def hyperplanes(self) -> Floats:
        """A row (u₁, …, u_d, u₀) for each, as it stands now, such that u·x + u₀ = 0."""
        return self._shown.hyperplanes

    @property
    def distances(self) -> Floats:
        """The matrix of d_Q between them."""
        return self._shown.d_q

    def _draw(self) -> None:
        self._shown = ComparedPlanes(self._lines.live.scene, self._selection)
        self.children[0].draw(*self._lines.show(self._shown))


class ModelsWidget(VBox):
    """Fitted models' curves, their map, and where the two that are chosen differ."""

    def __init__(self, found: ModelComparison) -> None:
        task, self._found = found.task, found
        target = "target" if "target" not in task.numbers else "the target"
        columns = task.numbers.reset_index(drop=True).assign(
            **{target: 0.0 if task.y is None else task.y}
        )
        selection = Selection.of(columns)
        self._selection = replace(
            selection, chosen=(*selection.chosen[:-1], "" if task.y is None else target)
        )
        drawn = model_figures.PredictorSlice.of(self._selection, found)
        self._axes = drawn.axes
        self._curves = [_chart(drawn.figure(self._selection, found))] if drawn.axes else []
        pair = compared_models.telling_pair(found)
        self._choices = [Dropdown(options=found.names, value=name) for name in pair]
        for choice in self._choices:
            choice.observe(lambda _: self._draw(), "value")
        super().__init__()
        self._draw()

    @property
    def pair(self) -> tuple[str, str]:
        """The two models that are compared."""
        return self._choices[0].value, self._choices[1].value

    def _draw(self) -> None:
        selection, found, pair = self._selection, self._found, self.pair
        where = found.disagreement(*pair)
        headline, detail = compared_models.answer(selection, found, pair, where)
        answer = paragraph(f"**{headline}** {detail}") + compared_models.cards(
            selection, found, pair[0]
        )
        charts = [model_figures.model_map(found, pair)]
        if self._axes:
            charts.append(model_figures.gaps(selection, found, pair, where, self._axes))
        row = HBox([*self._curves, *map(_chart, charts)], layout={"flex_flow": "row wrap"})
        self.children = [HBox(self._choices), HTML(answer), row]


def _chart(figure: go.Figure) -> go.FigureWidget:
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1.0}
    margin = {"l": 0, "r": 20, "t": 30, "b": 0}
    return go.FigureWidget(figure).update_layout(
        template="plotly_white", width=460, height=360, legend=legend, margin=margin
    )
