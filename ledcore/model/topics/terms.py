"""The words or bins that tell a group of items from the rest."""

from dataclasses import dataclass
from os.path import commonprefix
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ledcore.base.arrays import Ints, Matrix
from ledcore.features.featuriser import Featuriser
from ledcore.features.tokens import tokenise
from ledcore.features.vocabulary import carry_meaning
from ledcore.histograms.rows import members_of

_CANDIDATES = 20
_STEM = 4  # letters; "card" and "cards" say the same


@dataclass(frozen=True, eq=False)
class Terms:
    """`use` is items × `names`: 1 for each word that a text has, or the shares of a histogram."""

    names: list[str]
    use: Matrix
    are_words: bool

    @classmethod
    def of(
        cls, featuriser: Featuriser | None, counts: Matrix, texts: list[str] | None
    ) -> Self | None:
        """None for photos and bare vectors, whose bins say nothing to a reader."""
        if featuriser is not None and featuriser.kind == "histograms":
            names = featuriser.bin_labels or featuriser.bin_names
            return cls(list(names), normalize(sparse.csr_array(counts, dtype=float), "l1"), False)
        if featuriser is not None and featuriser.feature == "words":
            words, use = featuriser.bin_names, sparse.csr_array(counts).sign()
        elif texts and (tokens := tokenise(texts)).words:
            words, use = tokens.words, tokens.counts().sign()
        else:
            return None
        meant = np.flatnonzero(carry_meaning(words, use, np.array([], object)))
        return cls([words[column] for column in meant], use[:, meant], True)

    def telling(self, groups: Ints, most: int) -> list[list[str]]:
        """For each group, the terms with the largest p · log(p / q), the best first.

        p is a term's mean use in the group, and q that in the whole collection.
        """
        sizes = np.bincount(groups)
        totals, overall = members_of(groups) @ self.use, self.use.mean(axis=0)
        found = []
        for group, size in enumerate(sizes):
            row = slice(*totals.indptr[group : group + 2])
            columns, used = totals.indices[row], totals.data[row] / max(size, 1)
            scores = used * np.log(used / overall[columns]) if len(sizes) > 1 else used
            best = np.lexsort((columns, -scores))[:_CANDIDATES]
            terms: list[str] = []
            for term in (self.names[column] for column in columns[best[scores[best] > 1e-9]]):
                if not any(self._are_alike(term, other) for other in terms):
                    terms.append(term)
            found.append(terms[:most])
        return found

    def _are_alike(self, term: str, other: str) -> bool:
        shared = len(commonprefix([term, other]))  # noqa: RUF071
        is_form = shared >= max(_STEM, min(len(term), len(other)) - 1) or term == f"{other}s"
        return term == other or (self.are_words and is_form)
