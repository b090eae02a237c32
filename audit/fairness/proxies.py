"""Proxies: the columns and words that give a protected attribute away.

A proxy's strength is the AUC with which it alone tells one group from the rest: 0.5 is a guess
and 1 is certainty. It is learned on half of the people and measured on the other half, both ways
round, so that a column of ids, which tells nothing about anyone new, scores 0.5.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from audit.fairness.auc import auc
from audit.fairness.bins import Binned
from audit.fairness.figures import Giveaway, Proxy, TellingWord
from audit.fairness.groups import GroupTable, single_columns
from audit.fairness.inference import ALPHA, critical_z
from explainers.tokens import count_all_words, texts_at

WEAKEST = 0.55
SMALLEST_GROUP = 20
NUMBER_BINS = 10
CATEGORY_BINS = 2000
RAREST_WORD = 10
MOST_APPLICATIONS = 20
MOST_ROWS = 50_000
MOST_TEXTS = 10_000
MOST_WORDS = 60
# A word helps to guess a group once it is this many standard errors more or less common there.
TELLING = 3.0
# Stricter than for a column, since one telling word is enough to list a text as a proxy.
WORD_ALPHA = ALPHA / 5
# To be wary of a word, it is enough that its odds differ so much, by so many standard errors.
WARY_ODDS, WARY_ERRORS = 2.0, 2.5
SMALLEST_WARY_GROUP = 3


@dataclass(frozen=True)
class Texts:
    """Which words are in which texts. One person's repeated applications count once."""

    rows: np.ndarray
    words: np.ndarray
    present: sparse.csr_matrix

    @classmethod
    def of(
        cls,
        column: pd.Series,
        tables: Sequence[GroupTable],
        order: np.ndarray | None = None,
        among: np.ndarray | None = None,
    ) -> "Texts":
        """`rows` follow `order`, which lists every position.

        With `among`, only those rows of the column count, and a position is a place among them.
        """
        among = np.arange(len(column)) if among is None else among
        order = np.arange(len(among)) if order is None else order
        # A text is taken for one person's unless it is common, or its senders' groups differ.
        senders = pd.DataFrame({at: table.codes for at, table in enumerate(tables)})
        # Their hashes tell texts apart without a second copy of them all.
        hashes = np.fromiter(map(hash, texts_at(column, among)), np.int64)
        numbers = pd.Series(pd.factorize(hashes)[0])
        copies = senders.groupby(numbers)
        alike = (copies.transform("nunique") == 1).all(axis=1)
        own = alike & (copies.transform("size") <= MOST_APPLICATIONS)
        rows = order[~(own.to_numpy()[order] & numbers.iloc[order].duplicated().to_numpy())]
        step = max(math.ceil(len(rows) / MOST_TEXTS), 1)
        rows = rows[::step]
        # Pronouns are among the usual stop words, and among the best proxies: keep them all.
        texts = texts_at(column, among[rows])
        words, counts = count_all_words(texts, lambda text: str(text).lower())
        holders = np.bincount(counts.indices, minlength=len(words))
        common = [at for at in np.flatnonzero(holders >= RAREST_WORD) if len(words[at]) > 1]
        common.sort(key=words.__getitem__)
        present = sparse.csr_matrix(counts[:, common])
        present.data[:] = 1
        return cls(rows, np.array([words[at] for at in common], dtype=object), present)


def find_proxies(
    tables: Sequence[GroupTable],
    features: pd.DataFrame,
    kinds: Mapping[str, str],
    *,
    rows: np.ndarray | None = None,
    seed: int = 0,
) -> list[Proxy]:
    """Each feature that gives a protected column away beyond chance, strongest first.

    `kinds` has each feature's kind: number, category or text. A text's entry lists its words.
    With `rows`, only those people are looked at.
    """
    rows = np.arange(len(features)) if rows is None else rows
    singles = [table.among(rows) for table in single_columns(tables)]
    half = np.random.default_rng(seed).permutation(len(rows)) % 2 == 0
    tests = max(len(features.columns) * sum(len(table.groups) for table in singles), 1)
    proxies: list[Proxy] = []
    for name in features.columns:
        source = _source(features[name], rows, kinds[name], singles)
        for table in singles:
            if found := _proxy(source, table, half, critical_z(2 * ALPHA / tests)):
                proxies.append({"protected": table.columns[0], "column": name, **found})
    return sorted(proxies, key=lambda proxy: -proxy["strength"])


def leaning_words(source: Texts, tables: Sequence[GroupTable], *, wary: bool = False) -> set[str]:
    """Every word that is clearly more common in some group; if `wary`, also those that may be."""
    leaning = np.zeros(len(source.words), bool)
    for table in (each.among(source.rows) for each in tables):
        n = table.count()
        groups = np.flatnonzero(np.minimum(n, n.sum() - n) >= SMALLEST_WARY_GROUP)
        if not len(groups) or not len(source.words):
            continue
        inside, outside, z = _word_shares(source, table, groups, np.ones(len(source.rows), bool))
        leaning |= (z > critical_z(WORD_ALPHA / z.size)).any(1)
        if wary:
            odds = inside * (1 - outside) / (outside * (1 - inside))
            leaning |= ((z > WARY_ERRORS) & (odds > WARY_ODDS)).any(1)
    return set(source.words[leaning].tolist())


def _source(
    column: pd.Series, rows: np.ndarray, kind: str, tables: Sequence[GroupTable]
) -> Binned | Texts:
    if kind == "text":
        return Texts.of(column, tables, among=rows)
    number = kind == "number"
    return Binned.of(
        column.iloc[rows], number=number, most=NUMBER_BINS if number else CATEGORY_BINS
    )


def _proxy(
    source: Binned | Texts, table: GroupTable, half: np.ndarray, z: float
) -> Giveaway | None:
    words = []
    if isinstance(source, Texts):
        table, half = table.among(source.rows), half[source.rows]
    n = table.count()
    groups = np.flatnonzero(np.minimum(n, n.sum() - n) >= SMALLEST_GROUP)
    if not len(groups):
        return None
    if isinstance(source, Texts):
        words = _telling_words(source, table, groups)
        strength = _text_strength(source, table, groups, half)
    else:
        strength = _column_strength(source, table, groups, half)
    # By chance, an AUC strays this far; learning it from the same people doubles the variance.
    chance = np.sqrt(2 * (n.sum() + 1) / (12 * n[groups] * (n.sum() - n[groups])))
    clear = strength >= np.maximum(0.5 + z * chance, WEAKEST)
    if not clear.any() and not words:
        return None
    best = int(np.argmax(strength + clear))
    # Telling one of two groups is telling the other.
    group = table.values[groups[best]] if (n > 0).sum() > 2 else None
    return {"group": group, "strength": float(strength[best]), "words": words}


def _column_strength(
    source: Binned, table: GroupTable, groups: np.ndarray, half: np.ndarray
) -> np.ndarray:
    halves = [table.count_within(source.table, side) for side in (half, ~half)]
    aucs = []
    for learned, tested in (halves, halves[::-1]):
        prior = learned.sum(0) / max(learned.sum(), 1)
        guess = (learned + prior) / (learned.sum(1, keepdims=True) + 1)
        aucs.append([auc(guess[:, g], tested[:, g], tested.sum(1) - tested[:, g]) for g in groups])
    return np.mean(aucs, axis=0)


def _text_strength(
    source: Texts, table: GroupTable, groups: np.ndarray, half: np.ndarray
) -> np.ndarray:
    aucs = []
    for side in (half, ~half):
        inside, outside, z = _word_shares(source, table, groups, side)
        log_odds = np.log(inside * (1 - outside) / (outside * (1 - inside)))
        guess = source.present @ np.where(np.abs(z) >= TELLING, log_odds, 0)
        tested = ~side & (table.codes >= 0)
        members = table.codes[:, None] == groups
        aucs.append(
            [auc(g, tested & m, tested & ~m) for g, m in zip(guess.T, members.T, strict=True)]
        )
    return np.mean(aucs, axis=0)


def _word_shares(
    source: Texts, table: GroupTable, groups: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By word and group: its smoothed share of members' and of others' texts, and the gap's z."""
    known = rows & (table.codes >= 0)
    members = (table.codes[:, None] == groups) & known[:, None]
    x, n = source.present.T @ members.astype(float), members.sum(0)
    y, m = (source.present.T @ known.astype(float))[:, None] - x, known.sum() - n
    # The signed root of the likelihood ratio, which rare words fool less than Pearson's statistic.
    deviance = 2 * (_likelihood(x, n) + _likelihood(y, m) - _likelihood(x + y, n + m))
    z = np.sign(x * m - y * n) * np.sqrt(deviance.clip(0))
    return (x + 0.5) / (n + 1), (y + 0.5) / (m + 1), z


def _likelihood(hits: np.ndarray, n: np.ndarray) -> np.ndarray:
    rate = hits / np.maximum(n, 1)
    return special.xlogy(hits, rate) + special.xlogy(n - hits, 1 - rate)


def _telling_words(source: Texts, table: GroupTable, groups: np.ndarray) -> list[TellingWord]:
    """The words that are more common in some group than chance explains, clearest first."""
    inside, outside, z = _word_shares(source, table, groups, np.ones(len(source.rows), bool))
    clearest, group = z.max(1, initial=0), z.argmax(1)
    ranked = np.argsort(-clearest, kind="stable")[:MOST_WORDS]
    return [
        {
            "word": str(source.words[word]),
            "group": table.values[groups[group[word]]],
            "in_group": float(inside[word, group[word]]),
            "in_others": float(outside[word, group[word]]),
        }
        for word in ranked
        if clearest[word] > critical_z(WORD_ALPHA / z.size)
    ]
