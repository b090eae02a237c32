"""A text column's bag of words, so that its features can be edited without reading it again."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from explainers.arrays import Array
from explainers.scoring.scorers import FeatureScorer, Scorer


class Bag:
    """The counting and weighting of a fitted CountVectorizer or TfidfVectorizer."""

    def __init__(self, vectorizer: Any) -> None:
        self.vectorizer = vectorizer
        self.norm = getattr(vectorizer, "norm", None)
        self.single_words = vectorizer.ngram_range[1] == 1
        self.terms = vectorizer.get_feature_names_out()
        self.pattern = re.compile(vectorizer.token_pattern)
        self.word = lru_cache(maxsize=100_000)(vectorizer.build_preprocessor())

    def count(self, texts: Sequence[str]) -> Any:
        return sparse.csr_array(CountVectorizer.transform(self.vectorizer, texts), dtype=float)

    def weigh(self, counts: Any) -> Any:
        """The features of texts with these counts."""
        features = counts.copy()
        features.data = np.clip(features.data, 0, 1 if self.vectorizer.binary else None)
        features.eliminate_zeros()
        if getattr(self.vectorizer, "sublinear_tf", False):
            features.data = 1 + np.log(features.data)
        if getattr(self.vectorizer, "use_idf", False):
            features.data *= self.vectorizer.idf_[features.indices]
        if self.norm and features.shape[0]:
            return normalize(features, norm=self.norm, copy=False)
        return features

    def lengths(self, weights: Array, totals: Any) -> Array:
        """What to divide some of a text's `weights` by; `totals` sums over the words kept."""
        power = 1 if self.norm == "l1" else 2
        sums = totals(weights**power)
        return np.where(sums > 0, sums ** (1 / power), 1.0) if self.norm else np.ones_like(sums)


def bag_of(scorer: Scorer, column: int) -> Bag | None:
    """The column's bag, if it gives the very features that the model is fed."""
    if not isinstance(scorer, FeatureScorer):
        return None
    vectorizer = scorer.features.vectorizers[column]
    if not isinstance(vectorizer, CountVectorizer) or vectorizer.analyzer != "word":
        return None
    if vectorizer.tokenizer or vectorizer.preprocessor:
        return None
    bag, codec = Bag(vectorizer), scorer.codec
    values = codec.values(codec.codes[:0])
    values[column] = codec.fields[column].values(codec.observed(column)[:20])
    fed = scorer.features.of(values)[column]
    ours = bag.weigh(bag.count(values[column].tolist()))
    return bag if ours.shape == fed.shape and np.allclose((ours - fed).data, 0, atol=1e-6) else None
