"""Choosing a pretrained encoder, and saying when one would help."""

from collections import Counter
from collections.abc import Callable
from statistics import median

import streamlit as st

from ledcore.base.errors import InputError
from ledcore.dataset import UNLABELLED, Dataset
from ledcore.features.encoders import catalogue, model_hub
from ledcore.features.extraction import chosen_feature
from ledcore.features.pretrained import language_warning
from ledcore.features.registry import FEATURES
from ledcore.features.settings import FeatureSettings
from ledcore.features.vocabulary import share_few_words
from pages.state.controls import bind
from pages.state.remembering import remembered
from pages.widgets.notices import notice

ANOTHER = "Another model, or a folder"
SMALL_CLASS = 30  # items


def encoder_controls(
    dataset: Dataset, encoder: str | None, record: Callable[[str | None], None]
) -> str | None:
    """The choice of encoder, and what it would download. Returns an obstacle to training, if any.

    `encoder` is None for the default, and "" while another has yet to be named.
    """
    kind, known = dataset.kind, catalogue.KNOWN[dataset.kind]
    names = catalogue.offered(kind)
    if not names:
        return "The host of this server offers no encoder. Choose other features."
    choices = names if catalogue.is_host_only() else [*names, ANOTHER]
    shown = names[0] if encoder is None else encoder if encoder in names else choices[-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Encoder",
            choices,
            format_func=lambda name: known[name].title if name in known else name,
            width=300,
            help="The pretrained model that turns each item into a vector, on this computer.",
            **bind("train/encoder", shown, lambda name: record("" if name == ANOTHER else name)),
        )
        if shown == ANOTHER:
            st.text_input(
                "Its name on the Hugging Face hub, or its folder",
                placeholder="owner/model",
                width=420,
                **bind("train/encoder/name", encoder, lambda name: record(name.strip())),
            )
    if encoder == "" and shown == ANOTHER:
        return "Name the encoder to train with it."
    try:
        name = catalogue.permitted(kind, encoder)
        if model_hub.on_disk(kind, name):
            st.caption("This encoder is on this computer. Nothing is downloaded or sent anywhere.")
        else:
            ask = lambda: catalogue.download_notice(kind, name)  # noqa: E731
            notice(f"{remembered('train/download', (kind, name), ask)} Train starts the download.")
    except InputError as error:
        notice(error.message, "error")
        return "Choose another encoder, or other features."
    if dataset.texts and (warning := language_warning(dataset.texts, name)):
        notice(warning, "warning")
    return None


def recommendation(dataset: Dataset, settings: FeatureSettings) -> str | None:
    """Why the pretrained feature would suit this dataset better than these settings, or None."""
    pretrained = FEATURES[dataset.kind].get("pretrained")
    if pretrained is None or dataset.vectors is not None or not catalogue.offered(dataset.kind):
        return None
    if chosen_feature(dataset, settings) is pretrained:
        return None
    choose = f"choose “{pretrained.title}” under Features."
    if dataset.kind == "photos":
        return f"These features match colours and textures. To match what a photo shows, {choose}"
    if share_few_words(dataset.texts or []):
        return (
            f"Short texts share few words, even when they say the same. To match meanings, {choose}"
        )
    sizes = Counter(dataset.labels[dataset.labels != UNLABELLED]).values()
    if sizes and median(sizes) < SMALL_CLASS:
        return f"Small classes teach little about words. To match meanings, {choose}"
    return None
