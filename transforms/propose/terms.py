"""The names that are taken as they stand: all of a user's own type, and the long ones of GO."""

import logging
from collections.abc import Iterator, Mapping, Sequence

import regex

from ontobeam.models.context import Context
from ontobeam.models.folding import fold
from ontobeam.ontology.concepts import Scope
from ontobeam.ontology.index import IndexDescriptor, open_lexicon
from ontobeam.ontology.lexicon import Lexicon
from ontobeam.transforms.mentions import changed
from ontobeam.transforms.overrides import Override
from ontobeam.transforms.spans import Span
from ontobeam.transforms.text.names import NameMatcher, has_capitals, is_general

_SHORT = 4
_SHORTEST_TERM = 7
_SURE = 0.95
_PATHWAY = regex.compile(r"(?<=. signal+ing) pathway$")  # Authors seldom write it.
# "limb development" is "development of the limb" too.
_ACTION = regex.compile(
    r"^(?!.* (?:of|to|in|by) )(.+) (\w+(?:ion|ment|sis)|assembly|growth|repair|transport)$"
)

_log = logging.getLogger(__name__)


def own_matcher(
    index: IndexDescriptor, entity_type: str, links: Sequence[Override], folded: bool = True
) -> NameMatcher:
    """For a type with no tagger: all its names, but for general words and most short ones."""
    own = [rule for rule in links if rule.entity_type == entity_type]
    names = [fold(rule.text) for rule in own if not rule.match_case]
    acronyms: list[str] = []
    general: list[str] = []
    for layer in filter(None, (index, index.known)):
        lexicon = open_lexicon(layer)
        in_capitals = lexicon.acronyms()
        for written in lexicon.names.to_pylist():
            name = written if folded else fold(written)
            letters = name.replace(" ", "")
            if name == letters and is_general(name):
                general.append(name)
            elif len(letters) > _SHORT and not letters.isdigit():
                (acronyms if written in in_capitals and name.isalpha() else names).append(name)
            elif len(letters) > 2 and not letters.isdigit():
                (names if _is_word(written, lexicon) else acronyms).append(name)
    if general:
        shown = ", ".join(general[:12]) + (", ..." if len(general) > 12 else "")
        _log.info("Not looking for %d general words as %s: %s", len(general), entity_type, shown)
    return NameMatcher(names, acronyms, (rule.text for rule in own if rule.match_case))


def _is_word(name: str, lexicon: Lexicon) -> bool:
    """Folding has lost a synonym's capitals, but a preferred name still has them: "Gout"."""
    matches = lexicon.look_up(name)
    return any(m.preferred and not has_capitals(m.concept_name) for m in matches)


def terms(lexicon: Lexicon, folded: bool = True) -> Iterator[tuple[str, str]]:
    """The exact names that need no context to be sure, each with its concept."""
    for written, concept_id in lexicon.names_within(Scope.EXACT):
        name = written if folded else fold(written)
        for term in dict.fromkeys((name, _PATHWAY.sub("", name), _ACTION.sub(r"\2 of \1", name))):
            if is_term(term):
                yield term, concept_id


def is_term(folded: str) -> bool:
    return len(folded) > _SHORTEST_TERM and not is_general(folded)


def term_matcher(lexicon: Lexicon, context: Context, folded: bool = True) -> NameMatcher:
    """For a tagged type. A single word, such as "behavior", must be one that its corpus marks.

    CRAFT leaves "signal transduction" unmarked too, but users would miss that.
    """
    unmarked = set(context.unmarked or ())
    own = (term for term, owner in terms(lexicon, folded) if " " in term or owner not in unmarked)
    return NameMatcher([*own, *context.marked])


def without_prefix(span: Span, prefixes: Mapping[str, int]) -> Span:
    """The "expression" of "overexpression", if that is what the corpus marks."""
    length = 0 if span.fragments else prefixes.get(span.text.lower(), 0)
    return changed(span, start=span.start + length, text=span.text[length:])


def merge(tagged: Sequence[Span], found: Sequence[Span]) -> list[Span]:
    """A name is taken where the tagger found nothing, only parts of it, or nothing for sure."""
    sure = {m.text.lower() for m in tagged if m.ner_score is None or m.ner_score >= _SURE}
    owners = {place: span for span in tagged for place in range(span.start, span.end)}
    kept = dict.fromkeys(tagged)
    for name in found:
        pieces = name.fragments or ((name.start, name.end),)
        own = {place for start, end in pieces for place in range(start, end)}
        met = {owners[place] for place in own if place in owners}
        parts = {m for m in met if m.text != name.text and own.issuperset(range(m.start, m.end))}
        parts |= {m for m in met if m.text.lower() not in sure}
        # The words that a discontinuous name shares belong to another span too.
        spanned = any(m.start <= name.start and name.end <= m.end for m in met - parts)
        if met == parts or (name.fragments and not spanned):
            for part in parts:
                kept.pop(part, None)
            kept[name] = None
    return list(kept)
