"""The canvas: what it is sent, and what is done with the user's edits when they come back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import msgspec
import numpy as np

from ledcore.base import colours
from ledcore.base.arrays import Floats
from ledcore.base.errors import InputError
from ledcore.geometry.equations import parse_equation
from ledcore.geometry.fitting.learners import some_rows
from ledcore.geometry.fitting.linear import PENALISED, fit_hyperplane
from ledlab.pictures.canvas import Event
from ledlab.pictures.lines.compared_planes import ComparedPlanes
from ledlab.pictures.lines.lines_scene import (
    MAX_EDITS,
    Added,
    Camera,
    Hyperplane,
    LinesScene,
    ModelKey,
    Normal,
    Pair,
    Rows,
    Selected,
    View,
)
from ledlab.pictures.packing import pack
from ledlab.pictures.points.fitted_models import scores_in_words
from ledlab.pictures.scenes import LiveScene

DRAWN_VALUES = 600_000  # points × columns; a larger cloud is thinned for drawing only

# Blue and orange stand for the two distances, so no hyperplane has them.
_COLOURS = [
    "var(--st-text-color)",
    *(colours.GREEN, colours.PINK, colours.PURPLE, colours.RED, colours.OLIVE, colours.BROWN),
]


class Positions(Event):
    """All that the user can move. The canvas sends it back whenever she lets go."""

    planes: list[Hyperplane]
    selected: Selected
    camera: Camera | None
    removed: Rows = ()
    added: Added = ()
    shift: Pair = (0.0, 0.0)
    normal: Normal | None = None


class Typed(Event):
    lasting = True
    index: Literal[0, 1, 2]
    text: str


class Fit(Event):
    lasting = True
    index: Literal[0, 1, 2]


class Count(Event):
    lasting = True
    count: Literal[2, 3]


class LinesPicture(msgspec.Struct, rename="camel"):
    points: dict[str, Any]
    weights: dict[str, Any] | None
    classes: list[int] | None
    class_names: list[str] | None
    thinned: bool
    framing: str  # changes when the axes must be fitted afresh
    view: View
    noun: str
    typed: bool  # the cards have equations to type in
    editable: bool  # so have the points
    movable_origin: bool
    made_up: bool
    include: list[list[float]]  # x and y values to keep in view
    labels: list[str]
    axes: list[int]
    degree: int
    models: list[dict[str, str]]
    moments: dict[str, Floats]
    settings: dict[str, Any]
    positions: Positions
    notes: list[str]
    scores: list[str]  # of the fits, which hold for a model only while it is not moved
    fits: Floats
    thresholds: bool
    caption: str
    answers: dict[int, dict[str, str]] = {}
    max_edits: int = MAX_EDITS
    colours: dict[str, Any] = msgspec.field(
        default_factory=lambda: {**colours.DISTANCES, "classes": [colours.GREY, colours.RED]}
    )


@dataclass
class LinesCanvas:
    """The canvas "lines" for any host: `show` gives its data, its revision and its handlers."""

    live: LiveScene[LinesScene]
    placements: int = 0  # rises when Python, not the pointer, moves a hyperplane
    # For each card, the last equation typed in it, and why it was refused if it was.
    answers: dict[int, dict[str, str]] = field(default_factory=dict)

    def show(self, shown: ComparedPlanes) -> tuple[LinesPicture, object, dict[type[Event], Any]]:
        picture = describe(shown, self.live.revision)
        picture.answers = self.answers
        handlers: dict[type[Event], Any] = {
            Positions: partial(self._moved, shown),
            Typed: partial(self._typed, shown),
            Fit: lambda message: self._place(shown, message.index, _least_squares),
            Count: lambda message: self.live.update(
                count=message.count, selected=message.count - 1
            ),
        }
        return picture, (picture.framing, self.placements, shown.starts.tobytes()), handlers

    def put(self, shown: ComparedPlanes, hyperplanes: Mapping[ModelKey, Any]) -> None:
        """Move hyperplanes from outside the canvas."""
        self.placements += 1
        self._record(shown, hyperplanes)

    def _record(self, shown: ComparedPlanes, planes: Mapping[ModelKey, Any], **more: Any) -> None:
        moved = {key: shown.selection.recoded(u, to_scene=True) for key, u in planes.items()}
        self.live.update(moved=self.live.scene.moved | moved, **more)

    def _place(
        self, shown: ComparedPlanes, index: int, hyperplane: Callable[[ComparedPlanes], Floats]
    ) -> None:
        now = ComparedPlanes(self.live.scene, shown.selection)  # earlier events may have changed it
        if index < len(now.names):
            self.put(now, {list(now.names)[index]: hyperplane(now)})

    def _typed(self, shown: ComparedPlanes, message: Typed) -> None:
        self.answers[message.index] = answer = {"text": message.text}
        axes = "xyz"[: len(shown.labels)]
        try:
            self._place(shown, message.index, lambda _: parse_equation(message.text, axes))
        except InputError as error:
            answer["refusal"] = error.message.text

    def _moved(self, shown: ComparedPlanes, positions: Positions) -> None:
        fields, values = msgspec.structs.asdict(positions), shown.selection.values
        if shown.scene.own and max(positions.removed, default=-1) < len(values):
            fields["removed_at"] = tuple(map(tuple, values[list(positions.removed)].tolist()))
        # One that is still as it was sent may have been typed over since.
        planes = zip(shown.names, fields.pop("planes"), shown.hyperplanes, strict=False)
        self._record(shown, {key: now for key, now, sent in planes if now != tuple(sent)}, **fields)

    def find_removed(self, values: Floats) -> None:
        """Keep `removed` on the same points when rows have been added to the table, or taken."""
        scene, rows = self.live.scene, list[int]()
        for row, place in zip(scene.removed, scene.removed_at, strict=False):
            same = [at for at in np.flatnonzero((values == place).all(axis=1)) if at not in rows]
            if same:
                rows.append(row if row in same else int(same[0]))
        if scene.removed_at and tuple(rows) != scene.removed:
            places = tuple(map(tuple, values[rows].tolist()))
            self.live.update(removed=tuple(rows), removed_at=places)


def _least_squares(comparison: ComparedPlanes) -> Floats:
    points, weights = comparison.measured
    return fit_hyperplane(points, weights=weights)


def settings_in_words(comparison: ComparedPlanes) -> str:
    scene, selection = comparison.scene, comparison.selection
    rule = {"upward": "upward normals", "paper": "the paper's signs", "given": "normals as given"}
    words = [f"d_Q is in {selection.unit_of_d_q(standardised=scene.standardised)}"]
    words.append(f"with {rule[comparison.sign]}" if comparison.variant == "signed" else "")
    words.append(f"{comparison.variant} variant" if comparison.variant != "signed" else "")
    words.append("over their Gaussian" if scene.gaussian else "")
    if scene.view == "fits" and set(PENALISED) & set(comparison.methods):
        words.append(f"penalty {comparison.penalty:g}")
    words.append(f"degree {comparison.degree}" if comparison.degree > 1 else "")
    edited = " They were edited." if comparison.has_edits else ""
    return f"{selection.caption}{edited} {', '.join(filter(None, words))}."


def describe(comparison: ComparedPlanes, revision: int = 0) -> LinesPicture:
    scene, drawn, moments = comparison.scene, comparison.drawn, comparison.space.moments
    cloud = comparison.memo.get("drawn", comparison.shape, lambda: _drawn_points(comparison))
    editable = scene.view == "lines" and not cloud["thinned"]
    edits = (scene.removed, scene.added, scene.shift, scene.normal) if editable else ()
    shows = zip(drawn.shows if drawn else ((), ()), scene.shift, strict=True)
    names = zip(comparison.names.values(), _COLOURS, strict=False)
    is_fitted = scene.view == "fits"
    return LinesPicture(
        **cloud,
        framing=str(hash((comparison.shape, *comparison.axes, revision))),
        view=scene.view,
        noun=_noun(comparison),
        typed=scene.view != "fits",
        editable=editable,
        movable_origin=drawn is not None and scene.example == "origin",
        made_up=drawn is not None,
        include=[[value + step for value in values] for values, step in shows],
        labels=comparison.labels,
        axes=comparison.axes,
        degree=comparison.degree,
        scores=[scores_in_words(comparison.score(key)) for key in comparison.names if is_fitted],
        fits=comparison.starts,
        thresholds=comparison.thresholds,
        caption=settings_in_words(comparison),
        models=[{"name": name, "colour": colour} for name, colour in names],
        moments={"mean": moments.mean, "root": moments.root},
        settings={
            "sign": comparison.sign,
            "variant": comparison.variant,
            "gaussian": scene.gaussian,
            "standardised": scene.standardised,
        },
        positions=Positions(
            comparison.hyperplanes.tolist(), comparison.selected, scene.camera, *edits
        ),
        notes=_notes(comparison, thinned=cloud["thinned"]),
    )


def _noun(comparison: ComparedPlanes) -> str:
    return {2: "line", 3: "plane"}.get(len(comparison.labels), "hyperplane")


def _drawn_points(comparison: ComparedPlanes) -> dict[str, Any]:
    points, weights = comparison.unlifted, comparison.selection.weights
    most = DRAWN_VALUES // len(comparison.labels)
    rows = some_rows(np.arange(len(points)), most)
    return {
        "points": pack(points[rows]),
        "weights": None if weights is None else pack(weights[rows]),
        "classes": None if comparison.classes is None else comparison.classes[rows].tolist(),
        "class_names": None if comparison.classes is None else comparison.class_names,
        "thinned": len(points) > most,
    }


def _notes(comparison: ComparedPlanes, *, thinned: bool) -> list[str]:
    scene, degree = comparison.scene, comparison.degree
    dimension, noun = len(comparison.labels), _noun(comparison)
    notes = []
    if comparison.space.moments.rank <= dimension:
        notes.append(
            f"The points lie on one {noun}, so d_Q is only a pseudometric here: two different "
            f"{noun}s can be at distance 0."
        )
    if comparison.thresholds:
        notes.append(
            "Over one predictor each boundary is a threshold, and d_Q is the gap between two "
            "thresholds. They have no slope, so there is no dual-Euclidean distance."
        )
    elif degree > 1:
        notes.append(f"Each curve is a hyperplane over the first {degree} powers of x, and y.")
    elif scene.view == "fits" and dimension > 2:
        notes.append(
            "This is a slice, with the other columns at their means. Distances use them all."
        )
    if scene.view == "fits" and comparison.moved:
        changed = ", ".join(comparison.names[key] for key in comparison.moved)
        notes.append(f"Moved by you: {changed}. Reset brings the fits back.")
    if thinned:
        drawn = DRAWN_VALUES // dimension
        notes.append(f"A random {drawn:,} of the points are drawn; d_Q uses all.")
    if comparison.variant != scene.variant:
        notes.append("The unsigned variant needs points, so the signed one is shown.")
    return notes
