"""Points read from the columns of a table, and written back as one."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from ledcore.base.arrays import Floats, Ints
from ledcore.base.checks import LARGEST
from ledcore.base.errors import InputError
from ledcore.base.wording import counted, listed, quoted
from ledcore.dataset import Skipped
from ledcore.files.sources import Source, source_name
from ledcore.files.tables.cells import MISSING, coded, is_duration, matches
from ledcore.files.tables.reading import TableOptions, read_table, stream_table
from ledcore.files.tables.roles import is_row_counter, unreadable_rows
from ledcore.files.tables.table import Table

MOST_CATEGORIES = 30
_NO_CATEGORY = set(MISSING.to_pylist()) - {"None"}


@dataclass(frozen=True, eq=False)
class Points:
    """One row of finite `values` per point, and the row of the file that each came from."""

    name: str
    values: Floats
    columns: list[str]
    row_numbers: Ints
    skipped: list[Skipped]
    notes: list[str]
    origins: dict[str, np.datetime64]  # for each column of dates, the day that is 0
    classes: dict[str, list[str]]  # for each column of text, the classes that are 0, 1, …
    table: Table = field(repr=False)
    # For each indicator among `columns`, the file's column and the category that is 1.
    indicators: dict[str, tuple[str, str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def places(self) -> Ints:
        """Each point's position in `table`."""
        return np.flatnonzero(np.isin(self.table.row_numbers, self.row_numbers))

    def text(self, column: str) -> list[str]:
        """Each point's cell in any column of the file, such as its name."""
        return self.table.text(column, self.places)

    def numbers(self, column: str) -> Floats:
        """Each point's number in any column of the file, such as its weight. NaN for none."""
        return self.table.numbers(column)[self.places]

    def having(self, columns: Sequence[str]) -> "Points":
        """Only the points whose rows have a value in each of these further columns."""
        table, places = self.table, self.places
        columns = [*map(table.find, columns)]
        gaps = np.zeros((len(table), len(columns)), dtype=bool)
        for at, column in enumerate(columns):
            if table.kind(column) == "number":
                empty = np.isnan(table.numbers(column))
            else:
                missing = {"", *_NO_CATEGORY}.difference(*self.classes.values())
                empty = np.asarray(pc.is_in(table.trimmed(column), pa.array(missing)), dtype=bool)
            gaps[places, at] = empty[places]
        kept = ~gaps[places].any(axis=1)
        if kept.all():
            return self
        skipped = self.skipped + unreadable_rows(table, columns, gaps)
        if not kept.any():
            raise _no_points(self.name, skipped[len(self.skipped) :])
        return replace(
            self, values=self.values[kept], row_numbers=self.row_numbers[kept], skipped=skipped
        )

    def categorical(self) -> dict[str, list[int]]:
        """For each predictor of several categories, the places of its indicators in `columns`."""
        places: dict[str, list[int]] = {}
        for name, (column, _) in self.indicators.items():
            places.setdefault(column, []).append(self.columns.index(name))
        return places

    def rows(self, points: ArrayLike) -> pd.DataFrame:
        """The file's own rows for some of the points, with every column, indexed by row number."""
        places, table = self.places[np.asarray(points, dtype=int)], self.table
        part = replace(table.take(places), notes=[])
        columns = {name: _typed(part, name, table.kind(name)) for name in table.columns}
        return pd.DataFrame(columns, index=pd.Index(part.row_numbers, name="row"))


def _typed(table: Table, column: str, kind: str) -> Any:
    """Numbers where that loses nothing. Dates, codes such as 007 and the rest stay as spelled."""
    cells = table.trimmed(column)
    if kind == "number" and not matches(cells, r"^0\d|^\d{16}").any():
        with suppress(InputError):  # an unused column may have no clear decimal mark
            values = table.numbers(column)
            if (np.isnan(values) == table.is_blank(column)).all():
                is_whole = not np.nansum(values % 1) and not (np.abs(values) > 1e15).any()
                return pd.array(values, dtype="Int64") if is_whole else values
    return cells.to_pylist()


@dataclass(frozen=True)
class _Coding:
    """How dates and classes became numbers. A stream's first chunk decides for the rest."""

    origins: dict[str, np.datetime64] = field(default_factory=dict)
    classes: dict[str, list[str]] = field(default_factory=dict)
    classify: bool = False
    fill: bool = False


def read_points(
    source: Source,
    columns: Sequence[str] | None = None,
    *,
    fill: bool = False,
    classify: bool = False,
    **options: Unpack[TableOptions],
) -> Points:
    """Read the columns of a table as points.

    Dates become days since the column's earliest day. A named column of two categories becomes 0
    and 1. One of up to 30 becomes an indicator column for each category but the commonest.

    Args:
        source: The path of a table.
        columns: Names, or None for every column of numbers or dates that is not an id.
        fill: Give a missing value its column's median, or its commonest category, instead of
            leaving the row out. The last column is the target, and is never filled.
        classify: Number the categories of the last column 0, 1, 2, … instead of making indicators.
        **options: Corrections to the reader's guesses: `sheet`, `header_row`, `separator`,
            `decimal`, `date_order` and `encoding`.

    Returns:
        `Points`, with `.values` (n × d), `.columns`, `.row_numbers` and `.notes`. Rows that were
        left out are listed in `.skipped`. `.rows(positions)` gives the file's own rows.

    >>> from ledcore import sample_path
    >>> read_points(sample_path("points/cars.csv")).values.shape
    (50, 2)
    """
    table = read_table(source, **options)
    return table_points(table, columns or None, fill=fill, classify=classify)


def point_columns(table: Table) -> list[str]:
    """The columns that are coordinates: numbers and dates, less ids while two others remain."""
    usable = table.of_kind("number", "date")
    measured = [column for column in usable if not is_row_counter(table, column)]
    return measured if len(measured) >= 2 else usable


def table_points(
    table: Table, columns: Sequence[str] | None, *, fill: bool = False, classify: bool = False
) -> Points:
    """`read_points` for a table that is already read."""
    chosen, notes = _choose(table, columns)
    points = _points(table, chosen, notes, _Coding(classify=classify, fill=fill))
    if not len(points):
        raise _no_points(table.name, points.skipped)
    return points


def stream_points(
    source: Source, columns: Sequence[str] | None = None, **options: Unpack[TableOptions]
) -> Iterator[Points]:
    """`read_points` in chunks, in one pass and bounded memory, for a file of any length.

    Each chunk has its own notes and skipped rows, and is empty if all its rows were skipped.
    Dates count from the first chunk's earliest day.
    """
    chosen: list[str] = []
    coding = _Coding()
    example: list[Skipped] = []
    total = 0
    for table in stream_table(source, **options):
        notes: list[str] = []
        if not chosen:
            chosen, notes = _choose(table, columns or None)
        points = _points(table, chosen, notes, coding)
        total += len(points)
        example = example or points.skipped[:1]
        yield points
    if not total:
        raise _no_points(source_name(source), example)


def _no_points(name: str, skipped: list[Skipped]) -> InputError:
    example = f" In {skipped[0].where}: {skipped[0].reason}" if skipped else ""
    return InputError(f"No row of {name} has a number in every chosen column.{example}")


def _choose(table: Table, columns: Sequence[str] | None) -> tuple[list[str], list[str]]:
    if isinstance(columns, str):
        columns = [columns]
    if columns is not None:
        return [table.find(column) for column in columns], []
    chosen = point_columns(table)
    if not chosen:
        raise InputError(
            f"{table.name} has no column of numbers: it has {listed(table.columns)}. "
            "Check the separator and the header row.",
            options=("separator", "header_row"),
        )
    used = set(chosen)
    unused = [column for column in table.columns if column not in used]
    return chosen, [f"Not used as coordinates: {listed(unused)}."] if unused else []


def _points(table: Table, columns: list[str], notes: list[str], coding: _Coding) -> Points:
    values = np.empty((len(table), len(columns)))
    for position, column in enumerate(columns):
        if table.kind(column) == "date":
            values[:, position] = _days(table, column, coding.origins, notes)
        elif table.kind(column) != "number":
            is_target = coding.classify and column == columns[-1]
            values[:, position] = _class_codes(table, column, coding.classes, notes, is_target)
        else:
            values[:, position] = table.numbers(column)
    if (too_large := np.argwhere(np.abs(values) > LARGEST)).size:
        at, position = too_large[0]
        raise InputError(
            f"{quoted(table.cell(columns[position], at))} in {table.where(at)} of {table.name} "
            "is too large to compute with. Change the column's unit."
        )
    if coding.fill:
        notes += _fill(table, columns[:-1], values, coding)
    unreadable = np.isnan(values)
    keep = ~unreadable.any(axis=1)
    complete = values if keep.all() else values[keep]
    coordinates, names, indicators = _with_indicators(complete, columns, coding)
    return Points(
        table.name,
        coordinates,
        names,
        table.row_numbers[keep],
        table.skipped + unreadable_rows(table, columns, unreadable),
        table.notes + notes,
        coding.origins,
        coding.classes,
        table,
        indicators,
    )


def _fill(table: Table, columns: list[str], values: Floats, coding: _Coding) -> list[str]:
    """Fill the gaps in the first columns of `values`, and say how."""
    notes = []
    for column, cells in zip(columns, values.T, strict=False):
        gaps = np.isnan(cells)
        if gaps.all() or not gaps.any():
            continue
        if column in coding.classes:
            cells[gaps] = code = np.bincount(cells[~gaps].astype(int)).argmax()
            filling = f"its commonest value, {quoted(coding.classes[column][code])}"
        else:
            cells[gaps] = median = np.median(cells[~gaps])
            filling = "its median" if column in coding.origins else f"its median, {median:.6g}"
        notes.append(
            f"In {quoted(column)}, {counted(int(gaps.sum()), 'missing or unreadable value')} "
            f"became {filling}. The first is in {table.where(int(gaps.argmax()))}."
        )
    return notes


def _with_indicators(
    values: Floats, columns: list[str], coding: _Coding
) -> tuple[Floats, list[str], dict[str, tuple[str, str]]]:
    """Replace each column of several classes by indicators. The first class is the baseline."""
    blocks, names, indicators = [], [], {}
    for column, cells in zip(columns, values.T, strict=True):
        classes = coding.classes.get(column, [])
        if len(classes) <= 2 or (coding.classify and column == columns[-1]):
            blocks.append(cells)
            names.append(column)
            continue
        for code, category in enumerate(classes[1:], 1):
            blocks.append(cells == code)
            names.append(_free(f"{column} = {category}", [*columns, *names]))
            indicators[names[-1]] = column, category
    return np.column_stack(blocks).astype(float) if indicators else values, names, indicators


def _days(table: Table, column: str, origins: dict[str, np.datetime64], notes: list[str]) -> Floats:
    times = table.times(column)
    if column not in origins and is_duration(table.cells[column]):
        origins[column] = np.datetime64(0, "D")
        notes.append(f"The durations in {quoted(column)} were read in days.")
    elif column not in origins and not np.isnat(times).all():
        origins[column] = np.nanmin(times).astype("datetime64[D]")
        notes.append(f"The dates in {quoted(column)} were read as days since {origins[column]}.")
    return (times - origins.get(column, times)) / np.timedelta64(1, "D")


def categories(table: Table, column: str) -> list[str]:
    """A column's texts, commonest first; none if it has one, too many, or names its rows."""
    counts = pc.value_counts(table.trimmed(column))
    if len(counts) > 4 * MOST_CATEGORIES:
        return []
    commonest_first = sorted(counts.to_pylist(), key=lambda found: -found["counts"])
    values = [found["values"] for found in commonest_first if found["values"]]
    if len(values) > 2:
        values = [value for value in values if value not in _NO_CATEGORY]
        spellings: dict[str, str] = {}
        for value in values:
            spellings.setdefault(_folded(value), value)
        # Case is all that tells AA, Aa and aa apart.
        values = list(spellings.values()) if len(spellings) > 1 else values
    most = max(2, min(MOST_CATEGORIES, len(table) - 1))
    return values if 2 <= len(values) <= most else []


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def class_numbers(cells: pa.ChunkedArray, classes: list[str]) -> Floats:
    """Each cell's place in `classes`, whatever its case; NaN for any other cell."""
    codes = {_folded(name): code for code, name in enumerate(classes)}
    codes |= {name: code for code, name in enumerate(classes)}
    spellings, places = coded(cells)
    found = [codes.get(cell, codes.get(_folded(cell), np.nan)) for cell in spellings.to_pylist()]
    return np.array(found, dtype=float)[places]


def _class_codes(
    table: Table, column: str, classes: dict[str, list[str]], notes: list[str], is_target: bool
) -> Floats:
    if column not in classes:
        if not (found := categories(table, column)):
            raise InputError(
                f"The column {quoted(column)} of {table.name} holds text, such as "
                f"{quoted(table.cell(column, 0))} in {table.where(0)}. Choose a column of numbers, "
                f"of dates, or of 2 to {MOST_CATEGORIES} categories."
            )
        if len(found) == 2 or is_target:
            found.sort()
        else:  # by size alone, since the baseline affects a penalty, a neighbourhood and d_Q
            codes = pd.Series(class_numbers(table.trimmed(column), found))
            sizes = codes.value_counts(sort=False).sort_values(ascending=False, kind="stable")
            found = [found[int(code)] for code in sizes.index]
        classes[column] = found
        if len(found) == 2:
            notes.append(
                f"In {quoted(column)}, {quoted(found[0])} is 0 and {quoted(found[1])} is 1."
            )
        elif not is_target:
            notes.append(
                f"{quoted(column)} became a 0/1 indicator for each of {listed(found[1:])}. "
                f"All are 0 for the commonest, {quoted(found[0])}."
            )
    return class_numbers(table.trimmed(column), classes[column])


def with_columns(
    before: Mapping[str, object], theirs: pd.DataFrame, after: Mapping[str, object]
) -> pd.DataFrame:
    """The user's columns keep their names; one of ours with the same name gets a prime.

    >>> with_columns({"row": [7]}, pd.DataFrame({"row": [1]}), {"weight": 1}).columns.tolist()
    ['row′', 'row', 'weight']
    """

    def renamed(ours: Mapping[str, object]) -> dict[str, object]:
        return {_free(name, list(theirs.columns)): column for name, column in ours.items()}

    columns = dict(theirs.reset_index(drop=True).items())
    return pd.DataFrame({**renamed(before), **columns, **renamed(after)})


def sample_table(rows: pd.DataFrame, weights: Floats) -> pd.DataFrame:
    """A sample as the user's own `rows`, after their numbers and before their weights."""
    return with_columns({"row": rows.index}, rows, {"sample weight": weights})


def coefficient_columns(coefficients: Floats, columns: Sequence[str]) -> dict[str, Floats]:
    """The slopes and intercepts of models of the last of `columns`, by name."""
    names = [*(f"slope of {column}" for column in columns[:-1]), "intercept"]
    return dict(zip(names, coefficients.T, strict=True))


def _free(name: str, taken: Sequence[str]) -> str:
    return _free(f"{name}′", taken) if name in taken else name
