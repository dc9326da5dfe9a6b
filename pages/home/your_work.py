"""Home's list of the user's work, to open, rename, download or delete."""

from functools import partial

import streamlit as st

from ledcore.base.wording import counted
from pages.server import warmup
from pages.state import workspace
from pages.state.controls import bind
from pages.state.store import LONGEST_NAME, Entry, Kind
from pages.widgets.kept import small_print, what_is_kept
from pages.widgets.layout import PAGE
from pages.widgets.notices import input_errors

# For each kind of entry: what to call it, its icon, and the page that opens it.
KINDS = {
    "dataset": ("Dataset", "table", "data"),
    "model": ("Model", "model_training", "train"),
    "points": ("Points", "scatter_plot", "lines"),
    "tracks": ("Tracks", "route", "trajectories"),
    "sample": ("Your decisions on a sample", "fact_check", "inspect"),
    "unreadable": ("It cannot be opened. Your other work is unharmed.", "warning", None),
}
USES: dict[Kind, str] = {
    "dataset": "Items to compare: texts, counts or vectors",
    "points": "Points to fit models to",
    "tracks": "Tracks",
}
FIRST_SHOWN = 5


def show_work() -> bool:
    """Draw the list. Returns False, and draws nothing, if it is empty."""
    work = workspace.current()
    entries = [entry for entry in work.entries() if entry.kind != "sample" or entry.holds_work()]
    if not entries:
        return False
    with st.container(border=True, key="your-work", gap="xsmall"):
        st.header("Your work", anchor=False)
        small_print(what_is_kept())
        for entry in entries[:FIRST_SHOWN]:
            _row(entry)
        if (older := entries[FIRST_SHOWN:]) and st.toggle(f"Show {len(older):,} more"):
            for entry in older:
                _row(entry)
    return True


def open_entry(entry: Entry) -> None:
    """Make `entry` what this tab works on, and go to its page."""
    workspace.choose(entry.kind, entry)
    page = workspace.noted(PAGE, entry.id) if entry.kind == "points" else None
    st.switch_page(f"pages/{page or KINDS[entry.kind][2]}/page.py")


def open_as(entry: Entry, kind: Kind) -> None:
    """Open its files as another kind. The entry gives way, unless there is work in it."""
    if kind != entry.kind:
        work = workspace.current()
        old, entry = entry, work.add(kind, entry.source, entry.name)
        if not old.holds_work() and not work.models_of(old.id):
            workspace.delete(old)
    open_entry(entry)


def describe_models() -> None:
    """Fill in the summaries that an earlier version did not keep. It loads the libraries."""
    work = workspace.current()
    if bare := [entry for entry in work.entries("model") if not entry.manifest.summary]:
        warmup.import_libraries()
        for entry in bare:
            work.describe(entry)
        st.rerun()


def _row(entry: Entry) -> None:
    noun, icon, page = KINDS[entry.kind]
    key = f"entry-{entry.id}"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=key):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f":gray[:material/{icon}:]", width="content")
            with st.container(gap=None):
                st.text(entry.name)
                small_print(_about(entry, noun) if page else noun)
                if entry.manifest.summary:
                    small_print(entry.manifest.summary)
        with st.container(
            horizontal=True, vertical_alignment="center", width="content", gap="xsmall"
        ):
            if entry.kind in USES:
                _other_uses(entry)
            if page and st.button("Open", key=f"open/{entry.id}"):
                open_entry(entry)
            if entry.version:
                _rename(entry)
                st.download_button(
                    "Download",
                    lambda: entry.as_file().data,
                    entry.manifest.file_name,
                    key=f"download/{entry.id}",
                    help="It holds the training data too." if entry.kind == "model" else None,
                    on_click="ignore",
                    type="tertiary",
                )
            _delete(entry)


def _about(entry: Entry, noun: str) -> str:
    created = entry.manifest.created.astimezone()
    size = entry.size
    amount = f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"
    return f"{noun} · {created.day} {created:%b %Y, %H:%M} · {amount}"


def _other_uses(entry: Entry) -> None:
    others = [kind for kind in USES if kind != entry.kind]
    key = f"use/{entry.id}"
    if kind := st.menu_button(
        "Use as", others, key=key, type="tertiary", format_func=USES.__getitem__
    ):
        with input_errors():
            open_as(entry, kind)


def _rename(entry: Entry) -> None:
    with st.popover("Rename", type="tertiary", key=f"rename/{entry.id}/{entry.name}"):
        name = bind(f"name/{entry.id}", entry.name, entry.rename)
        st.text_input("New name", max_chars=LONGEST_NAME, width=300, **name)


def _delete(entry: Entry) -> None:
    with st.popover("Delete", type="tertiary", key=f"delete/{entry.id}"):
        warning = "This cannot be undone."
        if entry.kind == "dataset":
            warning += " Your decisions about its items go with it."
            if models := workspace.current().models_of(entry.id):
                warning += f" What you trained on it ({counted(len(models), 'model')}) stays."
        elif entry.kind in ("points", "tracks"):
            warning += " The scenes that you made with them go too."
        st.text(warning)
        delete = partial(workspace.delete, entry)
        st.button("Delete for good", key=f"confirm/{entry.id}", type="primary", on_click=delete)
