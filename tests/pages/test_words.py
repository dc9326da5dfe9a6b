import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import ledcore
from ledcore.dataset import Dataset
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.model.markers import find_markers
from pages.state.study import sample_study

TABS = ["Classes", "Tree", "Heat map", "Walk"]


def view(page, name):
    mounted = [
        c.proto for c in page.get("bidi_component") if c.proto.component_name.endswith("words")
    ]
    drawn = [json.loads(proto.json)["data"] for proto in mounted]
    return next(data for data in drawn if data["view"] == name)


def heads(page):
    return [head["name"] for head, _ in view(page, "table")["rows"]]


def visit_every_tab(page):
    for tab in TABS:
        page.session_state["choices"] |= {"words/tab": tab}
        assert not page.run().exception


def table(n_bins, labels):
    rng = np.random.default_rng(0)
    codes = np.arange(60) % 2
    bins = 2 * rng.integers(n_bins // 2, size=(60, 12)) + codes[:, None] * (rng.random(12) < 0.8)
    counts = sparse.csr_array((np.ones(720), (np.arange(720) // 12, bins.ravel())), (60, n_bins))
    ids, names = [str(row) for row in range(60)], [f"Bin, {p}" for p in range(n_bins)]
    return Dataset("t", "histograms", ids, np.array(labels, object)[codes], counts, names)


@pytest.fixture
def page(run_page):
    return run_page("words")


@pytest.fixture
def printed(run_shown_code, monkeypatch, study_of):
    """What the shown code prints. Train's tests cover the lines that make the model."""

    def run(page):
        monkeypatch.setattr(ledcore, "train", lambda *_, **__: study_of(page).model)
        return run_shown_code(page)

    return run


@pytest.fixture
def adopt(show_study):
    def train_and_show(page, dataset, **settings):
        model = ledcore.train(dataset, led=ledcore.LED(**settings))
        assert not show_study(page, model, dataset).run().exception

    return train_and_show


@pytest.mark.parametrize("outgoing", [False, True])
def test_the_table_is_read_from_t_and_the_code_prints_it(page, printed, outgoing):
    page.button_group[0].set_value(outgoing).run()
    page.toggle[0].set_value(outgoing).run()  # with rare words in one of the two runs
    model = sample_study("texts").model
    chain, is_listed = model.led.distance_.chain, model.word_table.is_listed
    rows, lines = view(page, "table")["rows"], printed(page).splitlines()[1:]
    assert len(rows) == 8
    for head, row in rows:
        chances = chain.row(head["bin"]) if outgoing else chain.column(head["bin"]) * is_listed
        values = [cell["value"] for cell in row]
        assert values == pytest.approx(chances[[cell["bin"] for cell in row]])
        assert outgoing or values == pytest.approx(np.sort(chances)[::-1][:4])
    shown = [f"{head['name']} {cell['name']}".split() for head, row in rows for cell in row]
    assert [line.split()[1:-1] for line in lines] == shown


def test_search_adds_known_words_and_suggests_for_the_rest(page):
    page.text_input[0].set_value("Water, SALT zzzq muscel").run()
    assert heads(page)[:2] == ["water", "salt"]
    assert view(page, "neighbourhood")["centre"]["name"] == "water"
    assert any("“zzzq”, “muscel”" in text.value for text in page.text)
    next(button for button in page.button if " muscle " in button.label).click().run()
    assert view(page, "neighbourhood")["centre"]["name"] == "muscle"
    assert not page.text_input[0].value


def test_the_same_word_can_be_looked_up_again_after_reset(page):
    page.text_input[0].set_value("water").run()
    next(button for button in page.button if button.label == "Reset").click().run()
    assert heads(page)[0] != "water" and not page.text_input[0].value


def test_photos_show_swatches_and_find_a_colour(page):
    page.selectbox[0].set_value("photos").run()
    page.color_picker[0].set_value("#f01010").run()
    assert view(page, "neighbourhood")["centre"]["swatch"] == "#ea1515"
    visit_every_tab(page)


@pytest.mark.parametrize(
    ("solver", "n_bins", "labels"),
    [("batch", 10, "ab"), ("tree", 2, "ab"), ("tree", 10, ["", ""])],
)
def test_every_view_works_for_count_tables(page, adopt, solver, n_bins, labels):
    adopt(page, table(n_bins, list(labels)), solver=solver)
    page.text_input[0].set_value("bin, 1").run()
    assert view(page, "neighbourhood")["centre"]["name"] == "Bin, 1"
    visit_every_tab(page)
    first, last = view(page, "stops")["stretches"]
    assert [first[0]["name"], (first + last)[-1]["name"]] == heads(page)[:2]


def test_taxa_are_called_taxa_and_found_by_part_of_a_name(page, printed):
    page.selectbox[0].set_value("counts").run()
    assert "lists taxa that" in page.markdown[0].value
    model = sample_study("counts").model
    best = find_markers(model).groupby("class", sort=False).first()
    for label, (first, *_) in view(page, "markers")["classes"]:
        assert first["chip"]["bin"] == best.loc[label, "bin"] and first["beyondChance"]
        assert first["steadiness"] == best.loc[label, "steadiness"]
    page.text_input[0].set_value("akkerm").run()
    assert all("Akkermansia" in name for name in heads(page)[:2])
    assert printed(page).splitlines()[1].split()[1].startswith("otu")


@pytest.mark.parametrize("kind", ["texts", "photos"])
def test_a_bin_of_vectors_is_shown_as_a_real_item(page, show_study, toy_datasets, kind):
    vectors = (toy_datasets["histograms"].counts - 1).astype(np.float32)
    dataset = replace(toy_datasets[kind], vectors=vectors)
    model = ledcore.train(
        dataset, features=ledcore.FeatureSettings(**{f"{kind[:-1]}_feature": "vectors"})
    )
    head, cells = view(show_study(page, model, dataset).run(), "table")["rows"][0]
    for chip in (head, *cells):
        example = model.featuriser.bin_items[chip["bin"], 0]
        if kind == "texts":
            assert chip["title"].startswith(model.excerpts[example])
        else:
            assert chip["image"].startswith("data:image/") and "swatch" not in chip
    visit_every_tab(page)


def test_an_untrained_chain_gives_no_table_and_says_why(page, adopt):
    adopt(page, table(10, ["a", "b"]), solver="batch", max_iter=0)
    assert any("chain is untrained" in text.value for text in page.text)
    assert view(page, "markers") and not page.text_input
    with pytest.raises(StopIteration):
        view(page, "table")


def test_no_view_asks_a_tree_for_its_matrix(page, monkeypatch):
    monkeypatch.delattr(TreeChain, "matrix")
    visit_every_tab(page)
    assert view(page, "stops")["stretches"][0]


def test_a_walk_needs_a_second_bin_where_the_only_row_has_no_neighbour(page, monkeypatch):
    selection = page.session_state["visitor"].memo.get("words/selection", "texts", pytest.fail)
    selection.rows = selection.rows[:1]
    monkeypatch.setattr("ledcore.model.words._is_level", lambda chances, q: True)
    page.session_state["choices"] |= {"words/tab": "Walk"}
    assert not page.run().exception
    assert any("Choose two different words" in text.value for text in page.markdown)
