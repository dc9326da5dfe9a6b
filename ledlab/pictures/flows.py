"""Why two items are near or far, as a sentence, a flow picture and a table of the bins."""

import msgspec
import numpy as np
import pandas as pd

from ledcore.base import colours
from ledcore.base.arrays import Floats, Matrix
from ledcore.base.memo import memo_of
from ledcore.histograms.explain import Ranked, explain
from ledcore.model.trained import TrainedModel
from ledcore.model.words import random_swap_cost
from ledlab.pictures.bins import Chip, bins_of
from ledlab.pictures.numbers import format_number

TOP = 8


class End(msgspec.Struct):
    """A row or column of the flows: one bin, or the `rest` together."""

    chip: Chip
    amount: float
    part: float
    rest: bool


class FlowPicture(msgspec.Struct, rename="camel"):
    sides: tuple[list[End], list[End]]
    moved: Floats
    costs: Floats
    random_cost: float  # of a swap between two bins drawn at random
    shared: list[Chip]
    more_shared: int
    titles: tuple[str, str] = ("More in the query", "More in the hit")
    cheap: str = colours.GREEN
    costly: str = colours.RED


class Regions(msgspec.Struct):
    photos: list[str]  # the query and the hit
    matches: list[Floats]  # for each, a grid from 0 (differs) to 1 (has a match in the other)


class Swaps:
    """The LED distance from one row of counts to another, taken apart."""

    def __init__(self, model: TrainedModel, counts_a: Matrix, counts_b: Matrix) -> None:
        self.found = explain(model.led.distance_, counts_a, counts_b, top=TOP)
        self.are_equal = not self.found.surplus.bins.size
        self.bins = bins_of(model)
        self.random_cost = memo_of(model).get(
            "random swap", (), lambda: random_swap_cost(model.led, model.counts[~model.is_empty])
        )

    def summary(self) -> str:
        """A few sentences of Markdown, with none of the user's text."""
        if self.are_equal:
            return "The two histograms are equal: nothing has to move, so the distance is **0**."
        found, bins = self.found, self.bins
        moved, total = found.surplus.values.sum(), format_number(found.total)
        shared = f"{1 - moved:.0%} of their weight" if found.shared.bins.size else f"no {bins.noun}"
        opening = (
            f"{bins.meaning}The two share **{shared}**. The other {moved:.0%} has to be swapped "
            f"for other {bins.nouns}, at **{found.total / moved**2 / self.random_cost:.0%}** of "
            f"what swaps between random {bins.nouns} would cost."
        )
        if found.rebate is None:
            return f"{opening} The parts add up to the distance, **{total}**."
        return (
            f"{opening} The parts add up to {total}. The metric form takes off "
            f"{format_number(found.rebate)} for the swaps within each side, and the square root "
            f"of the rest is the distance, **{format_number(found.distance)}**."
        )

    def picture(self) -> FlowPicture:
        flows, shared = self.found.flows, self.found.shared.bins
        sources = self._side(self.found.surplus, flows.parts.sum(axis=1))
        targets = self._side(self.found.deficit, flows.parts.sum(axis=0))
        chips = [self.bins.chip(bin_) for bin_ in shared[:TOP]]
        more = len(shared) - len(chips)
        return FlowPicture(
            (sources, targets), flows.moved, flows.costs, self.random_cost, chips, more
        )

    def table_by_bin(self) -> pd.DataFrame:
        """Every bin that either item fills. The parts of each side add up to the same total."""
        found, bins = self.found, self.bins
        sides = [
            ("surplus", found.surplus, found.surplus_parts),
            ("deficit", found.deficit, found.deficit_parts),
            ("shared", found.shared, 0.0),
        ]
        return pd.concat(
            pd.DataFrame(
                {
                    "side": side,
                    bins.noun: bins.named(share.bins),
                    "amount": share.values,
                    "part": part,
                }
            )
            for side, share, part in sides
        )

    def _side(self, share: Ranked, parts: Floats) -> list[End]:
        chips = [self.bins.chip(bin_) for bin_ in share.bins[: TOP + 1]]
        if len(share.bins) > TOP + 1:
            chips[TOP] = Chip(f"{len(share.bins) - TOP:,} other {self.bins.nouns}")
        amounts = np.add.reduceat(share.values, range(len(chips)))
        return [
            End(chip, float(amount), float(part), rest=chip.bin is None)
            for chip, amount, part in zip(chips, amounts, parts, strict=True)
        ]
