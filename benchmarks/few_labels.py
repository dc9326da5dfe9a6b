"""Search as labels are added: a label must never make the distance worse.

    python -m benchmarks.few_labels --data DIR [--cache DIR] [--part vectors|counts|speed]

Of 3,000 items, some of the first half get their labels. The second half, which never do, search
among themselves. A cell is precision at 5 / mean average precision. It must be at most .01 below
the model without labels, and not below the control. With "half of the classes", the first half
get labels only in those classes, and the items of the other classes search among themselves.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.measure import print_table, timed, verdict
from benchmarks.pretrained import encoded, pair, trainer_of, vectors_of
from ledcore import Dataset, TrainedModel, read_dataset
from ledcore.base.arrays import Floats, Ints, Labels
from ledcore.dataset import UNLABELLED
from ledcore.features.featuriser import TrainingSet
from ledcore.features.prototypes import Collection
from ledcore.histograms.item_walk import ItemWalk
from ledcore.histograms.rows import unit_rows
from ledcore.model.scoring import average_precision
from ledcore.model.splits import Split

TEXTS = {"Banking77": "text/banking77.csv.gz"} | {
    name: f"suite/{name}.csv.gz" for name in ("stackoverflow", "trec", "movie-sentences")
}
LONGER = {name: f"suite/{name}.csv.gz" for name in ("bbc", "dbpedia-italian", "ohsumed")}
FILES = {
    "vectors": TEXTS | LONGER | {"Caltech-101": "photos/caltech101.zip"},
    "counts": TEXTS | {"Corel-1k": "photos/corel1k.zip"},
}
SIZE, SHARES = 3000, (0.02, 1 / 15, 0.2, 0.5)
LEAST_GAIN = {"Banking77": 0.19, "stackoverflow": 0.15}  # in MAP over cosine, at a fifth labelled


def sample(dataset: Dataset) -> Dataset:
    rows = np.random.default_rng(1).permutation(len(dataset))[:SIZE]
    if dataset.vectors is not None:
        return Dataset.from_vectors(dataset.vectors[rows], dataset.labels[rows])
    ids, labels = [dataset.ids[row] for row in rows], dataset.labels[rows]
    if dataset.texts:
        return Dataset.from_texts([dataset.texts[row] for row in rows], labels)
    photos = dataset.photos or []
    return Dataset(dataset.name, "photos", ids, labels, photos=[photos[row] for row in rows])


def fitted(dataset: Dataset, known: Ints) -> TrainedModel:
    everything = np.arange(len(dataset))
    labels = np.where(np.isin(everything, known), dataset.labels, UNLABELLED)
    return trainer_of(replace(dataset, labels=labels), "led").run(
        Split(everything, everything[:0], 0)
    )


def among(model: TrainedModel, rows: Ints, truth: Labels, method: str = "led") -> Floats:
    rows = model.usable(rows, labelled=False)
    codes, others = np.unique(truth[rows], return_inverse=True)[1], ~np.eye(len(rows), dtype=bool)
    distances = model.distances(method, rows).to_numpy()[others].reshape(len(rows), -1)
    classes = np.broadcast_to(codes, others.shape)[others].reshape(len(rows), -1)
    nearest = np.take_along_axis(classes, np.argpartition(distances, 5)[:, :5], axis=1)
    precision = average_precision(distances, codes, classes)
    return np.array([np.mean(nearest == codes[:, None]), precision.mean()])


def curve(name: str, dataset: Dataset) -> Iterator[list[str]]:
    truth, (first, second) = dataset.labels, np.array_split(np.arange(len(dataset)), 2)
    plain = fitted(dataset, first[:0])
    control, start = (among(plain, second, truth, method) for method in (plain.control, "led"))
    yield [name, "0", pair(control), pair(start), verdict(all(start >= control))]
    for share in SHARES:
        count = round(share * len(dataset))
        found = among(fitted(dataset, first[:count]), second, truth)
        met = [all(found >= np.maximum(start - 0.01, control))]
        if share == 0.2 and name in LEAST_GAIN and dataset.vectors is not None:
            met.append(found[1] >= control[1] + LEAST_GAIN[name])
        yield ["", str(count), "", pair(found), ", ".join(map(verdict, met))]
    if len(classes := np.unique(truth)) >= 4:
        is_known = np.isin(truth, classes[::2])
        model, others = fitted(dataset, first[is_known[first]]), second[~is_known[second]]
        control, found = (among(model, others, truth, method) for method in (model.control, "led"))
        yield [
            "",
            "half of the classes",
            pair(control),
            pair(found),
            verdict(all(found >= control)),
        ]


def speed(dataset: Dataset) -> Iterator[list[str]]:
    """The tickets, and noisy copies of some, make up 20,000 items."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.arange(20_000) % len(dataset))
    vectors = vectors_of(dataset)[rows]
    vectors, truth = unit_rows(vectors + rng.normal(0, 0.01, vectors.shape)), dataset.labels[rows]
    everything, walk = np.arange(len(rows)), ItemWalk.over_vectors(vectors)
    collection = Collection(TrainingSet(Dataset.from_vectors(vectors), everything), vectors)

    def suggest(count: int) -> None:
        targets = truth[:count, None] == np.unique(truth)
        walk.spread(everything[:count], targets).scores(walk.items)

    def relabel(count: int) -> None:
        bins, _ = collection.with_labels(np.where(everything < count, truth, UNLABELLED))
        bins.histograms(vectors, collection.matched)

    def regress(count: int) -> None:
        LogisticRegression(C=10).fit(vectors[:count], truth[:count]).predict_proba(vectors)

    for count in 200, 1_000, 5_000:
        seconds = [timed(partial(work, count), 2)[0] for work in (suggest, relabel, regress)]
        met = ", ".join(verdict(ours <= 0.3) for ours in seconds[:2])
        yield [f"{count:,}", *(f"{each:.2f} s" for each in seconds), met]


@click.command(help=__doc__)
@click.option("--data", type=Path, required=True)
@click.option("--cache", type=Path, help="A folder that keeps the vectors between runs.")
@click.option("--part", type=click.Choice([*FILES, "speed"]), default="vectors")
@click.option("--set", "sets", multiple=True, help="Only the dataset of this name.")
def main(data: Path, cache: Path | None, part: str, sets: list[str]) -> None:
    if part == "speed":
        header = ["Labels", "Class scores", "New distance", "Logistic regression", "≤ 0.3 s"]
        print_table(header, speed(encoded(data / TEXTS["Banking77"], cache)))
        return
    read = partial(encoded, cache=cache) if part == "vectors" else read_dataset
    curves = (curve(name, sample(read(data / FILES[part][name]))) for name in sets or FILES[part])
    header = ["Data", "Labels", "Cosine" if part == "vectors" else "L1", "LED", "Targets"]
    print_table(header, (row for rows in curves for row in rows))


if __name__ == "__main__":
    main()
