import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import cdist, squareform

from ledcore import LED, InputError
from ledcore.base.locations import APP_ROOT
from ledcore.base.progress import Step, silent
from ledcore.base.voting import vote
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.histograms.distance import Distance
from ledcore.histograms.solvers.inputs import Examples, Pairs, Run, Settings, Snapshot
from ledcore.histograms.solvers.tree import growth, profiles, solver, starts
from ledcore.histograms.solvers.tree.gradient_steps import Problem, train
from ledcore.histograms.solvers.tree.loss import draw_batches
from ledcore.histograms.solvers.validation import HoldoutScore, best_of, validation_split


def accuracy(distance, X, y, X_test, y_test):
    return np.mean(vote(y[distance.index(X).nearest(X_test, 5)[1]], y.max() + 1) == y_test)


@pytest.mark.parametrize("form", ["eht", "metric"])
@pytest.mark.parametrize("from_links", [False, True])
def test_gradient_matches_finite_differences(topics, monkeypatch, form, from_links):
    monkeypatch.setattr("ledcore.histograms.solvers.tree.gradient_steps._NEGLIGIBLE", 0)
    (X, y), rng = topics(60), np.random.default_rng(0)
    X *= rng.uniform(1, 2, X.shape)  # no bin at a kink, where surplus turns into deficit
    start = LED(form=form, max_iter=0).fit(X, y).distance_
    links = Pairs(np.arange(30), np.arange(30, 60), np.arange(30) % 2 == 0)
    examples = Examples(X, pairs=links) if from_links else Examples(X, y)
    counts, (batch, *_) = draw_batches(examples, start, LED()._start_run(silent))
    problem = Problem(start, start.chain.tree, counts)
    values = [np.log(start.weights), start.damping, np.log(start.chain.lengths)]

    for which, gradient in enumerate(problem.loss_and_gradients(batch, *values)[1]):
        nudge = 1e-6 * rng.normal(size=len(gradient))
        up, down = (
            problem.loss_and_gradients(
                batch, *(v + (i == which and s * nudge) for i, v in enumerate(values))
            )[0]
            for s in (1, -1)
        )
        assert gradient @ nudge == pytest.approx((up - down) / 2, rel=1e-3)


def test_tree_is_average_linkage_on_cosine_distance_squared():
    directions = 100 * np.random.default_rng(0).normal(size=(12, 4))
    chain = TreeChain(*growth.grow_tree(directions, np.arange(12.0), seed=0))
    expected = squareform(cophenet(linkage(directions, "average", "cosine"))) ** 2
    found = chain.commute(np.arange(12), np.arange(12))
    np.testing.assert_allclose(found / found.max(), expected / expected.max(), atol=1e-3)


def test_tree_grown_in_parts_keeps_like_bins_together(monkeypatch):
    monkeypatch.setattr(growth, "_MOST_AT_ONCE", 6)
    kinds = np.arange(200) % 3
    tree, _ = growth.grow_tree(np.eye(3)[kinds], np.ones(200), seed=0)
    assert np.count_nonzero(np.diff(kinds[tree.order])) == 2


def test_weights_beat_l1_and_the_chain_beats_weights(topics):
    data = *topics(600, words_a_class=60), *topics(600, words_a_class=60, seed=1)
    learned = LED().fit(*data[:2]).distance_
    plain, weighted = Distance.untrained(data[0]), learned.without_chain()
    assert accuracy(plain, *data) < accuracy(weighted, *data) < accuracy(learned, *data)


@pytest.mark.parametrize("sizes", [(12, 12), (150, 10), (6, 6, 6, 6), (40, 40, 1)])
def test_default_does_not_lose_to_l1_on_small_or_unbalanced_data(topics, sizes):
    def drawn(sizes, seed):
        X, y = topics(max(sizes) * len(sizes), len(sizes), length=20, seed=seed)
        kept = np.arange(len(y)) // len(sizes) < np.array(sizes)[y]
        return X[kept], y[kept]

    gains = []
    for seed in range(3):
        data = *drawn(sizes, seed), *drawn([10 * size for size in sizes], 9)
        learned = LED().fit(*data[:2]).distance_
        gains.append(accuracy(learned, *data) - accuracy(Distance.untrained(data[0]), *data))
    assert np.mean(gains) >= 0


@pytest.mark.parametrize("n_classes", [0, 2])
def test_word_tables_follow_co_occurrence_where_classes_say_too_little(topics, n_classes):
    X, topic = topics(600, n_classes=6, words_a_class=8, length=30)
    model = LED().fit(X, topic % n_classes if n_classes else None)
    tables = np.array([model.top_transitions(q, 4)[0] for q in range(48)])
    assert np.mean(tables // 8 == np.arange(48)[:, None] // 8) > 0.9


def test_bin_positions_shape_the_tree():
    X = np.random.default_rng(0).poisson(3, (50, 30))
    model = LED().fit(X, bin_positions=np.arange(30))
    assert np.mean([abs(model.top_transitions(q, 1)[0][0] - q) for q in range(30)]) < 3


@pytest.mark.parametrize("kinds", [(True, False), (True,)])
def test_pairs_teach_in_place_of_labels(topics, kinds):
    data = X, y, *_ = *topics(400), *topics(400, seed=1)
    pairs = np.random.default_rng(0).permutation(np.transpose(np.triu_indices(400, 1)))[:1500]
    same = y[pairs[:, 0]] == y[pairs[:, 1]]
    links = {"must_link" if kind else "cannot_link": pairs[same == kind] for kind in kinds}
    model = LED().fit(X, **links)
    assert accuracy(model.distance_, *data) > accuracy(Distance.untrained(X), *data) + 0.05
    with pytest.raises(InputError, match="without labels"):
        model.predict(X)


def test_a_full_vocabulary_needs_no_square_matrix():
    X = sparse.random_array((60, 12_000), density=0.02, rng=0, format="csr")
    LED(max_iter=0).fit(X[:, :50], np.arange(60) % 3).kneighbors()  # compiling is not counted
    tracemalloc.start()
    model = LED(max_iter=0).fit(X, np.arange(60) % 3)
    answers = model.top_transitions(11_000, 4)[0], model.kneighbors()[1][0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [len(answer) for answer in answers] == [4, 5]
    assert peak < 8 * 12_000**2 / 8


def test_result_does_not_depend_on_the_number_of_threads():
    script = """
import hashlib, numpy as np, ledcore
rng = np.random.default_rng(0)
y = np.arange(900) % 3
X = rng.poisson(rng.gamma(0.5, 0.15, (3, 300))[y] + 0.05)
quick = {"max_iter": 1, "validation_fraction": 0.45}
tree, batch = (ledcore.LED(solver, **quick).fit(X, y) for solver in ("tree", "batch"))
for result in (tree.transition_matrix_, *tree.kneighbors(), batch.transition_matrix_.round(9)):
    print(hashlib.sha256(result.tobytes()).hexdigest())
"""
    names = "LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"
    one, several = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | dict.fromkeys(names, n), cwd=APP_ROOT
        )
        for n in ("1", "2")
    )
    assert one == several
    assert len(one.split()) == 4


@pytest.mark.parametrize("from_links", [False, True])
def test_validation_keeps_each_group_on_one_side(from_links):
    groups = np.arange(200) // 5
    counts, rng = groups[:, None], np.random.default_rng(0)
    links = Pairs(*rng.integers(200, size=(2, 300)), np.arange(300) % 2 == 0)
    examples = Examples(counts, *((None, links) if from_links else (groups % 2, None)), groups)
    split = validation_split(examples, 0.2, rng)
    if from_links:
        seen = groups[[split.training.pairs.first, split.training.pairs.second]]
        ends = groups[[split.held_out.pairs.first, split.held_out.pairs.second]]
        assert not np.isin(ends, seen).all(axis=0).any()
    else:
        assert not np.isin(split.held_out.counts, split.training.counts).any()
        assert np.bincount(split.held_out.codes).tolist() == [20, 20]


def test_validation_is_not_fooled_by_subjects_with_random_labels():
    rng, subjects = np.random.default_rng(0), np.arange(120) // 4
    X = rng.poisson(8 * rng.gamma(0.3, size=(30, 40))[subjects])
    plain, grouped = (
        LED(max_iter=1).fit(X, subjects % 2, groups=groups).history_[0].validation
        for groups in (None, [f"subject {n}" for n in subjects])
    )
    assert grouped < 0.6 < plain


@pytest.mark.parametrize("form", ["eht", "metric"])
def test_the_untrained_distance_is_kept_where_nothing_beats_it(form):
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    tables = (rng.poisson(3, (40, 8)) for _ in range(30))
    fits = ((X, LED(form=form, max_iter=1).fit(X, y)) for X in tables)
    X, kept = next((X, model) for X, model in fits if not model.learned_)
    shares = X / X.sum(axis=1, keepdims=True)
    plain = cdist(shares, shares, "cityblock") ** 2 if form == "eht" else cdist(shares, shares)
    np.testing.assert_allclose(kept.pairwise(X) * plain[0, 1], plain * kept.pairwise(X)[0, 1])
    assert kept.damping_summary_ == ""
    with pytest.raises(InputError, match="untrained chain"):
        kept.top_transitions(0)
    assert LED(max_iter=0).fit(X, y).learned_
    assert not LED("batch", max_iter=0).fit(X, y).learned_


def test_counts_that_span_orders_of_magnitude_are_damped_like_a_logarithm():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    present = rng.random((200, 60)) < np.where(np.arange(60) % 6 == y[:, None], 0.7, 0.3)
    X = present * np.ceil(rng.lognormal(3, 2.5, present.shape))
    model = LED(max_iter=1).fit(X[:100], y[:100])
    assert "logarithm" in model.damping_summary_
    assert model.score(X[100:], y[100:]) > 0.85
    np.testing.assert_allclose(model.histograms(X / 1000), model.histograms(X))


@pytest.mark.parametrize("lengths", ["kept", "learned"])
def test_her_own_tree_is_the_shape_of_the_chain(topics, random_tree_chain, lengths):
    (X, y), hers = topics(120), random_tree_chain(70, 0)
    model = LED(tree_lengths=lengths, max_iter=2).fit(X, y, tree=hers)
    chain = model.distance_.chain
    np.testing.assert_array_equal(chain.tree.parent, hers.tree.parent)
    assert np.array_equal(chain.lengths, hers.lengths) == (lengths == "kept")
    assert np.ptp(model.bin_weights_) > 0
    with pytest.raises(InputError, match="over the 69 bins"):
        LED().fit(X[:, 1:], y, tree=hers)
    with pytest.raises(InputError, match='not "sgd"'):
        LED("sgd").fit(X, y, tree=hers)


def test_a_dense_table_is_learned_from_a_sample_that_keeps_its_rare_class(topics, monkeypatch):
    monkeypatch.setattr(solver, "_ENOUGH_COUNTS", 0)
    monkeypatch.setattr(solver, "_ENOUGH_PER_BIN", 100)
    X, y = topics(900, length=200)
    X, y = (values[(y < 2) | (np.arange(900) < 30)] for values in (X, y))
    sizes = np.bincount(solver._sample(Examples(X, y), np.random.default_rng(0)).codes)
    assert 90 < sizes.sum() < 200 and sizes[2] == 10
    model = LED(max_iter=0).fit(X, y)
    assert model.kneighbors(X, 1)[1].ravel().tolist() == list(range(len(X)))


def test_the_monitor_is_shown_each_state_on_the_way_to_the_result(topics, monkeypatch):
    monkeypatch.setattr(solver, "best_of", lambda scores: len(scores) % 4 and len(scores) - 1)
    steps = []
    model = LED(max_iter=2).fit(*topics(120), monitor=steps.append)
    shown = [step for step in steps if isinstance(step, Snapshot)]
    assert len(shown) == 3 and shown[-1].distance is model.distance_
    assert not np.allclose(shown[0].distance.chain.lengths, shown[1].distance.chain.lengths)
    assert pickle.loads(pickle.dumps(shown[0])) == Step(shown[0].stage, shown[0].fraction)


def test_validation_takes_a_better_ranking_unless_it_costs_the_vote():
    def score(quality, wrong):
        return HoldoutScore(np.linspace(0, quality, 100), 1.0 * (np.arange(100) >= wrong))

    assert best_of([score(0.8, 10), score(0.9, 11), score(1.0, 30)]) == 1
    lucky = score(0.8, 10)._replace(qualities=np.linspace(0.81, 0, 100))
    assert best_of([score(0.8, 10), lucky]) == 0


def test_competition_is_the_formula(topics):
    X, y = topics(30, words_a_class=4)
    X, own = X[:, X.any(axis=0)], np.eye(3)[y]
    theta = X.T @ own / (X.sum(axis=0)[:, None] + 1)
    for _ in range(3):
        votes = X @ theta
        of_all = X / votes.sum(axis=1, keepdims=True)
        theta *= X.T @ (own / votes) / (of_all.sum(axis=0) + of_all[X > 0].mean())[:, None]
        theta /= theta.max()
    found = profiles._competition(sparse.csr_array(X), y)
    np.testing.assert_allclose(found, theta.max(axis=1) - theta.mean(axis=1), atol=1e-5)


def test_bins_that_no_label_reaches_keep_their_place_and_weight(topics):
    X, topic = topics(600, n_classes=6, words_a_class=8, length=30)
    X[topic < 2, 16:48] = 0
    known = np.flatnonzero(topic < 2)[:20]
    plain, alone, model = (
        LED().fit(X),
        LED().fit(X[known], topic[known]),
        LED().fit(X[known], topic[known], unlabelled=np.delete(X, known, axis=0)),
    )
    np.testing.assert_allclose(model.bin_weights_[16:48], plain.bin_weights_[16:48], rtol=1e-3)

    def precision(led):
        nearest = np.argsort(led.pairwise(X[topic >= 2]))[:, 1:51]
        return np.mean(topic[topic >= 2][nearest] == topic[topic >= 2, None])

    assert precision(model) >= precision(plain) - 0.01 > precision(alone)


@pytest.mark.parametrize("start", [starts.BROAD, starts.SHARP, starts.UNTRAINED])
def test_a_fold_takes_the_start_of_its_model(topics, monkeypatch, start):
    X, y = topics(300)
    with monkeypatch.context() as only:
        only.setattr(solver, "short_list", lambda *_: [start])
        model, wanted = (LED(max_iter=0).fit(X[:n], y[:n]) for n in (300, 240))
    fold = LED(max_iter=0).fit(X[:240], y[:240], like=model.distance_)
    np.testing.assert_allclose(fold.bin_weights_, wanted.bin_weights_)


def test_a_few_labels_among_many_items_move_the_weights_slowly(topics):
    X, y = topics(120)
    start = LED(max_iter=0).fit(X, y).distance_

    def moved(unlabelled):
        run = Run(Settings(), np.random.default_rng(0), silent, [], unlabelled=unlabelled)
        return np.log(next(train(start, Examples(X, y), run))[0].weights / start.weights)

    np.testing.assert_allclose(4 * moved(np.ones((15 * 120, X.shape[1]))), moved(None), atol=1e-9)


def test_the_monitor_can_cancel_at_every_gradient_step(topics, monkeypatch):
    events, step = [], Problem.loss_and_gradients
    monkeypatch.setattr(Problem, "loss_and_gradients", lambda *a: events.append("s") or step(*a))
    LED(max_iter=1).fit(*topics(60), monitor=lambda _: events.append("."))
    assert "s" in events and "ss" not in "".join(events)
