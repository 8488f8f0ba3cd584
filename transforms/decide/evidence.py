"""Measures the features that models/calibration.py lists, for a span and for its candidates."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import exp, log, log1p, sqrt
from typing import NamedTuple

from ontobeam.models.calibration import ConceptEvidence, MentionEvidence
from ontobeam.models.wording import compare
from ontobeam.transforms.entity_types import RIVAL_TYPES
from ontobeam.transforms.spans import Hit, Overlaps, Span
from ontobeam.transforms.text.names import has_capitals, is_short_form, same_case

_TEMPERATURE = 0.03
_FAR = 0.6  # A cosine that says nothing for a concept.
_LEAST_SUPPORT = 0.05
_LONG = 20  # Characters in a name, past which more say nothing.
_KNOWN = 4  # A known mention counts as this many names, which no other evidence outweighs.

Votes = Mapping[tuple[str, str], Mapping[str, float]]  # By type and concept, and then by query.


class Evidence(NamedTuple):
    mention: MentionEvidence | None  # None for a span that is not in question.
    concepts: list[ConceptEvidence]


@dataclass(eq=False, slots=True)
class Setting:
    """A span where it first stands, with what the rest of its document says of it."""

    span: Span
    doubt: float
    backed: bool
    votes: Votes


def settings_of(spans: Sequence[Span], with_support: bool) -> list[Setting | None]:
    """One for all the repeats of a span, and none if there is nothing to decide."""
    doubts, votes = _doubts(spans), _votes(spans) if with_support else {}
    tagged = Overlaps(s for s in spans if not s.proposed)
    seen: dict[tuple, Setting] = {}

    def setting(span: Span) -> Setting:
        name = span.entity_type, span.folded
        doubt, backed = doubts.get(name, 0.0), False
        if span.proposed:
            covered = {s.entity_type for s in tagged(span.start, span.end)}
            rivals = {span.entity_type, *RIVAL_TYPES}
            doubt, backed = 0.0, name in doubts or not covered.isdisjoint(rivals)
        # All the candidates would be slow to hash.
        found = span.candidates[0], len(span.candidates), span.proposed, span.ner_score is None
        key = span.entity_type, span.query, found, backed
        return seen.get(key) or seen.setdefault(key, Setting(span, doubt, backed, votes))

    return [setting(s) if s.candidates and not s.concept_id else None for s in spans]


def _doubts(spans: Sequence[Span]) -> dict[tuple[str, str], float]:
    """By type and folded query, from 0 to 1: how unsure the tagger is where it is surest."""
    surest: dict[tuple[str, str], float] = defaultdict(float)
    for s in (s for s in spans if not s.proposed):
        key = s.entity_type, s.folded
        surest[key] = max(surest[key], 1.0 if s.ner_score is None else s.ner_score)
    # The root spreads out its confidences, most of which are near 1.
    return {key: sqrt(max(0.0, 1 - score)) for key, score in surest.items()}


def _votes(spans: Sequence[Span]) -> Votes:
    """How surely each of the tagged queries means each concept, by the cosine alone."""
    sure = [s for s in spans if s.candidates and not (s.proposed or s.added or s.concept_id)]
    votes: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for (kind, query), hits in {
        (s.entity_type, s.folded): s.candidates for s in sure[::-1]
    }.items():
        odds = [hit.species * exp((hit.similarity - 1) / _TEMPERATURE) for hit in hits]
        total = sum(odds)
        for hit, own in zip(hits, odds, strict=True):
            vote = own / total * (hit.similarity - _FAR) / (1 - _FAR)
            if vote >= _LEAST_SUPPORT:
                votes[kind, hit.concept_id][query] = vote
    # A query doesn't support itself, so a concept's two best votes are all that can count.
    return {key: dict(sorted(own.items(), key=lambda v: -v[1])[:2]) for key, own in votes.items()}


def evidence_for(setting: Setting) -> Evidence:
    """All but the cross-encoder's."""
    span = setting.span
    concepts = list(_concept_evidence(setting))
    if span.ner_score is None and not span.proposed:
        return Evidence(None, concepts)
    mention = MentionEvidence(
        doubt=setting.doubt,
        proposed=span.proposed,
        backed=setting.backed,
        nearness=span.candidates[0].similarity - 1,
        long_name=span.proposed * min(len(span.folded), _LONG) / 10,
        marked=concepts[0].known,
        verified=0.0,
    )
    return Evidence(mention, concepts)


def _concept_evidence(setting: Setting) -> Iterator[ConceptEvidence]:
    span = setting.span
    query = span.folded
    owners = [hit for hit in span.candidates if hit.name == query]
    # A known mention comes before the vocabulary's own names, in its species.
    claimed = {hit.taxon for hit in owners if hit.known}
    is_short = is_short_form(span.query, query)
    settled = bool(owners) and not is_short
    for hit in span.candidates:
        wording = compare(query, hit.name)
        unclaimed = hit.known or hit.taxon not in claimed
        named = hit.name == query and unclaimed
        known = wording.same and hit.known
        preferred = wording.same and hit.preferred and unclaimed
        votes = setting.votes.get((span.entity_type, hit.concept_id))
        yield ConceptEvidence(
            cosine=hit.similarity,
            relevance=0.0,
            preferred=preferred,
            known=known,
            outnamed=0 if named else _KNOWN if claimed else settled,
            bare=is_short and not (preferred or known or _is_word(span.query, hit.spellings)),
            miscased=bool(hit.spellings) and _is_miscased(span.query, hit),
            unshared=wording.unsaid + wording.unmatched,
            inner=hit.inner,
            misspelt=(1 - hit.similarity) * (hit.misspelt and not (owners or wording.conflict)),
            conflict=wording.conflict,
            familiar=log1p(hit.known_names),
            support=max((v for q, v in votes.items() if q != query), default=0.0) if votes else 0.0,
            usage=hit.usage,
            species=log(hit.species),
            context=hit.context,
        )


def _is_word(query: str, spellings: Sequence[str]) -> bool:
    """At the start of a sentence, a short word has a capital. So do MeSH's plurals: "Dogs"."""
    words = (each for each in spellings if each.islower() or (each.istitle() and each[-1] == "s"))
    return query.istitle() and any(map(str.isalpha, words))


def _is_miscased(query: str, hit: Hit) -> bool:
    """Not a plain word that opens a sentence, nor a protein in capitals, as any species' may be."""
    if hit.taxon and query.isupper():
        return False
    return any(map(has_capitals, [query, *hit.spellings])) and not same_case(query, hit.spellings)
