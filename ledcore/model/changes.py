"""What is new in a second file: topics that grew or shrank, new topics, and copies.

One walk runs over both files and cannot tell which item came from which. If nothing has changed,
any group that it finds is a random draw from the two, which makes Fisher's exact test valid.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control, hypergeom

from ledcore.base.arrays import Bools, Ints, Matrix
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, portion
from ledcore.base.wording import counted
from ledcore.dataset import UNLABELLED, Dataset
from ledcore.features.settings import FeatureSettings
from ledcore.files.datasets.batches import Expected, fitted
from ledcore.files.sources import Upload
from ledcore.files.writing.write_back import write_back
from ledcore.histograms.rows import members_of
from ledcore.model.copies.finding import find_copies
from ledcore.model.copies.wrapped_copies import wrapped_copies
from ledcore.model.topics.named_topics import TYPICAL, Topics, by_typicality
from ledcore.model.topics.survey import Survey

_FALSE_ALARMS = 0.01  # the chance of any, among the old topics and again among the new
_FALSE_STRAYS = 0.1  # of the lone items that are called unfamiliar
_NEW = 10  # a topic is new if its share of the first file is under a tenth of that of the second


@dataclass(frozen=True, eq=False, repr=False)
class Changes:
    """`table` has a row for each topic: its `name`, its items `before` and `after`, its `change`
    ("new", "grew", "shrank" or ""), and rows of the second file that are `typical` of it. `items`
    has a row for each item of that file: its `topic`, whether it is `unfamiliar`, and the id of
    the item that it is a `copy_of`. `both` is the survey of the two files, the first one first."""

    new: Dataset
    table: pd.DataFrame
    items: pd.DataFrame
    both: Survey
    originals: Ints  # the rows behind `copy_of`, or −1

    @property
    def changed(self) -> list[str]:
        return self.table["name"][self.table["change"] != ""].tolist()

    def summary(self) -> str:
        kinds = self.table["change"].value_counts()
        parts = [f"{kinds[kind]:,} {kind}" for kind in ("new", "grew", "shrank") if kind in kinds]
        topics = f"Topics: {', '.join(parts)}" if parts else "No topic changed beyond chance"
        unfamiliar, copies = self.items["unfamiliar"].sum(), (self.items["copy_of"] != "").sum()
        return (
            f"{topics}. Of {counted(len(self.items), 'item')}, {unfamiliar:,} unfamiliar and "
            f"{copies:,} copied from the first file."
        )

    def shares(self) -> pd.DataFrame:
        """`table`, with each count as a share of its file."""
        counts = self.table[["before", "after"]]
        return self.table.assign(**counts / counts.sum())

    def file(self, suffix: str = "", only: list[int] | None = None) -> Upload:
        """The second file, with the columns of `items` added."""
        return write_back(self.new, added=self.items, only=only, suffix=suffix, ending="compared")


def expected_after(old: Dataset) -> Expected:
    """What a second file must hold, to be compared with this one."""
    return Expected(old.kind, old.schema, list(old.bin_names or []), old.vectors is not None)


class TwoFiles:
    """Both on one walk. All that is slow is done here, whatever the topics."""

    def __init__(
        self, old: Dataset, new: Dataset, features: FeatureSettings, monitor: Monitor
    ) -> None:
        self._new, both = new, _joined(old, fitted(new, expected_after(old)))
        self._is_new = np.arange(len(both)) >= len(old)
        self.both = Survey.of_dataset(both, features, portion(monitor, 0, 0.8))
        self._originals = _originals(both, len(old), portion(monitor, 0.8, 1))
        self._new_topics = self._find_new_topics()

    def changes(self, topics: Topics) -> Changes:
        is_new, known = self._is_new, len(topics)
        groups = self._by_neighbours(topics.of_items)
        for number, members in enumerate(self._new_topics):
            groups[members] = known + number
        names = [*topics.table["name"], *self._new_names(topics)]
        before, after = (np.bincount(groups[side], None, len(names)) for side in (~is_new, is_new))
        # New topics shrink every other's share, so the others are compared among themselves.
        sizes = (before + after)[:known]
        tested = hypergeom(max(sizes.sum(), 1), after[:known].sum(), sizes)
        grew, shrank = tested.sf(after[:known] - 1), tested.cdf(after[:known])
        limit = _FALSE_ALARMS / (2 * known)
        is_larger = (after / after.sum() > before / before.sum())[:known]
        change = np.select([is_larger & (grew < limit), shrank < limit], ["grew", "shrank"], "")
        central = by_typicality(self.both, groups)
        central = central[is_new[central]]
        table = pd.DataFrame(
            {
                "name": names,
                "before": before,
                "after": after,
                "change": [*change.tolist(), *["new"] * len(self._new_topics)],
                "typical": [
                    (central[groups[central] == group][:TYPICAL] - before.sum()).tolist()
                    for group in range(len(names))
                ],
            }
        )
        shift = abs(after / after.sum() - before / before.sum())
        order = np.lexsort((-shift, table["change"] != "new", table["change"] == ""))
        items = {
            "topic": np.array(names, object)[groups[is_new]],
            "unfamiliar": ((groups[is_new] >= known) | self._strays()) & (self._originals < 0),
            "copy_of": [self.both.ids[row] if row >= 0 else "" for row in self._originals],
        }
        return Changes(
            self._new, table.iloc[order], pd.DataFrame(items), self.both, self._originals
        )

    def _by_neighbours(self, old_topics: Ints) -> Ints:
        """The topic in which the walk first meets the old file. No item counts as its own
        neighbour, so the items of both files are placed by one rule."""
        walk, members = self.both.walk, members_of(old_topics).T
        votes = (walk.edges[:, : len(old_topics)] @ members).tocsr()
        groups = np.asarray(votes.argmax(axis=1)).ravel().astype(int)
        ends, is_alone = walk.items.ends, np.diff(votes.indptr) == 0
        centres = (members.T @ ends[: len(old_topics)]) / members.sum(axis=0)[:, None]
        nearness = ends[is_alone] @ centres.T - np.square(centres).sum(axis=1) / 2
        groups[is_alone] = nearness.argmax(axis=1)
        return groups

    def _find_new_topics(self) -> list[Bools]:
        """Branches of the two files' tree that hold, beyond chance, almost only new items."""
        tree, is_new = self.both.tree, self._is_new
        first, last = tree.branches().T
        before, after = (
            np.append(0, np.bincount(tree.leaves[side], None, tree.most).cumsum())
            for side in (~is_new, is_new)
        )
        n_old, n_new = before[-1], after[-1]
        before, after = before[last + 1] - before[first], after[last + 1] - after[first]
        chance = hypergeom.sf(after - 1, n_old + n_new, n_new, before + after)
        # Only branches large enough to pass count as tests (Tarone 1990).
        least = hypergeom.sf(
            np.minimum(before + after, n_new) - 1, n_old + n_new, n_new, before + after
        )
        limits = _FALSE_ALARMS / np.arange(1, len(least) + 1)
        limit = limits[np.argmax(np.append(np.sort(least)[1:], 1) >= limits)]
        is_found = (chance < limit) & (_NEW * before * n_new < after * n_old)
        # A branch of several new topics is divided as the two files' own topics divide it.
        usual, taken = tree.cut(tree.sensible), np.zeros(tree.most, bool)
        found = []
        spans = usual[first] != usual[last]
        for branch in np.lexsort((-after, chance, spans)):
            leaves = slice(first[branch], last[branch] + 1)
            if is_found[branch] and not taken[leaves].any():
                taken[leaves] = True
                found.append((tree.leaves >= leaves.start) & (tree.leaves < leaves.stop))
        return found

    def _new_names(self, topics: Topics) -> list[str]:
        terms, names = self.both.terms, topics.table["name"].tolist()
        for number, members in enumerate(self._new_topics, 1):
            words = terms.telling(members.astype(int), 3)[1] if terms else []
            name = f"new: {', '.join(words)}"
            names.append(name if words and name not in names else f"new topic {number}")
        return names[len(topics) :]

    def _strays(self) -> Bools:
        """New items that lie farther from the old file than chance explains, as judged by how far
        the old items lie from each other. Where no neighbour is old, the last gives a bound."""
        placed, is_new = self.both.walk.items, self._is_new
        if not placed.gaps.size:
            return np.zeros(is_new.sum(), bool)
        gaps = np.where(is_new[placed.neighbours], placed.gaps[:, -1:], placed.gaps).min(axis=1)
        usual = np.sort(gaps[~is_new])
        farther = len(usual) - np.searchsorted(usual, gaps[is_new] - 1e-6)
        chances = (1 + farther) / (1 + len(usual))
        for members in self._new_topics:  # found already, they would only lower the bar for others
            chances[members[is_new]] = 1
        rates = false_discovery_control(chances)
        # A lone stray can never stand out among many tests, so it must do so by a wide margin.
        is_remote = gaps[is_new] > usual[-1] + (usual[-1] - np.median(usual)) / 4 + 1e-6
        return (rates <= _FALSE_STRAYS) | is_remote


def _joined(old: Dataset, new: Dataset) -> Dataset:
    def stacked(first: Matrix, second: Matrix) -> Matrix:
        if sparse.issparse(first) or sparse.issparse(second):
            return sparse.vstack(list(map(sparse.csr_array, (first, second))), format="csr")
        return np.vstack([first, second])

    parts: dict[str, Any] = {}
    if old.counts is not None:
        parts["counts"] = stacked(old.counts, new.counts)
    if old.vectors is not None:
        parts["vectors"] = stacked(old.vectors, _vectors_like(old, new))
    if old.texts:
        parts["texts"] = old.texts + (new.texts or [""] * len(new))
    if old.photos and new.photos:
        parts["photos"] = old.photos + new.photos
    return Dataset(
        f"{old.name} and {new.name}",
        old.kind,
        old.ids + new.ids,
        np.full(len(old) + len(new), UNLABELLED, object),
        bin_names=old.bin_names,
        bin_labels=old.bin_labels,
        **parts,
    )


def _vectors_like(old: Dataset, new: Dataset) -> Matrix:
    assert old.vectors is not None
    vectors = new.vectors if new.counts is None else sparse.csr_array(new.counts).toarray()
    if vectors is None or vectors.shape[1] != old.vectors.shape[1]:
        raise InputError(
            f"{old.name} comes with vectors of {old.vectors.shape[1]:,} numbers. {new.name} needs "
            "such vectors too, from the same encoder."
        )
    return vectors.astype(old.vectors.dtype)


def _originals(both: Dataset, n_old: int, monitor: Monitor) -> Ints:
    """For each new item, the row of an old one that it repeats, or −1."""
    copies = find_copies(both, monitor=portion(monitor, 0, 0.5))
    _, earliest, sets = np.unique(copies.sets, return_index=True, return_inverse=True)
    rows = np.where(copies.first < n_old, copies.first, earliest[sets])[n_old:]
    if both.texts:
        old, new = both.texts[:n_old], both.texts[n_old:]
        unwrapped = wrapped_copies(new, old, portion(monitor, 0.5, 0.75))
        wrapped = {inner: outer for outer, inner in unwrapped.items()}
        for row, original in (
            wrapped | wrapped_copies(old, new, portion(monitor, 0.75, 1))
        ).items():
            rows[row] = original if rows[row] >= n_old else rows[row]
    return np.where(rows < n_old, rows, -1)
