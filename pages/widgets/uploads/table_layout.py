"""A table, with the reader's guesses open to correction."""

from functools import partial

import streamlit as st

from ledcore.base.errors import InputError
from ledcore.base.messages import as_message
from ledcore.base.wording import counted
from ledcore.files.sources import ENCODINGS, Source
from ledcore.files.tables.reading import read_table, sheet_names
from ledcore.files.tables.table import CHOICES, Table, table_options
from pages.state.store import Entry, Files
from pages.widgets.notices import notice
from pages.widgets.uploads.corrections import GUESS, Reading, kept_reading

_GUESS = {GUESS: "Guess"}
_SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "tab": "Tab",
    "|": "Bar",
    "space": "Spaces",
    "none": "None",
}
_DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
_DATE_ORDERS = dict(zip(CHOICES["date_order"], ["Day first", "Month first"], strict=True))


def read_entry(entry: Entry) -> Table:
    """The table in `entry`, read with its corrections. Raises InputError."""
    reading = kept_reading(entry)
    if (table := corrected_table(entry.source, reading)) is None:
        error = as_message(reading.error or "")
        raise InputError(error.text, place=error.place, options=error.options)
    return table


def table_editor(entry: Entry) -> Table | None:
    """The table in `entry`, or why it cannot be read. The caller shows its findings.

    The guesses and the preview are folded away until needed, so the picture stays in view.
    """
    source, reading = entry.source, kept_reading(entry)
    with st.container():
        table = corrected_table(source, reading)
        if table is None:
            notice(reading.error or "", "error")
    with st.expander("How the file is read", expanded=table is None):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            layout_controls(source, table, reading)
            reading.undo_button()
        if table is not None:
            preview(table)
            st.caption(f"{counted(len(table), 'row')}, {counted(len(table.columns), 'column')}.")
    return table


def corrected_table(source: Files, reading: Reading, job: str = "Reading") -> Table | None:
    options = table_options(reading.corrections)
    return reading.read(f"{job} the table", options, source, partial(read_table, source, **options))


def layout_controls(source: Source, table: Table | None, reading: Reading) -> None:
    """Drawn for a table that cannot be read too, since a correction may be what it needs."""
    layout = table.layout if table is not None else None
    if not layout or layout.encoding:
        encoding_control(layout.encoding if layout else None, reading)
    if table is not None and any(table.kind(name) == "date" for name in table.columns[:100]):
        reading.choose("date_order", "Dates like 01/02/2024", None, _GUESS | _DATE_ORDERS)
    if layout and layout.format not in ("text", "workbook"):
        return
    sheets = reading.stage("sheets", None, lambda: sheet_names(source)) or []
    if len(sheets) > 1:
        choices = ({} if layout else _GUESS) | {name: name for name in sheets}
        reading.choose("sheet", "Sheet", layout and layout.sheet, choices)
    st.number_input(
        "Header row",
        min_value=0,
        value=None,
        placeholder="Guess",
        help="The row with the column names, counted from 1. Type 0 if there is none.",
        width=130,
        **reading.bind("header_row", layout and layout.header_row),
    )
    if not sheets:
        reading.choose("separator", "Separator", layout and layout.separator, _GUESS | _SEPARATORS)
    # A guess left on show could not be confirmed, and a mixed column needs just that.
    found = {".": "point", ",": "comma"}.get((layout and layout.decimal) or "")
    is_guessed = found and "decimal" not in reading.corrections
    guess = {GUESS: f"Guess: {found}"} if is_guessed else _GUESS
    reading.choose("decimal", "Decimal mark", None, guess | _DECIMALS)


def encoding_control(guess: str | None, reading: Reading) -> None:
    shown = next(
        (name for name in ENCODINGS if (guess or "").upper().startswith(name.upper())), guess
    )
    reading.choose("encoding", "Encoding", shown, _GUESS | {name: name for name in ENCODINGS})


def preview(table: Table, marked: dict[str, str] | None = None) -> None:
    """The first rows, as spelled. `marked` gives columns a role to show beside their name."""
    headings = {name: f"{name} · {role}" for name, role in (marked or {}).items() if name}
    st.dataframe(table.head(5).map(lambda cell: cell[:300]), row_height=26, column_config=headings)
