"""What a cell holds: a number or a date, stored or as people write them, text, or nothing."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ledcore.base.arrays import Bools, Floats, Ints

MISSING = pa.array(
    [
        *("", "-", "–", "—", ".", "..", "?", "NA", "na", "N/A", "n/a", "NaN", "nan", "None"),
        *("NULL", "null", "inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity", "#N/A"),
        *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#ERROR!"),
    ]
)
# A column of stored numbers and texts: each cell as shown, and its number if it is a stored one.
MIXED = pa.struct({"text": pa.string(), "stored number": pa.float64()})
PLAIN_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"  # as programs write one
_SPACE = r"\p{Zs}'’"
_RESPELLINGS = [
    ("[−–]", "-"),
    (r"^([(+-]?)\p{Sc}\p{Zs}*|\p{Zs}*\p{Sc}$", r"\1"),
    (r"^\(([\d.,].*)\)$|^([\d.,].*)-$", r"-\1\2"),
    (r"\p{Zs}*%$", "e-2"),
]


def _pattern(mark: str, group: str) -> str:
    thousands = (
        rf"[1-9]\d{{0,2}}([{group}{_SPACE}]\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}}"
    )
    return rf"^[+-]?((\d+|{thousands})([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?$"


_GROUP = {".": ",", ",": "."}
_PATTERN = {mark: _pattern(mark, group) for mark, group in _GROUP.items()}


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type))


def is_number(cells: pa.Array) -> bool:
    return _is_numeric(cells.type)


def is_number_list(cells: pa.Array) -> bool:
    inner = getattr(cells.type, "value_type", pa.null())
    return pa.types.is_nested(cells.type) and _is_numeric(inner)


def _is_numeric(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def is_time(cells: pa.Array) -> bool:
    return is_duration(cells) or pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)


def is_duration(cells: pa.Array) -> bool:
    return bool(pa.types.is_duration(cells.type))


def is_bytes(cells: pa.Array) -> bool:
    return "binary" in str(cells.type)


def spelled(cells: pa.Array) -> pa.Array:
    """Cells of any type as text, with "" where one is missing. Bytes have no spelling."""
    if is_text(cells):
        return cells
    if cells.type == MIXED:
        return pc.struct_field(cells, "text")
    if is_number_list(cells):
        numbers = pc.binary_join(cells.cast(pa.list_(pa.string())), ", ")
        cells = pc.binary_join_element_wise("[", numbers, "]", "")
    elif is_bytes(cells):
        cells = pc.if_else(pc.is_valid(cells), "(a file)", "")
    elif pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        with suppress(pa.ArrowException):  # or else a long id would get an exponent
            cells = cells.cast(pa.int64())
    elif is_duration(cells):  # Arrow would give a count with no unit
        cells = pa.chunked_array([cells.to_pandas().astype("str")])
    elif pa.types.is_timestamp(cells.type):
        with suppress(pa.ArrowException):
            cells = cells.cast(pa.timestamp("s", cells.type.tz))
    return cells.cast(pa.string()).fill_null("")


def cell_text(cells: pa.Array, at: int) -> str:
    cell = cells[at] if is_text(cells) else spelled(cells.slice(at % len(cells), 1))[0]
    return str(cell.as_py()).strip()


def matches(cells: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(spelled(cells), pattern), dtype=bool)


def coded(cells: pa.Array) -> tuple[pa.Array, Ints]:
    """The distinct cells in order of first appearance, and each cell's place among them."""
    distinct = pc.unique(cells)
    return distinct, np.asarray(pc.index_in(cells, distinct), dtype=np.int64)


def _respelled(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    if not matches(cells, r"[^0-9.,-]|-$").any():
        return cells
    # Only full-width digits are normalised: the same rule would turn 10² into 102.
    full_width = matches(cells, "[０-９]")
    if full_width.any():
        cells = pc.if_else(full_width, pc.utf8_normalize(cells, "NFKC"), cells)
    for pattern, replacement in _RESPELLINGS:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def as_floats(cells: pa.Array) -> Floats:
    values = np.asarray(pc.cast(cells, pa.float64(), safe=False)).copy()
    values[np.isinf(values)] = np.nan
    return values


def _read_with(cells: pa.Array, mark: str) -> Floats:
    valid = pc.if_else(matches(cells, _PATTERN[mark]), cells, None)
    bare = pc.replace_substring_regex(valid, f"[{_GROUP[mark]}{_SPACE}]", "")
    return as_floats(pc.replace_substring(bare, ",", "."))


def looks_numeric(cells: pa.Array) -> Bools:
    return matches(_respelled(cells), "|".join(_PATTERN.values()))


def plain_numbers(cells: pa.Array, mark: str = ".") -> Floats | None:
    """The quick way, for stored numbers, or bare ones with this mark and gaps; else None."""
    if is_number(cells):
        return as_floats(cells)
    cells = spelled(cells)
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    values = _cast(cells)
    if values is None:
        cells = pc.utf8_trim_whitespace(cells)
        values = _cast(pc.if_else(pc.is_in(cells, MISSING), None, cells))
    return values


def _cast(cells: pa.Array) -> Floats | None:
    with suppress(pa.ArrowInvalid):
        pc.cast(cells[:20], pa.float64())  # Arrow is slow to fail on a whole column of words
        return as_floats(cells)
    return None


@dataclass(frozen=True)
class Readings:
    """Cells read with each decimal mark; NaN where that gives no number."""

    point: Floats
    comma: Floats

    @classmethod
    def of(cls, cells: pa.Array) -> "Readings":
        distinct, codes = coded(cells)
        distinct = _respelled(distinct)
        return cls(_read_with(distinct, ".")[codes], _read_with(distinct, ",")[codes])

    @property
    def ambiguous(self) -> Bools:
        """Cells such as 1,234, whose value depends on the mark."""
        return (self.point < self.comma) | (self.point > self.comma)

    @property
    def marks(self) -> set[str]:
        """The marks that some cell proves, as 28,7 and 1.234.567 prove the comma."""
        point, comma = np.isfinite(self.point), np.isfinite(self.comma)
        return {m for m, only in [(".", point & ~comma), (",", comma & ~point)] if only.any()}

    def values(self, mark: str) -> Floats:
        """Each cell's only reading, or the one with `mark` where it has two."""
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)


Times: TypeAlias = NDArray[np.datetime64]
DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|gmt|[+-]\d\d(:?\d\d)?))?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAYS = [
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}-\d\d",
    r"\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)",
    rf"\d\d?\.?[ -]{_MONTH}[ -](\d{{4}}|\d\d)",
    rf"{_MONTH}[ -](\d\d?(,? |-))?\d{{4}}",
    r"\d{4}[ -]?q[1-4]|q[1-4][ /-]?\d{4}",
]
_DATE = rf"(?i)^(({'|'.join(_DAYS)})((t|,? +){_CLOCK})?|{_CLOCK})$"
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
_SHORT_YEAR = r"^(\d\d?[-/.]\d\d?[-/.])({})\b"


def proven_orders(cells: pa.Array) -> set[str]:
    """The orders that some cell proves: 31/01/2024 and 01.02.2024 are both day-first."""
    large = "(1[3-9]|2[0-9]|3[01])"
    proofs = {
        DAY_FIRST: rf"^{large}[-/]\d\d?[-/]\d\d|^\d\d?\.(0?[1-9]|1[0-2])\.\d\d",
        MONTH_FIRST: rf"^\d\d?[-/.]{large}[-/.]\d\d",
    }
    return {order for order, proof in proofs.items() if matches(cells, proof).any()}


def depends_on_order(cells: pa.Array) -> Bools:
    return matches(cells, r"^\d\d?[-/.]\d\d?[-/.]\d\d")


def as_times(cells: pa.Array) -> Times:
    """Stored dates, in microseconds. A duration counts from the start of 1970."""
    if is_duration(cells):
        cells = cells.cast(pa.duration("us"), safe=False).cast(pa.int64())
    return np.asarray(cells.cast(pa.timestamp("us"), safe=False))


def read_dates(cells: pa.Array, order: str) -> Times:
    """Trimmed cells as UTC times, NaT where there is none. A bare time of day is in 1970.

    >>> read_dates(pa.array(["1/2/24", "3 Feb 2024", "soon"]), DAY_FIRST).astype("M8[D]").tolist()
    [datetime.date(2024, 2, 1), datetime.date(2024, 2, 3), None]
    """
    distinct, codes = coded(cells)
    dates = pc.if_else(matches(distinct, _DATE), distinct, None)
    for pattern, replacement in [
        (r"(?i)^(q\d)[ /-]?(\d{4})$", r"\2\1"),
        *((rf"(?i)^(\d{{4}})[ -]?q{n + 1}$", rf"\1-{3 * n + 1:02}-01") for n in range(4)),
        (_SHORT_YEAR.format("[0-5][0-9]|6[0-8]"), r"\120\2"),  # the POSIX pivot
        (_SHORT_YEAR.format("69|[7-9][0-9]"), r"\119\2"),
        (_YEAR_LAST, r"\3-\2-\1" if order == DAY_FIRST else r"\3-\1-\2"),
        (r"^(\d\d?:)", r"1970-01-01 \1"),
    ]:
        dates = pc.replace_substring_regex(dates, pattern, replacement)
    texts = dates.to_pandas()
    times = _parsed(texts, "ISO8601")
    # The general parser is slow, and would rescue 2024-31-01 by swapping day and month.
    rest = np.isnat(times) & ~matches(dates.fill_null(""), r"^$|^\d{4}\D(1[3-9]|[2-9]\d)")
    times[rest] = _parsed(texts[rest], "mixed")
    return times[codes]


def dates_from_numbers(values: Floats) -> Times | None:
    """Dates written as 20240131 or as a spreadsheet's day numbers; None for other numbers."""
    known = values[~np.isnan(values)]
    if len(known) and ((known >= 10_000) & (known < 80_000)).all():  # 1927 to 2119
        milliseconds = np.round(values * 86_400_000).astype("timedelta64[ms]")
        return np.datetime64("1899-12-30", "us") + milliseconds
    if len(known) and ((known >= 1e7) & (known < 3e7) & (known % 1 == 0)).all():
        times = _parsed(pd.Series(values).astype("Int64").astype("string"), "%Y%m%d")
        return times if (np.isnat(times) == np.isnan(values)).all() else None
    return None


def _parsed(texts: pd.Series, style: str) -> Times:
    times = pd.to_datetime(texts, format=style, errors="coerce", utc=True)
    return np.array(times.dt.tz_localize(None), dtype="datetime64[us]")


ColumnKind: TypeAlias = Literal["number", "date", "text", "list", "file"]
ABSENT, NUMBER, DATE, TEXT = range(4)
_SAMPLE = 1000


def is_missing(cells: pa.Array) -> Bools:
    return np.asarray(pc.is_in(pc.utf8_trim_whitespace(cells), MISSING), dtype=bool)


def cell_kinds(cells: pa.Array) -> Ints:
    short = pc.utf8_slice_codeunits(cells, 0, 80)
    tests = [
        is_missing(cells),
        looks_numeric(short),
        matches(pc.utf8_trim_whitespace(short), _DATE),
    ]
    return np.select(tests, [ABSENT, NUMBER, DATE], TEXT)


def column_kind(cells: pa.Array) -> ColumnKind:
    """What most of a column's cells hold, judged by a sample from its whole length."""
    if is_number(cells) and cells.null_count < len(cells):
        return "number"
    if is_bytes(cells) or is_time(cells):
        return "file" if is_bytes(cells) else "date"
    sample = cells = spelled(cells)
    if len(cells) > _SAMPLE:
        sample = cells.take(np.linspace(0, len(cells) - 1, _SAMPLE, dtype=int))
    values = plain_numbers(sample)
    if values is not None and np.isfinite(values).any():
        return "number"
    counts = np.bincount(cell_kinds(sample), minlength=4)
    if counts[ABSENT] == len(sample) < len(cells):  # the sample missed a sparse column's few values
        return column_kind(cells.filter(~is_missing(cells)))
    if counts[NUMBER] > counts[DATE] + counts[TEXT]:
        return "number"
    return "date" if counts[DATE] > counts[NUMBER] + counts[TEXT] else "text"
