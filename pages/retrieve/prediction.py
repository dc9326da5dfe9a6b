"""The label that the model gives a query, and the labels of a whole file of new items."""

import weakref
from functools import partial

import pandas as pd
import streamlit as st

from ledcore.base.wording import counted
from ledcore.dataset import UNLABELLED, Dataset
from ledcore.files.images import data_url, thumbnail
from ledcore.model.prediction.new_items import predict_own, with_predictions
from ledcore.model.trained import TrainedModel
from ledlab.pictures.hits import Asked
from ledlab.pictures.literal import in_markdown
from pages.state.remembering import remembered
from pages.state.study import Study, reading_call
from pages.widgets.downloads import download_file
from pages.widgets.jobs import run_job
from pages.widgets.layout import show_code
from pages.widgets.notices import show_notes
from pages.widgets.uploads import batch_editor

MOST_SHOWN = 200


def show_prediction(study: Study, query: Asked, itself: int | None) -> None:
    """`itself` is the item of the model that the query is. Its own label is never used."""
    model = study.model
    first = int(model.is_empty.argmin())
    # The first prediction fits the classifier. Later ones are quick, and need no queue.
    fit = partial(predict_own, model, first)
    if run_job("Fitting the classifier", fit, key=study.id, shared=study.is_shared) is None:
        return
    found = remembered(
        "retrieve/prediction",
        (study.id, query.fingerprint),
        lambda: (
            model.predict([query.content]).iloc[0] if itself is None else predict_own(model, itself)
        ),
    )
    sentences = [
        f"Predicted label: **{in_markdown(found['predicted'])}**, "
        f"with a confidence of **{min(found['confidence'], 0.99):.0%}**."
    ]
    if itself is not None and model.labels[itself] != UNLABELLED:
        agrees = model.labels[itself] == found["predicted"]
        given = f"is {in_markdown(model.labels[itself])} and " if not agrees else ""
        sentences.append(f"Its own label {given}was not used.")
    if found["unfamiliar"]:
        sentences.append(":orange[It is unlike anything that the model has seen, so doubt this.]")
    st.container(key="prediction").markdown(" ".join(sentences))


def show_batch(study: Study) -> None:
    model = study.model
    result = st.container()
    with st.expander("Your file", expanded=True):
        dataset = batch_editor("retrieve/batch", model, of=study.id)
    with result:
        if dataset is None:
            st.markdown("Each new item gets a label, a confidence and its nearest labelled items.")
            return
        key = study.id, weakref.ref(dataset)
        if (table := run_job("Labelling", partial(model.predict, dataset), key=key)) is None:
            return
        _show_labels(model, dataset, table, key)
    # The model chose these, and `read_dataset` has no model.
    implied = {"text_column": dataset.schema.text_column, "encoding": dataset.schema.code_page}
    call = reading_call(dataset, **{option: value for option, value in implied.items() if value})
    show_code(f"{study.code()}new_items = {call}\nprint(model.predict(new_items))")


def _show_labels(model: TrainedModel, dataset: Dataset, table: pd.DataFrame, key: object) -> None:
    summary = f"**{counted(len(table), 'item')}** labelled."
    if unfamiliar := int(table["unfamiliar"].sum()):
        summary += f" Unlike anything seen, and so in doubt: **{unfamiliar:,}**."
    labelled = remembered("retrieve/labelled", key, lambda: with_predictions(dataset, table))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(summary, width="content")
        title = "Download your file with the labels"
        download_file(title, labelled.data, labelled.name, type="primary")
    show_notes(labelled.notes)
    _show_table(model, dataset, table)


def _show_table(model: TrainedModel, dataset: Dataset, table: pd.DataFrame) -> None:
    """The least sure first, since those are the ones to check."""
    table = table.reset_index(drop=True)
    table = table.sort_values(["unfamiliar", "confidence"], ascending=[False, True])[:MOST_SHOWN]
    config = {
        "Item": st.column_config.TextColumn(width="medium"),
        "Confidence": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1),
    }
    items = [(dataset.texts or dataset.ids)[row] for row in table.index]
    if dataset.photos:
        items = [data_url(thumbnail(dataset.photos[row])) for row in table.index]
        config["Item"] = st.column_config.ImageColumn(width=100)
    shown = {
        "Item": items,
        "Predicted": table["predicted"],
        "Confidence": table["confidence"].round(2),
        "Unlike anything seen": table["unfamiliar"],
    }
    examples = model.excerpts or model.ids
    for place, title in enumerate(["Nearest", "Second", "Third"]):
        nearest = [rows[place] if place < len(rows) else None for rows in table["nearest_rows"]]
        if photos := model.thumbnails:
            shown[title] = [None if row is None else data_url(photos[row]) for row in nearest]
            config[title] = st.column_config.ImageColumn(width=100)
        else:
            shown[title] = [
                "" if r is None else f"{model.labels[r]}: {examples[r]}" for r in nearest
            ]
            config[title] = st.column_config.TextColumn(width="medium")
    height = 68 if dataset.photos else None
    st.dataframe(pd.DataFrame(shown), hide_index=True, column_config=config, row_height=height)
    shown_part = f"The {MOST_SHOWN} least sure" if len(dataset) > MOST_SHOWN else "The least sure"
    st.caption(f"{shown_part} come first here. The download has every item, in your order.")
