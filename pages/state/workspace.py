"""The user's work, and what this tab has chosen of it.

Each tab has its own choices. They are kept too, so a new or reloaded tab starts from the last.
"""

from functools import partial
from typing import Any

import streamlit as st

from ledcore.base.errors import InputError
from ledcore.base.wording import quoted
from pages.server import visitors
from pages.server.folder import ENTRY_ID
from pages.state.announcements import announce
from pages.state.model_store import ModelStore
from pages.state.remembering import remembered
from pages.state.store import CHOICES, Entry, Kind
from pages.state.study import SAMPLES, Study

_SHOWN = "model"  # the choice of the histogram pages, which may also be a dataset or a sample
_AWAITED = "next model"  # the run whose model this tab will show
_UPLOADING = "wants upload"


def current() -> ModelStore:
    def make() -> ModelStore:
        return ModelStore(visitors.current(), on_run=partial(note, _AWAITED))

    return remembered("workspace", None, make, scope="browser")


def noted(name: str, of: str = "") -> Any:
    """This tab's choice about the entry or sample `of`, or None. Pages use `Choice`."""
    if (key := f"{CHOICES}{of}") not in st.session_state:
        holder = current().entry(of) or current()
        st.session_state[key] = holder.read(CHOICES, dict[str, Any])
    return st.session_state[key].get(f"{name}/{of}" if of else name)


def note(name: str, value: object, of: str = "") -> None:
    """Record a choice. It is kept in the entry `of`, and so deleted with it."""
    if noted(name, of) is not None or value is not None:
        change = {f"{name}/{of}" if of else name: value}
        st.session_state[f"{CHOICES}{of}"] |= change
        if holder := current().owner(of) or (None if ENTRY_ID.fullmatch(of) else current()):
            holder.update(CHOICES, dict[str, Any], lambda kept: kept | change)


def chosen(kind: Kind) -> Entry | None:
    """The points or tracks that this tab works on, or None for a sample."""
    id = noted(kind)
    if (entry := current().entry(id)) is not None and entry.kind == kind:
        return entry
    if id:
        current().warn(f"The {kind} that you had open can no longer be found. This is a sample.")
        note(kind, None)
    return None


def choose(kind: Kind, entry: Entry | None) -> None:
    if kind in ("points", "tracks"):
        note(kind, entry and entry.id)
    else:
        show(entry.id if entry else "")


def show(id: str) -> None:
    """Put a dataset, model or sample on the histogram pages. No earlier run will take its place."""
    note(_SHOWN, id)
    note(_AWAITED, None)
    st.session_state[_UPLOADING] = False


def shown_id() -> str:
    """What `show` was last given, or the model that this tab has trained since; else ""."""
    work = current()
    if work.entry(awaited := awaited_run()):
        note(_SHOWN, awaited)
        note(_AWAITED, None)
    id = noted(_SHOWN) or ""
    if id and id not in SAMPLES and id not in work.names("dataset", "model"):
        id = _in_place_of_lost()
        instead = quoted(work.names("dataset", "model")[id]) if id else "A sample"
        work.warn(f"What you had open can no longer be found. {instead} is shown instead.")
        note(_SHOWN, id)
    return id


def awaited_run() -> str:
    """The id of the run that this tab started, or "" if it has shown something else since."""
    return noted(_AWAITED) or ""


def ask_for_upload() -> None:
    st.session_state[_UPLOADING] = True


def wants_upload() -> bool:
    """Whether the user has asked to add a dataset, and has not chosen anything since."""
    return st.session_state.get(_UPLOADING, False)


def delete(entry: Entry) -> None:
    """Other tabs that have `entry` open will say that it has gone."""
    try:
        current().delete(entry)
    except InputError as error:
        announce(error.message)
        return
    st.session_state.pop(f"{CHOICES}{entry.id}", None)
    if entry.kind != "sample" and noted(_SHOWN) == entry.id:
        note(_SHOWN, _in_place_of_lost(entry.manifest.dataset))
    elif entry.kind in ("points", "tracks") and noted(entry.kind) == entry.id:
        note(entry.kind, None)


def _in_place_of_lost(its_dataset: str = "") -> str:
    """A deleted model's dataset, or else the user's latest work: hers comes before a sample."""
    own = current().names("dataset", "model")
    return its_dataset if its_dataset in own else next(iter(own), "")


def open_in_retrieve(study: Study, row: int) -> None:
    """Go to Retrieve, with its choices set so that this item of `study` is the query."""
    note(_SHOWN, study.id)
    note("retrieve/tab", "search")
    note("retrieve/mode", "pick", study.id)
    note("retrieve/row", int(row), study.id)
    st.switch_page("pages/retrieve/page.py")
