"""What a solver is given: its examples, its settings, and where it reports."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ledcore.base.arrays import Bools, Floats, Ints, Matrix
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, Step
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.histograms.distance import Distance

_START = Step("Starting", 0.0)


@dataclass(frozen=True)
class Snapshot(Step):
    """A report that holds the distance so far, so that a monitor can record the learning."""

    distance: Distance = field(kw_only=True)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, which only shows progress, gets a plain step."""
        return Step, (self.stage, self.fraction)


@dataclass(frozen=True)
class Pairs:
    first: Ints
    second: Ints
    same: Bools

    def __len__(self) -> int:
        return len(self.same)

    def __getitem__(self, chosen: Ints | Bools | slice) -> "Pairs":
        return Pairs(self.first[chosen], self.second[chosen], self.same[chosen])

    @classmethod
    def from_links(
        cls, must_link: ArrayLike | None, cannot_link: ArrayLike | None, n_rows: int
    ) -> "Pairs":
        must = _checked_links(must_link, "must_link", n_rows)
        cannot = _checked_links(cannot_link, "cannot_link", n_rows)
        if clash := set(map(tuple, must.tolist())) & set(map(tuple, cannot.tolist())):
            raise InputError(f"The pair {min(clash)} is both a must-link and a cannot-link.")
        first, second = np.concatenate([must, cannot]).T
        return cls(first, second, np.arange(len(first)) < len(must))

    def with_both_kinds(self, n_rows: int, rng: np.random.Generator) -> "Pairs":
        """If all pairs are of one kind, add as many random ones to set them against."""
        if self.same.any() and not self.same.all():
            return self
        first = rng.integers(n_rows, size=len(self))
        second = (first + rng.integers(1, n_rows, size=len(self))) % n_rows
        return Pairs(
            np.append(self.first, first),
            np.append(self.second, second),
            np.append(self.same, ~self.same),
        )


@dataclass(frozen=True)
class Examples:
    """Rows of counts with class `codes`, or with `pairs`, or with neither.

    Rows with the same number in `groups` are not independent, as samples of one subject are not.
    """

    counts: Matrix
    codes: Ints | None = None
    pairs: Pairs | None = None
    groups: Ints | None = None

    def __len__(self) -> int:
        return int(self.counts.shape[0])

    @property
    def classes(self) -> Ints | None:
        """The `codes`, if they differ: there is nothing to learn from a single class."""
        return self.codes if self.codes is not None and np.ptp(self.codes) else None

    def rows(self, chosen: Ints) -> "Examples":
        """Some of the rows, with their classes and groups."""
        codes, groups = (None if of is None else of[chosen] for of in (self.codes, self.groups))
        return Examples(self.counts[chosen], codes, groups=groups)


def at_most(limit: int, rows: Ints, rng: np.random.Generator) -> Ints:
    """`rows`, or a random `limit` of them in their order."""
    return rows if len(rows) <= limit else np.sort(rng.choice(rows, limit, replace=False))


def _checked_links(links: ArrayLike | None, name: str, n_rows: int) -> Ints:
    rows = np.asarray([] if links is None else links)
    if rows.size == 0:
        return np.empty((0, 2), np.int64)
    if rows.ndim != 2 or rows.shape[1] != 2 or rows.dtype.kind not in "iu":
        raise InputError(f"{name} must be pairs of row numbers, such as [(0, 3), (1, 2)].")
    if (outside := rows[(rows < 0) | (rows >= n_rows)]).size:
        raise InputError(f"{name} names row {outside[0]}, but the rows are 0 to {n_rows - 1}.")
    if (loops := rows[rows[:, 0] == rows[:, 1]]).size:
        raise InputError(f"{name} pairs row {loops[0, 0]} with itself.")
    return np.sort(rows.astype(np.int64), axis=1)


@dataclass(eq=False, repr=False)
class Settings:
    """The parameters of `LED`, which describes them."""

    solver: str = "tree"
    n_neighbors: int = 5
    random_state: int | np.random.RandomState | None = 0
    _: KW_ONLY
    form: str = "eht"
    max_iter: int | None = None
    validation_fraction: float = 0.2
    tree_lengths: str = "learned"
    dissimilar_weight: float = 1.0
    pair_neighbors: int = 10
    pair_radius: float | None = None
    init: str = "uniform"
    floor: float = 0.1


@dataclass
class Run:
    settings: Settings
    rng: np.random.Generator
    monitor: Monitor
    history: list[Step]
    bin_positions: Floats | None = None
    tree: TreeChain | None = None  # the user's own
    start: Distance | None = None  # that came with the bins, and knows the labels already
    like: Distance | None = None  # in place of validation, the start nearest to this is taken
    unlabelled: Matrix | None = None  # further rows of counts
    step: Step = _START  # the last report, less its scores

    @property
    def metric(self) -> bool:
        return self.settings.form == "metric"

    @property
    def keeps_lengths(self) -> bool:
        return self.tree is not None and self.settings.tree_lengths == "kept"

    def labelled_share(self, examples: Examples) -> float:
        others = 0 if self.unlabelled is None else self.unlabelled.shape[0]
        return len(examples) / (len(examples) + others)

    def iterations(self, default: int) -> int:
        return default if self.settings.max_iter is None else self.settings.max_iter

    def report(self, stage: str, fraction: float) -> None:
        self.step = Step(stage, fraction)
        self.monitor(self.step)

    def show(self, stage: str, fraction: float, distance: Distance) -> None:
        """Report a state on the way to the result."""
        self.step = Step(stage, fraction)
        self.monitor(Snapshot(stage, fraction, distance=distance))

    def checkpoint(self, _: Step | None = None) -> None:
        """Repeat the last report, so that the monitor can cancel in the middle of a long step."""
        self.monitor(self.step)

    def record(self, stage: str, fraction: float, loss: float, validation: float) -> None:
        """Report a finished iteration."""
        self.step = Step(stage, fraction)
        self.history.append(Step(stage, fraction, float(loss), float(validation)))
        self.monitor(self.history[-1])
