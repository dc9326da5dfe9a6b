from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from ledcore import InputError, hitting_times
from ledcore.histograms.chains.chain import DenseChain
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.histograms.distance import Distance
from ledcore.histograms.rows import as_csr, compact_rows
from ledcore.histograms.solvers.inputs import Pairs
from ledcore.histograms.solvers.pairs import pair_distances

N_BINS = 40


def counts(n_rows, density, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(1, 4, (n_rows, N_BINS)) * (rng.random((n_rows, N_BINS)) < density)
    X[5], X[9] = X[4], 0  # a duplicate and an empty row
    return X.astype(float)


def literal(distance, X):
    H, rows = hitting_times(distance.chain.matrix()), distance.histograms(X)
    change = rows[:, None] - rows
    a, b = np.maximum(change, 0), np.maximum(-change, 0)
    if distance.metric:
        return np.sqrt(np.maximum(-((change @ H) * change).sum(axis=2), 0))
    return ((a @ H) * b + (b @ H) * a).sum(axis=2)


def scanned(index, X):
    return np.vstack(list(index.scan(X, lambda rows, block: block)))


@pytest.mark.parametrize("metric", [False, True])
@pytest.mark.parametrize("is_tree", [False, True])
@pytest.mark.parametrize("density", [0.06, 0.8])
@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_every_engine_gives_the_literal_distance(
    random_chain, random_tree_chain, layout, density, is_tree, metric
):
    X = counts(150, density)
    X[7] = X[6] * (1 + 1e-5 * np.arange(N_BINS))  # so near that an expanded formula would cancel
    chain = random_tree_chain(N_BINS, 1) if is_tree else DenseChain(random_chain(N_BINS, 1))
    weights = np.linspace(0.2, 3, N_BINS)
    distance = replace(
        Distance.untrained(X), chain=chain, weights=weights, damping=0.6, metric=metric
    )
    expected, index, rows = literal(distance, X), distance.index(layout(X)), np.arange(len(X))

    np.testing.assert_allclose(scanned(index, layout(X)), expected, rtol=1e-7)
    found, where = index.nearest(layout(X), 7, exclude=rows)
    others = expected + np.diag(np.full(len(X), np.inf))
    np.testing.assert_allclose(found, np.sort(others)[:, :7], rtol=1e-7)
    np.testing.assert_allclose(found, others[rows[:, None], where], rtol=1e-7)
    pairs = Pairs(rows, rows[::-1].copy(), rows > 0)
    np.testing.assert_allclose(
        pair_distances(distance, layout(X), pairs), expected[rows, rows[::-1]], rtol=1e-7
    )


@pytest.mark.parametrize("is_tree", [False, True])
@pytest.mark.parametrize("density", [0.06, 0.8])
def test_a_search_in_a_pool_finds_the_pools_nearest(
    random_chain, random_tree_chain, density, is_tree
):
    X, pool, rows = counts(150, density), np.arange(0, 150, 3), np.arange(100)
    chain = random_tree_chain(N_BINS, 1) if is_tree else DenseChain(random_chain(N_BINS, 1))
    distance = replace(Distance.untrained(X), chain=chain)
    batches = distance.index(X).nearest_in_pools(rows, 4, lambda _: pool)
    found, where = map(np.concatenate, zip(*batches, strict=True))
    others = (literal(distance, X) + np.diag(np.full(len(X), np.inf)))[rows]
    np.testing.assert_allclose(found, np.sort(others[:, pool])[:, :4], rtol=1e-7)
    np.testing.assert_allclose(found, others[rows[:, None], where], rtol=1e-7)


@pytest.mark.parametrize(
    ("value", "dtype"), [(255, "u1"), (256, "u2"), (2**32 - 1, "u4"), (2**32, "f8"), (0.5, "f8")]
)
def test_compact_rows_keep_their_values(value, dtype):
    X, chosen = counts(30, 0.5), np.array([9, 29, 3])
    X[29, 0] = value
    rows = compact_rows(X, chosen)
    assert rows.dtype == dtype and np.array_equal(as_csr(rows).toarray(), X[chosen])


@pytest.mark.parametrize("density", [0.12, 0.8])
def test_untrained_distance_is_squared_l1(density):
    X = counts(30, density)
    distance = Distance.untrained(X)
    rows = distance.histograms(X)
    l1 = cdist(rows, rows, "cityblock")
    np.testing.assert_allclose(scanned(distance.index(X), X), (N_BINS - 1) * l1**2 / 2)


@pytest.mark.parametrize("contrast", [1, 1e-2, 1e-5])
@pytest.mark.parametrize("spread", [0, 12])
@pytest.mark.parametrize("density", [0.05, 1])
def test_single_precision_never_costs_a_neighbour(random_tree_chain, density, spread, contrast):
    """Rows in tight families, whose distances differ by less than single precision resolves."""
    rng = np.random.default_rng(0)
    X = np.repeat(counts(10, density), 20, axis=0)
    X *= 1 + contrast * rng.random((10, N_BINS))[np.arange(200) % 10] + 1e-8 * rng.random(X.shape)
    tree = random_tree_chain(N_BINS, 2).tree
    chain = TreeChain(tree, np.exp(spread * rng.uniform(-1, 1, tree.n_nodes - 1)))
    distance = replace(Distance.untrained(X), chain=chain)
    first, second = np.indices((200, 200)).reshape(2, -1)
    direct = pair_distances(distance, X, Pairs(first, second, first > 0)).reshape(200, 200)

    for k in (3, 25, 199):
        found, where = distance.index(X).nearest(X, k)
        np.testing.assert_array_equal(where, np.argsort(direct, kind="stable")[:, :k])
        np.testing.assert_array_equal(found, np.sort(direct)[:, :k])


def test_equal_distances_come_in_row_order():
    X = np.eye(N_BINS)[[0, 1, 0, 2, 0]]
    assert Distance.untrained(X).index(X).nearest(X[:1], 5)[1].tolist() == [[0, 2, 4, 1, 3]]


def test_searches_at_once_do_not_disturb_each_other():
    X = counts(400, 0.12)
    index = Distance.untrained(X).index(X)
    with ThreadPoolExecutor(4) as users:
        results = list(users.map(lambda _: index.nearest(X, 5)[1], range(4)))
    for result in results:
        np.testing.assert_array_equal(result, Distance.untrained(X).index(X).nearest(X, 5)[1])


def test_too_many_neighbours_are_refused():
    X = counts(10, 0.5)
    with pytest.raises(InputError, match="there are 9"):
        Distance.untrained(X).index(X).nearest(X, 10, exclude=np.arange(10))
