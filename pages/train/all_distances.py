"""The distance matrix to take away, and for a table of counts its ordination."""

import io
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.arrays import Labels
from ledcore.base.wording import counted
from ledcore.model.distances.known_methods import METHODS
from ledcore.model.ordination import (
    compared_rows,
    has_enough_held_out,
    leak_warning,
    principal_coordinates,
    write_distances,
)
from ledcore.model.trained import MAX_MATRIX_ITEMS
from ledlab.pictures.ordination_chart import ordination_chart
from pages.state.controls import Choice
from pages.state.study import Study
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_file, download_table
from pages.widgets.jobs import run_job
from pages.widgets.notices import notice

QUICK_ITEMS = 500


def show_distances(study: Study) -> None:
    model, columns = study.model, _columns(study)
    is_table = model.kind == "histograms"
    distance = Choice("train/map distance", "led", of=study.id, among=model.methods)
    colour = Choice("train/map colour", next(iter(columns)), of=study.id, among=columns)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = model.names.__getitem__
        st.selectbox("Distance", model.methods, format_func=names, width=220, **distance.bound())
        if is_table:
            st.selectbox("Colour by", list(columns), width=200, **colour.bound())
        held_out_only = has_enough_held_out(model) and not st.toggle(
            "Include the training items",
            help="A learned distance separates its own training items even if labels mean nothing.",
            **Choice("train/map all", False, of=study.id).bound(),
        )
    method, rows = distance.value, compared_rows(model, held_out_only)
    placed = (
        _show_ordination(study, method, held_out_only, columns, colour.value) if is_table else None
    )
    if warning := leak_warning(model, method, rows):
        notice(warning, "warning")

    def matrix() -> io.BytesIO:
        write_distances(model, file := io.BytesIO(), method, held_out_only)
        return file

    with st.container(horizontal=True, vertical_alignment="center"):
        download_file(
            f"Distance matrix of {counted(len(rows), 'item')}",
            matrix,
            f"distances-{method}.tsv",
            mime="text/tab-separated-values",
            help=f"Up to {MAX_MATRIX_ITEMS:,} items. R and QIIME 2 read it.",
            disabled=len(rows) > MAX_MATRIX_ITEMS,
        )
        if placed is not None:
            download_table(placed, "coordinates", key="train/coordinates", label="Coordinates")
        st.page_link(
            "pages/explore/page.py", label="See the items on the map", icon=":material/map:"
        )


def _show_ordination(
    study: Study, method: str, held_out_only: bool, columns: dict[str, Labels], colour: str
) -> pd.DataFrame | None:
    """Returns the coordinates, once there are some."""
    model = study.model
    found = run_job(
        "Placing the items",
        partial(principal_coordinates, model, method, held_out_only),
        key=(study.id, method, held_out_only),
        shared=study.is_shared,
        quick=len(model.ids) <= QUICK_ITEMS and not METHODS[method].fit,
    )
    if found is None:
        return None
    ids = [model.ids[row] for row in found.rows]
    show_chart(
        ordination_chart(found, ids, columns[colour][found.rows]), key="train/map", height=360
    )
    items = counted(found.n_items, "held-out item" if held_out_only else "item")
    if len(ids) < found.n_items:
        items = f"a random {len(ids):,} of {items}"
    st.caption(f"Principal coordinates of {items}: the flat map that best keeps their distances.")
    table: dict[str, object] = {name: values[found.rows] for name, values in columns.items()}
    table |= {"id": ids, "PCo1": found.coordinates[:, 0], "PCo2": found.coordinates[:, 1]}
    return pd.DataFrame(table, columns=list(dict.fromkeys(["id", "PCo1", "PCo2", *table])))


def _columns(study: Study) -> dict[str, Labels]:
    """All that is known of each item, as text."""
    model, schema = study.model, (study.as_read or study.model).schema
    label, group = schema.label_column or "label", schema.group_column or "group"
    known = {label: model.labels, group: model.groups, **model.columns}
    columns = {
        name: np.array(values, object)
        for name, values in known.items()
        if values is not None and any(values)
    }
    return columns | {"held out": np.where(model.held_out, "held out", "trained on").astype(object)}
