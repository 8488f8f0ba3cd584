"""Finds a text's phrases in sorted lists of folded names, with nothing to build beforehand.

An automaton over millions of names would take minutes and gigabytes on each worker. This narrows
a range of each list word by word instead, and remembers the common phrases.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ontobeam.models.folding import fold
from ontobeam.models.inflection import other_numbers
from ontobeam.transforms.text.names import tokens_of

_MOST_TOKENS = 10


class Phrase(NamedTuple):
    start: int
    end: int
    names: tuple[tuple[str, str], ...]  # The key of each list that has it, and its name there.


class _Step(NamedTuple):
    names: tuple[tuple[str, str], ...]
    ranges: tuple[tuple[str, int, int], ...]  # Of each list's names that go on from here.


class PhraseFinder:
    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        self._lists = lists
        self._step = lru_cache(maxsize=200_000)(self._narrowed)

    def find(self, text: str, title_length: int = 0) -> Iterator[Phrase]:
        """Every name, singular or plural, by its start and then its end."""
        for first, last in ((0, title_length), (title_length, len(text))):
            tokens = [(m.start(), m.end(), _folded(m[0])) for m in tokens_of(text, first, last)]
            for place, (start, _, _) in enumerate(tokens):
                words: tuple[str, ...] = ()
                for _, end, word in tokens[place : place + _MOST_TOKENS]:
                    if not word:
                        break
                    names, ranges = self._step(words := (*words, word))
                    if names:
                        yield Phrase(start, end, names)
                    if not ranges:
                        break

    def _narrowed(self, words: tuple[str, ...]) -> _Step:
        whole = tuple((key, 0, len(names)) for key, names in self._lists.items())
        phrase, found, ranges = " ".join(words), [], []
        spellings = [phrase, *other_numbers(phrase)]
        for key, low, high in self._step(words[:-1]).ranges if words[1:] else whole:
            names = self._lists[key]
            for spelling in spellings:
                row = bisect_left(names, spelling, low, high)
                if row < high and names[row] == spelling:
                    found.append((key, spelling))
                    break
            row = bisect_left(names, f"{phrase} ", low, high)
            if row < high and names[row].startswith(f"{phrase} "):
                ranges.append((key, row, bisect_left(names, f"{phrase}!", row, high)))
        return _Step(tuple(found), tuple(ranges))


_folded = lru_cache(maxsize=200_000)(fold)
