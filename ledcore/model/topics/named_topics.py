"""Every item's topic at one level of detail, with names, and with what the user has changed."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Integral
from typing import Literal, Self

import msgspec
import numpy as np
import pandas as pd

from ledcore.base.arrays import Ints, Labels
from ledcore.base.checks import whole_number
from ledcore.base.errors import InputError
from ledcore.base.wording import counted, listed, quoted
from ledcore.histograms.rows import members_of, unit_rows
from ledcore.model.topics.survey import Survey

TYPICAL = 5
_WORDS, _MOST_WORDS, _LETTERS = 3, 8, 40
_LISTED, _ROUNDS = 12, 6
_EMPTY = "(nothing to go by)"


class TopicEdit(msgspec.Struct, frozen=True):
    """A change to the topic made of these leaves of the tree, at any level that has that topic."""

    kind: Literal["rename", "merge", "split"]
    leaves: tuple[int, ...]
    name: str = ""


def by_typicality(survey: Survey, groups: Ints) -> Ints:
    """All rows, by their cosine with the centre of their group.

    A few rounds of k-means first move each centre from its group's stray edges to its crowd.
    """
    positions, count = survey.walk.items.positions, groups.max() + 1
    centres = unit_rows(members_of(groups, count) @ positions)
    for _ in range(_ROUNDS - 1):
        nearest = (positions @ centres.T).argmax(axis=1)
        centres = unit_rows(members_of(nearest, count) @ positions)
    return np.argsort(-np.einsum("ij,ij->i", positions, centres[groups]), kind="stable")


class Topics:
    """What `TrainedModel.topics` returns. Topics are numbered from 0, the largest first.

    Attributes:
        table: a row for each topic, with its `name`, `size` and the rows of its `typical` items.
        of_items: each item's topic, in the items' order.
        names: the name of each item's topic.
        note: why the items have no topics of their own, or "".

    >>> from ledcore import Dataset, train
    >>> counts = [[9, 1, 0], [8, 2, 0], [7, 1, 0], [0, 1, 9], [0, 2, 8]]
    >>> dataset = Dataset.from_counts(counts, bin_names=["oak", "ash", "reed"])
    >>> topics = train(dataset, hold_out=0).topics(2).rename(1, "marsh")
    >>> topics.of_items.tolist(), topics.table["name"].tolist()
    ([0, 0, 0, 1, 1], ['oak', 'marsh'])
    """

    def __init__(
        self, survey: Survey, count: int | None = None, edits: Sequence[TopicEdit] = ()
    ) -> None:
        tree = survey.tree
        if isinstance(count, bool):
            raise InputError(f"The number of topics must be a whole number or None, not {count}.")
        self.count = tree.sensible if count is None else whole_number(count, "number of topics", 1)
        if self.count > tree.most:
            raise InputError(
                f"The items of {survey.name} can be told apart into at most "
                f"{counted(tree.most, 'topic')}, not {self.count:,}.",
                options=("count",),
            )
        self.survey, self.edits, self.note = survey, tuple(edits), tree.note
        of_leaves = tree.cut(self.count)
        for edit in self.edits:
            of_leaves = self._regrouped(of_leaves, edit)
        _, of_leaves = np.unique(of_leaves, return_inverse=True)
        by_size = np.argsort(-np.bincount(of_leaves[tree.leaves]), kind="stable")
        self._of_leaves: Ints = np.argsort(by_size)[of_leaves]
        self.of_items: Ints = self._of_leaves[tree.leaves]

    def __len__(self) -> int:
        return int(self._of_leaves.max()) + 1

    def __repr__(self) -> str:
        items = counted(len(self.of_items), "item")
        lines = [f"{counted(len(self), 'topic')} among {items} of {self.survey.name}. {self.note}"]
        for topic, (name, size) in enumerate(self.table[["name", "size"]].to_numpy()[:_LISTED]):
            lines.append(f"{topic:>3} {size:>7,}  {name}")
        if len(self) > _LISTED:
            lines.append(f"and {len(self) - _LISTED:,} more, in .table")
        return "\n".join(line.rstrip() for line in lines)

    @cached_property
    def table(self) -> pd.DataFrame:
        members = [self.members(topic) for topic in range(len(self))]
        table = {
            "name": self._names([int(rows[0]) for rows in members]),
            "size": list(map(len, members)),
            "typical": [rows[:TYPICAL].tolist() for rows in members],
        }
        return pd.DataFrame(table).rename_axis("topic")

    @cached_property
    def names(self) -> Labels:
        return self.table["name"].to_numpy(object)[self.of_items]

    @property
    def in_tree_order(self) -> list[str]:
        """The names, with related topics next to each other."""
        return self.table["name"].iloc[pd.unique(self._of_leaves)].tolist()

    def members(self, topic: int | str) -> Ints:
        """The row numbers of a topic's items, the most typical first.

        Args:
            topic: its number or its name.
        """
        return self._by_typicality[self.of_items[self._by_typicality] == self._number(topic)]

    def rename(self, topic: int | str, name: str) -> Self:
        """These topics, with another name for one.

        Args:
            topic: its number or its name.
            name: one that no other topic has.
        """
        if not isinstance(name, str) or not (name := " ".join(name.split())):
            raise InputError("A topic's name must be a text, and not an empty one.")
        if name in self.table["name"].drop(self._number(topic)).tolist():
            raise InputError(
                f"Another topic is called {quoted(name)}. Merge the two, if they are one."
            )
        return self._with(TopicEdit("rename", self._leaves([topic]), name))

    def merge(self, *topics: int | str) -> Self:
        """These topics, with several made one.

        Args:
            topics: two or more, by number or name. A name that you gave to one of them stays.
        """
        if len({self._number(topic) for topic in topics}) < 2:
            raise InputError("Name at least two different topics to merge.")
        given = (self._given_names.get(self._leaves([topic])) for topic in topics)
        return self._with(TopicEdit("merge", self._leaves(topics), next(filter(None, given), "")))

    def split(self, topic: int | str) -> Self:
        """These topics, with one divided in two where the tree would divide it next.

        Args:
            topic: its number or its name.
        """
        if not self.can_split(topic):
            raise InputError("The items of this topic are too few, or too alike, to be divided.")
        return self._with(TopicEdit("split", self._leaves([topic])))

    def can_split(self, topic: int | str) -> bool:
        """Whether `split` would succeed.

        Args:
            topic: its number or its name.
        """
        return len(self._leaves([topic])) > 1

    def _with(self, edit: TopicEdit) -> Self:
        return type(self)(self.survey, self.count, (*self.edits, edit))

    def _number(self, topic: object) -> int:
        if isinstance(topic, Integral) and 0 <= int(topic) < len(self):
            return int(topic)
        names = self.table["name"].tolist()
        if isinstance(topic, str) and topic in names:
            return names.index(topic)
        raise InputError(
            f"There is no topic {quoted(topic)}. Give a number from 0 to {len(self) - 1}, or a "
            f"name: {listed(names, 3)}."
        )

    def _leaves(self, topics: Iterable[int | str]) -> tuple[int, ...]:
        is_theirs = np.isin(self._of_leaves, list(map(self._number, topics)))
        return tuple(np.flatnonzero(is_theirs).tolist())

    def _regrouped(self, of_leaves: Ints, edit: TopicEdit) -> Ints:
        """A merge joins the topics that lie wholly in its leaves. A split needs its very topic."""
        is_named = np.isin(np.arange(len(of_leaves)), edit.leaves)
        is_inside = ~np.isin(of_leaves, of_leaves[~is_named])
        if edit.kind == "merge":
            return np.where(is_inside, of_leaves.max() + 1, of_leaves)
        is_topic = np.array_equal(is_inside, is_named) and len(set(of_leaves[is_named])) == 1
        if edit.kind == "split" and is_topic and is_named.sum() > 1:
            return np.where(self.survey.tree.second_half(is_named), of_leaves.max() + 1, of_leaves)
        return of_leaves

    @cached_property
    def _given_names(self) -> dict[tuple[int, ...], str]:
        return {edit.leaves: edit.name for edit in self.edits if edit.name}

    @cached_property
    def _by_typicality(self) -> Ints:
        return by_typicality(self.survey, self.of_items)

    def _names(self, typical: list[int]) -> list[str]:
        """The user's, or telling words, or else the most typical item. No two are the same."""
        survey = self.survey
        terms = survey.terms.telling(self.of_items, _MOST_WORDS) if survey.terms else []
        given = [self._given_names.get(self._leaves([topic])) for topic in range(len(self))]
        names: list[str] = []
        for topic, row in enumerate(typical):
            words = terms[topic] if terms else []
            fewest = _WORDS - (len("".join(words[:_WORDS])) > _LETTERS)
            options = [", ".join(words[:most]) for most in range(fewest, _MOST_WORDS + 1)]
            if not survey.walk.items.positions[row].any():
                options = [_EMPTY] if len(self) > 1 else [*options, "all items"]
            options += [f"like {survey.ids[row]}", f"like {survey.ids[row]} ({topic})"]
            free = (name for name in options if name and name not in names and name not in given)
            own = given[topic]
            names.append(own if own and own not in names else next(free))
        return names
