"""The items on a map of their distances, and the distance matrix to take away."""

import io
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.arrays import Labels
from ledcore.base.wording import counted
from ledcore.model.distances.known_methods import METHODS
from ledcore.model.ordination import principal_coordinates, write_distances
from ledcore.model.trained import MAX_MATRIX_ITEMS
from ledlab.pictures.ordination_chart import ordination_chart
from pages.state.controls import Choice
from pages.state.study import Study
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_table
from pages.widgets.jobs import run_job
from pages.widgets.notices import notice

QUICK_ITEMS = 500


def show_map(study: Study) -> None:
    model, columns = study.model, _columns(study)
    distance = Choice("train/map distance", "led", of=study.id, among=model.methods)
    colour = Choice("train/map colour", next(iter(columns)), of=study.id, among=columns)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = model.names.__getitem__
        st.selectbox("Distance", model.methods, format_func=names, width=220, **distance.bound())
        st.selectbox("Colour by", list(columns), width=200, **colour.bound())
        held_out_only = bool(model.held_out.sum() >= 3) and not st.toggle(
            "Include the training items",
            help="A learned distance separates its own training items even if labels mean nothing.",
            **Choice("train/map all", False, of=study.id).bound(),
        )
    method, column = distance.value, colour.value
    found = run_job(
        "Placing the items",
        partial(principal_coordinates, model, method, held_out_only),
        key=(study.id, method, held_out_only),
        shared=study.is_shared,
        quick=len(model.ids) <= QUICK_ITEMS and not METHODS[method].fit,
    )
    if found is None:
        return
    ids = [model.ids[row] for row in found.rows]
    show_chart(
        ordination_chart(found, ids, columns[column][found.rows]), key="train/map", height=360
    )
    items = counted(found.n_items, "held-out item" if held_out_only else "item")
    if len(ids) < found.n_items:
        items = f"a random {len(ids):,} of {items}"
    st.caption(f"Principal coordinates of {items}: the flat map that best keeps their distances.")
    if found.warning:
        notice(found.warning, "warning")

    def matrix() -> io.BytesIO:
        write_distances(model, file := io.BytesIO(), method, held_out_only)
        return file

    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Distance matrix",
            matrix,
            f"distances-{method}.tsv",
            "text/tab-separated-values",
            on_click="ignore",
            icon=":material/download:",
            help=f"Of the items chosen above, up to {MAX_MATRIX_ITEMS:,}. R and QIIME 2 read it.",
            disabled=found.n_items > MAX_MATRIX_ITEMS,
        )
        table: dict[str, object] = {name: values[found.rows] for name, values in columns.items()}
        table |= {"id": ids, "PCo1": found.coordinates[:, 0], "PCo2": found.coordinates[:, 1]}
        frame = pd.DataFrame(table, columns=list(dict.fromkeys(["id", "PCo1", "PCo2", *table])))
        download_table(frame, "coordinates", key="train/coordinates", label="Coordinates")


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
