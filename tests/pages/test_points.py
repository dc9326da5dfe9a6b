"""The user's own table on the geometry pages: its columns, its scenes and its links."""

from base64 import b64decode
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.io as pio
import pytest
from msgspec.structs import replace

from ledlab.pictures.lines.lines_scene import LinesScene
from ledlab.pictures.lines.ready_scenes import STARTS
from ledlab.pictures.points.point_scene import PointChoice
from pages.state.scene import decode, encode

FAULTS = Path(__file__).parents[1] / "files" / "faults" / "points"
ROWS = "dose;effect\n1,5;2\n2,5;2,5\n4;5\n7;6"


def widget(widgets, label):
    (found,) = [each for each in widgets if each.label == label]
    return found


def give(page, table):
    page.button(key="add-own").click().run()
    if isinstance(table, Path):
        page.file_uploader[0].set_value((table.name, table.read_bytes(), "text/csv")).run()
    else:
        page.text_area[0].set_value(table).run()
    assert not page.exception
    return page


def edit(page, **fields):
    """Change the kept scene, as another tab would."""
    scene = replace(page.session_state["scene/LinesScene"].scene, **fields)
    work = page.session_state["visitor"].memo.get("workspace", None, pytest.fail)
    work.entry(scene.own).write("LinesScenes", {scene.slot: encode(scene)})


def small_print(page):
    return " ".join(element.proto.body for element in page.get("html"))


@pytest.fixture
def fits(run_page):
    return lambda table: give(run_page("lines", scene=encode(STARTS["fits"])), table)


def test_where_two_readings_fit_it_asks_with_a_preview_of_each(run_page, canvases):
    rows = "day;dose;effect\n01/02/2024;7;2\n03/02/2024;1,234;4\n05/03/2024;2.345;9"
    page = give(run_page("lines", scene=encode(STARTS["planes"])), rows)
    first_rows = {
        "date_order": [{"day": {2: "2024-02-01"}}, {"day": {2: "2024-01-02"}}],
        "decimal": [{"dose": {3: 1234}}, {"dose": {3: 1.234}}],
    }
    for _ in range(2):
        assert page.subheader[0].value == "One question about your file"
        assert not canvases(page, "lines")
        previews = [table.value.head(1).to_dict() for table in page.dataframe[:2]]
        assert previews == first_rows.pop("date_order" if "day" in previews[0] else "decimal")
        page.button(key="points/reading/answer/1").click().run()
    assert canvases(page, "lines")[0]["labels"][0] == "day (days since 2024-01-02)"
    assert canvases(page, "lines")[0]["moments"]["mean"][1] == pytest.approx((7 + 1.234 + 2345) / 3)


def test_the_usual_columns_are_those_that_a_person_would_choose(fits, canvases):
    page = fits(FAULTS / "three-categories.csv")
    assert canvases(page, "lines")[0]["labels"] == [
        *("area", "district = south", "district = centre", "price")
    ]
    for name, first, last in [
        ("yes-no-column", "garage", "price"),
        ("months", "DATE (days since 2019-01-01)", "sales"),
        ("quarters", "period (days since 2017-01-01)", "sales"),
        ("error-column", "dose", "response"),
    ]:
        labels = canvases(give(page, FAULTS / f"{name}.csv"), "lines")[0]["labels"]
        assert (labels[0], labels[-1]) == (first, last)
    assert "Not used: “error”" in small_print(page)
    page.query_params.clear()  # as a browser does
    page.switch_page("pages/ensembles/page.py").run()
    assert widget(page.selectbox, "Errors").value == "error"


def test_classifiers_separate_unequal_classes_and_take_one_predictor(
    fits, canvases, run_shown_code, tmp_path
):
    file = FAULTS / "unequal-classes.csv"
    (tmp_path / file.name).write_bytes(file.read_bytes())
    page = fits(file)
    data = canvases(page, "lines")[0]
    points = np.loadtxt(file, delimiter=",", skiprows=1, usecols=(0, 1))
    for *normal, offset in data["positions"]["planes"]:
        assert (points @ normal + offset > 0).tolist() == data["classes"]
    widget(page.multiselect, "Predictors").set_value(["hours"]).run()
    data = canvases(page, "lines")[0]
    assert [model["name"] for model in data["models"]] == ["Logistic regression", "Linear SVM"]
    first, second = (-offset / slope for slope, _, offset in data["positions"]["planes"])
    assert float(run_shown_code(page).split()[1]) == pytest.approx(abs(first - second))


def test_gaps_can_be_filled(fits):
    page = fits("a,b,y\n1,2,3\n,1,2\n3,5,1\n5,2,2\n2,2,9")
    assert any("Left out: 1" in each.label for each in [*page.expander, *page.status])
    widget(page.toggle, "Fill gaps").set_value(True).run()
    assert "became its median, 2.5" in small_print(page)
    assert not any("Left out" in each.label for each in [*page.expander, *page.status])


def test_a_typed_line_outlasts_a_new_row_a_ready_scene_and_another_page(
    run_page, canvases, run_shown_code
):
    def shown():
        return canvases(page, "lines")[0]["positions"]["planes"][1], page.text_area[0].value

    page = give(run_page("lines", scene=encode(LinesScene(example=None))), ROWS)
    state = page.session_state["scene/LinesScene"]
    edit(page, moved={"B": (-2, 1, 3)}, removed=(2,), removed_at=((4, 5),))
    expected = [-2, 1, 3], ROWS.replace("\n", "\n8;8\n", 1)
    page.text_area[0].set_value(expected[1]).run()
    assert shown() == expected and state.scene.removed == (3,)
    own = state.scene.own
    widget(page.selectbox, "On show").set_value("Far from zero").run()
    widget(page.selectbox, "On show").set_value(own).run()
    assert shown() == expected
    page.query_params.clear()  # as a browser does
    page.switch_page("pages/sampling/page.py").run()
    assert page.metric[0].value.endswith("of 5") and page.text_area[0].value == expected[1]
    widget(page.button, "Reset").click().run()
    page.query_params.clear()  # as a browser does
    page.switch_page("pages/lines/page.py").run()
    assert shown() == expected
    assert run_shown_code(page).startswith("d_Q")
    page.text_area[0].set_value("u,v\n1,1\n2,3\n4,4").run()  # another table, not an edit
    assert sum("Yours" in name for name in widget(page.selectbox, "On show").options) == 2


@pytest.mark.parametrize(
    ("new", "tables"),
    [
        ("dose;effect\n4;5\n9;1\n8;3", 2),  # shares one row
        ("dose;effect\n1,5;2\n2,5;2,5", 2),  # a part of it
        ("nonsense", 2),
        (ROWS.replace("4;5", "4;5,5"), 1),
    ],
)
def test_a_paste_never_costs_the_table_before_it(fits, workspace_of, new, tables):
    page = fits(ROWS)
    page.text_area[0].set_value(new).run()
    kept = [entry.as_file().data.decode() for entry in workspace_of(page).entries("points")]
    assert kept == [new, ROWS][:tables]


def test_a_link_carries_the_table_by_choice_and_otherwise_says_so(fits, run_page, canvases):
    sender = fits(ROWS)
    assert "leaves your table out" in small_print(sender)
    assert "dose" not in repr(decode(sender.query_params["scene"], LinesScene))
    receiver = run_page("lines", scene=sender.query_params["scene"])
    assert "does not carry them" in receiver.text[0].value

    widget(sender.toggle, "Table in the link").set_value(True).run()
    receiver = run_page("lines", scene=sender.query_params["scene"])
    ours, theirs = (canvases(page, "lines")[0] for page in (sender, receiver))
    assert all(ours[part] == theirs[part] for part in ("points", "labels", "positions"))

    rows = np.random.default_rng(0).random((1000, 2)).tolist()
    give(sender, "\n".join(f"{x},{y}" for x, y in rows))
    assert widget(sender.toggle, "Table in the link").disabled
    assert "too large for a link" in small_print(sender)


def test_any_model_opens_on_two_models_that_score_alike(run_page):
    scene = LinesScene(
        view="models", points=STARTS["models"].points, models=("least-squares", "tree")
    )
    page = run_page("lines", scene=encode(scene))
    assert "score alike, yet their predictions are 33,395 dollars apart" in small_print(page)
    assert "differ most where basement area (sq ft) is" in small_print(page)
    scores, gaps = page.dataframe[1].value, page.dataframe[0].value
    assert scores["RMSE"][0] == pytest.approx(scores["RMSE"][1], rel=0.05)
    assert gaps["gap"].tolist() == (gaps["Least squares predicts"] - gaps["Tree predicts"]).tolist()


NUMBERS = range(24)
PREDICTED = {
    "numbers": "id,day,town,price,pred_a,<b>pred</b>\n"
    + "".join(
        f"h{n},2024-01-{n + 1:02},{'abc'[n % 3]},{n * n},{n},{n + 9 * (n > 19)}\n" for n in NUMBERS
    ),
    "classes": "x,kind,pred_1,pred_2\n"
    + "".join(f"{n},{'abc'[n // 8]},{'ABC'[n // 8]},{'abc'[n // 10]}\n" for n in NUMBERS),
    "alone": "pred_1,pred_2\n" + "".join(f"{n},{n + 3}\n" for n in NUMBERS),
}


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("numbers", "3.674 apart.</b> They differ most where day is 2024-01-21 or later"),
        ("classes", "0.5000 apart.</b> They differ most where x is 16 to 19"),
        ("alone", "3.000 apart."),
    ],
)
def test_columns_of_predictions_are_compared_and_the_code_agrees(
    run_page, run_shown_code, tmp_path, name, sentence
):
    (file := tmp_path / "models.csv").write_text(PREDICTED[name])
    scene = LinesScene(view="models", models=("least-squares", "tree", "logistic"))
    page = give(run_page("lines", scene=encode(scene)), file)
    for label, column in zip(
        ("Reference", "Compared with"), PREDICTED[name].split()[0].split(",")[-2:], strict=True
    ):
        widget(page.selectbox, label).set_value(column).run()
    assert sentence in small_print(page)
    assert "<b>pred</b>" not in small_print(page)
    gaps = np.array(run_shown_code(page).splitlines()[-1].strip("[]").split(), dtype=float)
    assert gaps == pytest.approx(
        next(d.value for d in page.dataframe if "gap" in d.value)["gap"][:5]
    )


MODELS = Path(__file__).parents[1] / "geometry" / "faults"


@pytest.fixture
def any_model(run_page, tmp_path):
    def show(name, models):
        (tmp_path / name).write_bytes((MODELS / name).read_bytes())
        scene = replace(STARTS["models"], points=PointChoice("cars"), models=models)
        return give(run_page("lines", scene=encode(scene)), MODELS / name)

    return show


def test_curves_are_for_the_commonest_category_which_is_named_and_can_be_changed(any_model):
    page, table = (
        any_model("rare.csv", ("least-squares", "ridge")),
        pd.read_csv(MODELS / "rare.csv"),
    )
    for district in ("west", "castle"):
        spec = pio.from_json(page.get("plotly_chart")[0].proto.spec)
        assert spec.layout.xaxis.title.text == f"area, for district = {district}"
        x, y = (np.frombuffer(b64decode(spec.data[1][axis]["bdata"])) for axis in "xy")
        rows = table[table["district"] == district]
        assert np.interp(rows["area"], x, y).mean() == pytest.approx(rows["price"].mean())
        page.selectbox(key="models/held/district").set_value("castle").run()


def test_the_class_of_a_probability_is_named_and_can_be_changed(any_model, run_shown_code):
    page = any_model("churn.csv", ())
    assert "77.5%" in small_print(page) and "chance of churn" in small_print(page)
    page.selectbox(key="models/chance_of/prob_churn_a").set_value("stay").run()
    assert "22.5%" in small_print(page) and "0.225" in run_shown_code(page)


def test_a_row_without_a_prediction_is_left_out_and_listed(any_model, run_shown_code):
    page, table = any_model("preds3.csv", ()), pd.read_csv(MODELS / "preds3.csv")
    distance = ((table["pred_xgb"] - table["pred_glm"]) ** 2).mean() ** 0.5
    assert f"are {distance:.4g} apart" in small_print(page)
    assert f"{distance:.5f}"[:-1] in run_shown_code(page)
    (listed,) = [each.value for each in page.dataframe if "Why" in each.value]
    assert "row 5" in listed["Where"].tolist()


def test_a_kept_hyperplane_has_its_indicators_in_alphabetical_order(fits, canvases):
    page = fits(MODELS / "rare.csv")  # castle is first, and west the commonest
    edit(page, moved={"ridge": (-2, 10, 20, 30, 1, 5)})
    data = canvases(page.run(), "lines")[0]
    assert data["labels"][1:4] == [f"district = {name}" for name in ("south", "north", "castle")]
    assert data["positions"]["planes"][1] == [-2, -10, -20, -30, 1, 35]


def test_a_table_opens_in_the_view_where_it_was_left_and_follows_another_tab(
    fits, run_page, workspace_of, canvases
):
    page = fits(ROWS)
    (entry,), visitor = workspace_of(page).entries("points"), page.session_state["visitor"]
    second = run_page("lines", visitor)
    assert canvases(second, "lines")[0]["view"] == "fits"
    widget(second.toggle, "Standardise").set_value(True).run()
    assert canvases(page.run(), "lines")[0]["settings"]["standardised"]
    entry.delete()
    assert any("deleted" in text.value for text in page.run().text)
