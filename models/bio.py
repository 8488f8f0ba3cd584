"""BIO tags: which of a model's labels mean what, and the best valid tagging of a sentence."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ontobeam.models.words import Word

OUTSIDE, BEGIN, INSIDE = range(3)

_PREFIXED = re.compile(r"([BIOESLU0])(?:[-_](.+))?")
# The end and single tags of BIOES and BILOU fold into BIO; some published models say 0 for O.
_ROLES = dict.fromkeys("O0", OUTSIDE) | dict.fromkeys("BSU", BEGIN) | dict.fromkeys("IEL", INSIDE)


class Span(NamedTuple):
    start: int
    end: int
    entity_type: str
    score: float = 1.0


class Head(NamedTuple):
    """The ids of the labels that stand for each tag of one type."""

    outside: list[int]
    begin: list[int]
    inside: list[int]


def _parse_label(label: str) -> tuple[int, str | None]:
    if match := _PREFIXED.fullmatch(label):
        return _ROLES[match[1]], match[2] and match[2].lower()
    name = label.lower()  # Spelled out: "No Disease", "Disease", "Disease Continuation".
    if name.startswith("no "):
        return OUTSIDE, None
    if name.endswith(" continuation"):
        return INSIDE, name.removesuffix(" continuation")
    return BEGIN, name


def find_head(id2label: Mapping[int, str], label: str) -> Head:
    """The head for the entities that a model calls `label`.

    A model with one kind of entity is taken at its word, whatever it calls that kind. A model
    with a head for each type has an outside label for each, such as `O-gene`; in any other
    model, every label of another kind means outside.
    """
    parsed = {place: _parse_label(text) for place, text in id2label.items()}
    kinds = {kind for role, kind in parsed.values() if role != OUTSIDE}
    wanted = next(iter(kinds)) if len(kinds) == 1 else label.lower()
    own_outside, begin, inside = (
        [place for place, tag in parsed.items() if tag == (role, wanted)]
        for role in (OUTSIDE, BEGIN, INSIDE)
    )
    outside = own_outside or [place for place in parsed if place not in begin + inside]
    if not (outside and inside):
        raise ValueError(f"no BIO labels for {label!r} among {', '.join(id2label.values())}")
    return Head(outside, begin or inside, inside)


def encode_tags(words: Sequence[Word], spans: Iterable[Span]) -> list[int]:
    """The tags for the spans of one type. Of spans that overlap, the longest is kept."""
    tags = [OUTSIDE] * len(words)
    for span in sorted(spans, key=lambda span: span.start - span.end):
        covered = [i for i, w in enumerate(words) if w.start < span.end and span.start < w.end]
        if covered and not any(tags[i] for i in covered):
            tags[covered[0] : covered[-1] + 1] = [BEGIN] + [INSIDE] * (len(covered) - 1)
    return tags


def best_tags(log_probabilities: Sequence[Sequence[float]]) -> list[int]:
    """The likeliest tags in which inside never follows outside (Viterbi)."""
    totals = [0.0, -math.inf, -math.inf]
    trail = []
    for outside, begin, inside in log_probabilities:
        best = totals.index(max(totals))
        entity = BEGIN if totals[BEGIN] >= totals[INSIDE] else INSIDE
        trail.append((best, best, entity))
        totals = [totals[best] + outside, totals[best] + begin, totals[entity] + inside]
    tag = totals.index(max(totals))
    tags = []
    for previous in reversed(trail):
        tags.append(tag)
        tag = previous[tag]
    return tags[::-1]


def decode_spans(
    words: Sequence[Word], log_probabilities: Sequence[Sequence[float]], entity_type: str
) -> list[Span]:
    """The tagged spans, each scored by its least certain word."""
    spans: list[Span] = []
    for word, tag, row in zip(words, best_tags(log_probabilities), log_probabilities, strict=True):
        if tag == BEGIN:
            spans.append(Span(word.start, word.end, entity_type, math.exp(row[tag])))
        elif tag == INSIDE:
            score = min(spans[-1].score, math.exp(row[tag]))
            spans[-1] = spans[-1]._replace(end=word.end, score=score)
    return spans
