import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ledcore import (
    LED,
    Dataset,
    FeatureSettings,
    InputError,
    TrainedModel,
    read_dataset,
    sample_path,
    train,
)
from ledcore.base.progress import silent
from ledcore.dataset import subset
from ledcore.model.prediction.new_items import fit_classifier, predict_items, predict_own
from ledcore.model.prediction.predictors import soft_votes
from ledcore.model.prediction.stacking import Stack, uniform_noise

QUICK = {"led": LED(max_iter=0), "hold_out": 0}


@pytest.fixture(scope="module")
def glosses():
    sample = read_dataset(sample_path("texts/wordnet.csv"))
    rows = np.random.default_rng(0).permutation(len(sample))
    known, new = subset(sample, rows[:800]), subset(sample, rows[800:2000])
    return (
        train(known, features=FeatureSettings(vocabulary_size="auto", stop_words="auto"), **QUICK),
        known,
        new,
    )


def test_new_texts_are_labelled_as_well_as_by_an_svm_with_honest_confidence(glosses):
    model, known, new = glosses
    table = predict_items(model, new.texts)
    is_right = table["predicted"] == new.labels
    svm = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
    assert is_right.mean() >= svm.fit(known.texts, known.labels).score(new.texts, new.labels)
    for _, part in is_right.groupby(pd.qcut(table["confidence"], 3)):
        assert part.mean() == pytest.approx(table["confidence"][part.index].mean(), abs=0.07)
    assert table["unfamiliar"].mean() < 0.06
    assert table["nearest"][0] == model.neighbors(new.texts[0], k=3)["id"].tolist()


def test_every_item_gets_its_line_and_strange_ones_are_marked(glosses):
    model, known, _ = glosses
    table = predict_items(model, [known.texts[0], "", "zxqv wrrbl", "der Hund bellt in the Nacht"])
    assert table["unfamiliar"].tolist() == [False, True, True, True]
    assert table["predicted"][0] == known.labels[0] and table["nearest"][1] == []
    assert table["confidence"][1] == pd.Series(known.labels).value_counts(normalize=True).max()


@pytest.mark.parametrize("kind", ["histograms", "texts", "photos"])
def test_all_forms_of_input_agree_and_so_does_a_saved_model(toy_datasets, kind):
    dataset = toy_datasets[kind]
    model, items = train(dataset, **QUICK), dataset.texts or dataset.photos or dataset.counts
    expected = predict_items(model, dataset)
    assert np.mean(expected["predicted"] == dataset.labels) > 0.8
    model.save(file := io.BytesIO(), previews=False)
    file.seek(0)
    forms = [items, iter(items)]
    if kind == "histograms":
        frame = pd.DataFrame(items, columns=dataset.bin_names)
        forms += [sparse.csr_array(items), frame[frame.columns[::-1]]]
    for table in [
        predict_items(TrainedModel.load(file), items),
        *(predict_items(model, f) for f in forms),
    ]:
        assert table["predicted"].equals(expected["predicted"])
        assert table["confidence"].to_numpy() == pytest.approx(expected["confidence"], abs=1e-5)
    assert predict_items(model, items[0])["predicted"].tolist() == [expected["predicted"][0]]


def test_vectors_far_from_all_others_are_marked():
    rng, codes = np.random.default_rng(0), np.arange(200) % 2
    vectors = rng.normal(size=(200, 12)) + 8 * np.eye(12)[codes]
    table = predict_items(train(Dataset.from_vectors(vectors, codes), **QUICK), np.eye(12)[:3])
    assert table["predicted"][:2].tolist() == ["0", "1"]
    assert table["unfamiliar"].tolist() == [False, False, True]


def test_few_items_of_noise_give_no_confidence_and_few_clear_ones_do():
    confidences = []
    for seed in range(8):
        counts = np.random.default_rng(seed).poisson(5, (120, 30))
        model = train(Dataset.from_counts(counts[:20], list("ab") * 10), **QUICK)
        confidences.append(model.predict(counts[20:])["confidence"])
    assert np.mean(confidences) < 0.55 and np.max(confidences) < 0.8

    counts[::2, :10] *= 3
    table = train(Dataset.from_counts(counts[:20], list("ab") * 10), **QUICK).predict(counts[20:])
    assert np.mean(table["predicted"] == list("ab") * 50) > 0.9 and table["confidence"].mean() > 0.8


def test_the_report_scores_the_classifier_that_predicts(glosses):
    _, known, _ = glosses
    model = train(known, led=LED(max_iter=0))
    blind = replace(model, labels=np.where(model.held_out, "", model.labels))
    said = blind.predict([known.texts[row] for row in model.report.rows])["predicted"]
    is_filled = ~model.is_empty[model.report.rows]
    scored = np.array(model.report.classes)[model.report.predicted["predict"]]
    assert np.mean(said[is_filled] == scored[is_filled]) > 0.95  # its folds are drawn anew
    assert model.report.accuracy["predict"] > model.report.accuracy["l1"]


def test_the_classifier_builds_on_her_solver_and_her_tree(toy_datasets, tmp_path, monkeypatch):
    dataset, fits, fit = toy_datasets["histograms"], [], LED.fit
    (tree := tmp_path / "tree.nwk").write_text(f"({','.join(dataset.bin_names)});")
    models = train(dataset, tree=tree, **QUICK), train(dataset, led=LED("batch"), hold_out=0)

    def spy(led, *data, **options):
        fits.append((led.solver, options["tree"] is not None))
        return fit(led, *data, **options)

    monkeypatch.setattr(LED, "fit", spy)
    for model, expected in zip(models, [("tree", True), ("batch", False)], strict=True):
        fits.clear()
        classifier = fit_classifier(model, np.arange(len(dataset)), silent)
        assert set(fits) == {expected}
        assert classifier._base._view._distance is model.led.distance_


@pytest.mark.parametrize("make", [Dataset.from_counts, Dataset.from_vectors])
def test_past_the_limit_of_classes_the_neighbours_stand_alone(make, monkeypatch):
    monkeypatch.setattr("ledcore.model.prediction.predictors.MAX_JUDGED_CLASSES", 3)
    codes = np.arange(80) % 8
    rows = np.random.default_rng(0).poisson(1 + 30 * np.eye(8)[codes])
    table = train(make(rows[:64], codes[:64]), **QUICK).predict(rows[64:])
    assert table["predicted"].tolist() == list(map(str, codes[64:]))
    assert table["confidence"].min() > 0.8


def test_an_items_own_label_has_no_say_in_its_prediction(toy_datasets):
    dataset = toy_datasets["photos"]
    labels = dataset.labels.copy()
    labels[0] = labels[-1]
    own = predict_own(train(replace(dataset, labels=labels), **QUICK), 0)
    assert own["predicted"] == dataset.labels[0] and 0 not in own["nearest_rows"]


def test_bad_input_names_its_cause(glosses, toy_datasets):
    for items, cause in [
        ([], "no items"),
        (["a dog", None], "Item 2"),
        (toy_datasets["photos"], "holds photos"),
    ]:
        with pytest.raises(InputError, match=cause):
            predict_items(glosses[0], items)
    with pytest.raises(InputError, match="fewer than two classes"):
        predict_items(train(Dataset.from_counts([[1, 2], [2, 1]]), **QUICK), [[1, 1]])


def test_soft_votes_follow_their_formula():
    votes = soft_votes(np.array([[1, 0, 0]]), np.array([50, 1, 4]))
    most = 1 / 3 + 1 / 4 + 1 / 5
    assert np.exp(votes[0]) - 0.01 == pytest.approx([(1 / 4 + 1 / 5) / most, 1, 0])


def test_stacking_recovers_the_weights_that_drew_the_labels():
    rng = np.random.default_rng(0)
    scores, weights = rng.normal(size=(6000, 4, 3)), np.array([2.0, 0.0, 1.0])
    codes = rng.multinomial(1, softmax(scores @ weights, axis=1)).argmax(axis=1)
    codes[:300] = (codes[:300] + rng.integers(1, 4, size=300)) % 4
    stack = Stack.untrained(scores, np.ones(4)).fitted(scores, codes, uniform_noise(4, 0.05))
    assert stack.weights[:-1] == pytest.approx(weights, abs=0.12)


def test_stacking_recovers_the_tail_that_drew_the_labels():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(12_000, 6, 3))
    main, tail = softmax(scores @ [4.0, 0.0, 2.0], axis=1), softmax(2 * scores[..., 1], axis=1)
    codes = rng.multinomial(1, 0.7 * main + 0.3 * tail).argmax(axis=1)
    stack = Stack.untrained(scores, np.ones(6)).with_tail().fitted(scores, codes, np.eye(6))
    assert stack.weights[:-1] == pytest.approx([4, 0, 2], abs=0.25)
    assert stack.tail == pytest.approx([2, np.log(0.3 / 0.7)], abs=0.15)
    assert stack.probabilities(scores) == pytest.approx(0.7 * main + 0.3 * tail, abs=0.05)
