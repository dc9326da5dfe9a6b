"""The controls of a training run, and its button."""

import weakref
from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from ledcore.base.errors import InputError
from ledcore.base.wording import counted
from ledcore.dataset import UNLABELLED, Dataset
from ledcore.features.extraction import chosen_feature, most_bins
from ledcore.features.registry import CHOSEN_BY, FEATURES, offered
from ledcore.features.settings import FeatureSettings
from ledcore.files.datasets.links import read_links
from ledcore.files.newick import read_tree
from ledcore.histograms.solvers.paper import objective as paper
from ledcore.model.distances.known_methods import METHODS, available_rivals
from ledcore.model.train_settings import PAPER_VOCABULARY, TrainSettings
from pages.state import workspace
from pages.state.model_store import Shown
from pages.state.remembering import remembered
from pages.train import encoders
from pages.train.draft import Draft
from pages.widgets.decisions import Decisions
from pages.widgets.notices import input_errors, notice

USUAL = TrainSettings().values()
SOLVERS = {"tree": "Tree (recommended)", "batch": "Batch (the paper's)", "sgd": "SGD (the paper's)"}
VOCABULARIES = {"auto": "Chosen from the data", "all": "All words", "some": "The commonest…"}
STOP_WORDS = {"auto": "Chosen from the data", "english": "English", "none": "None", "own": "My own"}
FORMS = {"eht": "Hitting time (the paper's)", "metric": "True metric"}
STARTS = {"uniform": "Uniform chain", "random": "Random chain"}
SUPERVISION = {"labels": "Labels", "pairs": "Pairs of items", "nothing": "No labels"}
HOLD_OUTS = {1 / 10: "A tenth", 1 / 5: "A fifth", 1 / 3: "A third", 1 / 2: "Half", 0: "Nothing"}
OWN_SPLIT = -1
TREE_LENGTHS = {"learned": "Learn them", "kept": "Keep the tree's own"}
PAPER_NUMBERS: dict[str, tuple[str, dict[str, Any]]] = {
    "dissimilar_weight": ("λ", {"min_value": 0.0, "step": 0.25}),
    "pair_neighbors": ("k", {"min_value": 1, "max_value": 200}),
    "pair_radius": ("or ε", {"value": None, "min_value": 0.0001, "step": 0.05, "format": "%.4f"}),
    "floor": ("Floor under T", {"min_value": 0.01, "max_value": 0.99, "step": 0.05}),
    "max_iter": ("Most iterations", {"value": None, "min_value": 0, "placeholder": "Automatic"}),
}
HELP = {
    "feature": "What is counted in each item. Each thing that is counted is a bin.",
    "solver": "**Tree** learns a weight for each bin and a tree-shaped chain; it is fast and needs "
    "no tuning. **Batch** and **SGD** are the paper's LED and LED-SGD, which learn a full chain.",
    "form": "The true metric of the same chain obeys the triangle inequality.",
    "vocabulary": "Which words become bins. The paper takes the 1,500 commonest.",
    "stop_words": "Words to leave out, such as “the” and “of”.",
    "supervision": "With no labels, the chain is built from which bins occur together.",
    "hold_out": "Held-out items are never learned from, so their score is honest.",
    "rivals": "Further distances and classifiers to score. Some take longer than LED.",
    "equal_depth": "Samples with more counts show more rare bins. Where the classes differ in "
    "their totals, every sample is thinned to one total, so that this cannot pass for a finding.",
    "dissimilar_weight": "How hard classes are pushed apart, against the pull within one.",
    "pair_neighbors": "Each item is paired with this many of its Euclidean neighbours.",
    "pair_radius": "If set, each item is instead paired with all within this Euclidean distance.",
    "floor": "No probability falls below this share of the uniform chain's.",
}


@st.fragment
def train_controls(shown: Shown, is_training: bool) -> None:
    try:
        dataset = shown.dataset()
    except InputError as error:
        notice(error.message, "warning")
        if st.button("Go to Data", type="primary"):
            st.switch_page("pages/data/page.py")
        return
    if answers := _answers(shown, dataset):
        correct = partial(dataset.corrected, *answers)
        dataset = remembered("train/answered", (weakref.ref(dataset), answers), correct)
    draft, has_labels = Draft(shown.id, shown.settings), any(dataset.labels != UNLABELLED)
    _drop_what_no_longer_suits(draft, dataset, has_labels)
    options = chosen_feature(dataset, draft.settings.features).options

    with st.container(horizontal=True, vertical_alignment="bottom"):
        _feature(draft, dataset)
        if dataset.kind == "histograms" and dataset.bin_names:
            _tree(draft, dataset.bin_names)
        with st.popover("Advanced", icon=":material/tune:"), st.container(width=560):
            _advanced(draft, dataset, options, has_labels)
        button = st.container(width="content")
        if shown.study and draft.settings != shown.settings:
            text = "Back to this run's settings"
            st.button(text, on_click=draft.forget, type="tertiary", icon=":material/undo:")

    obstacle = _obstacle(draft, has_labels)
    if "encoder" in options:
        obstacle = _encoder(draft, dataset) or obstacle
    if shown.study is None and not is_training:
        st.markdown(_invitation(dataset))
    if obstacle:
        st.caption(obstacle)
    elif not shown.sample and (advice := encoders.recommendation(dataset, draft.settings.features)):
        st.caption(f":material/lightbulb: {advice}")
    fits = draft["solver"] == "tree" or _memory_notice(dataset, draft.settings.features_used)
    is_blocked = bool(obstacle) or not fits or is_training
    if button.button("Train", type="primary", icon=":material/play_arrow:", disabled=is_blocked):
        with input_errors():
            workspace.current().train(shown, draft.settings, *answers or ())
            if shown.study:  # it goes on showing its own settings
                draft.forget()
            st.rerun()


def _answers(shown: Shown, dataset: Dataset) -> tuple[dict[str, str], list[str]] | None:
    """The labels and removals that she gave on Explore to a file with no labels of its own."""
    if shown.entry is None or any(dataset.labels != UNLABELLED):
        return None
    decisions = Decisions(shown.entry, dataset)
    return (decisions.relabelled, sorted(decisions.removed)) if len(decisions.classes) > 1 else None


def _invitation(dataset: Dataset) -> str:
    items = counted(len(dataset), dataset.kind.removesuffix("s"))
    if labelled := sum(dataset.labels != UNLABELLED):
        return f"Press **Train** to learn from your {items}, of which {labelled:,} have a label."
    return (
        f"Your {items} have no labels. LED can learn without, but then gets no score. "
        "If your labels are in another column or a second file, add them on **Data** first."
    )


def _drop_what_no_longer_suits(draft: Draft, dataset: Dataset, has_labels: bool) -> None:
    """The data may have been read in another way since the settings were made."""
    settings, field = draft.settings, CHOSEN_BY.get(dataset.kind)
    rivals = available_rivals(dataset) if has_labels else []
    suited: dict[str, Any] = {
        "rivals": tuple(method for method in settings.rivals if method in rivals),
        "own_split": settings.own_split and dataset.is_test is not None,
        "tree": settings.tree if dataset.kind == "histograms" else None,
    }
    if field is None or draft[field] not in ("auto", *offered(dataset)):
        suited["features"] = FeatureSettings()
    if settings.replace(**suited) != settings:
        draft.set(**suited)


def _obstacle(draft: Draft, has_labels: bool) -> str | None:
    if draft.wants_pairs.value and draft["pairs"] is None:
        return "To learn from pairs, upload a table of them under **Advanced**."
    if draft["solver"] == "tree":
        return None
    if not (draft["pairs"] or (has_labels and draft["use_labels"])):
        return "The paper's solvers need labels or pairs. The **Tree** solver can do without."
    return "Only the **Tree** solver can use your tree." if draft["tree"] else None


def _memory_notice(dataset: Dataset, features: FeatureSettings) -> bool:
    """Say what a paper solver's bins × bins matrices need. False if that is past the limit."""
    try:
        n_bins = remembered(
            "train/bins", (weakref.ref(dataset), features), lambda: most_bins(dataset, features)
        )
        paper.check_size(n_bins)
    except InputError as error:
        notice(error.message, "warning")
        return False
    megabytes = max(paper.memory_needed(n_bins) / 1e6, 1)
    st.caption(f"This solver holds {n_bins:,} × {n_bins:,} matrices, about {megabytes:,.0f} MB.")
    return True


def _select(label: str, titles: Mapping[Any, str], **options: Any) -> None:
    st.selectbox(label, titles, format_func=titles.__getitem__, **options)


def _feature(draft: Draft, dataset: Dataset) -> None:
    if len(titles := offered(dataset)) < 2:
        return
    field, chosen = CHOSEN_BY[dataset.kind], chosen_feature(dataset, draft.settings.features)
    name = next(name for name, feature in FEATURES[dataset.kind].items() if feature is chosen)

    def record(name: str) -> None:
        is_usual = name == next(iter(titles))
        draft.set(features=FeatureSettings(), **{field: "auto" if is_usual else name})

    bound = draft.bind("feature", name, record)
    _select("Features", titles, width=300, help=HELP["feature"], **bound)


def _encoder(draft: Draft, dataset: Dataset) -> str | None:
    def record(name: str | None) -> None:
        draft.wants_encoder.set(name == "")
        draft.set(encoder=name)

    encoder = "" if draft.wants_encoder.value else draft["encoder"]
    return encoders.encoder_controls(dataset, encoder, record)


def _tree(draft: Draft, bins: list[str]) -> None:
    title = "Your tree" if draft["tree"] else "Add a tree"
    with (
        st.popover(title, icon=":material/account_tree:", key="train/tree"),
        st.container(width=420),
    ):
        st.caption(
            "A phylogeny, or any tree whose tips are named as your bins, gives the chain its "
            "shape. It is scored beside a learned tree and both UniFracs."
        )
        label, usual = "A Newick file, or a QIIME 2 tree", USUAL["tree_lengths"]
        draft.file("tree", label, lambda file: read_tree(file).pruned(bins), tree_lengths=usual)
        if draft["tree"]:
            _select("Branch lengths", TREE_LENGTHS, **draft.bound("tree_lengths"))


def _advanced(draft: Draft, dataset: Dataset, options: tuple[str, ...], has_labels: bool) -> None:
    if "vocabulary_size" in options:
        _vocabulary(draft)
        _stop_words(draft)
    _supervision(draft, dataset, has_labels)
    with st.grid(3, min_column_width=150):
        _hold_out(draft, dataset)
        st.number_input("Neighbours that vote", 1, 100, **draft.bound("n_neighbors"))
        st.number_input("Seed", 0, 2**32 - 1, **draft.bound("seed"))
    if has_labels and dataset.kind == "histograms":
        st.checkbox(
            "Compare at equal depth", help=HELP["equal_depth"], **draft.bound("equal_depth")
        )
    if has_labels:
        st.pills(
            "Also compare with",
            available_rivals(dataset),
            selection_mode="multi",
            format_func=lambda method: METHODS[method].name,
            help=HELP["rivals"],
            **draft.bind(
                "rivals", list(draft["rivals"]), lambda keys: draft.set(rivals=tuple(keys))
            ),
        )

    def choose_solver(solver: str) -> None:
        unused = [*PAPER_NUMBERS, "init"] if solver == "tree" else []
        draft.set(solver=solver, **{name: USUAL[name] for name in unused})

    with st.grid(2, min_column_width=200):
        bound = draft.bind("solver", draft["solver"], choose_solver)
        _select("Solver", SOLVERS, help=HELP["solver"], **bound)
        _select("Form of the distance", FORMS, help=HELP["form"], **draft.bound("form"))
    if draft["solver"] != "tree":
        with st.grid(3, min_column_width=150):
            for name, (label, bounds) in PAPER_NUMBERS.items():
                st.number_input(label, help=HELP.get(name), **bounds, **draft.bound(name))
            _select("Start from", STARTS, **draft.bound("init"))


def _vocabulary(draft: Draft) -> None:
    size, sizes = draft["vocabulary_size"], {"auto": "auto", "all": None, "some": PAPER_VOCABULARY}
    shown = "some" if isinstance(size, int) else size or "all"
    bound = draft.bind("vocabulary", shown, lambda kind: draft.set(vocabulary_size=sizes[kind]))
    with st.container(horizontal=True):
        _select("Vocabulary", VOCABULARIES, width=270, help=HELP["vocabulary"], **bound)
        if shown == "some":
            st.number_input("How many words", 2, step=500, **draft.bound("vocabulary_size"))


def _stop_words(draft: Draft) -> None:
    words, values = draft["stop_words"], {"none": None, "own": ()}
    shown = "own" if isinstance(words, tuple) else words or "none"
    bound = draft.bind(
        "stop list", shown, lambda kind: draft.set(stop_words=values.get(kind, kind))
    )

    def record(typed: str) -> None:
        draft.set(stop_words=tuple(typed.replace(",", " ").split()))

    with st.container(horizontal=True):
        _select("Stop words", STOP_WORDS, width=270, help=HELP["stop_words"], **bound)
        if shown == "own":
            st.text_input("Words to leave out", **draft.bind("own words", " ".join(words), record))


def _supervision(draft: Draft, dataset: Dataset, has_labels: bool) -> None:
    shown = "labels" if has_labels and draft["use_labels"] else "nothing"
    shown = "pairs" if draft["pairs"] or draft.wants_pairs.value else shown

    def record(choice: str) -> None:
        draft.wants_pairs.set(choice == "pairs")
        # To lack labels is not to refuse them: they may yet come in a second file.
        draft.set(pairs=None, use_labels=choice != "nothing" or not has_labels)

    st.segmented_control(
        "Learn from",
        [choice for choice in SUPERVISION if has_labels or choice != "labels"],
        format_func=SUPERVISION.__getitem__,
        required=True,
        help=HELP["supervision"],
        **draft.bind("supervision", shown, record),
    )
    if shown == "pairs":
        label = "A table with three columns: an id, another id, and `same` or `different`"
        draft.file("pairs", label, partial(read_links, dataset=dataset))


def _hold_out(draft: Draft, dataset: Dataset) -> None:
    shares = {draft["hold_out"]: f"{draft['hold_out']:.0%}"} | HOLD_OUTS
    shares = dict(sorted(shares.items(), key=lambda item: item[0] or 1))
    if dataset.is_test is not None:
        shares[OWN_SPLIT] = "The file's test part"

    def record(share: float) -> None:
        is_own = share == OWN_SPLIT
        draft.set(own_split=is_own, hold_out=USUAL["hold_out"] if is_own else float(share))

    bound = draft.bind("share", OWN_SPLIT if draft["own_split"] else draft["hold_out"], record)
    _select("Hold out for the test", shares, help=HELP["hold_out"], **bound)
