"""A batch is read as the model's own data was, in the command and in Python."""

import io
import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import ledcore
from ledcore import InputError
from ledcore.dataset import Schema
from ledcore.files.sources import Upload
from ledcore.model.queries import read_batch, read_queries

FOLDER = Path(__file__).parents[1] / "files/faults/batches"
IN_TURN = ["billing", "delivery", "login"] * 10


@cache
def model_of(name, **options):
    """By way of its file, which must hold the schema."""
    ledcore.train(ledcore.read_dataset(FOLDER / name, **options)).save(file := io.BytesIO())
    return ledcore.TrainedModel.load(file)


def batch(model, source, **options):
    source = FOLDER / source if isinstance(source, str) else source
    return read_batch(source, model.featuriser, model.schema, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("way", ["path", "batch", "frame", "dataset"])
@pytest.mark.parametrize(
    ("trained", "options", "new"),
    [
        ("chosen_text_column_train.csv", {"text_column": "question"}, "chosen_text_column_new.csv"),
        ("vector_columns_train.csv", {}, "vector_columns_new_sorted_by_name.csv"),
    ],
)
def test_columns_are_found_by_name(trained, options, new, way):
    model = model_of(trained, **options)
    read = {"batch": lambda file: batch(model, file), "frame": pd.read_csv, "path": Path}
    items = read.get(way, ledcore.read_dataset)(FOLDER / new)
    assert model.predict(items)["predicted"].tolist() == IN_TURN


def test_the_models_column_is_found_though_the_batch_took_it_for_ids():
    model = model_of("chosen_text_column_train.csv", text_column="question")
    dataset = ledcore.read_dataset(FOLDER / "chosen_text_column_new.csv", id_column="question")
    assert model.predict(dataset)["predicted"].tolist() == IN_TURN


def test_a_model_without_a_schema_uses_what_it_knows():
    model = model_of("chosen_text_column_train.csv", text_column="question")
    known = Schema(other_columns=("agent_reply",))
    dataset = read_batch(FOLDER / "chosen_text_column_new.csv", model.featuriser, known)
    assert dataset.schema.text_column == "question"
    featuriser = model_of("vector_columns_train.csv").featuriser
    dataset = read_batch(FOLDER / "vector_columns_new_sorted_by_name.csv", featuriser, Schema())
    assert "matched by place" in dataset.notes[-1]


def test_a_batch_without_the_models_text_column():
    model = model_of("chosen_text_column_train.csv", text_column="question")
    frame = pd.read_csv(FOLDER / "chosen_text_column_new.csv")
    questions = frame["question"].tolist()
    assert batch(model, frame.rename(columns={"question": "asked"})).texts == questions
    with pytest.raises(InputError, match=r"reads the column “question”.*--text-column agent_reply"):
        batch(model, frame.drop(columns="question"))
    assert batch(model, frame, text_column="agent_reply").texts == frame["agent_reply"].tolist()


@pytest.mark.parametrize("header", ["", "text\n", "question\n"])
def test_one_column_of_texts_loses_none(header):
    model = model_of("chosen_text_column_train.csv", text_column="question")
    lines = (FOLDER / "one_column_batch.csv").read_text().splitlines()[1:]
    assert batch(model, Upload("new.csv", (header + "\n".join(lines)).encode())).texts == lines


@pytest.mark.parametrize("in_columns", [True, False])
def test_counts_in_unknown_bins_are_named_or_refused(in_columns):
    model = model_of("taxa_train.csv")
    taxa = pd.read_csv(FOLDER / "taxa_new_mostly_unseen_bins.tsv", sep="\t", index_col=0)

    def read(frame):
        return batch(model, frame if in_columns else frame.T.rename_axis("sample"))

    with pytest.raises(InputError, match="83% of the counts"):
        read(taxa)
    known = pd.read_csv(FOLDER / "taxa_train.csv", index_col=0)[:20].T.iloc[-2:0:-1].astype(float)
    dataset = read(
        pd.concat([known, (known.sum() / 19).to_frame("ASV99").T]).rename_axis("#OTU ID")
    )
    assert "5% of the counts" in " ".join(dataset.notes) and "“ASV1”" in dataset.notes[-1]
    expected = np.c_[np.zeros(20), known[::-1].T]
    np.testing.assert_array_equal(dataset.counts.toarray(), expected)


def test_taxa_that_were_numbered_afresh_are_matched_by_lineage():
    model = model_of("renumbered_run1.biom")
    dataset = batch(model, "renumbered_run2.biom")
    assert "matched by lineage" in " ".join(dataset.notes)
    document = json.loads((FOLDER / "renumbered_run2.biom").read_text())
    rows = {";".join(row["metadata"]["taxonomy"]): n for n, row in enumerate(document["rows"])}
    order = [rows[model.schema.lineages[name]] for name in model.featuriser.bin_names]
    assert dataset.counts.toarray().tolist() == np.array(document["data"])[order].T.tolist()


def test_renumbered_taxa_that_share_a_lineage_are_refused():
    document = json.loads((FOLDER / "renumbered_run1.biom").read_text())
    document["rows"][1]["metadata"] = document["rows"][0]["metadata"]
    model = ledcore.train(ledcore.read_dataset(Upload("a.biom", json.dumps(document).encode())))
    with pytest.raises(InputError, match="do not mean the same taxa"):
        batch(model, "renumbered_run2.biom")


def test_a_column_keeps_the_role_that_it_had_in_training():
    words = pd.DataFrame(
        np.random.default_rng(0).poisson(2, (20, 3)) + 1, columns=["id", "class", "year"]
    )
    frame = words.assign(price=100 + np.arange(20) % 7, kind=["a", "b"] * 10)
    options = {"keep_columns": list(words), "ignore_columns": ["price"], "label_column": "kind"}
    model = ledcore.train(ledcore.read_dataset(frame, **options))
    dataset = batch(model, Upload("new.csv", b"price,Class,year,id\n900,1,2020,3\n"))
    assert dataset.counts.toarray().tolist() == [[3, 1, 2020]]
    with pytest.raises(InputError, match="lacks bins of the model: “id”"):
        batch(model, Upload("new.csv", b"class,year\n1,2\n"))


@pytest.mark.filterwarnings("ignore:Read new.csv as cp1252")
@pytest.mark.parametrize("saved_as", ["cp1252", "utf-8"])
def test_a_batch_is_spelled_as_the_models_table_was(tmp_path, saved_as):
    rows = "".join(f"s{n},{2 * n + 1},{99 - 2 * n},{'ab'[n // 20]}\n" for n in range(40))
    (table := tmp_path / "old.csv").write_text(f"id,piña,m²,label\n{rows}", "cp1252")
    ledcore.train(table, encoding="cp1252").save(tmp_path / "model")
    (batch := tmp_path / "new.csv").write_text("id,m²,piña\nx,1,90\ny,90,1\n", saved_as)
    assert list(ledcore.TrainedModel.load(tmp_path / "model").predict(batch).predicted) == [
        "b",
        "a",
    ]


@pytest.mark.parametrize("saved_as", ["cp874", "utf-8"])
def test_new_texts_are_spelled_as_the_models_folder_was(tmp_path, saved_as):
    texts = ["แมว กิน ปลา", "รถ วิ่ง เร็ว"]  # Thai is never guessed
    for n in range(20):
        (folder := tmp_path / "old" / "ab"[n % 2]).mkdir(parents=True, exist_ok=True)
        (folder / f"{n}.txt").write_text(f"{texts[n % 2]} {n}", "cp874")
    model = ledcore.train(ledcore.read_dataset(tmp_path / "old", encoding="cp874"))
    (new := tmp_path / "new").mkdir()
    for n, text in enumerate(texts):
        (new / f"{n}.txt").write_text(text, saved_as)
    assert batch(model, new).texts == texts
    queries, _ = read_queries(str(new / "0.txt"), model.featuriser, model.schema)
    assert queries == [("0.txt", texts[0])]


def test_a_dict_as_a_query_is_refused_with_what_to_give():
    model = model_of("taxa_train.csv")
    with pytest.raises(InputError, match="Series"):
        model.neighbors(dict.fromkeys(model.featuriser.bin_names, 5))
    row = np.full((1, len(model.featuriser.bin_names)), 5.0)
    keyed = sparse.dok_array(row)  # to Python it is a dict too
    assert model.neighbors(keyed).row.equals(model.neighbors(row).row)
    assert model.predict(keyed).predicted.equals(model.predict(row).predicted)


def test_a_files_predictions_go_by_its_ids_and_what_was_left_out_is_told(tmp_path):
    model = model_of("taxa_train.csv")
    frame = pd.DataFrame(50, ["p", "q", "r"], model.featuriser.bin_names).assign(stranger=1)
    with pytest.warns(UserWarning, match="stranger"):
        model.predict(frame)
    frame.loc["q"] = 0
    frame.drop(columns="stranger").to_csv(file := tmp_path / "new.csv", index_label="id")
    with pytest.warns(UserWarning, match="Left out 1 item"):
        assert model.predict(str(file)).index.tolist() == ["p", "r"]


def test_the_name_of_a_table_is_not_labelled_as_a_text():
    model = model_of("chosen_text_column_train.csv", text_column="question")
    with pytest.raises(InputError, match="give Path"):
        model.predict(str(FOLDER / "chosen_text_column_new.csv"))
    assert len(model.predict("my invoice is not in report.csv")) == 1


@pytest.mark.parametrize("name", ["taxa_train.csv", "vector_columns_train.csv"])
def test_a_row_of_a_frame_is_matched_by_its_names(name):
    model, frame = model_of(name), pd.read_csv(FOLDER / name)
    numbers, turned = frame.select_dtypes("number"), frame.iloc[:, ::-1]
    expected = model.neighbors(numbers.to_numpy()[3], 4)
    for query in (turned.iloc[3], turned.iloc[[3]], turned.select_dtypes("number").iloc[3]):
        pd.testing.assert_frame_equal(model.neighbors(query, 4), expected, rtol=1e-4)
    assert model.neighbors(like=turned.iloc[3]).row.equals(model.neighbors(like=3).row)
    by_name = model.predict([turned.iloc[3], turned.iloc[4]])
    pd.testing.assert_frame_equal(by_name, model.predict(numbers.to_numpy()[3:5]), rtol=1e-4)


def test_numbered_columns_are_names_only_if_they_are_the_models():
    counts = np.random.default_rng(0).poisson([3, 9, 27], (12, 3)) + 1
    for names, query in [("012", pd.Series([7, 2, 1], [2, 1, 0])), ("123", pd.Series([1, 2, 7]))]:
        model = ledcore.train(ledcore.Dataset.from_counts(counts, bin_names=list(names)))
        pd.testing.assert_frame_equal(model.neighbors(query), model.neighbors([1, 2, 7]))
