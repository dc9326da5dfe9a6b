"""What makes up a hit's distance."""

import weakref
from functools import partial

import streamlit as st

from ledcore.base.arrays import Matrix
from ledcore.files.images import data_url
from ledcore.model.swaps import swap_table
from ledcore.model.trained import TrainedModel
from ledlab.pictures.flows import TOP, Regions, Swaps
from pages.state.remembering import remembered
from pages.widgets.canvas_host import show_canvas
from pages.widgets.downloads import download_table


def show_explanation(model: TrainedModel, counts_a: Matrix, counts_b: Matrix) -> None:
    swaps = Swaps(model, counts_a, counts_b)
    st.markdown(swaps.summary())
    if swaps.are_equal:
        return
    show_canvas("retrieve/flow", swaps.picture(), key="retrieve/flow")
    st.caption(
        f"Each line swaps one {swaps.bins.noun} for another, and adds one part to the distance. "
        "Thicker lines move more, and greener ones cost less. Point at either end to see its lines."
    )
    with st.container(horizontal=True):
        flows = partial(swap_table, swaps.found, swaps.bins.names, TOP)
        download_table(flows, "flows", key="flows", label="Download the flows")
        label = "Download every difference"
        download_table(swaps.table_by_bin, "differences", key="differences", label=label)


def show_regions(model: TrainedModel, query: bytes, hit: bytes) -> None:
    """Mark where two photos match and differ, if the features can tell."""
    grids = remembered(
        "retrieve/regions",
        (weakref.ref(model), query, hit),
        lambda: model.featuriser.matching_regions(query, hit),
    )
    if grids is not None:
        photos = [data_url(query), data_url(hit)]
        show_canvas("retrieve/regions", Regions(photos, list(grids)), key="retrieve/regions")
