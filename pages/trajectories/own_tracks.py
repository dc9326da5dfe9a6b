"""The user's own tracks: her files, and the guesses open to correction."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
import streamlit as st

from ledcore.base.errors import InputError
from ledcore.base.messages import as_message
from ledcore.base.wording import listed
from ledcore.files.sources import Upload
from ledcore.files.tables.table import Table, table_options
from ledcore.files.tracks.gpx import is_gpx
from ledcore.files.tracks.track_files import (
    ParsedFile,
    parsed_files,
    read_tracks,
    track_files,
    tracks_in,
)
from ledcore.files.tracks.track_roles import TrackRoles, guess_track_roles
from ledlab.pictures.trajectories.shown_tracks import ShownTracks, storms
from ledlab.pictures.trajectories.track_scene import TrackScene
from pages.state import workspace
from pages.state.scene import SceneLink
from pages.state.store import Entry, Files
from pages.widgets.kept import kept_caption, small_print, upload_box
from pages.widgets.notices import notice
from pages.widgets.picker import pick
from pages.widgets.scene_controls import kept_expander
from pages.widgets.uploads import Reading, kept_reading, layout_controls, preview, show_findings
from pages.widgets.uploads.questions import ask_about_cells

_FORMATS = (
    "GPX, GeoJSON, .plt, or a table with a track's id, an order or time, and x and y or longitude "
    "and latitude. In a ZIP, folder names are the labels."
)


@dataclass
class TrackLink(SceneLink[TrackScene]):
    KIND = "tracks"

    def latest(self, own: str, family: str = "") -> TrackScene | None:
        scene, entry = super().latest(own), self._entry(own)
        if scene is None and entry and (fields := entry.read("OwnTrackScene", dict[str, Any])):
            with suppress(ValueError):
                return msgspec.convert(fields | {"entry": own}, TrackScene)  # as kept work 1 has it
        return scene

    def follow(self) -> None:
        super().follow()
        if st.query_params.pop("tracks", None) and not self.scene.own:  # as links 1 say it
            self.warning = "This link was made over tracks that it does not carry."


def pick_tracks(link: TrackLink) -> ShownTracks:
    """Draw the picker. Stop the page if there are no tracks to show."""
    own, entry = workspace.current().names("tracks"), link.entry
    pick(
        "" if link.adding else link.scene.own or "storms",
        own=own,
        samples={"storms": "Atlantic storms"},
        on_pick=lambda id: link.show_entry(id if id in own else ""),
        on_add=partial(setattr, link, "adding", True),
    )
    if link.adding:

        def add(files: list[Upload]) -> None:
            given = files[0] if len(files) == 1 else files
            link.show_entry(workspace.current().add("tracks", given).id)

        label = "Files of tracks, or a ZIP of them"
        upload_box(label, key="tracks/new", on_upload=add, accept_multiple_files=True)
        st.caption(_FORMATS)
        kept_caption()
        st.button("Cancel", on_click=setattr, args=(link, "adding", False))
        st.stop()
    source = _read(entry) if entry else storms()
    if source is None:
        assert entry is not None
        about_tracks(entry, None)
        st.stop()
    if not link.scene.query:
        link.revision += 1
        link.update(query=source.start.query, landmarks=source.start.landmarks)
    return source


def about_tracks(entry: Entry, source: ShownTracks | None) -> None:
    if source is not None:
        show_findings(source.tracks, "tracks/findings")
    reading = kept_reading(entry)
    encoding = reading.corrections.get("encoding")  # of the names in a ZIP
    files = reading.stage("files", encoding, lambda: [*_in_order(entry)]) or []
    title = "Your files, and how the tracks are read"
    fold: Any = kept_expander(title, "tracks/fold") if source else st.container()
    with fold:
        small_print(f"{listed(files, 20)}. A link to this page leaves them out.")
        if len(files) > 1:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                name = st.selectbox("File", files, width=300)
                st.button("Remove this file", on_click=_remove, args=(entry, name))
        label, join = "Add files to these tracks", partial(_join, entry)
        upload_box(label, key="tracks/files", on_upload=join, accept_multiple_files=True)
        if source is None or fold.open:
            _corrections(entry, source.tracks.notes if source else [])


def _read(entry: Entry) -> ShownTracks | None:
    reading, files = kept_reading(entry), entry.source
    options = dict(reading.corrections)

    def read(_: object) -> ShownTracks:
        path = files.name if isinstance(files, Upload) else "a folder with your files"
        arguments = [repr(path), *(f"{name}={value!r}" for name, value in options.items())]
        tracks = tracks_in(files, _parsed(files, reading), options)
        return ShownTracks(tracks, ", ".join(arguments), entry.name, entry.id)

    with st.container(key="tracks-reading"):  # always one element, so that the map keeps its place
        source = reading.read("Reading the tracks", (options, entry.name), files, read)
        if reading.error and reading.error.choices:
            ask_about_cells(reading, reading.error, partial(_first_table, files))
        elif source is None:
            notice(reading.error or "", "error")
    return source


def _first_table(source: Files, job: str, trial: Reading) -> Table | None:
    layout = table_options(trial.corrections)
    tables = (found for _, found in parsed_files(source, layout) if isinstance(found, Table))
    return trial.read(job, layout, source, lambda _: next(tables, None))


def _parsed(source: Files, reading: Reading) -> list[ParsedFile]:
    """Her files as they were parsed, which only a correction of their layout does again."""
    layout = table_options(reading.corrections)
    files = reading.stage("parsed", layout, lambda: list(parsed_files(source, layout)))
    if files is None:
        raise InputError(reading.error or "")
    return files


def _unpacked(given: Files, encoding: str | None = None) -> Iterator[Upload]:
    for each in [given] if isinstance(given, Upload) else given:
        yield from (file for file in track_files(each, encoding) if isinstance(file, Upload))


def _in_order(entry: Entry) -> dict[str, Upload]:
    """Her files by name, the oldest first."""
    encoding = kept_reading(entry).corrections.get("encoding")
    return {file.name: file for file in _unpacked(entry.source, encoding)}


def _join(entry: Entry, files: list[Upload]) -> None:
    """Add files to the tracks on show, whose scene stays. A refused file changes nothing."""
    joined, options, new = _in_order(entry), kept_reading(entry).corrections, set()
    for file in _unpacked(files):
        name = file.name
        while name in joined and joined[name].data != file.data:
            name = "{} (again).{}".format(*name.rpartition(".")[::2])
        new.add(name)
        joined.pop(name, None)
        joined[name] = Upload(name, file.data)
    refused = {
        each.where: each.reason for each in read_tracks([*joined.values()], **options).skipped
    }
    if refused.keys() >= new:
        raise InputError(refused[min(new)] if new else "These are no files of tracks.")
    entry.replace_files(list(joined.values()))


def _remove(entry: Entry, name: str) -> None:
    if rest := [file for file in _in_order(entry).values() if file.name != name]:
        entry.replace_files(rest)


def _corrections(entry: Entry, notes: list[str]) -> None:
    """The first table stands for all: its corrections apply to each."""
    reading = kept_reading(entry)

    def first_table() -> Upload | None:
        files = track_files(entry.source, encoding)
        return next((f for f in files if isinstance(f, Upload) and not is_gpx(f)), None)

    encoding = reading.corrections.get("encoding")
    first, table = reading.stage("first", encoding, first_table), None
    with suppress(InputError):  # it is on show already
        if first and isinstance(found := dict(_parsed(entry.source, reading))[first.name], Table):
            table = found
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if first:
            layout_controls(first, table, reading)
        if table is not None:
            _role_controls(table, reading)
        st.checkbox(
            "Keep stray points",
            help="Lost fixes and impossible jumps are otherwise left out.",
            **reading.bind("keep_strays", False),
        )
        for number, note in enumerate(map(as_message, notes)):
            for answer in note.choices if "keep_labels" in note.options else ():
                kept = reading.corrections.get("keep_labels", []) + answer.value
                keep = partial(reading.correct, "keep_labels", kept)
                st.button(answer.label, f"tracks/keep/{number}", on_click=keep)
        reading.undo_button()
    if table is not None:
        preview(table)


def _role_controls(table: Table, reading: Reading) -> None:
    chosen = reading.corrections
    guessed = reading.stage("roles", chosen, partial(guess_track_roles, table, chosen))
    roles = guessed or TrackRoles((), (), table.columns[0], table.columns[-1], "", False)
    columns = {name: name for name in table.columns}

    def with_guess(guess: tuple[str, ...], none: str) -> dict[Any, str]:
        choices = [(), guess, *((name,) for name in table.columns)]
        return {choice: ", ".join(choice) or none for choice in choices}

    reading.choose("id_column", "Track id", roles.id, with_guess(roles.id, "(no column)"))
    order = with_guess(roles.order, "(row order)")
    reading.choose("order_column", "Order or time", roles.order, order)
    reading.choose("label_column", "Label", roles.label, {"": "(no labels)"} | columns)
    reading.choose("x_column", "x or longitude", roles.x, columns)
    reading.choose("y_column", "y or latitude", roles.y, columns)
    reading.choose(
        "geographic", "Coordinates", roles.geographic, {True: "Degrees", False: "In a plane"}
    )
