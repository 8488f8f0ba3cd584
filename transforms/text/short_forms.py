"""Finds the short forms that a text defines, as in "Angelman syndrome (AS)".

The search follows Schwartz and Hearst (2003): the long form stands just before the bracket and
holds the short form's characters in order. Theirs takes the shortest such stretch, which makes
"sclerosis" of "systemic sclerosis (SS)"; this takes the one whose words' initials fit best.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ontobeam.models.words import Word, split_sentences

_CLOSERS = {"(": ")", "[": "]"}
_MAX_LENGTH = 12
_MAX_LONG_FORM = 200
_MAX_GUESSED = 6
_LEAST_FIT = 0.9
_FILLERS = frozenset({"a", "an", "and", "by", "for", "in", "of", "on", "or", "s", "the", "to"})
_FILLERS |= {"with", "type", "like"}

# "hypertension (HR: 1.3)" defines nothing, though the letters are there.
_STATISTIC = re.compile(r"[aA]?(HR|OR|I?RR)s?|CI|SD|SEM?|IQR|AUC|[SW]?MD|NA|NS")


class Bracket(NamedTuple):
    """Something that looks like a short form, in brackets."""

    start: int
    end: int
    before: int  # Where the words before the bracket end.
    long_start: int | None  # Where the long form starts, if the letters fit one.


def find_brackets(text: str, title_length: int = 0) -> Iterator[Bracket]:
    for words in split_sentences(text, title_length):
        for place, word in enumerate(words):
            if place and word.text in _CLOSERS and (short := _short_form(words, place)):
                letters = "".join(w.text for w in short if w.text.isalnum())
                before = _words_before(words, place, len(letters))
                remark = words[place + 1 + len(short)].text != _CLOSERS[word.text]
                if remark and _is_statistic(letters, before):
                    continue
                long_start = _long_form_start(letters, before)
                # "poly(ADP-ribose)" and "SMSP(T)" are names with a bracket in them.
                if long_start is not None or words[place - 1].end < word.start:
                    yield Bracket(short[0].start, short[-1].end, words[place - 1].end, long_start)


def guess_long_form(short_form: str, names: Iterable[str]) -> str | None:
    """Of a document's other names, the one that best spells a short form that it never defines."""
    letters = short_form.removesuffix("s")
    if not (letters.isalpha() and letters.isupper() and 2 <= len(letters) <= _MAX_GUESSED):
        return None
    fits = [
        (score, name)
        for name in names
        for words in [tuple(re.findall(r"[^\W_]+", name.lower()))]
        if 2 * len(letters) < len(name) <= _MAX_LONG_FORM and name[0].upper() == letters[0]
        if letters not in name
        if (score := _fit(letters.lower(), words)) is not None and score > _LEAST_FIT
    ]
    return max(fits)[1] if fits else None


def _short_form(words: Sequence[Word], opener: int) -> Sequence[Word]:
    """What the bracket opens with, up to its end or to a remark, as in "(PD; n = 40)"."""
    inside = words[opener + 1 : opener + 2 + _MAX_LENGTH]
    for count, word in enumerate(inside):
        spaced = count + 1 < len(inside) and inside[count + 1].start > word.end
        if word.text in (_CLOSERS[words[opener].text], ";") or (word.text in (",", ":") and spaced):
            short = inside[:count]
            return short if short and _looks_short(short) else ()
    return ()


def _is_statistic(letters: str, before: Sequence[Word]) -> bool:
    initials = "".join(word.text[0] for word in before[-len(letters) :])
    return bool(_STATISTIC.fullmatch(letters)) and initials.lower() != letters.lower()


def _looks_short(words: Sequence[Word]) -> bool:
    letters = "".join(word.text for word in words)
    spaces = sum(a.end < b.start for a, b in pairwise(words))
    return (
        2 <= words[-1].end - words[0].start <= _MAX_LENGTH
        and spaces <= 1
        and letters[:1].isalnum()
        and all(character.isalnum() or character in "-/+.'," for character in letters)
        and (letters != letters.lower() or (spaces == 0 and letters[0].isalpha()))
    )


def _words_before(words: Sequence[Word], opener: int, letters: int) -> list[Word]:
    """The words that a long form may span: a few more than the letters, within the clause."""
    found: list[Word] = []
    for place in range(opener - 1, max(-1, opener - 60), -1):
        word = words[place]
        ends_phrase = word.end < words[place + 1].start
        if word.text in (";", ":") or (word.text in (")", "]") and ends_phrase):
            break
        if words[opener].start - word.start > _MAX_LONG_FORM or len(found) == letters + 5:
            break
        if word.text.isalnum():
            found.append(word)
    return found[::-1]


def _long_form_start(letters: str, words: Sequence[Word]) -> int | None:
    short = letters.lower()
    if letters.endswith("s") and letters[:-1].isupper():
        short = short[:-1]
    texts = [word.text.lower() for word in words]
    fits = [
        (score, first)
        for first in range(len(words))
        if texts[first] not in _FILLERS or words[first].text.isupper()
        if len("".join(texts[first:])) > len(short) and short not in texts[first:]
        if (score := _fit(short, tuple(texts[first:]))) is not None and score > 0
    ]
    if fits:
        return words[max(fits)[1]].start
    # Latin order, as in "myotonic dystrophy (DM)".
    last = texts[-len(short) :]
    if letters.isupper() and sorted(text[0] for text in last) == sorted(short):
        return words[-len(short)].start
    return None


def _fit(short: str, words: tuple[str, ...]) -> float | None:
    """How well the words spell the short form: up for each initial, down for a word left out."""
    if not (words and words[0].startswith(short[:1])):
        return None

    @cache
    def best(used: int, place: int) -> float | None:
        if place == len(words):
            return 0.0 if used == len(short) else None
        word = words[place]
        options = [(used, 0.0 if word in _FILLERS else -0.7)] if place else []
        rest = iter(word)
        initial = word.startswith(short[used : used + 1])
        for taken in range(used, len(short) if initial or place else 0):
            if short[taken] not in rest:
                break
            options.append((taken + 1, 1.0 if initial else -0.2))
        totals = [
            gain + later for now, gain in options if (later := best(now, place + 1)) is not None
        ]
        return max(totals, default=None)

    return best(0, 0)
