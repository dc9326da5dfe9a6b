"""A collection made ready for exploring: its walk, its tree of topics, and the words for them."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from ledcore.base.arrays import Ints, Labels, Matrix
from ledcore.base.progress import Monitor, portion, silent
from ledcore.dataset import Dataset, Schema
from ledcore.features.encoders.catalogue import offered
from ledcore.features.extraction import chosen_feature, featurise
from ledcore.features.featuriser import Featuriser
from ledcore.features.registry import CHOSEN_BY
from ledcore.features.settings import DEFAULT_FEATURES, FeatureSettings
from ledcore.features.vocabulary import share_few_words
from ledcore.histograms.item_walk import ItemWalk
from ledcore.histograms.rows import unit_rows
from ledcore.histograms.topic_tree import TopicTree
from ledcore.model import previews
from ledcore.model.topics.facets import Facet, facets_of
from ledcore.model.topics.terms import Terms

_FEW = 50


class Counted(Protocol):
    """What a survey needs of a `TrainedModel`."""

    name: str
    ids: list[str]
    counts: Matrix
    featuriser: Featuriser
    excerpts: list[str] | None
    thumbnails: list[bytes] | None
    labels: Labels
    groups: Labels | None
    columns: dict[str, list[str]]
    schema: Schema

    def walk(self, monitor: Monitor = silent) -> ItemWalk: ...


@dataclass(frozen=True, eq=False)
class Survey:
    """All the slow work behind the topics. It depends on no label."""

    name: str
    ids: list[str]
    walk: ItemWalk
    tree: TopicTree
    terms: Terms | None
    excerpts: list[str] | None
    thumbnails: list[bytes] | None
    facets: dict[str, Facet]

    @classmethod
    def of_model(cls, model: Counted, monitor: Monitor = silent) -> Self:
        walk, vectors = model.walk(portion(monitor, 0, 0.7)), model.featuriser.vectors
        tree = TopicTree.grow(walk, model.counts, vectors, portion(monitor, 0.7, 1))
        terms = Terms.of(model.featuriser, model.counts, model.excerpts)
        shown = model.excerpts, model.thumbnails, _facets(model)
        return cls(model.name, model.ids, walk, tree, terms, *shown)

    @classmethod
    def of_dataset(
        cls,
        dataset: Dataset,
        features: FeatureSettings = DEFAULT_FEATURES,
        monitor: Monitor = silent,
    ) -> Self:
        """The same as for a model of all these items, without the cost of learning a distance."""
        feature = chosen_feature(dataset, features)
        is_encoded = "encoder" in feature.options
        counted = 0.7 if is_encoded or (dataset.photos and dataset.vectors is None) else 0.1
        featuriser, counts, vectors = None, None, None
        if dataset.vectors is not None and getattr(feature.factory, "feature", "") == "vectors":
            vectors = unit_rows(dataset.vectors)
        else:
            rows = _few_distinct(dataset) if is_encoded else np.arange(len(dataset))
            featuriser, counts = featurise(
                dataset, features, rows, 0, portion(monitor, 0, counted), labelled=False
            )
            vectors = featuriser.vectors
        rest = portion(monitor, counted, 1)
        walk = ItemWalk.over(counts, vectors, portion(rest, 0, 0.7))
        tree = TopicTree.grow(walk, counts, vectors, portion(rest, 0.7, 0.95))
        excerpts = previews.excerpts(dataset)
        thumbnails = previews.thumbnails(dataset, portion(rest, 0.95, 1))
        terms = Terms.of(featuriser, counts, excerpts)
        facets = _facets(dataset, dataset.origin.layout.get("date_order") if dataset.origin else "")
        return cls(dataset.name, dataset.ids, walk, tree, terms, excerpts, thumbnails, facets)


def can_be_encoded(dataset: Dataset) -> bool:
    return dataset.vectors is None and dataset.kind in CHOSEN_BY and bool(offered(dataset.kind))


def pretrained_advice(dataset: Dataset, features: FeatureSettings) -> str | None:
    """Why a pretrained encoder would find far better topics here, if it would."""
    if not can_be_encoded(dataset) or "encoder" in chosen_feature(dataset, features).options:
        return None
    if dataset.photos:
        return "These topics go by the pixels alone. A pretrained model sees what a photo shows."
    if share_few_words(dataset.texts or []):
        return "Short texts share few words, so a pretrained model finds far better topics."
    return None


def _facets(items: Counted | Dataset, date_order: str | None = "") -> dict[str, Facet]:
    schema = items.schema
    own = {
        schema.label_column or "label": items.labels,
        schema.group_column or "group": items.groups,
    }
    columns = {name: cells.tolist() for name, cells in own.items() if cells is not None}
    return facets_of(columns | items.columns, date_order or "")


def _few_distinct(dataset: Dataset) -> Ints:
    """Rows to serve as an encoder's bins. The walk uses only the vectors, so few will do."""
    marks = previews.fingerprints(dataset)
    assert marks is not None
    return np.unique(marks, return_index=True)[1][:_FEW]
