"""Normalize: links variants, by parsing each to its normal form and finding its gene."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import regex

from ontobeam.ontology.index import IndexDescriptor
from ontobeam.ontology.lexicon import Lexicon
from ontobeam.transforms.correct import Corrections, collect_corrections, correct
from ontobeam.transforms.documents import Document
from ontobeam.transforms.entity_types import describe
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.linking.overrides import Override
from ontobeam.transforms.mentions import Candidate, Mention, changed, in_order
from ontobeam.transforms.rerank import KEPT_CANDIDATES
from ontobeam.transforms.storage.artifacts import lexicons_of
from ontobeam.transforms.variants.context import rs_numbers, weigh
from ontobeam.transforms.variants.forms import Forms, Placed, concept_id_of, name_of
from ontobeam.transforms.variants.genes import Attached, attach_genes, look_up, tagged_genes
from ontobeam.transforms.variants.spans import Span, mend_spans, read_span

_VARIANT = describe("variant")
_READ_RIGHT = 0.98  # The share of spellings that are read as they were meant.
_SAME_AS_NUMBER = 0.95  # And of those beside an rs number, the share that are that variant.
_GIVEN_ID = regex.compile(
    r"(?i:dbSNP:)?(?P<form>rs[0-9]+)|(?i:HGVS):(?:(?P<gene>[\w.@-]+):)?(?P<form>\S+)"
)


class Settings(NamedTuple):
    types: Collection[str]  # The run's. Genes that were only kept for the variants' sake go here.
    min_score: float
    given_spans: bool
    corrections: Corrections


class Normalizer:
    def __init__(self, settings: Settings, indexes: Mapping[str, IndexDescriptor]) -> None:
        self._settings = settings
        self._genes = lexicons_of(indexes)("gene")

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return [normalize(document, self._settings, self._genes) for document in documents]


def normalize(document: Document, settings: Settings, genes: Lexicon | None = None) -> Document:
    spans = _spans(document, settings.given_spans, genes)
    parsed = replace(document, mentions=tuple(_parsed(document, spans, genes)))
    variants = [
        _linked(mention, settings.min_score, genes)
        for mention in correct(parsed, settings.corrections).mentions
    ]
    taken = {(m.start, m.end) for m in variants if m.concept_id and not settings.given_spans}
    others = [
        mention
        for mention in document.mentions
        if mention.entity_type != _VARIANT.name
        and mention.entity_type in settings.types
        and not ((mention.start, mention.end) in taken and _is_mistaken(mention))
    ]
    return replace(document, mentions=in_order([*others, *variants]))


def _is_mistaken(mention: Mention) -> bool:
    """On a variant's own span: the tagger often marks "F508del" as a gene too."""
    return mention.entity_type == "gene" and not (mention.concept_id or mention.rules)


def _spans(document: Document, given: bool, genes: Lexicon | None) -> list[Span]:
    own = {
        (m.start, m.end): Span(m.start, m.end, m.ner_score)
        for m in document.mentions
        if m.entity_type == _VARIANT.name
    }
    if given:
        return [read_span(document.text, own[place]) for place in sorted(own)]
    symbols: set[str | None] = set()

    def is_gene(symbol: str) -> bool:
        if genes:
            return bool(look_up(symbol, genes))
        if not symbols:
            symbols.update([None], (gene.symbol for gene in tagged_genes(document.mentions)))
        return symbol in symbols

    return mend_spans(document.text, list(own.values()), is_gene)


def _parsed(document: Document, spans: Sequence[Span], genes: Lexicon | None) -> Iterator[Mention]:
    """A mention for each variant, with its candidates; several in one span are its parts."""
    if not spans:
        return
    text = document.text
    starts = [span.start - span.lead for span in spans for _ in span.spellings]
    spellings = [spelling for span in spans for spelling in span.spellings]
    weighed = weigh(text, spellings)
    placed = [
        Placed(start, spelling.start, spelling.end, next(iter(forms)))
        for start, spelling, forms in zip(starts, spellings, weighed, strict=True)
    ]
    attached = attach_genes(document, placed, genes) if placed else []
    found = zip(weighed, attached, rs_numbers(text, placed), strict=True)
    added = [m for m in document.mentions if m.rules and m.entity_type == _VARIANT.name]
    for start, end, ner_score, own, _ in spans:
        mention = Mention(start, end, text[start:end], _VARIANT.name, ner_score, score=0.0)
        rules = (r for m in added if m.start < end and start < m.end for r in m.rules)
        mention = changed(mention, query=mention.text, status="below_threshold", rules=(*rules,))
        if not own:
            yield changed(mention, folded=_VARIANT.fold(mention.text))
        for part, spelling in enumerate(own):
            forms, gene, number = next(found)
            chance = _READ_RIGHT * (1.0 if spelling.unmistakable else ner_score or 1.0)
            yield changed(
                mention,
                part=part,
                query=next(iter(forms)),
                folded=next(iter(forms)),
                candidates=_candidates(forms, gene, number, chance),
                gene_id=gene.gene.concept_id if gene else None,
            )


def _candidates(
    forms: Forms, attached: Attached | None, number: str | None, chance: float
) -> tuple[Candidate, ...]:
    scores: dict[str, float] = {}
    if number:
        scores[concept_id_of(number)] = chance * _SAME_AS_NUMBER
        chance *= 1 - _SAME_AS_NUMBER
    symbols: dict[str | None, float] = {None: 1.0}
    if attached and attached.gene.symbol:
        symbols = {attached.gene.symbol: attached.chance, None: 1 - attached.chance}
    for form, share in forms.items():
        for symbol, its_share in symbols.items():
            concept_id = concept_id_of(form, symbol)
            scores[concept_id] = scores.get(concept_id, 0.0) + chance * share * its_share
    best = sorted(scores, key=lambda concept_id: -scores[concept_id])[:KEPT_CANDIDATES]
    return tuple(Candidate(c, name_of(c), "", True, 0, 1.0, score=scores[c]) for c in best)


def _linked(mention: Mention, min_score: float, genes: Lexicon | None) -> Mention:
    if mention.candidates and not mention.concept_id:  # Else an override has linked it.
        best = mention.candidates[0]
        mention = changed(mention, score=best.score)
        if best.score >= min_score:
            concept_id, name = best.concept_id, best.concept_name
            mention = changed(mention, status="linked", concept_id=concept_id, concept_name=name)
    named = _GIVEN_ID.fullmatch(mention.concept_id or "")
    if not named or (mention.overridden and named[0].startswith("HGVS")):
        listed = look_up(named["gene"], genes) if named and named["gene"] else None
        return changed(mention, gene_id=listed[1] if listed else None)
    return mention


class _OverriddenVariants:
    """Stands in for a lexicon, with the concepts that the overrides name."""

    def __init__(self, rules: Sequence[Override]) -> None:
        self._ids = {rule.concept_id for rule in rules if rule.concept_id}

    def alt_ids(self) -> dict[str, list[str]]:
        return {concept_id: [] for concept_id in self._ids}

    def concept(self, concept_id: str) -> dict[str, str]:
        return {"name": name_of(concept_id)}


def variant_corrections(overrides: Sequence[Override]) -> Corrections:
    rules = [
        replace(rule, concept_id=rule.concept_id and _normal_id(rule.concept_id, rule.place))
        for rule in overrides
        if rule.entity_type == _VARIANT.name
    ]
    return collect_corrections(rules, {_VARIANT.name: cast(Lexicon, _OverriddenVariants(rules))})


def _normal_id(given: str, place: str) -> str:
    """The id may spell its change in any way that we read: HGVS:BRAF:V600E."""
    if named := _GIVEN_ID.fullmatch(given):
        form = named["form"]
        spellings = read_span(form, Span(0, len(form))).spellings
        if len(spellings) == 1:
            forms = spellings[0].forms
            return concept_id_of(max(forms, key=lambda each: forms[each]), named["gene"])
    raise InputError(
        f"{place}: {given} is no variant's id; write one such as HGVS:BRAF:p.Val600Glu or "
        "dbSNP:rs113488022"
    )
