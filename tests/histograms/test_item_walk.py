import numpy as np
import pytest
from scipy import sparse

from ledcore.histograms import item_walk
from ledcore.histograms.item_walk import ItemWalk
from ledcore.histograms.rows import unit_rows


def blobs(count, seed=0, classes=4):
    y = np.arange(count) % classes
    return unit_rows(np.eye(12)[y] + np.random.default_rng(seed).normal(0, 0.2, (count, 12))), y


def test_the_walk_and_its_ends_are_the_formula():
    vectors, _ = blobs(120)
    X = unit_rows(vectors - vectors.mean(axis=0))
    edges = np.zeros((120, 120))
    for row, cosines in enumerate(X @ X.T):
        edges[row, np.argsort(-cosines)[1:11]] = 1 / np.sqrt(np.arange(1, 11))
    T = np.maximum(edges, edges.T)
    T /= T.sum(axis=1, keepdims=True)
    Z = X = unit_rows(X - X.mean(axis=0))
    for _ in range(4):
        Z = 0.3 * X + 0.7 * T @ Z
    walk = ItemWalk.over_vectors(vectors)
    np.testing.assert_allclose(walk.transitions.toarray(), T, atol=1e-6)
    ends = walk.items.ends
    np.testing.assert_allclose(ends @ ends.T, unit_rows(Z) @ unit_rows(Z).T, atol=1e-4)


def test_one_label_reaches_its_class_and_new_items_and_fades_elsewhere():
    (vectors, y), (new, new_y) = blobs(200), blobs(100, seed=1)
    walk = ItemWalk.over_vectors(vectors)
    spread = walk.spread(np.arange(3), np.eye(3))
    for items, truth in (walk.items, y), (walk.place(new), new_y):
        scores = spread.scores(items)
        assert np.mean(scores.argmax(axis=1)[truth < 3] == truth[truth < 3]) > 0.95
        assert scores[truth == 3].max(axis=1).mean() < 0.1 < 0.4 < scores[truth == 0, 0].mean()


def test_past_the_budget_every_label_is_fitted_and_a_rare_class_keeps_its_centres(monkeypatch):
    vectors, y = blobs(400)
    rows = np.flatnonzero((y < 3) | (np.arange(400) < 8))
    walk = ItemWalk.over_vectors(vectors)
    exact = walk.spread(rows, np.eye(4)[y[rows]]).scores(walk.items)
    monkeypatch.setattr(item_walk, "_MOST_CENTRES", 100)
    capped = walk.spread(rows, np.eye(4)[y[rows]])
    centres = capped.positions.tolist()
    assert len(centres) == 100 and all(
        at in centres for at in walk.items.positions[[3, 7]].tolist()
    )
    assert np.abs(capped.scores(walk.items) - exact).mean() < 0.02


def test_counts_give_one_walk_whether_sparse_or_dense(topics):
    X, y = topics(words_a_class=60, length=15)
    dense, thin = (
        ItemWalk.over_counts(X.astype(np.uint8)),
        ItemWalk.over_counts(sparse.csr_array(X)),
    )
    np.testing.assert_array_equal(dense.items.positions, thin.items.positions)
    scores = thin.spread(np.arange(30), np.eye(3)[y[:30]]).scores(thin.items)
    assert np.mean(scores.argmax(axis=1) == y) > 0.8


def test_an_empty_item_and_one_like_no_other_join_nothing():
    walk = ItemWalk.over_counts(np.array([[0, 0, 0], [2, 1, 0], [1, 2, 0], [0, 0, 4]]))
    assert walk.transitions.toarray().argmax(axis=1).tolist() == [0, 2, 1, 3]
    assert not walk.items.positions[0].any() and not walk.place(np.zeros((1, 3))).positions.any()


@pytest.mark.parametrize("over", [ItemWalk.over_counts, ItemWalk.over_vectors])
@pytest.mark.parametrize("items", [np.eye(3)[[0]], np.eye(3)[[0] * 5], np.zeros((4, 3))])
def test_a_collection_without_structure_still_spreads(over, items):
    walk = over(items)
    np.testing.assert_allclose(walk.transitions.sum(axis=1), 1, rtol=1e-6)
    spread = walk.spread(np.array([0]), np.ones((1, 1)))
    assert np.isfinite(spread.scores(walk.place(np.eye(3)))).all()
