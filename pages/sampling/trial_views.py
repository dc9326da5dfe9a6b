"""Experiments with many samples: error against size, fits on them, and the online sampler."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.memo import Result
from ledcore.geometry.fitting import linear as fitting
from ledcore.geometry.sampling.trials import REPEATS, coreset_trial, error_curves, replay_online
from ledlab.pictures import sample_pictures
from ledlab.pictures.numbers import format_number
from ledlab.pictures.points.point_selection import Selection
from ledlab.pictures.sample_pictures import METHOD_NAMES, QUANTILES, Paused
from pages.sampling.sampling_scene import MOST_COPIES, SamplingScene, size_box
from pages.state.controls import bound
from pages.state.scene import SceneLink
from pages.widgets.canvas_host import show_canvas
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_table
from pages.widgets.jobs import run_job
from pages.widgets.scene_controls import select_box

_QUICK_VALUES = 20_000  # up to which even hundreds of samples are too little work to queue for


def _trial(
    title: str,
    work: Callable[..., Result],
    selection: Selection,
    *settings: Any,
    slow: bool = False,
) -> Result | None:
    """`work(points, weights, *settings, monitor)` as a job."""
    quick = selection.values.size <= _QUICK_VALUES and not slow
    job = partial(work, selection.values, selection.weights, *settings)
    return run_job(title, job, key=(selection.identity, settings), quick=quick)


def show_errors(link: SceneLink[SamplingScene], selection: Selection, along: int, more: Any) -> str:
    seed = link.scene.seed
    curves = _trial("Measuring errors", error_curves, selection, seed)
    if curves is None:
        return ""
    tables = sample_pictures.error_tables(curves)
    figure, caption = sample_pictures.error_figure(tables), f"{selection.caption} Seed {seed}."
    show_chart(figure, key="sampling/errors", height=420, caption=caption)
    st.caption(
        f"Lower is better. Each mark is the median of {REPEATS} samples, and the band holds eight "
        "in ten of them. Uniform sampling falls behind when a few far-out points matter."
    )
    table = pd.concat(tables.values())
    formats = dict.fromkeys(QUANTILES, st.column_config.NumberColumn(format="percent"))
    with st.expander("The numbers"):
        size = st.column_config.NumberColumn(format="%.0f")
        st.dataframe(table, hide_index=True, column_config={**formats, "size": size})
        download_table(table, "errors", key="sampling/errors-file")
    return f"""
from statistics import median

for method in ["sensitivity", "uniform"]:
    for size in {curves["uniform"].settings.tolist()}:
        options = {{"method": method, "weights": weights}}
        seeds = range({seed}, {seed + REPEATS})
        samples = [ledcore.sample_points(points, size, seed=s, **options) for s in seeds]
        print(method, median(sample.error for sample in samples))
for rate in {curves["online"].settings.tolist()}:
    sampler = ledcore.OnlineSampler(rate=rate, copies={REPEATS}, seed={seed})
    sampler.add(points, weights)
    print("online", median(sample.error for sample in sampler.samples))
"""


def show_coresets(
    link: SceneLink[SamplingScene], selection: Selection, along: int, more: Any
) -> str:
    scene, names = link.scene, fitting.METHOD_NAMES
    picture, numbers = st.columns([5, 2])
    with numbers, st.container(horizontal=True, gap="xsmall"):
        select_box(
            "Fit", {fit: names[fit] for fit in fitting.REGRESSORS}, 140, **bound(link, "fit")
        )
        size = size_box(link, selection)
    settings, slow = (size, scene.fit, scene.seed), scene.fit in ("theil-sen", "siegel")
    trial = _trial("Fitting coresets", coreset_trial, selection, *settings, slow=slow)
    if trial is None:
        return ""
    with picture:
        figure = sample_pictures.coreset_figure(selection, along, trial)
        caption = f"{selection.caption} {names[scene.fit]} on {size:,} draws, seed {scene.seed}."
        show_chart(figure, key="sampling/coreset", height=450, caption=caption)
    with numbers:
        st.caption(f"$d_Q$ from a sample's fit to the full fit, in {REPEATS} samples of each kind.")
        for method, gaps in trial.gaps.items():
            st.metric(f"{METHOD_NAMES[method]}: median", format_number(float(np.median(gaps))))
            st.caption(f"Best {format_number(gaps.min())}, worst {format_number(gaps.max())}.")
        fits = sample_pictures.coreset_table(selection, scene.seed, trial)
        download_table(fits, "coreset-fits", key="sampling/coreset-file", label="Fits")
    return f"""
from statistics import median

cloud = ledcore.PointCloud(points, weights)
full_fit = ledcore.fit_hyperplane(points, {scene.fit!r}, weights=weights)
for method in ["sensitivity", "uniform"]:
    gaps = []
    for seed in range({scene.seed}, {scene.seed + REPEATS}):
        sample = ledcore.sample_points(points, {size}, method=method, weights=weights, seed=seed)
        fit = ledcore.fit_hyperplane(sample.points, {scene.fit!r}, weights=sample.weights)
        gaps.append(cloud.distance(fit, full_fit, "upward"))
    print(method, median(gaps))
"""


def show_online(link: SceneLink[SamplingScene], selection: Selection, along: int, more: Any) -> str:
    scene = link.scene
    with more:
        tip = "The error allowed in $d_Q^2$. A smaller one keeps more points."
        st.slider("ε", 0.1, 0.95, step=0.05, width=200, help=tip, **bound(link, "online_epsilon"))
        tip = "Independent samplers on the same stream. Their median seldom strays."
        st.slider("Copies", 1, MOST_COPIES, width=200, help=tip, **bound(link, "copies"))
    settings = scene.online_epsilon, scene.copies, scene.seed
    replay = _trial("Sampling online", replay_online, selection, *settings)
    if replay is None:
        return ""
    frame = min(int(replay.seen.searchsorted(scene.seen or np.inf)), len(replay.seen) - 1)
    seen = int(replay.seen[frame])

    caption = "{} ε = {:g}, {} copies, seed {}.".format(selection.caption, *settings)

    def paused(at: Paused) -> None:
        link.update(seen=None if at.seen >= len(selection.values) else at.seen)

    show_canvas(
        "sampling/replay",
        sample_pictures.stream_picture(selection, along, replay, frame, caption),
        key="replay-canvas",
        revision=(link.revision, selection.identity, along, settings),
        on={Paused: paused},
    )
    st.caption(
        "Each point is kept or dropped for good as it arrives: the more it surprises the points "
        "kept so far, the likelier it is kept. The copies estimate $d_Q$ between least squares "
        "and a level line. At first every point is a surprise, so a small table is kept whole."
    )
    download_table(
        lambda: sample_pictures.replay_table(replay), "online-estimates", key="sampling/online-file"
    )
    weights = f"weights[:{seen}]" if selection.weight_column else "None"
    return f"""
pair = {replay.pair.tolist()}  # the least-squares fit, and a level line
sampler = ledcore.OnlineSampler({scene.online_epsilon}, copies={scene.copies}, seed={scene.seed})
sampler.add(points[:{seen}], {weights})
print("kept by the first copy:", len(sampler.samples[0].rows))
print("median estimate:", sampler.distance(*pair, "upward"))
print("exact:", ledcore.PointCloud(points[:{seen}], {weights}).distance(*pair, "upward"))
"""
