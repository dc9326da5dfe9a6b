"""What the pages with a scene have around their picture."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import msgspec
import pandas as pd
import streamlit as st

from ledlab.pictures.numbers import formatted
from ledlab.pictures.scenes import Scene
from pages.state.controls import Choice
from pages.state.scene import SceneLink
from pages.widgets.downloads import download_table
from pages.widgets.layout import is_presenting
from pages.widgets.notices import notice


def open_toolbar(link: SceneLink[Any]) -> Any:
    """The one row of controls, beneath whatever the link has to say."""
    with st.container(key="scene-warning"):  # always there, so that the canvas keeps its place
        if link.warning:
            notice(link.warning, "warning")
    return st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="toolbar")


def reset_buttons(link: SceneLink[Scene], start: Scene) -> None:
    """End a toolbar with Reset, which goes back to `start`, and Undo if there is a step to undo."""
    st.space("stretch")
    if link.undoings:
        st.button("Undo", icon=":material/undo:", type="tertiary", on_click=link.undo)
    fields = msgspec.structs.asdict(start)
    st.button("Reset", icon=":material/restart_alt:", on_click=link.change, kwargs=fields)


def segments(label: str, titles: Mapping[Any, str], **options: Any) -> None:
    st.segmented_control(
        label,
        titles,
        format_func=titles.__getitem__,
        required=True,
        wrap=True,
        size="large",
        **options,
    )


def select_box(label: str, titles: Mapping[Any, str], width: int = 200, **options: Any) -> Any:
    width = width * 3 // 2 if is_presenting() else width
    return st.selectbox(label, titles, format_func=titles.__getitem__, width=width, **options)


def show_answer(headline: str, detail: str = "") -> None:
    """What the picture says, in bold, and a sentence more. Both may hold the user's text."""
    st.html(f'<p class="answer" style="margin:0"><b>{escape(headline)}</b> {escape(detail)}</p>')


def show_table(
    table: pd.DataFrame, measured: Iterable[Any], file_stem: str, *, key: str, **options: Any
) -> None:
    """`table` above its download, with the `measured` columns rounded on screen."""
    st.dataframe(formatted(table, measured), hide_index=True, **options)
    download_table(table, file_stem, key=key)


def kept_expander(label: str, key: str) -> Any:
    """An expander that stays as it was left. Draw into it only if it is `.open`."""
    return st.expander(label, **Choice(key, False).bound())
