import gzip
import io
import json
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook
from PIL import Image
from scipy import sparse

from ledcore import Dataset, InputError, read_dataset
from ledcore.dataset import subset
from ledcore.files.sources import Upload
from ledcore.files.writing.write_back import write_back

FAULTS = Path(__file__).parent / "faults"
IDS, LABELS = [f"s{n}" for n in range(8)], [1, 1, 1, 1, 2, 2, 2, 2]
COUNTS = np.arange(24).reshape(8, 3) % 7 + 1
TABLE = pd.DataFrame(COUNTS, columns=["ant", "bee", "fly"]).assign(id=IDS, label=LABELS)
TEXTS = [f"the text of item number {n} is this" for n in range(8)]


def corrected_file(dataset, labels, removed):
    return write_back(dataset, labels=labels, removed=removed)


def extended_file(dataset, added, suffix=""):
    return write_back(dataset, added=added, suffix=suffix, ending="predicted")


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def sparse_arrays(file):
    arrays = np.load(io.BytesIO(saved(lambda f: sparse.save_npz(f, sparse.coo_array(COUNTS)))))
    np.savez(file, **arrays, y=LABELS)


def bare_csr_arrays(file):
    matrix = sparse.csr_array(COUNTS)
    parts = {key: getattr(matrix, key) for key in ("data", "indices", "indptr", "shape")}
    np.savez(file, **parts, y=LABELS)


def lines(make):
    return "".join(f"{make(row)}\n" for row in range(8)).encode()


FILES = {
    "plain.csv": lambda: TABLE.to_csv(index=False).encode(),
    "packed.tsv.gz": lambda: gzip.compress(TABLE.to_csv(index=False, sep="\t").encode("utf-16")),
    "wrapped.zip": lambda: zipped({"in/table.csv": TABLE.to_csv(index=False), "README": "Hello"}),
    "book.xlsx": lambda: saved(
        lambda file: TABLE.to_excel(file, index=False, startrow=2, startcol=1)
    ),
    "typed.parquet": lambda: saved(TABLE.to_parquet),
    "list.json": lambda: TABLE.to_json(orient="records").encode(),
    "split.json": lambda: TABLE.to_json(orient="split").encode(),
    "columns.json": lambda: TABLE.to_json().encode(),
    "lists.json": lambda: json.dumps(TABLE.to_dict("list")).encode(),
    "r.tsv": lambda: TABLE.set_index("id").to_csv(sep="\t").removeprefix("id\t").encode(),
    "aligned.txt": lambda: TABLE.to_string(index=False).encode(),
    "nested.jsonl": lambda: lines(
        lambda r: json.dumps({"text": TEXTS[r], "label": LABELS[r], "by": {"a": 1}})
    ),
    "columns.csv": lambda: (
        TABLE.set_index("id")[["label", "ant", "bee", "fly"]].T.to_csv().encode()
    ),
    "long.csv": lambda: (
        TABLE.melt(["id", "label"], None, "species", "count").to_csv(index=False).encode()
    ),
    "fasttext.txt": lambda: lines(lambda row: f"__label__{LABELS[row]} {TEXTS[row]}"),
    "rows.svm": lambda: b"# a note\n" + lines(lambda r: f"{LABELS[r]} 1:{r + 1} 2:3 # s{r}"),
    "dense.npz": lambda: saved(lambda file: np.savez(file, X=COUNTS, y=LABELS, ids=IDS)),
    "sparse.npz": lambda: saved(sparse_arrays),
    "bare-csr.npz": lambda: saved(bare_csr_arrays),
    "spaced.csv": lambda: (
        b"id, text, label\n" + lines(lambda r: f's{r}, "so, {TEXTS[r]}", {LABELS[r]}')
    ),
    "folders.zip": lambda: zipped({f"all/{LABELS[r]}/{r % 4}.txt": TEXTS[r] for r in range(8)}),
}


def contents(dataset):
    items = dataset.texts or sparse.csr_array(dataset.counts).toarray().tolist()
    return sorted(zip(dataset.labels, items, strict=True))


@pytest.mark.parametrize("name", [*FILES, "frame", "no file"])
def test_the_corrected_file_reads_as_the_corrected_dataset(name):
    if name == "no file":
        dataset = Dataset.from_counts(COUNTS, LABELS, bin_names=["ant", "bee", "fly"])
    else:
        dataset = read_dataset(TABLE if name == "frame" else Upload(name, FILES[name]()))
    file = corrected_file(dataset, {1: "2", 4: "1"}, {0, 6})
    keys = dataset.keys
    expected = dataset.corrected({keys[1]: "2", keys[4]: "1"}, [keys[0], keys[6]])
    assert contents(read_dataset(file)) == contents(expected)
    suffix = {"packed.tsv.gz": "tsv", "wrapped.zip": "csv"}.get(name, name.partition(".")[2])
    assert file.name.endswith(f"-corrected.{suffix or 'csv'}")


@pytest.mark.parametrize("name", [*FILES, "frame"])
def test_a_new_class_and_a_selection_read_back(name):
    dataset = read_dataset(TABLE if name == "frame" else Upload(name, FILES[name]()))
    chosen = read_dataset(write_back(dataset, only=[1, 2, 3, 5, 6, 7]))
    assert contents(chosen) == contents(subset(dataset, np.array([1, 2, 3, 5, 6, 7])))

    file, expected = write_back(dataset, labels={0: "new", 1: "new"}), dataset.labels.copy()
    expected[:2] = "new"
    if name.endswith((".svm", "fasttext.txt", ".npz")):  # these get a table of labels
        labels = pd.read_csv(io.BytesIO(file.data), dtype=str)["label"]
    else:
        column = "label (new)" if file.notes else None
        labels = read_dataset(file, label_column=column).labels
    assert sorted(labels) == sorted(expected)


@pytest.mark.parametrize("name", [name for name in FILES if name[-3:] not in ("npz", "zip", ".gz")])
def test_no_change_changes_nothing(name):
    data = write_back(read_dataset(file := Upload(name, FILES[name]()))).data
    if name.endswith((".parquet", ".xlsx")):
        read = (
            pd.read_parquet
            if name.endswith("parquet")
            else partial(pd.read_excel, engine="openpyxl")
        )
        assert read(io.BytesIO(data)).equals(read(io.BytesIO(file.data)))
    else:
        assert data == file.data


def test_quotes_line_ends_and_stray_bytes_stay():
    head = b'\xef\xbb\xbf"id","text","label"\r\n"a","one, two\nthree \xff four five","x"\n'
    rest = b'"b","six ""seven"" eight nine",%s\r\n"c",ten eleven twelve thirteen,"y"'
    dataset = read_dataset(Upload("t.csv", head + rest % b"x"), encoding="utf-8")
    assert write_back(dataset, labels={1: "y"}).data == head + rest % b'"y"'
    assert write_back(dataset, labels={1: "=a,b"}).data == head + rest % b'"\'=a,b"'


def test_one_column_gains_columns_after_commas_and_long_cells_are_never_cut():
    texts = ["a dog barks, and runs away", "long " * 8000, "a bus stops at the corner"]
    data = pd.DataFrame({"text": texts}).to_csv(index=False).encode()
    dataset, added = read_dataset(Upload("t.csv", data)), pd.DataFrame({"topic": list("abc")})
    table = pd.read_csv(io.BytesIO(write_back(dataset, added=added).data))
    assert table.to_dict("list") == {"text": texts, "topic": list("abc")}
    with pytest.raises(InputError, match="Save it as CSV"):
        write_back(dataset, added=added, suffix=".xlsx")
    with pytest.raises(InputError, match=r"as \.parquet.*\.csv"):
        write_back(dataset, added=added, suffix=".parquet")


def test_json_keeps_its_text_around_the_changed_fields():
    text = (FAULTS / "wrapped.json").read_text().replace('"n": 5', '"n":5.10')
    dataset = read_dataset(
        Upload("w.json", text.encode()), label_column="label", text_column="text"
    )
    file = write_back(dataset, labels={0: "car"}, added=pd.DataFrame({"ok": [0.5]}, index=[1]))
    expected = text.replace("=1+1", "car", 1).split('"z": null')
    expected[2] = ', "ok (new)": 0.5' + expected[2]
    assert file.data.decode() == '"z": null'.join(expected)
    document = json.loads(write_back(dataset, removed=[0, 2]).data)
    assert document == json.loads(text) | {"data": json.loads(text)["data"][1:2]}


def test_parquet_keeps_its_schema():
    frame = pd.DataFrame(
        {"text": TEXTS, "about": [{"label": "xy"[n > 3], "n": n} for n in range(8)]}
    )
    frame["kind"] = pd.Categorical(list("bbbbaaaa"), ["b", "a"], ordered=True)
    file = Upload("t.parquet", saved(frame.to_parquet))
    for column, label in [("about.label", "y"), ("kind", "a")]:
        written = write_back(read_dataset(file, label_column=column), labels={0: label})
        back = pd.read_parquet(io.BytesIO(written.data))
        assert back.dtypes.equals(frame.dtypes) and back[1:].equals(frame[1:])
        assert read_dataset(written, label_column=column).labels[0] == label


def test_a_label_that_its_row_rejected_reads_back_once_it_is_given():
    file = Path(__file__).parents[1] / "files/faults/reading/rejected_answers.jsonl"
    read = partial(read_dataset, review_column="answer")
    dataset = read(file)
    row, label = dataset.labels.tolist().index(""), max(dataset.labels)
    expected = dataset.corrected({dataset.keys[row]: label}).labels
    assert read(write_back(dataset, labels={row: label})).labels.tolist() == [*expected]


def cells_of(data):
    return {
        (sheet.title, sheet.sheet_state, cell.coordinate): (
            cell.value,
            cell.data_type,
            cell.number_format,
        )
        for sheet in load_workbook(io.BytesIO(data))
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    }


def test_a_workbook_differs_only_in_the_cells_decided_or_added():
    original = (FAULTS / "book.xlsx").read_bytes()
    dataset = read_dataset(Upload("book.xlsx", original), label_column="label", text_column="text")
    added = pd.DataFrame({"topic": ["=2+2"], "sure": True})
    file = write_back(dataset, labels={1: "=1+1"}, removed=[3], added=added)
    kept = {k: v for k, v in cells_of(original).items() if k[0] != "data" or k[2][1:] != "5"}
    texts = {"C3": "=1+1", "M1": "topic", "N1": "sure", "M2": "=2+2"}
    changed = {at: (text, "s", "General") for at, text in texts.items()}
    changed["N2"] = (True, "b", "General")
    assert cells_of(file.data) == kept | {("data", "visible", at): v for at, v in changed.items()}
    assert "emptied" in file.notes[0] and len(read_dataset(file)) == len(dataset) - 1
    before, after = unzipped(original), unzipped(file.data)
    assert {name for name in before if before[name] != after[name]} <= {
        "xl/worksheets/sheet1.xml",
        "xl/workbook.xml",
    }

    first = pd.read_csv(
        io.BytesIO(write_back(dataset, suffix=".csv").data), dtype=str, na_filter=False
    ).iloc[0]
    assert tuple(first[["label", "err", "zip"]]) == ("'=1+1", "#N/A", "7")
    assert load_workbook(io.BytesIO(write_back(dataset, only=[1]).data)).sheetnames == ["data"]


def test_a_merged_label_and_a_filled_down_formula_outlast_their_first_row():
    book = Workbook()
    for row in [
        ["text", "label", "n"],
        *([text, "xy"[n > 3], "=1"] for n, text in enumerate(TEXTS)),
    ]:
        book.active.append(row)
    book.active.merge_cells("B2:B5")
    parts = unzipped(saved(book.save))
    xml = parts["xl/worksheets/sheet1.xml"]
    xml = xml.replace(b"<f>1</f>", b'<f t="shared" ref="C2:C9" si="0">LEN(A2)</f>', 1)
    parts["xl/worksheets/sheet1.xml"] = xml.replace(b"<f>1</f>", b'<f t="shared" si="0"/>')
    file = write_back(read_dataset(Upload("b.xlsx", zipped(parts))), labels={2: "y"}, removed=[0])
    rows = list(load_workbook(io.BytesIO(file.data)).active.values)[2:]
    assert [row[1:] for row in rows] == [(x, f"=LEN(A{n})") for n, x in enumerate("xyxyyyy", 3)]


def test_a_table_keeps_its_title_skipped_rows_spelling_and_encoding():
    rows = [
        "Tickets of the café",
        "",
        "id;label;text;paid",
        "007;tea;=a pot of green tea please;1,50",
        "008;tea;;2,00",
        '009;tea;"rum; and ""more"" rum for the table";3,10',
        "010;rum;a glass of dark rum please;4,00",
        "010;rum;a glass of dark rum please;4,00",
    ]
    dataset = read_dataset(Upload("t.csv", "\r\n".join([*rows, ""]).encode("cp1252")))
    rows[5] = rows[5].replace("tea", "rum")
    assert corrected_file(dataset, {1: "rum"}, {3}).data == "\r\n".join([*rows[:-1], ""]).encode(
        "cp1252"
    )

    added = pd.DataFrame({"label": ["=x", "b", "c", "d"], "confidence": 0.5})
    extended = extended_file(dataset, added).data.decode("cp1252").split("\r\n")
    assert extended[2:5] == [
        rows[2] + ";label (new);confidence",
        rows[3] + ";'=x;0,5",
        rows[4] + ";;",
    ]
    assert extended_file(dataset, added, ".xlsx").name == "t-predicted.xlsx"


def test_a_workbook_keeps_its_other_sheets_and_its_numbers():
    book = Workbook()
    for row in [list(TABLE), *TABLE.to_numpy().tolist()]:
        book.active.append(row)
    book.create_sheet("Notes").append(["kept", 1.5])
    file = corrected_file(read_dataset(Upload("b.xlsx", saved(book.save))), {0: "2"}, ())
    data, notes = load_workbook(io.BytesIO(file.data)).worksheets
    assert list(data.values)[1] == (*COUNTS[0], "s0", 2) and list(notes.values) == [("kept", 1.5)]


def test_labels_from_metadata_are_corrected_there():
    data = Upload("counts.csv", TABLE.drop(columns="label").to_csv(index=False).encode())
    about = Upload(
        "about.tsv", TABLE[["id", "label"]][:0:-1].to_csv(index=False, sep="\t").encode()
    )
    dataset = read_dataset(data, metadata=about)
    file = corrected_file(dataset, {0: "2", 7: "1"}, ())  # the first item had no row
    assert file.name == "about-corrected.tsv"
    assert "".join(read_dataset(data, metadata=file).labels) == "21112221"
    files = unzipped(corrected_file(dataset, {7: "1"}, {1}).data)
    data, about = (Upload(name, files[name]) for name in ["counts.csv", "about.tsv"])
    assert read_dataset(data, metadata=about).labels.tolist() == ["", *"112221"]


def test_photos_move_whole_between_folders_or_stay_beside_their_table():
    photo = saved(lambda file: Image.new("RGB", (900, 600), "red").save(file, "PNG"))
    paths = ["train/bus/1.png", "train/train/1.png", "test/bus/2.png", "test/train/3.png"]
    files = dict.fromkeys(paths, photo) | {"train/bus/broken.png": b"?"}
    dataset = read_dataset(Upload("p.zip", zipped(files)))
    row = dataset.ids.index
    file = corrected_file(dataset, {row(paths[1]): "bus", row(paths[2]): "train"}, {row(paths[3])})
    moved = ["train/bus/1.png", "train/bus/1 (2).png", "test/train/2.png"]
    assert unzipped(file.data) == dict.fromkeys(moved, photo) | {"train/bus/broken.png": b"?"}

    files = {"set/a.png": photo, "set/b.png": photo, "set/c.png": photo}
    table = {"set/labels.csv": b"file,label\na.png,x\nb.png,y\nc.png,y\n"}
    dataset = read_dataset(Upload("p.zip", zipped(files | table)))
    del files["set/c.png"]
    table = {"set/labels.csv": b"file,label\na.png,y\nb.png,y\n"}
    assert unzipped(corrected_file(dataset, {0: "y"}, {2}).data) == files | table


@pytest.mark.parametrize("name", ["typed.parquet", "nested.jsonl", "book.xlsx", "folders.zip"])
def test_added_columns_keep_the_format_unless_another_is_asked_for(name):
    dataset = read_dataset(Upload(name, FILES[name]()))
    added = pd.DataFrame({"predicted": list("abcdefgh"), "unfamiliar": False})
    for suffix in ["", ".csv"]:
        file = extended_file(dataset, added, suffix)
        assert file.name.endswith(suffix or name[name.index(".") :].replace("zip", "csv"))
        assert "".join(read_dataset(file, label_column="predicted").labels) == "abcdefgh"


@pytest.mark.parametrize("name", ["counts.ods", "counts.xls"])
def test_a_workbook_that_cannot_be_patched_gives_its_values_only_on_request(name):
    dataset = read_dataset(Path(__file__).parents[1] / "files/faults/tables" / name)
    with pytest.raises(InputError, match=r"Save it as \.xlsx"):
        write_back(dataset, removed=[0])
    values = read_dataset(write_back(dataset, removed=[0], suffix=".xlsx"))
    assert values.labels.tolist() == dataset.labels[1:].tolist()


def test_a_removed_rows_text_leaves_a_workbook_that_shares_its_strings_as_excel_does():
    texts = ["my secret number", "a small dog", "a red bus", "a fast car"]
    frame = pd.DataFrame({"label": ["pet", "pet", "car", "car"], "text": texts})
    frame.to_excel(file := io.BytesIO(), index=False, engine="xlsxwriter")
    dataset = read_dataset(Upload("book.xlsx", file.getvalue()))
    written = write_back(dataset, removed=[0], labels={1: "car", 2: "bus"})
    for data, is_there in [(file.getvalue(), True), (written.data, False)]:
        strings = zipfile.ZipFile(io.BytesIO(data)).read("xl/sharedStrings.xml")
        assert (b"secret" in strings) == is_there
    after = pd.read_excel(io.BytesIO(written.data), engine="openpyxl")
    assert after.to_dict("list") == {"label": ["car", "bus", "car"], "text": texts[1:]}


@pytest.mark.parametrize("orient", ["split", "columns"])
def test_a_nested_label_is_changed_where_it_lies_in_any_shape_of_json(orient):
    def file(labels):
        frame = pd.DataFrame({"text": TEXTS, "about": [{"label": x, "n": 1} for x in labels]})
        return Upload("t.json", frame.to_json(orient=orient).encode())

    assert write_back(read_dataset(file("xxxxyyyy")), labels={0: "y"}).data == file("yxxxyyyy").data


def test_a_bare_text_among_objects_leaves_their_nesting_alone():
    records = [{"text": text, "by": {"name": "ann"}} for text in TEXTS[:7]]
    dataset = read_dataset(Upload("t.json", json.dumps([*records, TEXTS[7]]).encode()))
    file = write_back(dataset, added=pd.DataFrame({"topic": ["a"] * 8}))
    assert json.loads(file.data) == [row | {"topic": "a"} for row in [*records, {"text": TEXTS[7]}]]


def test_the_file_that_was_read_from_a_zip_is_the_one_written_back():
    archive = zipped({"rows.svm": FILES["rows.svm"](), "paper.pdf": "words\n" * 500})
    file = write_back(read_dataset(Upload("all.zip", archive)), removed=[0])
    assert file.name == "rows-corrected.svm" and len(read_dataset(file)) == 7


@pytest.mark.parametrize("form", ["array", "table", "ids last"])
def test_each_text_keeps_its_own_vector_when_items_are_removed(form):
    texts = Upload("t.csv", TABLE[["id", "label"]].assign(text=TEXTS).to_csv(index=False).encode())
    values = np.random.default_rng(0).normal(size=(8, 4)).round(3)
    table = pd.DataFrame(values).add_prefix("emb_")
    table = table.assign(id=IDS)[::-1] if form == "ids last" else table
    vectors = Upload("v.csv", table.to_csv(index=False).encode())
    vectors = Upload("v.npy", saved(partial(np.save, arr=values))) if form == "array" else vectors
    files = unzipped(write_back(read_dataset(texts, vectors=vectors), removed=[0]).data)
    back = read_dataset(
        Upload("t.csv", files["t.csv"]), vectors=Upload(vectors.name, files[vectors.name])
    )
    np.testing.assert_allclose(back.vectors, values[1:], rtol=1e-6)


def test_a_chosen_decimal_mark_and_date_order_stay_with_the_dataset():
    rows = lines(lambda row: f"{TEXTS[row]};{LABELS[row]}")
    file = Upload("t.csv", b"text;label\n" + rows)
    dataset = read_dataset(file, decimal=",", date_order="day-first")
    assert dataset.origin.layout["date_order"] == "day-first"
    assert b";0,5\n" in write_back(dataset, added=pd.DataFrame({"confidence": [0.5]})).data


def test_an_array_that_was_never_read_is_refused_if_it_is_pickled():
    data = saved(lambda file: np.savez(file, X=COUNTS, y=LABELS, about=np.array([{}], object)))
    with pytest.raises(InputError, match="pickled"):
        write_back(read_dataset(Upload("a.npz", data)), removed=[0])
