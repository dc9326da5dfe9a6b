"""One question at a time, and how good the suggestions are."""

from copy import copy
from typing import Any

import numpy as np
import streamlit as st

from ledcore.base.wording import counted
from ledcore.model.labeller import CHECK_SIZE, Check
from ledlab.pictures.canvas import Event
from ledlab.pictures.cards import Action, Case, Cases, action
from ledlab.pictures.literal import in_markdown
from pages.explore.exploration import Exploration
from pages.state import workspace
from pages.state.controls import Choice
from pages.state.parsed import READING
from pages.state.remembering import remembered
from pages.widgets.card_list import card_list
from pages.widgets.decisions import Labelled, other_label
from pages.widgets.notices import input_errors

_KEYS, _LIKELIEST = 9, 5


class QuestionSkipped(Event):
    row: int


def show_question(work: Exploration) -> int | None:
    """Returns the row of the item that it asks about."""
    decisions, labeller, table = work.decisions, work.labeller, work.labeller.table()
    skipped = Choice("explore/skipped", list[int](), of=work.of, kind=list[int])
    passed = sorted(
        {
            *filter(table.index.__contains__, skipped.value),
            *np.flatnonzero(work.is_removed).tolist(),
        }
    )
    drawn = labeller.drawn.rows if labeller.is_check_current() else ()
    waiting = [row for row in drawn if not table["given"][row] and row not in passed]
    answered = {*work.topics.of_items[table["given"]]}
    typical = [
        rows[0] for topic, rows in work.topics.table["typical"].items() if topic not in answered
    ]
    asked = [*waiting, *(row for row in typical if row not in passed)][:1] or remembered(
        "question", (labeller, passed), lambda: labeller.ask(1, passed)
    )

    given, cases = table["given"].sum(), []
    status = f"{given:,} of {len(table):,} labelled"
    for row in asked:
        item = work.dataset.keys[row]
        actions = [
            *_answers(work, row, is_check=bool(waiting)),
            other_label(item, "Other…" if decisions.classes else "Name its class…", "N"),
            action("Skip", QuestionSkipped(row), "S"),
        ]
        heading = f"Random check: {len(waiting)} to go" if waiting else "What is this?"
        cases.append(Case([decisions.card(item, actions=actions)], heading))
    on: dict[Any, Any] = {QuestionSkipped: lambda event: skipped.set([*skipped.value, event.row])}
    decisions.show_cards(card_list("question", work.of), Cases(cases, status, beside=400), on)

    if given:
        _show_accuracy(work, is_checking=bool(waiting), is_done=given == len(table))
    else:
        st.caption(
            "Typical items come first. You can also label a whole topic, or a lasso on the map."
        )
    if not asked and skipped.value:
        st.button("Ask about the skipped items", on_click=skipped.forget)
    if work.dataset.labels.any():
        column = work.dataset.schema.label_column
        own = f"the labels in {in_markdown(column)}" if column else "the file’s own labels"
        st.toggle(f"Set {own} aside", **work.sets_labels_aside.bound())
    return asked[0] if asked else None


def _answers(work: Exploration, row: int, is_check: bool) -> list[Action]:
    """A few classes keep their keys. A check shows no favourite, which would sway the answer."""
    classes, likeliest = work.decisions.classes, work.labeller.likeliest(row, _LIKELIEST)
    if len(classes) > _KEYS:
        classes = sorted(likeliest) if is_check else likeliest
    item, best = work.dataset.keys[row], [] if is_check else likeliest[:1]
    return [
        action(name, Labelled(item, name), str(key), primary=name in best)
        for key, name in enumerate(classes, 1)
    ]


def _show_accuracy(work: Exploration, is_checking: bool, is_done: bool) -> None:
    labeller = work.labeller

    def draw_check() -> None:
        drawing = copy(labeller)
        drawing.check()
        work.keep_check(drawing.drawn)

    def end_check() -> None:
        given, drawn = labeller.table()["given"], labeller.drawn
        work.keep_check(Check(tuple(row for row in drawn.rows if given[row]), drawn.labelled))

    if is_checking:
        st.button("End the check", on_click=end_check, type="tertiary")
        return
    accuracy = remembered("accuracy", labeller, labeller.accuracy)
    if accuracy and not is_done:
        st.markdown(f"**{accuracy}**")
    elif not is_done:
        st.caption(
            "Large dots are labelled, and small ones suggested. "
            "A random check tells how many of those are right."
        )
    with st.container(horizontal=True, gap="xsmall"):
        if not is_done:
            more = f"Check {CHECK_SIZE} more" if accuracy else f"Check {CHECK_SIZE} at random"
            st.button(more, on_click=draw_check)
        _offer_training(work)


def _offer_training(work: Exploration) -> None:
    decisions, shown, store = work.decisions, work.shown, workspace.current()
    # Beside counts or vectors, a column of numbered classes would turn into one more bin.
    can_drop = shown.entry is not None and work.dataset.schema.label_column and work.dataset.texts
    if (
        len(decisions.classes) < 2
        or not decisions.relabelled
        or (work.starts_afresh and not can_drop)
    ):
        return
    hint = f"Learn a distance with your {counted(len(decisions.relabelled), 'answer')}."
    if st.button("Train on them", help=hint):
        with input_errors():
            settings = shown.settings.replace(features=work.features)
            if work.starts_afresh:  # from now on every page reads the file without that column
                work.entry.update(READING, dict, lambda options: options | {"label_column": ""})
                shown = store.shown(work.entry.id)
            store.train(shown, settings, decisions.relabelled, sorted(decisions.removed))
            st.switch_page("pages/train/page.py")
