from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy import sparse
from scipy.spatial.distance import cdist

from ledcore import InputError, inspect_dataset
from ledcore.base.errors import Cancelled
from ledcore.dataset import Dataset
from ledcore.inspection import result_files
from ledcore.inspection.findings_file import load_findings, save_findings
from ledcore.inspection.review import Decision, Review

MARKUP = '=<script>alert("x")</script> {{ 7 }} **b**'


@pytest.fixture(scope="module")
def spoiled(make_table):
    dataset = make_table([40, 40, 40], spare_bins=2)
    dataset.labels[[3, 4, 50]] = ["class 1", "class 1", "class 2"]
    dataset.labels[[7, 90]] = ""
    dataset.counts[60, -2:] = 500
    return dataset


@pytest.fixture(scope="module")
def found(spoiled):
    return inspect_dataset(spoiled)


def test_planted_faults_lead_their_lists(found):
    worst = found.suspect_labels.head(3)
    assert worst["suggested"].to_dict() == {3: "class 0", 4: "class 0", 50: "class 1"}
    assert found.suspect_labels["score"].is_monotonic_decreasing
    assert found.summary()["suspect labels"] == 3
    assert (found.evidence.xs(50)["neighbor_label"] == "class 1").all()
    assert found.missing_labels["suggested"].to_dict() == {7: "class 0", 90: "class 2"}
    assert found.outliers["id"].iloc[0] == "060"
    assert set(found.sure_corrections.index) <= {3, 4, 50}
    assert found.confused_classes.iloc[0].tolist() == ["class 1", "class 0", 2, 2 / 41]


def test_the_graph_holds_the_models_own_nearest(found, spoiled):
    distances = found.model.led.pairwise(spoiled.counts) + np.diag(np.full(120, np.inf))
    graph = found.graph()
    assert graph.data.reshape(120, 15) == pytest.approx(np.sort(distances)[:, :15], rel=1e-5)
    lines = found.neighbors()
    rows, others = (lines[column].astype(int) for column in ["id", "neighbor"])
    assert lines["distance"].to_numpy() == pytest.approx(distances[rows, others], rel=1e-5)


def test_a_dask_cluster_gives_the_same_findings(found, spoiled, on_dask_cluster):
    with on_dask_cluster() as stream:
        spread = inspect_dataset(spoiled, model=found.model)
    assert len(stream.data) >= 3  # the folds, and each of the two searches
    assert spread.suspect_labels.equals(found.suspect_labels)
    assert spread.neighbors().equals(found.neighbors()) and spread.map().equals(found.map())


def test_hubs_and_outliers_follow_plain_l1():
    counts = np.random.default_rng(0).exponential(size=(150, 60))
    counts[9] = 1
    ids, labels = [str(row) for row in range(150)], np.full(150, "", object)
    found = inspect_dataset(Dataset("noise", "histograms", ids, labels, counts))
    shares = counts / counts.sum(axis=1, keepdims=True)
    l1 = cdist(shares, shares, "cityblock") + np.diag(np.full(150, np.inf))
    assert found.hubs["id"].iloc[0] == "9"
    assert found.hubs["neighbor_of"].iloc[0] == np.sum(np.argsort(l1)[:, :15] == 9)
    gaps = np.sort(l1)[:, :15].mean(axis=1)
    assert found.outliers["score"].iloc[0] == pytest.approx(gaps.max() / np.median(gaps), rel=1e-5)


@pytest.mark.parametrize(
    ("labels", "note"),
    [
        ([""] * 9, "no labels"),
        (["a"] * 9, "only one class"),
        (list("abcdefghi"), "no two items"),
        (["a"] * 20 + ["b"] * 20 + ["c"], "“c”"),
        (["a", "b"], "no two items"),
        (["a", "a", "b"], "no better than chance"),
    ],
)
def test_odd_labels_get_a_map_and_a_note(make_table, tmp_path, labels, note):
    found = inspect_dataset(
        replace(
            make_table([len(labels) // 2, (len(labels) + 1) // 2]), labels=np.array(labels, object)
        )
    )
    assert note in found.notes[0]
    assert (found.summary()["suspect labels"] is None) == ("“" not in note)
    assert np.isfinite(found.map()[["x", "y", "l1_x", "l1_y"]]).all(axis=None)
    found.save(tmp_path)
    assert note in (tmp_path / "report.html").read_text("utf-8")


def test_what_was_not_checked_is_no_all_clear(make_table):
    counts = make_table([60, 60]).counts
    frame = pd.DataFrame(np.vstack([counts, counts[:9]])).add_prefix("bin ")
    frame["region"] = np.random.default_rng(0).choice(["north", "<south>"], len(frame))
    found = inspect_dataset(frame)
    assert found.summary()["suspect labels"] is found.summary()["across train and test"] is None
    assert "“region” no better than chance" in found.notes[0]
    assert found.duplicates["across_split"].isna().all() and found.sure_corrections.empty
    shown = BeautifulSoup(found._repr_html_(), "html.parser").text
    assert shown.count("not checked") == repr(found).count("not checked") == 2

    found = inspect_dataset(frame.assign(is_test=frame.index >= 100))
    assert found.summary()["across train and test"] == 9


def test_findings_come_back_from_a_bundle_for_their_own_model_only(found, spoiled, tmp_path):
    save_findings(path := tmp_path / "a.findings", found)
    loaded = load_findings(path, found.model, spoiled)
    assert loaded.summary() == found.summary() and loaded.notes == found.notes
    assert loaded.evidence.equals(found.evidence) and loaded.map().equals(found.map())
    assert (loaded.graph() != found.graph()).nnz == 0
    assert load_findings(path, replace(found.model, counts=spoiled.counts + 1), spoiled) is None


def test_identical_rows_are_copies_and_nothing_else(make_table):
    found = inspect_dataset(replace(make_table([4, 4]), counts=np.ones((8, 3))))
    assert found.summary()["exact duplicates"] == 7
    assert found.outliers.empty


def test_a_text_without_known_words_is_an_outlier_and_nobodys_neighbour(toy_datasets):
    texts = ["?!", *toy_datasets["texts"].texts[1:]]
    found = inspect_dataset(replace(toy_datasets["texts"], texts=texts))
    assert found.outliers.iloc[0][["id", "reason"]].tolist() == ["item0", "no known word or count"]
    assert 0 not in found.graph().indices
    assert 0 not in found.suspect_labels.index


def test_another_datasets_model_is_refused_and_a_run_can_be_cancelled(found, spoiled, make_table):
    with pytest.raises(InputError, match="not trained on"):
        inspect_dataset(make_table([5, 5]), model=found.model)
    with pytest.raises(InputError, match="not trained on"):
        inspect_dataset(replace(spoiled, counts=spoiled.counts + 1), model=found.model)

    def cancel(step):
        raise Cancelled

    with pytest.raises(Cancelled):
        inspect_dataset(spoiled, model=found.model, monitor=cancel)


def test_saved_arrays_and_tables_agree_with_the_model(found, tmp_path, monkeypatch):
    found.save(tmp_path, all_files=True)
    assert (sparse.load_npz(tmp_path / "knn_graph.npz") != found.graph()).nnz == 0
    T = np.load(tmp_path / "transition_matrix.npy")
    assert np.array_equal(T, found.model.led.transition_matrix_)
    place = {name: n for n, name in enumerate(pd.read_csv(tmp_path / "bins.csv")["bin"])}
    top = pd.read_csv(tmp_path / "transitions.csv")
    assert top["probability"].to_numpy() == pytest.approx(-np.sort(-T)[:, :10].ravel())
    assert top["probability"].to_numpy() == pytest.approx(
        T[top["from"].map(place), top["to"].map(place)]
    )

    monkeypatch.setattr(result_files, "MAX_DENSE_BINS", 10)
    found.save(tmp_path, all_files=True)
    assert not (tmp_path / "transition_matrix.npy").exists()


@pytest.mark.parametrize("kind", ["texts", "photos"])
def test_the_report_keeps_text_literal_and_asks_for_nothing(toy_datasets, tmp_path, kind):
    plain = toy_datasets[kind]
    labels = np.where(plain.labels == "NA", MARKUP, plain.labels)
    labels[30] = MARKUP
    ids, texts = (
        [MARKUP + id for id in plain.ids],
        plain.texts and [MARKUP + " " + t for t in plain.texts],
    )
    inspect_dataset(replace(plain, name=MARKUP, ids=ids, labels=labels, texts=texts)).save(tmp_path)
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert page.h1.text == MARKUP
    assert MARKUP + "item" in page.select_one("#outliers").text
    assert not page.select("script")
    links = [tag.get("src") or tag["href"] for tag in page.select("[src], [href]")]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert bool(page.select("img")) == (kind == "photos")
    assert pd.read_csv(tmp_path / "suspect_labels.csv")["id"].str.startswith("'=").all()


def test_decisions_are_undone_by_step_or_by_item_and_never_touch_the_data(spoiled):
    review = Review().with_step(
        [Decision("003", "label", "class 0"), Decision("007", "label", "class 0")]
    )
    review = review.with_step([Decision("050", "label", "class 2")])
    review = review.with_step([Decision("060", "outlier", remove=True)])
    assert review.with_step([Decision("060", "outlier", remove=True)]) == review
    changed = review.with_step([Decision("003", "label", "class 2")])
    assert changed.relabelled(spoiled) == {"003": "class 2", "007": "class 0"}
    assert changed.without_last_step() == review
    assert review.without("007", "label").log(spoiled).to_numpy().tolist() == [
        ["003", "label", "changed", "class 1", "class 0"],
        ["050", "label", "kept", "class 2", "class 2"],
        ["060", "outlier", "removed", "class 1", "class 1"],
    ]
    assert review.settled("duplicate") == {"060"} and spoiled.labels[3] == "class 1"


def test_an_item_that_is_relabelled_and_then_removed_counts_once(spoiled):
    relabelled = Review().with_step([Decision("003", "label", "new")])
    for finding in ["label", "outlier"]:
        review = relabelled.with_step([Decision("003", finding, remove=True)])
        assert (review.relabelled(spoiled), review.removed) == ({}, {"003"})
        assert review.log(spoiled)["decision"].tolist() == ["removed"]
        assert review.without("003", finding) == relabelled
