from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from ledcore import FeatureSettings, InputError, evaluate, train
from ledcore.base import parallel
from ledcore.model.distances import plain as baselines


def test_each_split_is_the_one_that_train_makes(toy_datasets):
    dataset = toy_datasets["texts"]
    result = evaluate(dataset, splits=3, seed=4)
    maps = [train(dataset, seed=seed).report.map["led"] for seed in (4, 5, 6)]
    assert len(set(maps)) == 3
    assert result.map["led"] == pytest.approx(np.mean(maps))
    assert result.table().loc["led", "map_std"] == pytest.approx(np.std(maps, ddof=1))
    ours = "weights", "led", "predict"
    plain = {m: value for m, value in result.accuracy.items() if m not in ours}
    assert plain[result.best_baseline] == max(plain.values())
    assert "over 3 splits" in result.verdict


def test_splits_run_on_a_dask_cluster(toy_datasets, on_dask_cluster):
    with on_dask_cluster() as stream:
        remote = evaluate(toy_datasets["texts"], splits=2)
    assert len(stream.data) >= 2
    assert remote.table().equals(evaluate(toy_datasets["texts"], splits=2).table())


def test_the_number_of_threads_changes_nothing(toy_datasets, monkeypatch):
    monkeypatch.setattr(baselines, "PAIRS_PER_CHUNK", 100)
    photos, tables = toy_datasets["photos"], []
    few = replace(photos, ids=photos.ids[::7], labels=photos.labels[::7], photos=photos.photos[::7])
    for threads in (1, 3):
        monkeypatch.setattr(parallel, "cpu_count", lambda threads=threads: threads)
        with threadpool_limits(min(threads, 2)):
            features = FeatureSettings(photo_feature="pyramid")
            tables.append(evaluate(replace(few), splits=1, features=features).table())
    assert tables[0].equals(tables[1])


@pytest.mark.parametrize(
    ("labels", "message"), [([""] * 60, "no labels"), (["a", "b"] + [""] * 58, "nothing to test")]
)
def test_evaluation_needs_labels_to_hold_out(toy_datasets, labels, message):
    with pytest.raises(InputError, match=message):
        evaluate(replace(toy_datasets["histograms"], labels=np.array(labels, object)))
