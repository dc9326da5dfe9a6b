"""The findings that wait for a decision, as lists of cards."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from ledcore.base.wording import counted
from ledcore.inspection.audit import Inspection
from ledcore.inspection.found import group_heading, remark
from ledcore.inspection.review import Decision, accepting
from ledlab.pictures.canvas import Event
from ledlab.pictures.cards import Case, Cases, action
from pages.state.controls import Choice
from pages.state.study import Study
from pages.widgets.card_list import PER_PAGE, Handlers, card_list
from pages.widgets.decisions import Decisions, deciding, named, other_label, removal

_COPIES_SHOWN = 8


class Accepted(Event):
    sure_only: bool


class DoubtfulShown(Event):
    shown: bool


class RepeatsRemoved(Event):
    pass


@dataclass
class Queues:
    study: Study
    found: Inspection
    keys: list[str]  # of the model's rows, in the dataset as read
    decisions: Decisions

    def show(self, stem: str, table: pd.DataFrame) -> None:
        if stem == "duplicate_groups":
            self._show_duplicates(table)
        elif stem == "outliers":
            self._show_outliers(table)
        else:
            self._show_labels(stem, table)

    def _show_labels(self, stem: str, table: pd.DataFrame) -> None:
        found, settled = self.found, self.decisions.review.settled("label")
        pages, is_suspects = card_list(stem, self.study.id), stem == "suspect_labels"

        def unsettled(lines: pd.DataFrame) -> pd.DataFrame:
            return lines.loc[[self.keys[row] not in settled for row in lines.index]]

        likely = unsettled(table)
        doubtful = unsettled(found._doubtful) if is_suspects else likely[:0]
        sure = likely[likely.index.isin(found.sure_corrections.index)]
        wants_doubtful = Choice("inspect/doubtful", table.empty, of=self.study.id)
        waiting = pd.concat([likely, doubtful]) if wants_doubtful.value else likely
        # A change that is undone after Retrain is an open question again.
        undone = [pair for pair in self.study.relabelled.items() if pair[0] not in settled]
        undone = undone if is_suspects else []
        cases = [
            self._label_case(item, label, "you had changed this label", [])
            for item, label in islice(undone, PER_PAGE)
        ]
        for at in pages.on_page(range(len(waiting))):
            line = waiting.iloc[at]
            row = waiting.index[at]
            caption = remark(stem, line) + (" · a sure correction" if row in sure.index else "")
            nearest = found.evidence.xs(row).index if row in found.evidence.index else []
            cases.append(self._label_case(self.keys[row], line["suggested"], caption, nearest))
        data = Cases(cases, _status(len(waiting) + len(undone), len(table)))
        if len(sure):
            data.actions = [action(f"Accept {counted(len(sure), 'sure one')}", Accepted(True))]
        if len(likely) > max(len(sure), 1):
            data.more = [action(f"Accept all {len(likely):,} suggestions", Accepted(False))]
        if len(doubtful):
            verb = "Hide" if wants_doubtful.value else "Show"
            title = f"{verb} {counted(len(doubtful), 'less likely one')}"
            data.more = [*data.more, action(title, DoubtfulShown(not wants_doubtful.value))]
        on: Handlers = {
            Accepted: lambda event: self.decisions.decide(
                accepting(sure if event.sure_only else likely, self.keys)
            ),
            DoubtfulShown: lambda event: wants_doubtful.set(event.shown),
        }
        self.decisions.show_cards(pages, data, on)

    def _label_case(self, item: str, suggested: str, caption: str, nearest: Iterable[int]) -> Case:
        card, change = self.decisions.card(item, caption), Decision(item, "label", suggested)
        card.actions = [
            deciding(f"Change to {named(suggested)}", [change], "A", primary=True),
            deciding("Keep", [Decision(item, "label", card.label)], "K"),
            other_label(item, key="O"),
            removal(item, "label", "X"),
        ]
        others = (self.keys[row] for row in nearest)
        evidence = [self.decisions.card(o) for o in others if o not in self.decisions.removed]
        return Case([card], evidence=evidence)

    def _show_duplicates(self, table: pd.DataFrame) -> None:
        decisions, pages = self.decisions, card_list("duplicates", self.study.id)
        items = [self.keys[row] for row in table.index]
        labels = decisions.labels[[decisions.row_of[item] for item in items]]
        left = table.assign(item=items, label=labels)[~decisions.is_removed(items)]
        is_open = ~left["item"].isin(decisions.review.settled("duplicate"))
        groups = is_open.groupby(left["group"]).agg(["any", "size"])
        waiting = groups.index[groups["any"] & (groups["size"] > 1)]
        members = left[left["group"].isin(waiting)]
        cases = [
            self._group_case(members[members["group"] == group])
            for group in pages.on_page(waiting.tolist())
        ]
        data, repeats = Cases(cases, _status(len(waiting), len(table))), _plain_repeats(members)
        if repeats:
            title = f"Remove {counted(len(repeats), 'exact repeat')}"
            data.actions = [action(title, RepeatsRemoved())]
        removals = [Decision(item, "duplicate", remove=True) for item in repeats]
        decisions.show_cards(pages, data, {RepeatsRemoved: lambda _: decisions.decide(removals)})

    def _group_case(self, members: pd.DataFrame) -> Case:
        everyone: list[str] = members["item"].tolist()

        def keeping(kept: set[str]) -> list[Decision]:
            return [Decision(item, "duplicate", remove=item not in kept) for item in everyone]

        cards = []
        for place, line in enumerate(members.head(_COPIES_SHOWN).itertuples()):
            item, other = everyone[place], everyone[0 if place else 1]
            actions = [deciding("Keep only this", keeping({item}), str(place + 1))]
            actions += [removal(item, "duplicate")] if len(everyone) > 2 else []
            caption = remark("duplicate_groups", line)
            cards.append(self.decisions.card(item, caption, other, actions=actions))
        keep_all = deciding("Keep all", keeping(set(everyone)), "K")
        return Case(cards, group_heading(members), actions=[keep_all])

    def _show_outliers(self, table: pd.DataFrame) -> None:
        pages = card_list("outliers", self.study.id)
        settled = self.decisions.review.settled("outlier")
        waiting = [(self.keys[row], line) for row, line in table.iterrows()]
        waiting = [(item, line) for item, line in waiting if item not in settled]
        cases = []
        for item, line in pages.on_page(waiting):
            keep = deciding("Keep", [Decision(item, "outlier")], "K")
            actions = [keep, other_label(item, "Label…", "O"), removal(item, "outlier", "X")]
            cases.append(
                Case([self.decisions.card(item, remark("outliers", line), actions=actions)])
            )
        self.decisions.show_cards(pages, Cases(cases, _status(len(waiting), len(table))))


def _plain_repeats(members: pd.DataFrame) -> list[str]:
    """All but the first of each group of exact copies with one label: nothing is left to choose."""
    groups = members.assign(near=members["kind"] == "near").groupby("group")
    is_plain = (groups["label"].transform("nunique") == 1) & ~groups["near"].transform("any")
    return members["item"][is_plain & members["group"].duplicated()].tolist()


def _status(waiting: int, listed: int) -> str:
    return f"{waiting:,} to review" if waiting else "All are decided." if listed else "None found."
