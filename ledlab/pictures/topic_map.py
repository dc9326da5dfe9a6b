"""The items on the map of their walk, coloured by topic or by any of the user's columns."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import numpy as np

from ledcore.base.arrays import Floats
from ledcore.base.errors import InputError
from ledcore.base.memo import memo_of
from ledcore.base.progress import Monitor, portion, silent
from ledcore.inspection.maps import lay_out
from ledcore.model.topics.facets import BLANK
from ledcore.model.topics.named_topics import Topics
from ledcore.model.topics.survey import Survey
from ledlab.pictures.item_map import MapData, MapPanel, MapPicture

TOPICS = "topics"


def topic_map(topics: Topics, colouring: str, selected: Sequence[int]) -> MapData:
    """For the canvas `item_map`. It sends `Selected` rows, and `Coloured` with a new `colouring`.

    The first call for a model draws the map, and later ones only colour it.
    """
    survey = topics.survey
    if colouring not in (colourings := [TOPICS, *column_colourings(survey)]):
        raise InputError(f"The map is coloured by one of {colourings}, not {colouring!r}.")
    picture = memo_of(survey).get("map", (), lambda: survey_picture(survey))
    look: dict[str, Any] = coloured(topics, colouring) | {"has_legend": True}
    return picture.data(**look, selected=selected, colourings=colourings, colouring=colouring)


def survey_picture(survey: Survey, monitor: Monitor = silent) -> MapPicture:
    walk = survey.walk
    near = walk.items.neighbours
    places: Floats = np.zeros((len(walk), 2))
    places[:, 0] = np.arange(len(walk))
    if near.shape[1] > 1:
        places = lay_out(near, 0, portion(monitor, 0, 0.9))
    values = [(name, facet.values, facet.codes.tolist()) for name, facet in survey.facets.items()]
    key = sha256(places.tobytes() + repr((survey.ids, values)).encode()).hexdigest()[:16]
    return MapPicture(
        key,
        survey.ids,
        [MapPanel("", places, near)],
        survey.excerpts,
        survey.thumbnails,
        portion(monitor, 0.9, 1),
        survey.facets,
    )


def column_colourings(survey: Survey) -> dict[str, str]:
    """The columns' names, by what the menu calls them. A column may itself be called "topics"."""
    return {f"“{name}”": name for name in survey.facets}


def coloured(topics: Topics, colouring: str) -> dict[str, Any]:
    """The arguments of `MapPicture.data` for `TOPICS`, or for one of the `column_colourings`."""
    survey = topics.survey
    if colouring == TOPICS:
        has_names = survey.terms is not None or any(edit.name for edit in topics.edits)
        look = {"order": topics.in_tree_order, "has_legend": False, "has_names": has_names}
        return {"labels": topics.names, **look}
    facet = survey.facets[column_colourings(survey)[colouring]]
    order = [value for value in facet.values if value != BLANK]
    look = {"order": order, "is_ordered": facet.is_ordered, "blank": BLANK, "has_names": False}
    return {"labels": facet.labels, **look}
