"""The way in: a file that is dropped on Home, or that `ledlab open` started the app on."""

import json
import os
from pathlib import Path, PurePath
from typing import Any

import streamlit as st

from ledcore.base import limits
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.wording import listed, quoted
from ledcore.files.sources import Upload, is_folder, open_file, source_name
from pages.home.your_work import USES, open_as
from pages.server import visitors, warmup
from pages.state import parsed, workspace
from pages.state.announcements import announce
from pages.state.store import Entry, Kind
from pages.state.study import FILE_OPTIONS
from pages.widgets.jobs import waiting
from pages.widgets.kept import upload_box
from pages.widgets.notices import input_errors

_TAKEN = "home/taken"  # the entry of the last file, and what that may be
_MOST_COMPANIONS = 4  # a table with its labels, its bins' names and a tree


def take_files() -> None:
    """Draw the box for a file of any kind, and go to the page that suits the one that came."""
    upload_box(
        "**Drop your file here:** texts, photos, counts or vectors; a table of points; tracks; "
        "or a saved model",
        key="drop",
        on_upload=_take,
        accept_multiple_files=True,
    )
    if visitors.current().is_owner and (request := os.environ.pop("LEDLAB_OPEN", None)):
        with input_errors(), waiting("Opening your file"):
            _take_named(**json.loads(request))
    id, kinds = st.session_state.get(_TAKEN, ("", []))
    if (entry := workspace.current().entry(id)) is None:
        return
    kind = kinds[0] if len(kinds) == 1 else _ask(entry, kinds)
    if kind:
        del st.session_state[_TAKEN]
        with input_errors():
            open_as(entry, kind)


def _ask(entry: Entry, kinds: list[Kind]) -> Kind | None:
    with st.container(border=True, key="question"):
        st.text(f"{quoted(entry.name)} can be used in several ways. What does it hold?")
        with st.container(horizontal=True):
            pressed = [kind for kind in kinds if st.button(USES[kind], key=f"holds/{kind}")]
    return pressed[0] if pressed else None


def _take(files: list[Upload]) -> None:
    warmup.import_libraries()
    from ledcore.files.tables.reading import SUFFIXES  # Home itself must not wait for NumPy
    from pages.home.kinds import kinds_of

    work, largest = workspace.current(), max(files, key=lambda file: len(file.data))
    kinds = kinds_of(largest)
    is_table = PurePath(largest.name).suffix.lower() in {*SUFFIXES} - {".txt", ".zip"}
    stands_alone = kinds == ["model"] or (is_table and len(files) <= _MOST_COMPANIONS)
    if len(files) > 1 and (kinds[0] == "tracks" or not stands_alone):
        kinds = ["tracks" if kinds[0] == "tracks" else "dataset"]
        entry = work.add(kinds[0], files)
    elif kinds == ["model"]:
        entry = work.add_model(largest)
    else:
        known = work.find(largest)  # then she has said what it is
        entry = work.add(known.kind if known else kinds[0], largest)
        kinds = [entry.kind] if known and entry.holds_work() else kinds
    if not entry.manifest.is_folder and len(files) > 1:
        others = listed([file.name for file in files if file is not largest])
        text = f"Only {quoted(largest.name)} was taken, not {others}. Add second files on Data."
        announce(Message(text, "warning"))
    st.session_state[_TAKEN] = entry.id, kinds


def _take_named(path: str, reading: dict[str, Any]) -> None:
    files = _uploads(path)
    if isinstance(files, Upload) and not reading:
        _take([files])
        return
    entry = workspace.current().add("dataset", files)
    if reading:
        further = {name: _uploads(reading[name]) for name in FILE_OPTIONS if name in reading}
        entry.write(parsed.READING, reading | further)
    st.session_state[_TAKEN] = entry.id, ["dataset"]


def _uploads(path: str) -> Upload | list[Upload]:
    """A file or a folder, as a browser would have sent it."""
    name = source_name(path)
    if not is_folder(path):
        with open_file(path) as file:
            limits.check_limit(name, Path(path).stat().st_size, limits.MAX_FILE_BYTES, "bytes")
            return Upload(name, file.read())
    warmup.import_libraries()
    from ledcore.files.folders import open_folder

    with open_folder(path) as members:
        if not members:
            raise InputError(f"{name} holds no files.")
        size = sum(member.size for member in members)
        limits.check_limit(name, size, limits.MAX_UNPACKED_BYTES, "bytes")
        return [Upload(f"{name}/{member.path}", member.read()) for member in members]
