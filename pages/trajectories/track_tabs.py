"""The tabs beneath the map: nearest tracks, clusters and accuracy."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.arrays import Floats, Ints
from ledcore.geometry.trajectories.nearest_tracks import LeaveOneOut, classic_row, ranking
from ledlab.pictures.numbers import formatted
from ledlab.pictures.trajectories import track_figures
from ledlab.pictures.trajectories.track_scene import MAX_CLUSTERS, MAX_NEIGHBOURS, TrackScene
from ledlab.pictures.trajectories.track_view import LISTED, NAMES, TrackView
from pages.state.controls import bound
from pages.state.remembering import remembered
from pages.state.scene import SceneLink
from pages.widgets import jobs
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_table
from pages.widgets.scene_controls import segments

CLUSTERINGS = {"k-means": "k-means", "k-center": "Gonzalez k-center"}


def nearest_tab(view: TrackView) -> None:
    source, tracks, query = view.source, view.source.tracks, view.query
    classics, most = remembered(
        "tracks/classics", (source, query), lambda: classic_row(tracks.paths, query)
    )
    distances = {"d_q": view.distances} | {k: v / source.scale for k, v in classics.items()}
    nearest = {method: ranking(values, query, LISTED) for method, values in distances.items()}
    st.caption(
        "The classic distances need no landmarks. **Hausdorff** is the widest gap between two "
        "tracks, **Fréchet** the shortest leash for walking both from start to end, and **DTW** "
        f"(dynamic time warping) the leash summed along such a walk.{_thinning(most)}"
    )
    pictures = remembered(
        "tracks/pictures",
        (view.inputs, query),
        lambda: track_figures.neighbours_figures(tracks, query, nearest),
    )
    with st.grid(4, min_column_width=230):
        for method, rows in nearest.items():
            with st.container():
                shared = len(np.intersect1d(rows, nearest["d_q"]))
                agreement = "" if method == "d_q" else f" · shares {shared} with $d_Q$"
                st.markdown(f"**{NAMES[method].replace('d_Q', '$d_Q$')}**{agreement}")
                caption = f"Nearest to {tracks.ids[query]} under {NAMES[method]}. {view.caption}"
                show_chart(
                    pictures[method], key=f"tracks/near/{method}", height=190, caption=caption
                )
                title = source.with_unit("distance")
                names = [tracks.ids[row] for row in rows]
                table = pd.DataFrame({"track": names, title: distances[method][rows]})
                st.dataframe(formatted(table, [title]), hide_index=True)
    _downloads(view, distances)


def _downloads(view: TrackView, distances: dict[str, Floats]) -> None:
    source, tracks, query = view.source, view.source.tracks, view.query

    def everything() -> pd.DataFrame:
        columns = {source.with_unit(NAMES[method]): values for method, values in distances.items()}
        return _by_track(view, columns).iloc[ranking(distances["d_q"], query, len(tracks))]

    vectors = view.vectors
    with st.container(horizontal=True):
        download_table(everything, "distances", key="tracks/all", label="Distances to all tracks")
        download_table(
            lambda: _by_track(view, {f"v{i + 1}": column for i, column in enumerate(vectors.T)}),
            "vectors",
            key="tracks/vectors",
            label="Each track's vector",
        )
        axes = ["longitude", "latitude"] if tracks.projection else ["x", "y"]
        places = pd.DataFrame(view.scene.landmarks, columns=axes)
        download_table(places, "landmarks", key="tracks/landmarks", label="Landmarks")


def clusters_tab(view: TrackView, link: SceneLink[TrackScene]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.slider("Clusters", 2, MAX_CLUSTERS, width=240, **bound(link, "clusters"))
        segments(
            "Method",
            CLUSTERINGS,
            help="k-means finds the common routes. k-center keeps every cluster narrow, so it "
            "singles out the odd ones.",
            **bound(link, "clustering"),
        )
    source, tracks, found = view.source, view.source.tracks, view.clustering
    (left, right), (bottom, top) = source.box.T
    figure = track_figures.clusters_figure(tracks, found)
    caption = f"{view.caption} Clustered by {CLUSTERINGS[view.scene.clustering]}."
    figure.update_layout(xaxis_range=[left, right], yaxis_range=[bottom, top])
    show_chart(figure, key="tracks/clusters", height=420, caption=caption)
    if far := [str(n + 1) for n, row in enumerate(found.centres) if not source.in_view(row)]:
        st.caption(f"Far from the rest, and outside this picture: cluster {', '.join(far)}.")
    summary = {
        "cluster": np.arange(len(found.centres)) + 1,
        "tracks": found.sizes,
        "central track": [tracks.ids[row] for row in found.centres],
        source.with_unit("radius"): found.radii,
    }
    if any(tracks.labels):
        members = [tracks.labels[found.labels == number] for number in range(len(found.centres))]
        summary["commonest label"] = [_commonest(labels.tolist()) for labels in members]
    st.dataframe(formatted(pd.DataFrame(summary), [source.with_unit("radius")]), hide_index=True)
    columns = {"cluster": found.labels + 1, source.with_unit("to centre"): found.distances}
    download_table(
        partial(_by_track, view, columns),
        "clusters",
        key="tracks/members",
        label="Each track's cluster",
    )


def accuracy_tab(view: TrackView, link: SceneLink[TrackScene]) -> None:
    source, k = view.source, view.scene.neighbours
    paths, labels = source.tracks.paths, source.tracks.labels
    scoring = remembered("tracks/scoring", source, lambda: LeaveOneOut.of(paths, labels))
    st.slider("Neighbours that vote", 1, MAX_NEIGHBOURS, width=240, **bound(link, "neighbours"))
    classics = jobs.run_job(
        "Scoring the classic distances",
        partial(scoring.classic_neighbours, MAX_NEIGHBOURS),
        key=source,
        shared=not source.entry,
    )
    if classics is None:
        return
    ours = remembered(
        "tracks/neighbours",
        view.inputs,
        lambda: scoring.vector_neighbours(view.vectors[scoring.rows], MAX_NEIGHBOURS),
    )
    found: dict[str, Ints] = {"d_q": ours, **classics}
    scores = {method: scoring.accuracy(rows[:, :k]) for method, rows in found.items()}
    figure, count = track_figures.accuracy_figure(scores, scoring.majority), len(scoring.rows)
    caption = f"{view.caption} The {k} nearest vote, over {count:,} labelled tracks."
    show_chart(figure, key="tracks/accuracy", height=220, caption=caption)
    twins = " Copies of a track do not vote on it." if scoring.twins.max() + 1 < count else ""
    st.caption(
        f"How often a track's {k} nearest vote for its label, over {count:,} labelled tracks. "
        f"Each figure is uncertain by up to ±{98 / count**0.5:.0f} points (95%). Landmarks you "
        f"move to raise this score flatter $d_Q$: the classics have nothing to tune."
        f"{twins}{_thinning(scoring.thinned_to)}"
    )
    table = pd.DataFrame(
        {"distance": [NAMES[method] for method in scores], "accuracy": scores.values()}
    )
    download_table(table, "accuracy", key="tracks/scores")


def _thinning(most: int | None) -> str:
    return f" To keep them quick, they see at most {most:,} points of a track." if most else ""


def _by_track(view: TrackView, columns: Mapping[str, object]) -> pd.DataFrame:
    return pd.DataFrame(
        {"id": view.source.tracks.ids, "label": view.source.tracks.labels, **columns}
    )


def _commonest(labels: list[str]) -> str:
    label, count = Counter(labels).most_common(1)[0]
    return f"{label or 'no label'} ({count / len(labels):.0%})"
