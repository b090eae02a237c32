import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from explainers.distance import WordSets
from explainers.models.scikit.adapter import ScikitModel
from explainers.models.scikit.bags import MANY_TEXTS, read_bag
from explainers.phrases import WORD, find_phrases
from explainers.tokens import TEXTS_AT_ONCE, Tokens, count_all_words, find_in_each, texts_at

# With letters that change in length or by their place when lowered, and accents that stand apart.
PIECES = [
    *("SQL", "sql", "the", "C", "++", "#", ".", "NET", "machine", "Learning", "_", "7", "²"),
    *("İ", "ΟΔΟΣ", "Straße", "é", "e\u0301", "日本", "😀", "\0", "\n", " ", " ", " ", ", "),
]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=15).map("".join), max_size=5)
EVERYTHING = [" ".join(PIECES), "sql sql οδος.sql i̇sql", "machine learning"]


def test_words_are_numbered_and_placed_in_their_own_text():
    tokens = Tokens.of(["to be, or", "", "be!"])
    assert (tokens.spellings, tokens.numbers.tolist()) == (["to", "be", "or"], [0, 1, 2, 1])
    assert (tokens.starts.tolist(), tokens.ends.tolist()) == ([0, 3, 7, 0], [2, 5, 9, 2])
    assert tokens.firsts.tolist() == [0, 3, 3, 4]


@given(TEXTS | st.lists(st.text(st.characters())), st.sampled_from([WORD, re.compile(r"\S+")]))
def test_the_words_are_those_that_the_pattern_finds(texts, pattern):
    tokens = Tokens.of(texts, pattern)
    spelled = [tokens.spellings[number] for number in tokens.numbers]
    found = list(zip(spelled, tokens.starts, tokens.ends, strict=True))
    assert [found[own] for own in tokens.slices()] == [
        [(match[0], *match.span()) for match in pattern.finditer(text)] for text in texts
    ]


def test_words_are_counted_across_batches():
    words, counts = count_all_words(["ant ant"] * TEXTS_AT_ONCE + ["bee ant"])
    assert (words, counts[[0, -1]].toarray().tolist()) == (["ant", "bee"], [[2, 0], [1, 1]])


@given(TEXTS, st.lists(st.sampled_from(["C", "C++", ".NET", "machine learning", "learning", "İ"])))
def test_phrases_are_found_as_in_one_text(texts, phrases):
    texts, phrases = [*texts, "Machine learning, c++"], tuple(phrases)
    assert [[match.span() for match in own] for own in find_in_each(texts, phrases)] == [
        [match.span() for match in find_phrases(text, phrases)] for text in texts
    ]


@pytest.mark.parametrize(
    "vectorizer",
    [
        TfidfVectorizer(sublinear_tf=True),
        TfidfVectorizer(strip_accents="unicode", norm="l1", binary=True),
        CountVectorizer(lowercase=False),
        CountVectorizer(vocabulary=["sql", "the", "c", "machine learning"], stop_words="english"),
    ],
)
@given(TEXTS.filter(bool))
def test_a_bag_gives_its_vectorizers_features_to_the_last_digit(vectorizer, texts):
    bag = read_bag(vectorizer.fit(EVERYTHING), is_only_step=True)
    assert bag.can_stand_in
    assert (bag.weigh(bag.count(texts)) != vectorizer.transform(texts)).nnz == 0


@given(TEXTS.filter(bool))
def test_texts_are_compared_by_their_hashed_words(texts):
    hashing = HashingVectorizer(binary=True, alternate_sign=False, stop_words="english")
    assert (WordSets().of(np.array(texts, dtype=object)) != hashing.transform(texts)).nnz == 0


@pytest.mark.parametrize("size", [0, TEXTS_AT_ONCE, TEXTS_AT_ONCE + 1])
def test_texts_are_counted_as_they_are_read_from_a_column(size):
    rows = np.resize([2, 0, 1], size)
    words, counts = count_all_words(texts_at(pd.Series(["bee", None, "ant ant"]), rows))
    assert words == ["ant", "bee"][:size]
    assert counts.toarray().tolist() == np.array([[0, 1], [0, 0], [2, 0]])[rows].tolist()


@pytest.mark.parametrize(
    ("vectorizer", "stands_in"),
    [
        (TfidfVectorizer(sublinear_tf=True), True),
        (CountVectorizer(strip_accents="unicode"), True),
        (TfidfVectorizer(dtype=np.float32), False),
        (TfidfVectorizer(ngram_range=(1, 2)), False),
    ],
)
def test_many_texts_get_the_models_own_scores_to_the_last_digit(vectorizer, stands_in, monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"cv": ["".join(random.choice(PIECES, 40)) for _ in range(MANY_TEXTS)]})
    model = make_pipeline(make_column_transformer((vectorizer, "cv")), LogisticRegression())
    expected = model.fit(frame, np.arange(len(frame)) % 2).predict_proba(frame)
    read, transform = [], CountVectorizer.transform
    monkeypatch.setattr(
        CountVectorizer, "transform", lambda own, texts: read.extend(texts) or transform(own, texts)
    )
    assert ScikitModel(model).predict(frame).tolist() == expected.tolist()
    assert (len(read) < len(frame)) == stands_in
    assert "transform" not in vars(model[0].transformers_[0][1])


@pytest.mark.filterwarnings("ignore:Only .* 'dtype' should be used")
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
def test_a_narrow_type_is_left_to_the_vectorizer_whatever_the_longest_texts_show(dtype):
    texts = ["." * 2000] * 5 + ["sql " * 260 + "excel"] + ["excel excel sql"] * MANY_TEXTS
    model = make_pipeline(TfidfVectorizer(dtype=dtype), LogisticRegression())
    expected = model.fit(texts, np.arange(len(texts)) % 2).predict_proba(texts)
    assert ScikitModel(model).predict(pd.DataFrame({"cv": texts})).tolist() == expected.tolist()


def test_a_vectorizer_that_disagrees_with_its_bag_reads_the_texts_itself():
    texts = [""] * MANY_TEXTS + ["sql sql the"]
    vectorizer = TfidfVectorizer().fit(EVERYTHING).set_params(sublinear_tf=True)
    bag = read_bag(vectorizer, is_only_step=True)
    assert (bag.weigh(bag.count(texts)) != vectorizer.transform(texts)).nnz
    assert not (bag.transform(texts) != vectorizer.transform(texts)).nnz


def test_a_blank_among_many_texts_meets_the_vectorizers_own_refusal():
    bag = read_bag(TfidfVectorizer().fit(EVERYTHING), is_only_step=True)
    with pytest.raises(ValueError, match="invalid document"):
        bag.transform(["sql"] * MANY_TEXTS + [np.nan])
