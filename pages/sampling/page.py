"""Sampling: which few points stand in for all?"""

import streamlit as st

from ledlab.pictures.points.point_scene import LAST_SEED
from pages.sampling import sample_view, trial_views
from pages.sampling.sampling_scene import SamplingScene
from pages.state.controls import bound
from pages.widgets.layout import heading, show_code
from pages.widgets.notices import input_errors
from pages.widgets.point_link import PointLink
from pages.widgets.point_picker import choose_axis, drawn_axis, pick_points, pick_table
from pages.widgets.scene_controls import open_toolbar, reset_buttons, segments

# Each draws its view, adds its settings to the popover, and returns the code for its numbers.
VIEWS = {
    "sample": ("A sample", sample_view.show),
    "error": ("Error against size", trial_views.show_errors),
    "online": ("Point by point", trial_views.show_online),
    "coreset": ("Fit on a sample", trial_views.show_coresets),
}

heading(
    "Sampling",
    "A few weighted points can stand in for all, if each is drawn by its *sensitivity*: how far it "
    "can sway a comparison of models.",
)
link = PointLink[SamplingScene].of_tab(SamplingScene)
table = pick_table(link)
toolbar = open_toolbar(link)
with toolbar:
    titles = {view: title for view, (title, _) in VIEWS.items()}
    segments("View", titles, label_visibility="collapsed", **bound(link, "view"))
selection, place = pick_points(link, table, toolbar)
scene = link.scene
with toolbar:
    more = st.popover("More", icon=":material/tune:")
    next_seed = {"seed": (scene.seed + 1) % LAST_SEED}
    st.button("Draw again", icon=":material/casino:", on_click=link.update, kwargs=next_seed)
    reset_buttons(link, SamplingScene(view=scene.view).on(scene.points))

with place, input_errors(stop=True):
    code = VIEWS[scene.view][1](link, selection, drawn_axis(scene.along, selection), more)
with more:
    choose_axis(link, selection, "Sensitivity and errors take every column into account.")
    st.number_input("Seed", 0, LAST_SEED, width=200, **bound(link, "seed"))

with st.expander("How it is computed"):
    st.markdown(
        r"""
A point's **sensitivity** is $\sigma_q = 1 + (q - \mu)^\top \Sigma^{+} (q - \mu)$, where $\mu$ and
$\Sigma$ are the points' mean and covariance. Its mean $r$ is the number of columns plus one, or
less if they depend on each other.

- **By sensitivity.** Each of $N$ draws takes point $q$, of weight $w_q$, with probability
  $w_q \sigma_q / r$, and gives it the weight $r / (N \sigma_q)$. The weights sum to 1 only on
  average; scaling them would bias the estimate.
- **For an error ε.** About $r \ln(40 r) / 2\varepsilon^2$ draws keep every $d_Q$ within
  $1 \pm \varepsilon$, 19 times in 20. Uniform sampling needs the largest sensitivity in place of
  the first $r$.
- **Worst error.** Not a bound from theory: it is measured for the sample at hand, over all pairs of
  models at once, from its singular values.
- **Online.** With $a = (q, 1)$ and the rows $K$ kept so far, a point is kept with probability
  $p = \min(c\,(1 + \varepsilon)\, a^\top (K^\top K)^{-1} a,\ 1)$ and then counts $1/p$
  times, where $c = 8 \ln(d + 1) / \varepsilon^2$.

For a file too large to upload: `ledlab sample points.csv -o sample.csv`.
"""
    )
if code:
    show_code(selection.code() + ("" if selection.weight_column else "weights = None\n") + code)
