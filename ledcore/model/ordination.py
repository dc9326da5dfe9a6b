"""A model's distances as other programs and a plot take them: the matrix, and its principal
coordinates."""

from dataclasses import dataclass
from typing import IO

import numpy as np
from scipy.linalg import eigh

from ledcore.base.arrays import Floats, Ints
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.progress import Monitor, silent
from ledcore.base.wording import counted
from ledcore.files.exports import csv_bytes
from ledcore.model.distances.known_methods import METHODS, check_methods
from ledcore.model.trained import TrainedModel

MAX_PLOTTED = 2_000  # the eigenvectors take cubic time
_LEAST_ITEMS = 3  # that span a plane


@dataclass(frozen=True, eq=False)
class Ordination:
    """The model's items `rows` on two axes, which hold the shares `explained` of their spread.

    `n_items` is how many there were before any were sampled.
    """

    rows: Ints
    coordinates: Floats
    explained: Floats
    n_items: int


def compared_rows(model: TrainedModel, held_out_only: bool) -> Ints:
    return model.usable(np.flatnonzero(model.held_out | (not held_out_only)), labelled=False)


def has_enough_held_out(model: TrainedModel) -> bool:
    return len(compared_rows(model, True)) >= _LEAST_ITEMS


def principal_coordinates(
    model: TrainedModel, method: str = "led", held_out_only: bool = True, monitor: Monitor = silent
) -> Ordination:
    """Classical scaling (Gower 1966) of the held-out items, or of all if none is held out.

    `explained` is each eigenvalue over the sum of the positive ones, as in scikit-bio.
    """
    rows = compared_rows(model, held_out_only and has_enough_held_out(model))
    if (n_items := len(rows)) < _LEAST_ITEMS:
        raise InputError("Principal coordinates need at least three items.")
    rows = np.sort(np.random.default_rng(model.split.seed).permutation(rows)[:MAX_PLOTTED])
    squares = model.distances(method, rows, monitor).to_numpy() ** 2
    means = squares.mean(axis=0)
    values, axes = eigh((means + means[:, None] - means.mean() - squares) / 2)
    spreads, axes = values[::-1].clip(min=0), axes[:, :-3:-1]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])  # the same way up on any machine
    explained = spreads[:2] / (spreads.sum() or 1)
    return Ordination(rows, axes * np.sqrt(spreads[:2]), explained, n_items)


def leak_warning(model: TrainedModel, method: str, rows: Ints) -> Message | None:
    """A warning, if these items include some whose labels the distance has learned from."""
    check_methods(method)
    is_led = METHODS[method].role == "led"
    used_labels = len(model.led.classes_) > 0 if is_led else METHODS[method].fit is not None
    seen = int(np.isin(rows, model.usable(model.split.train, labelled=True)).sum())
    if not used_labels or not seen:
        return None
    return Message(
        f"This distance learned from the labels of {counted(seen, 'item')} here. It would set "
        "their classes apart even if the labels were random, so a plot or a test such as PERMANOVA "
        "shows nothing about them. For that, use held-out items only.",
        "warning",
        options=("held_out",),
    )


def write_distances(
    model: TrainedModel,
    file: IO[bytes],
    method: str = "led",
    held_out_only: bool = False,
    monitor: Monitor = silent,
    *,
    as_csv: bool = False,
) -> Ints:
    """Write the square matrix with its ids, and return the items' rows.

    It is tab-separated with an empty first cell, as R and QIIME 2 read it, or else a spreadsheet.
    """
    if held_out_only and not model.held_out.any():
        raise InputError(
            "This model has no held-out items. Train it with some held out.", options=("hold_out",)
        )
    rows = compared_rows(model, held_out_only)
    matrix = model.distances(method, rows, monitor)
    if as_csv:
        file.write(csv_bytes(matrix.reset_index(names="", allow_duplicates=True)))
    else:
        matrix.to_csv(file, sep="\t", float_format="%.10g", lineterminator="\n", errors="replace")
    return rows
