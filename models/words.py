"""Cuts text into words and sentences.

Offsets come from here, never from a tokenizer, so no normalization can shift them.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import regex

# Format characters (a soft hyphen, a zero-width joiner) don't end the word that they are in.
_WORD = regex.compile(r"([\p{L}\p{N}](?:\p{Cf}*+[\p{L}\p{N}\p{M}])*+|[^\s\p{C}\p{M}]\p{M}*)")
_INSIDE_WORD = regex.compile(r"(?<=[\p{L}\p{N}\p{M}]\p{Cf}*)\p{Cf}*+[\p{L}\p{N}\p{M}]")
_ASCII_WORD = re.compile(r"([A-Za-z0-9]+|[!-~])")
_STOPS = frozenset(".?!")
_LINE = re.compile(r"\n")
_ABBREVIATIONS = frozenset({"al", "cf", "Dr", "Fig", "Figs", "No", "no", "St", "vs", "var"})

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma sigma tau upsilon phi chi psi omega"
)
_PLAIN_FORMS = str.maketrans(
    dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _GREEK_NAMES.split(), strict=True))
    | {"Δ": "Delta", "Ω": "Omega", "ß": "beta"}  # In biomedical English, ß is a mistyped β.
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’′ʼ", "'")
    | dict.fromkeys("“”", '"')
)


class Word(NamedTuple):
    start: int
    end: int
    text: str  # In its plain form, so it may differ from what stands at start:end.


_new_word = partial(tuple.__new__, Word)  # Unlike `Word._make`, it takes no step in Python.


def plain_form(text: str) -> str:
    """The text as the annotated corpora spell it: Greek letters named, no accents."""
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text).translate(_PLAIN_FORMS)
    return regex.sub(r"[\p{M}\p{Cf}]", "", decomposed)


def lower_case(text: str) -> str:
    """With the same offsets. Searching this is much quicker than a search that ignores case."""
    return text.replace("İ", "i").lower()  # The one letter that `lower` makes two of.


def split_words(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    """Runs of letters and digits, and each other visible character alone."""
    own = text[start:end]
    is_ascii = own.isascii()  # Most texts are, and `re` is the quicker library.
    pieces = (_ASCII_WORD if is_ascii else _WORD).split(own)  # Gaps and words, in turns.
    edges = list(accumulate(map(len, pieces), initial=start))
    texts = pieces[1::2]
    if not is_ascii:
        texts = [each if each.isascii() else plain_form(each) for each in texts]
    return list(map(_new_word, zip(edges[1::2], edges[2::2], texts, strict=False)))


def is_inside_word(text: str, place: int) -> bool:
    return bool(_INSIDE_WORD.match(text, place))


def split_sentences(text: str, title_length: int = 0) -> Iterator[list[Word]]:
    """The words of each sentence. A title ends one, with or without a full stop."""
    for start, end in ((0, title_length), (title_length, len(text))):
        words, first = split_words(text, start, end), 0
        may_start = {place for place, word in enumerate(words, 1) if word[2] in _STOPS}
        may_start.update(bisect_left(words, (m.end(),)) for m in _LINE.finditer(text, start, end))
        for place in sorted(may_start - {0, len(words)}):
            if _starts_sentence(text, words[max(first, place - 2) : place], words[place]):
                yield words[first:place]
                first = place
        if words:
            yield words[first:]


def _starts_sentence(text: str, before: list[Word], word: Word) -> bool:
    last = before[-1]
    if last.end == word.start:
        return False
    if text.count("\n", last.end, word.start) > 1:
        return True
    if last.text not in _STOPS or len(before) < 2 or before[-2].text in _ABBREVIATIONS:
        return False
    # "E. coli" goes on, but "p53" and "mRNA" can open a sentence.
    return word.text.isalnum() and not (word.text.isalpha() and word.text.islower())
