"""The whole chain: its tree, opened one branch at a time, and a sample walk between two bins."""

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.wording import counted
from ledcore.histograms.walks import sample_walk
from ledcore.model.words import BinTree
from ledlab.pictures import literal
from ledlab.pictures.word_charts import approach
from ledlab.pictures.word_views import dendrogram, stops
from pages.state.remembering import remembered
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_table
from pages.words.selection import PickedBins

ZOOM = 4  # how many times more bins "Wider" shows


def show_tree(selection: PickedBins) -> None:
    tree, bins = selection.tree, selection.bins
    node = tree.root if selection.branch is None else selection.branch
    st.markdown(
        f"This branch holds **{tree.sizes[node]:,} of {bins.counted(tree.n_bins)}**. Those "
        "that join further right are more alike. Click a row to open it."
    )
    focus = literal.in_markdown(bins.short[selection.focus])
    moves = {
        "Whole tree": tree.root,
        "Wider": tree.enclosing(node, ZOOM * int(tree.sizes[node])),
        f"Around {focus}": tree.enclosing(selection.focus, 8),
    }
    with st.container(horizontal=True):
        for label, target in moves.items():
            st.button(label, on_click=setattr, args=(selection, "branch", target))
        download_table(lambda: _table(tree, bins.names), "tree", key="tree")
    selection.draw(dendrogram(bins, tree, node), "tree")


def _table(tree: BinTree, names: list[str]) -> pd.DataFrame:
    """One row per node. Bins have a name, and the root has no parent."""
    parents = pd.Series(tree.parents(), dtype="Int64")
    columns = {"name": pd.Series(names), "parent": parents, "height": pd.Series(tree.heights)}
    return pd.DataFrame(columns).reset_index(names="node")


def show_walk(selection: PickedBins, k: int, outgoing: bool) -> None:
    bins, tops = selection.bins, selection.top(selection.rows, k, outgoing)
    options = list(dict.fromkeys(selection.rows + [int(p) for top in tops for p in top.bins]))
    hint = f"Look up more {bins.nouns} at the top of the page to add them here."
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start, goal = (
            st.selectbox(label, options, index, format_func=bins.short.__getitem__, help=hint)
            for label, index in [("From", 0), ("To", min(1, len(options) - 1))]
        )
        selection.walks += st.button("Walk again", icon=":material/casino:")
    if start == goal:
        st.markdown(f"Choose two different {bins.nouns}: this walker is there already.")
        return
    walk = remembered(
        "words/walk",
        (selection.key, start, goal, selection.walks),
        lambda: sample_walk(selection.chain, start, goal, selection.walks),
    )
    outcome = "arrived after" if walk.arrived else "had not arrived when it was stopped after"
    st.markdown(
        f"This walker {outcome} **{counted(walk.steps, 'step')}**. The mean of all such walks, the "
        f"hitting time, is **{walk.expected_steps:,.1f}**."
    )
    selection.draw(stops(bins, walk), "walk")
    show_chart(approach(bins, selection.chain, walk, goal), key="walk_chart", height=260)
    download_table(
        lambda: pd.DataFrame({"step": np.arange(len(walk.bins)), bins.noun: bins.named(walk.bins)}),
        "walk",
        key="walk",
    )
