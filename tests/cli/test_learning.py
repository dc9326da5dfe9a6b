import json
import os
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.spatial.distance import cdist

import ledcore
from ledcore.cli import main
from ledcore.model import queries


def ledlab(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def answers(*arguments):
    return json.loads(ledlab("neighbors", *arguments, "--json").stdout)["queries"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Two classes as counts.csv, texts.csv and photos/, each with its model."""
    folder, random = tmp_path_factory.mktemp("learning"), np.random.default_rng(0)
    words, codes = ["purr", "claw", "type", "bark", "bone", "class"], np.arange(24) % 2
    counts = random.poisson(1 + 4 * np.eye(2)[codes].repeat(3, axis=1))
    items = pd.DataFrame({"id": range(101, 125), "label": np.array(["cat", "dog"])[codes]})
    items.join(pd.DataFrame(counts, columns=words)).to_csv(folder / "counts.csv", index=False)
    texts = [" ".join(np.repeat(words, row)) for row in counts]
    items.assign(text=texts).to_csv(folder / "texts.csv", index=False)
    for row, label in enumerate(items["label"][:12]):
        (folder / "photos" / label).mkdir(parents=True, exist_ok=True)
        pixels = random.integers(0, 120, (8, 8, 3), np.uint8) + np.uint8(120 * codes[row])
        Image.fromarray(pixels).save(folder / "photos" / label / f"{row}.png")
    for data in ("counts.csv", "texts.csv", "photos"):
        ledlab("train", folder / data, "-o", (folder / data).with_suffix(".ledlab"))
    return folder


@pytest.fixture(autouse=True)
def among_the_files(files, monkeypatch):
    monkeypatch.chdir(files)


def test_evaluate_prints_the_librarys_numbers_and_nothing_else():
    result = ledlab("evaluate", "texts.csv", "--splits", 2, "--vocabulary", 4, "--json")
    features = ledcore.FeatureSettings(vocabulary_size=4)
    expected = ledcore.evaluate(ledcore.read_dataset("texts.csv"), splits=2, features=features)
    methods = json.loads(result.stdout)["methods"]
    assert {name: scores["map"] for name, scores in methods.items()} == expected.map
    assert {name: scores["accuracy"] for name, scores in methods.items()} == expected.accuracy
    assert json.loads(result.stdout)["notes"] == expected.notes
    assert result.stderr.splitlines() == [f"Note: {note}" for note in expected.notes]


def test_one_split_has_no_deviation():
    assert "±" not in ledlab("evaluate", "counts.csv", "--splits", 1).stdout
    printed = ledlab("evaluate", "counts.csv", "--splits", 1, "--json").stdout
    assert json.loads(printed)["methods"]["led"]["accuracy_std"] is None


def test_train_learns_from_all_unless_asked_to_hold_out():
    assert len(ledcore.LED.load("counts.ledlab").kneighbors()[1]) == 24
    result = ledlab("train", "counts.csv", "-o", "held", "--hold-out", 0.25, "--solver", "batch")
    assert "on 6 held-out items" in " ".join(result.stdout.split())
    assert "MB for 6 × 6 bins" in result.stderr


def test_a_third_can_be_written_as_a_fraction_and_gives_the_librarys_verdict():
    expected = ledcore.train(ledcore.read_dataset("counts.csv")).report.verdict
    for command in (["train", "-o", "third"], ["evaluate", "--splits", 1]):
        printed = ledlab(*command, "counts.csv", "--hold-out", "1/3").stdout
        assert expected in " ".join(printed.split()) and "Always the commonest class" in printed


def test_evaluate_gives_the_verdict_as_data_and_takes_groups_and_a_tree(files):
    table = pd.read_csv("counts.csv").assign(cage=[f"c{n // 2}" for n in range(24)])
    table.to_csv("cages.csv", index=False)
    (files / "tree.nwk").write_text("((purr:1,claw:1,type:1):1,(bark:1,bone:1,class:1):1);")
    flags = "--group-column cage --tree tree.nwk --rival jaccard --splits 1 --json"
    found = json.loads(ledlab("evaluate", "cages.csv", *flags.split()).stdout)
    assert {"learned-tree", "unifrac", "jaccard", "linear"} < set(found["methods"])
    assert (found["n_test_groups"], found["helped"], found["outcome"]) == (4, False, "too few")
    assert found["methods"]["led"]["balanced_accuracy"] == found["methods"]["led"]["accuracy"]


@pytest.mark.parametrize(("name", "separator"), [("matrix.tsv", "\t"), ("matrix.csv", ",")])
def test_distances_writes_the_matrix_and_warns_of_learned_labels(name, separator):
    assert "PERMANOVA" in ledlab("distances", "counts.ledlab", "-o", name).stderr
    matrix = pd.read_csv(name, sep=separator, index_col=0)
    assert list(matrix.index) == list(map(int, matrix.columns)) == list(range(101, 125))
    np.testing.assert_allclose(matrix, ledcore.TrainedModel.load("counts.ledlab").distances())
    assert (
        "Warning" not in ledlab("distances", "counts.ledlab", "-o", name, "--method", "l1").stderr
    )


def test_a_console_without_greek_letters_gets_the_scores():
    result = CliRunner(charset="cp1252").invoke(main, ["evaluate", "counts.csv", "--splits", "1"])
    assert result.exit_code == 0 and "\\u03c7²" in result.stdout


def test_vectors_are_judged_against_cosine_and_searched_by_it(files):
    random, codes = np.random.default_rng(0), np.arange(40) % 2
    vectors = random.normal(size=(40, 5)) + 2 * np.eye(5)[codes]
    np.savez("vectors.npz", X=vectors, y=codes)
    printed = ledlab("train", "vectors.npz", "-o", "vectors.ledlab", "--hold-out", "25%").stdout
    assert "Cosine on the vectors" in printed and "Hellinger" not in printed
    (answer,) = answers("vectors.ledlab", "1,-2e-1,0,0,3", "--method", "cosine")
    expected = np.sort(cdist([[1, -0.2, 0, 0, 3]], vectors, "cosine")[0])[:5]
    assert [hit["distance"] for hit in answer["neighbors"]] == pytest.approx(expected, abs=1e-5)
    assert [each["itself"] for each in answers("vectors.ledlab", "vectors.npz")][:2] == ["1", "2"]


def test_a_folder_written_with_a_slash_is_a_folder_on_windows_too(files, monkeypatch):
    (files / "asked").mkdir()
    for name in ("purr", "bark"):
        (files / "asked" / f"{name}.txt").write_text(name)
    monkeypatch.setattr(queries, "os", SimpleNamespace(sep="\\", path=os.path))
    assert len(answers("texts.ledlab", "asked/")) == 2


def test_pairs_and_stop_words_from_files(files):
    (files / "pairs.csv").write_text("101,103,same\n101,102,different\n")
    (files / "stop.txt").write_text("Purr\nbark, bone\n", "utf-16")
    flags = ["--pairs", "pairs.csv", "--stop-words", "stop.txt"]
    assert "2 of the 2 pairs" in ledlab("train", "texts.csv", "-o", "paired", *flags).stderr
    assert set(ledcore.TrainedModel.load("paired").featuriser.bin_names) == {
        "claw",
        "type",
        "class",
    }


def test_a_text_as_the_query_typed_or_in_a_file(files):
    (typed,) = answers("texts.ledlab", "PURR, claw! " * 50, "-k", 3)
    assert [hit["label"] for hit in typed["neighbors"]] == ["cat"] * 3
    (files / "query.txt").write_text("purr claw " * 50, "utf-16")
    assert answers("texts.ledlab", "query.txt", "-k", 3)[0]["neighbors"] == typed["neighbors"]


def test_a_file_of_words_names_its_guessed_encoding_and_a_query_can_be_given_one(files):
    (files / "words.txt").write_text("purr claw café", "cp1252")
    asking = ["neighbors", "texts.ledlab", "words.txt"]
    assert "Read words.txt as" in ledlab(*asking).stderr
    assert "Read words.txt as" not in ledlab(*asking, "--encoding", "cp1252").stderr
    training = ledlab("train", "texts.csv", "-o", "stopped", "--stop-words", "words.txt")
    assert "Read words.txt as" in training.stderr


def test_a_photo_as_the_query_never_finds_itself():
    (answer,) = answers("photos.ledlab", "photos/dog/1.png")
    assert answer["itself"] == "dog/1.png"
    assert {hit["id"] for hit in answer["neighbors"]} == {f"dog/{n}.png" for n in (3, 5, 7, 9, 11)}
    assert "leaving out the item itself" in ledlab("neighbors", "photos.ledlab", "photos").stdout


@pytest.mark.parametrize(
    "table",
    [
        "purr,claw,type,bark,bone,class\n9,0,1,0,0,0",
        "class;bone;bark;type;claw;purr;label\n0;0;0;1;0;9;cat",
        "9,0,1,0,0,0",
    ],
)
def test_a_table_as_the_query_is_matched_by_its_column_names(files, table):
    (files / "query.csv").write_text(table)
    (answer,) = answers("counts.ledlab", "query.csv")
    expected = ledcore.TrainedModel.load("counts.ledlab").neighbors([9, 0, 1, 0, 0, 0])
    assert answer["neighbors"] == expected.drop(columns="row").to_dict("records")


def test_typed_counts_and_svmlight_rows_as_queries(files):
    (files / "sparse.svm").write_text("".join(f"{n % 2} {1 + n % 2}:3 3:{n}\n" for n in range(8)))
    ledlab("train", "sparse.svm", "-o", "sparse.ledlab")
    (typed,) = answers("sparse.ledlab", "0,2.5,0")
    for row in ("0 2:2.5", "0 2:2.5 9:1"):
        (files / "query.svm").write_text(row)
        assert answers("sparse.ledlab", "query.svm")[0]["neighbors"] == typed["neighbors"]


def test_one_bad_query_does_not_stop_the_others(files):
    (files / "queries.csv").write_text("id,text\nq1,purr claw\nq2,zebra\n")
    good, bad = answers("texts.ledlab", "queries.csv")
    assert len(good["neighbors"]) == 5 and "None of the words" in bad["error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("neighbors texts.ledlab zebra", "None of the words"),
        ("neighbors texts.ledlab photos", "None of the words"),
        ("neighbors texts.ledlab qurey.txt", "no file qurey.txt"),
        ("neighbors texts.ledlab photos/dog/1.png", "holds photos, but the model compares texts"),
        ("neighbors counts.ledlab texts.csv", "holds texts"),
        ("neighbors counts.ledlab 1,2", "2 bins and the model 6"),
        ("train texts.csv -o model --stop-words german", "english, none or a file"),
        ("neighbors counts.csv purr", "not an LED Lab model"),
        ("train missing.csv -o model", "missing.csv"),
        ("train counts.csv -o nowhere/model", "no folder nowhere"),
        ("train counts.csv -o counts.csv", "the data itself"),
        ("train counts.csv -o texts.csv --pairs texts.csv", "the data itself"),
        ("train counts.csv -o model --hold-out 1/0", "such as 0.25, 1/3"),
        ("evaluate counts.csv --hold-out 33", "share below 1"),
        (
            "evaluate counts.csv --rival unifrac",
            "needs a tree over the bins. Train with one (--tree)",
        ),
        ("evaluate counts.csv --hold-out-classes", "at least four"),
        ("distances counts.ledlab -o matrix --held-out", "no held-out items"),
        ("distances counts.ledlab -o counts.ledlab", "the data itself"),
        ("evaluate photos/cat", "no labels"),
        ("evaluate counts.csv --own-split", "no train and test parts"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(arguments, message):
    result = ledlab(*arguments.split(), status=2)
    assert result.stdout == "" and message in result.stderr.splitlines()[-1]
