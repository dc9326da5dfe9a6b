"""The search: a query's hits, the user's marks on them, and why a hit is near."""

from functools import partial

import pandas as pd
import streamlit as st

from ledcore.base.wording import counted
from ledcore.files import images
from ledcore.model.distances.known_methods import METHODS
from ledcore.model.feedback import MOST_EXAMPLES
from ledlab.pictures.hits import Asked, Chosen, Marked, Results, standing, usual_methods
from ledlab.pictures.literal import in_markdown
from pages.retrieve.explanation import show_explanation, show_regions
from pages.state import workspace
from pages.state.controls import Choice
from pages.state.remembering import remembered
from pages.state.study import Study
from pages.widgets.canvas_host import show_canvas
from pages.widgets.decisions import Decisions
from pages.widgets.downloads import download_table
from pages.widgets.jobs import run_job
from pages.widgets.layout import in_view, show_code
from pages.widgets.notices import input_errors, notice

COUNTS = (5, 7, 10, 20, 50)


def show_hits(study: Study, asked: Asked) -> Results | None:
    model, of = study.model, study.id
    history = Choice(
        f"retrieve/marks/{asked.fingerprint}", list[Marked](), of=of, kind=list[Marked]
    )
    clicked = Choice(f"retrieve/clicked/{asked.fingerprint}", None, of=of, kind=int)
    marks, picture = standing(history.value), st.container()
    footer = st.container(horizontal=True, vertical_alignment="center")
    if history.value:
        with footer:
            st.button(
                "Undo", icon=":material/undo:", on_click=history.set, args=(history.value[:-1],)
            )
    with footer.popover("Options", icon=":material/tune:"):
        k, wanted_methods = _options(study)
    has_examples = bool(marks or asked.more)
    with picture:
        methods = ["led"] if has_examples else _ready(study, wanted_methods)
        shared = study.is_shared
        if has_examples and not run_job("Joining the items", model.walk, key=of, shared=shared):
            return None
    inputs = of, asked.fingerprint, asked.label, methods, k, marks
    find = partial(Results, model, asked, methods, k, marks)
    results = remembered("retrieve/hits", inputs, find, keep=4)

    def mark(event: Marked) -> None:
        after = [*history.value, event]
        if len(standing(after)) + len(asked.more) < MOST_EXAMPLES:
            history.set(after)

    with picture:
        show_canvas(
            "retrieve/hits",
            results.picture(clicked.value),
            key="retrieve/hits",
            revision=(of, asked.fingerprint),
            on={Chosen: lambda event: clicked.set(event.row), Marked: mark},
        )
        if len(marks) + len(asked.more) + 1 >= MOST_EXAMPLES:
            notice(f"A search holds at most {MOST_EXAMPLES} examples. Label more on Explore.")
    with footer:
        if has_examples and results.gathered:
            _take_away(study, results.gathered)
        table = results.table.drop(columns="row").replace({"method": model.names})
        download_table(table, "hits", key="retrieve/table", label="Download the hits")
    st.caption(_caption(study, results.query.itself))
    if (opened := results.opened(clicked.value)) is not None:
        with in_view(clicked.value):
            _show_why(study, asked, results, opened)
    show_code(_code(study, asked, methods, k, marks))
    return results


def _options(study: Study) -> tuple[int, list[str]]:
    model = study.model
    k = Choice("retrieve/k", 7 if model.thumbnails else 5, of=study.id, among=COUNTS)
    methods = Choice("retrieve/methods", usual_methods(model), of=study.id)
    st.segmented_control("Hits per row", COUNTS, required=True, **k.bound())
    st.pills(
        "A row for each distance",
        model.methods,
        selection_mode="multi",
        format_func=model.names.__getitem__,
        width=420,
        **methods.bound(),
    )
    return k.value, methods.value


def _ready(study: Study, methods: list[str]) -> list[str]:
    """A distance that has yet to be learned joins when it is ready."""
    model, ready = study.model, []
    for method in methods:
        name, learn = f"Learning {model.names[method]}", partial(model.learn, method)
        if (
            not METHODS[method].fit
            or model.learned.get(method) is not None
            or run_job(name, learn, key=study.id, shared=study.is_shared) is not None
        ):
            ready.append(method)
    return ready or ["led"]


def _take_away(study: Study, rows: list[int]) -> None:
    """The wanted items, as the user's own rows or photos, or as a class."""
    title = f"Keep the {counted(len(rows), 'wanted item')}"
    menu = st.popover(title, icon=":material/bookmark:", key="retrieve/keep", on_change="rerun")
    if not menu.open:
        return
    with menu:
        if study.dataset is None or study.as_read is None:
            table = {
                "id": [study.model.ids[row] for row in rows],
                "label": study.model.labels[rows],
            }
            download_table(pd.DataFrame(table), "gathered", key="gathered", label="Their ids")
            return
        decisions = Decisions(workspace.current().source_of(study), study.as_read)
        items = [study.dataset.keys[row] for row in rows]
        only = [decisions.row_of[item] for item in items]
        decisions.show_download("gathered", "Download them", only=only, ending="gathered")
        with st.form("retrieve/class", border=False):
            label = st.text_input("Or make them a class", placeholder="Its name").strip()
            if st.form_submit_button("Label them on Explore") and label:
                decisions.give_label(items, label)
                st.switch_page("pages/explore/page.py")


def _caption(study: Study, itself: int | None) -> str:
    caption = "The query is new to the model."
    if itself is not None:
        was = "was held out from training" if study.model.held_out[itself] else "was trained on"
        caption = f"The query {was}, and is left out of its own hits."
    caption += " Each distance has its own scale."
    if study.model.report:
        caption += (
            " The ranking score is mean average precision: 1 if a query's own class always comes "
            "first."
        )
    if study.sample == "photos":
        caption += " Each photo's author and terms are in `sample_data/photos/CREDITS.csv`."
    return caption


def _show_why(study: Study, asked: Asked, results: Results, row: int) -> None:
    model, itself = study.model, results.query.itself
    hit = in_markdown(model.ids[row])
    st.subheader(f"Why LED puts {hit} at this distance from the query", anchor=False)
    if model.thumbnails and model.featuriser.download_notice() is None:
        photo = (
            images.thumbnail(images.working_copy(asked.content))
            if itself is None
            else model.thumbnails[itself]
        )
        with input_errors():
            show_regions(model, photo, model.thumbnails[row])
    show_explanation(model, results.query.counts, model.counts[[row]])


def _code(study: Study, asked: Asked, methods: list[str], k: int, marks: dict[int, bool]) -> str:
    query, *more = (
        q.name if isinstance(q.content, bytes) else q.content for q in (asked, *asked.more)
    )
    like = more + [row for row, wanted in marks.items() if wanted]
    unlike = [row for row, wanted in marks.items() if not wanted]
    if like or unlike:
        return f"{study.code()}print(model.neighbors({query!r}, {k}, like={like}, unlike={unlike}))"
    return (
        f"{study.code()}for method in {methods}:\n"
        f"    print(method, model.neighbors({query!r}, {k}, method), sep='\\n')"
    )
