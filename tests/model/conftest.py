import json

import pytest

from ledcore import TrainedModel


@pytest.fixture
def load_as_saved():
    """Open a frozen model file and check its neighbours and scores against `expected.json`.

    `load_as_saved(folder, name)` returns the model and all that is expected of it.
    """

    def load(folder, name):
        expected = json.loads((folder / "expected.json").read_text("utf-8"))[name]
        model = TrainedModel.load(folder / f"{name}.ledlab")
        for method, distances in expected["neighbours"].items():
            found = model.neighbors(expected["query"], 2, method).set_index("id")["distance"]
            assert found.to_dict() == pytest.approx(distances, rel=1e-4)
        for part in ("accuracy", "control", "n_groups"):
            assert getattr(model.report, part) == expected[part]
        return model, expected

    return load
