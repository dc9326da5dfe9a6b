import ast
import re
from dataclasses import replace

import numpy as np
import pytest

from ledcore import LED, Dataset, train
from ledcore.inspection.review import Decision
from pages.widgets.decisions import Decisions


@pytest.fixture
def open_on(run_page, show_study):
    def open_page(dataset):
        page = show_study(run_page("home"), train(dataset, led=LED(max_iter=0)), dataset)
        assert not page.switch_page("pages/inspect/page.py").run().exception
        return page

    return open_page


@pytest.fixture
def table():
    """Items 1 and 2 have wrong labels, and item 100 repeats item 99."""
    codes = np.arange(100) // 50
    counts = np.random.default_rng(0).poisson(3 + 12 * np.eye(2)[codes].repeat(4, axis=1))
    codes[:2], counts[99] = 1, counts[98]
    return Dataset.from_counts(counts, np.array(["tea", "rum"])[codes])


def headline(page):
    return next(text.value for text in page.markdown if "Duplicates: " in text.value)


def test_the_shown_code_prints_the_counts_on_screen(run_page, run_shown_code, canvases):
    page = run_page("home")
    page.session_state["choices"] = {"model": "photos"}
    printed = run_shown_code(page.switch_page("pages/inspect/page.py").run())
    counts = ast.literal_eval(printed.splitlines()[0])
    suspects, copies, leaks = re.findall(r"\*\*(.*?)\*\*", headline(page))
    assert int(suspects) == counts["suspect labels"]
    assert int(copies) == counts["exact duplicates"] + counts["near duplicates"]
    assert leaks == str(counts["across train and test"]).replace("None", "not checked")
    assert canvases(page, "cards")[0]["cases"][0]["cards"][0]["image"].startswith("data:image/jpeg")
    page.slider[0].set_value(1.0).run()
    assert "photo_threshold=1.0" in page.code[-1].value


def test_decisions_reach_the_cards_and_outlive_a_retraining(
    open_on, table, canvases, workspace_of, study_of
):
    page = open_on(table)
    (cards,), study = canvases(page, "cards"), study_of(page)
    titles = [action["title"] for action in cards["cases"][0]["cards"][0]["actions"]]
    assert titles == ["Change to “tea”", "Keep", "Other…", "Remove"]
    decisions = Decisions(workspace_of(page).source_of(study), table)
    decisions.give_label(["1", "2", "100"], " TEA")
    decisions.give_label(["3", "4"], "gin")
    decisions.decide([Decision("100", "duplicate", remove=True)])
    assert canvases(page.run(), "cards")[0]["classes"] == ["rum", "tea", "gin"]
    assert "4 changed, 1 removed" in [text.value for text in page.markdown]

    page.button(key="inspect/retrain").click().run().run()
    model = study_of(page).model
    assert (len(model.ids), *model.labels[:5]) == (99, "tea", "tea", "gin", "gin", "tea")


def test_unlabelled_data_has_no_word_on_labels(open_on, table, canvases):
    page = open_on(replace(table, labels=np.full(100, "", object)))
    assert "Suspect labels: **not checked**" in headline(page)
    assert [tab.label for tab in page.tabs] == ["Duplicates", "Outliers", "Decisions"]
    assert {card["label"] for card in canvases(page, "cards")[0]["cases"][0]["cards"]} == {""}
