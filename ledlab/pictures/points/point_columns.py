"""Which columns of a table a view can take, and which it starts with."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from ledcore.base.errors import InputError
from ledcore.base.wording import listed
from ledcore.files.points import MOST_CATEGORIES, categories, point_columns
from ledcore.files.tables.table import Table
from ledlab.pictures.points.point_scene import MOST_PREDICTIONS, Needs, PointChoice

NO_TARGET = ""
_START = {"anscombe": ("x1", "y1")}  # where a sample's last columns are not the ones to begin with
_PREVIEWED = 5  # rows, and columns
_FEW_CATEGORIES = 10  # a column with more is offered, but not used unasked
_ERROR = r"(.*[ _.-])?(err(or)?s?|sigma|sd|se|sem|std(ev|dev|err)?|uncertainty)|[xy]_?err|σ"
_WEIGHT = r"(sampl(e|ing)|survey|case)[ _.-]?weights?"
_ERROR_NAME = re.compile(rf"(?i)({_ERROR})( ?\(.*\))?")
_ASIDE_NAME = re.compile(rf"(?i)({_ERROR}|{_WEIGHT})( ?\(.*\))?")
_PREDICTION_NAME = re.compile(r"(?i)(^|[\W_])(pred(s|icted|ictions?)?|y_?hat|proba?)($|[\W_\d])")


@dataclass(frozen=True)
class PointColumns:
    """A table's columns of numbers or dates, and its columns of text that hold categories."""

    table: Table
    numeric: list[str]
    counts: dict[str, int]  # of categories

    @classmethod
    def of(cls, table: Table) -> "PointColumns":
        texts = [column for column in table.columns if table.kind(column) == "text"]
        counts = {column: len(categories(table, column)) for column in texts}
        return cls(table, point_columns(table), {c: count for c, count in counts.items() if count})

    def usable(self, categories: int = MOST_CATEGORIES) -> list[str]:
        """In the file's order: the numeric ones, and those with at most so many categories."""
        found = {*self.numeric, *(c for c, count in self.counts.items() if count <= categories)}
        return [column for column in self.table.columns if column in found]

    def predictions(self, choice: PointChoice) -> list[str]:
        if choice.predictions is not None:
            return [column for column in self.usable() if column in choice.predictions]
        named = [column for column in self.usable() if _PREDICTION_NAME.search(column)]
        return named[:MOST_PREDICTIONS]

    def target_errors(self, chosen: Sequence[str]) -> str:
        """The spare column that is named like an error, unless it is named after a predictor."""

        def is_of(error: str, column: str) -> bool:
            stem = re.escape(re.sub(r" ?\(.*", "", column))
            return bool(re.match(rf"(?i){stem}([\W_]|err)", error))

        named = [c for c in self.numeric if _ERROR_NAME.fullmatch(c) and c not in chosen]
        usable = [c for c in named if not (self.table.numbers(c) < 0).any()]
        free = [c for c in usable if not any(is_of(c, predictor) for predictor in chosen[:-1])]
        return max(free, key=lambda column: is_of(column, chosen[-1]), default="")

    def offered(self, choice: PointChoice, needs: Needs) -> tuple[list[str], list[str]]:
        """The columns that can be predictors, and those that can be the target."""
        taken = self.predictions(choice) if needs.predictions else []
        predictors = self.usable(0 if needs.least == needs.most else MOST_CATEGORIES)
        targets = [*self.usable(needs.classes), *([NO_TARGET] if taken else [])]
        return [c for c in predictors if c not in taken], [c for c in targets if c not in taken]

    def fitted(self, choice: PointChoice, needs: Needs) -> tuple[str, ...]:
        """The nearest thing to the chosen columns that this table has and this view takes."""
        predictors, targets = self.offered(choice, needs)
        least = 0 if NO_TARGET in targets else max(needs.least, 1)
        if not targets or len({*predictors, *targets}) <= least:
            raise InputError(
                f"This view needs {least + 1} columns of numbers, and {self.table.name} has "
                f"{listed(self.numeric) or 'none'}. Check how it was read, or choose other points."
            )
        wanted = choice.columns or (() if choice.own else _START.get(choice.sample, ()))
        known = [column for column in wanted if column in (*predictors, *targets)]
        if not set(known) & set(targets):
            known = self._usual(choice, needs, predictors, targets, least)
        target = next(column for column in reversed(known) if column in targets)
        chosen = [c for c in dict.fromkeys(known[: known.index(target)]) if c in predictors]
        spare = [column for column in reversed(predictors) if column not in (*chosen, target)]
        spare.sort(key=self.counts.__contains__)  # numbers first
        return (*chosen[: needs.most], *spare[: max(0, least - len(chosen))], target)

    def _usual(
        self,
        choice: PointChoice,
        needs: Needs,
        predictors: list[str],
        targets: list[str],
        least: int,
    ) -> list[str]:
        """The last column is the target. Errors, weights and predictions are no variables."""
        few = self.usable(min(_FEW_CATEGORIES, max(2, len(self.table) // 5)))
        aside = {*filter(_ASIDE_NAME.fullmatch, few), *self.predictions(choice)}
        if len(set(few) & {*predictors, *targets} - aside) > least:
            few = [column for column in few if column not in aside]
        target = ([column for column in targets if column in few] or targets)[-1]
        # Links to the samples count on their numbers alone being the usual predictors.
        usual = few if choice.own else self.numeric
        return [*[c for c in predictors if c in usual and c != target][-needs.most :], target]


def differing_cells(first: Table, second: Table) -> list[pd.DataFrame]:
    """For each of two readings of one table, the first numbers or dates on which they differ."""
    ones, others = pd.DataFrame(), pd.DataFrame()
    for column in first.columns:
        with suppress(InputError):  # this column raises a further question
            one, other = _as_read(first, column), _as_read(second, column)
            if not one.equals(other):
                ones[column], others[column] = one, other
        if len(ones.columns) == _PREVIEWED:
            break
    rows = ones.compare(others).index[:_PREVIEWED]
    return [ones.loc[rows], others.loc[rows]]


def _as_read(table: Table, column: str) -> pd.Series:
    is_date = table.kind(column) == "date"
    cells = table.times(column).astype("M8[D]").astype(str) if is_date else table.numbers(column)
    return pd.Series(cells, pd.Index(table.row_numbers, name="row"))
