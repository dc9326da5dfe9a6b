"""The Data page's three states: an empty uploader, a sample, and a file of the user's."""

from dataclasses import replace

import streamlit as st

from ledcore.base.wording import quoted
from ledcore.dataset import Dataset
from ledlab.pictures.dataset_preview import class_sizes, headline, spread_rows
from pages.state import parsed, workspace
from pages.state.model_store import Shown
from pages.state.store import Entry, Files
from pages.state.study import reading_code
from pages.widgets.jobs import waiting
from pages.widgets.kept import kept_caption
from pages.widgets.layout import show_code
from pages.widgets.uploads.corrections import Change, kept_reading
from pages.widgets.uploads.dataset_editor import SECOND_FILES, DatasetEditor, files_box, show_items

_FORMATS = {
    "Texts": "A table with a column of texts, or a ZIP with one folder per class.",
    "Photos": "A ZIP with one folder per class, or with a table of labels.",
    "Counts or vectors": "A table, BIOM, .qza, NumPy or svmlight. Labels may follow.",
}
_PANEL_HEIGHT = 372  # with the controls above, it ends within 800 pixels


def show_upload() -> None:
    def keep(files: Files) -> None:
        workspace.show(workspace.current().add("dataset", files).id)

    files_box(
        "data", keep, "Your file: CSV, Excel, Parquet, JSON, a ZIP and more. Labels are optional."
    )
    for column, (kind, shapes) in zip(st.columns(len(_FORMATS)), _FORMATS.items(), strict=True):
        column.caption(f"**{kind}**  \n{shapes}")
    kept_caption()


def show_sample(shown: Shown) -> None:
    dataset = shown.dataset()
    _summary(dataset, "The sample: ")
    show_items(dataset, spread_rows(dataset, 3 if dataset.photos else 6))


def show_own(entry: Entry) -> None:
    def save_and_show(change: Change) -> None:
        entry.update(parsed.READING, dict, change)
        workspace.show(entry.id)  # a model on show was trained on the earlier reading

    reading, kept = replace(kept_reading(entry), save=save_and_show), parsed.kept_dataset(entry)
    editor = DatasetEditor(entry.source, reading, dataset=kept)
    with st.container():
        if (dataset := editor.read()) is None:
            editor.show_refusal()
        else:
            if kept is None:
                with waiting("Keeping what was read"):
                    parsed.keep_dataset(entry, dataset)
            _summary(dataset)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        editor.role_controls()
    wanted = set(reading.error.options if reading.error and not reading.error.choices else ())
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Second files", icon=":material/attach_file:", key="data/second-files"):
            for option in editor.suited_files():
                if option != "metadata" or not _lacks_labels(dataset, editor):
                    editor.second_file(option)
        layout = st.popover(
            "How the file is read",
            icon=":material/tune:",
            key="data/layout",
            on_change="rerun",
            type="primary" if wanted else "secondary",
        )
        if layout.open:  # it needs the table, which a kept dataset does not
            with layout:
                editor.layout_controls()
        reading.undo_button(keeping=SECOND_FILES)
    if dataset is None:
        return

    items, notes = st.columns([5, 3])
    with items:
        show_items(dataset, spread_rows(dataset, 6 if dataset.photos else 12))
    with notes.container(border=True, height=_PANEL_HEIGHT, key="data-notes"):
        if _lacks_labels(dataset, editor):
            editor.second_file("metadata")
        st.markdown("**What the reader did**")
        editor.show_notes()
        if not dataset.notes and not dataset.skipped:
            st.text(f"It read all of {quoted(dataset.name)}, and had nothing to change.")
    show_code(f"{reading_code(dataset)}print(len(dataset), dataset.schema)")


def _lacks_labels(dataset: Dataset | None, editor: DatasetEditor) -> bool:
    """Then a table of them is the likeliest next step, and its uploader is in plain view."""
    return (
        dataset is not None
        and not any(dataset.labels)
        and "metadata" not in editor.reading.corrections
    )


def _summary(dataset: Dataset, prefix: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None, key="data-summary"):
            st.subheader(prefix + headline(dataset), anchor=False)
            if sizes := class_sizes(dataset):
                st.text(sizes)
        page, icon = "train" if any(dataset.labels) else "explore", ":material/arrow_forward:"
        if st.button(
            f"Next: {page}", "data/next", type="secondary" if prefix else "primary", icon=icon
        ):
            st.switch_page(f"pages/{page}/page.py")
