"""Any models over a selection's points: what is fitted, and the cards and words for the result."""

import html
from typing import Any

import numpy as np
import pandas as pd

from ledcore.base import colours
from ledcore.base.errors import InputError
from ledcore.base.wording import quoted
from ledcore.files.points import class_numbers, with_columns
from ledcore.geometry.disagreement import Disagreement
from ledcore.geometry.fitting.task import FitTask
from ledcore.geometry.predictions import ModelComparison
from ledlab.pictures.points.fitted_models import region_in_words, score_text, with_unit
from ledlab.pictures.points.point_selection import Selection

FEW_VALUES = 10  # a target with no more different numbers may be classes
_CARD = "flex:1 1 9em;overflow-wrap:anywhere;padding:0.3em 0.6em;border:1px solid #8884"
_ROW = "display:flex;flex-wrap:wrap;gap:8px;font-size:0.875rem;line-height:1.35"


def task_of(selection: Selection, classify: bool) -> FitTask:
    frame = pd.DataFrame(selection.values, columns=selection.columns)
    if not selection.chosen[-1]:
        return FitTask(frame, None, selection.weights)
    target = frame.pop(selection.columns[-1]).to_numpy()
    if classes := selection.points.classes.get(selection.chosen[-1]):
        target = np.array(classes, dtype=object)[target.astype(int)]
    is_few = 2 < len(np.unique(target)) <= FEW_VALUES
    return FitTask(frame, target, selection.weights, (classify and is_few) or None)


def given_predictions(selection: Selection, task: FitTask, column: str) -> Any:
    points = selection.points
    if points.table.kind(column) != "text":
        return points.numbers(column)
    if not task.classes:
        raise InputError(f"{quoted(column)} holds classes, so choose the true class as the target.")
    codes = class_numbers(points.table.trimmed(column), list(map(str, task.classes)))[points.places]
    if (unknown := np.flatnonzero(np.isnan(codes))).size:
        row, cell = points.row_numbers[unknown[0]], points.text(column)[unknown[0]]
        raise InputError(
            f"Row {row} has {quoted(cell)} in "
            f"{quoted(column)}, which is none of the target's classes."
        )
    return np.array(task.classes, dtype=object)[codes.astype(int)]


def telling_pair(found: ModelComparison) -> tuple[str, str]:
    """The furthest two that score alike, or else the furthest two."""
    first, second = np.unravel_index(found.distances.argmax(), found.distances.shape)
    return found.furthest_alike() or (found.names[first], found.names[second or 1])


def answer(
    selection: Selection, found: ModelComparison, pair: tuple[str, str], where: Disagreement
) -> tuple[str, str]:
    """How far apart two models are, and where."""
    distance = found.distances[tuple(map(found.names.index, pair))]
    apart = with_unit(distance, selection, of_classes=bool(found.classes))
    what = "probabilities" if found.classes else "predictions"
    headline = f"The {what} of {pair[0]} and {pair[1]} are {apart} apart."
    if set(pair) == set(found.furthest_alike() or ()):
        headline = f"{pair[0]} and {pair[1]} score alike, yet their {what} are {apart} apart."
    if region := region_in_words(where, selection.points):
        return headline, f"They differ most {region}."
    return headline, "No region stands out." if distance and found.task.numbers.shape[1] else ""


def cards(selection: Selection, found: ModelComparison, reference: str) -> str:
    """HTML with each model's fit, and its distance from the reference."""
    parts, distances = [], found.distances[found.names.index(reference)]
    for index, (name, row) in enumerate(found.scores.iterrows()):
        scores = [f"{each} <b>{score_text(each, row[each])}</b>" for each in row.index[:-1]]
        apart = html.escape(with_unit(distances[index], selection, of_classes=bool(found.classes)))
        lines = [f"<b>{html.escape(name)}</b>", " · ".join(scores)]
        lines.append("The reference" if name == reference else f"<b>{apart}</b> away")
        if name in found.probability_of:
            lines.append(f"Read as the chance of {html.escape(str(found.probability_of[name]))}")
        if scores and not row["cross-validated"]:
            lines.append("<small>Scored as given, not cross-validated</small>")
        edge = f"border-radius:8px;border-left:5px solid {colours.category(index)}"
        parts.append(f'<div style="{_CARD};{edge}">{"<br>".join(filter(None, lines))}</div>')
    return f'<div class="model-cards" style="{_ROW}">{"".join(parts)}</div>'


def differing_rows(
    selection: Selection,
    found: ModelComparison,
    pair: tuple[str, str],
    where: Disagreement,
    count: int | None = None,
) -> pd.DataFrame:
    """The user's rows, those on which two models differ most first."""
    order = where.rows[:count]
    rows = selection.points.rows(order)
    ours = {"row": rows.index, "gap": where.gaps[order]}
    for name in pair:
        made = found.models[name].predictions[order]
        if len(found.classes) > 2:
            ours[f"{name} predicts"] = np.array(found.classes)[made.argmax(axis=1)]
        elif found.classes:
            ours[f"{name}: chance of {found.classes[1]}"] = made[:, 1]
        else:
            ours[f"{name} predicts"] = made
    return with_columns(ours, rows, {"in the region": where.inside[order]})
