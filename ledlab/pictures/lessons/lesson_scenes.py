"""Scenes made ready to play without Python, on Lessons or in the offline file."""

from typing import Annotated, Literal

import msgspec

from ledcore.files.tables.reading import pasted, read_table
from ledlab.pictures.hitting_times.hitting_picture import offline_scene
from ledlab.pictures.hitting_times.hitting_scene import READY, HittingScene
from ledlab.pictures.lessons.exercise import Exercise
from ledlab.pictures.lessons.ready_exercises import EXERCISES
from ledlab.pictures.lines.compared_planes import ComparedPlanes
from ledlab.pictures.lines.lines_picture import describe
from ledlab.pictures.lines.lines_scene import LinesScene
from ledlab.pictures.lines.ready_scenes import DRAWN, FITTED, STARTS, drawn_scene, made_up_points
from ledlab.pictures.offline import OfflineScene
from ledlab.pictures.points.point_columns import PointColumns
from ledlab.pictures.points.point_selection import Selection, sample_selection, select
from ledlab.pictures.scenes import BaseScene

_LESSONS = {
    "Planes": "Tilt B about the cloud's long axis, then end over end. Which changes $d_Q$ more?",
    "Outliers": "Four giant stars turn least squares the wrong way. Which fit resists them?",
    "Four dimensions": "This is a slice through four columns, and the distances use all four.",
    "Curves": "These curves have very different coefficients. Where do they part company?",
    "Two classes": "The two boundaries label nearly all penguins alike. Is $d_Q$ near zero?",
}


class LessonsScene(BaseScene, frozen=True, omit_defaults=True):
    """What a link to Lessons holds: the number of a ready exercise, or a teacher's own."""

    view: Literal["exercises", "scenes"] = "exercises"
    number: Annotated[int, msgspec.Meta(ge=0, lt=len(EXERCISES))] = 0
    task: Exercise | None = None


def histogram_scenes() -> list[tuple[HittingScene, OfflineScene]]:
    return [(ready.scene, offline_scene(ready.scene)) for ready in READY.values()]


def model_scenes() -> list[tuple[LinesScene, OfflineScene]]:
    found = [(drawn_scene(key), drawn.title, drawn.lesson) for key, drawn in DRAWN.items()]
    for title, scene in {"Planes": STARTS["planes"], **FITTED}.items():
        found.append((scene, title, _LESSONS[title]))
    return [(scene, _lines(scene, title, lesson)) for scene, title, lesson in found]


def exercise_scene(exercise: Exercise) -> OfflineScene:
    if exercise.lines:
        return _lines(exercise.lines, "", "").with_task(exercise.task, exercise.lines)
    assert exercise.hitting
    return offline_scene(exercise.hitting).with_task(exercise.task, exercise.hitting)


def _lines(scene: LinesScene, title: str, lesson: str) -> OfflineScene:
    compared = ComparedPlanes(scene, _linked_points(scene))
    return OfflineScene("lines", title, lesson, describe(compared), tuple(compared.names.values()))


def _linked_points(scene: LinesScene) -> Selection:
    if scene.made_up:
        return made_up_points(scene.made_up)
    if (carried := scene.points.table) is None:
        return sample_selection(scene).weighted(scene.weight_column)
    table = read_table(pasted(carried.text), **carried.options)
    return select(PointColumns.of(table), scene, carried.name).weighted(scene.weight_column)
