"""Taking a user's files into her workspace, finding them again, and saying what is kept."""

import html
from collections.abc import Callable
from typing import Any

import streamlit as st

from ledcore.base.errors import InputError
from ledcore.files.sources import Upload
from pages.server import hosting, internals, visitors
from pages.state import workspace
from pages.widgets.notices import notice


def upload_box(
    label: str, *, key: str, on_upload: Callable[[list[Upload]], object], **options: Any
) -> None:
    """A file uploader that hands its files to `on_upload` once, and is then empty again.

    An InputError from `on_upload` is shown beneath it. `options` go to `st.file_uploader`.
    """
    state = st.session_state.setdefault(f"{key}/box", {"uploads": 0, "refusal": None})
    widget = f"{key}/{state['uploads']}"

    def take() -> None:
        given = st.session_state[widget]
        if not (files := given if isinstance(given, list) else [given] if given else []):
            return
        state.update(uploads=state["uploads"] + 1, refusal=None)
        internals.drop_uploads([file.file_id for file in files])
        try:
            on_upload([Upload(file.name, file.getvalue()) for file in files])
        except InputError as error:
            state["refusal"] = error.message

    with st.container(key=key):
        st.file_uploader(label, key=widget, on_change=take, **options)
        if refusal := state["refusal"]:
            notice(refusal, "error")
            state["refusal"] = None


def what_is_kept() -> str:
    """Where the user's work is and for how long, in a sentence or two."""
    folder = workspace.current().folder
    if folder.path is None:
        minutes = max(1, round(st.get_option("server.disconnectedSessionTTL") / 60))
        return (
            f"Your work is kept in the server's memory, until {minutes} minutes after your last "
            "tab closes or until the server stops. Download what you want to keep."
        )
    unsaved = "Some of your work could not be saved. " if folder.has_unsaved else ""
    if visitors.current().is_owner:
        return f"{unsaved}Your work is kept on this computer, in {hosting.data_folder()}"
    kept = f"{unsaved}Your work is kept for this browser until you delete it."
    if hosting.is_personal():
        return f"{kept} The address that LED Lab printed leads to the work of all browsers."
    return f"{kept} It is on the server."


def kept_caption() -> None:
    small_print(what_is_kept())


def small_print(text: str) -> None:
    """A caption that is never read as Markdown."""
    st.html(f'<p class="small-print">{html.escape(text)}</p>')
