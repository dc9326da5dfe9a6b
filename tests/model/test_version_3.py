"""The files in version_3/ were saved when that format was made. Never save them again."""

from pathlib import Path

import pandas as pd
import pytest

from ledcore import TrainedModel

FOLDER = Path(__file__).parent / "version_3"


@pytest.mark.parametrize("name", ["counts", "texts", "photos", "vectors"])
def test_file_gives_the_neighbours_scores_and_settings_that_it_had_when_saved(name, load_as_saved):
    model, expected = load_as_saved(FOLDER, name)
    assert (model.notes, model.settings.summary()) == (expected["notes"], expected["settings"])


def test_files_keep_their_depth_tree_and_columns():
    counts, texts = (TrainedModel.load(FOLDER / f"{name}.ledlab") for name in ("counts", "texts"))
    assert (counts.depth, counts.schema.group_column) == (200, "cage")
    assert counts.settings.tree.data.startswith(b"(((p:1,q:1)")
    batch = pd.DataFrame({"reply": ["bark bone lead bark bone lead"], "question": ["purr milk"]})
    assert texts.predict(batch)["predicted"].tolist() == ["cat"]
