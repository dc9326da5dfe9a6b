"""Reading a learned chain: its word table, the hierarchy of its bins, and bins by name."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import sparse

from ledcore.base.arrays import Bools, Floats, Ints, Labels, Matrix
from ledcore.base.checks import whole_number
from ledcore.base.errors import InputError
from ledcore.base.wording import listed, quoted
from ledcore.dataset import UNLABELLED
from ledcore.features.featuriser import Featuriser
from ledcore.features.tokens import UNSPACED, words_of
from ledcore.features.vocabulary import carry_meaning
from ledcore.histograms.chains.tree import Tree
from ledcore.histograms.estimator import LED
from ledcore.histograms.explain import Ranked
from ledcore.histograms.rows import document_frequency

HEAVIEST = TYPICAL_ROWS = 8
COMMON_WORDS = 1500  # beyond these, names and misspellings would crowd a word table
_FEWEST_USERS, _FEWEST_LISTED = 3, 100  # texts that use a listed word, unless few words have them
_CANDIDATES = 40
_LEVEL = 1e-12  # chances that differ by less are equal
_WELL_KNOWN = 30  # items; a bin that fewer use makes a less typical row


@dataclass(frozen=True)
class Usage:
    """How the items fill the bins, in the histograms that the chain sees."""

    mass: Floats  # each bin's mean share
    users: Ints  # how many items fill each bin
    # For each class, the largest first: the bins whose mean share most exceeds `mass`, by how much.
    heaviest: dict[str, Ranked]


def usage(led: LED, counts: Matrix, labels: Labels) -> Usage:
    histograms = led.histograms(counts)
    mass = np.ravel(histograms.mean(axis=0))
    classes, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = sparse.csr_array((1 / sizes[codes], (codes, np.arange(len(codes)))))
    means = sparse.csr_array(members @ histograms)  # classes × bins may be too large to fill
    heaviest = {}
    for code in np.argsort(-sizes, kind="stable"):
        row = slice(*means.indptr[code : code + 2])
        bins, excess = means.indices[row], means.data[row] - mass[means.indices[row]]
        best = np.lexsort((bins, -excess))[: min(HEAVIEST, np.count_nonzero(excess > 1e-12))]
        if classes[code] != UNLABELLED and best.size:
            heaviest[str(classes[code])] = Ranked(bins[best], excess[best])
    return Usage(mass, document_frequency(histograms), heaviest)


class WordTable:
    """The paper's table: for a bin q, the bins p with the largest T[p, q].

    `counts` and `labels` are those of the items that `led` learned from. With `all_bins`, the
    methods also list pairs of words, stop words and rare words.
    """

    def __init__(self, led: LED, featuriser: Featuriser, counts: Matrix, labels: Labels) -> None:
        self._chain, self._featuriser = led.distance_.chain, featuriser
        self._names, self._are_words = featuriser.bin_names, featuriser.bin_noun == "word"
        self.usage = usage(led, counts, labels)
        self.is_listed: Bools = np.ones(len(self._names), bool)
        if featuriser.bin_items is not None:  # classes and traits hang at the root, near nothing
            self.is_listed[len(featuriser.bin_items) :] = False
        if self._are_words and (meant := carry_meaning(self._names, counts, labels)).sum() > 1:
            shared = meant & (self.usage.users >= _FEWEST_USERS)
            self.is_listed = shared if shared.sum() >= _FEWEST_LISTED else meant
            self.is_listed &= self.is_listed.cumsum() <= COMMON_WORDS  # the commonest come first

    @cached_property
    def finder(self) -> "BinFinder":
        return BinFinder(self._names, self._featuriser.bin_labels or [])

    @cached_property
    def why_none(self) -> str | None:
        """Why this chain gives no table, or None if it does."""
        heavy = np.argsort(-self.usage.mass, kind="stable")[:_CANDIDATES].tolist()
        if not all(_is_level(self._chain.column(q), q) for q in heavy):
            return None
        return (
            "This model's chain is untrained: every step is as likely as any other, so no "
            f"{self._featuriser.bin_noun} is nearer than the rest. Training keeps that chain when "
            "it finds no better one. Try more items, more labels or another solver."
        )

    def find(self, name: str) -> int | None:
        """The bin of this name. A word may be given in another form, such as "cards" for "card"."""
        if (q := self.finder.find(name)) is not None or not self._are_words:
            return q
        bins = self._featuriser.transform([name]).nonzero()[1]
        return int(bins[0]) if len(bins) == len(name.split()) == 1 else None

    def top(self, q: int, k: int = 4, *, outgoing: bool = False, all_bins: bool = False) -> Ranked:
        """The k bins that most often step to `q`, or that it steps to. Empty if all tie."""
        values = self._chain.row(q) if outgoing else self._chain.column(q)
        bins = np.flatnonzero(self.is_listed | all_bins)
        if _is_level(values, q):
            bins = bins[:0]
        ranked = bins[np.argsort(-values[bins], kind="stable")]
        bins = np.fromiter(islice((p for p in ranked if not self._overlap(p, q)), k), int)
        return Ranked(bins, values[bins])

    def typical(self, count: int = TYPICAL_ROWS) -> list[int]:
        """The most typical bin of each class in turn, then heavy bins that others often step to.

        A bin that leads to an earlier choice would repeat that row of the table, so it comes last.
        """
        mass, is_listed = self.usage.mass, self.is_listed
        # Heavy is not enough: a word like "used" is heavy in one class and common in the rest.
        known = np.log1p(np.minimum(self.usage.users, _WELL_KNOWN))
        typical = [
            top.bins[np.argsort(mass[top.bins] / top.values / known[top.bins], kind="stable")]
            for top in self.usage.heaviest.values()
        ]
        ranks = zip_longest(*(bins[is_listed[bins]].tolist() for bins in typical))
        candidates = list(dict.fromkeys(q for rank in ranks for q in rank if q is not None))
        if len(candidates) < count:
            heavy = np.argsort(-mass, kind="stable")
            heavy = heavy[is_listed[heavy]][:_CANDIDATES]
            candidates += sorted(heavy.tolist(), key=lambda q: -self.top(q).values.sum())
        chosen: list[int] = []
        covered: set[int] = set()
        for q in candidates:
            if q not in covered and len(chosen) < count:
                chosen.append(q)
                covered.update([q, *self.top(q).bins.tolist()])
        return list(dict.fromkeys(chosen + candidates))[:count]

    def frame(
        self,
        words: str | Iterable[str | int] | None = None,
        k: int = 4,
        *,
        outgoing: bool = False,
        all_bins: bool = False,
    ) -> pd.DataFrame:
        """The `top` of each word or bin number, as `to`, `from` and `probability`.

        By default, the `typical` words. Refuses an unknown word, and an untrained chain.
        """
        k = whole_number(k, "number of words", 1)
        steps = []
        for q in self.rows(words):
            top = self.top(q, k, outgoing=outgoing, all_bins=all_bins)
            pairs = zip(top.bins, top.values, strict=True)
            steps += [(self._names[q], self._names[p], value) for p, value in pairs]
        ends = ["from", "to"] if outgoing else ["to", "from"]
        return pd.DataFrame(steps, columns=[*ends, "probability"])

    def rows(self, words: str | Iterable[str | int] | None) -> list[int]:
        """The bins of these words, or the typical ones."""
        if self.why_none:
            raise InputError(self.why_none)
        if words is None:
            return self.typical()
        return list(
            map(self._bin, words if np.iterable(words) and not isinstance(words, str) else [words])
        )

    def _bin(self, word: object) -> int:
        if isinstance(word, Integral) and 0 <= int(word) < len(self._names):
            return int(word)
        if (q := self.find(str(word))) is not None:
            return q
        near = [self._names[p] for p in self.finder.suggest(str(word))]
        hint = f" Did you mean {listed(near, 3)}?" if near else ""
        raise InputError(f"The model has no {self._featuriser.bin_noun} {quoted(word)}.{hint}")

    def _overlap(self, p: int, q: int) -> bool:
        """Whether the bins are one, or a phrase and its word, which no table needs to join."""
        if p == q or not self._are_words:
            return p == q
        short, long = sorted((self._names[p], self._names[q]), key=len)
        if UNSPACED.search(short):
            return short in long
        return not set(words_of(short)).isdisjoint(words_of(long))


def _is_level(chances: Floats, q: int) -> bool:
    """Whether the other bins are all equally likely. Of two bins, the other is the only choice."""
    return len(chances) > 2 and bool(np.ptp(np.delete(chances, q)) <= _LEVEL)


def random_swap_cost(led: LED, counts: Matrix) -> float:
    """The mean commute time between two different bins, each drawn by its mean share."""
    chain = led.distance_.chain
    mass = np.ravel(led.histograms(counts).mean(axis=0))[chain.order]
    return float(mass @ chain.spread(mass[:, None])[:, 0] / max(1 - mass @ mass, 1e-12))


class BinFinder:
    """Finds bins by any of their names, whatever the case and Unicode form that is typed."""

    def __init__(self, *names: Sequence[str]) -> None:
        self._exact = {name: bin_ for each in names for bin_, name in enumerate(each)}
        self._folded = {_fold(name): bin_ for name, bin_ in reversed(self._exact.items())}

    def find(self, name: str) -> int | None:
        return self._exact.get(name, self._folded.get(_fold(name)))

    def containing(self, part: str) -> list[int]:
        """The bins with `part` in a name, the shortest name first."""
        wanted = _fold(part)
        names = sorted((known for known in self._folded if wanted in known), key=len)
        return list(dict.fromkeys(self._folded[name] for name in names))

    def suggest(self, *names: str) -> list[int]:
        """For each name, a few bins that are spelled nearly like it or contain it."""
        found: list[int] = []
        for wanted in map(_fold, names):
            close = difflib.get_close_matches(wanted, self._folded, cutoff=0.7)
            found += [self._folded[known] for known in close] + self.containing(wanted)[:3]
        return list(dict.fromkeys(found))


def nearest_swatch(swatches: Sequence[str], colour: str) -> int:
    """The bin whose `#rrggbb` swatch is nearest to `colour`.

    >>> nearest_swatch(["#000000", "#ff0000", "#ffffff"], "#d02010")
    1
    """
    rgb = np.array([list(bytes.fromhex(code[1:])) for code in (colour, *swatches)])
    return int(np.square(rgb[1:] - rgb[0]).sum(axis=1).argmin())


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class BinTree:
    """A SciPy linkage: nodes below `n_bins` are the bins, and each later node joins two."""

    def __init__(self, merges: Floats, mass: Floats) -> None:
        self._tree, self._mass = Tree.from_linkage(merges), mass
        self._pairs = merges[:, :2].astype(int)
        self.n_bins, self.root = len(mass), self._tree.n_nodes - 1
        self.sizes = self._tree.sizes
        self.heights = np.concatenate([np.zeros(self.n_bins), merges[:, 2]])

    def children(self, node: int) -> list[int]:
        """The two nodes that `node` joins, from left to right."""
        return self.in_order(self._pairs[node - self.n_bins]).tolist()

    def in_order(self, nodes: Ints) -> Ints:
        """`nodes` from left to right, which puts related bins side by side."""
        return nodes[np.argsort(self._tree.starts[nodes], kind="stable")]

    def heaviest(self, node: int, count: int) -> Ints:
        """The heaviest bins below `node`."""
        start = self._tree.starts[node]
        bins = self._tree.order[start : start + self.sizes[node]]
        return bins[np.argsort(-self._mass[bins], kind="stable")[:count]]

    def branches(self, node: int, count: int) -> list[int]:
        """`node` cut into at most `count` branches, by always splitting the one with most bins."""
        found = [node]
        while len(found) < min(count, self.sizes[node]):
            largest = int(self.sizes[found].argmax())
            found[largest : largest + 1] = self.children(found[largest])
        return found

    def enclosing(self, node: int, size: int) -> int:
        """The lowest node from `node` upwards that holds `size` bins, or else the root."""
        while node != self.root and self.sizes[node] < size:
            node = int(self._tree.parent[node])
        return node

    def parents(self) -> Ints:
        """The parent of every node but the root, which is the last."""
        return self._tree.parent
