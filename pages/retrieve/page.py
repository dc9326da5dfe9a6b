"""Retrieve: what is nearest to these examples, why, and what label should a new item get?"""

import streamlit as st

from ledcore.model.prediction.new_items import can_predict
from pages.retrieve.prediction import show_batch, show_prediction
from pages.retrieve.query import choose_query, has_encoder
from pages.retrieve.search_view import show_hits
from pages.widgets.layout import heading, tabs
from pages.widgets.notices import input_errors, notice
from pages.widgets.studies import require_study

heading(
    "Retrieve",
    "Each row is one distance's nearest items. Click a hit to see why it is near, or mark it with "
    "**+** or **−** to steer the search.",
)
study = require_study(prefer="photos")
search, batch = tabs("retrieve", {"search": "Search", "batch": "Label a new file"}).values()

if search.open:
    with search, input_errors():
        if asked := choose_query(study):
            prediction = st.container()
            results = show_hits(study, asked)
            if results and can_predict(study.model):
                with prediction:
                    show_prediction(study, asked, results.query.itself)
else:
    with batch, input_errors():
        if not can_predict(study.model):
            notice("This model has no classes to give. Label some items on Explore, and train.")
        elif has_encoder(study):
            show_batch(study)
