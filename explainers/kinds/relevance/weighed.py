"""One text's places and their relevance, as arrays. A long text has hundreds, and keeps a few."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from explainers.arrays import Array
from explainers.kinds.relevance.spans import MOST_PLACES, MOST_WORDS, Word

DECIMALS = 8


@dataclass(frozen=True)
class Places:
    """Stretches of a text, in order. Those that read alike, in any case, share one of `keys`."""

    text: str
    starts: Array
    ends: Array
    keys: Array

    def __getitem__(self, index: Array) -> "Places":
        return Places(self.text, self.starts[index], self.ends[index], self.keys[index])

    def spelled(self) -> list[str]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]


NOWHERE = Places("", *np.empty((3, 0), dtype=np.intp))


@dataclass(frozen=True)
class WeighedText:
    """`error` is the half-width of the widest of the values' 95% intervals."""

    places: Places
    values: Array
    error: float = 0.0

    @classmethod
    def shared_out(
        cls, places: Places, players: Array, values: Array, error: float, skills: Places
    ) -> "WeighedText":
        """Split each player's value among its places, and join the words of a known skill."""
        amounts = values[players] / np.bincount(players)[players]
        if len(skills.starts):
            places, amounts = _joined(places, amounts, skills)
        amounts = amounts.round(DECIMALS)
        counting = np.flatnonzero(amounts)
        return cls(places[counting], amounts[counting], round(float(error), DECIMALS))

    def words(self) -> list[Word]:
        places = self.places
        numbers = places.starts.tolist(), places.ends.tolist(), self.values.tolist()
        return [
            {"text": text, "start": start, "end": end, "value": value}
            for text, start, end, value in zip(places.spelled(), *numbers, strict=True)
        ]

    def totals(self) -> dict[str, float]:
        """As `word_totals` of its `words`."""
        firsts, _, totals = self._by_word()
        return dict(zip(self.places[firsts].spelled(), totals.tolist(), strict=True))

    def abridged(self) -> tuple[list[Word], float | None]:
        """The weightiest words with all their places, and the sum of any others."""
        if len(self.values) <= MOST_PLACES:
            return self.words(), None
        _, word, totals = self._by_word()
        ranked = np.argsort(-np.abs(totals), kind="stable")
        fitting = np.count_nonzero(np.bincount(word)[ranked].cumsum() <= MOST_PLACES)
        is_kept = np.zeros(len(totals), dtype=bool)
        is_kept[ranked[: max(fitting, MOST_WORDS)]] = True
        kept = np.flatnonzero(is_kept[word])
        words = WeighedText(self.places[kept], self.values[kept]).words()
        return words, None if is_kept.all() else round(float(totals[~is_kept].sum()), DECIMALS)

    def _by_word(self) -> tuple[Array, Array, Array]:
        """Each word's first place, each place's word, and each word's total."""
        keys, places = self.places.keys, np.arange(len(self.values))
        by_key = np.full(keys.max(initial=0) + 1, len(keys))
        np.minimum.at(by_key, keys, places)
        firsts = np.flatnonzero(by_key[keys] == places)
        by_key[keys[firsts]] = places[: len(firsts)]
        word = by_key[keys]
        return firsts, word, np.bincount(word, self.values)


WORDLESS = WeighedText(NOWHERE, np.empty(0))


class Keys(dict[str, int]):
    """Numbers words and phrases as they are met, whatever their case."""

    def of(self, spellings: Iterable[str]) -> Array:
        numbers = [self.setdefault(spelling.casefold(), len(self)) for spelling in spellings]
        return np.array(numbers, dtype=np.intp)

    def places(self, text: str, spans: Sequence[tuple[int, int]]) -> Places:
        if not spans:
            return NOWHERE
        starts, ends = np.array(spans).T
        return Places(text, starts, ends, self.of(text[start:end] for start, end in spans))


def _joined(places: Places, amounts: Array, skills: Places) -> tuple[Places, Array]:
    """A skill takes the place of the first of the words within it, and all their amounts."""
    firsts = np.searchsorted(places.starts, skills.starts)
    lasts = np.searchsorted(places.ends, skills.ends, side="right")
    held = np.flatnonzero(lasts > firsts)
    firsts, lasts = firsts[held], lasts[held]
    joined, amounts = places[np.arange(len(amounts))], amounts.copy()
    joined.starts[firsts], joined.ends[firsts] = skills.starts[held], skills.ends[held]
    joined.keys[firsts] = skills.keys[held]
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        if last > first + 1:
            amounts[first], amounts[first + 1 : last] = amounts[first:last].sum(), 0
    return joined, amounts
