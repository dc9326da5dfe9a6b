import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster
from sklearn.metrics import adjusted_rand_score

from ledcore import Dataset, InputError, train
from ledcore.histograms import topic_tree
from ledcore.model.topics.facets import Facet
from ledcore.model.topics.named_topics import Topics
from ledcore.model.topics.survey import Survey
from ledlab.pictures.topic_list import topic_lines


def topics_of(dataset, count=None):
    return Topics(Survey.of_dataset(dataset), count)


@pytest.fixture(scope="module")
def themed(tickets):
    table, themes = tickets(card=70, refund=50, login=30)
    return Dataset.from_texts(table["text"]), themes


@pytest.fixture(scope="module")
def topics(themed):
    return topics_of(themed[0])


def test_a_model_finds_and_names_the_themes_as_its_dataset_does(themed):
    dataset, themes = themed
    topics = train(dataset, hold_out=0).topics()
    assert adjusted_rand_score(themes, topics.of_items) == 1
    assert topics.table["size"].tolist() == [70, 50, 30]
    for name, _, typical in topics.table.to_numpy():
        theirs = " ".join(np.array(dataset.texts)[themes == themes[typical[0]]]).split()
        assert {*name.split(", ")} <= {*theirs} - {"the"}
    assert topics.table.equals(topics_of(dataset).table)
    assert repr(topics).startswith("3 topics among 150 items")


def test_levels_are_wards_and_nest(blobs, monkeypatch):
    made, ward = [], topic_tree.linkage
    monkeypatch.setattr(topic_tree, "linkage", lambda *given: made.append(ward(*given)) or made[-1])
    survey = Survey.of_dataset(Dataset.from_vectors(blobs(120, 4)[0]))
    for count in (1, 2, 5, 17, 120):
        found = Topics(survey, count).of_items
        assert adjusted_rand_score(found, fcluster(made[0], count, "maxclust")) == 1


def test_modularity_is_the_literal_sum(blobs):
    survey = Survey.of_dataset(Dataset.from_vectors(blobs(90, 3)[0]))
    edges, found = survey.walk.edges.toarray(), Topics(survey, 5).of_items
    surplus = edges - np.outer(edges.sum(0), edges.sum(0)) / edges.sum()
    literal = surplus[found[:, None] == found].sum() / edges.sum()
    assert np.subtract(*survey.tree.staying(survey.walk))[4] == pytest.approx(literal, abs=1e-5)


def test_items_beyond_those_joined_go_to_their_topic(blobs, monkeypatch):
    monkeypatch.setattr(topic_tree, "_MOST_JOINED", 100)
    vectors, codes = blobs(400, 5)
    assert adjusted_rand_score(codes, topics_of(Dataset.from_vectors(vectors)).of_items) == 1


def test_a_cluster_searches_and_finds_the_same_topics(blobs, on_dask_cluster):
    dataset = Dataset.from_vectors(blobs(200, 4)[0])
    with on_dask_cluster() as stream:
        spread = topics_of(dataset)
    assert stream.data and spread.table.equals(topics_of(dataset).table)


@pytest.mark.parametrize(("count", "groups"), [(24, 2), (300, 2), (45, 3), (400, 8)])
def test_clear_groups_are_counted(blobs, count, groups):
    assert len(topics_of(Dataset.from_vectors(blobs(count, groups)[0]))) == groups


RNG = np.random.default_rng(1)
ZIPF = 1 / np.arange(1, 501)


@pytest.mark.parametrize(
    ("dataset", "statement"),
    [
        (Dataset.from_texts(["only one text"]), "too few"),
        (Dataset.from_texts(["a cat", "a dog", "one bus"]), "too few"),
        (Dataset.from_texts(["the same words"] * 40), "all alike"),
        (Dataset.from_vectors(np.ones((40, 3))), "all alike"),
        (Dataset.from_vectors(RNG.standard_normal((300, 48))), "no groups"),
        (Dataset.from_vectors(RNG.standard_normal((200, 32)) / np.arange(1, 33)), "no groups"),
        (Dataset.from_counts(RNG.poisson(5, (150, 30))), "no groups"),
        (Dataset.from_counts(RNG.multinomial(15, ZIPF / ZIPF.sum(), 300)), "no groups"),
    ],
)
def test_no_topics_are_invented(dataset, statement):
    topics = topics_of(dataset)
    assert statement in topics.note and statement in repr(topics)
    assert topics.table["size"].tolist() == [len(dataset)]


def test_copies_stay_together_and_empty_items_stand_apart(themed):
    texts = themed[0].texts
    topics = topics_of(Dataset.from_texts([*texts, *[texts[0]] * 30, "?!", "…"]))
    assert topics.names[-1] == topics.names[-2] == "(nothing to go by)"
    assert topics.table["size"].tolist() == [100, 50, 30, 2]
    finest = Topics(topics.survey, topics.survey.tree.most).of_items
    assert {*finest[150:180]} == {finest[0]}


def test_the_list_does_not_count_removed_items(topics):
    assert [line.figure for line in topic_lines(topics, np.arange(150) < 75)] == ["0", "45", "30"]


def test_edits_apply_wherever_their_topic_is(topics):
    merged = topics.rename(2, " Log  in ").merge("Log in", 1)
    assert merged.table[["name", "size"]].to_numpy().tolist()[0] == ["Log in", 80]
    assert np.array_equal(merged.split("Log in").of_items, topics.of_items)
    halves = topics.split(0)
    assert len(halves) == 4 and len({*halves.of_items[:70]}) == 2
    finer = Topics(topics.survey, 12, merged.edits)
    assert {*finer.names[70:]} == {"Log in"} and len(finer) > 2
    assert Topics(topics.survey, 1, merged.edits).names[0] != "Log in"


@pytest.mark.parametrize(
    "wrong",
    [
        *(lambda t, count=count: Topics(t.survey, count) for count in (0, 2.5, "3", True, 151)),
        lambda t: t.rename(0, " "),
        lambda t: t.rename(0, t.table["name"][1]),
        lambda t: t.rename("no such", "x"),
        lambda t: t.merge(1, 1),
        lambda t: t.members(3),
        lambda t: Topics(t.survey, 150).split(0),
    ],
)
def test_wrong_arguments_are_refused(topics, wrong):
    with pytest.raises(InputError):
        wrong(topics)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["b", "a", "", "b "], ["b", "a", "", "b"]),
        (["10", "9", "10", ""], ["10", "9", "10", ""]),
        (["31/01/2024", "01/03/2025", ""], ["2024-01", "2025-03", ""]),
        (["01/02/2024", "03/04/2024"], ["01/02/2024", "03/04/2024"]),
        ([f"{n},5" for n in range(15)], [f"{n - n % 3}.5 to {n - n % 3 + 2}.5" for n in range(15)]),
    ],
)
def test_a_column_becomes_a_few_values(cells, labels):
    assert Facet.of(cells).labels.tolist() == labels


def test_a_breakdown_counts_each_value():
    assert Facet.of(["x"] * 5) is None and Facet.of([f"name {n}x" for n in range(40)]) is None
    table = Facet.of(["10", "9", "10", "10"]).breakdown(np.array([True, False, False, True]))
    assert table.to_numpy().tolist() == [["9", 0, 1, 0], ["10", 2, 3, 2 / 3]]
