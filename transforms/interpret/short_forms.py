"""The short forms that a document defines: where they are used, and what they stand for there."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import regex
from ahocorasick_rs import AhoCorasick

from ontobeam.models.words import is_inside_word
from ontobeam.transforms.documents import Document
from ontobeam.transforms.mentions import changed, in_order
from ontobeam.transforms.spans import Span
from ontobeam.transforms.text.composites import find_readings
from ontobeam.transforms.text.fragments import spoken
from ontobeam.transforms.text.short_forms import Bracket, find_brackets

# Short forms that are also English words, in the letter case that they have as words.
_WORDS = {"Am", "An", "As", "At", "Be", "He", "In", "Is", "It", "No", "On", "Or", "To", "We", "All"}
_WORDS |= {word.lower() for word in _WORDS}
# After a short form, this makes it part of another name: "PD-1", "HB-EGF".
_NAME_GOES_ON = regex.compile(r"\p{Pd}[\p{N}\p{Lu}]")
# In "deficiency of acid lipase (AL)" the short form is the enzyme's, unless tagged a disease.
_LEADS_TO_ANOTHER_NAME = regex.compile(
    r"(?i)\s(?:of|in|with|by|for|to)\s|^(?:elevated|raised|increased|decreased|reduced)\s"
)
_MAX_EXPANDED = 200


class Definition(NamedTuple):
    start: int  # Of the short form, in its bracket.
    short_form: str
    long_form: str
    model: Span | None  # The mention that says what type of thing the short form is.


class Occurrence(NamedTuple):
    start: int
    end: int
    definition: Definition


def find_uses(document: Document) -> list[Occurrence]:
    tagged = {(s.start, s.end) for s in document.spans if not s.proposed}
    found = _occurrences(document.text, list(_definitions(document)))
    return [each for each in found if _is_use(document.text, each, tagged)]


def _definitions(document: Document) -> Iterator[Definition]:
    if not document.spans:
        return
    ending_at: dict[int, list[Span]] = defaultdict(list)  # The longest first.
    for span in sorted(document.spans, key=lambda span: -span.start):
        ending_at[span.end].insert(0, span)
    for bracket in find_brackets(document.text, document.title_length):
        inside = (s for s in ending_at[bracket.end] if s.start == bracket.start and not s.proposed)
        short = next(inside, None)
        long = _long_span(ending_at[bracket.before], bracket, short)
        if definition := _define(document.text, bracket, long, short):
            yield definition


def _long_span(before: Sequence[Span], bracket: Bracket, short: Span | None) -> Span | None:
    """The longest that the short form can stand for; the tagger's, if that is all of it."""
    fitting = [
        span
        for span in before
        if (short and short.entity_type == span.entity_type)
        or not (_says_more(span, bracket) or (short and span.proposed))
    ]
    start = bracket.before if bracket.long_start is None else bracket.long_start
    return min(fitting, key=lambda s: (s.start > start, bool(s.proposed)), default=None)


def _says_more(span: Span, bracket: Bracket) -> bool:
    """Whether the long form names only what the mention is about."""
    leading = span.text[: max((bracket.long_start or 0) - span.start, 0)]
    return bool(_LEADS_TO_ANOTHER_NAME.search(leading))


def _define(
    text: str, bracket: Bracket, long: Span | None, short: Span | None
) -> Definition | None:
    short_form = text[bracket.start : bracket.end]
    start = bracket.long_start
    if start is None:
        # The letters of "acetaminophen (APAP)" don't fit, but the tagger vouches for the pair.
        if not (long and _vouched_for(long, short, short_form)):
            return None
        start = long.start
    if long and long.start > start:
        long = None  # "Hamilton rating scale for depression (HRSD)" is no disease.
    elif long and not find_readings(long.text):
        start = long.start
    return Definition(bracket.start, short_form, text[start : bracket.before], long or short)


def _vouched_for(long: Span, short: Span | None, short_form: str) -> bool:
    if short_form[0] != long.text[0].upper() or len(long.text) <= 2 * len(short_form):
        return False
    letters = iter(long.text.lower())
    if len(short_form) > 3 and all(letter in letters for letter in short_form.lower()[:3]):
        return True  # "type 2 diabetes (T2DM)" and "carbon tetrachloride (CCl4)" begin well enough.
    agree = short is not None and short.entity_type == long.entity_type and not long.proposed
    # A plural is a class with an example beside it: "autoimmune diseases (AIH)".
    return agree and short_form.isupper() and not long.text.endswith("s")


def _is_use(text: str, occurrence: Occurrence, tagged: Collection[tuple[int, int]]) -> bool:
    """Not the word "As" in a paper on arsenic, unless the tagger took it for a name."""
    start, end, definition = occurrence
    return text[start:end] not in _WORDS or start == definition.start or (start, end) in tagged


def _occurrences(text: str, definitions: Sequence[Definition]) -> Iterator[Occurrence]:
    """Each use of a defined short form, singular or plural, with the definition in force."""
    by_form: dict[str, list[Definition]] = defaultdict(list)
    for definition in definitions:
        form = definition.short_form
        stem = form[:-1] if len(form) > 2 and form[-1] == "s" and form[-2].isupper() else form
        for spelling in {form, stem, f"{stem}s" if stem[-1].isupper() else stem}:
            by_form[spelling].append(definition)
    forms, taken = list(by_form), 0
    found = AhoCorasick(forms).find_matches_as_indexes(text, overlapping=True) if forms else []
    for number, start, end in sorted(found, key=lambda match: (match[1], -match[2])):
        if start >= taken and not (is_inside_word(text, start) or is_inside_word(text, end)):
            known, taken = by_form[forms[number]], end
            earlier = bisect_left(known, start + 1, key=lambda definition: definition.start)
            yield Occurrence(start, end, known[max(earlier - 1, 0)])


def retagged(document: Document, occurrences: Sequence[Occurrence]) -> Sequence[Span]:
    """Every use of a short form gets the type of its definition, or none if that has none."""
    defined = {(start, end) for start, end, _ in occurrences}
    kept = [s for s in document.spans if s.overridden or (s.start, s.end) not in defined]
    tagged = {
        (s.start, s.end, s.entity_type): s
        for s in document.spans
        if not (s.proposed or s.overridden)
    }
    covered = {place for s in kept if not s.proposed for place in range(s.start, s.end)}
    for start, end, definition in occurrences:
        if not (model := definition.model):
            continue
        if own := tagged.get((start, end, model.entity_type)):
            kept.append(own)
        elif covered.isdisjoint(range(start, end)) and not _NAME_GOES_ON.match(document.text, end):
            use = Span(start, end, document.text[start:end], model.entity_type, model.ner_score)
            kept.append(changed(use, proposed=model.proposed))
    return in_order(kept)


def _same_type(model: Span | None, span: Span) -> bool:
    return model is not None and model.entity_type == span.entity_type


def query_of(span: Span, occurrences: Sequence[Occurrence]) -> str:
    if span.fragments:
        return spoken(span)
    first = bisect_left(occurrences, span.start, key=lambda each: each.start)
    last = bisect_left(occurrences, span.end, key=lambda each: each.start)
    query = span.text
    inside = occurrences[first:last] if len(query) <= _MAX_EXPANDED else []
    for start, end, definition in reversed(inside):
        left, right = query[: start - span.start], query[end - span.start :]
        if end > span.end:
            continue
        if start == definition.start and left:  # "interleukin (IL)-6" needs no second long form.
            query = left.rstrip("([ ") + right.lstrip(")]")
        elif _NAME_GOES_ON.match(right) and not _same_type(definition.model, span):
            continue
        elif definition.long_form.lower() not in span.text.lower():
            # "HUS syndrome" is no "hemolytic uremic syndrome syndrome".
            said = right.strip().lower() == definition.long_form.rpartition(" ")[2].lower()
            query = left + definition.long_form + ("" if said else right)
    return query
