"""The user's table of points: giving it, editing it, and what became of its rows."""

import dataclasses
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st
from msgspec.structs import replace

from ledcore.base.errors import InputError
from ledcore.base.messages import Message, as_message
from ledcore.files.sources import Upload
from ledcore.files.tables.reading import pasted
from ledcore.files.tables.table import Table
from ledlab.pictures.points.point_scene import PointChoice
from ledlab.pictures.points.point_selection import Selection
from pages.state import workspace
from pages.state.controls import bind
from pages.state.store import Entry
from pages.widgets.kept import kept_caption, small_print, upload_box
from pages.widgets.notices import notice
from pages.widgets.point_link import PointLink, carried, is_shared, share
from pages.widgets.uploads import kept_reading, read_entry, show_findings, table_editor
from pages.widgets.uploads.questions import ask_about_cells
from pages.widgets.uploads.table_layout import corrected_table


def ask_for_table(link: PointLink[Any]) -> None:
    left, right = st.columns(2)
    with left:
        # No `type`: the browser would refuse other files without saying what to do.
        label = "A table with a row for each point: CSV, TSV, Excel or Parquet"
        upload_box(label, key="points/file", on_upload=lambda files: _add(link, *files))
    with right:
        _paste_box(link, "Or paste numbers, one row per point", None)
    if link.warning:
        notice(link.warning, "warning")
    kept_caption()
    st.button("Cancel", on_click=setattr, args=(link, "adding", False))


def table_of(link: PointLink[Any], entry: Entry) -> Table:
    """If it cannot be read, say why and stop the page. No sample takes its place."""
    try:
        return read_entry(entry)
    except InputError:
        table_editor(entry)
        if is_pasted(entry):
            _paste_box(link, "The pasted text", entry)
        st.stop()


def show_refusal(entry: Entry | None, error: Message) -> None:
    """Why there are no points: an error, or a question with the cells that its answer decides."""
    if entry is None or not error.choices:
        notice(error, "error")
        return
    ask_about_cells(
        kept_reading(entry), error, lambda job, trial: corrected_table(entry.source, trial, job)
    )


def about_table(link: PointLink[Any], entry: Entry, selection: Selection | None) -> None:
    choice, table = link.scene.points, carried(entry)
    if selection is not None:
        notes = [as_message(note) for note in selection.points.notes]
        small_print(" ".join(note.text for note in notes if note.kind == "info"))
        warnings: list[str] = [note for note in notes if note.kind != "info"]
        show_findings(dataclasses.replace(selection.points, notes=warnings), "points/findings")
    with st.container(horizontal=True, vertical_alignment="center"):
        if choice.fill or (selection is not None and selection.points.skipped):
            box = bind("points/fill", choice.fill, lambda on: link.choose(replace(choice, fill=on)))
            tip = "A missing predictor gets its column's median or commonest value. The row stays."
            st.toggle("Fill gaps", help=tip, **box)
        box = bind("points/share", is_shared(entry) and bool(table), partial(share, entry))
        tip = "Whoever gets this page's address then gets all of the table's rows and columns."
        st.toggle("Table in the link", help=tip, disabled=table is None, **box)
        if table is None:
            small_print("Your table is too large for a link, so this page's link leaves it out.")
        elif not is_shared(entry):
            small_print("This page's link leaves your table out: others will see a sample.")
    if is_pasted(entry):
        with st.expander("Edit the pasted text"):
            _paste_box(link, "The pasted text", entry)
    with st.container(gap=None):
        table_editor(entry)


def is_pasted(entry: Entry) -> bool:
    return entry.manifest.file_name == pasted("").name


def _add(link: PointLink[Any], file: Upload) -> None:
    link.choose(PointChoice(own=workspace.current().add("points", file).id))


def _paste_box(link: PointLink[Any], label: str, entry: Entry | None) -> None:
    text = ""
    with suppress(InputError):  # `table_editor` says so
        text = entry.as_file().data.decode() if entry else ""

    def paste(new: str) -> None:
        try:
            if entry and _is_edit(text, new):
                entry.replace_files(pasted(new))
            elif new.strip():
                _add(link, pasted(new))
        except InputError as error:
            link.warning = error.message

    st.text_area(label, placeholder="x, y\n1, 2.5\n2, 3.1", **bind("points/pasted", text, paste))


def _is_edit(old: str, new: str) -> bool:
    """Whether `new` is `old` with rows added, or with one of several rows corrected or removed.

    Any other text is kept as another table, so that no paste can cost her the one she had.
    """
    before, after = (Counter(filter(str.strip, text.splitlines())) for text in (old, new))
    lost = (before - after).total()
    return bool(before) and (not lost or (lost == 1 and before.total() > 3))
