"""Lines and planes: how different are two models, for these points?"""

import streamlit as st

from ledlab.pictures.lines.compared_planes import ComparedPlanes
from ledlab.pictures.lines.lines_picture import LinesCanvas
from ledlab.pictures.lines.lines_scene import LinesScene
from ledlab.pictures.lines.ready_scenes import DRAWN, READY, made_up_points, untouched
from ledlab.pictures.offline import OfflineScene
from pages.lines import any_model, distance_tables, lines_controls
from pages.lines.lines_script import script
from pages.state.remembering import remembered
from pages.widgets import layout
from pages.widgets.canvas_host import show_canvas
from pages.widgets.jobs import run_job
from pages.widgets.notices import input_errors
from pages.widgets.offline_button import download_offline
from pages.widgets.point_link import PointLink
from pages.widgets.point_picker import pick_points, pick_table
from pages.widgets.scene_controls import open_toolbar, reset_buttons
from pages.widgets.task_form import set_task_button

DRAG = (
    "Drag a model. $d_Q$ measures what changes for the points; the dual-Euclidean distance only "
    "compares slopes and intercepts."
)
ANY_MODEL = (
    "Models that score alike can still predict very differently. See by how much, and where."
)
FORMULAS = r"""
Let $v_q(\ell)$ be the signed distance from point $q$ to line $\ell$. With weights $w_q$ that sum
to 1,

$$d_Q(\ell, \ell') = \sqrt{\textstyle\sum_q w_q \,\big(v_q(\ell) - v_q(\ell')\big)^2}.$$

It is in the units of the points, and for parallel lines it is their offset. The dual-Euclidean
distance between $y = ax + b$ and $y = a'x + b'$ never looks at the points:

$$\sqrt{|a - a'|^2 + (b - b')^2}.$$

Both carry over to planes and to any dimension. Source: J. M. Phillips and P. Tang,
*A Data-Dependent Distance for Regression*, arXiv:1804.11284.
"""

link = PointLink[LinesScene].of_tab(LinesScene)
canvas = remembered("lines/canvas", None, lambda: LinesCanvas(link))
view, example = link.scene.view, link.scene.made_up
layout.heading("Lines and planes", ANY_MODEL if view == "models" else DRAG)
table = pick_table(link, READY.get(view))

toolbar = open_toolbar(link)
with toolbar:
    lines_controls.view_control(link)
    tools = st.container(horizontal=True, width="content", gap="xsmall")
    reset_buttons(link, untouched(link.scene))
title, lesson = "Lines and planes", "Drag a handle, and watch both distances."
if example:
    title, lesson = DRAWN[example].title, DRAWN[example].lesson
    selection, place = made_up_points(example), st.container(gap="xsmall")
    place.markdown(lesson)
else:
    selection, place = pick_points(link, table, tools)

if view == "models":
    any_model.show(link, selection, tools, place)
    st.stop()

with place, input_errors(stop=True):
    if view == "lines":
        canvas.find_removed(selection.values)
    compared = ComparedPlanes(link.scene, selection)
    with tools:
        lines_controls.settings_controls(link, compared)
    if view == "fits":
        fits = selection.identity, compared.methods, compared.degree, compared.penalty
        run_job("Fitting", compared.fit, key=fits, quick=True)
    picture, revision, handlers = canvas.show(compared)
    show_canvas("lines", picture, key="lines-canvas", revision=revision, on=handlers)

offline = OfflineScene("lines", title, lesson, picture, tuple(compared.names.values()))
with st.container(horizontal=True):
    download_offline(title, [offline])
    set_task_button(link.public(), offline)
distance_tables.show_numbers(canvas, compared)
with st.expander("The formulas"):
    st.markdown(FORMULAS)
layout.show_code(script(compared))
