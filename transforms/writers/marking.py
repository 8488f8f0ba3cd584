"""Lays out a text with its mentions marked, for a notebook and for the report."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ontobeam.transforms.writers.annotations import Annotated, Annotation

_BLANK_LINES = re.compile(r"(?:\r?\n){2,}")


class Piece(NamedTuple):
    """A stretch of text in which no span begins or ends. The numbers are places among the spans."""

    text: str
    within: tuple[int, ...]  # The spans that cover it, shortest first.
    ends: tuple[int, ...]  # Those that end with it, whose labels follow.


class Block(NamedTuple):
    """The title, or a paragraph."""

    is_title: bool
    heading: str | None  # The section's name, where it changes.
    pieces: list[Piece]


def lay_out(document: Annotated, spans: Sequence[Annotation]) -> list[Block]:
    """Cuts the text at every boundary, so that spans may nest, cross and have gaps."""
    text, title_length = document["text"], document["title_length"]
    opening, closing = defaultdict(list), defaultdict(list)
    for place, span in enumerate(spans):
        for fragment in span.fragments or [{"start": span.start, "end": span.end}]:
            opening[fragment["start"]].append(place)
            closing[fragment["end"]].append(place)
    names = {section["start"]: section["name"] for section in document["sections"] or ()}
    breaks = {0, title_length, *names, *(gap.end() for gap in _BLANK_LINES.finditer(text))}

    blocks: list[Block] = []
    within: list[int] = []
    last_name = None
    for start, end in pairwise(sorted({*breaks, *opening, *closing, len(text)})):
        if start in breaks:
            name = None if start < title_length else names.get(start)
            blocks.append(Block(start < title_length, None if name == last_name else name, []))
            last_name = name or last_name
        within += opening[start]
        for place in closing[start]:
            within.remove(place)
        within.sort(key=lambda place: (spans[place].end - spans[place].start, place))
        ends = tuple(place for place in within if spans[place].end == end)
        # A paragraph's margins take the place of the white space around it.
        shown = text[start:end].lstrip() if start in breaks and not within else text[start:end]
        if shown := shown.rstrip() if end in breaks and not within else shown:
            blocks[-1].pieces.append(Piece(shown, tuple(within), ends))
    return [block for block in blocks if block.pieces]
