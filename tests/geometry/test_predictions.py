import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from ledcore import InputError, PointCloud, compare_models, fit_ensemble, prediction_distances
from ledcore.geometry.fitting.learners import LEARNERS, fit_predictor
from ledcore.geometry.fitting.task import FitTask

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-2, 2, size=(200, 2))
WEIGHTS = RANDOM.random(200)
CURVED = X[:, 0] ** 2 + 0.1 * RANDOM.normal(size=200)


def test_the_distance_is_the_weighted_root_mean_square_difference():
    made = RANDOM.normal(size=(3, 200))
    slow = [[np.average((f - g) ** 2, weights=WEIGHTS) ** 0.5 for g in made] for f in made]
    assert_allclose(prediction_distances(made, WEIGHTS), slow)
    assert_allclose(prediction_distances(made + 1e9, WEIGHTS), slow, rtol=1e-6)
    chances = RANDOM.random((3, 200))
    both = np.stack([1 - chances, chances], axis=-1)
    assert_allclose(prediction_distances(both), prediction_distances(chances))


def test_it_is_d_q_in_the_limit_of_a_small_unit_for_the_target():
    (a, b), (c, d), unit = (2, 1), (-0.5, 3), 1e-6
    ours = prediction_distances([a * X[:, 0] + b, c * X[:, 0] + d])[0, 1]
    lines = [-a * unit, 1, -b * unit], [-c * unit, 1, -d * unit]
    assert PointCloud(X * [1, unit]).distance(*lines, "upward") / unit == pytest.approx(ours)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: prediction_distances([1, 2]), "a row for each model"),
        (lambda: prediction_distances([[1, 2], [1]]), "equal length"),
        (lambda: prediction_distances([[1, np.nan], [1, 2]]), r"nan at index \[0, 1\]"),
        (lambda: prediction_distances([[1, 2], [1, 2]], [1]), "2 points but 1 weights"),
        (lambda: compare_models(["tree"], X, CURVED), "two models or more"),
        (lambda: compare_models(["tree", "oak"], X, CURVED), "one of least-squares"),
        (lambda: compare_models(["tree", "forest"], X), "takes a target"),
        (lambda: compare_models({"a": CURVED, "b": CURVED[1:]}, X), "“b” needs a prediction"),
        (lambda: compare_models({"a": CURVED, "b": CURVED}, X, CURVED > 1), "neither a probab"),
        (
            lambda: compare_models({"k": KNeighborsRegressor()}, X, CURVED, weights=WEIGHTS),
            "takes no weights",
        ),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize("model", LEARNERS)
def test_each_learner_follows_a_curve_a_ring_and_its_weights_in_any_unit(model):
    x, new = X[:150] * [1e6, 1e-3] + [1e9, 0], X[150:] * [1e6, 1e-3] + [1e9, 0]
    misled = np.r_[CURVED[:150], -CURVED[:150]]
    predict = fit_predictor(model, np.r_[x, x], misled, np.repeat([1, 1e-4], 150))
    assert np.abs(predict(new) - CURVED[150:]).mean() < 0.4 * CURVED.std()
    ring = 2 * (np.hypot(*X.T) > 1.5)  # class 1 never occurs
    chances = fit_predictor(model, x, ring[:150], np.ones(150), classes=3)(new)
    assert_allclose(chances.sum(axis=1), 1)
    assert not chances[:, 1].any() and (chances.argmax(axis=1) == ring[150:]).mean() > 0.75


def test_scores_are_cross_validated_unless_the_model_came_fitted():
    x, y = X[:5], CURVED[:5]  # five folds of five points leave one out
    models = {"named": "least-squares", "new": LinearRegression()}
    scores = compare_models(models | {"fitted": LinearRegression().fit(x, y)}, x, y).scores
    held_out = cross_val_predict(LinearRegression(), x, y, cv=LeaveOneOut())
    assert_allclose(scores["RMSE"][:2], np.mean((held_out - y) ** 2) ** 0.5)
    assert scores["R²"]["fitted"] == pytest.approx(LinearRegression().fit(x, y).score(x, y))
    assert scores["cross-validated"].tolist() == [True, True, False]
    noise = compare_models(["tree", "neighbors"], X, WEIGHTS, flexibility="high")
    assert (noise.scores["R²"] < 0).all()
    assert compare_models({"a": -X[:, 1], "b": -X[:, 1]}, X).leading_predictors() == [1, 0]


def test_hyperplanes_are_cross_validated_on_the_same_folds():
    task = FitTask(X[:, :1], CURVED, WEIGHTS)
    powers = compare_models(["least-squares", "tree"], X[:, :1] ** [1, 2], CURVED, weights=WEIGHTS)
    ours = task.cross_validate_hyperplane("least-squares", 0.1, 2)
    assert ours == pytest.approx(powers.scores.iloc[0, :2].to_dict())
    separable = FitTask(X, X[:, 0] > X[:, 1], None)
    assert separable.cross_validate_hyperplane("svm", 0.001, 1)["accuracy"] > 0.97


def test_a_planted_disagreement_is_found_in_the_users_columns():
    frame = pd.DataFrame({"age": X[:, 0], "town": np.array(["a", "b", "c"])[np.arange(200) % 3]})
    planted = ((frame["age"] > 0.5) & (frame["town"] == "b")).to_numpy()
    encoder = make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough")
    mine = make_pipeline(encoder, LinearRegression()).fit(frame, CURVED)
    found = compare_models({"mine": mine, "other": mine.predict(frame) + 3 * planted}, frame)
    where = found.disagreement("other", "mine")
    assert where.region == {"age": (frame["age"][planted].min(), np.inf), "town = b": (1, np.inf)}
    assert (where.inside == planted).all() and set(where.rows[: planted.sum()]) == set(
        np.flatnonzero(planted)
    )
    assert (where.share_of_points, where.share_of_distance) == pytest.approx((planted.mean(), 1))
    assert compare_models({"a": CURVED, "b": CURVED + 1}, X).disagreement("a", "b").region == {}


def test_classifiers_are_compared_by_probability_however_they_are_given():
    y = np.where(X[:, 0] + WEIGHTS > 0.5, "yes", "no")
    fitted = LogisticRegression().fit(X, y)
    chances = fitted.predict_proba(X)
    models = {"model": fitted, "both": chances, "one": chances[:, 1], "labels": fitted.predict(X)}
    found = compare_models(models, X, y)
    assert_allclose(
        found.distances[0], [0, 0, 0, np.mean(chances.min(axis=1) ** 2) ** 0.5], atol=1e-12
    )
    assert_allclose(found.scores["accuracy"], fitted.score(X, y))


def test_the_furthest_alike_pair_leaves_out_a_model_that_scores_worse():
    errors = RANDOM.normal(size=(2, 200))
    models = {"a": errors[0], "b": errors[1], "c": -errors[0], "poor": 9 * errors[1]}
    assert compare_models(models, X, 0 * CURVED).furthest_alike() == ("a", "c")


def test_an_ensemble_of_trees_is_measured_by_its_predictions():
    step = np.column_stack([X[:, 0], 2 + 5 * (X[:, 0] > 0)])  # two classes
    ensemble = fit_ensemble(step, "tree", count=30, subsample=20, weights=WEIGHTS)
    expected = prediction_distances(ensemble.predictions, WEIGHTS)
    assert_allclose(ensemble.distances(ensemble.predictions[3]), expected[3], atol=1e-12)
    assert ensemble.central == expected.sum(axis=1).argmin()
    assert abs(X[ensemble.deviations.argmax(), 0]) < 0.3  # refits differ on where the step is
    assert ensemble.modes().sizes.sum() == 30
    assert_allclose(ensemble.curves[:, 0, [0, -1]], [[0, 1]] * 30, atol=1e-12)
    with pytest.raises(InputError, match="two classes, not 200"):
        fit_ensemble(X, "logistic")
    with pytest.raises(InputError, match="no coefficients"):
        ensemble.cluster(2, distance="dual_euclidean")
