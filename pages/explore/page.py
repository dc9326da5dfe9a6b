"""Explore: what is in my file, what should each item be called, and what is new?"""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import streamlit as st

from ledcore.dataset import Dataset
from ledcore.features.encoders.catalogue import download_notice
from ledcore.features.extraction import chosen_feature
from ledcore.features.registry import CHOSEN_BY
from ledcore.features.settings import DEFAULT_FEATURES, FeatureSettings
from ledcore.model.topics.survey import can_be_encoded, pretrained_advice
from pages.explore import surveying
from pages.explore.board import show_board
from pages.explore.exploration import Exploration
from pages.state import workspace
from pages.state.controls import Choice
from pages.state.remembering import remembered
from pages.widgets.jobs import run_job
from pages.widgets.layout import heading, show_code
from pages.widgets.notices import input_errors
from pages.widgets.studies import choose_data, show_training


def choose_features(dataset: Dataset, trained: FeatureSettings, of: str) -> FeatureSettings:
    """Those of her model, with one switch between them and a pretrained encoder."""
    if not can_be_encoded(dataset):
        return trained
    was_encoded = "encoder" in chosen_feature(dataset, trained).options
    plain = DEFAULT_FEATURES if was_encoded else trained
    switched: dict[str, Any] = {CHOSEN_BY[dataset.kind]: "pretrained"}
    encoded = trained if was_encoded else FeatureSettings(**switched)
    wanted = Choice("explore/pretrained", was_encoded, of=of)
    st.toggle("Use a pretrained model", width="content", **wanted.bound())
    if not wanted.value:
        ask = partial(download_notice, dataset.kind, encoded.encoder)
        download = remembered("explore/download", (dataset.kind, encoded.encoder), ask)
        advice = remembered(
            "explore/advice", (dataset, plain), lambda: pretrained_advice(dataset, plain)
        )
        with st.container(key="small-print", width="content"):
            st.text(" ".join(filter(None, [advice, download])))
    return encoded if wanted.value else plain


def offer_download(work: Exploration) -> None:
    icon = ":material/download:"
    with (menu := st.popover("Download", icon=icon, key="explore/download", on_change="rerun")):
        if menu.open:
            st.caption("Your own file, with the topics, your labels and the suggestions.")
            added = work.added_columns()
            work.decisions.show_download("explored", "Your file", added=added, ending="explored")


def code(work: Exploration) -> str:
    usual = asdict(DEFAULT_FEATURES)
    chosen = ", ".join(f"{k}={v!r}" for k, v in asdict(work.features).items() if v != usual[k])
    features = f"features=ledcore.FeatureSettings({chosen}), " if chosen else ""
    return (
        f"{work.shown.code()}model = ledcore.train(\n"
        f"    dataset, {features}hold_out=0, use_labels=False, equal_depth=False\n)\n"
        f"print(model.topics({work.count.value}))  # before any renaming, merging or splitting\n"
        "labeller = ledcore.Labeller(model)\nprint(labeller.ask(5))"
    )


heading(
    "Explore",
    "See your file’s topics, label it with a few answers, and compare it with the next.",
)
shown = choose_data(prefer="texts")
show_training()
bar = st.container(horizontal=True, vertical_alignment="center")
with input_errors(stop=True):
    dataset = shown.dataset()
    with bar:
        features = choose_features(dataset, shown.settings.features, shown.dataset_id)
    store, is_encoded = workspace.current(), "encoder" in chosen_feature(dataset, features).options
    vectors = store.vectors_file(store.source_of(shown)) if is_encoded else ""

is_shared = bool(shown.sample) and features == DEFAULT_FEATURES
result = run_job(
    "Finding topics",
    partial(surveying.survey, dataset, features, vectors),
    key=(shown.dataset_id, shown.entry and shown.entry.stamp("reading"), features),
    shared=is_shared,
    on=None if is_shared else dataset,
)
if result is not None:
    work = Exploration(shown, dataset, features, *result)
    with bar, st.container(horizontal=True, horizontal_alignment="right", width="stretch"):
        offer_download(replace(work))
    show_board(work, vectors)
    with st.expander("How it works"):
        st.markdown(
            "Each item is joined to its nearest, and a walk $T$ follows those links. Items whose "
            "walks end in the same places form a topic. Your answers $Y$ spread along the same "
            "walk, and fade with distance. Neither changes the map."
        )
        st.latex(
            r"Z \leftarrow 0.3\,X + 0.7\,T Z, \qquad "
            r"\text{scores}(z) = k(z, Z_Y)\,\bigl(k(Z_Y, Z_Y) + \lambda I\bigr)^{-1} Y"
        )
    show_code(code(work))
