"""The choice of a sample or a table of the user's, and of its columns."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st
from msgspec.structs import replace

from ledcore.base.errors import InputError
from ledcore.base.wording import counted, listed, quoted
from ledcore.files.tables.table import Table
from ledlab.pictures.points.point_columns import PointColumns
from ledlab.pictures.points.point_scene import (
    MOST_PREDICTIONS,
    SAMPLE_TITLES,
    PointChoice,
    PointScene,
    sample_table,
    suits,
)
from ledlab.pictures.points.point_selection import Selection, select
from pages.state import workspace
from pages.state.controls import bind, bound
from pages.state.remembering import remembered
from pages.widgets import own_table
from pages.widgets.kept import small_print
from pages.widgets.layout import is_presenting
from pages.widgets.notices import input_errors
from pages.widgets.picker import pick
from pages.widgets.point_link import PointLink
from pages.widgets.scene_controls import select_box


def pick_table(link: PointLink[Any], ready: Mapping[str, PointScene] | None = None) -> Table:
    """Draw the picker, with `ready` scenes by title. Stop the page if there is no table to show."""
    scene, own, ready = link.scene, workspace.current().names("points"), ready or {}

    def points_of(each: PointScene) -> object:
        return each.made_up or each.points

    titles = {points_of(each): title for title, each in ready.items()}
    shown = scene.own or titles.get(points_of(scene), scene.points.sample)
    samples = {
        title: title if each.made_up else f"{title} ({SAMPLE_TITLES[each.points.sample]})"
        for title, each in ready.items()
    } | {
        name: title
        for name, title in SAMPLE_TITLES.items()
        if name == shown or (suits(name, scene.needs) and PointChoice(name) not in titles)
    }

    def record(key: str) -> None:
        if key not in ready:
            link.choose(PointChoice(own=key) if key in own else PointChoice(key))
        elif (kept := link.kept(ready[key])) and (kept.made_up or kept.moved):
            link.replace(kept)
        else:
            link.replace(ready[key])

    add = partial(setattr, link, "adding", True)
    pick("" if link.adding else shown, own=own, samples=samples, on_pick=record, on_add=add)
    if link.adding:
        own_table.ask_for_table(link)
        st.stop()
    entry = link.entry
    return own_table.table_of(link, entry) if entry else sample_table(scene.points.sample)


def pick_points(link: PointLink[Any], table: Table, toolbar: Any) -> tuple[Selection, Any]:
    """Add the choice of columns to `toolbar`. Returns the points, and the place for the picture.

    That place lies above what there is to say about her table, which is drawn whatever happens.
    """
    entry, place, selection = link.entry, st.container(gap="xsmall"), None
    with place:
        try:
            selection = _choose_points(link, _columns_of(table), toolbar)
        except InputError as error:
            own_table.show_refusal(entry, error.message)
    if entry:
        own_table.about_table(link, entry, selection)
    if selection is None:
        st.stop()
    return selection, place


def _choose_points(link: PointLink[Any], columns: PointColumns, toolbar: Any) -> Selection:
    chosen = columns.fitted(link.scene.points, link.scene.needs)
    _settle(link, columns, chosen)
    menu = None if is_presenting() else toolbar.popover("Columns", icon=":material/toc:")
    if menu:
        with menu:
            _column_boxes(link, columns, chosen)
    plain = selection = _selection(link, columns)
    with input_errors():  # the page then goes on without weights
        weighted = partial(plain.weighted, link.scene.weight_column)
        selection = remembered("points/weighted", (plain, link.scene.weight_column), weighted)
    if menu:
        with menu:
            tip = "A column that says how much each point counts."
            spare_column_box("Weights", "Equal", link, "weight_column", selection, tip)
        small_print(_summary(link.scene, selection))
    return selection


def _columns_of(table: Table) -> PointColumns:
    return remembered("points/columns", table, lambda: PointColumns.of(table))


def _settle(link: PointLink[Any], columns: PointColumns, chosen: tuple[str, ...]) -> None:
    """A scene on her table is kept under the columns that are really shown."""
    scene = link.scene
    if scene.own and chosen != scene.points.columns:
        scene = replace(scene, points=replace(scene.points, columns=chosen))
        link.replace(scene.with_edits_of(link.kept(scene) or scene))
    if changes := link.scene.left_to_the_table(columns):
        link.update(**changes)


def _selection(link: PointLink[Any], columns: PointColumns) -> Selection:
    scene, entry, options = link.scene, link.entry, repr(columns.table.options)
    source = (entry.id, entry.version, options) if entry else scene.points.sample
    about = {"name": entry.name, "inline": own_table.is_pasted(entry)} if entry else {}
    inputs = source, about, scene.points, scene.needs, scene.further_columns
    return remembered("points/values", inputs, lambda: select(columns, scene, source, **about))


def _summary(scene: PointScene, selection: Selection) -> str:
    points, (*predictors, target) = selection.points, selection.chosen
    roles = f": {quoted(target)} against {listed(predictors, 4)}" if target and predictors else ""
    words = f"{counted(len(points), 'point')}{roles}."
    if not scene.own:
        return words
    if points.skipped:
        words += f" Left out: {counted(len(points.skipped), 'row')}, listed below."
    used = [*selection.chosen, *selection.predictions, *scene.further_columns]
    unused = [column for column in points.table.columns if column not in used]
    return words + (f" Not used: {listed(unused, 4)}." if unused else "")


def _column_boxes(link: PointLink[Any], columns: PointColumns, chosen: tuple[str, ...]) -> None:
    """A box for each axis where their number is fixed; else a list of predictors and a target."""
    needs, choice = link.scene.needs, link.scene.points
    predictors, targets = columns.offered(choice, needs)

    def choose(*names: str) -> None:
        link.choose(replace(choice, columns=names))

    def put(place: int, column: str) -> None:
        """Choosing a column that is in use swaps the two."""
        swap = {chosen[place]: column, column: chosen[place]}
        *others, target = (swap.get(each, each) for each in chosen)
        choose(*filter(None, others), target)

    is_fixed = needs.least == needs.most
    labels = dict(enumerate("xyz"[: needs.most + 1])) if is_fixed else {len(chosen) - 1: "Target"}
    for place, label in labels.items():
        box = bind(f"points/{label}", chosen[place], partial(put, place))
        tip = None if is_fixed else "The column that the models predict."
        select_box(label, {name: name or "None" for name in targets}, 300, help=tip, **box)
    if not is_fixed:
        st.multiselect(
            "Predictors",
            [column for column in predictors if column != chosen[-1]],
            max_selections=needs.most,
            wrap=True,
            width=300,
            **bind("points/predictors", list(chosen[:-1]), lambda new: choose(*new, chosen[-1])),
        )
    if needs.predictions and choice.own:
        st.multiselect(
            "Columns of predictions",
            columns.usable(),
            help="Each is compared as a model. For classes, give the predicted class or, for two "
            "classes, the probability of either.",
            placeholder="None",
            max_selections=MOST_PREDICTIONS,
            wrap=True,
            width=300,
            **bind(
                "points/predictions",
                columns.predictions(choice),
                lambda new: link.update(points=replace(choice, predictions=tuple(new))),
            ),
        )


def spare_column_box(
    label: str, nothing: str, link: PointLink[Any], field: str, selection: Selection, tip: str
) -> None:
    """Choose a column of numbers, or "" for `nothing`. One of the points' own then leaves them."""
    needs, chosen = link.scene.needs, selection.chosen
    can_spare = needs.least < needs.most and len(chosen) > 2
    numeric = _columns_of(selection.points.table).numeric
    titles = {"": nothing} | {c: c for c in numeric if can_spare or c not in chosen}

    def record(column: str) -> None:
        if column and column in chosen:
            others = {name: getattr(link.scene, name) for name in link.scene.OF_THE_POINTS}
            link.choose(replace(link.scene.points, columns=tuple(c for c in chosen if c != column)))
            link.update(**{name: value for name, value in others.items() if isinstance(value, str)})
        link.update(**{field: column})

    wanted = getattr(link.scene, field)
    box = bind(f"{type(link.scene).__name__}/{field}", wanted if wanted in titles else "", record)
    select_box(label, titles, 170, help=tip, **box)


def drawn_axis(along: str, selection: Selection) -> int:
    """The predictor that the points are drawn against: a scene's `along`, or else the first."""
    return selection.columns.index(along) if along in selection.columns[:-1] else 0


def choose_axis(link: PointLink[Any], selection: Selection, tip: str) -> None:
    predictors = selection.columns[:-1]
    if len(predictors) > 1:
        box = bound(link, "along", predictors[drawn_axis(link.scene.along, selection)])
        st.selectbox("Draw along", predictors, help=tip, width=200, **box)
