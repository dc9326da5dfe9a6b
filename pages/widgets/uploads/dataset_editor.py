"""A dataset or a batch from a file or a folder: what was read, and the controls that correct it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from ledcore.base.arrays import Ints
from ledcore.base.messages import as_message
from ledcore.dataset import Dataset, Schema, origin_of
from ledcore.files.datasets.assembly import assembled, opened
from ledcore.files.datasets.batches import Expected
from ledcore.files.datasets.subjects import IN_IDS
from ledcore.files.sources import Upload
from ledcore.files.tables.reading import read_table
from ledcore.files.tables.roles import NO_COLUMN
from ledcore.files.tables.table import Table, TableOptions
from ledlab.pictures import dataset_preview
from pages.state.store import Files
from pages.widgets.kept import upload_box
from pages.widgets.notices import notice
from pages.widgets.uploads import table_layout
from pages.widgets.uploads.corrections import GUESS, Reading, show_skipped
from pages.widgets.uploads.questions import answer_button, ask

SECOND_FILES = {
    "metadata": "Labels and groups: a table with the items' ids",
    "bin_names": "Names for the bins: a table or a taxonomy",
    "vectors": "Your own vectors: one per item, as .npy or .npz",
}
_PARSE_OPTIONS = (*TableOptions.__annotations__, "values")
_ROLES = {  # the control's label, and what it calls no column
    "label_column": ("Label column", "(no labels)"),
    "text_column": ("Text column", "(none)"),
    "id_column": ("Id column", "(number the rows)"),
    "group_column": ("Group column", "(no groups)"),
    "split_column": ("Train/test column", "(none)"),
}
_HELP = {
    "group_column": "Items from one patient, author or site are alike. A test keeps each group on "
    "one side, or its score would be too good.",
    "split_column": "A column that sets your own test items apart.",
}
_MOST_OFFERED = 300  # columns in a list: the first and the last, where roles are found


def files_box(key: str, take: Callable[[Files], None], label: str) -> None:
    """An uploader for one file, or for a folder."""
    box = st.container()
    is_folder = st.toggle(
        "Upload a folder instead",
        key=f"{key}/is-folder",
        help="With more than a few hundred files, a ZIP of the folder is much faster.",
    )
    with box:
        if is_folder:
            label = "A folder of photos or texts, with one subfolder per class"
            upload_box(
                label, key=f"{key}/folder", on_upload=take, accept_multiple_files="directory"
            )
        else:
            upload_box(label, key=f"{key}/file", on_upload=lambda files: take(files[0]))


@dataclass
class DatasetEditor:
    """Call `read`, and then draw any of the parts."""

    source: Files
    reading: Reading
    expected: Expected | None = None  # of a batch
    dataset: Dataset | None = None

    def read(self) -> Dataset | None:
        """The dataset, or None with the reason in `reading.error`."""
        if self.dataset is None:
            self.dataset = self._read("Reading", self.reading)
        return self.dataset

    def _opened(self, job: str, reading: Reading) -> Dataset | Table | None:
        """Remembered apart from the roles, so that a change of role parses nothing."""
        options = _parse_options(reading)
        job = "Reading" if options == _parse_options(self.reading) else job
        work = partial(opened, self.source, options, expected=self.expected)
        return reading.read(f"{job} the file", (options, self.expected), self.source, work)

    def _read(self, job: str, reading: Reading) -> Dataset | None:
        if (found := self._opened(job, reading)) is None:
            return None
        chosen = reading.corrections
        work = partial(assembled, self.source, found, chosen, expected=self.expected)
        return reading.read(f"{job} the items", (chosen, self.expected), self.source, work)

    def _table(self) -> Table | None:
        found = self._opened("Reading", self.reading)
        return found if isinstance(found, Table) else None

    def show_refusal(self) -> None:
        """Why the file cannot be read: a question with what each answer gives, or an error."""
        error = as_message(self.reading.error or "")
        if not error.choices:
            notice(error, "error")
            if (table := self._table()) is not None:
                table_layout.preview(table)
            return
        previews = ask(self.reading, error, self._read)
        datasets = [dataset for _, dataset in previews]
        for place, dataset in previews:
            with place:
                sizes = dataset_preview.class_sizes(dataset, 3)
                st.text(f"{dataset_preview.headline(dataset)}\n{sizes}")
                show_items(dataset, *dataset_preview.where_they_differ(datasets, 5))

    def show_notes(self) -> None:
        """What the reader did or doubts, the warnings first, each with its way back."""
        assert self.dataset is not None
        show_skipped(self.dataset, self.reading.key)
        notes = sorted(map(as_message, self.dataset.notes), key=lambda note: note.kind == "info")
        for place, note in enumerate(notes):
            with st.container(gap=None):
                if note.kind != "info":
                    st.markdown(":orange[:material/warning: **Warning**]")
                st.text(note.text)
                for at in range(len(note.choices)):
                    key = f"{note.options[0]}/{place}/{at}"
                    answer_button(
                        self.reading, note, at, key, type="tertiary", icon=":material/undo:"
                    )

    def role_controls(self) -> None:
        """For a horizontal container. A refused file has them too, as one may be what it needs."""
        dataset, chosen = self.dataset, self.reading.corrections
        schema = dataset.schema if dataset else Schema()
        columns = self._columns()
        is_table = dataset is None or origin_of(dataset).form in ("rows", "long")
        for option, (label, none) in _ROLES.items():
            is_wanted = (
                is_table if option in ("text_column", "id_column") else self.expected is None
            )
            if (columns and is_wanted) or option in chosen:
                guess = getattr(schema, option) if dataset else None
                if option == "label_column" and dataset and any(dataset.labels) and not guess:
                    none = "(as given)"
                offered = {NO_COLUMN: none} | {name: name for name in columns}
                offered = offered if dataset else {GUESS: "Guess"} | offered
                self.reading.choose(option, label, guess, offered, help=_HELP.get(option))

    def _columns(self) -> list[str]:
        if dataset := self.dataset:
            roles = [getattr(dataset.schema, option) for option in _ROLES]
            is_in_rows = origin_of(dataset).form == "rows" and not dataset.schema.vector_column
            numbers = (dataset.bin_names or dataset.schema.vector_names) if is_in_rows else ()
            columns = [*roles, *dataset.columns, *numbers]
        else:
            table = self._table()
            columns = [*(table.columns if table else ()), *self._metadata_columns()]
        columns = list(dict.fromkeys(name for name in columns if name not in (NO_COLUMN, IN_IDS)))
        if len(columns) > _MOST_OFFERED:
            return columns[: _MOST_OFFERED - 20] + columns[-20:]
        return columns

    def _metadata_columns(self) -> list[str]:
        file, encoding = map(self.reading.corrections.get, ("metadata", "encoding"))
        read = partial(read_table, file, code_page=encoding)
        table = file and replace(self.reading).stage("metadata", (file, encoding), read)
        return table.columns if table else []

    def layout_controls(self) -> None:
        """What is seldom wrong: the file's layout, and which columns and labels count."""
        dataset, reading, table = self.dataset, self.reading, self._table()
        form = origin_of(dataset).form if dataset else None
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if table is not None or (dataset is None and isinstance(self.source, Upload)):
                table_layout.layout_controls(self.source, table, reading)
            elif dataset is None or form == "folder":  # of its texts, or of its files' names
                table_layout.encoding_control(None, reading)
            if table is not None and not table.counts:
                ways = {GUESS: "Guess", False: "In rows", True: "In columns"}
                shown = {"rows": False, "columns": True}.get(form or "")
                reading.choose("transpose", "The items are", shown, ways)
            if dataset is None or form != "folder":
                guess = dataset and {"histograms": "counts", "vectors": "vectors"}.get(dataset.kind)
                kinds = {GUESS: "Guess", "counts": "Counts", "vectors": "Vectors"}
                reading.choose("values", "The numbers are", guess, kinds)
        if table is not None:
            self._list_control("ignore_columns", "Columns to leave out", self._columns())
        if dataset is not None and self.expected is None and any(dataset.labels):
            labels = sorted(set(dataset.labels) - {""})[:_MOST_OFFERED]
            self._list_control("missing_labels", "Labels that mean “no label”", labels)
        for option, label in [
            ("keep_labels", "Labels kept as written"),
            ("keep_columns", "Columns kept as bins"),
        ]:
            if option in reading.corrections:
                self._list_control(option, label, [])

    def _list_control(self, option: str, label: str, names: list[str]) -> None:
        offered = list(dict.fromkeys([*self.reading.corrections.get(option, []), *names]))
        st.multiselect(label, offered, placeholder="None", **self.reading.bind(option, []))

    def second_file(self, option: str) -> None:
        """Its uploader, or its name with a button to remove it."""
        label, key = SECOND_FILES[option], f"{self.reading.key}/{option}"
        if file := self.reading.corrections.get(option):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{label.partition(':')[0]}: {file.name}")
                remove = partial(self._remove, option)
                st.button("Remove", type="tertiary", key=f"{key}/remove", on_click=remove)
        else:
            upload_box(
                label, key=key, on_upload=lambda files: self.reading.correct(option, files[0])
            )

    def _remove(self, option: str) -> None:
        """Roles that she gave to the second table's columns go with it."""
        theirs = self._metadata_columns() if option == "metadata" else []
        if self.dataset is not None:
            theirs = [name for name in theirs if name != self.dataset.schema.id_column]
        self.reading.correct(option, None, vacated=theirs)

    def suited_files(self) -> list[str]:
        kinds = {"histograms": "bin_names", "texts": "vectors", "photos": "vectors"}
        suited = {"metadata", kinds.get(self.dataset.kind if self.dataset else "")}
        if self.expected is not None:
            suited = {"vectors"} if self.expected.needs_vectors else suited & {"bin_names"}
        return [option for option in SECOND_FILES if option in {*suited, *self.reading.corrections}]


def _parse_options(reading: Reading) -> dict[str, Any]:
    return {name: value for name, value in reading.corrections.items() if name in _PARSE_OPTIONS}


def show_items(dataset: Dataset, rows: Ints, bins: list[int] | None = None) -> None:
    table = dataset_preview.items_table(dataset, rows, bins)
    config: dict[str, Any] = {dataset_preview.PHOTO: st.column_config.ImageColumn(width=80)}
    height = 56 if dataset.photos else 28
    st.dataframe(table, hide_index=True, row_height=height, column_config=config, height="content")
