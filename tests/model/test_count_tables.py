import copy
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from ledcore import LED, Dataset, InputError, TrainedModel, train
from ledcore.files.bundle import read_bundle, write_bundle
from ledcore.files.sources import Upload
from ledcore.model.distances.known_methods import METHODS
from ledcore.model.ordination import leak_warning, principal_coordinates, write_distances

TREE = Upload("tree.nwk", b"((((a:1,b:2):0.5,(c:1,x:4):0):3,(d:2,(e:0,f:1):1):1):2,y:7);")
EDGES = {
    "a": 1,
    "b": 2,
    "ab": 0.5,
    "c": 1,
    "abc": 3,
    "d": 2,
    "f": 1,
    "ef": 1,
    "def": 1,
    "abcdef": 2,
}


@pytest.fixture(scope="module")
def dataset():
    random, codes = np.random.default_rng(0), np.arange(45) % 3
    counts = random.poisson(0.5 + 40 * random.random((45, 6)) * np.eye(3)[codes].repeat(2, axis=1))
    return Dataset.from_counts(counts, codes, bin_names=list("abcdef"))


@pytest.fixture(scope="module")
def model(dataset):
    return train(dataset, tree=TREE, led=LED(tree_lengths="kept"), rivals=["bray-curtis"])


def centred_logs(values):
    return np.log(values) - np.log(values).mean(axis=1, keepdims=True)


@pytest.mark.parametrize("layout", [sparse.csr_array, np.array])
@pytest.mark.parametrize("rate", [0.15, 3])
def test_ecologys_distances_equal_scipys(layout, rate):
    counts = np.random.default_rng(0).poisson(rate, (60, 30)).astype(float)
    x = counts[counts.any(axis=1)]
    expected = {
        "bray-curtis": cdist(x, x, "braycurtis"),
        "jaccard": cdist(x > 0, x > 0, "jaccard"),
        "jensen-shannon": cdist(x, x, "jensenshannon"),
        "aitchison": cdist(centred_logs(x + 1), centred_logs(x + 1)),
    }
    for method, matrix in expected.items():
        (found,) = METHODS[method].index(layout(x), None).scan(layout(x), lambda _, d: d)
        np.testing.assert_allclose(found, matrix, atol=1e-6, err_msg=method)


def test_both_unifracs_equal_their_sums_over_the_edges(dataset, model):
    shares = pd.DataFrame(
        dataset.counts / dataset.counts.sum(axis=1)[:, None], columns=list("abcdef")
    )
    below = np.column_stack([shares[list(edge)].sum(axis=1) for edge in EDGES])
    lengths = list(EDGES.values())
    unweighted = cdist(below > 0, below > 0, "jaccard", w=lengths)
    np.testing.assert_allclose(model.distances("unifrac"), unweighted, atol=1e-12)
    weighted = cdist(below, below, "cityblock", w=lengths)
    np.testing.assert_allclose(model.distances("weighted-unifrac"), weighted, atol=1e-12)


def test_her_tree_shapes_the_chain_and_stands_beside_the_learned_one(dataset, model):
    assert [model.led.top_transitions(bin, 1)[0][0] for bin in (1, 5)] == [0, 4]
    assert model.report.map["learned-tree"] == train(dataset).report.map["led"]
    assert model.report.names["led"] == "LED, your tree" and "unifrac" in model.report.map
    model.save(file := io.BytesIO())
    loaded = TrainedModel.load(file)
    for method in ("led", "learned-tree", "unifrac", "weighted-unifrac"):
        assert loaded.distances(method).equals(model.distances(method))
    with pytest.raises(InputError, match="needs a tree"):
        train(dataset, rivals=["unifrac"])


def test_the_matrix_is_square_symmetric_and_hollow_with_its_ids(model):
    rows = write_distances(model, file := io.BytesIO())
    assert file.getvalue().startswith(b"\t1\t2\t")
    matrix = pd.read_csv(io.BytesIO(file.getvalue()), sep="\t", index_col=0).to_numpy()
    assert np.array_equal(matrix, matrix.T) and not matrix.diagonal().any()
    np.testing.assert_allclose(matrix, model.led.pairwise(model.counts), rtol=1e-5, atol=1e-6)
    assert "labels of 30 items" in leak_warning(model, "led", rows)
    assert leak_warning(model, "bray-curtis", rows) is None
    held = write_distances(model, io.BytesIO(), held_out_only=True)
    assert len(held) == 15 and leak_warning(model, "led", held) is None


def test_principal_coordinates_show_held_out_items_unless_there_are_none(dataset, model):
    found = principal_coordinates(model)
    assert model.held_out[found.rows].all()
    assert len(principal_coordinates(model, held_out_only=False).rows) == len(dataset)
    flat = train(replace(dataset, counts=dataset.counts[:, ::2] + 1.0, bin_names=None), hold_out=0)
    found = principal_coordinates(flat, "euclidean")  # three shares lie in a plane
    shares = flat.counts / flat.counts.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(pdist(found.coordinates), pdist(shares), atol=1e-7)
    assert found.explained.sum() == pytest.approx(1) and len(found.rows) == len(dataset)


@pytest.mark.parametrize(
    "damage",
    [
        lambda sections: sections.pop("tree"),
        lambda sections: sections.pop("method-learned-tree"),
        lambda sections: sections["tree"].arrays["lengths"].fill(-1),
        lambda sections: sections["tree"].arrays["parent"].fill(99),
        lambda sections: sections["tree"].meta.update(stem=-1),
    ],
)
def test_a_damaged_tree_is_refused(model, damage):
    model.save(file := io.BytesIO())
    damage(sections := copy.deepcopy(read_bundle(file)))
    write_bundle(file := io.BytesIO(), sections)
    with pytest.raises(InputError, match="damaged"):
        TrainedModel.load(file)
