"""Her own run, played from before learning to after."""

from functools import partial

import streamlit as st

from ledcore.model.replay import replay
from ledlab.pictures.replay_picture import replay_picture
from pages.state.study import Study
from pages.widgets.canvas_host import show_canvas
from pages.widgets.jobs import run_job


def show_replay(study: Study) -> None:
    found = run_job(
        "Retracing the run",
        partial(replay, study.model, study.dataset),
        key=study.id,
        shared=study.is_shared,
        on=None if study.is_shared else study.dataset,
    )
    if found is None:
        return
    show_canvas("playback", replay_picture(study.model, found), key="replay", revision=study.id)
    if not found.is_retraced:
        st.caption("There are no steps to show between this model's start and its end.")
