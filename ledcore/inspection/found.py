"""The lists that an inspection makes, which of them are shown, and what each means."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ledcore.base.arrays import Matrix
from ledcore.dataset import UNLABELLED, Dataset
from ledcore.inspection.duplicates import Duplicates
from ledcore.inspection.label_check import LabelCheck, suspects_of
from ledcore.inspection.maps import ItemMap
from ledcore.inspection.neighbourhoods import list_neighbours
from ledcore.model.trained import TrainedModel

TITLES = {
    "suspect_labels": "Suspect labels",
    "missing_labels": "Missing labels",
    "duplicate_groups": "Duplicates",
    "outliers": "Outliers",
    "confused_classes": "Confused classes",
}


@dataclass(frozen=True, eq=False, repr=False)
class Found(LabelCheck, Duplicates):
    """Ranked lists, worst first, as DataFrames indexed by the items' row numbers.

    Attributes:
        suspect_labels: `id, label, suggested, score` for every checked item. The score is the
            probability that the label is wrong.
        sure_corrections: those of its lines whose suggestion is safe to accept unread.
        missing_labels: the same for unlabelled items; `score` is the suggestion's probability.
        evidence: the neighbours of each item that looks like another class.
        duplicates, duplicate_groups, outliers, hubs, confused_classes: see the manual.
        notes: sentences on what could not be checked.
    """

    outliers: pd.DataFrame
    hubs: pd.DataFrame
    model: TrainedModel
    dataset: Dataset
    _items: pd.DataFrame
    _maps: tuple[ItemMap, ItemMap]

    def summary(self) -> dict[str, int | None]:
        """How many items each kind of finding concerns; None for what was not checked."""
        copies, ranking = self.duplicates, self.suspect_labels
        has_split = self.dataset.is_test is not None
        return {
            "suspect labels": len(suspects_of(ranking)) if len(ranking) else None,
            "exact duplicates": int((copies["kind"] == "exact").sum()),
            "near duplicates": int((copies["kind"] == "near").sum()),
            "across train and test": int(copies["across_split"].sum()) if has_split else None,
            "hubs": len(self.hubs),
        }

    def map(self) -> pd.DataFrame:
        """Each item's place: `x, y` under LED and `l1_x, l1_y` under the plain."""
        (x, y), (l1_x, l1_y) = (each.places.T for each in self._maps)
        return self._items.assign(held_out=self.model.held_out, x=x, y=y, l1_x=l1_x, l1_y=l1_y)

    def neighbors(self) -> pd.DataFrame:
        """Each item's nearest under the learned distance, one line a neighbour."""
        return list_neighbours(self._items, self._items.index, self._maps[0].neighbourhood)

    def graph(self) -> Matrix:
        """The same neighbours as a SciPy CSR array of distances, items × items in file order."""
        return self._maps[0].neighbourhood.graph()


def lists_to_show(found: Found) -> dict[str, pd.DataFrame]:
    """An empty list is good news; one that could not be made is left out."""
    lists = {stem: getattr(found, stem) for stem in TITLES}
    lists["suspect_labels"] = suspects_of(found.suspect_labels)
    if found.missing_labels.empty:
        del lists["missing_labels"]
    if found.suspect_labels.empty:
        del lists["suspect_labels"], lists["confused_classes"]
    return lists


def headline(found: Found) -> dict[str, str]:
    """The summary as it is shown: each count under its title."""
    counts = found.summary()
    shown = {
        "suspect labels": counts["suspect labels"],
        "duplicates": len(found.duplicates),
        "copies across train and test": counts["across train and test"],
    }
    return {name: "not checked" if n is None else f"{n:,}" for name, n in shown.items()}


def meanings(found: Found) -> dict[str, str]:
    flattery = " A distance learned from labels flatters its training items, so trust the held-out."
    return {
        "map": "Only nearness means anything on a map: not the axes, nor the size of a gap."
        + (flattery if found._maps[0].note else ""),
        "suspect_labels": "Labels that are more likely wrong than right, according to models "
        "that saw neither the item nor its copies.",
        "missing_labels": "A class for each unlabelled item, the surest first.",
        "duplicate_groups": "Items that repeat one another. A copy across train and test flatters "
        "every test score, and copies with different labels cannot both be right.",
        "outliers": "The items that are least like any other, whatever their labels.",
        "confused_classes": "Which classes are taken for which, by models that never saw the "
        "item’s label. A pair that is confused both ways may really be one class.",
    }


def remark(stem: str, line: Any) -> str:
    """Why an item is on the list `stem`, in a few words. `line` is its line there."""
    if stem == "suspect_labels":
        return f"{min(line.score, 0.99):.0%} likely to be wrong"
    if stem == "missing_labels":
        return f"{min(line.score, 0.99):.0%} likely to be right"
    if stem == "duplicate_groups":
        kinds = {"original": "the original", "exact": "an exact copy"}
        return kinds.get(line.kind) or f"a near copy, {line.similarity:.0%} alike"
    if line.score > 0:
        return f"{line.score:.2f} times as far from its neighbours as is usual"
    return str(line.reason)


def group_heading(members: pd.DataFrame) -> str:
    """What is wrong with one of `duplicate_groups`."""
    faults = [f"{len(members):,} copies"]
    if len(set(members["label"]) - {UNLABELLED}) > 1:
        faults.append("labels differ")
    if members["is_test"].nunique() > 1:
        faults.append("in both train and test")
    return " · ".join(faults)
