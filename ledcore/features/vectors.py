"""The featuriser of vectors. `prototypes` says how one becomes a histogram."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from scipy import sparse

from ledcore.base.arrays import Floats, Matrix
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, silent
from ledcore.dataset import UNLABELLED, Dataset, Kind
from ledcore.features.featuriser import CountedQuery, Featuriser, RawQuery, TrainingSet
from ledcore.features.prototypes import MOST_EXAMPLES, MOST_TRAITS, Collection, Prototypes, match
from ledcore.files.bundle import Section
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.histograms.rows import unit_rows


class _Saved(msgspec.Struct):
    kind: Kind


def fit_vectors(
    training: TrainingSet, vectors: Floats, monitor: Monitor
) -> tuple[Prototypes, TreeChain, Matrix]:
    """The bins for these unit vectors, their chain, and every item's histogram."""
    collection, labels = Collection(training, vectors, monitor), training.dataset.labels
    bins, chain = collection.with_labels(np.where(training.labelled, labels, UNLABELLED))
    return bins, chain, bins.histograms(vectors, collection.matched)


class OwnVectors(Featuriser):
    """The featuriser of vectors that came with the data, alone or beside texts or photos."""

    feature, bin_noun = "vectors", "example"
    vectors: Floats

    def __init__(self, kind: Kind, prototypes: Prototypes, chain: TreeChain | None = None) -> None:
        self.kind, self.prototypes, self.vectors = kind, prototypes, prototypes.vectors
        self.bin_names, self.bin_items = prototypes.names, prototypes.rows[:, None]
        self.chain, self._examples = chain, prototypes.vectors[prototypes.rows]

    @classmethod
    def fit(cls, training: TrainingSet, monitor: Monitor) -> tuple[Featuriser, Matrix]:
        vectors = unit_rows(_vectors_of(training.dataset))
        bins, chain, counts = fit_vectors(training, vectors, monitor)
        return cls(training.dataset.kind, bins, chain), counts

    @staticmethod
    def most_bins(dataset: Dataset) -> int:
        width = MOST_TRAITS if dataset.vectors is None else dataset.vectors.shape[1]
        n_classes = len(set(dataset.labels) - {UNLABELLED})
        return min(len(dataset), MOST_EXAMPLES) + 2 * min(width, MOST_TRAITS) + n_classes

    @classmethod
    def load(cls, section: Section) -> Featuriser:
        return cls(section.settings(_Saved).kind, Prototypes.load(section))

    def to_section(self) -> Section:
        return self.prototypes.to_section()

    def encode(self, items: Any, monitor: Monitor = silent) -> Floats:
        if are_contents(items):
            raise InputError(
                "This model was trained on vectors that came with its data, so it cannot encode a "
                "new text or photo. Give the query's vector, made in the same way, or pick an item."
            )
        return self._checked(items)

    def _checked(self, items: Any) -> Floats:
        try:
            rows = np.atleast_2d(items.toarray() if sparse.issparse(items) else items)
            rows = np.asarray_chkfinite(rows, float)
        except (TypeError, ValueError) as error:
            raise InputError("A vector must be a row of finite numbers.") from error
        if rows.shape[1:] != self.vectors.shape[1:]:
            raise InputError(
                f"The query has {rows.shape[-1]:,} numbers, and the model's vectors have "
                f"{self.vectors.shape[1]:,}. Make it with the encoder that made them."
            )
        return unit_rows(rows)

    def count(self, vectors: Floats, monitor: Monitor = silent) -> Matrix:
        """The histograms of unit vectors."""
        bins = self.prototypes
        return bins.histograms(
            vectors, match(vectors, self._examples, bins.near, bins.ridge, monitor)
        )

    def transform(self, items: Any, monitor: Monitor = silent) -> Matrix:
        """The histograms of items, or of the vectors that `encode` made of them."""
        vectors = self.encode(items, monitor) if are_contents(items) else self._checked(items)
        return self.count(vectors)

    def count_query(self, query: RawQuery) -> CountedQuery:
        content = self.query_content(query)
        vector = self.encode(query if content is None else [content])
        if len(vector) != 1:
            raise InputError(f"A query is one vector, but this one has {len(vector):,} rows.")
        if not vector.any():
            raise InputError(self.why_empty())
        return CountedQuery(self.count(vector), content, vector)

    def count_dataset(self, dataset: Dataset, monitor: Monitor = silent) -> tuple[Matrix, Floats]:
        vectors = self.encode(self._items_of(dataset), monitor)
        return self.count(vectors), vectors

    def _items_of(self, dataset: Dataset) -> Any:
        # A table of vectors without a negative number is read as counts.
        return _vectors_of(dataset) if dataset.counts is None else dataset.counts

    def why_empty(self) -> str:
        return "Every number of this vector is zero, so it has no direction to compare."


def are_contents(items: Any) -> bool:
    """Whether these are texts or photos, and not numbers."""
    return isinstance(items, Sequence) and len(items) > 0 and isinstance(items[0], str | bytes)


def _vectors_of(dataset: Dataset) -> Floats:
    if dataset.vectors is None:
        raise InputError(
            f"{dataset.name} comes without vectors. Add one for each item.", options=("vectors",)
        )
    return dataset.vectors
