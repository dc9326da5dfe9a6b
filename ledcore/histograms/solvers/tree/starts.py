"""The short list of starting points, each a distance in closed form."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ledcore.base.arrays import Floats, Matrix, evenly
from ledcore.histograms.chains.tree import Tree
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.histograms.distance import Distance, mean_histogram
from ledcore.histograms.solvers.inputs import Examples, Run
from ledcore.histograms.solvers.tree.growth import grow_tree
from ledcore.histograms.solvers.tree.profiles import (
    BinContext,
    Evidence,
    blended_directions,
    class_evidence,
)


class Start(NamedTuple):
    """A bin's weight is its importance and its decisiveness, each to the power given here."""

    importance: float
    decisiveness: float
    damping: float = 0.6
    # Added to each bin's own edge. With few labels it nears 1, which hides most of the tree.
    leaf_length: float = 0.03


SHARP, BROAD, CAUTIOUS = Start(0.5, 0.5), Start(0.75, 0), Start(0.25, 0, leaf_length=1.0)
# A small power grows as a logarithm does, and yet does not depend on the counts' unit.
LOGARITHMIC = Start(1, 0, damping=0.1)
UNTRAINED = Start(0, 0, damping=1)
GIVEN = Start(0, 0, damping=1, leaf_length=0)  # stands for `Run.start`
_WIDE_RANGE = 50


def short_list(examples: Examples, run: Run) -> list[Start]:
    """The starts worth validating. The first serves unless another proves better."""
    if run.start is not None:
        return [GIVEN]
    starts = [CAUTIOUS]  # without classes, all are much the same
    if examples.classes is not None:
        starts = [BROAD, SHARP, CAUTIOUS]
        # Bins with positions cut up one continuum, where a tiny count is noise and not a finding.
        if run.bin_positions is None and _spans_orders_of_magnitude(examples.counts):
            starts.insert(0, LOGARITHMIC)
    # A few labels cannot outvote what most of the items, or the user's tree, say of the bins.
    return (
        [*starts, UNTRAINED] if run.tree is None and run.labelled_share(examples) > 0.5 else starts
    )


def distances_at(
    starts: list[Start], examples: Examples, context: BinContext, seed: int, run: Run
) -> list[Distance]:
    mean_row = mean_histogram(examples.counts)

    @cache
    def grown(damping: float) -> tuple[Evidence, Tree, Floats]:
        run.report("Growing the tree", run.step.fraction)
        evidence = class_evidence(examples, damping, run)
        if run.tree is not None:
            return evidence, run.tree.tree, run.tree.lengths
        priority = context.mass * _weights(BROAD, context, evidence)
        directions = blended_directions(context, evidence)
        return evidence, *grow_tree(directions, priority, seed, run.checkpoint)

    def distance_at(start: Start) -> Distance:
        n_bins = len(mean_row)
        if run.start is not None:
            return run.start
        if start == UNTRAINED:
            ones = np.ones(n_bins)
            return Distance(TreeChain.uniform(n_bins), ones, ones, mean_row, run.metric)
        evidence, tree, lengths = grown(start.damping)
        if not run.keeps_lengths:
            lengths = lengths.copy()
            lengths[:n_bins] += start.leaf_length**evidence.labelled_share
        weights = _weights(start, context, evidence) * context.pivots ** (start.damping - 1)
        chain, damping = TreeChain(tree, lengths), np.full(n_bins, start.damping)
        return Distance(chain, weights, damping, mean_row, run.metric, context.pivots)

    return list(map(distance_at, starts))


def _weights(start: Start, context: BinContext, evidence: Evidence) -> Floats:
    """By rarity, and by the labels as far as they reach. Both give out the same total mass."""
    by_rarity = np.sqrt(context.rarity)
    by_labels = evidence.importance**start.importance * evidence.decisiveness**start.decisiveness
    reached = context.mass * evidence.reach + 1e-300
    by_labels *= np.sum(reached * by_rarity) / np.sum(reached * by_labels)
    return by_labels**evidence.reach * by_rarity ** (1 - evidence.reach)


def _spans_orders_of_magnitude(counts: Matrix) -> bool:
    """Whether most rows hold a count that is at least `_WIDE_RANGE` times another."""
    rows = sparse.csr_array(counts[evenly(counts.shape[0], 200)])
    ranges = [row.max() / row.min() for row in np.split(rows.data, rows.indptr[1:-1]) if row.size]
    return bool(ranges) and bool(np.median(ranges) >= _WIDE_RANGE)
