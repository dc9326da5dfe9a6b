import io

import numpy as np
import pandas as pd
import pytest

from ledcore import read_dataset
from ledcore.files.sources import Upload
from pages.explore import board


@pytest.fixture
def explore(run_page, workspace_of, monkeypatch):
    """Opens a file on Explore. `page.work` is what the last run worked with."""

    def open_on(table):
        page = run_page("home")
        entry = workspace_of(page).add(
            "dataset", Upload("in.csv", table.to_csv(index=False).encode())
        )
        page.session_state["choices"] = {"model": entry.id}
        show = board._show_map
        monkeypatch.setattr(
            board, "_show_map", lambda *given: setattr(page, "work", given[0]) or show(*given)
        )
        assert not page.switch_page("pages/explore/page.py").run().exception
        return page

    return open_on


def test_the_shown_code_prints_the_topics_on_screen(run_page, run_shown_code, canvases):
    page = run_page("home")
    page.session_state["choices"] = {"model": "counts"}
    printed = run_shown_code(page.switch_page("pages/explore/page.py").run())
    lines = canvases(page, "topic_list")[0]["lines"]
    assert len(lines) > 1 and all(f"{line['figure']}  {line['name']}" in printed for line in lines)


def test_answers_never_overwrite_a_guessed_column_and_train_a_model(explore, study_of):
    rng, codes = np.random.default_rng(0), np.arange(60) % 2
    texts = [" ".join(f"w{code}x{n}" for n in rng.integers(20, size=10)) for code in codes]
    table = pd.DataFrame({"message": texts, "channel": rng.choice(["mail", "chat"], 60)})
    page = explore(table)
    assert page.work.dataset.schema.label_column == "channel"
    page.work.decisions.give_label(["1", "3", "5"], "even")
    page.work.decisions.give_label(["2", "4", "6"], "odd")
    page.session_state[f"choices{page.work.of}"][f"explore/tab/{page.work.of}"] = "label"
    decisions = page.run().work.decisions
    file = decisions.review.apply(decisions.as_read, added=page.work.added_columns())
    out = pd.read_csv(io.BytesIO(file.data))
    assert out[list(table)].equals(table)
    assert out["label_or_suggestion"].tolist() == ["even", "odd"] * 30
    answers = ["even", "odd"] * 3 + [""] * 54
    assert read_dataset(file).labels.tolist() == answers

    next(button for button in page.button if button.label == "Train on them").click().run().run()
    assert study_of(page).model.labels.tolist() == answers


@pytest.mark.parametrize("texts", [["a lone text"], ["a cat", "a dog"], ["same old words"] * 30])
def test_too_little_gets_a_statement(explore, texts):
    page = explore(pd.DataFrame({"id": range(len(texts)), "text": texts}))
    assert any("too few" in text.value or "all alike" in text.value for text in page.text)
