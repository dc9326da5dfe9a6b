import io
import json

import numpy as np
import pandas as pd
import pytest

import ledcore
from ledcore.files.sources import Upload
from ledcore.inspection.review import Decision, Review
from pages.server.job_queue import JobQueue
from pages.state.study import sample_study
from pages.state.workspace import CHOICES

NAMES = [f"card_payment_that_was_never_{end}" for end in ("received", "recognised")]


def widget(elements, label):
    (found,) = [element for element in elements if element.label == label]
    return found


def chart(page, place=0):
    return json.loads(page.get("plotly_chart")[place].proto.spec)


def bars(page, place=0):
    return [bar["text"] for bar in chart(page, place)["data"]]


def texts(page):
    parts = [*page.text, *page.markdown, *page.caption]
    return " ".join(
        [*(part.value for part in parts), *(part.proto.body for part in page.get("html"))]
    )


def shown(page):
    work = page.session_state["visitor"].memo.get("workspace", None, pytest.fail)
    return work.shown(page.selectbox[0].value).study


def train(page):
    widget(page.button, "Train").click().run()
    assert not page.exception


def open_tab(page, name):
    id = shown(page.run()).id
    page.session_state[f"{CHOICES}{id}"] |= {f"train/tab/{id}": name}
    assert not page.run().exception


def show(page, id):
    widget(page.run().selectbox, "On show").set_value(id).run()
    assert not page.exception
    return page


def upload(page, label, name, text):
    (box,) = [box for box in page.file_uploader if box.label.startswith(label)]
    box.upload(name, text.encode()).run()


def table():
    """Forty items of one class and twenty of the other, with a second way to class them."""
    counts = np.random.default_rng(0).poisson(6, (60, 6)) + 1
    counts[:20, :2] *= 3
    rows = [
        f"s{n},{NAMES[n < 20]},{'xy'[n % 2]},{','.join(map(str, row))}\n"
        for n, row in enumerate(counts)
    ]
    return "".join(["id,label,kind,p,q,r,s,t,u\n", *rows])


@pytest.fixture
def page(run_page):
    return run_page("train")


@pytest.fixture
def uploaded(page, tmp_path, workspace_of):
    (tmp_path / "t.csv").write_text(table())
    return show(page, workspace_of(page).add("dataset", Upload("t.csv", table().encode())).id)


def test_it_opens_on_the_samples_verdict_with_the_rest_one_click_away(page):
    report = sample_study("texts").model.report
    assert len(page.get("plotly_chart")) == 1 and len(report.conclusion.sentences) == 2
    assert bars(page)[0][:2] == [f"{report.accuracy[key]:.1%}" for key in ("led", "l1")]
    assert " ".join(report.conclusion.sentences) in texts(page) and "in one split" in texts(page)
    open_tab(page, "All scores")
    assert bars(page)[0] == [f"{value:.1%}" for value in (*report.accuracy.values(), report.chance)]
    (tests,) = widget(page.expander, "The tests behind the verdict").table
    assert list(tests.value.index) == list(report.conclusion.tests["question"])


def test_the_papers_solvers_are_judged_on_the_vocabulary_that_they_get(page):
    widget(page.selectbox, "Solver").set_value("batch").run()
    assert "1,500 × 1,500 matrices" in texts(page) and not widget(page.button, "Train").disabled
    widget(page.selectbox, "Solver").set_value("sgd")
    widget(page.selectbox, "Vocabulary").set_value("all").run()
    assert "5,000" in texts(page) and widget(page.button, "Train").disabled
    widget(page.selectbox, "Vocabulary").set_value("some").run()
    assert "1,500 × 1,500 matrices" in texts(page) and not widget(page.button, "Train").disabled


def test_settings_reach_the_model_and_the_code_and_runs_are_compared(uploaded, run_shown_code):
    page = uploaded
    train(page)
    first = shown(page)
    widget(page.selectbox, "Solver").set_value("batch").run()
    widget(page.number_input, "λ").set_value(0.5)
    widget(page.number_input, "Most iterations").set_value(2)
    widget(page.button_group, "Also compare with").set_value(["bray-curtis"])
    train(page)

    second = shown(page)
    assert second.model.settings.led == {"solver": "batch", "dissimilar_weight": 0.5, "max_iter": 2}
    assert widget(page.selectbox, "Solver").value == "batch"
    report = second.model.report
    assert run_shown_code(page).strip() == str(report.table()).strip()
    open_tab(page, "All scores")
    assert "Bray–Curtis" in chart(page)["layout"]["yaxis"]["ticktext"]
    assert bars(page)[1] == [f"{value:.1%}" for value in (*report.balanced_accuracy.values(), 0.5)]
    assert len(set(chart(page, 1)["layout"]["yaxis"]["ticktext"])) == 2

    open_tab(page, "Compare runs")
    for side, run in enumerate([second, first]):
        assert bars(page, side)[2][:-1] == [
            f"{value:.3f}" for value in run.model.report.map.values()
        ]
    differences = page.dataframe[0].value.set_index("Setting")
    assert set(differences.index) == {"solver", "dissimilar weight", "max iter", "rivals"}
    assert differences.loc["solver"].to_dict() == {"this": "batch", "other": "tree"}

    show(page, first.id)
    assert widget(page.selectbox, "Solver").value == "tree"
    assert "Settings of this run: ` defaults `" in texts(page)


def test_labels_that_come_later_in_a_second_file_are_learned_from(page, workspace_of, tmp_path):
    frame = pd.read_csv(io.StringIO(table()))
    files = {"counts.csv": frame.drop(columns=["label", "kind"]), "who.csv": frame[["id", "label"]]}
    for name, part in files.items():
        part.to_csv(tmp_path / name, index=False)
    counts, who = (Upload(name, (tmp_path / name).read_bytes()) for name in files)
    entry = workspace_of(page).add("dataset", counts)
    assert "have no labels" in texts(show(page, entry.id))
    widget(page.number_input, "Neighbours that vote").set_value(3)
    train(page)
    entry.update("reading", dict, lambda reading: reading | {"metadata": who})
    train(show(page, shown(page).id))
    expected = ledcore.train(
        tmp_path / "counts.csv", metadata=tmp_path / "who.csv", led=ledcore.LED(n_neighbors=3)
    )
    assert shown(page).model.report.table().equals(expected.report.table())


def test_answers_given_on_explore_are_learned_from(page, workspace_of):
    frame = pd.read_csv(io.StringIO(table()))
    bare = frame.drop(columns=["label", "kind"]).to_csv(index=False)
    entry = workspace_of(page).add("dataset", Upload("counts.csv", bare.encode()))
    answers = dict(frame[["id", "label"]].astype(str).to_numpy()[::3])
    step = [Decision(item, "label", label) for item, label in answers.items()]
    entry.update("decisions", Review, lambda review: review.with_step(step))
    assert f"{len(answers)} have a label" in texts(show(page, entry.id))
    train(page)
    model = shown(page).model
    assert {
        id: label for id, label in zip(model.ids, model.labels, strict=True) if label
    } == answers
    assert model.report is not None


def test_an_upload_outlasts_a_failed_run_and_another_page(uploaded, workspace_of):
    page = uploaded
    widget(page.selectbox, "Solver").set_value("batch").run()
    widget(page.number_input, "or ε").set_value(0.0001)
    train(page)
    assert "Error" in texts(page) and not workspace_of(page).names("model")

    page.switch_page("pages/hitting_times/page.py").run().switch_page("pages/train/page.py").run()
    assert widget(page.number_input, "or ε").value == 0.0001
    widget(page.selectbox, "Solver").set_value("tree")
    widget(page.selectbox, "Hold out for the test").set_value(0)
    widget(page.button_group, "Learn from").set_value("nothing")
    train(page)
    assert shown(page).model.settings.changes() == {"hold_out": 0, "use_labels": False}
    assert "no test score" in texts(page)


def test_it_learns_from_pairs_on_the_users_tree(uploaded, run_shown_code, tmp_path):
    page = uploaded
    widget(page.button_group, "Learn from").set_value("pairs").run()
    assert widget(page.button, "Train").disabled
    pairs = [(row, (row + gap) % 60) for row in range(60) for gap in (1, 25)]
    files = {
        "pairs.csv": "".join(
            f"s{a},s{b},{'same' if (a < 20) == (b < 20) else 'different'}\n" for a, b in pairs
        ),
        "tree.nwk": "((p:1,q:1):2,(r:1,(s:1,t:1):1,u:3):1);",
    }
    upload(page, "A Newick", "other.nwk", "(cat,dog);")
    assert "other.nwk" in texts(page) and "Error" in texts(page)
    for label, (name, text) in zip(["A table with three", "A Newick"], files.items(), strict=True):
        upload(page, label, name, text)
        (tmp_path / name).write_text(text)
    train(page)
    open_tab(page, "All scores")
    assert f"of the {len(pairs)} pairs, not from labels" in texts(page)
    assert {"learned-tree", "unifrac"} < set(shown(page).model.report.accuracy)
    assert run_shown_code(page).strip() == str(shown(page).model.report.table()).strip()


def test_the_map_shows_held_out_items_and_warns_of_the_others(page, show_study):
    counts = np.random.default_rng(0).poisson(5, (45, 6))
    dataset = ledcore.Dataset.from_counts(counts, list("abc") * 15)
    dataset.columns["day"] = [str(day) for day in range(45)]
    model = ledcore.train(dataset)
    open_tab(show_study(page, model, dataset), "Distances")
    points = chart(page)["data"]
    assert [trace["name"] for trace in points] == ["a", "b", "c"]
    plotted = {text.split("<br>")[0] for trace in points for text in trace["hovertext"]}
    assert plotted == set(np.array(model.ids)[model.held_out]) and "PERMANOVA" not in texts(page)

    widget(page.selectbox, "Colour by").set_value("day")
    widget(page.toggle, "Include the training items").set_value(True)
    open_tab(page, "Distances")
    (points,) = chart(page)["data"]
    assert len(points["hovertext"]) == 45 and "colorscale" in points["marker"]
    assert "PERMANOVA" in texts(page)


def test_the_map_of_a_sample_passes_a_full_queue(page, monkeypatch):
    monkeypatch.setattr("pages.widgets.jobs.QUEUE", JobQueue(workers=0, max_waiting=0))
    open_tab(page, "Distances")
    assert "Principal coordinates" not in texts(page)  # texts have their map on Explore
    open_tab(show(page, "counts"), "Distances")
    assert "too many jobs" not in texts(page)
    assert "Principal coordinates of" in texts(page)
