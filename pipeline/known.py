"""Known mentions: a corpus's, and those that a profile was taught, as names of their concepts."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ontobeam.models.linking import Linking
from ontobeam.ontology.cache import cache_dir
from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.ids import IdResolver
from ontobeam.ontology.index import (
    IndexDescriptor,
    NameEncoder,
    build_index,
    cached_index,
    open_lexicon,
)
from ontobeam.ontology.lexicon import Entry
from ontobeam.pipeline.gold import GoldMention, gold_mentions
from ontobeam.transforms.documents import Document
from ontobeam.transforms.text.fragments import spoken

_log = logging.getLogger(__name__)

LoadEncoder = Callable[[], NameEncoder]


def with_known(
    index: IndexDescriptor,
    entity_type: str,
    corpus: Sequence[Document],
    taught: Mapping[str, Sequence[str]],
    encoder: LoadEncoder,
    linking: Linking,
) -> IndexDescriptor:
    """Adds them as a small index of their own, so that the large one is built once."""
    lexicon = open_lexicon(index)
    resolver = IdResolver(lexicon.alt_ids())
    by_document = [list(gold_mentions([each], entity_type, resolver, linking)) for each in corpus]
    mentions = list(chain(*by_document))
    if corpus:
        skipped = sum(not gold.concept_ids for gold in mentions)
        _log.info(
            "Known %s mentions: %d used, %d skipped for a missing or unknown id",
            *(entity_type, len(mentions) - skipped, skipped),
        )
        index = replace(index, known_counts={"used": len(mentions) - skipped, "skipped": skipped})
    # A document's repeats of a name are one choice.
    distinct = (
        {(m.text, m.query, ids): GoldMention(m, ids) for m, ids in own} for own in by_document
    )
    names = known_names((gold for own in distinct for gold in own.values()), linking.fold)
    given = set(map(linking.fold, names))
    # The corpora are older than the vocabulary, which may have a concept of that very name by now.
    # And one wrong id in them would mislink a common gene: they have "TGF-beta 1" as LTBP1.
    yields = entity_type in ("disease", "chemical", "gene")
    for text, concept_ids in taught.items():
        found = tuple(filter(None, map(resolver.resolve, concept_ids)))
        if len(found) == len(concept_ids) and linking.fold(text) not in given:
            owners = {match.concept_id for match in lexicon.look_up(linking.fold(text))}
            if yields and owners and owners.isdisjoint(found):
                continue
            names[text] = found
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


def known_names(
    mentions: Iterable[GoldMention], fold: Callable[[str], str]
) -> dict[str, tuple[str, ...]]:
    """Each name's concepts. Where the corpus isn't of one mind, its commonest choice."""
    votes: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for mention, concept_ids in mentions:
        for text in dict.fromkeys((mention.query, spoken(mention))):  # Long form and short form.
            if concept_ids and (folded := fold(text)):
                votes[spellings.setdefault(folded, text)][concept_ids] += 1
    return {text: choices.most_common(1)[0][0] for text, choices in votes.items()}
