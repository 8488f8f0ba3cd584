"""Reads the variants at a document's spans, mends the tagger's, and adds those that it missed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import regex

from ontobeam.transforms.variants.forms import Spelling
from ontobeam.transforms.variants.notation import find_spellings
from ontobeam.transforms.variants.phrases import read_phrase

# Few texts have any of this, and the others need not be searched.
_HINT = re.compile(
    r"rs[0-9]{3}|\b[cgmnpr]\. ?[-*(\[0-9A-Z]|IVS|[0-9](?:[A-Z][a-z]{2}\b|[A-Z]?fs|[Dd]el"
    r"|dup|ins|\*)"
    r"|[>→⟶＞]\s?[A-Z]|[Δ∆][A-Z][a-z]*[0-9]|(?i:del(?:ta)?) ?[A-Z][a-z]*[0-9]"
    r"|[A-Za-z][0-9]{2,4}[A-Z]\b|[Ee]x(?:ons?)?[ .-]?[0-9]"
)
# What may stand in a span beside a variant: a gene, a transcript, an exon, a gloss.
_BESIDE = regex.compile(
    r"\b(?:(?i:exon|intron|codon) [0-9]+|\p{L}{2}[\w.-]*|[A-Z][0-9]\w*(?:\.\d)?|p53)"
)
_UNREAD = regex.compile(r"[0-9>→]")
_WORD_BEFORE = regex.compile(r"(?r)\w{0,20}\Z")
_IN_LETTERS = regex.compile(r"[A-Z][0-9]{2,4}[A-Z*](?!(?:[ -]\w+){0,3}[ -]cell)")
_CALLED_A_VARIANT = regex.compile(r"[ -](?:mutation|mutant|variant|substitution|polymorphism)")
# The tagger mistakes an accession ("GSE39582") or a residue ("Asp107"), which names no change.
_CODE = regex.compile(r"[A-Za-z]+[0-9]+")
_SMALL_LETTERS = regex.compile(r"(?:p\.)?(?!rs)[a-z][0-9]+[a-z*]")


class Span(NamedTuple):
    start: int
    end: int
    ner_score: float | None = None
    spellings: tuple[Spelling, ...] = ()  # None of them, if it doesn't parse.
    lead: int = 0  # How many characters before it the tagger marked too: "BRAF ".


def read_span(text: str, span: Span) -> Span:
    """Leaves the span as it is."""
    own = text[span.start : span.end]
    if _SMALL_LETTERS.fullmatch(own):  # As people type a query: "v600e".
        own = own.upper().replace("P.", "p.")
    found = find_spellings(own)
    if not (found and _are_all(own, found)):
        forms = read_phrase(own)
        found = [Spelling(0, len(own), forms)] if forms else []
    moved = (s._replace(start=s.start + span.start, end=s.end + span.start) for s in found)
    return span._replace(spellings=tuple(moved))


def _are_all(text: str, found: Sequence[Spelling], start: int = 0, end: int | None = None) -> bool:
    """Whether the spellings leave no number unread, which would make them a misreading."""
    edges = [start, *(edge for each in found for edge in each[:2]), end]
    rest = " ".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    return not _UNREAD.search(_BESIDE.sub("", rest))


def mend_spans(text: str, tagged: Sequence[Span], is_gene: Callable[[str], bool]) -> list[Span]:
    """A tagged span gives way to the spellings that it touches, which are whole and no more."""
    if not (tagged or _HINT.search(text)):
        return []
    found = find_spellings(text)
    starts, ends = [each.start for each in found], [each.end for each in found]
    marked: dict[int, Span] = {}  # By the spelling's start.
    kept: list[Span] = []
    for span in sorted(tagged, key=lambda span: span.ner_score or 1.0):
        touched = found[bisect_right(ends, span.start) : bisect_left(starts, span.end)]
        whole = touched and _are_all(text, touched, span.start, span.end)
        if not whole and ((read := read_span(text, span)).spellings or not _sure(touched)):
            is_code = span.ner_score and _CODE.fullmatch(text, span.start, span.end)
            kept += [read] if read.spellings or not is_code else []
        else:
            marked |= {each.start: span for each in touched}
    in_phrases = {place for span in kept for place in range(span.start, span.end)}
    chosen = [
        each
        for each in found
        if each.start in marked
        or (
            each.start not in in_phrases
            and (each.unmistakable or _is_vouched_for(text, each, is_gene))
        )
    ]
    return sorted([*kept, *_spans_of(text, chosen, marked)], key=lambda span: span[:2])


def _sure(spellings: Sequence[Spelling]) -> bool:
    return any(each.unmistakable for each in spellings)


def _word_start(text: str, place: int) -> int:
    return _WORD_BEFORE.search(text, 0, place).start() if text[place].isalpha() else place


def _is_vouched_for(text: str, spelling: Spelling, is_gene: Callable[[str], bool]) -> bool:
    """By its neighbours: "BRAF V600E", "BRAFV600E", "T790M mutation". But TMEM63A is a gene."""
    start, end = spelling[:2]
    first = _word_start(text, start)
    if not _IN_LETTERS.match(text, start) or is_gene(text[first:end]):
        return False
    if first == start and _CALLED_A_VARIANT.match(text, end):
        return True
    last = start - (first == start and start > 0 and text[start - 1] in " -(")
    symbol = _WORD_BEFORE.search(text, 0, last)[0]
    return len(symbol) > 2 and is_gene(symbol)


def _spans_of(text: str, spellings: Sequence[Spelling], marked: dict[int, Span]) -> Iterator[Span]:
    by_span: dict[tuple[int, int], list[Spelling]] = {}
    for each in spellings:
        by_span.setdefault((each.start, each.end), []).append(each)
    for (start, end), own in by_span.items():
        first = _word_start(text, start)
        tagged = marked.get(start, Span(first, end))
        yield Span(first, end, tagged.ner_score, tuple(own), max(first - tagged.start, 0))
