"""Long work as a page shows it: a place in the queue, a progress bar and Cancel."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import streamlit as st

from ledcore.base.progress import Monitor, Step
from pages.server import visitors
from pages.server.job_queue import QUEUE, Job
from pages.state import workspace
from pages.state.heavy import with_room
from pages.state.store import Files
from pages.widgets.notices import notice

if TYPE_CHECKING:
    from ledcore import Dataset

Result = TypeVar("Result")

POLL_SECONDS = 0.7
QUICK_SECONDS = 0.4  # work that ends this soon shows no progress bar
KEPT_RESULTS = 2  # of each name, so that two tabs do not undo each other's work

_shared: list[Job] = []


def run_job(
    name: str,
    work: Callable[[Monitor], Result],
    *,
    key: object,
    shared: bool = False,
    quick: bool = False,
    on: "Dataset | Files | None" = None,
) -> Result | None:
    """The result of `work(monitor)`; until there is one, its progress is drawn and None returned.

    `work` runs once for each `key`, on another thread, so it must not call Streamlit. A user keeps
    her results across pages and reloads. With `shared`, all users get one result for each `key`,
    for good: that is for samples, and only for a handful of keys. The page waits for `quick` work,
    which never queues behind others' training, and whose InputError is raised. `on` is what the
    work needs memory for: see `with_room`.
    """
    work = with_room(name, work, on)
    if quick:
        cache = workspace.current().cache
        with waiting(name) as monitor:
            return cache.get(name, key, lambda: work(monitor), keep=KEPT_RESULTS)
    jobs = _shared if shared else visitors.current().jobs
    with visitors.LOCK:
        named = [job for job in jobs if job.name == name]
        if (job := next((job for job in named if job.key == key), None)) is None:
            # This tab no longer waits for its last job of the name, though another tab may.
            stale = [job for job in named if job.ended.is_set()][: 1 - KEPT_RESULTS]
            last = st.session_state.get(f"job/{name}")
            stale += [job for job in named if not job.ended.is_set() and job.key == last]
            for old in () if shared else set(stale):
                QUEUE.cancel(old)
                jobs.remove(old)
            jobs.append(job := QUEUE.submit(name, work, key=key, at_once=shared))
    st.session_state[f"job/{name}"] = key
    if not has_ended(job):
        show_progress(job, can_cancel=not shared)
        return None
    if job.error or job.cancelled:
        show_failure(job)
        if st.button("Start again", key=f"again/{name}"):
            with visitors.LOCK:
                jobs[:] = [other for other in jobs if other is not job]
            st.rerun()
        return None
    return job.result


@contextmanager
def waiting(name: str) -> Iterator[Monitor]:
    """For work that the page cannot go on without. Once it takes a while, it is shown."""
    bar, due = st.empty(), time.monotonic() + QUICK_SECONDS

    def monitor(step: Step) -> None:
        if time.monotonic() > due:
            bar.progress(min(max(step.fraction, 0.0), 1.0), step.stage)

    try:
        with st.spinner(f"{name}…"):
            yield monitor
    finally:
        if time.monotonic() > due:
            bar.empty()


def has_ended(job: Job) -> bool:
    """Give `job` a moment to end. A run with no browser, where nothing would poll, waits it out.

    For its user a cancelled job has ended, though its thread runs on to the next report.
    """
    return job.cancelled or job.ended.wait(QUICK_SECONDS if visitors.has_browser() else None)


@st.fragment(run_every=POLL_SECONDS)
def show_progress(
    job: Job,
    *,
    key: str = "",
    can_cancel: bool = True,
    details: Callable[[Job], None] | None = None,
) -> None:
    """Follow `job`, and run the page again when it ends. `details` draws more beneath the bar."""
    if job.cancelled or job.ended.is_set():
        st.rerun()
    with st.container(border=True, key=f"job-{job.name}{key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(min(max(job.step.fraction, 0.0), 1.0), _status(job))
            if can_cancel:
                st.button(
                    "Cancel", key=f"cancel/{job.name}{key}", on_click=QUEUE.cancel, args=(job,)
                )
        if details:
            details(job)


def show_failure(job: Job) -> None:
    """Say why a job that has ended has no result, if it has none."""
    if job.error:
        notice(job.error, "error")
    elif job.cancelled:
        notice(f"{job.name} was cancelled. Nothing has changed.")


def _status(job: Job) -> str:
    if place := QUEUE.place(job):
        return f"**{job.name}** · waiting for other jobs: number {place} in the queue"
    return f"**{job.name}** · {job.step.stage}"
