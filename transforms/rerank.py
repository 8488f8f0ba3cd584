"""Rerank: weighs each mention's candidates, with the cross-encoder, and links it to the best."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice

import apache_beam as beam

from ontobeam.models.calibration import Calibration, shares
from ontobeam.models.folding import fold
from ontobeam.models.loading import choose_device
from ontobeam.models.profile import Profile
from ontobeam.models.reranker import Reranker
from ontobeam.ontology.cache import cache_dir
from ontobeam.transforms.documents import Document
from ontobeam.transforms.linking.caching import BatchCache
from ontobeam.transforms.linking.evidence import doubts, evidence_for, is_short_form, with_support
from ontobeam.transforms.mentions import Candidate, Mention
from ontobeam.transforms.running import run_model
from ontobeam.transforms.storage.artifacts import local_checkpoint

KEPT_CANDIDATES = 5
_CACHED_PAIRS = 200_000
_CACHED_RANKINGS = 10_000

Candidates = tuple[Candidate, ...]


class Ranker:
    def __init__(self, profile: Profile, min_score: float, device: str) -> None:
        reranker = Reranker(local_checkpoint(profile.reranker), cache_dir(), choose_device(device))
        self._relevance = BatchCache(reranker.relevance, _CACHED_PAIRS)
        self._profile = profile
        self._linking = profile.linking
        self._min_score = min_score

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        """A name that a document repeats is ranked once."""
        distinct = [
            replace(each, mentions=tuple({_key(m): m for m in each.mentions}.values()))
            for each in documents
        ]
        linked = []
        for document, own, ranked in zip(documents, distinct, self.prepare(distinct), strict=True):
            unsure = doubts(document.mentions)
            scored = (self._link(m, unsure[m.entity_type, m.folded]) for m in ranked)
            by_key = dict(zip(map(_key, own.mentions), scored, strict=True))
            mentions = (_linked_like(m, by_key[_key(m)]) for m in document.mentions)
            linked.append(replace(document, mentions=tuple(mentions)))
        return linked

    def prepare(self, documents: Sequence[Document]) -> list[list[Mention]]:
        """Each document's mentions, with all the evidence on their candidates."""
        ranked = iter(self.rank([m for document in documents for m in document.mentions]))
        by_document = [list(islice(ranked, len(document.mentions))) for document in documents]
        return [with_support(own) if self._linking.document else own for own in by_document]

    def rank(self, mentions: Sequence[Mention]) -> list[Mention]:
        """Puts each mention's candidates in the order of their two scores' weighted sum."""
        queries = [mention.folded or fold(mention.query) for mention in mentions]
        shortlists = [self._shortlist(q, m) for q, m in zip(queries, mentions, strict=True)]
        relevance = self._relevance.get(pair for shortlist in shortlists for pair in shortlist)
        return [
            replace(m, candidates=self._ranked(q, m.candidates, {p[1]: relevance[p] for p in own}))
            if m.candidates and not m.concept_id
            else m
            for q, m, own in zip(queries, mentions, shortlists, strict=True)
        ]

    def _shortlist(self, query: str, mention: Mention) -> list[tuple[str, str]]:
        """What the cross-encoder reads. The other evidence is enough for a query that is a name."""
        named = any(each.name == query for each in mention.candidates)
        if mention.concept_id or (named and self._linking.order == "evidence"):
            return []
        near = mention.candidates[: self._linking.reranked]
        return [
            (query, each.name)
            for each in near
            if each.similarity >= near[0].similarity - self._linking.margin
        ]

    def _ranked(self, query: str, candidates: Candidates, read: Mapping[str, float]) -> Candidates:
        weight = self._linking.relevance_weight
        relevance = {query: 1.0, **read}
        scored = (
            replace(each, relevance=relevance[each.name]) if each.name in relevance else each
            for each in candidates
        )

        def order(c: Candidate) -> tuple[bool, bool, float]:
            total = (1 - weight) * c.similarity + weight * c.relevance
            return c.other_species > 0, c.name != query, -total

        # The sort is stable, so concepts that share a name keep their order of precedence.
        return tuple(sorted(scored, key=order))

    def _link(self, mention: Mention, doubt: float) -> Mention:
        calibration = self._profile.calibration_of(mention.entity_type)
        reorder = self._linking.order == "evidence"
        return link(mention, calibration, self._min_score, reorder, doubt)


def _key(mention: Mention) -> tuple:
    """Repeats share their tuple of candidates, which would be slow to hash."""
    outcome = mention.concept_id, mention.score, mention.status
    return mention.entity_type, mention.query, mention.folded, id(mention.candidates), outcome


def _linked_like(mention: Mention, model: Mention) -> Mention:
    return replace(
        mention,
        candidates=model.candidates,
        score=model.score,
        concept_id=model.concept_id,
        concept_name=model.concept_name,
        status=model.status,
    )


def link(
    mention: Mention,
    calibration: Calibration,
    min_score: float,
    reorder: bool = True,
    doubt: float = 0.0,
) -> Mention:
    """Scores the ranked candidates, and links the mention to the best if it is likely enough."""
    if not mention.candidates or mention.concept_id:  # An override has linked it.
        return mention
    folded = mention.folded or fold(mention.query)
    kept = _scored(mention.query, folded, mention.candidates, calibration, reorder, doubt)
    best = kept[0]
    linked = best.score >= min_score
    return replace(
        mention,
        candidates=kept,
        score=best.score,
        concept_id=best.concept_id if linked else None,
        concept_name=best.concept_name if linked else None,
        status="linked" if linked else "below_threshold",
    )


@lru_cache(maxsize=_CACHED_RANKINGS)
def _scored(
    query: str,
    folded: str,
    candidates: Candidates,
    calibration: Calibration,
    reorder: bool,
    doubt: float,
) -> Candidates:
    # Merged sources often have one concept under two ids, so only a source's own are rivals.
    logits: dict[str, float] = {}
    scores: dict[str, float] = {}
    for source in {candidate.source for candidate in candidates}:
        rivals = [candidate for candidate in candidates if candidate.source == source]
        own = calibration.logits(evidence_for(query, rivals, folded, doubt))
        for rival, logit, score in zip(rivals, own, shares(own), strict=True):
            logits[rival.concept_id], scores[rival.concept_id] = logit, score
    ordered = _by_evidence(query, folded, candidates, logits) if reorder else candidates
    kept: list[Candidate] = []
    for candidate in ordered[:KEPT_CANDIDATES]:
        ceiling = kept[-1].score if kept else 1.0
        kept.append(replace(candidate, score=min(scores[candidate.concept_id], ceiling)))
    return tuple(kept)


def _by_evidence(
    query: str, folded: str, candidates: Candidates, logits: Mapping[str, float]
) -> list[Candidate]:
    """Likeliest first, but known mentions, names and earlier sources keep their precedence."""
    settled = not is_short_form(query, folded)

    def order(c: Candidate) -> tuple[bool, bool, bool, float]:
        named = c.name == folded
        precedence = not (named and c.known), not (named and settled)
        return c.other_species > 0, *precedence, -logits[c.concept_id]

    ordered = sorted(candidates, key=order)
    first = ordered[0]
    twins = (
        c for c in ordered if (c.name, c.known, c.taxon) == (first.name, first.known, first.taxon)
    )
    first = min(twins, key=lambda candidate: candidate.source)
    return [first, *(candidate for candidate in ordered if candidate is not first)]


class RerankCandidates(beam.PTransform):
    def __init__(self, profile: Profile, min_score: float, device: str) -> None:
        super().__init__()
        load = partial(Ranker, profile, min_score, device)
        self._rank = run_model("rerank", load, device, ahead=False)

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        return documents | "Rank" >> self._rank
