"""Inspect: what is wrong with my dataset?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from ledcore.histograms.search.all_neighbours import MOST_SEARCHED_EXACTLY
from ledcore.inspection.duplicates import find_duplicates
from ledcore.model.copies.photo_copies import DEFAULT_THRESHOLD, LOWEST_THRESHOLD
from pages.inspect import work
from pages.inspect.desk import show_desk
from pages.state import workspace
from pages.state.controls import Choice
from pages.widgets.jobs import run_job
from pages.widgets.layout import heading, show_code
from pages.widgets.notices import notice
from pages.widgets.studies import require_study

heading("Inspect", "Go through what looks wrong, then download your file with the corrections.")
study = require_study(prefer="texts")
if study.dataset is None or study.as_read is None:
    notice("This page needs the data itself, not only its model. Add it on Data.")
    st.stop()
dataset, model, removed = study.dataset, study.model, set(study.removed)
keys = [key for key in study.as_read.keys if key not in removed]
exact = Choice("inspect/exact", False, of=study.id)
kept = workspace.current().read("inspect/thresholds", dict[str, float])  # as format 1 holds them
threshold = Choice(
    "inspect/threshold", kept.get(study.dataset_id, DEFAULT_THRESHOLD), of=study.dataset_id
)

found = run_job(
    "Inspecting",
    partial(work.inspect, study.id, dataset, model, exact.value),
    key=(study.id, exact.value),
    shared=study.is_shared,
    on=None if study.is_shared else dataset,
)
arguments = "dataset, model=model, exact=True" if exact.value else "dataset, model=model"
if found is not None:
    if threshold.value != DEFAULT_THRESHOLD:
        arguments += f", photo_threshold={threshold.value}"
        compare = partial(find_duplicates, dataset, model.featuriser.vectors, threshold.value)
        copies = run_job("Comparing photos", compare, key=(study.id, threshold.value))
        found = found if copies is None else replace(found, **vars(copies))
    show_desk(study, found, keys)

if dataset.photos or len(dataset) > MOST_SEARCHED_EXACTLY:
    with st.expander("Settings"):
        if dataset.photos:
            title = "How similar two photos must be to count as copies"
            st.slider(title, LOWEST_THRESHOLD, 1.0, step=0.01, **threshold.bound())
        if len(dataset) > MOST_SEARCHED_EXACTLY:
            st.toggle("Exact search for neighbours (slow)", **exact.bound())

with st.expander("How a label is checked"):
    st.markdown(
        "The items are dealt into five parts, with copies and groups kept together, and each part "
        "is predicted from the other four. Four base predictors $s_k$ score each class $c$: the "
        "item's neighbours, each class's profile, and two linear models. Their weights $w_k$, and "
        "the chance $N_{cl}$ that an item of class $c$ is given the label $l$, are fitted to your "
        "data. Bayes' rule gives the probability that the label is wrong."
    )
    st.latex(
        r"p(c) \propto \exp \sum_k w_k\, s_k(c), \qquad "
        r"\text{score} = 1 - \frac{p(l)\, N_{ll}}{\sum_c p(c)\, N_{cl}}"
    )

show_code(
    f"{study.code()}found = ledcore.inspect_dataset({arguments})\n"
    "print(found.summary())\nprint(found.suspect_labels.head())"
)
