"""The one way in for histograms, texts, photos and vectors, whatever holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import pandas as pd
import pyarrow as pa

from ledcore.base.errors import InputError
from ledcore.base.messages import LIST_OPTIONS
from ledcore.base.progress import Monitor, Step, silent
from ledcore.base.wording import quoted
from ledcore.dataset import Dataset, origin_of, with_schema
from ledcore.files.datasets import joins, layouts
from ledcore.files.datasets.batches import Expected, batch_choices, fitted
from ledcore.files.datasets.classes import as_classes, with_classes
from ledcore.files.datasets.item_values import Values
from ledcore.files.datasets.opening import dataset_or_table
from ledcore.files.datasets.presence import with_flags_as_counts
from ledcore.files.datasets.subjects import with_groups
from ledcore.files.datasets.table_items import table_dataset
from ledcore.files.datasets.table_vectors import with_list_column
from ledcore.files.sources import File, Source, is_unicode
from ledcore.files.tables import names
from ledcore.files.tables.reading import read_table
from ledcore.files.tables.roles import NO_COLUMN, guess_roles
from ledcore.files.tables.table import Table, TableOptions, check_options, table_options

_IN_EITHER_TABLE = ("label_column", "group_column", "split_column")


def read_dataset(
    source: Source | pd.DataFrame,
    *,
    label_column: str | None = None,
    id_column: str | None = None,
    text_column: str | None = None,
    group_column: str | None = None,
    split_column: str | None = None,
    review_column: str | None = None,
    ignore_columns: Sequence[str] = (),
    keep_columns: Sequence[str] = (),
    keep_labels: Sequence[str] = (),
    missing_labels: Sequence[str] = (),
    metadata: File | pd.DataFrame | None = None,
    transpose: bool | None = None,
    values: Values | None = None,
    vectors: File | None = None,
    bin_names: File | pd.DataFrame | None = None,
    monitor: Monitor = silent,
    **options: Unpack[TableOptions],
) -> Dataset:
    """Read histograms, texts, photos or vectors, with their labels.

    Args:
        source: A file, a folder, a ZIP or a pandas DataFrame.
        label_column: The column of labels. None guesses it, and "" says that there is none.
        id_column: The column of ids, likewise.
        text_column: The column of texts, likewise.
        group_column: The column of subjects, authors or sites, likewise.
        split_column: The column that marks the test items, likewise.
        review_column: A column that accepts or rejects each label, likewise.
        ignore_columns: Columns to leave out.
        keep_columns: Columns that are bins, though they look like a year, a sum or a code.
        keep_labels: Labels that are classes just as they are written, such as "NA" or "Cat".
        missing_labels: Further labels that mean that there is none, such as "unknown".
        metadata: A second table with the label and group columns, joined to the items by id.
        transpose: Whether the items are in columns. None guesses it.
        values: "counts" or "vectors": what the numbers are. None guesses it.
        vectors: A file with one vector per text or photo.
        bin_names: A table of the bins' ids and readable names, such as a taxonomy.
        monitor: Called with each step of progress.
        **options: Corrections to the guesses about a table: `sheet`, `header_row`, `separator`,
            `decimal`, `date_order` and `encoding`.

    Returns:
        A `Dataset`. What was left out is in `.skipped`, what deserves a look in `.notes`, and
        how it was read in `.schema`.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"site": ["gut", "soil"], "a": [5, 0], "b": [1, 7]})
    >>> dataset = read_dataset(frame, label_column="site")
    >>> dataset.bin_names, dataset.labels.tolist()
    (['a', 'b'], ['gut', 'soil'])
    """
    given = {k: v for k, v in locals().items() if k not in ("source", "monitor", "options")}
    check_options(options)
    return read_items(source, given | options, monitor)


def read_items(
    source: Source | pd.DataFrame,
    options: Mapping[str, Any],
    monitor: Monitor = silent,
    expected: Expected | None = None,
) -> Dataset:
    """As `read_dataset`, or a batch for a model that has `expected` of it."""
    chosen = {option: value for option, value in options.items() if value is not None}
    for option in LIST_OPTIONS:
        given = chosen.pop(option, ())
        if listing := [given] if isinstance(given, str) else list(map(str, given)):
            chosen[option] = listing
    if (values := chosen.get("values")) not in (None, "counts", "vectors"):
        raise InputError(f"The values must be “counts” or “vectors”, not {quoted(values)}.")
    found = opened(source, chosen, monitor, expected)
    dataset = assembled(source, found, chosen, monitor, expected)
    del found
    pa.default_memory_pool().release_unused()  # the table's cells, which Arrow would hold on to
    return dataset


def opened(
    source: Source | pd.DataFrame,
    chosen: Mapping[str, Any],
    monitor: Monitor = silent,
    expected: Expected | None = None,
) -> Dataset | Table:
    """The one parse of `source`. It depends only on the table's options and on `values`."""
    monitor(Step("Opening the file", 0))
    if isinstance(source, pd.DataFrame):
        return read_table(source)
    values: Values | None = chosen.get("values") or (
        "counts" if expected and expected.bins else None
    )
    code_page = expected.schema.code_page if expected else None
    found = dataset_or_table(source, monitor, chosen.get("encoding"), values, code_page)
    if isinstance(found, Dataset):
        return found
    read = partial(read_table, found, monitor, code_page)
    table = read(**table_options(chosen))
    if expected and expected.kind == "texts" and len(table.columns) == 1:
        # One column cannot show whether it has a header, but the model knows what it would say.
        has_header = table.layout.header_row > 0
        first = table.columns[0] if has_header else table.cell(table.columns[0], 0)
        is_name = names.is_known_name(first) or first == expected.schema.text_column
        if is_name != has_header and (is_name or " " in first):
            return read(**table_options({"header_row": int(is_name), **chosen}))
    return table


def assembled(
    source: Any,
    found: Dataset | Table,
    chosen: Mapping[str, Any],
    monitor: Monitor = silent,
    expected: Expected | None = None,
) -> Dataset:
    """What `source` holds, with the roles, the layout and the further files in `chosen`."""
    beside = chosen.get("metadata")
    if beside is None and isinstance(found, Dataset):
        beside = origin_of(found).metadata
    about = None if beside is None else _second_table(beside, chosen)
    if isinstance(found, Table):
        table = replace(found, notes=list(found.notes))
        dataset = _from_table(table, about, chosen, monitor, expected)
        if (encoding := table.layout.encoding) and not is_unicode(encoding):
            dataset = with_schema(dataset, code_page=encoding)
    else:
        dataset = replace(found, origin=replace(origin_of(found), metadata=None))
        _check_choices(dataset, about, chosen)
    if about is not None:
        dataset = joins.with_metadata(dataset, about, beside, chosen)
    if "vectors" in chosen:
        dataset = joins.with_vectors(dataset, read_dataset(chosen["vectors"], values="vectors"))
    if "bin_names" in chosen:
        dataset = joins.with_bin_names(dataset, _second_table(chosen["bin_names"], chosen))
    is_test = dataset.is_test
    dataset = replace(
        dataset,
        is_test=is_test if is_test is not None and 0 < is_test.sum() < len(is_test) else None,
        origin=replace(origin_of(dataset), source=source, options=dict(chosen)),
    )
    if expected is not None:
        return fitted(replace(dataset, labels=as_classes(dataset.labels)[0]), expected)
    dataset = with_groups(with_classes(dataset, chosen), chosen)
    return with_schema(dataset, other_columns=tuple(dataset.columns))


def _second_table(source: Any, chosen: Mapping[str, Any]) -> Table:
    table = read_table(source, code_page=chosen.get("encoding"))
    if not table.columns:
        raise InputError(f"{table.name} has no column of ids or names.")
    return table


def _check_choices(dataset: Dataset, about: Table | None, chosen: Mapping[str, Any]) -> None:
    if chosen.get("transpose"):
        text = f"Only a table can be transposed. Save {dataset.name} with one row per item."
        raise InputError(text, options=("transpose",))
    if about is not None:
        for column in filter(None, map(chosen.get, _IN_EITHER_TABLE)):
            about.find(column)
    elif chosen.get("group_column") or chosen.get("split_column"):
        text = f"{dataset.name} has no columns. Give them in a table of metadata."
        raise InputError(text, options=("metadata",))


def _from_table(
    table: Table,
    about: Table | None,
    chosen: Mapping[str, Any],
    monitor: Monitor,
    expected: Expected | None,
) -> Dataset:
    known = None if about is None else partial(joins.share_found, table=about)
    model_bins = expected.bins if expected else []
    if expected is None or model_bins:
        table = with_flags_as_counts(table, chosen, model_bins)
    table = layouts.items_in_rows(table, chosen, known, model_bins)
    own = batch_choices(table, expected, chosen) if expected else dict(chosen)
    if about is not None:  # its columns come first, and a name in neither table is its fault
        for option in (*_IN_EITHER_TABLE, "id_column"):
            is_theirs = (name := own.get(option)) and not table.match(name) and about.find(name)
            if is_theirs or (name and option != "id_column" and about.match(name)):
                del own[option]
        ignored = own.get("ignore_columns", ())
        own["ignore_columns"] = [c for c in ignored if table.match(c) or not about.match(c)]
        if "id_column" not in own and not table.declared.get("id_column"):
            own["id_column"] = joins.joining_column(table, about)
    ignored = list(map(table.match, [own.get("text_column"), *own.get("ignore_columns", ())]))
    preferred = expected.schema.vector_column if expected else ""
    table, own["values"] = with_list_column(table, own.get("values"), ignored, preferred)
    roles = guess_roles(table, own)
    if expected and roles.label_is_guessed:
        roles = replace(roles, label=NO_COLUMN, label_is_guessed=False)
    return table_dataset(table, roles, own, monitor)
