import pandas as pd
import pytest
from playwright.sync_api import expect

import ledcore
from benchmarks.app_steps import go_to, select
from benchmarks.live_app import settle


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    started.value.save_as(file := folder / started.value.suggested_filename)
    return file


def test_a_study_gives_its_distances_and_labels_for_new_samples(visit, tmp_path):
    page = visit("train")
    select(page, "On show", "counts")
    expect(page.get_by_text("6 count as independent")).to_be_visible()
    model = ledcore.TrainedModel.load(download(page, "Download the model", tmp_path))
    page.get_by_role("tab", name="Distances").click()
    settle(page)
    select(page, "Colour by", "mouse")
    matrix = pd.read_csv(download(page, "Distance matrix", tmp_path), sep="\t", index_col=0)
    mice = sorted({sample.split(":")[0] for sample in matrix.index})
    expect(page.locator(".legendtext")).to_have_text(mice)
    assert matrix.to_numpy() == pytest.approx(model.distances("led", model.held_out).to_numpy())

    go_to(page, "Retrieve")
    page.get_by_role("tab", name="Label a new file").click()
    settle(page)
    counts = pd.read_csv(ledcore.sample_path("counts/table.tsv"), sep="\t", index_col=0)
    new = counts[["PM1:20080303", "PM10:20080303"]].T.iloc[:, ::-1] * 2
    new.to_csv(file := tmp_path / "new.csv", index_label="sample")
    page.locator("input[type=file]").set_input_files(file)
    labelled = pd.read_csv(download(page, "Download your file", tmp_path), index_col=0)
    assert labelled["predicted"].tolist() == ["plant-based", "Western"]
    assert labelled[new.columns].equals(new)
