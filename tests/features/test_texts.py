import unicodedata
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledcore import FeatureSettings, InputError, find_markers, train
from ledcore.dataset import Dataset
from ledcore.features.extraction import featurise
from ledcore.features.tokens import tokenise, words_of
from ledcore.features.vocabulary import Vocabulary


def vocabulary_of(texts, train_rows=None, labels=None, **settings):
    rows = np.arange(len(texts)) if train_rows is None else np.array(train_rows)
    dataset = Dataset.from_texts(texts, labels)
    return featurise(dataset, FeatureSettings(**settings), rows)


@pytest.mark.parametrize(
    "text",
    ["हिन्दी भाषा किताब", "我 喜欢 猫", "می\u200cخواهم کتاب", "தமிழ் மொழி", "м'яч кіт", "한 국어"],
)
def test_words_stay_whole_in_any_script(text):
    assert words_of(text) == text.split()


def test_case_and_unicode_forms_give_one_word():
    spellings = ["Café", unicodedata.normalize("NFD", "CAFÉ"), "ca\N{SOFT HYPHEN}fé", "ｃａｆé!"]
    assert {tuple(words_of(word)) for word in spellings} == {("café",)}
    assert words_of("STRASSE") == words_of("Straße")


@pytest.mark.parametrize(
    ("word", "sentence"),
    [
        ("猫", "我喜欢猫。"),
        ("喜欢", "他们都喜欢音乐"),
        ("テレビ", "新しいテレビゲームを買った"),
        ("แชมป์", "เราเป็นแชมป์ทีมการแข่งขัน"),
        ("iphone", "ซื้อiPhoneใหม่"),
        ("ເຂົ້າ", "ຂ້ອຍມັກກິນເຂົ້າໜຽວ"),
        ("សាលា", "ខ្ញុំទៅសាលារៀនរាល់ថ្ងៃ"),
        ("ကျောင်း", "ကျွန်တော်ကျောင်းသွားတယ်"),
        ("སློབ", "ང་སློབ་གྲྭར་འགྲོ"),
        ("ꦱꦼꦒ", "ꦲꦏꦸꦩꦔꦤ꧀ꦱꦼꦒꦒꦺꦴꦫꦺꦁ"),
        ("ꆈꌠ", "ꉢꆈꌠꉙꐚꀋꐚ"),
    ],
)
def test_a_word_is_found_in_a_sentence_without_spaces(word, sentence):
    units = set(words_of(word))
    assert 2 * len(units & set(words_of(sentence))) >= len(units)


def test_a_vocabulary_keeps_its_tokeniser():
    bins, text = ["猫", "喜欢", "ทีม", "card"], "我很喜欢小猫 ทีมชนะ cards"
    old = Vocabulary(bins, tokeniser=1)
    assert Vocabulary.load(old.to_section()).transform([text]).toarray().tolist() == [[0, 1, 0, 0]]
    assert Vocabulary(bins).transform([text]).toarray().tolist() == [[1, 1, 1, 0]]


def test_short_texts_keep_every_word_join_its_forms_and_gain_pairs():
    texts = ["Can I top up?", "top up my cards", "topping up a card", "not my card", "unseen top"]
    vocabulary, counts = vocabulary_of(texts, range(4), vocabulary_size="auto", stop_words="auto")
    pairs = ["top up", "top + up"]
    assert vocabulary.bin_names == ["card", "top", "up", "my", "a", "can", "i", "not", *pairs]
    assert counts.toarray()[2].tolist() == [1, 1, 1, 0, 1, 0, 0, 0, 0.25, 0.25]
    assert (Vocabulary.load(vocabulary.to_section()).transform(texts) != counts).nnz == 0
    assert "8 words and 2 pairs" in vocabulary.notes[0]


@given(st.lists(st.lists(st.sampled_from("abcx"), max_size=20), min_size=1, max_size=4))
def test_pairs_are_neighbours_in_order_and_words_within_reach_in_any(texts):
    vocabulary = Vocabulary(["a", "b", "c", "b a", "a + b", "b + c"])
    counts = vocabulary.transform([" ".join(words) for words in texts]).toarray()
    for words, row in zip(texts, counts, strict=True):
        near = [{p, q} for at, p in enumerate(words) for q in words[at + 1 : at + 16]]
        in_order = list(pairwise(words)).count(("b", "a"))
        assert row[3:].tolist() == [in_order, near.count({"a", "b"}), near.count({"b", "c"})]


def test_classes_that_take_two_words_to_tell_are_ranked_together():
    rng, things, events = np.random.default_rng(0), "abcdef", "uvwxyz"
    labels = [thing + event for thing in things for event in events] * 9
    texts = [" ".join(f"{word} w{rng.integers(99)}" for word in label) for label in labels]
    model = train(Dataset.from_texts(texts, labels))
    assert model.report.map["led"] > 0.99
    assert find_markers(model, 2)["name"][:2].sort_values().tolist() == ["a", "u"]


def test_many_long_texts_gain_the_rare_pairs_of_common_words():
    texts = [" ".join(f"w{t // 2}x{n}" for n in range(16)) for t in range(1000)]
    endings = {"red sky": 3, "sky red": 40, "the sky": 4, "old hat": 3, "red red": 2}
    for row, ending in enumerate(np.repeat([*endings], [*endings.values()])):
        texts[row] += f" {ending}"
    texts = [f"the {text}" for text in texts]
    vocabulary, counts = vocabulary_of(texts, vocabulary_size="auto", stop_words="auto")
    names = vocabulary.bin_names
    assert [name for name in names if " " in name] == ["the sky", "red sky"] and "the" not in names
    assert counts[:, [names.index("the sky")]].data.tolist() == [1] * 4
    assert (Vocabulary.load(vocabulary.to_section()).transform(texts) != counts).nnz == 0


@pytest.mark.parametrize(("labelled", "stopped"), [(True, {"the", "said"}), (False, {"the", "he"})])
def test_stop_words_of_long_texts_are_those_that_the_classes_share(labelled, stopped):
    texts = ["the said not he goal " * 4, "the said not bread " * 5] * 20
    labels = ["sport", "food"] * 20 if labelled else None
    vocabulary, _ = vocabulary_of(texts, labels=labels, stop_words="auto")
    assert set(" ".join(texts).split()) - set(vocabulary.bin_names) == stopped
    assert "“the”" in vocabulary.notes[-1]


def test_a_large_automatic_vocabulary_drops_the_words_of_one_text():
    texts = [" ".join(["fig pear", *(f"w{t}x{n}" for n in range(600))]) for t in range(9)]
    assert vocabulary_of(texts, vocabulary_size="auto")[0].bin_names == ["fig", "pear"]
    assert len(vocabulary_of(texts[:2], vocabulary_size="auto")[0].bin_names) == 1202


def test_a_negation_decides_the_class():
    things, kinds = ["film", "book", "car", "meal", "app"], ["good", "fun", "nice", "cheap"]
    texts = [f"the {a} was {no}{b}" for a in things for b in kinds for no in ("", "not ")]
    features = FeatureSettings(vocabulary_size="auto", stop_words="auto")
    model = train(Dataset.from_texts(texts, ["pos", "neg"] * 20), features=features)
    assert model.report.accuracy["led"] == 1


@given(st.lists(st.text("aAbé' -.\n猫ि\u00a0", max_size=20), min_size=1, max_size=5))
def test_counting_by_pieces_equals_counting_each_text(texts):
    tokens = tokenise(texts)
    for text, row in zip(texts, tokens.counts().toarray(), strict=True):
        assert {w: n for w, n in zip(tokens.words, row, strict=True) if n} == Counter(
            words_of(text)
        )


def test_the_vocabulary_is_the_commonest_training_words():
    texts = ["pear fig fig the", "apple plum", "kiwi kiwi kiwi fig"]
    vocabulary, counts = vocabulary_of(texts, [0, 1], vocabulary_size=3, stop_words="english")
    assert vocabulary.bin_names == ["fig", "apple", "pear"]
    assert counts.toarray().tolist() == [[2, 0, 1], [0, 1, 0], [1, 0, 0]]
    assert (vocabulary.transform(texts) != counts).nnz == 0


@pytest.mark.parametrize(
    ("stop_words", "kept"),
    [
        ("english", {"cat", "dog"}),
        (None, {"the", "cat", "isn't", "a", "dog"}),
        (["CAT", "Isn’t"], {"the", "a", "dog"}),
    ],
)
def test_stop_words(stop_words, kept):
    vocabulary, _ = vocabulary_of(
        ["The cat isn't a dog"], stop_words=stop_words, vocabulary_size=None
    )
    assert set(vocabulary.bin_names) == kept


def test_texts_of_stop_words_alone_are_refused():
    with pytest.raises(InputError, match="stop words"):
        vocabulary_of(["the and", "?!"], stop_words="english")


@pytest.mark.parametrize(
    "setting", [{"vocabulary_size": 0}, {"stop_words": "german"}, {"photo_feature": "surf"}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=str(*setting.values())):
        FeatureSettings(**setting)
