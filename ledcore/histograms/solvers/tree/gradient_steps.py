"""Gradient descent on the bins' weights and damping and on the tree's edge lengths."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ledcore.base.arrays import Floats, Ints, Matrix
from ledcore.base.compiled import kernel
from ledcore.base.parallel import map_chunks
from ledcore.histograms.chains.tree import Tree
from ledcore.histograms.chains.tree_chain import TreeChain, tree_commutes
from ledcore.histograms.distance import Distance, normalise, with_empty_rows_filled
from ledcore.histograms.rows import Rows, document_frequency, in_order
from ledcore.histograms.solvers.inputs import Examples, Run
from ledcore.histograms.solvers.pairs import form_gradient, pair_forms
from ledcore.histograms.solvers.tree.loss import Batch, draw_batches

_RATE = 0.12
_BOUNDS = [(-40.0, 40.0), (0.05, 1.5), (-12.0, 9.0)]  # log weights, damping and log lengths
_RARE_RATE = 0.2  # a bin that few items use soon overfits, so its weight and damping move slowly
_AVERAGING = 0.85  # a running average of the steps is less noisy than the last of them
_NEGLIGIBLE = 0.01  # a pair with less than this share of the mean gradient is skipped
_CHUNKS = 4  # per batch; fixed, so that sums do not depend on the number of threads


def train(start: Distance, examples: Examples, run: Run) -> Iterator[tuple[Distance, float]]:
    """Yield the distance and the mean loss after each iteration, without end."""
    assert isinstance(start.chain, TreeChain)
    distance, tree = start, start.chain.tree
    values = [np.log(start.weights), np.asarray(start.damping), np.log(start.chain.lengths)]
    averaged, by_bin = values, _RARE_RATE + document_frequency(examples.counts) / len(examples)
    # A few labels must not undo what all the items say.
    rate = _RATE * run.labelled_share(examples) ** 0.5
    optimisers = [_Adam(rate * each) for each in (by_bin, by_bin, not run.keeps_lengths)]
    while True:
        counts, batches = draw_batches(examples, distance, run)
        problem, losses = Problem(start, tree, counts), []
        del counts  # a paused iteration would hold on to these, and to the problem
        for batch in batches:
            run.checkpoint()
            loss, gradients = problem.loss_and_gradients(batch, *values)
            losses.append(loss)
            values = [
                np.clip(value + optimiser.step(gradient), *bounds)
                for value, gradient, optimiser, bounds in zip(
                    values, gradients, optimisers, _BOUNDS, strict=True
                )
            ]
            averaged = [
                new + _AVERAGING * (old - new) for old, new in zip(averaged, values, strict=True)
            ]
        del problem
        chain = start.chain if run.keeps_lengths else TreeChain(tree, np.exp(averaged[2]))
        distance = replace(start, chain=chain, weights=np.exp(averaged[0]), damping=averaged[1])
        yield distance, float(np.mean(losses))


class Problem:
    """Fixed rows on a fixed tree, with the loss of their pairs as a function of the parameters."""

    def __init__(self, start: Distance, tree: Tree, counts: Matrix) -> None:
        self._tree, self._metric = tree, start.metric
        self._log_pivots = np.log(np.broadcast_to(start.pivots, tree.n_bins))
        rows = Rows.of(
            in_order(normalise(with_empty_rows_filled(counts, start.mean_row)), tree.order)
        )
        np.log(rows.values, out=rows.values)
        rows.values[:] -= self._log_pivots[tree.order][rows.columns]
        self._log_ratios = rows  # of each share to its bin's pivot

    def loss_and_gradients(
        self, batch: Batch, log_weights: Floats, damping: Floats, log_lengths: Floats
    ) -> tuple[float, list[Floats]]:
        tree, rows, lengths = self._tree, self._log_ratios, np.exp(log_lengths)
        shares = _log_masses(
            rows, (log_weights + self._log_pivots)[tree.order], damping[tree.order]
        )
        _normalise_rows(rows.starts, np.exp(shares, out=shares))
        fixed = tree_commutes(tree, lengths), rows._replace(values=shares)
        count, size = len(batch.first), max(2_000, -(-len(batch.first) // _CHUNKS))

        def forms_of(part: slice) -> Floats:
            return pair_forms(*fixed, batch.first[part], batch.second[part], self._metric)

        forms = np.concatenate(list(map_chunks(forms_of, count, size)))
        forms += 1e-9 * forms.mean() + 1e-300  # duplicates are at distance 0
        loss, by_log = batch.loss(np.log(forms))
        by_form = np.where(np.abs(by_log) > _NEGLIGIBLE * np.abs(by_log).mean(), by_log / forms, 0)

        def gradients_of(part: slice) -> tuple[Floats, ...]:
            pairs = batch.first[part], batch.second[part]
            by_share, *by_depths = form_gradient(*fixed, *pairs, self._metric, by_form[part])
            return *_through_shares(rows, shares, by_share, tree.n_bins), *by_depths

        parts = zip(*map_chunks(gradients_of, count, size), strict=True)
        *by_position, by_depth = (np.sum(part, axis=0) for part in parts)
        by_log_weight, by_damping, by_depth[: tree.n_bins] = (
            values[tree.positions] for values in by_position
        )
        return loss, [by_log_weight, by_damping, tree.gather(by_depth)[:-1] * lengths]


@kernel
def _log_masses(log_ratios: Rows, offsets: Floats, damping: Floats) -> Floats:
    logs = np.empty(len(log_ratios.values))
    for entry, p in enumerate(log_ratios.columns):
        logs[entry] = offsets[p] + damping[p] * log_ratios.values[entry]
    return logs


@kernel
def _normalise_rows(starts: Ints, values: Floats) -> None:
    for row in range(len(starts) - 1):
        part = values[starts[row] : starts[row + 1]]
        part /= part.sum()


@kernel
def _through_shares(log_ratios: Rows, shares: Floats, by_share: Floats, n_bins: int) -> Floats:
    """Derivatives by the shares, as two rows of those by the log weights and by the damping."""
    (starts, columns, values), gradients = log_ratios, np.zeros((2, n_bins))
    for row in range(len(starts) - 1):
        mean = 0.0
        for entry in range(starts[row], starts[row + 1]):
            mean += shares[entry] * by_share[entry]
        for entry in range(starts[row], starts[row + 1]):
            by_log_mass = shares[entry] * (by_share[entry] - mean)
            if by_log_mass != 0:  # most rows are in no pair of this batch
                gradients[0, columns[entry]] += by_log_mass
                gradients[1, columns[entry]] += by_log_mass * values[entry]
    return gradients


class _Adam:
    """Adam (Kingma and Ba 2015), with short memories since the steps are few."""

    def __init__(self, rate: Floats | float) -> None:
        self._rate, self._steps = rate, 0
        self._mean: Floats = np.zeros(1)
        self._square: Floats = np.zeros(1)

    def step(self, gradient: Floats) -> Floats:
        self._steps += 1
        self._mean = 0.8 * self._mean + 0.2 * gradient
        self._square = 0.99 * self._square + 0.01 * gradient**2
        mean, square = self._mean / (1 - 0.8**self._steps), self._square / (1 - 0.99**self._steps)
        return -self._rate * mean / (np.sqrt(square) + 1e-8)
