"""Tabs are AppTests that share a visitor. A restart is a new visitor with the same folder."""

import io
import threading

import pytest
from streamlit.testing.v1 import AppTest

import ledcore
from ledcore.files.sources import Upload
from ledcore.model.train_settings import TrainSettings
from pages.server import visitors
from pages.server.folder import Folder
from pages.state import model_store
from pages.state.controls import Choice
from pages.widgets import jobs


def table(name, classes=("cats", "cars")):
    words = {"cats": "fur purr paw tail", "cars": "road wheel fuel tail", "tea": "cup leaf pot hot"}
    rows = [
        f"{label}{n},{label},{'xy'[n % 2]},"
        f"{words[label]} {'much ' * n}{words[label].split()[n % 4]} w{label}{n}"
        for label in classes
        for n in range(12)
    ]
    return Upload(name, "\n".join(["id,label,mood,text", *rows]).encode())


def histogram_page():
    import streamlit as st

    from pages.state import workspace
    from pages.widgets import frame, layout, studies

    with frame.notices_above():
        layout.heading("Page", "")
        if action := st.session_state.pop("action", None):
            st.session_state["result"] = action(workspace)
        st.code(studies.require_study().code())


class Tab:
    def __init__(self, visitor):
        self.visitor = visitor
        self.page = AppTest.from_function(histogram_page, default_timeout=180)
        self.page.session_state["visitor"] = visitor
        self.run()

    def run(self, action=None):
        self.page.session_state["action"] = action
        assert not self.page.run().exception
        return self

    def ask(self, action):
        return self.run(action).page.session_state["result"]

    def train(self, file, **settings):
        def action(workspace):
            work = workspace.current()
            workspace.show(id := work.add("dataset", file).id)
            work.train(work.shown(id), TrainSettings(**settings))

        return self.run(action)

    def restarted(self):
        return Tab(visitors.Visitor(Folder(self.visitor.folder.path)))

    study = property(lambda self: self.work.shown(self.picker.value).study)
    work = property(lambda self: self.visitor.memo.get("workspace", None, pytest.fail))
    text = property(lambda self: " ".join(text.value for text in self.page.text))
    picker = property(lambda self: self.page.selectbox[0])


@pytest.fixture
def tab(tmp_path):
    return Tab(visitors.Visitor(Folder(tmp_path / "work")))


@pytest.fixture
def held(monkeypatch):
    """Training waits until this event is set, and pages do not wait for training."""
    gate, train = threading.Event(), model_store._train
    monkeypatch.setattr(model_store, "_train", lambda *given: gate.wait() and train(*given))
    monkeypatch.setattr(jobs, "has_ended", lambda job: job.ended.is_set())
    yield gate
    gate.set()


def test_every_run_adds_a_model_and_a_restart_finds_them_all(tab, tmp_path, monkeypatch):
    assert tab.picker.value == "texts"
    first = tab.train(file := table("pets.csv"), seed=3).study
    tab.train(table("drinks.csv", ("tea", "cars")))
    tab.run(lambda w: w.current().retrain(first, {"cats0": "cars"}, ["cats1"]))
    corrected, tab = tab.study, tab.restarted()
    names = ["pets.csv, run 2", "drinks.csv, run 1", "pets.csv, run 1"]
    assert tab.picker.options[:3] == [f"Yours: {name}" for name in names]
    assert (tab.study.name, len(tab.study.dataset)) == ("pets.csv, run 2", 23)
    assert (tab.study.dataset.labels[0], tab.study.as_read.labels[0]) == ("cars", "cats")
    assert tab.study.model.report.map == corrected.model.report.map

    monkeypatch.chdir(tmp_path)
    (tmp_path / file.name).write_bytes(file.data)
    exec(tab.page.code[0].value, repeated := {})
    assert repeated["model"].report.map == corrected.model.report.map
    assert repeated["dataset"].ids == corrected.dataset.ids

    tab.picker.set_value(first.id)
    assert tab.run().study.dataset.ids == first.dataset.ids


def test_a_model_keeps_its_data_whatever_is_made_of_the_file_later(tab, monkeypatch):
    first = tab.train(file := table("pets.csv")).study
    entry = tab.work.entry(first.dataset_id)
    entry.write("reading", {"label_column": "mood"})
    assert "“pets.csv” has no model yet" in tab.run(lambda w: w.show(entry.id)).text
    second = tab.train(file).study

    monkeypatch.setattr(ledcore, "read_dataset", pytest.fail)
    work = tab.restarted().work
    assert set(work.study(first.id).dataset.labels) == {"cats", "cars"}
    assert set(work.study(second.id).dataset.labels) == {"x", "y"}
    assert work.shown(entry.id).dataset().origin.source == file
    size = entry.size
    work.delete(work.entry(first.id))
    assert entry.size < size - 500  # the first parse has gone with its model


def test_models_that_are_named_alike_stay_apart(tab):
    first, second = (tab.train(table("pets.csv"), seed=seed).study for seed in (1, 2))
    for study in first, second:
        tab.work.entry(study.id).change(name="best")  # as the last release let them be
    assert tab.run().picker.options[:2] == ["Yours: best (2)", "Yours: best"]
    assert (tab.study.id, tab.study.name) == (second.id, "best (2)")


def test_each_tab_keeps_its_own_model_and_is_told_if_it_goes(tab):
    pets = tab.train(table("pets.csv")).study
    other = Tab(tab.visitor).train(table("drinks.csv", ("tea", "cars")))
    assert (tab.run().study.id, other.study.name) == (pets.id, "drinks.csv, run 1")
    other.run(lambda w: w.delete(w.current().entry(pets.dataset_id)))
    assert "Its dataset has been deleted" in tab.run().text and tab.study.dataset is None
    other.run(lambda w: w.delete(w.current().entry(pets.id)))
    assert "no longer be found. “drinks.csv, run 1” is shown" in tab.run().text


def test_a_choice_outlasts_a_reload_and_goes_with_its_entry(tab, tmp_path):
    entry, other = tab.work.add("dataset", table("pets.csv")), Tab(tab.visitor)
    query = Choice("query", ("",), of=entry.id, kind=tuple[str, ...])
    assert other.ask(lambda w: query.value) == ("",)
    tab.run(lambda w: query.set(("private",)))
    assert other.ask(lambda w: query.value) == ("",)
    assert tab.restarted().ask(lambda w: query.value) == ("private",)
    assert tab.ask(lambda w: Choice("query", 5, of=entry.id).value) == 5
    assert tab.ask(lambda w: Choice("query", ("",), of="texts").value) == ("",)
    tab.run(lambda w: w.delete(entry))
    other.run(lambda w: query.set(("private",)))
    assert not any(b"private" in file.read_bytes() for file in tmp_path.rglob("*.json"))


def test_two_tabs_do_not_cancel_each_others_jobs(tab, held):
    def wait(key):
        return lambda w: jobs.run_job("Waiting", lambda monitor: held.wait() and key, key=key)

    other = Tab(tab.visitor).run(wait("theirs"))
    tab.run(wait("given up")).run(wait("mine"))
    held.set()
    assert [job.key for job in tab.visitor.jobs if job.ended.wait()] == ["theirs", "mine"]
    assert (tab.ask(wait("mine")), other.ask(wait("theirs"))) == ("mine", "theirs")


def test_a_model_loaded_during_a_run_stays_on_show(tab, request):
    tab.study.model.save(saved := io.BytesIO())
    gate = request.getfixturevalue("held")
    assert tab.train(table("pets.csv")).study is None
    tab.run(lambda w: w.show(w.current().add_model(Upload("old.ledlab", saved.getvalue())).id))
    (job,) = tab.work.runs.values()
    gate.set()
    job.ended.wait()
    assert tab.run().study.name == "old.ledlab" and "“pets.csv, run 1” is trained" in tab.text


def test_a_run_that_a_restart_cut_short_is_reported(tab, held, monkeypatch):
    tab.train(table("pets.csv"))
    while not tab.work.read("training", dict):
        threading.Event().wait(0.01)
    assert "stopped" not in tab.restarted().text  # a second server, while the first goes on
    monkeypatch.setattr(model_store, "_process", lambda pid: "another")
    assert "stopped while it was training on “pets.csv”" in tab.restarted().text
    assert "stopped" not in tab.restarted().text


def test_a_failure_shows_in_every_tab_until_it_is_dismissed(tab):
    other = Tab(tab.visitor)
    tab.train(table("pets.csv"), own_split=True)
    (error,) = [job.error for job in tab.work.runs.values()]
    assert error in other.run().text and error in tab.run().text
    next(button for button in tab.page.button if button.label == "Dismiss").click()
    assert error not in tab.run().text + other.run().text


def test_a_server_that_keeps_nothing_says_so_to_a_browser_that_returns():
    assert "any data or model of yours is gone" in Tab(visitors.Visitor(was_forgotten=True)).text
    assert visitors._is_old("token.1700000000") and not visitors._is_old(visitors.new_cookie())
