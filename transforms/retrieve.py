"""Retrieve: gives each mention its nearest concepts, and settles whether it is a composite."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import apache_beam as beam
from apache_beam.utils.shared import Shared

from ontobeam.models.encoder import Encoder
from ontobeam.models.folding import fold
from ontobeam.models.loading import choose_device
from ontobeam.models.profile import Checkpoint
from ontobeam.ontology.cache import cache_dir
from ontobeam.ontology.index import Index, IndexDescriptor
from ontobeam.transforms.caching import BatchCache
from ontobeam.transforms.composites import split_series
from ontobeam.transforms.documents import Document
from ontobeam.transforms.inference import BATCHING
from ontobeam.transforms.mentions import Candidate, Mention

CANDIDATES = 20
_CACHED_QUERIES = 10_000
# Shorter strings are nearer to some name, so the parts must beat the whole by this much.
_SPLIT_MARGIN = 0.02
# "skin" is near "skin disease", but in "skin and lung fibrosis" it wants the shared word.
_BARE_WORD_PENALTY = 0.2
_NEARLY_A_NAME = 0.95
_AGREEMENT = 0.6  # The least cosine between a long form and its short form's concept.

Candidates = tuple[Candidate, ...]
Found = Mapping[tuple[str, str], Candidates]  # By type and folded query.


class Retriever:
    def __init__(
        self, encoder: Checkpoint, indexes: Mapping[str, IndexDescriptor], device: str
    ) -> None:
        self._encoder = Encoder(encoder, cache_dir(), choose_device(device))
        self._indexes = {
            entity_type: Index(descriptor, self._encoder.fingerprint)
            for entity_type, descriptor in indexes.items()
        }
        self._cache = BatchCache(self._search, _CACHED_QUERIES)

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        found = self._cache.get(
            (mention.entity_type, fold(query))
            for document in documents
            for mention in document.mentions
            if mention.entity_type in self._indexes
            for reading in [(mention.query,), *mention.readings]
            for query in reading
        )
        return [
            replace(d, mentions=tuple(p for m in d.mentions for p in self._parts(m, found)))
            for d in documents
        ]

    def _search(self, keys: list[tuple[str, str]]) -> list[Candidates]:
        vectors = self._encoder.encode([folded for _, folded in keys])
        return [
            tuple(Candidate(*m) for m in self._indexes[kind].search(folded, vector, CANDIDATES))
            for (kind, folded), vector in zip(keys, vectors, strict=True)
        ]

    def _parts(self, mention: Mention, found: Found) -> Iterator[Mention]:
        parts: list[tuple[str, Candidates]]
        if index := self._indexes.get(mention.entity_type):
            parts = _known_parts(mention, index) or _best_reading(mention, index, found)
        else:
            parts = [(query, ()) for query in split_series(mention.query)]
        for part, (query, candidates) in enumerate(parts):
            yield replace(mention, part=part, query=query, candidates=candidates, readings=())


def _known_parts(mention: Mention, index: Index) -> list[tuple[str, Candidates]]:
    """A part for each concept, if the query is a known mention of several."""
    matches = index.known.lexicon.look_up(fold(mention.query)) if index.known else []
    return [(mention.query, (Candidate(*m),)) for m in matches] if len(matches) > 1 else []


def _best_reading(mention: Mention, index: Index, found: Found) -> list[tuple[str, Candidates]]:
    def candidates(query: str) -> Candidates:
        return found[mention.entity_type, fold(query)]

    def nearness(reading: Sequence[str]) -> float:
        return fmean(candidates(query)[0].similarity for query in reading)

    def penalty(reading: Sequence[str]) -> float:
        bare = (query for query in reading if " " not in query)
        unnamed = any(candidates(query)[0].similarity < _NEARLY_A_NAME for query in bare)
        return _BARE_WORD_PENALTY * unnamed

    folded = fold(mention.query)
    whole = found[mention.entity_type, folded]
    if whole[0].name == folded:
        return [(mention.query, whole)]
    if symbol := _by_short_form(mention, index, whole):
        return [(mention.text, symbol)]
    distinct = [
        reading
        for reading in mention.readings
        if len({candidates(query)[0].concept_id for query in reading}) > 1
    ]
    best = max(distinct, key=lambda each: nearness(each) - penalty(each), default=None)
    if best and nearness(best) > min(whole[0].similarity + _SPLIT_MARGIN, 0.999):
        return [(query, candidates(query)) for query in best]
    return [(mention.query, whole)]


def _by_short_form(mention: Mention, index: Index, of_long_form: Candidates) -> Candidates:
    """Where the long form is no name but the short form is, as often for genes, use the latter.

    The concept must be near the long form too, or have the short form as its gene symbol. The
    shortest symbols stand for too much else: CAT is catalase, and a reporter enzyme.
    """
    short_form = fold(mention.text)
    if short_form == fold(mention.query):
        return ()
    near = {each.concept_id: each.similarity for each in of_long_form}
    is_symbol = mention.entity_type == "gene" and (len(short_form) > 3 or not short_form.isalpha())
    matches = [
        match
        for match in index.look_up(short_form)
        if near.get(match.concept_id, 0) >= _AGREEMENT or (is_symbol and match.preferred)
    ]
    if not matches:
        return ()
    best = max(matches, key=lambda match: near.get(match.concept_id, 0))
    rivals = (each for each in of_long_form if each.concept_id != best.concept_id)
    return (Candidate(*best), *rivals)[:CANDIDATES]


class _RetrieveFn(beam.DoFn):
    def __init__(self, encoder: Checkpoint, device: str) -> None:
        self._encoder = encoder
        self._device = device
        self._shared = Shared()
        self._retriever: Retriever | None = None

    def process(
        self, documents: list[Document], indexes: Mapping[str, IndexDescriptor]
    ) -> list[Document]:
        if self._retriever is None:  # Side inputs aren't there yet in setup().
            self._retriever = self._shared.acquire(
                lambda: Retriever(self._encoder, indexes, self._device)
            )
        return self._retriever(documents)


class RetrieveCandidates(beam.PTransform):
    """`indexes` holds pairs of a type and its index's descriptor."""

    def __init__(self, encoder: Checkpoint, indexes: beam.PCollection, device: str) -> None:
        super().__init__()
        self._retrieve = _RetrieveFn(encoder, device)
        self._indexes = indexes

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        return (
            documents
            | "Batch" >> beam.BatchElements(**BATCHING)
            | "Search" >> beam.ParDo(self._retrieve, beam.pvalue.AsDict(self._indexes))
        )
