"""What the parts of the page share: the survey, and all that the user has done with it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.arrays import Bools, Ints
from ledcore.base.memo import memo_of
from ledcore.dataset import UNLABELLED, Dataset, with_schema
from ledcore.features.settings import FeatureSettings
from ledcore.model.labeller import Check, SurveyLabeller
from ledcore.model.topics.named_topics import TopicEdit, Topics
from ledcore.model.topics.survey import Survey
from ledlab.pictures.item_map import MapPicture
from pages.state import workspace
from pages.state.controls import Choice
from pages.state.model_store import Shown
from pages.state.remembering import remembered
from pages.state.store import Entry
from pages.widgets.decisions import Decisions
from pages.widgets.map_view import MapView, map_view
from pages.widgets.notices import input_errors

_EDITS, _CHECK = "topic edits", "random check"
_Edits = dict[str, tuple[TopicEdit, ...]]  # by the digest of the tree that they were made on


@dataclass
class Exploration:
    """Make one on each run: it reads her kept work when first asked."""

    shown: Shown
    dataset: Dataset
    features: FeatureSettings
    survey: Survey
    picture: MapPicture

    @property
    def of(self) -> str:
        return self.shown.dataset_id

    @cached_property
    def entry(self) -> Entry:
        return workspace.current().source_of(self.shown)

    @cached_property
    def trained_rows(self) -> Ints | None:
        """The rows of the model's items, if the model on show was trained on this very reading."""
        study, keys = self.shown.study, self.dataset.keys
        if study is None or study.as_read is None or study.as_read.keys != keys:
            return None
        removed = set(study.removed)
        return memo_of(study.model).get(
            "rows as read", (), lambda: np.flatnonzero([key not in removed for key in keys])
        )

    @cached_property
    def view(self) -> MapView:
        return map_view(self.picture)

    @cached_property
    def count(self) -> Choice[int]:
        tree = self.survey.tree
        among = range(1, tree.most + 1)
        return Choice(f"explore/count/{tree.digest}", tree.sensible, of=self.of, among=among)

    @cached_property
    def edits(self) -> _Edits:
        return self.entry.read(_EDITS, _Edits)

    @cached_property
    def topics(self) -> Topics:
        inputs = self.survey, self.count.value, self.edits.get(self.survey.tree.digest, ())
        return remembered("topics", inputs, lambda: Topics(*inputs))

    def change_edits(
        self, change: Callable[[tuple[TopicEdit, ...]], tuple[TopicEdit, ...]]
    ) -> None:
        tree = self.survey.tree.digest
        with input_errors():
            self.entry.update(
                _EDITS, _Edits, lambda kept: kept | {tree: change(kept.get(tree, ()))}
            )

    @cached_property
    def sets_labels_aside(self) -> Choice[bool]:
        """A sample's labels would leave nothing to try. A guessed column, such as "channel", is
        seldom what she came to label, unless she has trained on it."""
        is_guess = self.dataset.schema.label_is_guessed and self.shown.study is None
        return Choice("explore/afresh", bool(self.shown.sample) or is_guess, of=self.of)

    @cached_property
    def starts_afresh(self) -> bool:
        return bool(self.dataset.labels.any()) and self.sets_labels_aside.value

    @cached_property
    def decisions(self) -> Decisions:
        if not self.starts_afresh:
            return Decisions(self.entry, self.dataset, self._offer_retrieve)
        bare = memo_of(self.dataset).get("bare", (), partial(_without_labels, self.dataset))
        decisions = Decisions(self.entry, bare, self._offer_retrieve)
        if decisions.review.steps and not replace(self.sets_labels_aside, default=False).value:
            self.sets_labels_aside.set(True)  # so that no later model changes what her answers mean
        return decisions

    def _offer_retrieve(self, item: str) -> None:
        if self.shown.study and self.trained_rows is not None:
            place = np.flatnonzero(self.trained_rows == self.decisions.row_of[item])
            if len(place) and st.button("Open in Retrieve"):
                workspace.open_in_retrieve(self.shown.study, int(place[0]))

    @cached_property
    def is_removed(self) -> Bools:
        removed = np.zeros(len(self.dataset), bool)
        removed[[self.decisions.row_of[item] for item in self.decisions.removed]] = True
        return removed

    @cached_property
    def labeller(self) -> SurveyLabeller:
        decisions, drawn = self.decisions, self.entry.read(_CHECK, Check)
        if max(drawn.rows, default=0) >= len(self.dataset):  # the file is read otherwise now
            drawn = Check()

        def make() -> SurveyLabeller:
            labels = np.where(self.is_removed, UNLABELLED, decisions.labels)
            return SurveyLabeller(self.survey, labels, drawn)

        return remembered(
            "labeller", (self.survey, decisions.as_read, decisions.review, drawn), make
        )

    def keep_check(self, drawn: Check) -> None:
        with input_errors():
            self.entry.write(_CHECK, drawn)

    def added_columns(self) -> pd.DataFrame:
        """Her answers alone go into the file's labels, so no suggestion is ever read as one."""
        added, table = pd.DataFrame({"topic": self.topics.names}), self.labeller.table()
        if not table["given"].any():
            return added
        return added.assign(
            label_or_suggestion=table["label"],
            label_source=np.where(table["given"], "given", "suggested"),
            confidence=table["confidence"].round(3),
        )


def _without_labels(dataset: Dataset) -> Dataset:
    """The label column stays as it is in her file, and her answers get a new one."""
    blank = np.full(len(dataset), UNLABELLED, object)
    return with_schema(replace(dataset, labels=blank), label_column="", review_column="")
