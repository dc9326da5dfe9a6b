"""What the histogram pages show, and the training under way."""

from collections.abc import Callable

import streamlit as st

from ledcore.base.wording import quoted
from pages.server.job_queue import Job
from pages.state import workspace
from pages.state.model_store import Shown
from pages.state.study import SAMPLES, Study
from pages.widgets import jobs
from pages.widgets.layout import in_view
from pages.widgets.notices import input_errors, notice
from pages.widgets.picker import pick

_UNDER_WAY = "runs under way"
_SAMPLES = {key: f"{key} ({sample.about})" for key, sample in SAMPLES.items()}


def choose_data(prefer: str = "texts") -> Shown:
    """Draw the picker, and return what it names. `prefer` is the sample for a new user."""
    work = workspace.current()
    # Noted before the model is chosen, so that a run that ends in between runs the page again.
    st.session_state[_UNDER_WAY] = [id for id, job in work.runs.items() if not jobs.has_ended(job)]
    id, latest = workspace.shown_id() or prefer, work.latest_models()
    # A dataset's models stand for it.
    own = {key: name for key, name in work.names("dataset", "model").items() if key not in latest}
    id = latest.get(id, id)
    if pick(id, own=own, samples=_SAMPLES, on_pick=workspace.show, on_add=workspace.ask_for_upload):
        st.switch_page("pages/data/page.py")
    with st.container(key="on-show"):
        with input_errors(stop=True), jobs.waiting("Opening the model"):
            shown = work.shown(id)
        if shown.study and shown.study.missing:
            st.text(f"Only the model is here. {shown.study.missing}")
    return shown


def require_study(prefer: str = "texts") -> Study:
    """The model on show, with the picker and any training. Without one, the page ends here."""
    shown = choose_data(prefer)
    is_training = show_training()
    if shown.study is None:
        if not is_training:
            notice(f"{quoted(shown.name)} has no model yet, and this page needs one.")
            if st.button("Go to Train", type="primary", icon=":material/model_training:"):
                st.switch_page("pages/train/page.py")
        st.stop()
    return shown.study


def show_training(details: Callable[[Job], None] | None = None) -> bool:
    """Follow the user's runs, or say why they failed. Returns whether this tab awaits one.

    A failure stays on show in all her tabs until she dismisses it or trains again.
    """
    work, under_way = workspace.current(), st.session_state[_UNDER_WAY]
    awaited = workspace.awaited_run()
    # Always one element, so that the page beneath keeps its state when the bar comes and goes.
    with in_view(awaited if awaited in work.runs else None):
        for id, job in work.runs.items():
            if id in under_way:
                jobs.show_progress(job, key=id, details=details if id == awaited else None)
            elif job.error:
                jobs.show_failure(job)
                st.button("Dismiss", key=f"dismiss/{id}", on_click=work.dismiss_run, args=(id,))
            elif job.cancelled or job.ended.is_set():
                jobs.show_failure(job)
                work.dismiss_run(id)
                if (entry := work.entry(id)) and id != workspace.shown_id():
                    notice(f"{quoted(entry.name)} is trained. Choose it beside the title.")
    return awaited in under_way
