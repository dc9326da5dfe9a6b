"""Experiments on one cloud: how good its samples are, over many draws."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ledcore.base.arrays import Floats, Ints
from ledcore.base.progress import Monitor, Step, silent
from ledcore.geometry.cloud import PointCloud
from ledcore.geometry.fitting.linear import Regressor, fit_hyperplane
from ledcore.geometry.fitting.task import point_shares
from ledcore.geometry.hyperplanes import canonical, from_coefficients
from ledcore.geometry.sampling.online import OnlineSampler
from ledcore.geometry.sampling.sensitivity import SamplingMethod, WeightedSample, sample_points

REPEATS = 21
_CURVE_SIZES = 8
_LARGEST_CURVE_SIZE = 5000
_SINGLE_STEPS = 3000  # a replay has a frame for each of this many points, then speeds up


@dataclass(frozen=True)
class ErrorCurve:
    settings: Floats  # what was asked for: draws, or the online sampler's rates
    sizes: Floats  # the draws; online, the mean number of points kept
    errors: Floats  # settings × repeats: each sample's worst relative error


def error_curves(
    points: Floats, weights: Floats | None, seed: int, monitor: Monitor = silent
) -> dict[str, ErrorCurve]:
    """The measured error against size, for "sensitivity", "uniform" and "online" sampling."""
    count, rank = (
        np.count_nonzero(point_shares(weights, len(points))),
        PointCloud(points, weights).rank,
    )
    largest = int(np.clip(count * 3 // 4, 1, _LARGEST_CURVE_SIZE))
    sizes = np.geomspace(min(4 * rank, -(-largest // 3)), largest, _CURVE_SIZES)
    sizes = np.unique(sizes.round().astype(int))
    # The online sampler takes no size. It keeps about rate × rank × (1 + ln(n / kept)) points.
    rates = (sizes / (rank * (1 + np.log(count / sizes)))).round(2).clip(min=0.01)
    settings = {"sensitivity": sizes, "uniform": sizes, "online": rates}

    def samples(method: Any, setting: Any) -> list[WeightedSample]:
        if method == "online":
            sampler = OnlineSampler(rate=setting, copies=REPEATS, seed=seed)
            sampler.add(points, weights)
            return sampler.samples
        draw = partial(sample_points, points, setting, method=method, weights=weights)
        return [draw(seed=seed + repeat) for repeat in range(REPEATS)]

    curves: dict[str, ErrorCurve] = {}
    for method, values in settings.items():
        measured = []
        for step, setting in enumerate(values):
            monitor(Step(f"Sampling: {method}", (len(curves) + step / len(values)) / len(settings)))
            measured.append([(sample.draws, sample.error) for sample in samples(method, setting)])
        draws, errors = np.moveaxis(np.array(measured), -1, 0)
        curves[method] = ErrorCurve(values, draws.mean(axis=1), errors)
    return curves


@dataclass(frozen=True)
class CoresetTrial:
    full_fit: Floats
    fits: dict[SamplingMethod, Floats]  # a hyperplane for each of the seeds `seed`, `seed` + 1, …
    gaps: dict[SamplingMethod, Floats]  # their d_Q to the full fit, over all the points


def coreset_trial(
    points: Floats,
    weights: Floats | None,
    size: int,
    regressor: Regressor,
    seed: int,
    monitor: Monitor = silent,
) -> CoresetTrial:
    """Fit samples of `size` draws in place of the cloud, and see how far off each fit lands."""
    full_fit = fit_hyperplane(points, regressor, weights=weights)
    found: dict[SamplingMethod, list[Floats]] = {"sensitivity": [], "uniform": []}
    for repeat in range(REPEATS):
        monitor(Step("Fitting the samples", repeat / REPEATS))
        for method, fits in found.items():
            sample = sample_points(points, size, method=method, weights=weights, seed=seed + repeat)
            fits.append(fit_hyperplane(sample.points, regressor, weights=sample.weights))
    cloud = PointCloud(points, weights)
    gaps = {method: cloud.pairwise(full_fit, fits, "upward")[0] for method, fits in found.items()}
    return CoresetTrial(full_fit, {method: np.array(fits) for method, fits in found.items()}, gaps)


@dataclass(frozen=True)
class StreamReplay:
    """The online sampler's run, as it estimates d_Q between the least-squares fit and a level."""

    pair: Floats  # those two hyperplanes
    seen: Ints  # how many points have arrived at each frame
    exact: Floats  # d_Q over those points
    estimates: Floats  # frames × copies
    kept: Ints  # the rows that the first copy keeps
    chances: Floats  # and the probability that each of them had

    @property
    def median(self) -> Floats:
        return np.median(self.estimates, axis=1)


def replay_online(
    points: Floats,
    weights: Floats | None,
    epsilon: float,
    copies: int,
    seed: int,
    monitor: Monitor = silent,
) -> StreamReplay:
    """Run `OnlineSampler` over the points in their order, and record its state along the way."""
    monitor(Step("Sampling online", 0))
    sampler = OnlineSampler(epsilon, copies=copies, seed=seed)
    sampler.add(points, weights)
    shares = point_shares(weights, len(points))
    level = from_coefficients([0.0] * (points.shape[1] - 1) + [shares @ points[:, -1]])
    pair = np.array([fit_hyperplane(points, weights=weights), level])
    difference = np.subtract(*canonical(pair, "upward"))
    squares = (points @ difference[:-1] + difference[-1]) ** 2
    singly = min(len(points), _SINGLE_STEPS)
    later = np.geomspace(singly, len(points), 1000).round().astype(int)
    seen = np.union1d(np.arange(1, singly + 1), later)
    mass = np.maximum(shares.cumsum()[seen - 1], np.finfo(float).tiny)

    def running(rows: Ints, row_weights: Floats) -> Floats:
        totals = np.append(0, (row_weights * squares[rows]).cumsum())
        return np.sqrt(totals[np.searchsorted(rows, seen)] / mass)

    samples = sampler.samples
    return StreamReplay(
        pair,
        seen,
        running(np.arange(len(points)), shares),
        np.column_stack([running(sample.rows, sample.weights) for sample in samples]),
        samples[0].rows,
        shares[samples[0].rows] / samples[0].weights,
    )
