"""The files in version_2/ were saved when that format was made. Never save them again."""

from pathlib import Path

import pytest

from ledcore import TrainedModel

FOLDER = Path(__file__).parent / "version_2"


@pytest.mark.parametrize("name", ["counts", "texts", "photos", "vectors"])
def test_file_gives_the_neighbours_and_scores_that_it_gave_when_saved(name, load_as_saved):
    model, expected = load_as_saved(FOLDER, name)
    assert model.notes == expected["notes"] and model.settings is None


def test_files_keep_their_groups_columns_copies_and_rivals():
    counts, texts = (TrainedModel.load(FOLDER / f"{name}.ledlab") for name in ("counts", "texts"))
    assert counts.groups[:3].tolist() == ["g0", "g0", "g1"]
    assert counts.columns["day"][:5] == list("01230") and counts.rivals == ["lrml"]
    assert counts.schema.other_columns == ("day",)
    assert texts.units[0] == texts.units[1] != texts.units[-1]
