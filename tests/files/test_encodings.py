import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

from ledcore import read_dataset, read_tracks
from ledcore.files.sources import Upload, decode
from ledcore.files.tables import grid
from ledcore.files.tables.reading import read_table, stream_table

FAULTS = Path(__file__).parent / "faults/tables"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("word", ["café", "Straße", "niño", "m²", "it’s", "€12", "São Paulo"])
def test_a_short_western_file(word, encoding):
    text = f"x;{word}\n1;2\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("name", ["café", "Straße", "25 °C", "µg", "Zoë", "Málaga"])
def test_a_western_name_above_many_numbers(name):
    text = f"id,{name},b\n" + "".join(f"{n},{n * 1.5},{n % 7}\n" for n in range(200))
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_the_first_accent_may_come_late(encoding):
    text = "a,plain words\n" * 30_000 + "b,Müller\n"
    assert decode(text.encode(encoding)) == text


def test_a_stream_that_starts_as_ascii_goes_on_as_utf8(as_file, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK", 256)
    chunks = list(stream_table(as_file("name,x\n" + "plain,1\n" * 100 + "café,2\n")))
    assert chunks[-1].text("name")[-1] == "café"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_example_of_a_guess_ends_with_its_line(as_file, line_end):
    file = as_file(line_end.join(["x,café", "1,2", "3,4"]).encode("cp1252"))
    assert "as in “café”." in read_table(file).notes[-1]


def test_a_long_table_joins_forms_of_an_accent_but_not_other_characters(as_file):
    rows = ["sample,feature,count"]
    for s in range(8):
        bins = ["x2", "x²", "caf\xe9" if s < 4 else "cafe\u0301", *"abcdefghijklmnopqrstu"]
        rows += [f"s{s},{name},{1 + (7 * s + 3 * at) % 11}" for at, name in enumerate(bins)]
    assert read_dataset(as_file("\n".join(rows))).bin_names[:4] == ["x2", "x²", "café", "a"]


def test_a_doubtful_guess_is_shown_and_can_be_overruled():
    file = FAULTS / "one-cut-character.csv"  # UTF-8, but for one byte
    assert "choose the encoding" in read_table(file).notes[-1]
    table = read_table(file, encoding="utf-8")
    assert table.text("text")[0] == "L’équipe a gagné le “match” à Paris 0"
    assert "in row 102 are damaged" in table.notes[-1]


@pytest.mark.parametrize("encoding", [None, "cp932"])
def test_the_names_in_a_zip_are_guessed_with_a_note_or_given_their_encoding(encoding):
    dataset = read_dataset(FAULTS / "shift-jis-names.zip", encoding=encoding)
    assert set(dataset.labels) == {"ソファ", "ソーラー", "テーブル"}
    assert ("names as CP932, as in “ソファ" in " ".join(dataset.notes)) == (not encoding)


def test_the_encoding_of_the_texts_leaves_utf8_names_alone(as_zip):
    files = {f"{name}/1.txt": "crème".encode("cp1252") for name in ("cafQQ", "thQQ")}
    data = as_zip(files, method=zipfile.ZIP_STORED).data.replace(b"QQ/", "é/".encode())
    dataset = read_dataset(Upload("a.zip", data), encoding="cp1252")
    assert (dataset.labels.tolist(), dataset.texts) == (["café", "thé"], ["crème"] * 2)


@pytest.mark.parametrize("saved_as", ["cp874", "utf-8"])
def test_a_chosen_code_page_serves_a_second_table_that_is_not_unicode(as_file, saved_as):
    counts = as_file("id,a,b\ns1,1,2\ns2,2,1\n")
    about = as_file("id,label\ns1,แมว\ns2,หมา\n".encode(saved_as), "about.csv")
    dataset = read_dataset(counts, metadata=about, encoding="cp874")
    assert dataset.labels.tolist() == ["แมว", "หมา"]


def test_every_reader_names_a_code_page_that_it_guessed(as_file, monkeypatch):
    def western(text, name="data.csv"):
        return as_file(text.encode("cp1252"), name)

    np.savez(arrays := io.BytesIO(), X=np.eye(2), y=["café".encode("cp1252"), b"tea"])
    counts, names = as_file("label,a,b\nx,1,2\ny,2,1\n"), western("id,name\na,café\nb,thé\n")
    route = '<gpx><rte><name>café</name><rtept lat="1" lon="2"/></rte></gpx>'
    results = [
        read_dataset(western("café 1:1 2:3\nthé 1:2 2:1\n", "a.svm")),
        read_dataset(as_file(arrays.getvalue(), "a.npz")),
        read_dataset(counts, bin_names=names),
        read_tracks(western(route, "a.gpx")),
    ]
    monkeypatch.setattr(grid, "BLOCK", 256)
    results.append(next(stream_table(western("name,x\n" + "café,1\n" * 100))))
    for result in results:
        assert "choose the encoding" in " ".join(result.notes)


def test_a_stream_reports_a_late_byte_that_does_not_fit(as_file, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK", 256)
    chunks = list(stream_table(as_file(b"name,x\n" + b"plain,1\n" * 100 + b"caf\xe9,2\n")))
    assert "in row 102 are damaged" in chunks[-1].notes[-1]
