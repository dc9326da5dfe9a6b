"""Messages that may quote a user's file, shown literally."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count

import streamlit as st

from ledcore.base.errors import InputError
from ledcore.base.messages import MessageKind, as_message

_STYLES: dict[MessageKind, tuple[str, str]] = {
    "error": ("red", "error"),
    "warning": ("orange", "warning"),
    "info": ("blue", "info"),
}
_serial = count()


def notice(text: str, level: MessageKind = "info") -> None:
    """Like `st.error` and its kin, but `text` is never read as Markdown."""
    colour, icon = _STYLES[level]
    # The key becomes a CSS class, by which tests and the style sheet find the notice.
    key = f"notice-{level}-{next(_serial)}"
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=key):
        st.markdown(f":{colour}[:material/{icon}: **{level.title()}**]", width="content")
        st.text(as_message(text).text, width="stretch")


def show_notes(notes: Sequence[str]) -> None:
    """One notice for the warnings among `notes`, and one for the rest."""
    messages = [as_message(note) for note in notes]
    for kind in _STYLES:
        if texts := [message.text for message in messages if message.kind == kind]:
            notice("\n".join(texts), kind)


@contextmanager
def input_errors(*, stop: bool = False) -> Iterator[None]:
    """Show an `InputError` from the block as a notice; with `stop`, end the page there."""
    try:
        yield
    except InputError as error:
        notice(error.message, "error")
        if stop:
            st.stop()
