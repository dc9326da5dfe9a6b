"""What every page begins and ends with, and what arranges the parts between."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from textwrap import dedent
from typing import Any

import streamlit as st

from pages.server.internals import DeltaGenerator
from pages.state.controls import Choice, bind

PAGE = "page"  # in the session: the folder of the page on show
_CAN_PRESENT = "can present"
_BESIDE_TITLE = "beside the title"


def begin_page(folder: str, *, can_present: bool) -> None:
    st.session_state.update({PAGE: folder, _CAN_PRESENT: can_present, _BESIDE_TITLE: None})


def heading(title: str, what_to_look_at: str) -> DeltaGenerator:
    """The page's title, with room for the picker, and a sentence, whose place is returned."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="heading"):
        st.title(title, anchor=False)
        st.session_state[_BESIDE_TITLE] = st.container(
            horizontal=True,
            vertical_alignment="center",
            gap="xsmall",
            width="content",
            key="picker",
        )
        if st.session_state.get(_CAN_PRESENT):
            _present_button()
    sentence = st.empty()
    sentence.markdown(what_to_look_at)
    return sentence


def beside_title() -> DeltaGenerator:
    return st.session_state.get(_BESIDE_TITLE) or st.container()


def is_presenting() -> bool:
    """Whether the page is enlarged for a hall. It may then leave out its minor controls."""
    return bool(st.session_state.get(_CAN_PRESENT)) and Choice("presenting", False).value


def _present_button() -> None:
    is_on = is_presenting()
    st.button(
        "Leave (Esc)" if is_on else "Present",
        key="presenting" if is_on else "present",  # the style sheet and page.js look for it
        on_click=Choice("presenting", False).set,
        args=(not is_on,),
        type="tertiary",
        icon=":material/close_fullscreen:" if is_on else ":material/open_in_full:",
    )


def tabs(key: str, titles: Mapping[str, str] | Sequence[str], of: str = "") -> dict[str, Any]:
    """Tabs by name, which stay as they were left. Draw only into the one that is `.open`."""
    named = dict(titles) if isinstance(titles, Mapping) else {title: title for title in titles}
    names, widget = {title: name for name, title in named.items()}, f"{key}/tab"
    choice = Choice(widget, next(iter(named)), of=of, among=named)
    binding = bind(
        widget, named[choice.value], lambda title: choice.set(names.get(title, choice.value))
    )
    return dict(zip(named, st.tabs(list(names), **binding), strict=True))


@contextmanager
def in_view(what: object) -> Iterator[None]:
    """A block that page.js scrolls into view when a click has changed `what`, unless to None."""
    with st.container():
        mark = "" if what is None else sha256(repr(what).encode()).hexdigest()[:16]
        st.html(f'<span data-in-view="{mark}"></span>')
        yield


def show_code(code: str) -> None:
    """A runnable script that prints the numbers on screen, using only `ledcore`'s public names."""
    with st.expander("Show the code"):
        st.code(dedent(code).strip(), language="python", wrap_lines=True)
