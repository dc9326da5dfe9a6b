"""A link to every scene of the two lessons."""

import itertools
from collections.abc import Sequence

import streamlit as st
from msgspec import Struct

from ledlab.pictures.ensembles.ensemble_scene import EnsembleScene
from ledlab.pictures.lessons.lesson_scenes import histogram_scenes, model_scenes
from ledlab.pictures.lines.ready_scenes import MODELS
from ledlab.pictures.offline import OfflineScene
from ledlab.pictures.trajectories.track_scene import PORTS, TrackScene
from pages.state.remembering import remembered
from pages.state.scene import encode
from pages.widgets.offline_button import download_offline


class _View(Struct):
    """A scene with nothing set but its view."""

    view: str


FURTHER: dict[str, tuple[str, Struct | None]] = {
    "Words": ("words", None),
    **{title: ("lines", scene) for title, scene in MODELS.items()},
    "Ensembles": ("ensembles", EnsembleScene()),
    "A sample": ("sampling", _View("sample")),
    "Error against size": ("sampling", _View("error")),
    "Point by point": ("sampling", _View("online")),
    "Fit on a sample": ("sampling", _View("coreset")),
    "One landmark": ("trajectories", TrackScene(landmarks=(PORTS["New Orleans"],))),
    "Direction": ("trajectories", TrackScene(form="directed")),
}


def _lessons() -> dict[str, Sequence[tuple[Struct, OfflineScene]]]:
    return {
        "How far apart are two histograms?": histogram_scenes(),
        "How different are two models?": model_scenes(),
    }


def show_scene_list() -> None:
    lessons = remembered("lessons", None, _lessons, scope="server")
    every_scene = [offline for scenes in lessons.values() for _, offline in scenes]
    download_offline("Lessons", every_scene, label="Save all the scenes for offline use")
    numbers = itertools.count(1)  # as in the file
    for question, scenes in lessons.items():
        st.subheader(question, anchor=False)
        with st.grid(3, min_column_width=280, border=True):
            for scene, offline in scenes:
                with st.container(gap="xsmall"):
                    _link(f"{next(numbers)}. {offline.title}", offline.canvas, scene)
                    st.markdown(offline.lesson)
    st.subheader("Further scenes, which need the app", anchor=False)
    with st.container(horizontal=True):
        for title, target in FURTHER.items():
            _link(title, *target)


def _link(title: str, folder: str, scene: Struct | None) -> None:
    query = {"scene": encode(scene)} if scene else None
    st.page_link(f"pages/{folder}/page.py", label=f":primary[**{title}**]", query_params=query)
