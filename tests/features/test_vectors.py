from dataclasses import replace

import numpy as np
import pytest

from ledcore import Dataset, FeatureSettings, InputError, evaluate, train
from ledcore.features import prototypes as module
from ledcore.features.extraction import featurise, most_bins
from ledcore.features.prototypes import match
from ledcore.features.registry import load_featuriser, offered, save_featuriser
from ledcore.files.bundle import Section
from ledcore.histograms.explain import explain
from ledcore.histograms.rows import unit_rows


def cloud(count, width=8, seed=0):
    return np.random.default_rng(seed).normal(size=(count, width))


def fitted(dataset, rows=None, **options):
    rows = np.arange(len(dataset)) if rows is None else np.array(rows)
    return featurise(dataset, FeatureSettings(), rows, **options)


@pytest.mark.parametrize("count", [2, 20, 60])
def test_a_mixture_is_the_formula(count):
    prototypes, queries = unit_rows(cloud(count)), unit_rows(cloud(5, seed=1))
    matched = match(queries, prototypes, np.arange(len(prototypes))[:, None], 0.3)
    for query, row in zip(queries, matched.mixtures.toarray(), strict=True):
        near = sorted(range(count), key=lambda p: -prototypes[p] @ query)[:32]
        width = 1 - prototypes[near[-1]] @ query
        kernel = np.exp((prototypes[near] @ prototypes[near].T - 1) / width)
        similar = np.exp((prototypes[near] @ query - 1) / width)
        weights = np.linalg.inv(kernel + 0.3 * np.eye(len(near))) @ similar
        expected = np.zeros(count)
        for weight, prototype in sorted(zip(weights, near, strict=True))[-16:]:
            expected[prototype] = max(weight, 0) ** 2
        assert row == pytest.approx(expected / expected.sum(), abs=1e-4)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_only_a_vectors_direction_counts(scale):
    plain, scaled = (fitted(Dataset.from_vectors(cloud(40) * s))[1] for s in (1, scale))
    assert abs(plain - scaled).max() < 1e-4


def kinds(count, n_classes=8, seed=0):
    y, rng = np.arange(count) % n_classes, np.random.default_rng(seed)
    return cloud(n_classes, 24, seed=9)[y] + rng.normal(size=(count, 24)), y.astype(str).astype(
        object
    )


def test_examples_are_the_distinct_training_items_and_a_copy_lends_its_label():
    vectors = cloud(6, width=2)
    vectors[3] = vectors[0]
    dataset = Dataset.from_vectors(vectors, ["", "b", "", "a", "b", "c"], ids=list("uvwxyz"))
    featuriser, counts = fitted(dataset, [4, 3, 2, 1, 0])
    traits = ["trait 1 high", "trait 1 low", "trait 2 high", "trait 2 low"]
    assert featuriser.bin_names == ["v", "w", "x", "y", *traits, "label: a", "label: b"]
    assert featuriser.bin_items.tolist() == [[1], [2], [3], [4]]
    assert counts.toarray()[[0, 1, 3, 4]].argmax(axis=1).tolist() == [8, 9, 8, 9]
    assert not counts[:5, 4:8].sum()


def test_labels_add_bins_and_leave_the_others_as_they_were():
    vectors, y = kinds(200)
    dataset = Dataset.from_vectors(vectors, np.where(np.arange(200) < 16, y, ""))
    (plain, before), (_, after) = (fitted(dataset, labelled=use) for use in (False, True))
    assert abs(after[:, : len(plain.bin_names)] - before).max() == 0
    assert after.shape[1] == before.shape[1] + 8


def test_a_held_out_item_is_placed_as_a_new_query_and_its_label_is_not_read():
    vectors, y = kinds(120)
    featuriser, counts = fitted(Dataset.from_vectors(vectors, y), range(80))
    y[80:] = y[80:][::-1]
    assert abs(fitted(Dataset.from_vectors(vectors, y), range(80))[1] - counts).max() == 0
    loaded = load_featuriser(save_featuriser(featuriser), counts.shape[1])
    assert abs(loaded.transform(vectors) - counts).max() < 1e-4


@pytest.mark.parametrize("labelled", [range(8), range(40), range(0, 200, 2), range(200)])
def test_no_choice_of_labels_makes_the_search_worse(labelled):
    vectors, y = kinds(400)

    def precision(rows, method="led"):
        labels = np.where(np.isin(np.arange(400), rows), y, "")
        labels[200:216] = y[200:216] if len(rows) else ""  # or the labels would look like ids
        model = train(Dataset.from_vectors(vectors, labels), hold_out=0)
        nearest = np.argsort(model.distances(method, np.arange(216, 400)).to_numpy())[:, 1:21]
        return np.mean(y[216:][nearest] == y[216:, None])

    assert precision(labelled) >= max(precision([]) - 0.01, precision([], "cosine"))


def test_classes_that_were_not_in_the_collection_are_told_apart():
    vectors, y = kinds(480, n_classes=16)
    result = evaluate(Dataset.from_vectors(vectors, y), splits=1, hold_out_classes=True)
    assert result.accuracy["led"] >= result.accuracy["cosine"] - 0.03


def test_the_explanation_of_an_unfamiliar_query_adds_up():
    model = train(Dataset.from_vectors(*kinds(120)))
    query, item = model.resolve(cloud(1, 24, seed=5)[0]).counts, model.counts[[0]]
    found = explain(model.led.distance_, query, item)
    assert any("trait" in model.featuriser.bin_names[p] for p in found.surplus.bins)
    assert found.distance == pytest.approx(model.led.pairwise(query, item)[0, 0])


def test_past_the_limit_a_rare_class_keeps_its_examples(monkeypatch):
    monkeypatch.setattr(module, "MOST_EXAMPLES", 6)
    dataset = Dataset.from_vectors(cloud(100), ["common"] * 98 + ["rare"] * 2)
    featuriser, counts = fitted(dataset)
    assert counts.shape == (100, 6 + 16 + 2) and featuriser.bin_names[4:6] == ["99", "100"]
    assert most_bins(dataset, FeatureSettings()) == 100 + 16 + 2


def test_vectors_beside_texts_are_used_unless_words_are_named():
    texts = Dataset.from_texts(["red apples", "green pears", "blue plums"])
    both = replace(texts, vectors=cloud(3))
    assert list(offered(texts)) == ["words", "pretrained"]
    assert fitted(both)[0].feature == next(iter(offered(both))) == "vectors"
    assert featurise(both, FeatureSettings(text_feature="words"), np.arange(3))[0].vectors is None
    with pytest.raises(InputError, match="cannot encode a new text"):
        fitted(both)[0].count_query("ripe figs")
    with pytest.raises(InputError, match="without vectors"):
        featurise(texts, FeatureSettings(text_feature="vectors"), np.arange(3))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ([1, 2], "has 2 numbers"),
        ([0] * 8, "no direction"),
        ([np.nan] * 8, "finite"),
        (cloud(2), "2 rows"),
        ("a text", "must be a vector"),
    ],
)
def test_a_bad_query_is_told_its_fault(query, cause):
    with pytest.raises(InputError, match=cause):
        fitted(Dataset.from_vectors(cloud(4)))[0].count_query(query)


@pytest.mark.parametrize(
    "change",
    [
        {"prototypes": np.array([0, 1, 9])},
        {"near": np.full((3, 2), 3)},
        {"classes": np.zeros((3, 1), int), "reach": np.ones((3, 1))},
        {"vectors": 1e30 * cloud(3)},
        {"vectors": cloud(3, 0)},
    ],
)
def test_a_damaged_section_is_refused(change):
    section = save_featuriser(fitted(Dataset.from_vectors(cloud(3)))[0])
    with pytest.raises(InputError, match="damaged"):
        load_featuriser(Section(section.meta, section.arrays | change), 3 + 16)
