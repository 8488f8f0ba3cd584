"""Finds or builds the index of each type."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ontobeam.models.encoder import Encoder, encoder_fingerprint
from ontobeam.models.folding import fold
from ontobeam.models.loading import choose_device
from ontobeam.ontology.cache import cache_dir
from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.ids import IdResolver
from ontobeam.ontology.index import IndexDescriptor, build_index, cached_index, open_lexicon
from ontobeam.ontology.lexicon import Entry, entries_of
from ontobeam.ontology.sources import Source, fetch_source, read_source
from ontobeam.pipeline.gold import GoldMention, gold_mentions, read_corpora
from ontobeam.pipeline.options import Options
from ontobeam.transforms.documents import Document
from ontobeam.transforms.entity_types import type_of_label

_log = logging.getLogger(__name__)

LoadEncoder = Callable[[], Encoder]


def prepare_indexes(options: Options) -> dict[str, IndexDescriptor]:
    """A descriptor for each type that has a vocabulary. The encoder is loaded only to build one."""
    checkpoint, device = options.profile.encoder, choose_device(options.device)
    encoder = cache(lambda: Encoder(checkpoint, cache_dir(), device))
    fingerprint = encoder_fingerprint(checkpoint)
    corpus = read_corpora(options.known_mentions)
    labels = Counter(span.label for document in corpus for span in document.annotations)
    linked = {spec.entity_type for spec in options.sources}
    for label, count in labels.items():
        if type_of_label(label) not in linked:
            _log.info("Known mentions labelled %s: %d skipped, as no type to link", label, count)
    sources = defaultdict(list)
    for spec in options.sources:
        sources[spec.entity_type].append(fetch_source(spec))
    indexes = {}
    for entity_type, own in sources.items():
        index = _vocabulary_index(entity_type, own, fingerprint, encoder)
        indexes[entity_type] = _with_known(index, entity_type, corpus, encoder) if corpus else index
    return indexes


def _vocabulary_index(
    entity_type: str, sources: Sequence[Source], fingerprint: str, encoder: LoadEncoder
) -> IndexDescriptor:
    def build(folder: Path) -> None:
        _log.info("Reading %s", ", ".join(source.name for source in sources))
        vocabularies = [read_source(source) for source in sources]
        records = [
            {"release": each.release, "concepts": len(each.concepts), "left_out": each.skipped}
            for each in vocabularies
        ]
        entries = entries_of([vocabulary.concepts for vocabulary in vocabularies])
        build_index(folder, entries, encoder(), records, f"{entity_type} names")

    index = cached_index(cache_dir(), (fingerprint, [source.key for source in sources]), build)
    # The cached index may have been built from the same bytes under another name.
    named = [
        {"name": source.name, "root": source.root, "url": source.url, "sha256": source.sha256}
        | rest
        for source, rest in zip(sources, index.sources, strict=True)
    ]
    return replace(index, sources=named)


def _with_known(
    index: IndexDescriptor, entity_type: str, corpus: Sequence[Document], encoder: LoadEncoder
) -> IndexDescriptor:
    """Adds known mentions as a small index of their own, so that the large one is built once."""
    lexicon = open_lexicon(index)
    mentions = list(gold_mentions(corpus, entity_type, IdResolver(lexicon.alt_ids())))
    names = _known_names(mentions)
    skipped = sum(not gold.concept_ids for gold in mentions)
    _log.info(
        "Known %s mentions: %d used, %d skipped for a missing or unknown id",
        *(entity_type, len(mentions) - skipped, skipped),
    )
    index = replace(index, known_counts={"used": len(mentions) - skipped, "skipped": skipped})
    if not names:
        return index

    def build(folder: Path) -> None:
        entries = [
            Entry(Name(text, Scope.PREFERRED), Concept(row["id"], row["name"]), row["source"])
            for text, concept_ids in names.items()
            for row in map(lexicon.concept, concept_ids)
        ]
        build_index(folder, entries, encoder(), [], f"known {entity_type} mentions")

    key = (index.checksum, hashlib.sha256(repr(names).encode()).hexdigest())
    return replace(index, known=cached_index(cache_dir(), key, build))


def _known_names(mentions: Sequence[GoldMention]) -> dict[str, tuple[str, ...]]:
    """Each name's concepts. Where the corpus isn't of one mind, its commonest choice."""
    votes: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for mention, concept_ids in mentions:
        for text in dict.fromkeys((mention.query, mention.text)):  # A long form and its short form.
            if concept_ids and (folded := fold(text)):
                votes[spellings.setdefault(folded, text)][concept_ids] += 1
    return {text: choices.most_common(1)[0][0] for text, choices in votes.items()}
