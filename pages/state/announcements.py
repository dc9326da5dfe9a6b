"""Messages for the top of the page, from code that has no place on it, such as a callback."""

import streamlit as st

from ledcore.base.messages import Message

_WAITING = "notices"


def announce(message: Message) -> None:
    """Show `message` in this tab, once, when a page next runs."""
    st.session_state.setdefault(_WAITING, []).append(message)


def take_announcements() -> list[Message]:
    return st.session_state.pop(_WAITING, [])
