"""Two runs side by side: what was set differently, and what each scored."""

import numpy as np
import pandas as pd
import streamlit as st

from ledcore.base.wording import counted
from ledcore.model.train_settings import worded
from pages.state import workspace
from pages.state.controls import Choice
from pages.state.study import SAMPLES, Study
from pages.train.result import show_score_bars
from pages.widgets.downloads import download_table
from pages.widgets.notices import notice


def show_comparison(study: Study) -> None:
    work = workspace.current()
    names = work.names("model")
    if study.sample:
        names[study.sample] = SAMPLES[study.sample].title
    names.pop(study.id, None)
    if not names:
        st.markdown(
            "Change a setting above and press **Train**. Every run is kept, and you can then set "
            "any two side by side here."
        )
        return
    # Runs on the same data come first, since only their scores can be compared.
    same_data = {study.sample, *(entry.id for entry in work.models_of(study.dataset_id))}
    order = sorted(names, key=lambda id: id not in same_data)
    other = Choice("train/compare", order[0], of=study.id, among=order)
    st.selectbox("Compare with", order, format_func=names.__getitem__, width=320, **other.bound())
    _show_pair(study, work.study(other.value))


def _show_pair(*runs: Study) -> None:
    reports = [run.model.report for run in runs]
    tested = [
        (run.model.name, np.array(run.model.ids)[run.model.held_out].tolist()) for run in runs
    ]
    if all(reports) and tested[0] != tested[1]:
        notice("The two were tested on different items, so a gap may come from the items alone.")
    balanced = any(report and report.is_uneven for report in reports)
    with st.grid(2, min_column_width=340, gap="medium"):
        for side, (run, report) in enumerate(zip(runs, reports, strict=True)):
            with st.container(border=True):
                st.text(f"{run.name} · {counted(len(run.model.ids), 'item')}")
                if report is None:
                    st.markdown("This run has no test score.")
                else:
                    st.markdown(f"**{report.conclusion.headline}**")
                    show_score_bars(report, f"train/compared/{side}", balanced)
    if any(run.model.settings is None for run in runs):
        st.caption("A model from an older file does not say how it was set.")
    elif rows := _differences(runs):
        titles = {"this": runs[0].name, "other": runs[1].name}
        table = pd.DataFrame(rows, columns=["Setting", *titles])
        st.dataframe(table, hide_index=True, column_config=titles)
    else:
        st.caption("The two runs have the same settings.")
    tables = [run.model.report.table().assign(run=run.name) for run in runs if run.model.report]
    if tables:
        table = pd.concat(tables).set_index("run").reset_index()
        download_table(table, "runs", key="train/compared-table", label="Scores of both")


def _differences(runs: tuple[Study, ...]) -> list[tuple[str, ...]]:
    """The settings that differ, by their names in Python."""
    first, second = map(_settings, runs)
    return [
        (name.replace("_", " "), *(worded(each.get(name, "default")) for each in (first, second)))
        for name in first | second
        if first.get(name) != second.get(name)
    ]


def _settings(run: Study) -> dict[str, object]:
    assert run.model.settings is not None
    reading = run.as_read.origin.options if run.as_read and run.as_read.origin else {}
    corrections = {"labels corrected": len(run.relabelled), "items removed": len(run.removed)}
    return run.model.settings.values() | reading | corrections
