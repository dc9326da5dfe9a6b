"""The Any model view: trees, forests and the rest, compared by their predictions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from ledcore.base.errors import InputError
from ledcore.base.memo import Memo
from ledcore.base.progress import Monitor, portion
from ledcore.geometry.fitting.learners import MODEL_NAMES, TRAINING_ROWS, Model, models_for
from ledcore.geometry.fitting.task import FOLDS, FitTask
from ledcore.geometry.predictions import ModelComparison
from ledlab.pictures.lines import compared_models, model_figures
from ledlab.pictures.lines.lines_scene import LinesScene
from ledlab.pictures.literal import in_markdown
from ledlab.pictures.numbers import formatted
from ledlab.pictures.points import fitted_models
from ledlab.pictures.points.point_selection import Selection
from pages.lines.distance_tables import show_matrix
from pages.lines.lines_script import models_script
from pages.state.controls import bind, bound
from pages.state.remembering import remembered
from pages.widgets import layout
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_table
from pages.widgets.jobs import run_job
from pages.widgets.notices import input_errors
from pages.widgets.point_link import PointLink
from pages.widgets.scene_controls import segments, select_box, show_answer, show_table

USUAL: tuple[Model, ...] = ("least-squares", "logistic", "tree", "forest", "neighbors", "kernel")
LISTED = 100
_QUICK_VALUES = 2000


def show(link: PointLink[LinesScene], selection: Selection, tools: Any, place: Any) -> None:
    scene, inputs = link.scene, (selection.identity, link.scene.classify)
    with place, input_errors(stop=True):
        # Samples' fits are shared, so that a class does not fit the same forest thirty times.
        task, fits = remembered(
            ("models/task", bool(selection.sample)),
            inputs,
            lambda: (compared_models.task_of(selection, scene.classify), Memo()),
            scope="server" if selection.sample else "browser",
            keep=4 if selection.sample else 1,
        )
        settings = tools.popover("Models", icon=":material/functions:")
        with settings:
            names = {MODEL_NAMES[model]: model for model in _choose_models(link, selection, task)}
        given = {f"{c} (yours)" if c in names else c: c for c in selection.predictions}
        if len(names) + len(given) < 2:
            raise InputError(
                "A distance needs two models. Choose another, or a column of predictions."
            )

        def compare(monitor: Monitor) -> ModelComparison:
            fitted, classes = {}, {str(each): each for each in task.classes}
            for name, column in given.items():
                made = compared_models.given_predictions(selection, task, column)
                of = classes.get(scene.chance_of.get(name, ""))
                fitted[name] = task.fit(name, made, probability_of=of)
            for done, (name, model) in enumerate(names.items()):
                part = portion(monitor, done / len(names), (done + 1) / len(names))
                fit = partial(task.fit, name, model, scene.flexibility, 0, part)
                fitted[name] = fits.get(model, scene.flexibility, fit)
            return ModelComparison(task, fitted)

        key = inputs, names, given, scene.flexibility, scene.chance_of
        quick = not names or selection.values.size <= _QUICK_VALUES
        if (found := run_job("Fitting the models", compare, key=key, quick=quick)) is None:
            return
        pair = remembered("models/pair", found, lambda: compared_models.telling_pair(found))
        if scene.pair and len(set(scene.pair) & set(found.names)) == 2:
            pair = scene.pair
        where = remembered("models/where", (found, pair), lambda: found.disagreement(*pair))
        show_answer(*compared_models.answer(selection, found, pair, where))
        st.html(compared_models.cards(selection, found, pair[0]))
        flexibility = fitted_models.FLEXIBILITIES[scene.flexibility].lower()
        caption = f"{selection.caption} Flexibility: {flexibility}."
        with settings:
            for name, of in found.probability_of.items():
                box = _bind_entry(link, "chance_of", name, str(of))
                st.selectbox(
                    f"{in_markdown(name)} is the chance of", [*map(str, task.classes)], **box
                )
        axes = _pictures(link, selection, found, pair, tools, caption)

    st.subheader("Where two models differ", anchor=False)
    left, right = st.columns(2)
    with left:
        figure = model_figures.gaps(selection, found, pair, where, axes)
        show_chart(figure, key="models/gaps", caption=f"{' and '.join(pair)}. {caption}")
    with right:
        rows = partial(compared_models.differing_rows, selection, found, pair, where)
        listed = rows(LISTED)
        measured = listed.columns[1 : 2 if len(found.classes) > 2 else 4]
        st.dataframe(formatted(listed, measured), hide_index=True, height=310)
        download_table(rows, "disagreement", key="models/rows", label="All rows")
    with st.expander("All the distances and scores"):
        show_matrix(found.names, found.distances, "predictions", caption)
        scores = found.scores.reset_index()
        show_table(scores, scores.columns[1:-1], "scores", key="models/scores")
    with st.expander("How it is computed"):
        st.markdown(fitted_models.EXTENSION)
    layout.show_code(models_script(scene.flexibility, selection, found, names, given, pair))


def _choose_models(link: PointLink[LinesScene], selection: Selection, task: FitTask) -> list[Model]:
    can_fit = task.y is not None and task.numbers.shape[1] > 0
    offered = models_for(classify=bool(task.classes)) if can_fit else ()
    usual = USUAL[:2] if selection.predictions else USUAL
    wanted = usual if link.scene.models is None else link.scene.models
    chosen = [model for model in offered if model in wanted]
    if offered:
        box: dict[str, Any] = bound(link, "models", chosen) | {"format_func": MODEL_NAMES.get}
        st.pills("Models", offered, selection_mode="multi", wrap=True, width=380, **box)
    box = bound(link, "flexibility") | {"help": fitted_models.FLEXIBILITY_TIP}
    segments("Flexibility", fitted_models.FLEXIBILITIES, **box)
    is_numeric = task.y is not None and selection.chosen[-1] not in selection.points.classes
    if is_numeric and 2 < len(np.unique(selection.values[:, -1])) <= compared_models.FEW_VALUES:
        st.toggle("The target's numbers are classes", **bound(link, "classify"))
    return chosen


def _pictures(
    link: PointLink[LinesScene],
    selection: Selection,
    found: ModelComparison,
    pair: tuple[str, str],
    tools: Any,
    caption: str,
) -> list[int]:
    """The curves or boundaries beside the map. Returns the predictors that they are drawn over."""
    scene, count = link.scene, found.task.numbers.shape[1]
    shown = model_figures.PredictorSlice.of(selection, found, scene.drawn_over or (), scene.held)

    with tools.popover("Picture", icon=":material/show_chart:"):
        for side, label in enumerate(["Reference", "Compared with"]):
            st.selectbox(label, found.names, width=300, **_bind_side(link, "pair", pair, side))
        for side, label in enumerate(["Across", "Up"] if count > 1 else []):
            titles = dict(enumerate(selection.labels[:count]))
            select_box(label, titles, 300, **_bind_side(link, "drawn_over", shown.axes, side))
        for column, category in shown.held.categories.items():
            box = _bind_entry(link, "held", column, category)
            st.selectbox(
                f"Drawn for {in_markdown(column)}", selection.points.classes[column], **box
            )

    notes = []
    if count > shown.drawn + len(shown.held.codes):
        notes.append("Other numbers are held at their medians.")
    if found.scores["cross-validated"].any() and len(selection.values) > TRAINING_ROWS:
        notes.append(f"Models that are not linear see {TRAINING_ROWS:,} random rows.")
    caption = " ".join([caption, *notes])
    left, right = st.columns([3, 2]) if count else [st.container()] * 2
    if count:
        draw = partial(shown.figure, selection, found)
        figure = remembered("models/curves", (found, shown), draw)
        with left:
            show_chart(figure, key="models/curves", height=350, caption=caption)
    with right:
        figure = model_figures.model_map(found, pair)
        show_chart(figure, key="models/map", height=350, caption=caption)
    if found.scores["cross-validated"].any():
        notes.insert(0, f"Scores are on rows held out in {FOLDS} folds.")
    if "RMSE" in found.scores:
        notes.insert(0, "RMSE is the typical error, and R² the share of variance explained.")
    st.caption(" ".join(["On the map, near models predict alike.", *notes]))
    return shown.axes


def _bind_side(link: PointLink[LinesScene], field: str, pair: Sequence[Any], side: int) -> Any:
    """For one of a pair. Choosing what is on the other side swaps the two."""

    def record(new: Any) -> None:
        other = pair[side] if new == pair[1 - side] else pair[1 - side]
        link.update(**{field: (other, new) if side else (new, other)})

    return bind(f"models/{field}/{side}", pair[side], record)


def _bind_entry(link: PointLink[LinesScene], field: str, name: str, shown: str) -> Any:
    def record(new: str) -> None:
        link.update(**{field: getattr(link.scene, field) | {name: new}})

    return bind(f"models/{field}/{name}", shown, record)
