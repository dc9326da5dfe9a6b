"""Tables that do not have one row per item: items in columns, and one count per row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from ledcore.base import limits
from ledcore.base.arrays import Floats, Ints
from ledcore.base.errors import InputError
from ledcore.base.messages import Message, as_message
from ledcore.base.wording import counted, listed, quoted
from ledcore.dataset import Skipped, check_shape
from ledcore.files.tables import names
from ledcore.files.tables.body import HEADER, column_names
from ledcore.files.tables.cells import matches
from ledcore.files.tables.roles import is_prose, is_row_counter
from ledcore.files.tables.table import Counts, Table

_ABOUT_BINS = {*names.LINEAGE_NAMES, *names.RANKS, "sequence", "description", "confidence"}
_COUNT_NAMES = {"count", "counts", "n", "abundance", "reads", "freq", "frequency", "value", "tf"}
_BIN_WORDS = {"word", "token", "species", "variable", "colour", "color"}


def items_in_rows(
    table: Table,
    chosen: Mapping[str, Any],
    share_known: Callable[[Sequence[str]], float] | None,
    model_bins: Sequence[str],
) -> Table:
    """`table` with one row per item, whether it has that, items in columns or one count per row.

    `share_known` tells how many of some names the metadata has, if there is any.
    """
    if not table.columns or table.counts:
        return table
    roles = [chosen[key] for key in ("label_column", "group_column") if chosen.get(key)]
    wanted = {name.casefold() for name in (*roles, *names.LABEL_NAMES[:2])}  # if they name rows
    transpose, corner = chosen.get("transpose"), table.columns[0]
    if transpose is None and model_bins and table.distinct(corner) == len(table):
        across, down = (len({*model_bins} & {*own}) for own in (table.columns, table.text(corner)))
        is_complete = max(across, down) == len(model_bins) == len(table)
        is_named = not model_bins[0].isdecimal() or is_complete
        transpose = down > across if is_named and max(across, down) > 1 else None
    if transpose is None and not chosen.get("text_column"):
        if long := _pivoted(table, chosen.get("label_column"), chosen.get("id_column")):
            return long
        named = {table.match(name) for name in (*roles, chosen.get("id_column"))} - {None}
        repeats = corner in named and table.distinct(corner) < len(table)  # else it names a header
        is_in_rows = bool(named - {corner} or repeats or table.match(chosen.get("id_column")))
        transpose = not is_in_rows and _has_items_in_columns(table, wanted)
        if share_known is not None:
            lead = share_known(table.columns[1:]) - share_known(table.text(corner)[:5000])
            transpose = lead > 0 if abs(lead) > 0.3 else transpose
    return _transposed(table, wanted) if transpose else table


def _has_items_in_columns(table: Table, wanted: set[str]) -> bool:
    """Whether a row holds the labels or groups, or the rows are evidently taxa, genes or terms."""
    if not table.of_kind("number") or table.of_kind("list", "file"):
        return False
    first = _naming_column(table)
    others = [column for column in table.columns if column != first]
    if len(numbers := table.of_kind("number", among=others)) < 2:
        return False
    corner, places = table.layout.position(first), list(map(table.layout.position, numbers))
    for at, row in enumerate(table.heads):
        is_named = row[corner].casefold() in (*wanted, *names.SURE_LABEL_NAMES)
        if is_named and (at or 2 * len({row[place] for place in places}) <= len(places)):
            return True
    top = {table.cell(first, at).casefold() for at in range(min(3, len(table)))}
    if wanted & top and table.distinct(first) == len(table):
        return True
    own = [c for c in others if table.kind(c) == "number" or c.casefold() not in names.RANKS]
    if any(column.casefold() in names.LABEL_NAMES for column in own):
        return False
    texts = [column for column in others if table.kind(column) != "number"]
    has_ranks = len({c.casefold() for c in texts} & set(names.RANKS[:4])) > 1
    has_lineages = any(_holds(table, c, r"\w;\s?\w+;|__") for c in texts if _is_about_bins(c))
    are_bins = names.names_bins(first) or _holds(table, first, names.TAXON)
    is_plain = all(_is_about_bins(c) and c.casefold() not in names.RANKS for c in texts)
    is_listing = are_bins and is_plain and 2 * table.distinct(first) > len(table)
    return has_ranks or has_lineages or is_listing


def _holds(table: Table, column: str, pattern: str) -> bool:
    return bool(matches(table.spelled(column)[:200], pattern).mean() > 0.5)


def _holds_names(table: Table, column: str) -> bool:
    return table.kind(column) == "text" or names.is_known_name(column) or column == "column 1"


def _naming_column(table: Table) -> str:
    """The first column, unless its cells repeat or are counts while the last one names the rows."""
    first, last = table.columns[0], table.columns[-1]

    def merit(column: str) -> tuple[bool, bool]:
        is_name = _holds_names(table, column)
        return is_name, is_name and table.distinct(column) == len(table)

    is_candidate = last.casefold() not in _ABOUT_BINS and all(merit(last))
    return max(first, last, key=merit) if is_candidate else first


def _is_about_bins(column: str) -> bool:
    return (
        column.casefold() in _ABOUT_BINS or names.names_bins(column) or "tax" in names.words(column)
    )


def _transposed(table: Table, wanted: set[str]) -> Table:
    """Each column becomes a row. Rows of words, and those `wanted`, describe the items."""
    first = _naming_column(table)
    is_bare = not table.layout.header_row and table.kind(first) == "number"
    has_names = _holds_names(table, first) and not is_bare
    others = [column for column in table.columns if column != first or not has_names]
    items = [c for c in table.of_kind("number", among=others) if not _is_about_bins(c)]
    about = table.of_kind("text", among=others)
    items = items or others  # a table of texts
    totals = [column for column in items if names.is_total(column)]
    items = [column for column in items if not names.is_total(column)]
    if not items:
        raise InputError(f"{table.name} has no column of counts.", options=("transpose",))
    check_shape(table.name, len(items), len(table))
    row_names = table.text(first) if has_names else [str(row) for row in range(len(table))]
    values = np.array([_counts(table, column) for column in items])
    is_bin = (2 * np.isnan(values).sum(axis=0) < len(items)) & [
        name.casefold() not in wanted and not _describes_items(name) for name in row_names
    ]
    limits.check_limit(
        table.name, int((~is_bin).sum()), 1000, "rows of words", "Do not transpose it."
    )

    places = [table.layout.position(column) for column in items]
    corner = table.layout.position(first)
    heads = [(row[corner], [row[at] for at in places]) for row in table.heads if any(row)]
    rows = heads + [
        (row_names[at], [table.cell(column, at) for column in items])
        for at in np.flatnonzero(~is_bin).tolist()
    ]
    if heads and heads[0][0].casefold() not in wanted and len(set(heads[0][1])) == len(items):
        rows = rows[1:]  # the header only names the items
    ids = items if table.layout.header_row else [str(n) for n in range(1, len(items) + 1)]
    keys = column_names(["id", *(name for name, _ in rows)])
    cells = [pa.chunked_array([row], pa.string()) for row in (ids, *(row for _, row in rows))]

    bins = column_names([name for name, keep in zip(row_names, is_bin, strict=True) if keep])
    descriptions = dict(zip(row_names, descriptions_in(table, about), strict=False))
    counts = Counts(values[:, is_bin], bins, descriptions, _noun(first))
    text = f"Each column was read as an item, and each row as a bin: {counted(len(items), 'item')}."
    notes = [note for note in table.notes if as_message(note).place != HEADER]
    skipped = [Skipped(f"column {quoted(column)}", "It is a summary.") for column in totals]
    return replace(
        table,
        cells=dict(zip(keys, cells, strict=True)),
        row_numbers=np.array(places) + 1,
        skipped=table.skipped + skipped,
        notes=[*notes, Message(text, options=("transpose",))],
        declared={"id_column": "id"},
        counts=counts if len(bins) > 1 else None,
        form="columns",
        kinds={},
        proofs={},
    )


def descriptions_in(table: Table, columns: list[str]) -> list[str]:
    """What `columns` say of each row's bin: its lineage, its ranks joined into one, or a name."""
    lineages = [column for column in columns if column.casefold() in names.LINEAGE_NAMES]
    ranks = [column for column in columns if column.casefold() in names.RANKS]
    if ranks[1:] and not lineages:
        prefixed = [
            [f"{c[0].lower()}__{cell[3:] if cell[1:3] == '__' else cell}" for cell in table.text(c)]
            for c in ranks
        ]
        return [";".join(row) for row in zip(*prefixed, strict=True)]
    named = [column for column in columns if "name" in names.words(column)]
    rest = [c for c in columns if c.casefold() != "sequence" and not names.is_id_name(c)]
    chosen = lineages or named or rest
    return table.text(chosen[0]) if chosen else []


def _describes_items(row_name: str) -> bool:
    return names.words(row_name)[1:] == ["id"] and names.is_group_name(row_name)


def _noun(column: str) -> str:
    return "taxon" if {"otu", "asv", "taxon", "taxa", "clade"} & set(names.words(column)) else "bin"


def _counts(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    return np.where(table.is_blank(column), 0, values) if np.isnan(values).any() else values


def _pivoted(table: Table, label_column: str | None, id_column: str | None) -> Table | None:
    """A table whose rows are `item, bin, count`, with one row per item; None for other tables."""
    if not 3 <= len(table.columns) <= 60 or len(table) < 6 or table.of_kind("list", "file"):
        return None
    numbers = table.of_kind("number")
    named = [column for column in numbers if _COUNT_NAMES & set(names.words(column)[-1:])]
    unnamed = [c for c in numbers if c.casefold() not in names.LABEL_NAMES]
    count = next(iter(named or (unnamed if len(numbers) == 1 else [])), None)
    label, chosen = table.match(label_column), table.match(id_column)
    if count is None or count in (label, chosen):
        return None
    sizes = {c: table.distinct(c) for c in table.columns if c != count}
    sizes = {c: n for c, n in sizes.items() if n < len(table) or not is_row_counter(table, c)}
    if len(sizes) < 2 or max(sizes.values()) > 0.9 * len(table):
        return None

    # Every other column must depend on the item alone, or on the bin alone.
    finest_first = sorted(sizes, key=lambda column: -sizes[column])
    codes = {column: table.codes(column, "NFD") for column in finest_first}  # x² is not x2
    one = next(iter(codes))
    other = next((c for c in codes if not _determines(codes[one], codes[c])), None)
    if other is None or len(np.unique(codes[one] * sizes[other] + codes[other])) < 0.9 * len(table):
        return None
    follow = {key: [c for c in codes if _determines(codes[key], codes[c])] for key in (one, other)}
    if {*follow[one], *follow[other]} != set(codes):
        return None

    def item_likeness(key: str) -> tuple[bool, ...]:
        has_label = any(c == label or c.casefold() in names.SURE_LABEL_NAMES for c in follow[key])
        is_first = key == min(one, other, key=table.columns.index)
        return key == chosen, label in follow[key], not _lists_bins(key), has_label, is_first

    bin_, item = sorted((one, other), key=item_likeness)
    is_named = _lists_bins(bin_)
    if label in (item, bin_) or item.casefold() in names.SURE_LABEL_NAMES:
        return None
    if not is_named and (not named or is_prose(table, bin_) or is_prose(table, item)):
        return None
    if any(key in numbers and not names.is_id_name(key) and not is_named for key in (item, bin_)):
        return None
    check_shape(table.name, sizes[item], sizes[bin_])
    matrix = sparse.coo_array((_counts(table, count), (codes[item], codes[bin_]))).tocsr()
    item_rows, bin_rows = (np.unique(codes[key], return_index=True)[1] for key in (item, bin_))
    about = [c for c in follow[bin_] if c not in (bin_, *follow[item]) and table.kind(c) == "text"]
    per_bin = table.take(bin_rows)
    bins = per_bin.text(bin_)
    descriptions = dict(zip(bins, descriptions_in(per_bin, about), strict=False))
    text = (
        f"Each row was read as one count: {quoted(item)} names the item, {quoted(bin_)} the bin "
        f"and {quoted(count)} its count."
    )
    if matrix.nnz < len(table):
        text += " Counts of the same item and bin were added up."
    columns = [item, *(c for c in table.columns if c in follow[item] and c != item)]
    notes = [*table.notes, Message(text, options=("id_column",))]
    if mixed := [column for column in columns if _exceptions(codes[item], codes[column])]:
        text = (
            f"The rows of some items disagree in {listed(mixed)}. Each item's first row was used."
        )
        notes.append(Message(text, "warning"))
    return replace(
        table,
        cells={column: table.cells[column].take(item_rows) for column in columns},
        row_numbers=table.row_numbers[item_rows],
        notes=notes,
        declared={"id_column": item},
        counts=Counts(matrix, column_names(bins), descriptions, _noun(bin_)),
        form="long",
        kinds={},
        proofs={},
    )


def _lists_bins(column: str) -> bool:
    return names.names_bins(column) or bool(_BIN_WORDS & set(names.words(column)))


def _exceptions(key: Ints, other: Ints) -> int:
    """How many further values `other` has, beyond one for each value of `key`."""
    return len(np.unique(key * (other.max() + 1) + other)) - int(key.max() + 1)


def _determines(key: Ints, other: Ints) -> bool:
    """Allowing for a few slips of the pen."""
    return _exceptions(key, other) <= (key.max() + 1) // 10
