"""Items that are histograms already."""

from typing import Any, Literal, Self

import msgspec

from ledcore.base.arrays import Matrix
from ledcore.base.progress import Monitor, silent
from ledcore.features.featuriser import Featuriser, TrainingSet, checked_counts
from ledcore.files.bundle import Section, damaged


class _Saved(msgspec.Struct):
    bin_names: list[str]
    bin_labels: list[str] | None = None
    bin_noun: Literal["bin", "taxon"] = "bin"


class TableColumns(Featuriser):
    """The featuriser whose bins are the columns of a table of counts."""

    kind, feature = "histograms", "columns"

    def __init__(
        self, names: list[str], labels: list[str] | None = None, noun: str = "bin"
    ) -> None:
        self.bin_names, self.bin_labels, self.bin_noun = names, labels, noun

    @classmethod
    def fit(cls, training: TrainingSet, monitor: Monitor) -> tuple[Self, Matrix]:
        dataset, counts = training.dataset, training.dataset.counts
        assert counts is not None
        names = dataset.bin_names or [f"bin {n + 1}" for n in range(counts.shape[1])]
        columns = cls(names, dataset.bin_labels, dataset.bin_noun)
        return columns, columns.transform(counts)

    @classmethod
    def load(cls, section: Section) -> Self:
        saved = section.settings(_Saved)
        if saved.bin_labels is not None and len(saved.bin_labels) != len(saved.bin_names):
            raise damaged("its lists of bins differ in length")
        return cls(saved.bin_names, saved.bin_labels, saved.bin_noun)

    def to_section(self) -> Section:
        return Section({name: getattr(self, name) for name in _Saved.__struct_fields__})

    def transform(self, items: Any, monitor: Monitor = silent) -> Matrix:
        """The same counts, once they are known to fit these bins."""
        return checked_counts(items, len(self.bin_names))
