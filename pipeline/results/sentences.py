"""Sentences for the mentions that 0.2.0 and earlier stored without theirs."""

from bisect import bisect_right
from collections.abc import Iterable

from ontobeam.transforms.text.sentences import sentence_spans


def sentences_around(text: str, title_length: int, starts: Iterable[int]) -> list[tuple[int, int]]:
    """The start and end of the sentence in which each mention starts."""
    bounds = sentence_spans(text, title_length) or [(0, len(text))]
    places = (bisect_right(bounds, start, key=lambda each: each[0]) - 1 for start in starts)
    return [bounds[max(place, 0)] for place in places]
