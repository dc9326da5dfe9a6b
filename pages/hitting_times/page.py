"""How the hitting-time distance works, on a few bins that can be edited."""

import msgspec
import numpy as np
import streamlit as st

from ledcore.histograms.hitting import unreachable_pair
from ledlab.pictures.hitting_times import hitting_picture as pictures
from ledlab.pictures.hitting_times.hitting_scene import FLOORS, MOST_WEIGHT, READY, HittingScene
from pages.hitting_times.hitting_script import script
from pages.state.controls import bind, bound
from pages.state.scene import SceneLink
from pages.widgets import layout
from pages.widgets.canvas_host import show_canvas
from pages.widgets.downloads import download_table
from pages.widgets.offline_button import download_offline
from pages.widgets.scene_controls import open_toolbar, reset_buttons, segments, select_box
from pages.widgets.task_form import set_task_button

FORMULA = r"""
The bins are the states of a Markov chain $T$. The hitting time $H_{ps}$ is the mean number of steps
from bin $p$ until a walker first stands on bin $s$. Taking one step and starting afresh gives

$$
H_{ps} = 1 + \sum_{q \ne s} T_{pq} H_{qs}
$$

With the surplus $a = (x - y)_+$ and the deficit $b = (y - x)_+$, the distance goes there and back:

$$
\mathrm{Dis}(x, y) = a^\top H b + b^\top H a
$$

Surplus and deficit both add up to the amount moved, $m$, so this is $m^2$ times the walkers' mean
round trip. The metric form is $\sqrt{-\delta^\top H \delta}$, with $\delta = x - y$.

The paper (Zhan, Hu, Chu and Zhou, AAAI 2016) learns $T$ by lowering

$$
F(T) = \sum_{\text{same class}} \mathrm{Dis} - \lambda \sum_{\text{other pairs}} \mathrm{Dis}
$$
"""

link = SceneLink.of_tab(HittingScene)
scene, ready = link.scene, READY[link.scene.name]
layout.heading("Hitting times", ready.lesson)

with open_toolbar(link):
    box = bind("hitting_times/scene", scene.name, lambda name: link.visit(READY[name].scene))
    titles = {name: each.title for name, each in READY.items()}
    choose = select_box if layout.is_presenting() else segments
    choose("Scene", titles, label_visibility="collapsed", **box)
    reset_buttons(link, ready.scene)

learned_from = (scene.floor, scene.dissimilar_weight, scene.learning.added, scene.learning.flipped)
show_canvas(
    "hitting_times",
    pictures.hitting_picture(scene),
    key="hitting_times",
    revision=(link.revision, learned_from),
    on={pictures.Edited: lambda edit: link.update(**msgspec.structs.asdict(edit.scene))},
)
if scene.name == "runaway":
    left, right = st.columns(2, gap="large")
    left.slider("Floor, as a share of the uniform chance", *FLOORS, **bound(link, "floor"))
    reward = "λ, the reward for distance between classes"
    right.slider(reward, 0.0, MOST_WEIGHT, **bound(link, "dissimilar_weight"))
with st.container(horizontal=True):
    if scene.name == "runaway":
        table = pictures.descents_table(scene)
        download_table(table, "descents", key="descents", label="Download both runs")
    elif unreachable_pair(np.array(scene.chain)) is None:
        table = pictures.times_table(scene)
        download_table(table, "hitting_times", key="times", label="Download T and H")
    offline = pictures.offline_scene(scene)
    download_offline(ready.title, [offline])
    set_task_button(scene, offline)

with st.expander("The formula"):
    st.markdown(FORMULA)
layout.show_code(script(scene))
