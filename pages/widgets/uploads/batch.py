"""New items for a model, read as its own data was."""

from typing import Any

import streamlit as st

from ledcore.dataset import Dataset
from ledcore.files.datasets.batches import Expected
from ledcore.files.sources import Upload
from ledcore.model.queries import expected_by
from ledcore.model.trained import TrainedModel
from ledlab.pictures.dataset_preview import headline, spread_rows
from pages.state.controls import Choice
from pages.state.store import Files
from pages.widgets.uploads.corrections import Reading
from pages.widgets.uploads.dataset_editor import SECOND_FILES, DatasetEditor, files_box, show_items


def batch_editor(key: str, model: TrainedModel | Expected, of: str) -> Dataset | None:
    """The uploader, and the batch. It is kept with the entry or sample `of`."""
    files: Choice[Files | None] = Choice(f"{key}/files", None, of=of, kind=Upload | list[Upload])
    chosen = Choice(f"{key}/reading", dict[str, Any](), of=of)

    def take(new: Files | None) -> None:
        chosen.forget()
        files.set(new)

    if (source := files.value) is None:
        files_box(key, take, "New items: a table, a ZIP or a file of counts or vectors")
        return None
    reading = Reading(key, source, chosen.value, lambda change: chosen.set(change(chosen.value)))
    expected = model if isinstance(model, Expected) else expected_by(model.featuriser, model.schema)
    editor = DatasetEditor(source, reading, expected)
    with st.container():
        dataset = editor.read()
        with st.container(horizontal=True, vertical_alignment="center"):
            if dataset is not None:
                st.text(f"{dataset.name}: {headline(dataset).removesuffix(', without labels')}")
            st.button("Use another file", key=f"{key}/remove", on_click=take, args=(None,))
        if dataset is None:
            editor.show_refusal()
        else:
            editor.show_notes()
    needs_help = dataset is None and not (reading.error and reading.error.choices)
    with st.expander("How the file is read", expanded=needs_help):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            editor.role_controls()
            reading.undo_button(keeping=SECOND_FILES)
        editor.layout_controls()
        if dataset is not None:
            show_items(dataset, spread_rows(dataset, 5))
    for option in editor.suited_files():
        editor.second_file(option)
    return dataset
