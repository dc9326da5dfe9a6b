"""A query's hits under each distance, and what the user's marks make of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from scipy import sparse

from ledcore.base.arrays import Matrix
from ledcore.base.memo import memo_of
from ledcore.base.wording import shortened
from ledcore.dataset import UNLABELLED
from ledcore.features.pixel_counts import CHANNELS
from ledcore.files import images
from ledcore.model.distances.known_methods import METHODS
from ledcore.model.feedback import Ranking
from ledcore.model.trained import Resolved, TrainedModel
from ledlab.pictures.bins import Chip, bins_of
from ledlab.pictures.canvas import Event

LONGEST_LABEL = 32
MOST_POINTS = 128  # in the outline of a row of counts
SHIFTED_BINS = 6
BY_EXAMPLES = "examples"  # stands for a method in the table of hits


class Chosen(Event):
    row: int


class Marked(Event):
    row: int
    wanted: bool | None  # None takes the mark back


class Card(msgspec.Struct):
    """An item as the browser draws it: its picture or first words, and its histogram."""

    name: str
    label: str
    text: str | None = None
    image: str | None = None
    curves: list[list[float]] | None = None


class Hit(msgspec.Struct):
    row: int
    distance: str
    right: bool | None


class MethodRow(msgspec.Struct):
    name: str
    colour: str
    tally: str
    overall: str
    hits: list[Hit]


class ExampleCard(msgspec.Struct):
    card: Card
    wanted: bool
    row: int | None  # None for a query, which cannot be taken back


class Feedback(msgspec.Struct):
    examples: list[ExampleCard]
    parts: dict[int, list[float]]  # for each hit, what each example adds to its score
    more: list[Chip]
    less: list[Chip]


class Hits(msgspec.Struct, rename="camel"):
    query: Card
    items: dict[int, Card]
    methods: list[MethodRow]
    short_labels: dict[str, str]  # for the cards, where long ones would be cut alike
    feedback: Feedback | None
    chosen: int | None = None


class Strip(msgspec.Struct):
    photos: list[tuple[int, str, str]]  # row, name and picture
    chosen: int


@dataclass(frozen=True)
class Asked:
    """A query, with what the user says of it."""

    content: Any  # a row of the model, a text, a photo's bytes or a row of numbers
    name: str = ""
    label: str = UNLABELLED
    more: "tuple[Asked, ...]" = ()  # further examples to start from

    @cached_property
    def fingerprint(self) -> str:
        """For keys, which need not keep a large photo."""
        parts = self.name, self.content, [other.fingerprint for other in self.more]
        return sha256(repr(parts).encode()).hexdigest()[:16]


def standing(history: Iterable[Marked]) -> dict[int, bool]:
    """Whether each marked row is wanted, after all these clicks."""
    last = {mark.row: mark.wanted for mark in history}
    return {row: wanted for row, wanted in last.items() if wanted is not None}


def usual_methods(model: TrainedModel) -> list[str]:
    """LED beside the distances that a user of this kind of data would otherwise choose."""
    if model.featuriser.vectors is not None:
        methods = ["led", "cosine"]
    elif model.tree is not None:
        methods = ["led", "l1", "bray-curtis", "weighted-unifrac"]
    else:
        methods = ["led", "l1", "euclidean"]
    return [method for method in methods if method in model.methods]


class Results:
    """The `table` of hits (method, rank, row, id, label, distance, right) and their `picture`.

    With marks or several examples, their ranking stands beside that of LED on the query alone.
    """

    def __init__(
        self,
        model: TrainedModel,
        asked: Asked,
        methods: Sequence[str],
        k: int,
        marks: Mapping[int, bool],
    ) -> None:
        self.query = model.resolve(asked.content)
        card = _query_card(model, asked, self.query)
        given = {self.query.itself: (self.query, ExampleCard(card, True, None))}
        for place, other in enumerate(asked.more):
            also = model.resolve(other.content)
            example = ExampleCard(_query_card(model, other, also), True, None)
            given.setdefault(-1 - place if also.itself is None else also.itself, (also, example))
        for row, wanted in sorted(marks.items(), key=lambda mark: not mark[1]):
            given.setdefault(
                row, (model.resolve(row), ExampleCard(_own_card(model, row), wanted, row))
            )
        like, unlike = (
            [q for q, e in given.values() if e.wanted == side] for side in (True, False)
        )
        self.gathered = [example.itself for example in like if example.itself is not None]

        found, feedback = {}, None
        if len(given) > 1:
            ranking, methods = model.rank_by_examples(like, unlike, k), ["led"]
            feedback = _feedback(model, ranking, [example for _, example in given.values()])
            columns = {"row": ranking.rows, "distance": ranking.distances, "score": ranking.scores}
            found[BY_EXAMPLES] = pd.DataFrame(columns)
        for method in methods:
            nearest = model.neighbors(self.query, k + len(given) - 1, method)[["row", "distance"]]
            found[method] = nearest[~nearest["row"].isin(given)][:k]
        found = {method: _described(model, hits, card.label) for method, hits in found.items()}
        self.table = pd.concat(found, names=["method"]).reset_index("method").reset_index(drop=True)

        items = {int(row): _own_card(model, row) for row in self.table["row"].unique()}
        rows = [
            _method_row(model, method, hits, feedback is not None) for method, hits in found.items()
        ]
        short = memo_of(model).get("short labels", (), lambda: _short_labels(model))
        self._picture = Hits(
            card, items, rows, {i.label: short[i.label] for i in items.values()}, feedback
        )

    def opened(self, clicked: int | None) -> int | None:
        """The hit to explain: the one that was clicked, while it is listed, or else the first."""
        return clicked if clicked in self._picture.items else next(iter(self._picture.items), None)

    def picture(self, clicked: int | None) -> Hits:
        return msgspec.structs.replace(self._picture, chosen=self.opened(clicked))


def _described(model: TrainedModel, hits: pd.DataFrame, wanted: str) -> pd.DataFrame:
    labels = model.labels[hits["row"]]
    hits = hits.assign(
        right=[None if UNLABELLED in (own, wanted) else own == wanted for own in labels]
    )
    hits.insert(0, "rank", range(1, len(hits) + 1))
    hits.insert(2, "id", [model.ids[row] for row in hits["row"]])
    hits.insert(3, "label", labels)
    return hits


def _short_labels(model: TrainedModel) -> dict[str, str]:
    labels = list(set(model.labels))
    return dict(zip(labels, shortened(labels, LONGEST_LABEL), strict=True))


def _feedback(model: TrainedModel, ranking: Ranking, examples: list[ExampleCard]) -> Feedback:
    def shifted(sign: int) -> list[Chip]:
        if model.featuriser.vectors is not None:  # its bins are examples, as the marks are
            return []
        gains = sign * ranking.shift * model.word_table.is_listed
        return [bins_of(model).chip(p) for p in np.argsort(-gains)[:SHIFTED_BINS] if gains[p] > 0]

    parts = dict(zip(ranking.rows.tolist(), ranking.parts.tolist(), strict=True))
    return Feedback(examples, parts, shifted(1), shifted(-1))


def _method_row(
    model: TrainedModel, method: str, hits: pd.DataFrame, has_examples: bool
) -> MethodRow:
    known = hits["right"].dropna()
    tally = f"{known.sum()} of {len(known)} right" if len(known) else ""
    if method == BY_EXAMPLES:
        name, colour = "With your examples", METHODS["led"].colour
        remark = "score: higher is nearer"
        shown = [f"{score:.2f}" for score in hits["score"]]
    else:
        name, colour, remark = model.names[method], METHODS[method].colour, ""
        shown = list(map(_shown, hits["distance"]))
        if has_examples:
            name, colour = f"{name} on the query alone", "grey"
        elif model.report and (overall := model.report.map.get(method)):
            remark = f"ranking score over all held-out items: {overall:.2f}"
    cards = list(map(Hit, hits["row"].tolist(), shown, hits["right"].tolist()))
    return MethodRow(name, colour, tally, remark, cards)


def _shown(distance: float) -> str:
    return f"{distance:,.0f}" if distance >= 100 else f"{distance:#.3g}"


def _query_card(model: TrainedModel, query: Asked, resolved: Resolved) -> Card:
    itself = resolved.itself
    if isinstance(query.content, int) and itself is not None:
        return _own_card(model, itself)
    name, label = query.name, query.label
    if itself is not None:
        name, label = model.ids[itself], label or model.labels[itself]
    if isinstance(query.content, bytes):
        return _photo_card(model, name, label, query.content)
    if isinstance(query.content, str):
        return Card(name, label, text=query.content[:1000])
    return Card(name or "Your row", label, curves=[_outline(resolved.counts)])


def _own_card(model: TrainedModel, row: int) -> Card:
    name, label = model.ids[row], model.labels[row]
    if model.thumbnails:
        return _photo_card(model, name, label, model.thumbnails[row])
    if model.excerpts:
        return Card(name, label, text=model.excerpts[row])
    return Card(name, label, curves=[_outline(model.counts[[row]])])


def _photo_card(model: TrainedModel, name: str, label: str, photo: bytes) -> Card:
    copy = images.working_copy(photo)
    card = Card(name, label, image=images.data_url(images.thumbnail(copy)))
    if model.featuriser.vectors is None:  # colours say nothing of how vectors compare
        card.curves = CHANNELS.transform([copy]).reshape(3, -1).tolist()
    return card


def _outline(counts: Matrix) -> list[float]:
    """A row of counts, pooled to a few points and scaled to a height of 100."""
    row = np.ravel(counts.toarray() if sparse.issparse(counts) else counts)
    pools = np.array_split(row, min(len(row), MOST_POINTS))
    heights = np.array([pool.max() for pool in pools])
    return np.round(heights / heights.max() * 100, 1).tolist()
