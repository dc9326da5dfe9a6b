"""What Any model and Ensembles both show of models that are compared by their predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ledcore.base import colours
from ledcore.base.arrays import Bools, Floats
from ledcore.files.points import Points
from ledcore.geometry.disagreement import Disagreement
from ledcore.geometry.ensembles.density import FlatMap
from ledcore.geometry.fitting.learners import some_rows
from ledlab.pictures.numbers import format_number
from ledlab.pictures.points.point_selection import Selection
from ledlab.pictures.traces import titled_axes

MOST_DOTS = 3000
FLEXIBILITIES = {"low": "Stiff", "medium": "Usual", "high": "Flexible"}
FLEXIBILITY_TIP = "How closely the models that are not linear may follow the points."
EXTENSION = r"""
These models have no hyperplane, so they are compared by what they predict at the points $q$, whose
weights $w_q$ sum to 1:

$$d(f, g) = \sqrt{\textstyle\sum_q w_q \,\big(f(q) - g(q)\big)^2}.$$

It is in the target's unit. Classifiers are compared by their probabilities.

**This is LED Lab's extension, and not in the paper.** It keeps the idea of $d_Q$: ask each point
what changes for it, and take the root mean square. $d_Q$ measures at right angles to a line, and
this measures along the target's axis. For nearly level lines the two agree.

**The dual-Euclidean distance has no value here.** A tree or a forest has no slopes to subtract.
A distance that asks the points works for any model, and one that compares coefficients does not.
"""


def scatter(x: Floats, y: Floats, x_title: str, y_title: str, meant: Any = True) -> go.Figure:
    """Grey points to draw over: all of them, or a random part. Those not `meant` are fainter."""
    rows = some_rows(np.arange(len(x)), MOST_DOTS)
    opacity = np.where(np.broadcast_to(meant, len(x))[rows], 0.5, 0.12)
    dots = {"color": colours.GREY, "size": dot_size(len(rows)), "opacity": opacity, "line_width": 0}
    return titled_axes(x_title, y_title).add_scatter(
        x=x[rows], y=y[rows], mode="markers", marker=dots, hoverinfo="skip", showlegend=False
    )


@dataclass(frozen=True)
class HeldCategories:
    """The category of each predictor that a picture is drawn for, but not along."""

    categories: dict[str, str]
    codes: dict[int, float]  # by place among the columns

    @classmethod
    def of(
        cls, selection: Selection, axes: Sequence[int], wanted: Mapping[str, str]
    ) -> "HeldCategories":
        """Those that are `wanted`, or else the commonest."""
        points, categories, codes = selection.points, {}, dict[int, float]()
        for column in selection.chosen[:-1]:
            if not (classes := points.classes.get(column)):
                continue
            places = points.categorical().get(column) or [points.columns.index(column)]
            if set(places) & set(axes):
                continue
            found = points.values[:, places] @ np.arange(1, len(classes))
            commonest = classes[np.bincount(found.astype(int)).argmax()]
            categories[column] = held = (
                wanted[column] if wanted.get(column) in classes else commonest
            )
            codes |= {at: float(held == name) for at, name in zip(places, classes[1:], strict=True)}
        return cls(categories, codes)

    def holds(self, x: Floats) -> Bools:
        return (x[:, [*self.codes]] == [*self.codes.values()]).all(axis=1)

    def put_in(self, grid: Floats) -> Floats:
        grid[:, [*self.codes]] = [*self.codes.values()]
        return grid

    def named_after(self, title: str) -> str:
        held = ", ".join(f"{column} = {name}" for column, name in self.categories.items())
        return f"{title}, for {held}" if held else title


def dot_size(count: int) -> int:
    return 4 if count > 400 else 7


def map_figure(flat: FlatMap) -> go.Figure:
    """Empty axes for a map of models, on one scale."""
    shown = "" if flat.kept > 0.995 else f" (the map shows {flat.kept:.0%} of the spread)"
    figure = go.Figure().update_xaxes(title=f"main direction{shown}", zeroline=False)
    return figure.update_yaxes(title="second direction", scaleanchor="x", zeroline=False)


def score_text(measure: str, value: float) -> str:
    digits = 3 if measure == "R²" else 4
    return f"{value:.1%}" if measure == "accuracy" else format_number(value, digits)


def scores_in_words(scores: Mapping[str, float]) -> str:
    return " · ".join(f"{measure} {score_text(measure, scores[measure])}" for measure in scores)


def region_in_words(found: Disagreement, points: Points) -> str:
    """Such as "where area is 2,400 or more: 9% of the points…". Empty if none stands out."""
    conditions = [_condition(points, name, *bounds) for name, bounds in found.region.items()]
    shares = f"{found.share_of_points:.0%} of the points, {found.share_of_distance:.0%} of"
    return f"where {' and '.join(conditions)} ({shares} the squared distance)" if conditions else ""


def with_unit(value: float, selection: Selection, *, of_classes: bool) -> str:
    """A distance between predictions, or an error, in the target's unit."""
    has_unit = selection.chosen[-1] and not of_classes
    return f"{format_number(value)} {selection.units[-1] if has_unit else ''}".strip()


def _condition(points: Points, column: str, low: float, high: float) -> str:
    if column in points.indicators:
        name, category = points.indicators[column]
        return f"{name} is {category}" if low > 0 else f"{name} is not {category}"
    if column in points.classes:
        return f"{column} is {points.classes[column][int(low > 0)]}"
    origin = points.origins.get(column)

    def spelled(value: float) -> str:
        if origin is None:
            # A value of the user's own, in full. What may be a year takes no separator.
            return format(value, ".10g" if 1800 <= value <= 2100 else ",.10g").replace("-", "−")
        return str(origin + np.timedelta64(int(value), "D"))

    if np.isfinite([low, high]).all():
        return f"{column} is {spelled(low)}" + (f" to {spelled(high)}" if high > low else "")
    more, less = ("more", "less") if origin is None else ("later", "earlier")
    bound, side = (low, more) if np.isfinite(low) else (high, less)
    return f"{column} is {spelled(bound)} or {side}"
