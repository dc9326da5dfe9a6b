"""An ensemble of models that are not linear: their curves, their map, and where they vary."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ledcore.geometry.disagreement import Disagreement
from ledcore.geometry.ensembles.ensemble import PredictionEnsemble
from ledcore.geometry.fitting.learners import slice_through
from ledlab.pictures.ensembles.ensemble_picture import ModelGroups
from ledlab.pictures.points import fitted_models
from ledlab.pictures.points.point_selection import Selection
from ledlab.pictures.traces import lines


def spread_in_words(selection: Selection, ensemble: PredictionEnsemble) -> str:
    numbers = pd.DataFrame(selection.values[ensemble.rows, :-1], columns=selection.columns[:-1])
    where = Disagreement.of(numbers, ensemble.deviations, ensemble.shares)
    has_classes = len(np.unique(selection.values[:, -1])) == 2
    spread = fitted_models.with_unit(ensemble.spread, selection, of_classes=has_classes)
    region = fitted_models.region_in_words(where, selection.points)
    sentence = f"A refit's predictions lie {spread} from the mean refit's."
    return f"{sentence} They vary most {region}." if region else sentence


def refit_curves(
    selection: Selection, ensemble: PredictionEnsemble, groups: ModelGroups, along: int
) -> go.Figure:
    values, labels = selection.values, selection.labels
    heights, target = values[:, -1], labels[-1]
    if len(np.unique(heights)) == 2:
        larger = selection.points.classes.get(target, [f"{target} = {heights.max():g}"])[-1]
        heights, target = (heights == heights.max()).astype(float), f"chance of {larger}"
    held = fitted_models.HeldCategories.of(selection, [along], {})
    title = held.named_after(labels[along])
    figure = fitted_models.scatter(values[:, along], heights, title, target, held.holds(values))
    x, curves = slice_through(values[:, :-1], [along])[:, along], ensemble.curves[:, along]
    drawn = np.stack(np.broadcast_arrays(x, curves), axis=-1)
    for group, colour in enumerate(groups.palette):
        figure.add_trace(lines(drawn[groups.labels == group], colour, 0.6, opacity=0.3))
    for name, centre, colour in zip(groups.titles, groups.centres, groups.palette, strict=False):
        figure.add_trace(lines(drawn[[centre]], colour, 3.5, name))
    return figure


def refit_map(ensemble: PredictionEnsemble, groups: ModelGroups) -> go.Figure:
    places, numbers = ensemble.map.places, np.arange(len(groups.labels))
    sizes = np.where(np.isin(numbers, groups.centres), 15, 7)
    return fitted_models.map_figure(ensemble.map).add_scatter(
        x=places[:, 0],
        y=places[:, 1],
        mode="markers",
        marker={"color": np.array(groups.palette)[groups.labels], "size": sizes},
        text=numbers,
        hovertemplate="model %{text}<extra></extra>",
    )


def distances_table(ensemble: PredictionEnsemble, groups: ModelGroups) -> pd.DataFrame:
    central = ensemble.predictions[ensemble.central]
    distances, order = ensemble.nearest(central, len(groups.labels))
    names = np.array(groups.names)[groups.labels[order]]
    return pd.DataFrame({"model": order, "group": names, "distance to the most central": distances})


def spread_code(groups: ModelGroups) -> str:
    """Lines that print the numbers on screen, given `ensemble`."""
    return f"""
groups = ensemble.{groups.code}
for size, centre in zip(groups.sizes[:{groups.shown}], groups.centres):
    print("group:", size / len(groups.labels), centre)
print("spread:", ensemble.spread)
central = ensemble.predictions[ensemble.central]
for distance, model in zip(*ensemble.nearest(central, {len(groups.labels)})):
    print("near:", model, distance)
"""
