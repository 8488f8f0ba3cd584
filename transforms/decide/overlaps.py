"""Settles which of the spans in play become mentions."""

from collections.abc import Sequence

from ontobeam.transforms.entity_types import RIVAL_TYPES
from ontobeam.transforms.mentions import in_order
from ontobeam.transforms.spans import Overlaps, Span
from ontobeam.transforms.text.names import CAUSED

_UNNESTED = RIVAL_TYPES - {"variant"}  # A variant's span may hold a gene's: "JAK2 V617F".

_Place = tuple[int, int, str]  # A start, an end and a type. A composite's parts share one.


def without_doubtful(spans: Sequence[Span], sure: float, least: float) -> list[Span]:
    """A span that the tagger is nowhere `sure` of stays only if its score reaches `least`."""

    def name(span: Span) -> tuple[str, str]:
        return span.entity_type, span.text.lower()

    trusted = {name(s) for s in spans if s.ner_score is not None and s.ner_score >= sure}
    return [
        s
        for s in spans
        if s.ner_score is None or s.overridden or name(s) in trusted or (s.score or 0) >= least
    ]


def settle(spans: Sequence[Span], least: float) -> tuple[Span, ...]:
    """Each proposal takes the place of the spans that it covers, or is dropped.

    Such a span can be right only where the proposal is wrong, so the proposal's score must beat
    the span's times that chance. It must reach `least` too, unless it merely lengthens the span.
    """
    proposals = sorted((s for s in spans if s.proposed), key=lambda s: -(s.score or 0))
    if not proposals:
        return tuple(spans)
    kept, overlapping = {id(s) for s in spans if not s.proposed}, Overlaps(spans)
    for new in proposals:
        rivals = [s for s in overlapping(new.start, new.end) if id(s) in kept and _vie(s, new)]
        if any(s.proposed or s.start < new.start or new.end < s.end for s in rivals):
            continue
        # A protein may be named after a disease or a chemical, and is then neither.
        vying = [s for s in rivals if s.entity_type == new.entity_type or s.text == new.text]
        if any(s.overridden and s.concept_id for s in vying):
            continue
        score, lengthens = new.score or 0, {s.entity_type for s in rivals} == {new.entity_type}
        best = max((s.score or 0 for s in vying), default=0)
        if score > best * (1 - score) and (lengthens or score >= least):
            kept -= set(map(id, rivals))
            kept.add(id(new))
    return tuple(s for s in spans if id(s) in kept)


def _vie(one: Span, other: Span) -> bool:
    if one.entity_type == other.entity_type:  # But not the parts of one composite.
        return not (one.proposed and (one.start, one.end) == (other.start, other.end))
    if other.entity_type == "disease" and CAUSED.match(other.text, one.end - other.start):
        return False
    return RIVAL_TYPES.issuperset((one.entity_type, other.entity_type))


def fill_gaps(found: Sequence[Span], added: Sequence[Span]) -> tuple[Span, ...]:
    """A string that an override adds gives way to a longer linked mention.

    Anywhere else it takes the place of the mentions of its own type, and of unlinked ones.
    """
    if not added:
        return tuple(found)
    linked = {_place(s) for s in found if s.status != "below_threshold"}  # Or with no vocabulary.
    forbidden = {_place(s) for s in found if s.overridden} - linked  # These keep their rows.
    kept, replaced, overlapping = set[_Place](), set[_Place](), Overlaps(found)
    for new in set(map(_place, added)):
        start, end, kind = new
        rivals = {old for old in map(_place, overlapping(start, end)) if _displaces(new, old)}
        if not any(last - first > end - start for first, last, _ in rivals & linked):
            kept.add(new)
            replaced |= {new, *(s for s in rivals - forbidden if s[2] == kind or s not in linked)}
    others = (s for s in found if _place(s) not in replaced)
    return in_order([*others, *(s for s in added if _place(s) in kept)])


def _place(span: Span) -> _Place:
    return span.start, span.end, span.entity_type


def _displaces(new: _Place, old: _Place) -> bool:
    if new[2] == old[2] == "variant":  # Normalize cuts a longer one down to its spelling.
        return new[0] <= old[0] and old[1] <= new[1]
    return new[2] == old[2] or _UNNESTED.issuperset((new[2], old[2]))
