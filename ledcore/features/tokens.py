"""Splitting texts into words, in any script."""

import itertools
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from scipy import sparse

from ledcore.base.arrays import Ints, Matrix
from ledcore.base.memo import memo_of
from ledcore.base.progress import Monitor, Step, silent
from ledcore.dataset import Dataset

# Marks (the vowel signs of Hindi) and joiners (in Persian) belong to the word that carries them.
_WORD = regex.compile(r"[\p{L}\p{N}](?:['\u200c\u200d]?[\p{L}\p{M}\p{N}])*")
_SPELLINGS = str.maketrans({"’": "'", "\N{SOFT HYPHEN}": None})

# Unicode's line-breaking classes say which scripts leave no space between words: ideographs and
# kana, and alphabets such as Thai, Lao, Khmer and Burmese. The scripts of Indonesia go by name.
_IDEOGRAPH = r"[\p{lb=ID}\p{lb=CJ}\p{Han}]"
_ALPHABET = r"[\p{lb=SA}\p{Javanese}\p{Balinese}\p{Buginese}\p{Batak}\p{Rejang}\p{Brahmi}]"
UNSPACED = regex.compile(rf"((?:(?=\p{{L}})(?:{_IDEOGRAPH}|{_ALPHABET})\p{{M}}*)+)")
_IS_IDEOGRAPH, _HAN = regex.compile(_IDEOGRAPH), regex.compile(r"\p{Han}")
_CHARACTER = regex.compile(r"\p{L}\p{M}*")
_LONGEST_WORD = 8  # characters of such a script; a longer run is surely several words


def words_of(text: str) -> list[str]:
    """The words of a text, in one case and one Unicode form.

    A script written without spaces yields overlapping runs of a few characters instead.

    >>> words_of("Don’t ＳＨＯＵＴ: हिन्दी, 猫")
    ["don't", 'shout', 'हिन्दी', '猫']
    >>> words_of("ทีมชนะ")
    ['ทีม', 'มช', 'ชน', 'นะ', 'ทีมช', 'มชน', 'ชนะ', 'ทีมชนะ']
    """
    if text.isascii():
        return _WORD.findall(text.lower())
    parts = UNSPACED.split(_folded(text).translate(_SPELLINGS))
    splitters = itertools.cycle([_WORD.findall, _character_grams])
    return [word for part, split in zip(parts, splitters, strict=False) for word in split(part)]


def _whole_runs(text: str) -> list[str]:
    """Each run of letters, and the pairs within long runs of Chinese or Japanese."""
    folded = _folded(text)
    runs = regex.findall(r"[\p{Han}\p{Hiragana}]{5,}", folded)
    pairs = [a + b for run in runs for a, b in itertools.pairwise(run)]
    return _WORD.findall(folded.translate(_SPELLINGS)) + pairs


# A vocabulary names its tokeniser, since a query must be split as the model's items were.
TOKENISERS = {1: _whole_runs, 2: words_of}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def _character_grams(run: str) -> list[str]:
    """Single and paired ideographs, or two and three letters; and a short run as a whole."""
    characters = _CHARACTER.findall(run)
    if len(characters) <= 2:
        return [run]
    sizes = (2,) if _IS_IDEOGRAPH.match(run) else (2, 3)
    grams = _HAN.findall(run) + [
        "".join(characters[start : start + size])
        for size in sizes
        for start in range(len(characters) - size + 1)
    ]
    return [*grams, run] if sizes[-1] < len(characters) <= _LONGEST_WORD else grams


@dataclass(frozen=True, eq=False)
class Tokens:
    """Text t is `words[n]` for each n in `numbers[starts[t] : starts[t + 1]]`, in order."""

    words: list[str]
    numbers: Ints
    starts: Ints

    def counts(self, bins: Ints | None = None, n_bins: int = 0) -> Matrix:
        """Texts × words; or texts × bins, given each word's bin or −1 for none."""
        shape = len(self.starts) - 1, len(self.words) if bins is None else n_bins
        columns = self.numbers if bins is None else bins[self.numbers]
        kept = columns >= 0
        starts = self.starts - np.searchsorted(np.flatnonzero(~kept), self.starts)
        counts = sparse.csr_array(
            (np.ones(starts[-1]), columns[kept], starts.astype(np.int32)), shape
        )
        counts.sum_duplicates()
        return counts.copy()  # without the room that the repeats took

    def pairs(self, bins: Ints, n_bins: int, reach: int = 0) -> Iterator[tuple[Ints, Ints]]:
        """The texts and keys of pairs of words, given each word's bin or −1, a part at a time.

        Neighbours p, q have the key p · n_bins + q. Two different words up to `reach` places
        apart, in either order, have that key for p < q, plus n_bins².
        """
        columns = bins.astype(np.int32)[self.numbers]
        texts = np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))
        for gap in range(1, max(reach, 1) + 1):
            kept = (texts[:-gap] == texts[gap:]) & (columns[:-gap] >= 0) & (columns[gap:] >= 0)
            of, p, q = texts[gap:][kept], columns[:-gap][kept], columns[gap:][kept]
            if gap == 1:
                yield of, p * np.int64(n_bins) + q
            if reach:
                keys = (np.minimum(p, q) + np.int64(n_bins)) * n_bins + np.maximum(p, q)
                yield of[p != q], keys[p != q]

    def pair_frequencies(
        self, rows: Ints, bins: Ints, n_bins: int, reach: int = 0
    ) -> tuple[Ints, Ints]:
        """The distinct keys of `pairs` in the texts `rows`, and how many of those use each."""
        is_read = np.isin(np.arange(len(self.starts) - 1), rows)
        parts = [(of[is_read[of]], at[is_read[of]]) for of, at in self.pairs(bins, n_bins, reach)]
        texts, keys = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((texts, keys))
        texts, keys = texts[order], keys[order]
        is_first = (np.diff(keys, prepend=-1) != 0) | (np.diff(texts, prepend=-1) != 0)
        return np.unique(keys[is_first], return_counts=True)


def tokenise(
    texts: Sequence[str], split: Callable[[str], list[str]] = words_of, monitor: Monitor = silent
) -> Tokens:
    def pieces_of_texts() -> Iterator[list[str]]:
        for done, text in enumerate(texts):
            if done % 1000 == 0:
                monitor(Step("Counting words", done / len(texts)))
            yield text.split()

    # Splitting at spaces is cheap; the word pattern then sees each distinct piece only once.
    pieces = _numbered(pieces_of_texts())
    words = _numbered(map(split, pieces.words))
    lengths = np.diff(words.starts)[pieces.numbers]
    ends = np.concatenate([[0], np.cumsum(lengths)])
    places = np.repeat(words.starts[pieces.numbers] - ends[:-1], lengths) + np.arange(ends[-1])
    return Tokens(words.words, words.numbers[places], ends[pieces.starts])


def dataset_tokens(dataset: Dataset, monitor: Monitor = silent) -> Tokens:
    """The words of a dataset's texts, which are remembered for as long as it lives."""
    texts = dataset.texts or []
    return memo_of(dataset).get("words", None, lambda: tokenise(texts, words_of, monitor))


def _numbered(rows: Iterable[list[str]]) -> Tokens:
    number_of: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    numbers, ends = array("i"), array("i", [0])
    for row in rows:
        numbers.extend(map(number_of.__getitem__, row))
        ends.append(len(numbers))
    return Tokens(list(number_of), np.array(numbers, np.int32), np.array(ends, np.int32))
