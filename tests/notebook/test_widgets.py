import json

import numpy as np
import pandas as pd
import pytest

import ledcore
import ledlab


def drawn(canvas):
    return json.loads(canvas.shown["data"])


def send(canvas, type, **fields):
    number = getattr(canvas, "sent", 0) + 1
    canvas.sent = number
    event = {"number": number, "revision": canvas.shown["revision"], "type": type}
    canvas.receive([event | {"fields": fields}])


@pytest.fixture(scope="module")
def model(toy_datasets):
    return ledcore.train(toy_datasets["texts"])


def test_a_selection_on_the_map_is_read_back_with_its_topics(model):
    topics = model.topics(3)
    items = ledlab.show(topics)
    send(items.children[0], "Selected", rows=[4, 50])
    assert items.selected["id"].tolist() == ["item4", "item50"]
    assert items.selected["topic"].tolist() == topics.names[[4, 50]].tolist()
    assert drawn(items.children[0])["selected"] == [4, 50]


def test_marks_are_read_back_and_give_the_librarys_ranking(model):
    search = ledlab.show(model, id="item3")
    cards = search.children[0]
    first, second, *_ = (hit["row"] for hit in drawn(cards)["methods"][0]["hits"])
    assert [first, second] == model.neighbors(id="item3", k=2)["row"].tolist()
    send(cards, "Marked", row=first, wanted=False)
    send(cards, "Marked", row=second, wanted=True)
    assert (search.like, search.unlike) == ([second], [first])
    expected = model.neighbors(id="item3", like=[second], unlike=[first])
    assert [hit["row"] for hit in drawn(cards)["methods"][0]["hits"]] == expected["row"].tolist()


def test_a_clicked_word_joins_the_table(model):
    words = ledlab.show(model, words="worda", k=2)
    table, graph = words.children
    ((_, cells),) = drawn(table)["rows"]
    assert [cell["name"] for cell in cells] == model.words("worda", 2)["from"].tolist()
    send(graph, "Look", target=cells[0]["bin"])
    assert words.words == [cells[0]["name"], "worda"]
    assert drawn(graph)["centre"]["name"] == cells[0]["name"]


def test_a_typed_line_is_measured_on_the_clouds_points():
    points = pd.DataFrame({"size": [0, 4, 1, 5], "price": [0, 1, 3, 4]})
    cloud = ledcore.PointCloud(points, [1, 2, 3, 4])
    lines = ledlab.show(cloud)
    send(lines.children[0], "Typed", index=1, text="y = 2x + 1")
    a, b = lines.hyperplanes
    assert -b[[0, 2]] / b[1] == pytest.approx([2, 1])
    assert lines.distances[0, 1] == pytest.approx(cloud.distance(a, b, "upward"))
    assert drawn(lines.children[0])["labels"] == ["size", "price"]


def test_fitted_models_are_compared_in_the_pair_that_is_chosen():
    x = np.arange(40.0)
    found = ledcore.compare_models({"a": x, "b": x + 2, "c": x + 5}, x[:, None], x)
    models = ledlab.show(found)
    first, second = models.children[0].children
    first.value, second.value = "b", "c"
    assert models.pair == ("b", "c")
    assert "3.000 apart" in models.children[1].value


def test_classifiers_have_boundaries_unless_one_is_only_its_predictions():
    X = np.random.default_rng(0).normal(size=(40, 2))
    y = X[:, 0] > X[:, 1] / 3
    for second, up in [("tree", "1"), (y.astype(float), "chance of True")]:
        found = ledcore.compare_models({"line": "logistic", "other": second}, X, y)
        figure = ledlab.show(found).children[2].children[0]
        assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("0", up)
        assert [trace.name for trace in figure.data[-2:]] == ["line", "other"]


@pytest.mark.parametrize(
    ("thing", "options", "words"),
    [
        ("points.csv", {}, "show takes"),
        ([1, 2, 3], {}, "two columns"),
        ([[1, 2], [3]], {}, "."),
        (np.zeros((2, 2, 2)), {}, "."),
        ([[1, 2], [3, 4]], {"words": True}, "trained model"),
        (None, {"words": ["nonsense"]}, "no word"),
        (None, {"id": "nobody"}, "nobody"),
        (None, {"query": "worda", "k": 0}, "whole number"),
    ],
)
def test_a_wrong_argument_is_told_what_is_accepted(model, thing, options, words):
    with pytest.raises(ledcore.InputError, match=words):
        ledlab.show(model if thing is None else thing, **options)
