"""The points by sensitivity, the most influential of them, and one sample."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.arrays import Floats
from ledcore.files.points import sample_table, with_columns
from ledcore.files.tables.roles import id_column
from ledcore.geometry.cloud import PointCloud
from ledcore.geometry.sampling.sensitivity import SamplingMethod, WeightedSample, sample_points
from ledlab.pictures.numbers import formatted
from ledlab.pictures.points.point_selection import Selection
from ledlab.pictures.sample_pictures import METHOD_NAMES, sensitivity_picture, with_sample
from pages.sampling.sampling_scene import SamplingScene, size_box
from pages.state.controls import bound
from pages.state.remembering import remembered
from pages.state.scene import SceneLink
from pages.widgets.canvas_host import show_canvas
from pages.widgets.downloads import download_table
from pages.widgets.scene_controls import segments, select_box

LISTED = 100
_OTHER: dict[str, SamplingMethod] = {"sensitivity": "uniform", "uniform": "sensitivity"}
_GOALS = {"size": "A size", "epsilon": "An error ε"}


def show(link: SceneLink[SamplingScene], selection: Selection, along: int, more: Any) -> str:
    scene, (picture, numbers) = link.scene, st.columns([5, 2], gap="medium")
    with more:
        segments("Draw by", {name: METHOD_NAMES[name] for name in _OTHER}, **bound(link, "method"))
        segments("Aim for", _GOALS, **bound(link, "goal"))
        ids = _id_box(link, selection)
    with numbers:
        request = {**_goal(link, selection), "method": scene.method, "seed": scene.seed}
    cloud, sensitivities = remembered(
        "sampling/cloud", selection.identity, partial(_cloud, selection)
    )
    sample, rival = remembered(
        "sampling/sample", (selection.identity, request), lambda: _draw(selection, request)
    )
    with picture:
        inputs = selection.identity, along, ids
        describe = partial(sensitivity_picture, selection, along, sensitivities, ids)
        draws = f"{METHOD_NAMES[scene.method]}: {sample.draws:,} draws, seed {scene.seed}."
        caption = f"{selection.caption} {draws}"
        data = with_sample(remembered("sampling/picture", inputs, describe), sample, along, caption)
        show_canvas("sampling/sensitivity", data, key="sensitivity-canvas", revision=inputs)
    with numbers:
        _summary(selection, link.scene.method, sample, rival)
    if cloud.rank <= cloud.dimension:
        st.caption(
            f"These columns depend on each other: the points span {cloud.rank - 1} of "
            f"{cloud.dimension} directions. The mean sensitivity is then {cloud.rank}, and fewer "
            "draws are needed."
        )
    _most_influential(selection, sensitivities, cloud.rank, ids)
    options = ", ".join(f"{name}={value!r}" for name, value in request.items())
    rival_options = f"method={_OTHER[request['method']]!r}, seed={request['seed']}"
    counted = "[weights > 0]" if selection.weight_column else ""
    return f"""
sample = ledcore.sample_points(points, weights=weights, {options})
print("kept, draws, worst error:", len(sample.rows), sample.draws, sample.error)
other = ledcore.sample_points(points, sample.draws, weights=weights, {rival_options})
print("by the other method:", other.error)
sensitivities = ledcore.PointCloud(points, weights).sensitivities(){counted}
print("most influential:", *sorted(sensitivities, reverse=True)[:5])
"""


def _cloud(selection: Selection) -> tuple[PointCloud, Floats]:
    """With each point's sensitivity: NaN for one of no weight, which is not in the cloud."""
    cloud, weights = PointCloud(selection.values, selection.weights), selection.weights
    return cloud, np.where(weights is None or weights > 0, cloud.sensitivities(), np.nan)


def _goal(link: SceneLink[SamplingScene], selection: Selection) -> dict[str, Any]:
    if link.scene.goal == "size":
        return {"size": size_box(link, selection)}
    tip = "Enough draws that, 19 times in 20, every $d_Q$ is right to within this fraction."
    st.number_input("ε", 0.01, 0.9, step=0.05, width=140, help=tip, **bound(link, "epsilon"))
    return {"epsilon": link.scene.epsilon}


def _id_box(link: SceneLink[SamplingScene], selection: Selection) -> str:
    table, shown = selection.points.table, link.scene.id_column
    titles = {"": "Their row numbers"} | {column: column for column in table.columns}
    if shown not in titles:
        shown = remembered("sampling/ids", table, lambda: id_column(table))
    return select_box("Name the points by", titles, **bound(link, "id_column", shown))


def _draw(selection: Selection, request: dict[str, Any]) -> tuple[WeightedSample, WeightedSample]:
    """The sample, and one of as many draws by the other method."""
    draw = partial(sample_points, selection.values, weights=selection.weights)
    sample = draw(**request)
    return sample, draw(sample.draws, method=_OTHER[request["method"]], seed=request["seed"])


def _summary(
    selection: Selection, method: str, sample: WeightedSample, rival: WeightedSample
) -> None:
    points = selection.points
    st.metric("Points kept", f"{len(sample.rows):,} of {len(points):,}")
    if sample.draws == (
        len(points) if selection.weights is None else np.count_nonzero(selection.weights)
    ):
        st.caption("That takes as many draws as there are points, so all are kept.")
    else:
        st.caption(f"From {sample.draws:,} draws; some may repeat.")
    tip = "$d_Q$ is the distance between two models, as the points see it. This is the most that "
    tip += "the sample gets it wrong, over every possible pair of models."
    st.metric("Worst error in $d_Q$", f"{sample.error:.1%}", help=tip)
    other = "uniformly" if method == "sensitivity" else "by sensitivity"
    st.caption(f"With as many draws made {other}: **{rival.error:.1%}**.")
    download_table(
        lambda: sample_table(points.rows(sample.rows), sample.weights),
        "sample",
        key="sampling/sample-file",
        label="Sample",
    )


def _most_influential(selection: Selection, sensitivities: Floats, rank: int, ids: str) -> None:
    st.subheader("Most influential points", anchor=False)
    st.caption(
        f"Sensitivity is the most that a point can count in any $d_Q^2$; 1 is an even share. "
        f"The mean is {rank}."
    )

    def ranked(count: int | None) -> pd.DataFrame:
        points, order = selection.points, np.argsort(-sensitivities, kind="stable")[:count]
        rows = points.rows(order)
        table = with_columns({"row": rows.index, "sensitivity": sensitivities[order]}, rows, {})
        if ids:
            table.insert(0, ids, table.pop(ids))
        return table

    listed = remembered("sampling/influential", (selection.identity, ids), lambda: ranked(LISTED))
    st.dataframe(formatted(listed, [listed.columns[1 + bool(ids)]]), hide_index=True, height=248)
    download_table(lambda: ranked(None), "sensitivities", key="sampling/sensitivities-file")
