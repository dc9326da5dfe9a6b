"""A dataset's items with the distances learned from them, ready to search and to save."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from numbers import Integral
from typing import IO, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone

from ledcore.base.arrays import Bools, Floats, Ints, Labels, Matrix
from ledcore.base.checks import whole_number
from ledcore.base.errors import InputError
from ledcore.base.limits import check_limit
from ledcore.base.memo import memo_of
from ledcore.base.messages import as_message
from ledcore.base.progress import Monitor, Step, silent
from ledcore.base.wording import counted, quoted
from ledcore.dataset import UNLABELLED, Dataset, Kind, Schema
from ledcore.features.featuriser import Featuriser, RawQuery
from ledcore.files.sources import Source, Upload
from ledcore.histograms.estimator import LED
from ledcore.histograms.explain import explain
from ledcore.histograms.item_walk import ItemWalk
from ledcore.histograms.rows import compact_rows
from ledcore.model.depth import thinned
from ledcore.model.distances.known_methods import (
    METHODS,
    RIVALS,
    check_methods,
    display_names,
    tree_obstacle,
)
from ledcore.model.distances.method import Context, Searchable, Training, UserTree
from ledcore.model.feedback import ExampleSearch, Ranking
from ledcore.model.model_file import read_model, write_model
from ledcore.model.neighbour_graph import neighbour_graph
from ledcore.model.prediction.new_items import predict_items
from ledcore.model.prediction.predictors import Features
from ledcore.model.previews import fingerprint, fingerprints
from ledcore.model.queries import Resolved, in_model_order, named_rows
from ledcore.model.report import Report
from ledcore.model.splits import Split
from ledcore.model.swaps import swap_table
from ledcore.model.topics.named_topics import Topics
from ledcore.model.topics.survey import Survey
from ledcore.model.train_settings import TrainSettings
from ledcore.model.words import WordTable

MAX_MATRIX_ITEMS = 10_000


Query: TypeAlias = int | RawQuery | Resolved


@dataclass(eq=False, repr=False, kw_only=True)
class TrainedModel:
    """What `train` returns, and what a model file holds.

    Attributes:
        led: the fitted `LED`.
        report: the scores on the held-out items, or None if there was no test.
        notes: sentences on what was left out or capped.
        name, kind: of the dataset; `kind` is "histograms", "texts", "photos" or "vectors".
        ids, labels, counts, held_out: one entry for every item, in file order.
        excerpts, thumbnails: each text's start, each photo as a small JPEG; or None.
        groups, columns: each item's group, or None; the file's other columns, by name.
        depth: the total to which all counts were thinned, or 0 if they are whole.
        settings, schema: how it was trained (None in an old file), and how its data was read.
        featuriser: its `bin_names` are the columns of `counts`.

    >>> from ledcore import Dataset, train
    >>> counts = [[5, 1, 0], [4, 2, 0], [0, 1, 5], [0, 2, 4]]
    >>> model = train(Dataset.from_counts(counts, ["cat", "cat", "dog", "dog"]), hold_out=0)
    >>> model.neighbors([0, 1, 9], k=2)["label"].tolist()
    ['dog', 'dog']
    >>> model.predict([[9, 1, 0]])["predicted"].tolist()
    ['cat']
    """

    name: str
    ids: list[str]
    labels: Labels
    counts: Matrix
    featuriser: Featuriser
    led: LED
    split: Split
    units: Ints  # shared by the members of a group, and by copies
    settings: TrainSettings | None = None
    depth: int = 0
    schema: Schema = field(default_factory=Schema)
    groups: Labels | None = None
    columns: dict[str, list[str]] = field(default_factory=dict)
    tree: UserTree | None = None
    fingerprints: Ints | None = None
    excerpts: list[str] | None = None
    thumbnails: list[bytes] | None = None
    learned: dict[str, Any] = field(default_factory=dict)  # by each `fit`; None until it is rerun
    report: Report | None = None
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        classes = len(set(self.labels) - {UNLABELLED})
        items = counted(len(self.ids), self.kind.removesuffix("s"))
        labelled = f"{np.sum(self.labels != UNLABELLED):,} labelled in {classes:,} classes"
        lines = [f"LED on {self.name}: {items}, {labelled if classes else 'none labelled'}."]
        lines += [note.text for note in map(as_message, self.notes) if note.kind == "warning"]
        lines.append(
            repr(self.report) if self.report else "No held-out items with labels, so no score."
        )
        return "\n".join(lines)

    @property
    def kind(self) -> Kind:
        return self.featuriser.kind

    @cached_property
    def held_out(self) -> Bools:
        return np.isin(np.arange(len(self.ids)), self.split.test)

    @cached_property
    def is_empty(self) -> Bools:
        """Which items have no counts, such as a text without a word of the vocabulary."""
        return np.asarray(self.counts.sum(axis=1)).ravel() == 0

    @cached_property
    def is_shallow(self) -> Bools:
        """Which items have fewer counts than `depth`, and so cannot be compared on equal terms."""
        return np.asarray(self.counts.sum(axis=1)).ravel() < self.depth

    @cached_property
    def word_table(self) -> WordTable:
        rows = np.flatnonzero(~self.held_out)
        return WordTable(self.led, self.featuriser, self.counts[rows], self.labels[rows])

    @property
    def rivals(self) -> list[str]:
        """The rivals that have been learned on request, such as `"itml"`."""
        return sorted(key for key in self.learned if key in RIVALS and not METHODS[key].is_default)

    @property
    def methods(self) -> list[str]:
        """The distances that suit this model, for `neighbors` and `distances`."""
        classes = set(self.labels[self.usable(self.split.train, labelled=True)])
        return [
            key
            for key, method in METHODS.items()
            if method.suits(self.kind, self.tree is not None)
            and not tree_obstacle(key, self.tree)
            and (len(classes) > 1 or not method.fit)
        ]

    @property
    def control(self) -> str:
        """The distance that LED is judged against: cosine on vectors, or else LED untrained."""
        if self.featuriser.vectors is not None:
            return "cosine"
        return "euclidean" if self.led.form == "metric" else "l1"

    @property
    def names(self) -> dict[str, str]:
        """Each distance's name on screen."""
        has_tree = self.tree is not None
        known = [key for key, method in METHODS.items() if has_tree or not method.needs_tree]
        return display_names(known, self.control)

    def add_rival(self, method: str, monitor: Monitor = silent) -> None:
        """Learn a rival from the training items. `neighbors` does so when it needs one.

        Args:
            method: the rival, such as `"itml"` or `"nca"`.
            monitor: called with each step of the work.
        """
        check_methods([method], RIVALS)
        self.learn(method, monitor)

    def row(self, id: str | int) -> int:
        """The row number of the item with this id."""
        rows = [row for row, name in enumerate(self.ids) if name == str(id)]
        if len(rows) != 1:
            amount = f"{len(rows):,} items" if rows else "no item"
            raise InputError(
                f"{self.name} has {amount} with the id {quoted(id)}. "
                f"Its ids look like {quoted(self.ids[0])}."
            )
        return rows[0]

    def resolve(self, query: Query, name: str | None = None) -> Resolved:
        """Count a query as the items were counted. Refuses one that leaves nothing to compare.

        Args:
            query: as for `neighbors`.
            name: among several items with the query's content, the id of the one that it is.

        Returns:
            The query's `.counts` (one row), and `.itself`: the item that it is, or None.
        """
        if isinstance(query, Resolved):
            return query
        if query is None or isinstance(query, bool | float):
            raise InputError(f"A query is a row number, or one of the {self.kind}, not {query!r}.")
        vectors = self.featuriser.vectors
        if isinstance(query, Integral):
            row, last = int(query), len(self.ids) - 1
            if not 0 <= row <= last:
                raise InputError(f"There is no item {row}: rows go from 0 to {last:,}.")
            if self.is_empty[row]:
                raise InputError(self.featuriser.why_empty())
            return Resolved(self.counts[[row]], row, None if vectors is None else vectors[[row]])
        query = in_model_order(query, self.featuriser, self.schema)
        asked, copies = self.featuriser.count_query(query), []
        counts = thinned(asked.counts, self.depth)
        if asked.content is not None:
            mark = np.uint64(fingerprint(asked.content))
            copies = np.flatnonzero(self.fingerprints == mark).tolist()
        elif vectors is not None and asked.vector is not None:
            copies = np.flatnonzero(np.abs(vectors - asked.vector).max(axis=1) < 1e-6).tolist()
        elif self.fingerprints is None:
            copies = _equal_rows(counts, self.counts)
        itself = min(copies, key=lambda copy: self.ids[copy] != name, default=None)
        return Resolved(counts, itself, asked.vector)

    def neighbors(
        self,
        query: Query | None = None,
        k: int = 5,
        method: str = "led",
        *,
        id: str | int | None = None,
        row: int | None = None,
        like: Sequence[Query] = (),
        unlike: Sequence[Query] = (),
    ) -> pd.DataFrame:
        """The items nearest to a query.

        A query never finds itself, and one with the very content of an item counts as that item.

        Args:
            query: an item's row number, a text, a photo (its bytes or path) or a histogram.
                A model on vectors takes a vector in place of a histogram. A row of a DataFrame
                is matched by its columns' names.
            k: how many. All are listed if there are fewer.
            method: the distance, such as `"led"`, `"l1"` or `"itml"`.
            id, row: in place of `query`, an item by its own id or by its row number from 0.
            like, unlike: further examples of what is wanted, and of what is not: row numbers, ids
                as strings, or queries. With `like`, the query may be left out.

        Returns:
            A table of `row`, `id`, `label`, `distance` and, for texts, `text`; nearest first. With
            examples it is sorted by a further column, `score`, and lists none of them.
        """
        k = whole_number(k, "number of neighbours", 1)
        check_methods([method])
        first = []
        if query is not None:
            first.append(self._named(query, ids_first=self.kind != "texts"))
        if id is not None:
            first.append(self.resolve(self.row(id)))
        if row is not None:
            first.append(self.resolve(whole_number(row, "row", 0)))
        wanted, unwanted = self._examples(like, "like"), self._examples(unlike, "unlike")
        if len(first) > 1 or not first + wanted:
            raise InputError("Give one thing to search with: a query, id=, row= or like=[…].")
        if wanted or unwanted:
            if method != "led":
                raise InputError(f"like= and unlike= work with LED, not with {method!r}.")
            ranking = self.rank_by_examples(first + wanted, unwanted, k)
            return self._hits(ranking.rows, distance=ranking.distances, score=ranking.scores)
        resolved, searched = first[0], np.flatnonzero(~self.is_empty)
        asked = resolved.vector if self._takes_vectors(method) else resolved.counts
        (distances,) = self._whole_index(method).scan(asked, lambda _, found: found[0])
        order = np.argsort(distances, kind="stable")[: k + 1]
        order = order[searched[order] != resolved.itself][:k]
        return self._hits(searched[order], distance=distances[order].astype(float))

    def rank_by_examples(self, like: Sequence[Query], unlike: Sequence[Query], k: int) -> Ranking:
        """The ranking behind `neighbors(like=…, unlike=…)`, with what the examples changed."""

        def make() -> ExampleSearch:
            searched = np.flatnonzero(~self.is_empty)
            return ExampleSearch(self.led, self._whole_index("led"), searched, self.walk())

        search = memo_of(self).get("examples", (), make)
        return search.rank(list(map(self.resolve, like)), list(map(self.resolve, unlike)), k)

    def explain(self, a: Query, b: Query, top: int = 8) -> pd.DataFrame:
        """What makes up the LED distance between two items.

        Args:
            a, b: each an item's id as a string, or any query that `neighbors` takes.
            top: how many bins of each side are listed by name. The others share a row.

        Returns:
            One row for each bin that `a` has more of (`from`) and each that `b` has more of (`to`),
            the largest first. `part` is `moved` times `round_trip`, the chain's steps there and
            back, and adds up to the distance. Under the metric form it is also divided by that
            distance, and a last row gives back what the two sides cost within themselves.
        """
        first, second = self._named(a, ids_first=True).counts, self._named(b, ids_first=True).counts
        found = explain(self.led.distance_, first, second, top=whole_number(top, "top", 1))
        return swap_table(found, self.featuriser.bin_labels or self.featuriser.bin_names, top)

    def words(
        self,
        words: str | Iterable[str | int] | None = None,
        k: int = 4,
        *,
        outgoing: bool = False,
        all_bins: bool = False,
    ) -> pd.DataFrame:
        """The words, or other bins, that most readily turn into each of `words`.

        Args:
            words: bins by name or number. By default, those typical of each class.
            k: how many to list for each.
            outgoing: list the bins that each turns into instead.
            all_bins: also list pairs of words, stop words and rare words.

        Returns:
            A table of `to`, `from` and the chain's `probability` of that step.
        """
        if not isinstance(words, Iterable | None):
            raise InputError(f"words takes a word, or a list of words or bins, not {words!r}.")
        return self.word_table.frame(words, k, outgoing=outgoing, all_bins=all_bins)

    def topics(self, count: int | None = None, monitor: Monitor = silent) -> Topics:
        """Give every item a topic. No label is used, and the same items give the same topics.

        Args:
            count: how many topics. None chooses. Finer topics always lie within coarser ones.
            monitor: called with each step of the work, which only the first call has to do.

        Returns:
            The topics: `.table` has each one's `name` and `size`, and `.of_items` each item's.
        """
        check_monitor(monitor)
        return Topics(
            memo_of(self).get("survey", (), lambda: Survey.of_model(self, monitor)), count
        )

    def neighbor_graph(
        self, k: int = 100, method: str = "led", monitor: Monitor = silent
    ) -> sparse.csr_array:
        """The near distances, for scikit-learn's TSNE and HDBSCAN with `metric="precomputed"`.

        Args:
            k: the neighbours of each item. TSNE needs over three times its perplexity.
            method: the distance, as for `neighbors`.
            monitor: called with each step of the work.

        Returns:
            A sparse items × items matrix in the items' order, symmetric and connected.
        """
        k, filled = whole_number(k, "number of neighbours", 1), np.flatnonzero(~self.is_empty)
        check_methods([method])
        index, items = self._whole_index(method), self.features(method, filled)
        return neighbour_graph(index, items, self.is_empty, k, monitor)

    def predict(self, items: Any, monitor: Monitor = silent) -> pd.DataFrame:
        """Give each new item a label, with a calibrated confidence.

        The first call fits a classifier on all the model's labelled items.

        Args:
            items: a `Dataset`, a DataFrame, a matrix, one text, or a list of texts, photos (their
                bytes or paths) or rows. A `Path` is a file or folder of items, which is read as
                the model's own data was; the result is then indexed by their ids.
            monitor: called with each step of the work.

        Returns:
            One row per item, in order: `predicted`, `confidence` from 0 to 1, `unfamiliar` for an
            item unlike any seen, and its nearest labelled items in `nearest` (their ids),
            `nearest_labels` and `nearest_rows`.
        """
        check_monitor(monitor)
        return predict_items(self, items, monitor)

    def distances(
        self, method: str = "led", rows: ArrayLike | None = None, monitor: Monitor = silent
    ) -> pd.DataFrame:
        """The distance between every two items.

        A learned distance sets its own training items apart by class, even if their labels are
        random. Test for differences between classes on the `held_out` items only.

        Args:
            method: the distance, as for `neighbors`.
            rows: the items' row numbers, or a mask such as `held_out`. By default, all items.
                Those without counts, or with fewer than `depth`, are left out.
            monitor: called with each step of the work.

        Returns:
            A symmetric table with the ids as its index and columns.
        """
        check_methods([method])
        check_monitor(monitor)
        try:
            chosen: Ints = np.arange(len(self.ids))[
                slice(None) if rows is None else np.asarray(rows)
            ]
        except (IndexError, ValueError) as error:
            raise InputError(
                f"rows takes row numbers from 0 to {len(self.ids) - 1:,}, or a mask of them."
            ) from error
        if not len(chosen := self.usable(chosen.ravel(), labelled=False)):
            raise InputError("None of these items has counts, so there is nothing to compare.")
        advice = "Use the held-out items, or a part of the data."
        check_limit("A distance matrix", len(chosen), MAX_MATRIX_ITEMS, "items", advice)
        matrix, index = np.empty((len(chosen),) * 2), self.index(method, chosen)
        for part, block in index.scan(self.features(method, chosen), lambda *found: found):
            matrix[part] = block
            monitor(Step("Measuring distances", part.stop / len(chosen)))
        for row in range(len(chosen)):  # rounding, and PLML, leave the two directions unequal
            matrix[row, :row] = matrix[:row, row] = (matrix[row, :row] + matrix[:row, row]) / 2
            matrix[row, row] = 0
        ids = [self.ids[row] for row in chosen]
        return pd.DataFrame(matrix, index=ids, columns=ids, copy=False)

    def save(self, target: str | os.PathLike[str] | IO[bytes], *, previews: bool = True) -> None:
        """Write the model file. It holds every item's counts, so sharing it shares the data.

        Args:
            target: a path, which is replaced atomically, or an open binary file.
            previews: whether to include the excerpts, thumbnails, groups and other columns.
        """
        if not isinstance(target, str | os.PathLike) and not hasattr(target, "write"):
            raise InputError(f"A model is saved to a path or a binary file, not to {target!r}.")
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        if not previews:
            parts |= {"excerpts": None, "thumbnails": None, "groups": None, "columns": {}}
        write_model(target, parts)

    @classmethod
    def load(cls, source: Source | IO[bytes]) -> Self:
        """Open a model file.

        Args:
            source: the path of a file from `save` or from `LED.save`, or that file, open.

        Returns:
            The model. A lone `LED` opens as a table of histograms.
        """
        if not isinstance(source, str | os.PathLike | Upload) and not hasattr(source, "read"):
            raise InputError(f"A model is loaded from a path or a binary file, not {source!r:.60}.")
        return cls(**read_model(source))

    def usable(self, rows: Ints, *, labelled: bool) -> Ints:
        """Those of `rows` that are neither empty nor shallow and, if asked, have a label."""
        rows = rows[~self.is_empty[rows] & ~self.is_shallow[rows]]
        return rows[self.labels[rows] != UNLABELLED] if labelled else rows

    def walk(self, monitor: Monitor = silent) -> ItemWalk:
        """The walk over all the items. It is made on first use, and knows no label."""
        make = partial(ItemWalk.over, self.counts, self.featuriser.vectors, monitor)
        return memo_of(self).get("walk", (), make)

    def inputs(self) -> Features:
        """All the items, and how this model learns, as the classifier takes them."""
        vectors = self.featuriser.vectors
        if vectors is not None:
            return Features(self.counts, vectors).on_walk(self.walk())
        return Features(
            self.counts,
            bin_positions=self.featuriser.bin_positions,
            led=clone(self.led),
            tree=self.tree.chain() if self.tree else None,
            trained=self.led.distance_,
            saw_labels=len(self.led.classes_) > 0,
        )

    def index(self, method: str, rows: Ints) -> Searchable:
        """These nonempty rows under one distance."""
        learned = self.learn(method)
        context = Context(self.led, learned, self.tree, self._takes_vectors(method))
        return METHODS[method].index(self.features(method, rows), context)

    def features(self, method: str, rows: Ints) -> Matrix:
        """These items as a distance takes them: their counts, or their vectors."""
        source: Matrix = self.featuriser.vectors if self._takes_vectors(method) else self.counts
        return source[rows]

    def was_trained_on(self, dataset: Dataset) -> bool:
        """Whether it holds these items. Ids alone would not tell: by default they are numbers."""
        if (self.kind, self.ids) != (dataset.kind, dataset.ids):
            return False
        ours: Matrix
        theirs: Matrix
        if dataset.texts or dataset.photos:
            ours, theirs = self.fingerprints, fingerprints(dataset)
            return np.array_equal(ours, theirs)
        ours, theirs = self.counts, thinned(dataset.counts, self.depth)
        if theirs is None:
            ours, theirs = self.featuriser.vectors, self.featuriser.encode(dataset.vectors)
        sums = ours.sum(axis=1), theirs.sum(axis=1)
        return ours.shape == theirs.shape and np.allclose(*sums, atol=1e-6)

    def learn(self, method: str, monitor: Monitor = silent) -> Any:
        """What a distance has learned from the training items. It learns on first use."""
        self.check_usable(method)
        name, fit = METHODS[method].name, METHODS[method].fit
        if fit is not None and self.learned.get(method) is None:
            rows = self.usable(self.split.train, labelled=True)
            classes, codes = np.unique(self.labels[rows], return_inverse=True)
            if len(classes) < 2:
                raise InputError(f"{name} learns from labels, and needs two classes or more.")
            monitor(Step(f"Learning {name}", 0))
            are_vectors = self._takes_vectors(method)
            known = self.features(method, rows) if are_vectors else compact_rows(self.counts, rows)
            self.learned[method] = fit(
                Training(known, codes, self.split.seed, monitor, are_vectors)
            )
        return self.learned.get(method)

    def check_usable(self, method: str) -> None:
        if obstacle := tree_obstacle(method, self.tree):
            raise InputError(obstacle, options=("tree",))

    def _whole_index(self, method: str) -> Any:
        searched = np.flatnonzero(~self.is_empty)
        return memo_of(self).get(("index", method), (), lambda: self.index(method, searched))

    def _hits(self, rows: Ints, **measures: Floats) -> pd.DataFrame:
        found = {"row": rows, "id": [self.ids[row] for row in rows], "label": self.labels[rows]}
        texts = {"text": [self.excerpts[row] for row in rows]} if self.excerpts else {}
        return pd.DataFrame(found | measures | texts)

    def _examples(self, given: Any, name: str) -> list[Resolved]:
        is_series = isinstance(given, pd.Series)  # one item's counts, or else several row numbers
        is_row = is_series and named_rows(given, self.featuriser, self.schema) is not None
        if is_row or isinstance(given, str | bytes | os.PathLike | Integral):
            given = [given]
        if isinstance(given, dict | pd.DataFrame) or not isinstance(given, Iterable):
            raise InputError(f"{name} takes a list of row numbers, ids or queries.")
        return [self._named(example, ids_first=True) for example in given]

    def _named(self, query: Query, ids_first: bool) -> Resolved:
        """`resolve` for a caller who may mean an id. A number that could be either gets a word."""
        if isinstance(query, str) and ids_first and query in self.ids:
            return self.resolve(self.row(query))
        resolved = self.resolve(query)
        could_be_id = isinstance(query, Integral) and self._has_own_ids and str(query) in self.ids
        if could_be_id and (id := self.ids[resolved.itself or 0]) != str(query):
            warnings.warn(
                f"{query!s} is taken as a row number: the item with the id {id}. "
                f"Your item {query!s} is in row {self.ids.index(str(query))}. To leave no doubt, "
                f"write id={query!s} or row={query!s}; in a list, write the id as '{query!s}'.",
                stacklevel=3,
            )
        return resolved

    @cached_property
    def _has_own_ids(self) -> bool:
        """False for items that the reader has only numbered."""
        numbered = (id == str(number) for number, id in enumerate(self.ids, 1))
        return bool(self.schema.id_column) or not all(numbered)

    def _takes_vectors(self, method: str) -> bool:
        return METHODS[method].takes_vectors and self.featuriser.vectors is not None


def check_monitor(monitor: object) -> None:
    if not callable(monitor):
        raise InputError(f"monitor must be a function that takes each step, not {monitor!r}.")


def _equal_rows(row: Matrix, counts: Matrix) -> list[int]:
    """The rows of `counts` that equal `row`. One product narrows the search to a few."""
    query = sparse.csr_array(row).toarray().ravel()
    probe = query / query.max()
    likely = np.flatnonzero(np.isclose(counts @ probe, query @ probe, rtol=1e-9, atol=0))
    repeated = sparse.csr_array(row)[np.zeros(len(likely), int)]
    return likely[(sparse.csr_array(counts[likely]) != repeated).sum(axis=1) == 0].tolist()
