"""The findings, with what is decided so far. A decision draws only this again."""

import streamlit as st

from ledcore.inspection.audit import Inspection
from ledcore.inspection.found import TITLES, headline, lists_to_show, meanings
from ledcore.inspection.result_files import DENSE_T, GRAPH, REPORT, files_of
from pages.inspect.queues import Queues
from pages.state import workspace
from pages.state.study import Study
from pages.widgets.decisions import Decisions
from pages.widgets.downloads import download_file
from pages.widgets.layout import tabs
from pages.widgets.notices import input_errors, show_notes

_FILES = {
    REPORT: "Report, as one page that opens anywhere",
    **{f"{stem}.csv": title for stem, title in TITLES.items()},
    "map.csv": "Each item’s place on both maps",
    "neighbors.csv": "Each item’s nearest under LED",
    GRAPH: "The same as a graph, for SciPy",
    "bins.csv": "The weight of each bin",
    "transitions.csv": "The bins that LED treats as most alike",
    DENSE_T: "The transition matrix, for NumPy",
}


@st.fragment
def show_desk(study: Study, found: Inspection, keys: list[str]) -> None:
    """`keys` name the model's items."""
    assert study.as_read is not None

    def offer_retrieve(item: str) -> None:
        if item in keys and st.button("Open in Retrieve"):
            workspace.open_in_retrieve(study, keys.index(item))

    decisions = Decisions(workspace.current().source_of(study), study.as_read, offer_retrieve)
    with st.container(horizontal=True, vertical_alignment="center"):
        counts = (f"{name.capitalize()}: **{count}**" for name, count in headline(found).items())
        no_split = (
            "Your file has no split into train and test." if found.dataset.is_test is None else None
        )
        st.markdown(" · ".join(counts), width="stretch", help=no_split)
        _offer_retraining(study, decisions)
        _offer_downloads(found, decisions)
    show_notes(found.notes)
    _show_lists(Queues(study, found, keys, decisions))
    st.page_link("pages/explore/page.py", label="See the items on the map", icon=":material/map:")


def _show_lists(queues: Queues) -> None:
    found, decisions = queues.found, queues.decisions
    lists = lists_to_show(found)
    confused = lists.pop("confused_classes", None)
    titles = {stem: TITLES[stem] for stem in lists} | {"decisions": "Decisions"}
    for stem, tab in tabs("inspect", titles, of=queues.study.id).items():
        if not tab.open:
            continue
        with tab:
            if stem == "decisions":
                decisions.show_list()
                continue
            queues.show(stem, lists[stem])
            st.caption(meanings(found)[stem])
            if stem == "suspect_labels" and confused is not None and len(confused):
                with st.expander(TITLES["confused_classes"]):
                    st.caption(meanings(found)["confused_classes"])
                    share = st.column_config.NumberColumn("share of the class", format="percent")
                    named = confused.rename(columns={"mistaken_for": "is taken for"})
                    st.dataframe(named, hide_index=True, column_config={"share": share})


def _offer_retraining(study: Study, decisions: Decisions) -> None:
    relabelled, removed = decisions.relabelled, decisions.removed
    if relabelled or removed:
        st.markdown(decisions.tally(), width="content")
    hint = "Train and inspect again, with your corrections. This model is kept."
    is_current = (relabelled, removed) == (study.relabelled, {*study.removed})
    if not is_current and st.button("Retrain", key="inspect/retrain", help=hint):
        with input_errors():
            workspace.current().retrain(study, relabelled, sorted(removed))
            st.rerun()


def _offer_downloads(found: Inspection, decisions: Decisions) -> None:
    icon = ":material/download:"
    with (menu := st.popover("Download", icon=icon, key="inspect/download", on_change="rerun")):
        if not menu.open:
            return
        st.caption(f"Your own file, with {decisions.tally()}.")
        decisions.show_download()
        decisions.show_log_download()
        st.caption("What was found")
        files = files_of(found, all_files=True)
        with st.container(gap=None):
            for name in filter(files.__contains__, _FILES):
                download_file(_FILES[name], files[name], name, type="tertiary")
