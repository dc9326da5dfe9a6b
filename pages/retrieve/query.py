"""The controls that pick what to search with: a held-out item, ids, a text or photos."""

from dataclasses import replace

import numpy as np
import streamlit as st

from ledcore.base.errors import InputError
from ledcore.base.memo import memo_of
from ledcore.base.wording import quoted
from ledcore.dataset import UNLABELLED
from ledcore.files.images import data_url
from ledcore.files.sources import Upload
from ledcore.model.trained import TrainedModel
from ledlab.pictures.hits import Asked, Chosen, Strip
from pages.state.controls import Choice
from pages.state.study import Study
from pages.widgets.canvas_host import show_canvas
from pages.widgets.jobs import run_job
from pages.widgets.kept import upload_box
from pages.widgets.notices import notice

MODES = {
    "photos": {"pick": "Pick a photo", "upload": "Upload a photo", "id": "By name"},
    "texts": {"pick": "Pick a text", "type": "Type one", "id": "By id"},
    "histograms": {"pick": "Pick a row", "id": "By id"},
    "vectors": {"pick": "Pick a row", "id": "By id"},
}
STRIP, MOST_LISTED = 9, 500


def choose_query(study: Study) -> Asked | None:
    model, modes = study.model, MODES[study.model.kind]
    if model.featuriser.feature == "vectors":  # it cannot read a text or a photo
        modes = {mode: modes[mode] for mode in ("pick", "id")}
    mode = Choice("retrieve/mode", "pick", of=study.id, among=modes)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Search with",
            list(modes),
            format_func=modes.__getitem__,
            required=True,
            label_visibility="collapsed",
            **mode.bound(),
        )
        if mode.value == "pick":
            return _pick(study)
        if mode.value == "id":
            return _by_ids(study)
        if not has_encoder(study):
            return None
        asked = _typed(study) if mode.value == "type" else _uploaded(study)
        return asked and replace(asked, label=_expected_class(study, asked))


def has_encoder(study: Study) -> bool:
    """Whether new items can be counted. If the model's encoder is not here, offer to fetch it."""
    featuriser, key = study.model.featuriser, f"retrieve/{study.id}/download"
    if (needed := featuriser.download_notice()) is None:
        return True
    notice(f"New items need the model's encoder. {needed}")
    if st.session_state.get(key) or st.button("Download the encoder", type="primary"):
        st.session_state[key] = True
        run_job("Downloading the encoder", featuriser.download, key=study.id)
    return featuriser.download_notice() is None


def _typed(study: Study) -> Asked | None:
    text = Choice("retrieve/text", "", of=study.id)
    hint = "Type or paste a text, then Enter"
    st.text_input("Your text", placeholder=hint, label_visibility="collapsed", **text.bound())
    return Asked(text.value.strip()) if text.value.strip() else None


def _uploaded(study: Study) -> Asked | None:
    photos: Choice[list[Upload]] = Choice("retrieve/photos", [], of=study.id, kind=list[Upload])
    upload_box(
        "One photo, or several to start from",
        key=f"retrieve/{study.id}/photo",
        on_upload=photos.set,
        accept_multiple_files=True,
    )
    return _together([Asked(photo.data, photo.name) for photo in photos.value])


def _by_ids(study: Study) -> Asked | None:
    ids, typed = study.model.ids, Choice("retrieve/ids", "", of=study.id)
    hint = f"{ids[0]}, or several with commas"
    st.text_input(
        "Id or file name", placeholder=hint, label_visibility="collapsed", **typed.bound()
    )
    names = [typed.value] if typed.value.strip() in ids else typed.value.split(",")
    return _together([Asked(_row_of(ids, name.strip())) for name in names if name.strip()])


def _together(examples: list[Asked]) -> Asked | None:
    return replace(examples[0], more=tuple(examples[1:])) if examples else None


def _row_of(ids: list[str], typed: str) -> int:
    """The item with this id, or else the only one whose id contains it."""
    if typed in ids:
        return ids.index(typed)
    rows = [row for row, name in enumerate(ids) if typed.casefold() in name.casefold()]
    if len(rows) != 1:
        found = f"{len(rows):,} ids contain" if rows else "No id contains"
        example = ids[rows[0] if rows else 0]
        raise InputError(f"{found} {quoted(typed)}. Type a whole one, such as {quoted(example)}.")
    return rows[0]


def _expected_class(study: Study, asked: Asked) -> str:
    """The class that the user gives this one query. It never carries over to the next."""
    model = study.model
    names = memo_of(model).get("class names", (), lambda: sorted({*model.labels} - {UNLABELLED}))
    if not names:
        return UNLABELLED
    label = Choice(f"retrieve/class/{asked.fingerprint}", None, of=study.id, among=names)
    st.selectbox(
        "Its class",
        names,
        None,
        placeholder="Its class, to check the hits",
        label_visibility="collapsed",
        width=230,
        **label.bound(),
    )
    return label.value or UNLABELLED


def _pick(study: Study) -> Asked:
    model = study.model
    rows = memo_of(model).get("suggested queries", (), lambda: _suggestions(model))
    row = Choice("retrieve/row", rows[0], of=study.id, among=range(len(model.ids)))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="query-pick"):
        (_pick_thumbnail if model.thumbnails else _pick_from_list)(model, rows, row)
    return Asked(row.value)


def _suggestions(model: TrainedModel) -> list[int]:
    """Held-out items, if any, in a fixed shuffle. The first is one where LED's gain is typical."""
    usable = ~model.is_empty
    held_out = usable & model.held_out
    rows = np.flatnonzero(held_out if held_out.any() else usable)
    rows = np.random.default_rng(0).permutation(rows)[:MOST_LISTED]
    if report := model.report:
        by_gain = report.rows[
            np.argsort(report.precision["led"] - report.precision[report.control])
        ]
        by_gain = by_gain[usable[by_gain]]
        rows = np.concatenate([by_gain[len(by_gain) // 2 :][:1], rows])
    return list(dict.fromkeys(rows.tolist()))


def _pick_thumbnail(model: TrainedModel, rows: list[int], row: Choice[int]) -> None:
    first, thumbnails = Choice("retrieve/strip", 0, of=row.of), model.thumbnails or []
    photos = [(r, model.ids[r], data_url(thumbnails[r])) for r in rows[first.value :][:STRIP]]
    show_canvas(
        "retrieve/thumbnails",
        Strip(photos, row.value),
        key="retrieve/strip",
        revision=(row.of, first.value),
        on={Chosen: lambda event: row.set(event.row)},
    )
    if len(rows) > STRIP:
        onward = first.value + STRIP if first.value + STRIP < len(rows) else 0
        st.button("Others", icon=":material/refresh:", on_click=first.set, args=(onward,))


def _pick_from_list(model: TrainedModel, rows: list[int], row: Choice[int]) -> None:
    listed = rows if row.value in rows else [row.value, *rows]

    def describe(item: int) -> str:
        excerpt = model.excerpts[item][:90] if model.excerpts else ""
        return " · ".join(filter(None, [excerpt, model.ids[item], model.labels[item]]))

    st.selectbox(
        "Item to search with",
        listed,
        # Streamlit keeps this for as long as the tab is open, so it must not hold the model.
        format_func={item: describe(item) for item in listed}.__getitem__,
        label_visibility="collapsed",
        **row.bound(),
    )
    onward = listed[(listed.index(row.value) + 1) % len(listed)]
    st.button("Next", icon=":material/arrow_forward:", on_click=row.set, args=(onward,))
