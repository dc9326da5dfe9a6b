"""What came of training: the verdict, the scores, the mistakes and the model file."""

import io

import pandas as pd
import streamlit as st

from ledcore.base.messages import as_message
from ledcore.base.wording import counted
from ledcore.model.report import Report
from ledcore.model.trained import TrainedModel
from ledlab.pictures import score_charts
from ledlab.pictures.literal import in_markdown
from pages.server.job_queue import Job
from pages.state.model_store import MODEL_SUFFIX
from pages.state.study import Study
from pages.widgets.charts import show_chart
from pages.widgets.downloads import download_file, download_table
from pages.widgets.kept import small_print
from pages.widgets.notices import notice, show_notes

TERMS = (
    "A **split** sets some items aside before learning. These are **held out**, and **accuracy** "
    "is how often the nearest other items give them the right class. **L1** and **cosine** "
    "are plain distances, which learn nothing."
)
MORE_TERMS = (
    "**Mean average precision** is 1 when a search lists every item of the right class first. "
    "**Balanced accuracy** counts every class alike. **Predicted labels** are those that Retrieve "
    "gives to new items, by a classifier that builds on LED. The **confusion matrix** counts which "
    "class was taken for which."
)


def live_curve(job: Job) -> None:
    if job.curve:
        show_chart(score_charts.curve(job.curve[:]), key="train/live", height=220)


def show_verdict(study: Study) -> None:
    """What may be claimed, any reason to doubt it, and the model file."""
    model, report = study.model, study.model.report
    if report is None:
        notice(
            "This model has no test score, because it has no held-out items with labels. "
            "Words and Retrieve work all the same."
        )
    else:
        with st.grid(2, min_column_width=340, gap="medium"):
            with st.container(key="verdict"):
                st.subheader(report.conclusion.headline, anchor=False)
                st.markdown(" ".join(report.conclusion.sentences))
                st.caption(TERMS)
            show_chart(score_charts.verdict(report), key="train/verdict", height=240)
    # A note that names an option tells of a choice that was made for her.
    show_notes([n for n in map(as_message, model.notes) if n.kind != "info" or n.choices])
    if model.settings:
        st.caption(f"Settings of this run: {in_markdown(model.settings.summary())}")
    _download_model(study)


def show_scores(model: TrainedModel) -> None:
    if report := model.report:
        with st.grid(2, min_column_width=340, gap="medium"):
            with st.container():
                show_score_bars(report, key="train/scores")
                download_table(report.table, "scores", key="train/table", label="Scores")
            with st.container():
                _show_confusion(report)
        st.markdown(" ".join(report.conclusion.details))
        st.caption(MORE_TERMS)
    with st.container(gap="xxsmall", key="remarks"):
        for note in map(as_message, model.notes):
            small_print(note.text)
    if report:
        with st.expander("The tests behind the verdict"):
            tests = report.conclusion.tests
            p_values = ["below 0.001" if p < 0.001 else f"{p:.3f}" for p in tests["p_value"]]
            table = {"Answer": list(tests["result"]), "p": p_values}
            st.table(pd.DataFrame(table, index=list(tests["question"])), border="horizontal")
            st.caption(report.conclusion.method)


def show_score_bars(report: Report, key: str, balanced: bool = False) -> None:
    figure = score_charts.scores(report, balanced or report.is_uneven)
    show_chart(figure, key=key, height=score_charts.height(report))


@st.fragment
def _show_confusion(report: Report) -> None:
    picture, names = st.container(), report.names
    with st.container(horizontal=True, vertical_alignment="center"):
        method = st.selectbox(
            "Confusion matrix of",
            list(names),
            list(names).index("led"),
            names.__getitem__,
            label_visibility="collapsed",
            width=190,
        )
        table = report.confusion(method)
        download_table(
            lambda: table.reset_index(names="true class", allow_duplicates=True),
            f"confusion-{method}",
            key="train/confusion-table",
            label="Matrix",
        )
    with picture:
        show_chart(
            score_charts.confusion(table), key="train/confusion", height=score_charts.height(report)
        )


def show_history(model: TrainedModel) -> None:
    if not (steps := model.led.history_):
        st.markdown("This model needed no iterations, so it has no learning curve.")
        return
    show_chart(score_charts.curve(steps), key="train/curve", height=260)
    st.caption(
        "The score is measured on a part of the training items that the solver sets aside. "
        "It picks the iteration that is kept; the held-out items play no part."
    )
    rows = [(done, step.loss, step.validation) for done, step in enumerate(steps, 1)]
    table = pd.DataFrame(rows, columns=["iteration", "loss", "validation"])
    download_table(table, "learning-curve", key="train/curve-table")


@st.fragment
def _download_model(study: Study) -> None:
    model = study.model
    extras = {
        "thumbnails": model.thumbnails,
        "text excerpts": model.excerpts,
        "other columns": model.columns or model.groups is not None,
    }
    previews = " and ".join(name for name, present in extras.items() if present)
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            button = st.container(width="content")
            with_previews = bool(previews) and st.checkbox(f"Include {previews}", value=True)

        def model_file() -> io.BytesIO:
            model.save(file := io.BytesIO(), previews=with_previews)
            return file

        name = study.file_name or f"sample-{study.id}{MODEL_SUFFIX}"
        with button:
            download_file("Download the model and its training data", model_file, name)
        numbers = "histogram" if model.featuriser.vectors is None else "vector"
        held = f"the name, label and {numbers} of {counted(len(model.ids), 'item')}"
        if with_previews:
            held += f", and their {previews}"
        st.caption(f"Sharing this file shares your data: it holds {held}.")
