"""What every featuriser does: count items, describe its bins, and save itself."""

import os
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from scipy import sparse

from ledcore.base.arrays import Floats, Ints, Matrix
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, silent
from ledcore.dataset import Dataset, Kind
from ledcore.files.bundle import Section
from ledcore.files.images import working_copy
from ledcore.files.sources import read_file
from ledcore.histograms.chains.tree_chain import TreeChain

RawQuery: TypeAlias = str | bytes | os.PathLike[str] | Matrix


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The `rows` of a dataset that a featuriser may learn from, and the seed of its choices.

    `labelled` says whether the distance will be learned from the labels.
    """

    dataset: Dataset
    rows: Ints
    seed: int = 0
    labelled: bool = True


@dataclass(frozen=True, eq=False)
class CountedQuery:
    """A query as one row of `counts`, with its text or working copy and its unit vector, if any."""

    counts: Matrix
    content: str | bytes | None = None
    vector: Floats | None = None


class Featuriser(Protocol):
    """A fitted way to turn items into histograms. Subclass it to inherit the defaults.

    Attributes:
        kind: the kind of item that it counts.
        feature: its name in the registry, among the features of that kind.
        bin_names: one name for each column of the counts.
        bin_labels: more readable names to show in their place, or None.
        bin_noun: what one bin is called in a sentence, such as "word".
        bin_colours: a CSS colour for each bin, or None.
        bin_positions: bins × dimensions, where alike bins lie close together; or None.
        bin_items: for each of the first bins, k rows of the dataset's items that show it; or None.
        chain: one that was made with the bins, for LED to take; or None. It is not saved.
        vectors: the unit vector of each of the dataset's items, if the counts come from vectors.
        notes: sentences on what was chosen in fitting.
    """

    kind: Kind
    feature: str
    bin_names: list[str]
    bin_labels: list[str] | None = None
    bin_noun: str = "bin"
    bin_colours: list[str] | None = None
    bin_positions: Floats | None = None
    bin_items: Ints | None = None
    chain: TreeChain | None = None
    vectors: Floats | None = None
    notes: Sequence[str] = ()

    @abstractmethod
    def transform(self, items: Any, monitor: Monitor = silent) -> Matrix:
        """Items × bins counts, of items in the form in which a `Dataset` holds them."""

    @abstractmethod
    def to_section(self) -> Section:
        """All that the registry's `load` needs to make this featuriser again."""

    def count_query(self, query: RawQuery) -> CountedQuery:
        """Count a text, a photo's bytes or path, or a row of counts. Refuses an empty result."""
        content = self.query_content(query)
        if content is not None:
            counts = self.transform([content])
        else:
            counts = checked_counts(query, len(self.bin_names))
        if counts.shape[0] != 1:
            raise InputError(
                f"A query is one histogram, but this one has {counts.shape[0]:,} rows."
            )
        if not counts.sum():
            raise InputError(self.why_empty())
        return CountedQuery(counts, content)

    def count_dataset(
        self, dataset: Dataset, monitor: Monitor = silent
    ) -> tuple[Matrix, Floats | None]:
        """The counts of another dataset's items, and their vectors if the model has such."""
        return self.transform(dataset.texts or dataset.photos or dataset.counts, monitor), None

    def encode(self, items: Any, monitor: Monitor = silent) -> Floats | None:
        """The items' unit vectors, if the counts come from vectors. `transform` takes them too."""
        return None

    def matching_regions(self, first: bytes, second: bytes) -> tuple[Floats, Floats] | None:
        """A grid over each of two photos: 1 where the other has a close match, 0 where none."""
        return None

    def download_notice(self) -> str | None:
        """What `download` would fetch before a new item can be counted, or None if nothing."""
        return None

    def download(self, monitor: Monitor = silent) -> None:
        """Fetch what `download_notice` names."""
        return

    def query_content(self, query: RawQuery) -> str | bytes | None:
        """The query's text, or its photo's working copy. None for a row of numbers."""
        if isinstance(query, Mapping) and not sparse.issparse(query):
            raise InputError("A row with names comes as a pandas Series. Make one of this dict.")
        listed = query if isinstance(query, list | tuple) else ()
        if self.kind in ("texts", "photos") and any(
            isinstance(each, str | bytes | os.PathLike) for each in listed
        ):
            raise InputError(
                f"A query is one of the {self.kind}, not a list. Ask for each in turn, or give "
                "the list to predict."
            )
        if not isinstance(query, str | bytes | os.PathLike):
            return None
        if self.kind == "photos":
            return working_copy(query if isinstance(query, bytes) else read_file(query).data)
        if self.kind == "texts" and isinstance(query, str):
            return query
        wanted = {"texts": "a text", "vectors": "a vector"}.get(self.kind, "a row of counts")
        raise InputError(f"This model compares {self.kind}, so the query must be {wanted}.")

    def why_empty(self) -> str:
        """What to tell someone whose query has no counts."""
        return "Every count of this histogram is zero, so there is nothing to compare."


def checked_counts(rows: Any, n_bins: int) -> Matrix:
    """The same counts as floats, once they are known to be histograms over `n_bins` bins."""
    if sparse.issparse(rows):
        counts: Matrix = sparse.csr_array(rows.reshape(-1, rows.shape[-1]))
    else:
        try:
            counts = np.atleast_2d(rows)
        except ValueError as error:
            raise InputError("The rows of the query differ in length.") from error
    if counts.shape[1] != n_bins:
        raise InputError(f"The query has {counts.shape[1]:,} bins and the model {n_bins:,}.")
    values = counts.data if sparse.issparse(counts) else counts
    if values.dtype.kind not in "biuf" or not (np.isfinite(values) & (values >= 0)).all():
        raise InputError("A histogram must hold finite numbers, none of them negative.")
    return counts.astype(np.float64, copy=False)
