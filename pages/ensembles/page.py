"""Ensembles: how stable is my fit, and does it have rivals?"""

from functools import partial

import msgspec
import pandas as pd
import streamlit as st

from ledcore.files.points import coefficient_columns
from ledcore.geometry.cloud import PointCloud
from ledcore.geometry.ensembles.ensemble import MEASURED_POINTS, Ensemble, PredictionEnsemble
from ledcore.geometry.hyperplanes import from_coefficients
from ledlab.pictures.ensembles import ensemble_picture, refit_figures
from ledlab.pictures.ensembles.ensemble_picture import Dragged
from ledlab.pictures.ensembles.ensemble_scene import EnsembleScene
from ledlab.pictures.ensembles.refits import Refits
from ledlab.pictures.points.fitted_models import EXTENSION
from pages.ensembles.refit_controls import refit_controls
from pages.state.remembering import remembered
from pages.widgets import layout
from pages.widgets.canvas_host import show_canvas
from pages.widgets.charts import show_chart
from pages.widgets.jobs import run_job
from pages.widgets.notices import input_errors
from pages.widgets.point_link import PointLink
from pages.widgets.point_picker import drawn_axis, pick_points, pick_table
from pages.widgets.scene_controls import open_toolbar, reset_buttons, show_answer, show_table

METHOD = r"""
Two models $u$ and $v$ are as far apart as the points $Q$ find them:
$d_Q(u, v)^2 = \operatorname{mean}_q\,(\text{signed distance of } q \text{ to } u
- \text{signed distance of } q \text{ to } v)^2$.
The dual-Euclidean distance compares slopes and intercepts, and ignores the points.

- **Maps.** Each shows the two directions in which the models differ most under its distance. A
  model can look nearer than it is, never farther, so a dot in the circle may be outside the ball.
- **Density.** $\frac1m \sum_i \exp(-d_Q(u, u_i)^2 / h^2)$ over the $m$ models. A **mode** is a peak
  of it, with all the models from which going uphill leads there.
- **Most central model.** The one with the least total $d_Q$ to all the others.
- **Sampling error.** Other random refits would give another share $p$, off by about
  $\sqrt{p(1 - p)/m}$. That holds for a ball chosen beforehand. For all balls at once to be within
  $\varepsilon$ takes $O(d^2/\varepsilon^2)$ models in $d$ columns, however many points there are.
"""


def show_predictions(ensemble: PredictionEnsemble) -> str:
    caption = refits.caption(selection)
    with place:
        show_answer(groups.verdict, refit_figures.spread_in_words(selection, ensemble))
        curves, dots = st.columns([3, 2])
        with curves:
            figure = refit_figures.refit_curves(selection, ensemble, groups, along)
            show_chart(figure, key="ensembles/curves", height=400, caption=caption)
        with dots:
            figure = refit_figures.refit_map(ensemble, groups)
            show_chart(figure, key="ensembles/map", height=400, caption=caption)
        notes = ["Each dot is one refit, placed by its predictions. A mode is a bundle of them."]
        if len(selection.columns) > 2:
            notes.append("The curves hold other numbers at their medians.")
        if len(selection.values) > MEASURED_POINTS:
            notes.append(f"Distances are measured at {MEASURED_POINTS:,} random points.")
        st.caption(" ".join(notes))
    show_tables(groups.table({}), refit_figures.distances_table(ensemble, groups))
    return refit_figures.spread_code(groups)


def show_hyperplanes(ensemble: Ensemble) -> str:
    queried = ensemble_picture.with_query(scene, selection, ensemble, groups)
    columns, predictors = selection.columns, selection.values[:, :-1]
    describe = partial(ensemble_picture.describe, selection, refits, ensemble, groups, along)
    picture = remembered("ensembles/picture", (grouped, along), describe)
    rank = remembered("ensembles/rank", selection.identity, lambda: PointCloud(predictors).rank)

    def dragged(to: Dragged) -> None:
        link.update(query=selection.recoded(to.query, to_scene=True), radius=to.radius)

    detail = ""
    if rank < len(columns):
        detail = "A predictor is constant or follows from the others, so many slopes fit as well."
    elif selection.sample == "stars" and refits.subsample:
        detail = "A subsample may hold some of four giant stars, or none."
    with place:
        show_answer(groups.verdict, detail)
        query = from_coefficients(queried.query)
        show_canvas(
            "ensembles",
            msgspec.structs.replace(picture, query=query, radius=queried.radius),
            key="ensemble-canvas",
            revision=(link.revision, grouped, along),
            on={Dragged: dragged},
        )
    centres = coefficient_columns(ensemble.coefficients[groups.centres], columns)
    models = ensemble_picture.models_table(ensemble, groups, queried, columns)
    lists_all = show_tables(groups.table(centres), models)
    listed = refits.count if lists_all else ensemble_picture.NEAREST
    return ensemble_picture.findings_code(groups, queried, listed)


def show_tables(*tables: pd.DataFrame) -> bool:
    """Returns whether all the models are on show."""
    tabs = layout.tabs("ensembles", {"groups": f"{groups.noun}s", "models": "All models"})
    for (name, tab), table in zip(tabs.items(), tables, strict=True):
        measured = [column for column in table.select_dtypes(float) if column != "share"]
        formats = {"share": st.column_config.NumberColumn(format="percent")}
        looks = {"column_config": formats, "height": 280 if len(table) > 7 else "auto"}
        with tab:
            show_table(table, measured, name, key=f"ensembles/{name}-file", **looks)
    return bool(tabs["models"].open)


layout.heading(
    "Ensembles",
    "Each thin line, and each dot on the maps, is the same fit on slightly different data. Drag "
    "the ball to count the fits near yours.",
)
link = PointLink[EnsembleScene].of_tab(EnsembleScene)
table = pick_table(link)
toolbar = open_toolbar(link)
selection, place = pick_points(link, table, toolbar)
scene, refits = link.scene, Refits.of(link.scene, selection)
with toolbar:
    refit_controls(link, selection, refits)
    reset_buttons(link, EnsembleScene().on(scene.points))

with place, input_errors(stop=True):
    fitted = run_job(
        "Fitting the ensemble",
        partial(refits.fit, selection),
        key=(selection.identity, refits),
        quick=refits.is_quick(selection),
    )
if fitted is None:
    st.stop()
grouping = scene.grouping, scene.clusters, scene.cluster_distance, scene.smoothing
grouped, along = (selection.identity, refits, grouping), drawn_axis(scene.along, selection)
groups = remembered(
    "ensembles/groups", grouped, partial(ensemble_picture.find_groups, fitted, scene)
)

if isinstance(fitted, Ensemble):
    code, method = show_hyperplanes(fitted), METHOD
else:
    assert isinstance(fitted, PredictionEnsemble)
    code, method = show_predictions(fitted), EXTENSION
with st.expander("How it is computed"):
    st.markdown(method)
layout.show_code(refits.code(selection) + code)
