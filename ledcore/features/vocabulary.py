"""Texts as counts of words: which words become bins, and how a new text is counted."""

import itertools
from collections.abc import Container, Iterator, Sequence
from statistics import median
from string import ascii_lowercase, digits
from typing import Annotated, Literal, Self, TypeAlias

import msgspec
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr
from scipy.stats import entropy
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ledcore.base.arrays import Bools, Ints, Labels, Matrix, evenly
from ledcore.base.errors import InputError
from ledcore.base.limits import MAX_BINS, MAX_DENSE_BINS
from ledcore.base.progress import Monitor, silent
from ledcore.base.wording import counted, listed
from ledcore.dataset import UNLABELLED
from ledcore.features.featuriser import Featuriser, TrainingSet
from ledcore.features.tokens import (
    TOKENISERS,
    UNSPACED,
    Tokens,
    dataset_tokens,
    tokenise,
    words_of,
)
from ledcore.files.bundle import Section
from ledcore.histograms.rows import document_frequency, members_of

StopWords: TypeAlias = Literal["auto", "english"] | tuple[str, ...] | None

_SHORT_TEXT = 15  # words, as the median over the training texts
_FEW_SHARED = 50  # words; below this median, a pretrained encoder is advised
_MOST_WORDS, _MOST_SHORT_PAIRS, _MOST_LONG_PAIRS = 90_000, 40_000, 105_000  # when automatic
_FEWEST_PAIR_USERS, _MOST_PAIR_USERS, _RARER_THAN_WORDS = 3, 29, 3  # texts; texts; times
_SHORT_PAIR_COUNT = 0.25  # at full count, pairs drown a short text's words and accuracy falls
AND = " + "  # joins two words of one short text, wherever they stand in it
_MOST_PAIRED = 50_000  # texts that pairs are chosen from; the commonest show in any such sample
_MANY_TEXTS, _MOST_ENDINGS = 1_000, 4
_COMMON_SHARE, _FEWEST_COMMON = 0.01, 20  # of the texts, for a word to be tested as a stop word
_ENGLISH_SHARE = 0.15  # of words that are English stop words; English prose has about half
_UNINFORMATIVE = 0.05  # of the classes' entropy

_CONTRACTIONS = ("", "'s", "'m", "'d", "'re", "'ve", "'ll", "n't")
_ENGLISH = frozenset(
    [word + ending for word in ENGLISH_STOP_WORDS for ending in _CONTRACTIONS]
    + ["can't", "won't", "didn't", "doesn't", *ascii_lowercase, *digits]
)
_NEGATIONS = frozenset(
    ["no", "not", "nor", "never", "neither", "none", "nothing", "nobody", "cannot", "without"]
    + [word for word in _ENGLISH if word.endswith("n't")]
)
# The list was made for searching, and holds words that are some datasets' very subject.
_TOPICAL = """amount bill bottom call cry describe detail empty fill fire front full interest mill
    move name part serious side system thick thin top"""
_FILLERS = "did does doing done just got having im ive dont cant didnt doesnt isnt"
_FUNCTION_WORDS = _ENGLISH.difference(_TOPICAL.split()).union(_FILLERS.split())


class _Saved(msgspec.Struct):
    bin_names: list[str]
    joins_forms: bool
    tokeniser: Literal[1, 2]
    pair_count: Annotated[float, msgspec.Meta(gt=0, le=1)]


class Vocabulary(Featuriser):
    """The featuriser of texts. Its bins are words, the commonest first, then any pairs of words:
    neighbours such as "top up", and words that occur together, such as "card + stolen"."""

    kind, feature, bin_noun = "texts", "words", "word"

    def __init__(
        self,
        bin_names: list[str],
        joins_forms: bool = False,
        tokeniser: int = 2,
        pair_count: float = 1.0,
    ) -> None:
        self.bin_names, self._joins_forms, self._tokeniser = bin_names, joins_forms, tokeniser
        self._pair_count = pair_count
        # A word's number is its bin. Stop words that occur only in pairs are numbered after those.
        number_of = self._number_of = {name: index for index, name in enumerate(bin_names)}
        pairs = {index: name.split(" ") for index, name in enumerate(bin_names) if " " in name}
        for p, *_, q in pairs.values():
            number_of.setdefault(p, len(number_of))
            number_of.setdefault(q, len(number_of))
        size = len(number_of)
        keys = {
            (size * len(joint) + number_of[p]) * size + number_of[q]: index
            for index, (p, *joint, q) in pairs.items()
        }
        self._reach = _SHORT_TEXT if any(AND in name for name in bin_names) else 0
        self._pair_keys, self._pair_bins = pd.Index(keys, int), np.array([*keys.values()], int)

    @classmethod
    def fit(
        cls,
        training: TrainingSet,
        monitor: Monitor,
        vocabulary_size: int | Literal["auto"] | None,
        stop_words: StopWords,
    ) -> tuple[Self, Matrix]:
        """The vocabulary of the training texts, and all texts' counts of it."""
        dataset, rows = training.dataset, training.rows
        tokens = dataset_tokens(dataset, monitor)
        words, counts = tokens.words, tokens.counts()[rows]
        are_short = bool(np.median(counts.sum(axis=1)) <= _SHORT_TEXT)
        if stop_words == "auto":
            labels = dataset.labels[rows] if training.labelled else None
            stopped = [] if are_short else _uninformative_words(counts, words, labels)
        elif stop_words == "english":
            stopped = list(_ENGLISH)
        else:
            stopped = words_of(" ".join(stop_words or ()))

        used = {words[column] for column in np.flatnonzero(document_frequency(counts))}
        used.difference_update(stopped)
        if len(used) < 2:
            raise InputError(
                "The training texts hold fewer than two different words, not counting stop words. "
                "Check the text column, or turn stop words off."
            )
        if vocabulary_size != "auto":
            most = min(vocabulary_size or MAX_BINS, MAX_BINS)
            vocabulary = cls(_commonest(counts, words, used)[:most])
        elif are_short:
            # A stop word that she named must not come back as a form of another word.
            vocabulary = cls._of_short_texts(tokens, rows, used, joins_forms=not stopped)
        else:
            in_pairs = used.union(stopped) if stop_words == "auto" else used
            vocabulary = cls._of_long_texts(tokens, rows, counts, used, in_pairs)
        vocabulary.notes = [vocabulary._summary()] if vocabulary_size == "auto" else []
        if stop_words == "auto":
            vocabulary.notes = [*vocabulary.notes, _stop_word_summary(stopped, are_short)]
        return vocabulary, vocabulary._count(tokens)

    @classmethod
    def _of_short_texts(cls, tokens: Tokens, rows: Ints, used: set[str], joins_forms: bool) -> Self:
        """Short texts share few words, so a word's forms share a bin, and pairs get their own.

        A tree gives a word one place, but where classes are many it takes two words to tell one.
        """
        roots = sorted(word for word in used if used.isdisjoint(_stems(word)))
        if not joins_forms or not 2 <= len(roots) < len(used):
            roots, joins_forms = sorted(used), False
        counts = tokens.counts(cls(roots, joins_forms)._numbers(tokens.words), len(roots))[rows]
        words = _automatic_words(counts, roots, used)

        numbers = cls(words, joins_forms)._numbers(tokens.words)
        read = rows[evenly(len(rows), _MOST_PAIRED)]
        keys, users = tokens.pair_frequencies(read, numbers, len(words), _SHORT_TEXT)
        names = _pair_names(words, keys, users, users >= _FEWEST_PAIR_USERS, _MOST_SHORT_PAIRS)
        return cls(words + names, joins_forms, pair_count=_SHORT_PAIR_COUNT)

    @classmethod
    def _of_long_texts(
        cls, tokens: Tokens, rows: Ints, counts: Matrix, used: set[str], in_pairs: set[str]
    ) -> Self:
        """In a large set, rare words and rare pairs show which texts quote or answer each other."""
        words = _automatic_words(counts, tokens.words, used)
        if len(words) <= MAX_DENSE_BINS or len(rows) < _MANY_TEXTS:
            return cls(words)
        numbers = np.array([n if word in in_pairs else -1 for n, word in enumerate(tokens.words)])
        keys, users = tokens.pair_frequencies(rows, numbers, len(numbers))
        pairs = np.column_stack(np.divmod(keys, len(numbers)))
        is_bin = np.array([word in used for word in tokens.words])
        is_rare = (users >= _FEWEST_PAIR_USERS) & (users <= _MOST_PAIR_USERS)
        # A pair that one of its words hardly occurs without would only repeat that word.
        is_new = document_frequency(counts)[pairs].min(axis=1) > _RARER_THAN_WORDS * users
        chosen = is_rare & is_new & is_bin[pairs].any(axis=1)
        names = _pair_names(tokens.words, keys, users, chosen, _MOST_LONG_PAIRS)
        return cls(_commonest(counts, tokens.words, used)[:_MOST_WORDS] + names)

    @classmethod
    def load(cls, section: Section) -> Self:
        return cls(*msgspec.structs.astuple(section.settings(_Saved)))

    def to_section(self) -> Section:
        saved = {"joins_forms": self._joins_forms, "tokeniser": self._tokeniser}
        return Section({"bin_names": self.bin_names, "pair_count": self._pair_count, **saved})

    def transform(self, items: Sequence[str], monitor: Monitor = silent) -> Matrix:
        """How often each text uses each word of the vocabulary."""
        return self._count(tokenise(items, TOKENISERS[self._tokeniser], monitor))

    def why_empty(self) -> str:
        words = self.bin_names
        return (
            f"None of the words of this text is among the {len(words):,} that the model knows. "
            f"Try a longer text, or words such as {', '.join(words[:5])}."
        )

    def _numbers(self, words: list[str]) -> Ints:
        """Each word's number, or −1."""
        known = self._number_of
        if self._joins_forms:
            words = [_known_form(word, known) for word in words]
        return np.array([known.get(word, -1) for word in words], np.int32)

    def _count(self, tokens: Tokens) -> Matrix:
        numbers, n_bins = self._numbers(tokens.words), len(self.bin_names)
        counts = tokens.counts(np.where(numbers < n_bins, numbers, -1), n_bins)
        if not len(self._pair_keys):
            return counts
        for texts, keys in tokens.pairs(numbers, len(self._number_of), self._reach):
            known = (found := self._pair_keys.get_indexer(keys)) >= 0
            places = texts[known], self._pair_bins[found[known]]
            counts += sparse.csr_array(
                (np.full(known.sum(), self._pair_count), places), counts.shape
            )
        return counts

    def _summary(self) -> str:
        n_pairs = len(self._pair_keys)
        text = f"Vocabulary chosen from the training texts: {len(self.bin_names) - n_pairs:,} words"
        if n_pairs:
            text += f" and {counted(n_pairs, 'pair')} of words"
        if self._joins_forms:
            text += ". Forms such as “card” and “cards” count as one word"
        return f"{text}."


def carry_meaning(names: list[str], counts: Matrix, labels: Labels) -> Bools:
    """Which bins are single words, and neither numbers nor stop words of English or these texts."""
    stopped = set(_FUNCTION_WORDS)
    if len(set(labels) - {UNLABELLED}) > 1:
        stopped.update(_uninformative_words(counts, names, labels))
    return np.array([not (" " in name or name.isdigit() or name in stopped) for name in names])


def share_few_words(texts: Sequence[str]) -> bool:
    """Whether the texts are too short to have many words in common, whatever they say."""
    return median(map(len, opening_words(texts))) < _FEW_SHARED


def opening_words(texts: Sequence[str]) -> list[list[str]]:
    """The first words of about a hundred texts from all over the list."""
    return [words_of(text[:1000]) for text in texts[:: 1 + len(texts) // 100]]


def look_english(texts: Sequence[str]) -> bool:
    words = list(itertools.chain(*opening_words(texts)))
    return sum(word in ENGLISH_STOP_WORDS for word in words) >= _ENGLISH_SHARE * len(words)


def _commonest(counts: Matrix, words: list[str], allowed: Container[str]) -> list[str]:
    ranked = sorted(zip((-counts.sum(axis=0)).tolist(), words, strict=True))
    return [word for total, word in ranked if total and word in allowed]


def _automatic_words(counts: Matrix, words: list[str], allowed: set[str]) -> list[str]:
    """All words if they are few, or else those that two texts or more share."""
    chosen = _commonest(counts, words, allowed)
    shared = {words[column] for column in np.flatnonzero(document_frequency(counts) > 1)}
    if len(chosen) > MAX_DENSE_BINS and len(shared & allowed) > 1:
        chosen = [word for word in chosen if word in shared]
    return chosen[:_MOST_WORDS]


def _pair_names(words: list[str], keys: Ints, users: Ints, chosen: Bools, most: int) -> list[str]:
    """The commonest first. A script without spaces is split into pairs already."""
    order = np.argsort(-users[chosen], kind="stable")[:most]
    parts = np.unravel_index(keys[chosen][order], (2, len(words), len(words)))
    names = (words[p] + (" ", AND)[kind] + words[q] for kind, p, q in zip(*parts, strict=True))
    return [name for name in names if name.isascii() or not UNSPACED.search(name)]


def _uninformative_words(counts: Matrix, words: list[str], labels: Labels | None) -> list[str]:
    """Common words that the classes use alike, or without classes the English stop words.

    The commonest come first, and a negation is never among them.
    """
    if labels is None or len(set(labels) - {UNLABELLED}) < 2:
        return _commonest(counts, words, _ENGLISH - _NEGATIONS)
    present = counts[labels != UNLABELLED].sign()
    codes = np.unique(labels[labels != UNLABELLED], return_inverse=True)[1]
    frequency = document_frequency(present)
    common = np.flatnonzero(frequency >= max(_COMMON_SHARE * len(codes), _FEWEST_COMMON))
    if not len(common):
        return []
    members = members_of(codes)
    prior = members @ present.sum(axis=1) / present.nnz
    shares = (members @ present[:, common]).tocoo()
    terms = rel_entr(shares.data / frequency[common][shares.col], prior[shares.row])
    divergence = np.bincount(shares.col, terms)
    # Where no word says much, as between authors, the best of them must still stay.
    stopped = common[divergence < min(_UNINFORMATIVE * entropy(prior), divergence.mean())]
    ranked = stopped[np.argsort(-frequency[stopped], kind="stable")]
    return [words[column] for column in ranked if words[column] not in _NEGATIONS]


def _stop_word_summary(stopped: list[str], are_short: bool) -> str:
    if stopped:
        return f"Left out as stop words, being common and saying little: {listed(stopped, 5)}."
    return f"No stop words were left out{', since the texts are short' if are_short else ''}."


def _stems(word: str) -> Iterator[str]:
    """What `word` may be an English inflection of.

    >>> list(_stems("topped")), "charge" in _stems("charging")
    (['toppe', 'topp', 'top'], True)
    """
    for ending in ("s", "es", "ed", "ing", "ly"):
        stem = word.removesuffix(ending)
        if stem != word and len(stem) >= 3 and not word.endswith("ss"):
            is_verb = ending in ("ed", "ing")
            yield from (stem + "e", stem) if is_verb else (stem,)
            if is_verb and stem[-1] == stem[-2]:
                yield stem[:-1]


def _known_form(word: str, known: Container[str]) -> str:
    """`word` if it is known, or else its nearest known stem, as "set" is of "settings"."""
    forms = [word]
    for _ in range(_MOST_ENDINGS):
        if found := [form for form in forms if form in known]:
            return found[0]
        forms = [stem for form in forms for stem in _stems(form)]
    return word
