"""`version_N` is a browser's folder as the app wrote it. Users have such, so never change one."""

import shutil
from pathlib import Path

import pytest

from ledcore import read_tracks
from ledcore.files.tables.reading import read_table
from pages.server.folder import Folder
from pages.server.visitors import Visitor
from pages.state.model_store import ModelStore


@pytest.fixture
def reopen(run_page, workspace_of, tmp_path):
    def open_page(script, version=1):
        folder = shutil.copytree(Path(__file__).with_name(f"version_{version}"), tmp_path / "work")
        page = run_page(script, Visitor(Folder(folder)))
        assert not workspace_of(page).notices
        return page

    return open_page


def test_home_lists_every_entry(reopen):
    names = [
        "Pasted text",
        "roads.csv and 1 more",
        "pets.csv, run 2",
        "pets.csv, run 1",
        "pets.csv",
    ]
    assert [text.value for text in reopen("home").text if "undone" not in text.value] == names


def test_a_model_comes_with_its_data_its_corrections_and_its_decisions(reopen, study_of):
    page = reopen("inspect")
    study = study_of(page)
    assert (study.name, study.missing, len(study.dataset)) == ("pets.csv, run 2", "", 60)
    assert [data.labels[4] for data in (study.as_read, study.dataset, study.model)] == list("cbb")
    assert any("1 changed" in shown.value for shown in [*page.text, *page.markdown, *page.caption])


def test_points_come_with_their_typed_equation(reopen, canvases):
    (data,) = canvases(reopen("lines"), "lines")
    assert data["points"]["origin"] == [2.5, 3.75]
    assert data["positions"]["planes"][1] == [-3, 1, 1]  # y = 3x − 1


@pytest.mark.parametrize("version", [1, 2])
def test_tracks_come_with_the_picked_track(reopen, version):
    page = reopen("trajectories", version)
    (box,) = [box for box in page.selectbox if box.label == "Find tracks like"]
    assert box.value == "van" and "bus" in box.options


def test_a_file_of_version_1_is_parsed_one_last_time(reopen, workspace_of, monkeypatch, study_of):
    page = reopen("train")
    work, study = workspace_of(page), study_of(page)
    assert study.model.settings.summary() == "defaults"
    monkeypatch.setattr("pages.state.old_work.read_as_trained", pytest.fail)
    again = ModelStore(Visitor(Folder(work.folder.path)), print).study(study.id)
    assert again.dataset.texts == study.dataset.texts and again.relabelled == {"pet4": "b"}


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("western.csv", "texts", "25 °C"),
        ("cyrillic.csv", "texts", "мурлычет"),
        ("damaged.csv", "texts", "хвост \ufffd"),  # UTF-8 with one damaged byte
        ("counts.csv", "bin_names", "25 °C"),
        ("short.zip", "texts", "усы"),  # too short for a guess by each file alone
        ("mixed.zip", "texts", "Łódź żółć"),  # one file in UTF-8, the rest in Windows-1251
    ],
)
def test_a_file_of_version_1_is_decoded_as_it_was_then(tmp_path, name, field, value):
    folder = shutil.copytree(Path(__file__).with_name("version_1_encodings"), tmp_path / "work")
    work = ModelStore(Visitor(Folder(folder)), print)
    (entry,) = [entry for entry in work.entries("dataset") if entry.name == name]
    study = work.shown(entry.id).study
    assert (study.missing, len(study.as_read)) == ("", 24)
    assert any(value in each for each in getattr(study.as_read, field))
    assert study.dataset.labels.tolist() == study.model.labels.tolist()
    assert (study.dataset.texts or study.dataset.bin_names) == (
        study.model.excerpts or list(study.model.featuriser.bin_names)
    )
    again = work.shown(entry.id)
    assert again.id == study.id
    assert getattr(again.dataset(), field) == getattr(study.as_read, field)
    assert again.dataset().labels.tolist() == study.as_read.labels.tolist()


def test_files_of_version_1_with_no_model_keep_their_names(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("version_1_untrained"), tmp_path / "work")
    work = ModelStore(Visitor(Folder(folder)), print)
    (points,), (tracks,), (counts,) = map(work.entries, ["points", "tracks", "dataset"])
    assert read_table(points.source, **points.read("reading", dict)).columns[:2] == ["año", "m²"]
    assert "Peña" in read_tracks(tracks.source, **tracks.read("reading", dict)).ids
    assert work.shown(counts.id).dataset().schema.label_column == "año"

    points.write("reading", {})  # she asks for a new guess
    ModelStore(Visitor(Folder(folder)), print)
    assert points.read("reading", dict) == {}


def test_each_model_of_version_2_comes_with_its_own_parse(
    reopen, workspace_of, monkeypatch, study_of
):
    monkeypatch.setattr("ledcore.read_dataset", pytest.fail)
    page = reopen("inspect", 2)
    work = workspace_of(page)
    studies = [work.study(id) for id in work.names("model")]
    assert [study.dataset.labels[4] for study in studies] == list("bcx")
    assert study_of(page).name == "pets.csv, run 3"
    assert studies[0].as_read.origin.options["metadata"].name == "labels.csv"
    assert any("1 changed" in shown.value for shown in [*page.text, *page.markdown, *page.caption])


def test_points_of_version_2_open(reopen, canvases):
    (data,) = canvases(reopen("lines", 2), "lines")
    assert data["points"]["origin"] == [2.5, 4]  # the median of (1, 2), (2, 3), (3, 5) and (4, 5)
