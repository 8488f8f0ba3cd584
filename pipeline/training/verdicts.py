"""What a corpus says of the spans that the pipeline has in play, and of their candidates."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple, cast

from ontobeam.ontology.lexicon import Lexicon
from ontobeam.pipeline.evaluation.schemes import IdScheme, scheme_of
from ontobeam.pipeline.gold import NO_IDS
from ontobeam.pipeline.plan import Plan
from ontobeam.pipeline.stages import steps
from ontobeam.transforms.decide import Decider
from ontobeam.transforms.documents import Document
from ontobeam.transforms.entity_types import type_of_label
from ontobeam.transforms.mentions import changed
from ontobeam.transforms.running import Indexes
from ontobeam.transforms.spans import Span

_FAMILY = "FPLX:"  # Corpora leave families of genes out, or give them their members' ids.


class Verdict(NamedTuple):
    is_mention: bool
    right: tuple[int, ...] | None  # The places of the right candidates. None if it doesn't say.


def up_to_decide(
    plan: Plan, variants: Sequence[Indexes]
) -> tuple[Callable[[Sequence[Document]], Iterator[list[Document]]], Decider]:
    """A function that gives a batch as it reaches Decide, with each set of indexes; and Decide."""
    recognize, *later = steps(plan)
    last = [step.name for step in later].index("Decide")
    tag = recognize.stage({})
    linkers = [[step.stage(indexes) for step in later[:last]] for indexes in variants]

    def run(batch: Sequence[Document]) -> Iterator[list[Document]]:
        tagged = tag(batch)
        return (reduce(lambda own, stage: stage(own), stages, tagged) for stages in linkers)

    return run, cast(Decider, later[last].stage({}))


def without_concept(span: Span, verdict: Verdict | None) -> Span:
    """The span as it would be if the vocabulary lacked its concept."""
    right = verdict.right if verdict and verdict.is_mention else None
    kept = (hit for place, hit in enumerate(span.candidates) if place not in (right or ()))
    return changed(span, candidates=() if right is None else tuple(kept))


def labelled_types(
    corpus: Sequence[Document], lexicons: Mapping[str, Lexicon]
) -> dict[str, IdScheme]:
    labels = {type_of_label(a.label, lexicons) for each in corpus for a in each.annotations}
    return {kind: scheme_of(corpus, kind, own) for kind, own in lexicons.items() if kind in labels}


def judge(document: Document, schemes: Mapping[str, IdScheme]) -> list[Verdict | None]:
    """For each of its spans. A corpus says nothing of a type that it doesn't label."""
    in_play = {(s.start, s.end, s.entity_type) for s in document.spans}
    golds = [(type_of_label(a.label, schemes), a) for a in document.annotations]

    def verdict(span: Span) -> Verdict | None:
        kind = span.entity_type
        if span.candidates and span.candidates[0].concept_id.startswith(_FAMILY):
            return None
        near = [(own, a) for own, a in golds if a.start < span.end and span.start < a.end]
        met = [a for own, a in near if own == kind]
        if not met:
            is_unsure = any(own.startswith(f"{kind}-") for own, _ in near)
            return None if is_unsure else Verdict(False, ())
        exact = [a for a in met if (a.start, a.end) == (span.start, span.end)]
        right = _right(span, [each for a in exact or met for each in a.ids], schemes[kind])
        if exact:
            return Verdict(True, right)
        if any((a.start, a.end, kind) in in_play for a in met):  # A rival has the right ends.
            return Verdict(False, right) if span.proposed else None
        # Its ends are off, which does no harm if it still leads to the concept.
        return None if right is None else Verdict(0 in right, right)

    return [verdict(s) if s.entity_type in schemes else None for s in document.spans]


def _right(span: Span, ids: Sequence[str], scheme: IdScheme) -> tuple[int, ...] | None:
    """The gold concepts, and the candidates that the corpus can't tell from them."""
    resolved = [scheme.resolver.resolve(each) for each in ids]
    # MeSH retires ids, but any other that the vocabulary lacks is a concept that it lacks.
    if not ids or NO_IDS.intersection(ids) or (None in resolved and scheme.compared_as is not str):
        return None
    gold = {scheme.compared_as(each) for each in resolved if each}
    found = (scheme.compared_as(hit.concept_id) for hit in span.candidates)
    return tuple(place for place, each in enumerate(found) if each in gold)
