"""Lessons: exercises that check themselves, and every scene that the teacher's key names."""

import streamlit as st

from ledlab.pictures.lessons.lesson_scenes import LessonsScene, exercise_scene
from ledlab.pictures.lessons.ready_exercises import EXERCISES
from ledlab.pictures.offline import Opened, course
from pages.lessons.scene_list import show_scene_list
from pages.state.controls import bound
from pages.state.remembering import remembered
from pages.state.scene import SceneLink
from pages.widgets import layout
from pages.widgets.canvas_host import show_canvas
from pages.widgets.jobs import run_job
from pages.widgets.notices import input_errors, notice
from pages.widgets.offline_button import download_offline
from pages.widgets.scene_controls import segments

VIEWS = {"exercises": "Exercises", "scenes": "All scenes"}


def record(opened: Opened) -> None:
    if opened.number in range(len(EXERCISES)):
        link.update(number=opened.number)


link = SceneLink.of_tab(LessonsScene)
own = link.scene.task
sentence = layout.heading("Lessons", "")
with layout.beside_title():
    if own:
        st.button("All exercises", on_click=link.update, kwargs={"task": None})
    else:
        segments("View", VIEWS, label_visibility="collapsed", **bound(link, "view"))
if link.warning:
    notice(link.warning, "warning")

if link.scene.view == "scenes" and not own:
    sentence.markdown("Two lessons of about 45 minutes. Open a scene, or take them all to class.")
    show_scene_list()
    st.stop()

sentence.empty()
if own:
    exercise = own
    with input_errors(stop=True):
        scene = run_job(
            "Preparing the task", lambda _: exercise_scene(exercise), key=link.token, quick=True
        )
    if scene is None:
        st.stop()
    title, scenes = own.task.title, [scene]
else:
    title = "Exercises"
    scenes = remembered(
        "exercises", None, lambda: list(map(exercise_scene, EXERCISES)), scope="server"
    )
show_canvas(
    "lessons",
    course(title, scenes, 0 if own else link.scene.number),
    key="lessons",
    revision=(link.revision, bool(own)),
    on={Opened: record},
)
download_offline(title, scenes)
st.caption(
    "Progress stays in this browser. To write a task of your own, arrange a scene on Hitting "
    "times or on Lines and planes, and press **Set a task** beneath it."
)
