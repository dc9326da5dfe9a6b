"""Delimited text to rows of cells. Arrow parses it; we find its separator and stray quotes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ledcore.base.arrays import Ints
from ledcore.base.errors import InputError
from ledcore.files.tables.cells import looks_numeric

ONE_COLUMN = "\x1f"  # a separator that no file has
SEPARATORS = {"tab": "\t", ";": ";", "|": "|", "space": " ", ",": ",", "none": ONE_COLUMN}
_SEP_LINE = re.compile(r'"?sep=([\t;|, ])"?[\t;,]*\n', re.IGNORECASE)
HEAD_ROWS, _HEAD_CHARACTERS = 300, 100_000  # enough to guess by
BLOCK = 1 << 22  # characters
_LONGEST_ROW = 8 * BLOCK


def _parsed(text: str, separator: str, width: int, ragged: dict[int, str]) -> pa.Table:
    """The rows that have `width` cells. The others go to `ragged`, by their places."""

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names, data = [str(at) for at in range(width)], text.encode(errors="replace")
    return arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def split_rows(text: str, separator: str, most: int | None = None) -> list[list[str]]:
    """Rows of any widths. An empty line has no cells.

    >>> split_rows('a,"b,c"\\n\\nd\\n', ",")
    [['a', 'b,c'], [], ['d']]
    """
    # Arrow wants one width, so each cell becomes a row. One that ends in NUL has a next cell.
    text = text.replace("\0", "").removesuffix("\n").replace(separator, "\0\n") + "\n"
    cells = _parsed(text, separator, 1, {})[0].combine_chunks()
    ends = np.flatnonzero(~np.asarray(pc.ends_with(cells, "\0")))[:most] + 1
    cells = pc.utf8_rtrim(
        pc.replace_substring(cells[: ends.max(initial=0)], "\0\n", separator), "\0"
    )
    rows = pa.ListArray.from_arrays(np.append(0, ends), cells).to_pylist()
    return [[] if row == [""] else row for row in rows]


def head_rows(text: str, separator: str) -> list[list[str]]:
    """The first rows of `text`, trimmed: a dozen at least, however long they are."""
    size = _HEAD_CHARACTERS
    while True:
        start = text[:size].replace(f'{separator} "', f'{separator}"')
        rows = split_rows(start, separator, HEAD_ROWS + 1)
        if size >= len(text) or len(rows) > 12:
            rows = rows[: HEAD_ROWS if size >= len(text) else -1]  # the last may be cut short
            return [[cell.strip() for cell in row] for row in rows]
        size *= 4


def squeezed(text: str) -> str:
    """Lines whose columns are aligned by spaces or tabs, with one space between cells."""
    text = text.replace("\t", " ")
    if "  " in text:
        text = re.sub("  +", " ", text)
    return text.replace("\n ", "\n").replace(" \n", "\n").removeprefix(" ")


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells in a row, not counting rows of one cell."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def without_preamble(rows: list[list[str]]) -> list[list[str]]:
    """Blank the pages of prose that instruments and archives put above a block of numbers."""
    filled = [at for at, row in enumerate(rows) if any(row)]
    width = len(rows[filled[-1]]) if filled else 0
    block = list(takewhile(lambda at: len(rows[at]) == width, reversed(filled)))
    above = filled[: -len(block)]
    if width < 2 or len(block) < 5 or len(above) < 8:
        return rows

    def numeric_share(places: list[int]) -> float:
        cells = [cell for at in places for cell in rows[at][:50] if cell]
        return float(looks_numeric(pa.array(cells, pa.string())).mean()) if cells else 0

    is_ragged = 2 * sum(len(rows[at]) == width for at in above) < len(above)
    if not is_ragged or numeric_share(block) < 0.8 or numeric_share(above) > 0.4:
        return rows
    kept = [[] if at < block[-1] else row for at, row in enumerate(rows)]
    last = rows[above[-1]]
    if len(last) == width + 1 and (last[0].endswith(":") or last[0] == "#"):  # "Data: x y"
        kept[above[-1]] = last[1:]
    return kept


def guess_separator(text: str) -> str:
    """The name of the separator that splits most rows into the same number of clean cells.

    >>> guess_separator("1,5;2,5\\n3,5;4,5\\n"), guess_separator("width\\n28,7\\n")
    (';', 'none')
    """
    declared = _SEP_LINE.match(text)
    present = [mark for mark in "\t;| ," if mark in text or (mark == " " and "\t" in text)]
    scores = {ONE_COLUMN: 0.0} | {mark: _score(text, mark) for mark in present}
    best = declared[1] if declared else max(scores, key=scores.__getitem__)  # a tie: the rarer one
    return next(name for name, mark in SEPARATORS.items() if mark == best)


def _score(text: str, separator: str) -> float:
    start = squeezed(text[: 16 * _HEAD_CHARACTERS]) if separator == " " else text
    rows = [row for row in without_preamble(head_rows(start, separator)) if any(row)]
    width = usual_width(rows)
    fitting = [row for row in rows if len(row) == width]
    ends_evenly = len(fitting) >= 2 and all(len(row) == width for row in rows[-2:])
    if width == 1 or not (2 * len(fitting) >= len(rows) or ends_evenly or len(rows[0]) > 1):
        return 0
    if separator == "," and _is_one_column_with_commas(rows):
        return 0
    cells = [cell for row in fitting[-20:] for cell in row[:50]]
    numeric = looks_numeric(pa.array(cells, pa.string()))
    words = [cell for cell, is_number in zip(cells, numeric, strict=True) if not is_number]
    stray = sum(bool(re.search("[\t;|,]", word)) for word in words) / len(cells)
    if separator == " " and (stray or numeric.mean() < 0.3):
        return 0
    if 2 * sum(map(_splits_list, fitting[-20:])) > len(fitting[-20:]):
        return 0.02  # any other separator that fits is better
    # Spaces are found in every file, so they must beat the other separators outright.
    penalty = 0.01 if separator == " " and not any("," in cell for cell in cells) else 0
    return len(fitting) / len(rows) + (1 - stray) / 4 - penalty


def _splits_list(row: list[str]) -> bool:
    """Whether a bracket opens in one cell and closes in another."""

    def unclosed(text: str) -> int:
        return text.count("[") + text.count("(") - text.count("]") - text.count(")")

    return any(map(unclosed, row[:50])) and not unclosed("".join(row))


def _is_one_column_with_commas(rows: list[list[str]]) -> bool:
    """Decimal commas, thousands or sentences below a header of one cell."""
    lines = [",".join(row) for row in rows]
    if all(len(row) > 1 for row in rows):
        return False
    first = next(at for at, row in enumerate(rows) if len(row) > 1)
    if looks_numeric(pa.array(lines[first:], pa.string())).mean() > 0.9:
        return True
    return first == 1 and lines[0].lower() in ("text", "texts", "sentence", "review", "comment")


def pieces(text: str) -> Iterator[str]:
    return (text[at : at + BLOCK] for at in range(0, len(text), BLOCK))


def whole_rows(pieces: Iterable[str], separator: str, name: str) -> Iterator[str]:
    """Cut text, given in arbitrary pieces, into blocks that end where a row ends."""
    pending, is_spaced = "", False
    for number, piece in enumerate(pieces):
        is_spaced = is_spaced if number else _has_space_before_quotes(piece, separator)
        piece = piece.replace(f'{separator} "', f'{separator}"') if is_spaced else piece
        pending += piece.replace("\0", "")
        if len(pending) > _LONGEST_ROW and "\n" not in pending:
            raise InputError(f"{name} is not a table: a line has over {_LONGEST_ROW:,} characters.")
        if len(pending) >= BLOCK:
            block, pending = _split(pending, separator, is_last=False)
            if block:
                yield block
    if pending:
        yield _split(pending.removesuffix("\n") + "\n", separator, is_last=True)[0]


def _has_space_before_quotes(text: str, separator: str) -> bool:
    """Whether cells are written as in `a, "b, c"`: a space follows every separator."""
    unquoted = re.sub('"[^"]*"', '"', text[: text.rfind("\n", 0, 10_000) + 1])
    return f'{separator} "' in unquoted and f'{separator}"' not in unquoted


def _split(text: str, separator: str, *, is_last: bool) -> tuple[str, str]:
    """The complete rows of `text`, with well-formed quotes, and what is left over."""
    end = text.rfind("\n") + 1
    text, rest = text[:end], text[end:]
    if separator == " ":
        text = squeezed(text)
    if '"' not in text:
        return text, rest
    edge = re.escape(separator) + "\n"
    opening = f'(?<![^{edge}])"'
    one_line = f'{opening}(?:[^"\n]++|"")*+"'
    many_lines = f'{opening}(?:[^"]++|"")*+"(?= *[{edge}])'
    bare = f'[^"\n]++|{one_line}|(?<=[^{edge}])"'
    short_rows = re.compile(f"(?:(?>{bare})*+\n)*+")
    long_row = re.compile(f"(?>{bare}|{many_lines})*+\n")
    parts, start, ends = [], 0, cache(lambda: _usual_ends(text, separator))
    while (stop := short_rows.match(text, start).end()) < len(text):  # type: ignore[union-attr]
        row = long_row.match(text, stop)
        if not row and not is_last and len(text) - stop < BLOCK:
            break  # the quotes may close in the next piece
        if row and not _are_rows(row[0], separator, many_lines, ends):
            parts.append(text[start : row.end()])
            start = row.end()
            continue
        # A stray quotation mark is part of the text; it must not swallow later rows.
        line_end = text.index("\n", stop)
        cells = [cell.replace('"', '""') for cell in text[stop:line_end].split(separator)]
        parts += [text[start:stop], separator.join(f'"{cell}"' for cell in cells), "\n"]
        start = line_end + 1
    return "".join([*parts, text[start:stop]]), text[stop:] + rest


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell[:40].strip())


def _usual_ends(text: str, separator: str) -> list[set[str]]:
    """How the first rows start and how they end: a label, say, or an id."""
    rows = [row for row in head_rows(text, separator) if row]
    return [{_shape(row[at]) for row in rows if 0 < len(row[at]) < 40} for at in (0, -1)]


def _are_rows(
    quoted_row: str, separator: str, quoted: str, usual_ends: Callable[[], list[set[str]]]
) -> bool:
    """Whether the lines between two quotation marks are as wide as rows, and look like them."""
    lines = quoted_row.removesuffix("\n").split("\n")
    if not all(separator in line for line in lines if line):
        return False
    rows = [line.split(separator) for line in lines if line]
    if min(map(len, rows)) <= re.sub(quoted, "", quoted_row).count(separator):
        return False
    if separator == "\t" and len(rows) > 2 and len(set(map(len, rows))) == 1:
        return True
    # The first line has the row's true start and the last its true end, so those prove nothing.
    starts = sum(_shape(row[0]) in usual_ends()[0] for row in rows[1:])
    ends = sum(_shape(row[-1]) in usual_ends()[1] for row in rows[:-1])
    return 2 * max(starts, ends) > len(rows) - 1


def parse(block: str, separator: str, width: int) -> tuple[pa.Table, Ints]:
    """A block from `whole_rows`, cut or padded to `width`, and how many cells each row had."""
    ragged: dict[int, str] = {}
    cells = _parsed(block, separator, width, ragged)
    widths = np.full(len(cells) + len(ragged), width, np.int32)
    if not ragged:
        return cells, widths
    rows = split_rows("\n".join([*ragged.values(), ""]), separator)
    for at, row in zip(ragged, rows, strict=True):  # empty cells past the last column do not count
        widths[at] = len(row) if len(row) < width or "".join(row[width:]).strip() else width
    padded = {
        name: pa.array([row[at] if at < len(row) else "" for row in rows], pa.string())
        for at, name in enumerate(cells.column_names)
    }
    is_ragged = np.isin(np.arange(len(widths)), list(ragged))
    file_order = np.argsort(np.argsort(is_ragged, kind="stable"))
    return pa.concat_tables([cells, pa.table(padded)]).take(file_order), widths
