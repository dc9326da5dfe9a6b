import pytest

import ledcore
from ledcore import sample_path
from ledcore.files.sources import Upload
from pages.state.parsed import kept_dataset

AMBIGUOUS = b"Survey\n\nlabel;a;b;age\nx;1,234;2;30\ny;3;4;50\ny;0;0;0\n"
KEY = "dataset/reading"
COUNTS = sample_path("counts/table.tsv").read_bytes()
ABOUT = sample_path("counts/metadata.tsv").read_bytes()


@pytest.fixture
def page(run_page):
    return run_page("data")


@pytest.fixture
def kept(page, workspace_of):
    """The dataset that the other pages would get for the newest upload."""
    work = workspace_of(page)
    return lambda: kept_dataset(work.entries("dataset")[0])


def upload(page, name, data, box="data/file"):
    uploader = next(each for each in page.file_uploader if each.key.startswith(box))
    uploader.set_value((name, data, "application/octet-stream")).run()
    assert not page.exception


def press(page, label):
    next(button for button in page.button if button.label == label).click().run()
    assert not page.exception


def texts(page):
    return " ".join(each.value for each in [*page.subheader, *page.text])


def test_a_question_shows_both_readings_and_its_answer_can_be_undone(page, kept):
    assert "The sample" in texts(page)
    upload(page, "a.csv", AMBIGUOUS)
    assert "“1,234” in row 4" in texts(page) and "--decimal" not in texts(page)
    assert [table.value["a "][0] for table in page.dataframe] == [1234, 1.234]
    assert kept() is None and "The sample" not in texts(page)

    page.button(key=f"{KEY}/answer/1").click().run()
    page.selectbox(key=f"{KEY}/label_column").set_value("age").run()
    assert (kept().labels.tolist(), kept().counts.tolist()) == (["30", "50"], [[1.234, 2], [3, 4]])
    assert kept().origin.options == {"decimal": ",", "label_column": "age"}
    assert "row 6" in page.dataframe[-1].value["Where"].tolist()

    press(page, "Guess again")
    assert kept() is None
    press(page, "Undo")
    assert kept().labels.tolist() == ["30", "50"]


@pytest.mark.parametrize("name", ["photos.zip", "texts.zip", "histograms.svm", "histograms.xlsx"])
def test_each_kind_of_upload_has_a_preview_and_a_summary(name, page, kept):
    upload(page, name, sample_path(f"formats/{name}").read_bytes())
    assert f"{len(kept())} {kept().kind}" in texts(page) and "in 3 classes" in texts(page)
    assert set(page.dataframe[0].value["label"]) == set(kept().labels)


def test_each_note_undoes_what_it_tells(page, kept):
    labels = ["Cat", "cat", "cat", "NA", "dog", "dog"] * 4
    rows = [
        f"{label},s{n // 2},{2001 + n % 3},{n % 5},1{n % 7},3{n % 4}"
        for n, label in enumerate(labels)
    ]
    upload(page, "a.csv", "\n".join(["label,subject,year,a,b,c", *rows]).encode())
    assert (set(kept().labels), kept().bin_names) == ({"cat", "dog", ""}, list("abc"))
    assert "from 12 groups" in texts(page)
    for label in ("Keep them apart", "Keep as a class", "Use as a bin", "These are no groups"):
        press(page, label)
    assert (kept().labels.tolist(), kept().bin_names[0], kept().groups) == (labels, "year", None)


def test_a_second_file_keeps_her_corrections_and_takes_its_own_away(page, kept):
    upload(
        page,
        "a.csv",
        b"name,note,a,b\n" + b"".join(b"s%d,x%d,1,%d\n" % (n, n, n) for n in range(6)),
    )
    page.selectbox(key=f"{KEY}/id_column").set_value("note").run()
    page.selectbox(key=f"{KEY}/id_column").set_value("name").run()
    page.selectbox(key=f"{KEY}/label_column").set_value("note").run()
    page.selectbox(key=f"{KEY}/label_column").set_value("").run()
    about = "name,state,home\n" + "".join(f"s{n},{'ab'[n // 3]},h{n // 2}\n" for n in range(6))
    upload(page, "about.csv", about.encode(), f"{KEY}/metadata")
    assert kept().labels.tolist() == list("aaabbb")
    page.selectbox(key=f"{KEY}/group_column").set_value("home").run()
    press(page, "Remove")
    assert kept().origin.options == {"id_column": "name"}
    press(page, "Undo")
    assert kept().schema.group_column == "home"


def test_a_second_tab_adds_to_the_corrections_of_the_first(page, kept, run_page):
    upload(page, "a.csv", b"label,kind,text,note\nx,p,one,u\ny,q,two,v\n")
    other = run_page("data", visitor=page.session_state["visitor"])
    page.selectbox(key=f"{KEY}/label_column").set_value("kind").run()
    other.selectbox(key=f"{KEY}/text_column").set_value("note").run()
    assert (kept().labels.tolist(), kept().texts) == (["p", "q"], ["u", "v"])


@pytest.mark.parametrize("visits_train_first", [False, True])
def test_labels_from_a_second_file_are_learned_as_by_the_command(
    visits_train_first, page, workspace_of
):
    upload(page, "table.tsv", COUNTS)
    if visits_train_first:
        page.switch_page("pages/train/page.py").run()
        page.switch_page("pages/data/page.py").run()
    upload(page, "metadata.tsv", ABOUT, f"{KEY}/metadata")
    page.selectbox(key=f"{KEY}/label_column").set_value("diet").run()
    page.switch_page("pages/train/page.py").run()
    press(page, "Train")
    work = workspace_of(page)
    model = work.study(work.entries("model")[0].id).model
    files = {"metadata": Upload("metadata.tsv", ABOUT), "label_column": "diet"}
    expected = ledcore.train(ledcore.read_dataset(Upload("table.tsv", COUNTS), **files))
    assert model.schema.group_column == "mouse"
    assert model.report.table().equals(expected.report.table())
    assert model.neighbors(0).equals(expected.neighbors(0))
