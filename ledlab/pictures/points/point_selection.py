"""The points that a picture is drawn over, and the code that reads them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ledcore.base.arrays import Floats
from ledcore.base.checks import point_weights
from ledcore.base.errors import InputError
from ledcore.base.wording import counted, quoted
from ledcore.files.points import Points, read_points, table_points
from ledlab.pictures.points.point_columns import PointColumns
from ledlab.pictures.points.point_scene import (
    MAX_PREDICTORS,
    SAMPLE_TITLES,
    PointScene,
    sample_table,
)


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen columns of a table, target last, with their weights."""

    points: Points
    identity: tuple[object, ...]  # equal while points and weights are the same: a key for memos
    name: str = ""
    sample: str | None = None  # the name of a bundled table
    inline: bool = False  # there is no file, so the code spells the points out
    chosen: tuple[str, ...] = ()  # the table's columns, before any became indicators
    options: dict[str, bool] = field(default_factory=dict)  # of `read_points`
    predictions: list[str] = field(default_factory=list)  # columns that hold models' predictions
    further: list[str] = field(default_factory=list)  # for whose gaps rows were left out
    weight_column: str = ""
    weights: Floats | None = None

    @classmethod
    def of(cls, points: Any, weights: Any = None) -> "Selection":
        """Every column of an array or a DataFrame."""
        frame = pd.DataFrame(points).rename(columns=str)
        if not isinstance(points, pd.DataFrame):
            count = frame.shape[1]
            frame.columns = [*"xyz"[:count]] if count < 4 else [f"x{j + 1}" for j in range(count)]
        read = read_points(frame, [*frame.columns], classify=True)
        each = None if weights is None else point_weights(weights, len(frame))[read.places]
        return cls(read, (object(),), inline=True, chosen=(*frame.columns,), weights=each)

    @property
    def values(self) -> Floats:
        return self.points.values

    @property
    def columns(self) -> list[str]:
        return self.points.columns

    @property
    def labels(self) -> list[str]:
        """The columns as an axis names them."""
        days = {name: f"{name} (days since {day})" for name, day in self.points.origins.items()}
        return [days.get(name, name) for name in self.columns]

    @property
    def units(self) -> list[str]:
        """Of each column, as its name gives it: "price (dollars)". Empty if it gives none."""
        found = [re.search(r"[(\[]([^()\[\]]{1,20})[)\]]$", name) for name in self.columns]
        return [each[1] if each else "" for each in found]

    @property
    def caption(self) -> str:
        """What a picture's numbers were measured on."""
        weighted = f", weighted by {quoted(self.weight_column)}" if self.weight_column else ""
        return f"{self.name}{self.name and ', '}{counted(len(self.points), 'point')}{weighted}."

    def is_coded(self, column: str) -> bool:
        """Whether its numbers stand for categories."""
        return column in self.points.indicators or column in self.points.classes

    def unit_of_d_q(self, *, standardised: bool = False) -> str:
        shared = self.units[0] if len(set(self.units)) == 1 else ""
        return "standard deviations" if standardised else shared or "the columns' own units"

    def weighted(self, column: str) -> "Selection":
        """The same points, each counting as much as its number in `column`, if one is named."""
        if not column:
            return self
        weights = point_weights(self.amounts(column, "weight"), len(self.points))
        identity = (*self.identity, column)
        return replace(self, identity=identity, weight_column=column, weights=weights)

    def amounts(self, column: str, what: str) -> Floats:
        values = self.points.numbers(column)
        if (unusable := ~(values >= 0)).any():
            raise InputError(
                f"Row {self.points.row_numbers[unusable.argmax()]} has no usable {what} in "
                f"{quoted(column)}. Each point needs a number that is zero or more."
            )
        return values

    def recoded(self, model: Sequence[float] | Floats, *, to_scene: bool) -> tuple[float, ...]:
        """A linear model's numbers (its constant last) as a scene holds them, or the reverse.

        A scene's indicators are in alphabetical order, which no edit to the table's rows changes.
        """
        numbers = np.array(model, dtype=float)
        for column, places in self.points.categorical().items():
            orders = self.points.classes[column], sorted(self.points.classes[column])
            given, (baseline, *wanted) = orders if to_scene else orders[::-1]
            effects = dict(zip(given, [0, *numbers[places]], strict=True))
            numbers[places] = [effects[category] - effects[baseline] for category in wanted]
            numbers[-1] += effects[baseline]
        return tuple(numbers.tolist())

    def code(self) -> str:
        """Lines that import `np` and `ledcore`, and define `points` and any `weights`."""
        lines, table = ["import numpy as np", "import ledcore", ""], self.points.table
        names = [column for column in self.chosen if column]
        if self.inline:
            lines.append(f"points = np.array({self.values.tolist()})")
        else:
            path = f"ledcore.sample_path('points/{self.sample}.csv')" if self.sample else None
            # With predictions alone there are no coordinates, and their columns give the rows.
            arguments = [path or repr(table.name), repr(names or self.predictions)]
            arguments += [
                f"{key}={value!r}" for key, value in (table.options | self.options).items()
            ]
            having = f".having({self.further})" if self.further else ""
            lines += [
                f"table = ledcore.read_points({', '.join(arguments)}){having}",
                "points = table.values",
            ]
        if self.weight_column:
            lines.append(f"weights = {self.column_code(self.weight_column)}")
        return "\n".join(lines) + "\n"

    def column_code(self, column: str, *, text: bool = False) -> str:
        """An expression for a further column's numbers or texts, to follow `code`."""
        if text:
            return repr(self.points.text(column)) if self.inline else f"table.text({column!r})"
        if self.inline:
            return f"np.array({self.points.numbers(column).tolist()})"
        return f"table.numbers({column!r})"


def select(columns: PointColumns, scene: PointScene, source: object, **about: Any) -> Selection:
    """The scene's points, without weights. `source` tells this table from all others."""
    table, choice = columns.table, scene.points
    chosen = columns.fitted(choice, scene.needs)
    predictions = columns.predictions(choice) if scene.needs.predictions else []
    options = {"fill": choice.fill, "classify": columns.counts.get(chosen[-1], 0) > 2}
    further = [c for c in (*predictions, *scene.further_columns) if c in table.columns]
    whole = table_points(table, [column for column in chosen if column], **options)
    points = whole.having(further)
    if len(points.columns) > MAX_PREDICTORS + 1:
        raise InputError(
            f"With their indicators these are {len(points.columns) - 1} predictors, and the page "
            f"takes {MAX_PREDICTORS}. Remove some."
        )
    further = [] if points is whole else further
    if not choice.own:
        about |= {"name": SAMPLE_TITLES[choice.sample], "sample": choice.sample}
    return Selection(
        points,
        (source, chosen, choice.fill, *further),
        chosen=chosen,
        options={name: value for name, value in options.items() if value},
        predictions=predictions,
        further=further,
        **about,
    )


def sample_selection(scene: PointScene) -> Selection:
    sample = scene.points.sample
    return select(PointColumns.of(sample_table(sample)), scene, sample)
