"""Train: does a learned distance suit my data better than a plain one?"""

from functools import partial

import streamlit as st

from pages.train import result
from pages.train.all_distances import show_distances
from pages.train.run_replay import show_replay
from pages.train.training_controls import train_controls
from pages.train.two_runs import show_comparison
from pages.widgets.layout import heading, show_code, tabs
from pages.widgets.notices import input_errors
from pages.widgets.studies import choose_data, show_training

heading(
    "Train",
    "LED is a distance that is learned from your data. Does it find items of the same class more "
    "often than a plain distance does?",
)
shown = choose_data(prefer="texts")
study, controls = shown.study, st.container()
is_training = show_training(details=result.live_curve)
if shown.dataset_id:
    with controls:
        train_controls(shown, is_training)
if study is None or is_training:
    st.stop()  # the last result would read as that of the new run

views = {
    "Verdict": partial(result.show_verdict, study),
    "All scores": partial(result.show_scores, study.model),
    "Distances": partial(show_distances, study),
    "Watch it learn": partial(show_replay, study),
    "Compare runs": partial(show_comparison, study),
    "Learning curve": partial(result.show_history, study.model),
}
for title, tab in tabs("train", list(views), of=study.id).items():
    if tab.open:
        with tab, input_errors():
            views[title]()

with st.expander("How it is measured"):
    st.markdown(
        "Each item is a histogram: how much of it falls in each bin, such as a word or a colour. "
        "LED learns a weight for each bin, and a chain, which is a random walk between bins. Two "
        "items are near when what one has too much of walks quickly to what it lacks:"
    )
    st.latex(r"\mathrm{Dis}(x, y) = \sum_{p,\,s} (x - y)^+_p \; (y - x)^+_s \; (H_{ps} + H_{sp})")
    st.markdown(
        "$H_{ps}$ is the expected number of steps from bin $p$ to bin $s$. Untrained, all steps "
        "are alike, and the distance ranks items as L1 does: by the sum of the bins' differences."
    )

printed = "model.report.table()" if study.model.report else "model.neighbors(row=0)"
show_code(f"{study.code()}print({printed})")
