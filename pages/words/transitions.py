"""The chain's transitions: the paper's word table, one bin's neighbourhood, and a heat map."""

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.arrays import Floats, Ints
from ledlab.pictures.word_charts import heat_map
from ledlab.pictures.word_views import NEIGHBOURS, neighbourhood, word_table
from pages.state.remembering import remembered
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_table
from pages.words.selection import PickedBins

SIZES = (40, 100, 250)  # of the heat map


def show_word_table(selection: PickedBins, k: int, outgoing: bool) -> None:
    bins, tops = selection.bins, selection.top(selection.rows, k, outgoing)
    by_row = dict(zip(selection.rows, tops, strict=True))
    selection.draw(word_table(bins, by_row, selection.focus, outgoing), "table")
    columns = ["from", "to"] if outgoing else ["to", "from"]
    steps = [
        (bins.names[q], bins.names[p], value)
        for q, top in by_row.items()
        for p, value in zip(top.bins, top.values, strict=True)
    ]
    table = pd.DataFrame(steps, columns=[*columns, "probability"])
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        download_table(table, "word_table", key="word_table")
        st.button("Reset", icon=":material/restart_alt:", on_click=selection.reset)


def show_neighbourhood(selection: PickedBins, outgoing: bool) -> None:
    (top,) = selection.top([selection.focus], NEIGHBOURS, outgoing)
    if not top.bins.size:
        st.caption(f"Training set no other {selection.bins.noun} nearer to this one than the rest.")
        return
    view = neighbourhood(selection.bins, selection.chain, selection.focus, top, outgoing)
    selection.draw(view, "neighbourhood")
    st.caption(
        f"Thicker arrows are likelier steps. A grey line joins each {selection.bins.noun} to "
        "the one here that it most often turns into. Click any to move there."
    )


def show_heat_map(selection: PickedBins, k: int, outgoing: bool) -> None:
    n_bins, nouns = selection.chain.n_bins, selection.bins.nouns
    options = {0: f"The table's {nouns}"} | {
        min(size, n_bins): f"Heaviest {size}" if size < n_bins else f"All {n_bins}"
        for size in SIZES
    }
    size = st.segmented_control(
        "Show",
        list(options),
        default=0,
        format_func=options.__getitem__,
        required=True,
        key=f"heat-{selection.key}",
        label_visibility="collapsed",
    )
    if size:
        chosen = selection.tree.heaviest(selection.tree.root, size)
    else:
        tops = selection.top(selection.rows, k, outgoing)
        chosen = np.unique(np.concatenate([selection.rows, *(top.bins for top in tops)]))
    chosen = selection.tree.in_order(chosen)
    block = _block(selection, chosen)
    st.markdown(f"Each bright square on the diagonal is a group of interchangeable {nouns}.")
    show_chart(heat_map(block, chosen, selection.bins), key="heat_map", height=720)
    names = selection.bins.named(chosen)
    download_table(lambda: _table(block, names), "transitions", key="transitions")


def _block(selection: PickedBins, bins: Ints) -> Floats:
    inputs = selection.key, bins.tolist()
    return remembered("words/block", inputs, lambda: selection.chain.block(bins), keep=3)


def _table(block: Floats, names: list[str]) -> pd.DataFrame:
    pairs = {"from": np.repeat(names, len(names)), "to": np.tile(names, len(names))}
    return pd.DataFrame({**pairs, "probability": block.ravel()})
