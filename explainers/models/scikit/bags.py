"""A fitted vectorizer as a `Bag`."""

import re
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from itertools import repeat
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from explainers.arrays import Array
from explainers.phrases import WORD
from explainers.tokens import count_words

# Whole words of two characters or more.
USUAL_PATTERN = CountVectorizer().token_pattern
# Fewer are read as soon by the vectorizer itself. It also reads the longest of every batch.
MANY_TEXTS, TRIAL_TEXTS = 100, 5


class VectorizerBag:
    """The counting and weighting of a fitted CountVectorizer or TfidfVectorizer."""

    def __init__(self, vectorizer: Any, is_only_step: bool) -> None:
        self.vectorizer = vectorizer
        self.norm = getattr(vectorizer, "norm", None)
        self.single_words = vectorizer.ngram_range[1] == 1
        self.terms = vectorizer.get_feature_names_out()
        is_usual = vectorizer.token_pattern == USUAL_PATTERN
        self.pattern = WORD if is_usual else re.compile(vectorizer.token_pattern)
        self.word: Callable[[str], str] = vectorizer.build_preprocessor()
        # A subclass may read words in a way of its own.
        is_stock = type(vectorizer) in (CountVectorizer, TfidfVectorizer)
        self._is_quick = is_stock and is_usual and self.single_words
        # A narrower type would round the weights, or cut the counts short.
        is_wide = np.dtype(vectorizer.dtype) in (np.float64, np.int64)
        self.can_stand_in = self._is_quick and is_wide and is_only_step
        stop_words = vectorizer.get_stop_words() or ()
        self._columns = {
            term: column
            for term, column in vectorizer.vocabulary_.items()
            if len(term) > 1 and term not in stop_words
        }

    def count(self, texts: Sequence[str]) -> Any:
        if not self._is_quick:
            return sparse.csr_array(CountVectorizer.transform(self.vectorizer, texts), dtype=float)
        return count_words(texts, self._columns_of, len(self.terms), self.word)

    def _columns_of(self, words: list[str]) -> list[int]:
        return list(map(self._columns.get, words, repeat(-1)))

    def transform(self, texts: Iterable[Any]) -> Any:
        """What the vectorizer gives, to the last digit."""
        texts = list(texts)
        if len(texts) >= MANY_TEXTS and all(isinstance(text, str) for text in texts):
            longest = np.argsort(list(map(len, texts)))[-TRIAL_TEXTS:]
            own = self.vectorizer.transform([texts[place] for place in longest])
            features = self.weigh(self.count(texts))
            if not (features[longest] != own).nnz:
                return type(own)(features, dtype=own.dtype)
        return self.vectorizer.transform(texts)

    def weigh(self, counts: Any) -> Any:
        features = self.unscaled(counts)
        if self.norm and features.shape[0]:
            return normalize(features, norm=self.norm, copy=False)
        return features

    def unscaled(self, counts: Any) -> Any:
        features = counts.copy()
        features.data.clip(0, 1 if self.vectorizer.binary else None, out=features.data)
        features.eliminate_zeros()
        if getattr(self.vectorizer, "sublinear_tf", False):
            np.log(features.data, out=features.data)
            features.data += 1
        if getattr(self.vectorizer, "use_idf", False):
            features.data *= self.vectorizer.idf_.take(features.indices)
        return features

    def lengths(self, weights: Array, totals: Callable[[Array], Array]) -> Array | None:
        if not self.norm:
            return None
        lengths = totals(weights) if self.norm == "l1" else np.sqrt(totals(weights**2))
        lengths[lengths == 0] = 1
        return lengths


def quick_reader(vectorizer: Any) -> Any | None:
    """A copy that reads many texts several times as fast, if its bag can stand in for it."""
    bag = read_bag(vectorizer, is_only_step=True)
    if not (bag and bag.can_stand_in):
        return None
    reader = copy(vectorizer)
    reader.transform = bag.transform
    return reader


def read_bag(vectorizer: Any, is_only_step: bool) -> VectorizerBag | None:
    """None unless it counts words that its own pattern finds."""
    if not isinstance(vectorizer, CountVectorizer) or vectorizer.analyzer != "word":
        return None
    if vectorizer.tokenizer or vectorizer.preprocessor:
        return None
    return VectorizerBag(vectorizer, is_only_step)
