"""The numbers under the canvas: distance matrices, pairs, coefficients and the kernel."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base import colours
from ledcore.base.arrays import Floats
from ledcore.base.checks import LARGEST
from ledcore.base.messages import Message
from ledcore.files.points import with_columns
from ledcore.geometry.cloud import gaussian_kernel
from ledcore.geometry.hyperplanes import from_coefficients, to_coefficients
from ledcore.geometry.scaled_cloud import disagreements, typical_distance
from ledlab.pictures.lines.compared_planes import ComparedPlanes
from ledlab.pictures.lines.lines_picture import LinesCanvas, settings_in_words
from ledlab.pictures.lines.model_figures import distance_matrix
from ledlab.pictures.numbers import format_number
from pages.state.announcements import announce
from pages.widgets import layout
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_table
from pages.widgets.scene_controls import kept_expander, show_table


def show_numbers(canvas: LinesCanvas, comparison: ComparedPlanes) -> None:
    """Folded away at first, since the cards have the numbers and a chart is slow to load."""
    views: dict[str, Callable[[ComparedPlanes], None]] = {
        "Distances": show_matrices,
        "Pairs": show_pairs,
        "Edit coefficients": partial(edit_coefficients, canvas),
        "Kernel": show_kernel,
    }
    if not (fold := kept_expander("All the distances", "lines/all")).open:
        return
    with fold:
        for title, tab in layout.tabs("lines", list(views)).items():
            if tab.open:
                with tab:
                    views[title](comparison)


def _names(comparison: ComparedPlanes) -> list[str]:
    """A fit that the user has moved is no longer that method's."""
    marked = comparison.moved if comparison.scene.view == "fits" else {}
    return [f"{name} (moved)" if key in marked else name for key, name in comparison.names.items()]


def _square(names: list[str], matrix: Floats) -> pd.DataFrame:
    return with_columns({"model": names}, pd.DataFrame(matrix, columns=names), {})


def show_matrices(comparison: ComparedPlanes) -> None:
    matrices = {"d_q": comparison.d_q, "dual_euclidean": comparison.dual}
    for column, (kind, matrix) in zip(st.columns(2), matrices.items(), strict=True):
        with column:
            show_matrix(_names(comparison), matrix, kind, settings_in_words(comparison))
    download_points(comparison)


def show_matrix(names: list[str], matrix: Floats, kind: str, caption: str) -> None:
    ink = "white" if st.context.theme.type == "dark" else "black"
    figure = distance_matrix(names, matrix, kind, ink)
    show_chart(figure, key=f"lines/{kind}", height=110 + 38 * len(names), caption=caption)
    download_table(_square(names, matrix), kind, key=f"lines/{kind}/download")


def show_pairs(comparison: ComparedPlanes) -> None:
    names = _names(comparison)
    pairs, shares = disagreements(comparison.d_q, comparison.dual)
    at = tuple(pairs.T)
    table = pd.DataFrame(
        {
            "pair": [f"{names[i]} and {names[j]}" for i, j in pairs],
            "d_Q": comparison.d_q[at],
            "dual-Euclidean": comparison.dual[at],
            "d_Q, of the largest": shares[:, 0],
            "dual, of the largest": shares[:, 1],
        }
    )
    for distance in table.columns[1:3]:
        if table[distance].notna().any():
            pair, value = table.loc[table[distance].idxmax(), ["pair", distance]]
            name = distance.replace("d_Q", "$d_Q$")
            st.markdown(f"Furthest apart under {name}: **{pair}**, at {format_number(value)}.")
    st.caption(
        "The table ranks the pairs by how much the two distances disagree about them, not by how "
        "far apart the fits are. A longer blue bar: the coefficients look alike, but the models "
        "treat these points differently. A longer orange bar: they look different, but do the "
        "same job."
    )
    bars = zip(table.columns[3:], (colours.BLUE, colours.ORANGE), strict=True)
    formats = {
        name: st.column_config.ProgressColumn(
            min_value=0, max_value=1, format="percent", color=colour
        )
        for name, colour in bars
    }
    looks = {"column_config": formats, "height": min(250, 38 + 35 * len(table))}
    show_table(table, table.columns[1:3], "pairs", key="lines/pairs", **looks)


def edit_coefficients(canvas: LinesCanvas, comparison: ComparedPlanes) -> None:
    """A table to type in: slopes and intercept of a regression, normal and offset of a boundary."""
    planes = comparison.hyperplanes
    solved = comparison.is_solved
    values = to_coefficients(planes) if solved else planes
    labels = comparison.labels[:-1] if solved else comparison.labels
    table = with_columns(
        {"model": _names(comparison)},
        pd.DataFrame(values[:, :-1], columns=labels),
        {"intercept": values[:, -1]},
    )
    key = f"lines/coefficients/{hash(planes.tobytes())}/{canvas.placements}"

    def apply() -> None:
        changed = {}
        for row, cells in st.session_state[key]["edited_rows"].items():
            typed = {**table.iloc[int(row)].to_dict(), **cells}
            numbers = np.array([typed[name] or 0 for name in table.columns[1:]], dtype=float)
            plane = from_coefficients(numbers) if solved else numbers
            if plane[:-1].any():
                changed[list(comparison.names)[int(row)]] = plane
            else:
                announce(Message("A boundary needs a nonzero coefficient.", "error"))
        canvas.put(comparison, changed)

    meaning = "the target is predicted as" if solved else "the hyperplane is the zero of"
    st.caption(f"Type in any cell. In each row, {meaning} Σ coefficient × column + intercept.")
    number = st.column_config.NumberColumn(format="%.6g", min_value=-LARGEST, max_value=LARGEST)
    # By position: a column of the user's may have any name.
    formats: dict[Any, Any] = dict.fromkeys(range(2, len(table.columns) + 1), number)
    st.data_editor(
        table,
        key=key,
        on_change=apply,
        hide_index=True,
        disabled=[table.columns[0], *(labels[1:] if comparison.thresholds else ())],
        column_config=formats,
    )
    download_table(table, "coefficients", key="lines/coefficients")


def show_kernel(comparison: ComparedPlanes) -> None:
    bandwidth = typical_distance(comparison.d_q)
    table = _square(_names(comparison), gaussian_kernel(comparison.d_q, bandwidth))
    st.caption(
        f"$\\exp(-d_Q^2/h^2)$, with $h$ = {bandwidth:g}, the median distance. A valid kernel: "
        'in Python, `cloud.kernel(models)` goes straight into `SVC(kernel="precomputed")`.'
    )
    show_table(table, table.columns[1:], "kernel", key="lines/kernel")


def download_points(comparison: ComparedPlanes) -> None:
    if comparison.scene.gaussian:
        return
    cloud, (u, v) = comparison.space.cloud, comparison.converted[[0, comparison.selected]]

    def table() -> pd.DataFrame:
        points, weights = comparison.edited
        terms = cloud.contributions(u, v, comparison.sign, variant=comparison.variant)
        ours = {"weight": 1.0 if weights is None else weights, "term of d_Q squared": terms}
        return with_columns({}, pd.DataFrame(points, columns=comparison.labels), ours)

    label = "Download the points, with each one's contribution"
    download_table(table, "points", key="lines/points", label=label)
