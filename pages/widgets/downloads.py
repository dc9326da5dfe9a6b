"""The one way a table leaves the app, and the button for any file."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from ledcore.files.exports import csv_bytes, fits_sheet, xlsx_bytes

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def download_file(label: str, data: Any, name: str, **options: Any) -> None:
    """A click runs no page. A callable as `data` runs on another thread, with no session state."""
    options = {"icon": ":material/download:", **options}
    st.download_button(label, data, name, on_click="ignore", **options)


def download_table(
    table: pd.DataFrame | Callable[[], pd.DataFrame],
    file_stem: str,
    *,
    key: str,
    label: str = "Download",
) -> None:
    """Offer `table`, without its index, as CSV and for Excel. Nothing is built until a click."""

    def frame() -> pd.DataFrame:
        return table() if callable(table) else table

    with st.container(horizontal=True, vertical_alignment="center", gap="small", width="content"):
        download_file(
            label, lambda: csv_bytes(frame()), f"{file_stem}.csv", mime="text/csv", key=key
        )
        if callable(table) or fits_sheet(table):
            look = {"mime": _XLSX, "key": f"{key}-xlsx", "type": "tertiary", "icon": None}
            download_file("for Excel", lambda: xlsx_bytes(frame()), f"{file_stem}.xlsx", **look)
