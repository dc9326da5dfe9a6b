"""What every page sits in: the tab's icon, the logo, the margins, notices and errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from ledcore.base.errors import InputError
from pages.server import visitors
from pages.server.job_queue import OUT_OF_MEMORY
from pages.state import workspace
from pages.state.announcements import take_announcements
from pages.widgets.notices import notice

HERE = Path(__file__).parent
ICON = HERE / "icon.svg"


class Page(NamedTuple):
    """A line of the page table in app.py."""

    folder: str
    title: str
    icon: str
    question: str

    @property
    def script(self) -> str:
        return f"pages/{self.folder}/page.py"

    @property
    def route(self) -> str:
        return self.folder.replace("_", "-")

    def in_menu(self) -> Any:
        icon = f":material/{self.icon}:"
        return st.Page(self.script, url_path=self.route, title=self.title, icon=icon)


class Fault(Exception):
    """What a user sees in place of a traceback, which goes to the server's log."""


def draw() -> None:
    # Without an icon of our own, the browser would fetch each page's from a font host.
    st.set_page_config(page_icon=ICON, layout="wide", initial_sidebar_state=210)
    st.logo(HERE / "logo.svg", icon_image=ICON, size="large")
    st.html(HERE / "style.css")


@contextmanager
def notices_above() -> Iterator[None]:
    """Show what was announced, and what the workspace has to say, above the page in the block."""
    warnings = workspace.current().notices
    # Always one element, so that the page beneath keeps its state when a notice comes and goes.
    with st.container(key="notices"):
        for message in take_announcements():
            notice(message, message.kind)
        place = st.empty()
        if visitors.has_browser():
            st.button("Catch up with other tabs", key="catch-up")  # hidden; page.js presses it

    def show_warnings(key: str) -> None:
        with place.container():
            for message in warnings:
                notice(message, "warning")
            st.button("Dismiss", key=key, on_click=warnings.clear)

    if shown := list(warnings):
        show_warnings("dismiss warnings")
    yield
    if warnings and warnings != shown:
        show_warnings("dismiss more warnings")


def show_error(error: Exception) -> bool:
    if isinstance(error, InputError):
        notice(error.message, "error")
    elif isinstance(error, MemoryError):
        notice(OUT_OF_MEMORY, "error")
    else:
        st.exception(Fault("LED Lab could not draw this page. Your work is unchanged."))
    return True
