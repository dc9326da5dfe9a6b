"""Words: which bins does the learned chain treat as interchangeable?"""

import streamlit as st

from pages.state.controls import Choice
from pages.state.remembering import remembered
from pages.widgets import layout
from pages.widgets.notices import notice
from pages.widgets.studies import require_study
from pages.words import class_markers, transitions, whole_chain
from pages.words.selection import PickedBins, report_unknown, search_box

FORMULA = r"""
The model is a Markov chain: $T_{pq}$ is the chance that a walker on bin $p$ steps to bin $q$. The
paper's table lists, for a bin $q$, the bins $p$ with the largest $T_{pq}$: a column of $T$. The
other direction reads a row.

Bins that step to each other often are a short round trip apart, so swapping one for the other adds
little to the distance. Rare bins may top a column, since all their steps lead to a few common ones.
"""

CODE = """
print(model.words({rows!r}, k={k}{options}).to_string())
"""

sentence = layout.heading("Words", "Which bins does the learned distance treat as alike?")
study = require_study()
model = study.model
selection = remembered(
    "words/selection", study.id, lambda: PickedBins(model, study.id), keep=2, scope="browser"
)
bins = selection.bins
sentence.markdown(
    f"{bins.meaning}Each row lists {bins.nouns} that the learned distance treats as "
    "**nearly interchangeable**, with the chance of each step.",
)

if why := selection.table.why_none:
    notice(why)
    if selection.usage.heaviest:
        class_markers.show_classes(study, selection)
    st.stop()

direction, count = Choice("words/outgoing", False), Choice("words/k", 4)
all_words = Choice("words/all", False, of=study.id)
outgoing, k, selection.all_bins = direction.value, count.value, all_words.value
with st.container(horizontal=True, vertical_alignment="bottom"):
    search_box(selection)
    st.segmented_control(
        "Direction",
        [False, True],
        format_func=lambda away: "What it turns into" if away else "What turns into it",
        required=True,
        **direction.bound(),
    )
    st.number_input("How many", 1, 12, width=125, **count.bound())
    if not selection.table.is_listed.all():
        help_text = "Also list rare words, stop words, numbers and pairs of words."
        st.toggle("All words", help=help_text, **all_words.bound())
with st.container():
    report_unknown(selection)

left, right = st.columns([3, 2], gap="medium")
with left:
    transitions.show_word_table(selection, k, outgoing)
with right:
    transitions.show_neighbourhood(selection, outgoing)

views = {
    "Classes": lambda: class_markers.show_classes(study, selection),
    "Tree": lambda: whole_chain.show_tree(selection),
    "Heat map": lambda: transitions.show_heat_map(selection, k, outgoing),
    "Walk": lambda: whole_chain.show_walk(selection, k, outgoing),
}
if not selection.usage.heaviest:
    del views["Classes"]
for name, tab in layout.tabs("words", list(views)).items():
    if tab.open:
        with tab:
            views[name]()

with st.expander("The formula"):
    st.markdown(FORMULA)
options = ", outgoing=True" if outgoing else ""
if selection.all_bins:
    options += ", all_bins=True"
rows = [bins.ids[q] for q in selection.rows]
layout.show_code(study.code() + CODE.format(rows=rows, k=k, options=options))
