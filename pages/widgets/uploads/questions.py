"""Where two readings fit a file: the question, and a preview under each answer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ledcore.base.messages import Message
from ledcore.files.tables.table import Table
from ledlab.pictures.literal import in_markdown
from ledlab.pictures.points.point_columns import differing_cells
from pages.widgets.uploads.corrections import Reading, Result, corrected


def ask(
    reading: Reading, question: Message, read: Callable[[str, Reading], Result | None]
) -> list[tuple[Any, Result]]:
    """Draw the question. Returns what each answer gives, after the place for its preview.

    `read(job, trial)` reads the file with the corrections of `trial`, and leaves a refusal there.
    """
    st.subheader("One question about your file", anchor=False)
    st.text(question.text)
    trials = [
        corrected(reading.corrections, question.options[0], answer.value, add=True)
        for answer in question.choices
    ]
    previews = []
    for at, place in enumerate(st.columns(len(trials), border=True)):
        trial = replace(reading, corrections=trials[at], error=None)
        with place:
            answer_button(reading, question, at, f"answer/{at}", type="primary")
            if (outcome := read(f"Answer {at + 1}: reading", trial)) is not None:
                previews.append((place, outcome))
            elif trial.error:
                st.text(f"Then: {trial.error.text}")
    return previews


def ask_about_cells(
    reading: Reading, question: Message, read: Callable[[str, Reading], Table | None]
) -> None:
    """`ask`, with the first cells of the table that the answer decides."""
    if len(previews := ask(reading, question, read)) == 2:
        places, tables = zip(*previews, strict=True)
        for place, cells in zip(places, differing_cells(*tables), strict=True):
            place.dataframe(cells)


def answer_button(reading: Reading, message: Message, at: int, key: str, **style: Any) -> None:
    value, label = message.choices[at]
    record = partial(reading.correct, message.options[0], value, add=True)
    shown = in_markdown(label[:40]) if label == value else label  # then it is her column's name
    st.button(shown, key=f"{reading.key}/{key}", on_click=record, **style)
