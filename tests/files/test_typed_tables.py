"""Stored types, declared meanings, nested fields and lists."""

import datetime
import io
import json
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from ledcore import InputError, read_dataset, read_points, read_tracks
from ledcore.files.sources import Upload
from ledcore.files.tables.reading import read_table


def as_parquet(columns, features=None):
    declared = {"huggingface": json.dumps({"info": {"features": features}})} if features else None
    parquet.write_table(pa.table(columns, metadata=declared), file := io.BytesIO())
    return Upload("a.parquet", file.getvalue())


def as_json(columns):
    rows = zip(*columns.values(), strict=True)
    return Upload("a.json", json.dumps([dict(zip(columns, r, strict=True)) for r in rows]).encode())


@pytest.fixture(params=[as_parquet, as_json, pd.DataFrame])
def typed(request):
    return lambda options=None, **columns: read_table(request.param(columns), **options or {})


def test_stored_numbers_are_not_parsed_and_stored_digits_stay_text(typed):
    table = typed({"decimal": ","}, x=[1.234, None, 0.1 + 0.2], zip=["01234", "99501", "10001"])
    assert pa.types.is_floating(table.cells["x"].type)
    np.testing.assert_array_equal(table.numbers("x"), [1.234, np.nan, 0.1 + 0.2])
    assert table.is_blank("x").tolist() == [False, True, False]
    assert (table.kind("zip"), table.text("zip")[0]) == ("text", "01234")


def test_numbers_that_were_only_ever_stored_as_text_are_numbers(typed):
    assert typed(a=["1", "2"], b=["3", "4,5"]).numbers("b").tolist() == [3, 4.5]
    assert typed(a=["1", "2"], b=["3", "4"]).kind("b") == "number"


def test_a_long_id_keeps_its_digits(typed):
    assert typed(id=[12345678901234, None]).text("id") == ["12345678901234", ""]


def test_dates_stored_as_text_take_the_date_order(typed):
    table = typed({"date_order": "month-first"}, day=["01/02/2024", "03/04/2024"])
    assert table.times("day")[0] == np.datetime64("2024-01-02")


def test_the_types_of_a_dataframe():
    noon = pd.Timestamp("2024-02-01 12:00", tz="Europe/Berlin")
    frame = pd.DataFrame(
        {
            "when": [noon, pd.NaT],
            "day": [datetime.date(2024, 2, 1), None],
            "month": pd.period_range("2024-02", periods=2, freq="M"),
            "dose": pd.Categorical([10, 20]),
            "kind": pd.Categorical(["a", None]),
            "price": [Decimal("1.250"), None],
            "count": pd.arrays.SparseArray([0, 3]),
            "size": [1.234, "n.d."],
            "sure": [True, False],
            "nothing": [None, None],
        }
    )
    table = read_table(frame)
    assert [table.kind(c) for c in list(frame)[:7]] == ["date"] * 3 + ["text"] * 2 + ["number"] * 2
    assert table.times("when").tolist() == [datetime.datetime(2024, 2, 1, 11), None]
    assert table.times("day").tolist() == [datetime.datetime(2024, 2, 1), None]
    assert [table.numbers(c)[0] for c in ("price", "count", "size")] == [1.25, 0, 1.234]
    assert table.head()[["dose", "kind", "size", "sure", "nothing"]].to_numpy().tolist() == [
        ["10", "a", "1.234", "true", ""],
        ["20", "", "n.d.", "false", ""],
    ]


def test_a_slice_of_a_dataframe_keeps_its_index():
    frame = pd.DataFrame({"a": range(6)})
    assert read_table(frame).columns == ["a"]
    assert read_table(frame[2::2]).text("index") == ["2", "4"]


def test_declared_class_names_replace_their_codes():
    classes = {"_type": "ClassLabel", "names": ["cat", "dog"]}
    columns = {"pet": [1, -1, 0], "seen": [[0, 1], [], [1]], "sign": [1, -1, 1]}
    features = {"pet": classes, "seen": {"_type": "List", "feature": classes}}
    table = read_table(as_parquet(columns, features))
    assert table.text("pet") == ["dog", "", "cat"] and table.declared == {"label_column": "pet"}
    assert table.text("seen") == ["cat|dog", "", "dog"]
    assert table.text("sign") == ["1", "-1", "1"]


def test_files_inside_a_table(photo):
    images = [{"bytes": photo(), "path": "a.jpg"}, {"bytes": photo(), "path": None}, None]
    table = read_table(as_parquet({"image": images}))
    assert table.kind("image.bytes") == "file"
    assert table.files("image.bytes") == [Upload("a.jpg", photo()), Upload("row 2", photo()), None]


def test_fields_are_found_inside_objects_and_lists_of_objects(typed):
    def marks(*names):
        return [{"result": [{"value": {"choices": [name]}}]} for name in names]

    notes = [marks("a"), marks("b", "b"), marks("a", "b"), marks()]
    table = typed(notes=notes, data=[{"text": word, "size": 2} for word in "wxyz"])
    assert table.text("notes.result.value.choices") == ["a", "b", "a|b", ""]
    assert table.text("data.text") == list("wxyz") and table.kind("data.size") == "number"
    assert table.layout.paths["data.text"] == ("data", "text")


@pytest.mark.parametrize(("yes", "no"), [(1.0, 0.0), (True, False), (1, None)])
def test_an_object_of_flags_is_one_column_of_classes(yes, no, typed):
    one = [{"cat": yes, "dog": no}, {"cat": no, "dog": yes}]
    both = [{"cat": yes, "dog": yes}, {"cat": no, "dog": yes}]
    table = typed(pet=one, labels=both, counts=both)
    assert table.columns == ["pet", "labels", "counts.cat", "counts.dog"]
    assert (table.text("pet"), table.text("labels")) == (["cat", "dog"], ["cat|dog", "dog"])


def test_lists_of_classes(typed, as_file):
    columns = {"hot": [[0, 0, 1], [1, 0, 0]], "label": [[1, 1, 0], [0, 0, 1]], "y": [[4, 7], [2]]}
    for table in typed(**columns), read_table(as_file(pd.DataFrame(columns).to_csv(index=False))):
        assert list(map(table.text, columns)) == [["2", "0"], ["0|1", "2"], ["4|7", "2"]]


def test_typed_vectors_tokens_and_tracks(typed):
    table = typed(
        v=[None, [1, 2], [3, 4]], ids=[[5], [6, 7], [8, 9, 3]], path=[[[1, 2], [3, 4]]] * 3
    )
    np.testing.assert_array_equal(table.vectors("v"), [[np.nan] * 2, [1, 2], [3, 4]])
    assert table.vectors("ids").shape == (3, 0)
    assert table.text("path")[0] == "[[1, 2], [3, 4]]"


@pytest.mark.parametrize(
    "cell",
    [
        "[0.5, -2.0, 1e-05]",
        "[ 5.e-01 -2.e+00\n  1.e-05]",
        "[np.float32(0.5), np.float32(-2.0), np.float32(1e-05)]",
        "array([0.5, -2. , 1e-05], dtype=float32)",
        "tensor([[0.5, -2.0, 1e-05]], device='cuda:0')",
    ],
)
def test_vectors_written_as_text_even_if_most_are_missing(cell, as_file):
    frame = pd.DataFrame({"id": list("abcde"), "vector": ["", "NA", "[]", cell, cell]})
    table = read_table(as_file(frame.to_csv(index=False)))
    assert table.kind("vector") == "list"
    np.testing.assert_array_equal(
        table.vectors("vector"), [[np.nan] * 3] * 3 + [[0.5, -2, 1e-5]] * 2
    )


@pytest.mark.parametrize("cell", ["[0.1 0.2 ... 0.8 0.9]", "[0.1, 0.2, 0.3...", "[0.1, 0.2, …]"])
def test_vectors_that_were_cut_short_are_refused(cell, as_file):
    table = read_table(as_file(f'id,vector\na,"{cell}"\nb,"{cell}"\n'))
    assert table.kind("vector") == "list"
    with pytest.raises(InputError, match=r"cut short.*row 2"):
        table.vectors("vector")


def test_a_missing_vector_may_be_written_as_a_word():
    table = read_table(as_json({"v": ["NA", "", [1.5, 2], [3, 4]]}))
    np.testing.assert_array_equal(table.vectors("v")[1:3], [[np.nan] * 2, [1.5, 2]])


def test_ids_of_a_type_of_their_own_are_text():
    ids = pa.array([uuid.UUID(int=1).bytes], pa.binary(16)).cast(pa.uuid())
    assert read_table(as_parquet({"id": ids})).text("id") == [str(uuid.UUID(int=1))]


def test_a_text_that_starts_with_a_bracket_is_no_list(as_file):
    assert read_table(as_file("id,text\na,[1] says so\nb,[2] does not\n")).kind("text") == "text"


@pytest.mark.parametrize(("unset", "on"), [(False, True), ("0", "1"), ("0.0", "1.0")])
def test_an_object_of_flags_is_one_column_however_they_are_spelled(unset, on):
    frame = pd.DataFrame({"cats": [{"cat": on, "dog": unset}, {"cat": unset, "dog": on}]})
    assert read_table(frame).text("cats") == ["cat", "dog"]


@pytest.mark.parametrize("bins", [3, 12])
@pytest.mark.parametrize("form", ["frame", "parquet", "csv"])
def test_a_table_of_presence_is_read_as_its_ones_and_zeros(as_file, form, bins):
    present = np.random.default_rng(0).random((20, bins)) < 0.5
    present[:, 0] |= ~present.any(axis=1)
    frame = pd.DataFrame(present, [f"s{n}" for n in range(20)]).add_prefix("taxon_")
    frame = frame.assign(habitat=["wet", "dry"] * 10, is_test=np.arange(20) > 14)
    saved = {"parquet": frame.to_parquet(), "csv": frame.to_csv().replace("True", "TRUE")}
    dataset = read_dataset(frame if form == "frame" else as_file(saved[form], f"a.{form}"))
    assert np.array_equal(dataset.counts, present)
    assert (dataset.labels[1], dataset.ids[1], dataset.is_test.sum()) == ("dry", "s1", 5)


def test_flags_beside_texts_or_counts_are_no_bins():
    flags = {"urgent": [True, False] * 5, "spam": [True] * 3 + [False] * 7}
    assert read_dataset(pd.DataFrame({"word": list("abcdefghij"), **flags})).texts[1] == "b"
    counts = pd.DataFrame({"a": [3, 9, 4, 1, 5] * 2, "b": [2, 7, 1, 8, 2] * 2, **flags})
    assert read_dataset(counts).bin_names == ["a", "b"]
    assert read_dataset(counts, keep_columns=["spam"]).bin_names == ["a", "b", "spam"]


def test_lists_of_flags_are_numbers():
    present = np.random.default_rng(0).random((10, 8)) < 0.6
    dataset = read_dataset(pd.DataFrame({"fingerprint": list(present), "label": ["a", "b"] * 5}))
    plain = read_dataset(pd.DataFrame({"fingerprint": list(present * 1), "label": ["a", "b"] * 5}))
    assert (dataset.kind, dataset.bin_names) == (plain.kind, plain.bin_names)
    assert np.array_equal(dataset.counts, present)


def test_a_duration_is_a_time_and_no_bin(as_file):
    hours = np.array([60, 30, 36, 96, 33, 72])
    frame = pd.DataFrame({"time": pd.to_timedelta(hours, "h"), "x": hours + 1, "y": hours**2 + 2})
    assert read_points(frame, ["time", "y"]).values[:, 0].tolist() == (hours / 24).tolist()
    tracks = read_tracks(as_file(frame.to_parquet(), "a.parquet"), keep_strays=True)
    assert tracks.paths.points[:, 0].tolist() == sorted(hours + 1)
    dataset = read_dataset(frame, label_column="")
    assert (dataset.bin_names, dataset.columns["time"][0]) == (["x", "y"], "2 days 12:00:00")
