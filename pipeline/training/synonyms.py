"""Gathers each type's names, and its mentions in corpora, for a model that compares two names."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from ontobeam.models.encoder import Encoder
from ontobeam.models.folding import fold
from ontobeam.models.training.synonyms import Synonyms, is_held_back
from ontobeam.ontology.concepts import Scope
from ontobeam.ontology.ids import IdResolver
from ontobeam.ontology.index import Index
from ontobeam.pipeline.gold import gold_mentions
from ontobeam.transforms.documents import Document

_AGREEING = 2  # A machine's label is taken if its concept is among this many of the nearest.
_LEAST_MENTIONS = 300  # What a type that no corpus mentions weighs.

_log = logging.getLogger(__name__)


def synonyms_of(
    indexes: Mapping[str, Index],
    encoder: Encoder,
    corpus: Sequence[Document],
    silver: Sequence[Document] = (),
    hold_back: bool = False,
) -> list[Synonyms]:
    """A type weighs the more, the more distinct mentions the corpus has of it."""
    found = []
    for kind, index in indexes.items():
        lexicon, names = index.lexicon, defaultdict(list)
        # Orthologs have one symbol, and would be each other's rivals.
        ids, symbols = (lexicon.column(each).to_pylist() for each in ("id", "name"))
        keys = dict(zip(ids, map(fold, symbols) if lexicon.taxon_count() > 1 else ids, strict=True))
        # A broader name is no synonym, and would teach that the specific is the general.
        for name, concept_id in lexicon.names_within(Scope.RELATED):
            if not (hold_back and is_held_back(name)):
                names[keys[concept_id]].append(name)
        resolver = IdResolver(lexicon.alt_ids())
        mentions = _mentions(corpus, kind, resolver)
        weight = len(mentions) + _LEAST_MENTIONS
        guessed = [pair for pair in _mentions(silver, kind, resolver) if not index.look_up(pair[0])]
        queries = [query for query, _ in guessed]
        nearest = index.search_all(queries, encoder.encode(queries), _AGREEING)
        for (query, concept_id), near in zip(guessed, nearest, strict=True):
            if any(keys[match.concept_id] == keys[concept_id] for match in near):
                mentions.append((query, concept_id))
        kept = dict.fromkeys(
            (query, keys[concept_id])
            for query, concept_id in mentions
            if keys[concept_id] in names and not (hold_back and is_held_back(query))
        )
        _log.info("%s: %d concepts, %d distinct mentions of them", kind, len(names), len(kept))
        found.append(Synonyms({key: (*own,) for key, own in names.items()}, (*kept,), weight))
    mean = fmean(each.weight for each in found)
    return [each._replace(weight=each.weight / mean) for each in found]


def _mentions(corpus: Sequence[Document], kind: str, resolver: IdResolver) -> list[tuple[str, str]]:
    pairs = (
        (query, concept_ids[0])
        for mention, concept_ids in gold_mentions(corpus, kind, resolver)
        if len(concept_ids) == 1 and (query := fold(mention.query))
    )
    return list(dict.fromkeys(pairs))
