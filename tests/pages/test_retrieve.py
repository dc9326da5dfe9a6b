import json

import numpy as np
import pandas as pd
import pytest

import ledcore
from ledcore.files.sources import Upload
from pages.state.study import sample_study
from pages.state.workspace import open_in_retrieve


def component(page, name):
    (mounted,) = [c for c in page.get("bidi_component") if c.proto.component_name.endswith(name)]
    return json.loads(mounted.proto.json)["data"]


def texts(page):
    return " ".join(text.value for text in page.text)


def markdown(page):
    return " ".join(text.value for text in page.markdown)


@pytest.fixture
def page(run_page):
    return run_page("retrieve")


def test_it_opens_on_a_held_out_photo_with_the_librarys_hits(page, run_shown_code):
    model, hits = sample_study("photos").model, component(page, "hits")
    query = model.ids.index(hits["query"]["name"])
    assert model.held_out[[row for row, *_ in component(page, "thumbnails")["photos"]]].all()
    assert model.held_out[query]
    printed = run_shown_code(page).split("distance")[1:]
    for method, row, lines in zip(
        ["led", "l1", "euclidean"], hits["methods"], printed, strict=True
    ):
        expected = model.neighbors(query, 7, method)
        assert [hit["row"] for hit in row["hits"]] == expected["row"].tolist()
        assert query not in expected["row"].tolist()
        is_right = expected["label"] == model.labels[query]
        assert [hit["right"] for hit in row["hits"]] == is_right.tolist()
        on_screen = [float(hit["distance"].replace(",", "")) for hit in row["hits"]]
        from_code = [float(line.split()[-1]) for line in lines.splitlines()[1:8]]
        assert on_screen == pytest.approx(from_code, rel=0.006)
    assert all(np.shape(item["curves"]) == (3, 32) for item in hits["items"].values())


def test_an_item_from_another_page_is_the_query_of_its_own_model_only(page, monkeypatch):
    texts = sample_study("texts")
    usual = component(page, "hits")["query"]["name"]
    page.session_state["choices"] |= {"retrieve/tab": "batch"}
    with monkeypatch.context() as patch:
        patch.setattr("pages.data.overview.show_upload", lambda: open_in_retrieve(texts, 7))
        page.switch_page("pages/data/page.py").run()
    assert component(page, "hits")["query"]["name"] == texts.model.ids[7]
    page.switch_page("pages/retrieve/page.py").selectbox[0].set_value("photos").run()
    assert component(page, "hits")["query"]["name"] == usual


def test_a_typed_text_is_searched_or_refused_and_keeps_its_class_to_itself(
    page, show_study, toy_datasets
):
    show_study(page, ledcore.train(toy_datasets["texts"])).run()
    page.button_group[0].set_value("type").run()
    page.text_input[0].set_value("zzzz qqqq").run()
    assert "None of the words" in texts(page) and not page.get("bidi_component")
    page.text_input[0].set_value("wordi wordj wordk wordl").run()
    assert {hit["right"] for hit in component(page, "hits")["methods"][0]["hits"]} == {None}
    assert "Predicted label: **` 猫 `**" in markdown(page)
    page.selectbox[1].set_value("猫").run()
    assert component(page, "hits")["methods"][0]["hits"][0]["right"] is True
    page.text_input[0].set_value("worda wordb").run()
    assert not component(page, "hits")["methods"][0]["tally"]


def test_an_item_is_found_by_part_of_its_name(page):
    page.button_group[0].set_value("id").run()
    page.text_input[0].set_value("ALPACA").run()
    assert component(page, "hits")["query"]["name"] == "animals/alpaca.jpg"
    page.text_input[0].set_value("alpaca, " + sample_study("photos").model.ids[-1]).run()
    assert len(component(page, "hits")["feedback"]["examples"]) == 2
    page.text_input[0].set_value("fish").run()
    assert "ids contain “fish”" in texts(page)


def test_a_file_of_new_items_gets_the_librarys_labels(page, show_study, toy_datasets):
    model = ledcore.train(toy_datasets["texts"])
    show_study(page, model, toy_datasets["texts"]).run()
    page.session_state["choices"] |= {"retrieve/tab": "batch"}
    page.run()
    new = ["worda wordb wordc wordd", "wordi wordj wordk wordl", "nothing known here at all"]
    page.file_uploader[0].upload("new.csv", "\n".join(["text", *new]).encode()).run()
    shown = page.dataframe[0].value.set_index("Item")
    assert shown["Predicted"][new].tolist() == model.predict(new)["predicted"].tolist()
    assert shown["Predicted"][new[:2]].tolist() == ["NA", "猫"]
    assert shown.index[0] == new[2] and shown["Unlike anything seen"].iloc[0]


def test_vectors_are_searched_beside_their_cosine(page, show_study, toy_datasets):
    toy = toy_datasets["histograms"]
    dataset = ledcore.Dataset.from_vectors(toy.counts - 1, toy.labels)
    model = ledcore.train(dataset)
    hits = component(show_study(page, model, dataset).run(), "hits")
    assert [row["name"] for row in hits["methods"]] == ["LED", "Cosine on the vectors"]
    unit = dataset.vectors / np.linalg.norm(dataset.vectors, axis=1, keepdims=True)
    nearest = np.argsort(-unit @ unit[model.ids.index(hits["query"]["name"])])[1:6]
    assert [hit["row"] for hit in hits["methods"][1]["hits"]] == nearest.tolist()


def test_a_table_without_labels_has_no_marks(page, show_study):
    table = b"id,a,b,c\nw,5,1,0\nx,4,2,0\ny,0,1,5\nz,0,2,4\n"
    dataset = ledcore.read_dataset(Upload("table.csv", table))
    show_study(page, ledcore.train(dataset), dataset).run()
    rows = component(page, "hits")["methods"]
    assert [len(row["hits"]) for row in rows] == [3, 3, 3]
    assert not any(row["tally"] for row in rows)


def test_the_shown_code_reads_a_batch_as_the_page_does(
    page, show_study, toy_datasets, run_shown_code, tmp_path
):
    toy = toy_datasets["texts"]
    reply = [f"{text} thank you very much for writing to us" for text in toy.texts[::-1]]
    frame = pd.DataFrame({"question": toy.texts, "reply": reply, "label": toy.labels})[20:]
    frame.to_csv(tmp_path / "old.csv", index=False)
    frame[["question", "reply"]][::4].to_csv(tmp_path / "new.csv", index=False)
    dataset = ledcore.read_dataset(tmp_path / "old.csv", text_column="question")
    show_study(page, ledcore.train(dataset), dataset).run()
    page.session_state["choices"] |= {"retrieve/tab": "batch"}
    page.run().file_uploader[0].upload("new.csv", (tmp_path / "new.csv").read_bytes()).run()
    on_screen = page.dataframe[0].value.sort_index()["Predicted"].tolist()
    printed = run_shown_code(page).splitlines()[1 : 1 + len(on_screen)]
    assert [line.split()[1] for line in printed] == on_screen
