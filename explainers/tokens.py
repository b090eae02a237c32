"""The words of many texts, found at once. Word by word, Python would take most of an audit."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from explainers.arrays import Array, blocks, stack
from explainers.phrases import WORD, pattern_of

TEXTS_AT_ONCE = 250
MOST_WORDS = 2**31 - 1
# A character takes four bytes, and half of a pair is one too, as it is for Python.
UTF_32 = ("utf-32-le", "surrogatepass")


@dataclass(frozen=True)
class Tokens:
    """Each word's place in its own text, and its number among the distinct `spellings`.

    The words of text i are those from `firsts[i]` to `firsts[i + 1]`.
    """

    texts: Sequence[str]
    spellings: list[str]
    numbers: Array
    starts: Array
    ends: Array
    firsts: Array

    @classmethod
    def of(cls, texts: Sequence[str], pattern: re.Pattern[str] = WORD) -> "Tokens":
        """What `pattern` finds. Only the default is quick."""
        if pattern != WORD:
            return cls._matched(texts, pattern)
        characters = np.frombuffer("\n".join(["", *texts, ""]).encode(*UTF_32), "<u4")
        in_word = _word_characters(int(characters.max(initial=0)).bit_length()).take(characters)
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        starts, ends = edges[::2], edges[1::2]
        origins = np.cumsum([1, *(len(text) + 1 for text in texts)])
        firsts = np.searchsorted(starts, origins)
        origin = np.repeat(origins[:-1], np.diff(firsts))
        return cls(texts, *_numbered(characters, edges), starts - origin, ends - origin, firsts)

    @classmethod
    def once_prepared(
        cls, text: str, pattern: re.Pattern[str], prepare: Callable[[str], str]
    ) -> "Tokens":
        """The words of the prepared text, each at the place that it came from.

        Preparing can join or part words: an accent may be a character of its own, and a small "İ"
        is two.
        """
        found = cls.of([prepare(text)], pattern)
        widths = {character: len(prepare(character)) for character in set(text)}
        reached = np.cumsum([widths[character] for character in text])
        starts, lasts, ends = (
            np.searchsorted(reached, at, side="right")
            for at in (found.starts, found.ends - 1, found.ends)
        )
        ends = np.maximum(ends, lasts + 1)
        # A character that became parts of two words stays with the first.
        starts[1:] = np.maximum(starts[1:], ends[:-1])
        return replace(found, texts=[text], starts=starts, ends=ends)

    @classmethod
    def _matched(cls, texts: Sequence[str], pattern: re.Pattern[str]) -> "Tokens":
        found = [list(pattern.finditer(text)) for text in texts]
        matches = [match for own in found for match in own]
        numbers, spellings = pd.factorize(np.array([match[0] for match in matches], dtype=object))
        starts, ends = np.array([match.span() for match in matches], np.intp).reshape(-1, 2).T
        firsts = np.cumsum([0, *map(len, found)])
        return cls(texts, spellings.tolist(), numbers, starts, ends, firsts)

    def slices(self) -> Iterator[slice]:
        """Each text's words."""
        return (slice(first, last) for first, last in pairwise(self.firsts.tolist()))

    def counts(self, columns: list[int], width: int) -> sparse.csr_array:
        """A row a text. `columns` says where each spelling is counted, or is -1 for nowhere."""
        # Only the columns in use, so that the work does not grow with the width.
        used, places = np.unique(np.array([-1, *columns]), return_inverse=True)
        places = places[1:].take(self.numbers)
        counted = np.flatnonzero(places)
        cells = np.ones(len(counted)), places[counted], np.searchsorted(counted, self.firsts)
        # By way of columns, each row is put in order without being sorted.
        table = sparse.csr_array(cells, shape=(len(self.texts), len(used))).tocsc()
        table.sum_duplicates()
        table = table.tocsr()
        cells = table.data, used.astype(np.int32)[table.indices], table.indptr.astype(np.int32)
        return sparse.csr_array(cells, shape=(len(self.texts), width))


def texts_at(column: pd.Series, rows: Array) -> Iterator[str]:
    """These rows' texts, with "" for a blank. Taken at once, long ones would fill the memory."""
    for block in blocks(len(rows), TEXTS_AT_ONCE):
        yield from column.iloc[rows[block]].fillna("").tolist()


def count_words(
    texts: Iterable[str],
    columns_of: Callable[[list[str]], list[int]],
    width: int,
    prepare: Callable[[str], str],
) -> sparse.csr_array:
    """`Tokens.counts` of any number of texts, once prepared. `columns_of` is given spellings."""
    prepared = map(prepare, texts)
    tables: list[sparse.csr_array] = []
    while (batch := list(islice(prepared, TEXTS_AT_ONCE))) or not tables:
        tokens = Tokens.of(batch)
        tables.append(tokens.counts(columns_of(tokens.spellings), width))
    return stack(tables)


def count_all_words(
    texts: Iterable[str], prepare: Callable[[str], str] = str
) -> tuple[list[str], sparse.csr_array]:
    """Every spelling in the order met, and how often each text has it."""
    numbers: dict[str, int] = {}

    def numbered(words: list[str]) -> list[int]:
        return [numbers.setdefault(word, len(numbers)) for word in words]

    counts = count_words(texts, numbered, MOST_WORDS, prepare)
    cells = counts.data, counts.indices, counts.indptr
    return list(numbers), sparse.csr_array(cells, shape=(counts.shape[0], len(numbers)))


def find_in_each(texts: Sequence[str], phrases: tuple[str, ...]) -> Iterator[list[re.Match[str]]]:
    """`phrases_in`, for any number of texts."""
    for block in blocks(len(texts), TEXTS_AT_ONCE):
        yield from phrases_in(Tokens.of(texts[block]), phrases)


def phrases_in(tokens: Tokens, phrases: tuple[str, ...]) -> list[list[re.Match[str]]]:
    """What `find_phrases` finds in each text. It looks only where a phrase's first word stands."""
    if not phrases:
        return [[] for _ in tokens.texts]
    pattern, heads = pattern_of(phrases), [WORD.match(phrase) for phrase in phrases]
    if not all(heads):
        return [list(pattern.finditer(text)) for text in tokens.texts]
    opening = pattern_of(tuple(head[0] for head in heads if head))
    opens = np.array(list(map(opening.fullmatch, tokens.spellings)), dtype=bool)
    places = np.flatnonzero(opens.take(tokens.numbers))
    rows = np.searchsorted(tokens.firsts, places, side="right") - 1
    found: list[list[re.Match[str]]] = [[] for _ in tokens.texts]
    for row, start in zip(rows.tolist(), tokens.starts[places].tolist(), strict=True):
        own = found[row]
        is_free = not own or own[-1].end() <= start
        if is_free and (match := pattern.match(tokens.texts[row], start)):
            own.append(match)
    return found


@cache
def _word_characters(bits: int) -> Array:
    """Which of the characters that have so many bits can be part of a word."""
    every = np.arange(min(2**bits, sys.maxunicode + 1), dtype="<u4")
    table = np.zeros(len(every), dtype=bool)
    for run in WORD.finditer(every.tobytes().decode(*UTF_32)):
        table[run.start() : run.end()] = True
    return table


def _numbered(characters: Array, edges: Array) -> tuple[list[str], Array]:
    """The distinct words between these edges, and each one's number."""
    if not len(edges):
        return [], np.empty(0, dtype=np.intp)
    # Fewer bytes are hashed sooner, and most texts need only one or two a character.
    narrow = characters.astype(np.min_scalar_type(characters.max()))
    buffers = [None, pa.py_buffer(edges.astype(np.int64) * narrow.itemsize), pa.py_buffer(narrow)]
    # Words and the gaps between them take turns.
    pieces = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
    words = pieces.take(np.arange(0, len(pieces), 2)).dictionary_encode()
    space = narrow.dtype.type(ord(" ")).tobytes()
    joined = np.frombuffer(
        space.join(words.dictionary.to_numpy(zero_copy_only=False)), narrow.dtype
    )
    return joined.astype("<u4").tobytes().decode(*UTF_32).split(" "), words.indices.to_numpy()
