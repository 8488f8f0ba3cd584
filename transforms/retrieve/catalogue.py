"""A type's index, with all that is known of its concepts outside any document."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ontobeam.models.context import NEIGHBOURS
from ontobeam.models.folding import fold
from ontobeam.models.inflection import other_numbers
from ontobeam.ontology.index import Index
from ontobeam.ontology.lexicon import Match
from ontobeam.ontology.spelling import is_misspelling
from ontobeam.transforms.propose.names import spellings
from ontobeam.transforms.spans import Hit, Hits
from ontobeam.transforms.text.names import is_general

_MOST_INNER_WORDS, _MOST_WORDS = 5, 12
_SHORT_NAME = 8  # Characters, up to which letter case may tell names apart.
_MOST_SPECIES = 7  # For each, up to this many, a search gets its full number of candidates.


class Catalogue:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._taxon = lru_cache(maxsize=20_000)(index.lexicon.taxon)
        self._species = index.lexicon.taxon_count()
        self.several_species = self._species > 1
        self._orthologs = lru_cache(maxsize=20_000)(self._in_other_species)
        self._parent = lru_cache(maxsize=20_000)(self._first_parent)
        self._known = index.known.lexicon.concepts_by_name() if index.known else {}
        self._familiar = Counter(concept_id for own in self._known.values() for concept_id in own)

    def look_up(self, folded: str) -> Hits:
        matches = self._family_or_genes(folded, self.index.look_up(folded))
        return tuple(self._hit(match, folded) for match in matches)

    def is_family(self, concept_id: str) -> bool:
        """Among genes, only a family has no species."""
        return bool(self._species) and self._taxon(concept_id) is None

    def _family_or_genes(self, folded: str, matches: list[Match]) -> list[Match]:
        """A name that a family shares with genes is the family's, unless it is their symbol.

        Papers write "ERK" for MAPK1 and MAPK3 alike, and then no one gene is meant.
        """
        owners = self.index.lexicon.look_up(folded) if self._species else []
        if not any(self.is_family(each.concept_id) for each in owners):
            return matches
        is_symbol = any(each.preferred and not self.is_family(each.concept_id) for each in owners)
        wanted = self.is_family(owners[0].concept_id) and not is_symbol
        named = [m for m in matches if m.name == folded and self.is_family(m.concept_id) == wanted]
        return named or matches

    def inner_name(self, folded: str) -> str | None:
        """The longest name inside a query, or the last of those: a modifier mostly comes first."""
        words = folded.split()[-_MOST_WORDS:]
        for count in range(min(len(words) - 1, _MOST_INNER_WORDS), 0, -1):
            for first in range(len(words) - count, -1, -1):
                phrase = " ".join(words[first : first + count])
                if len(phrase) > 3 and not is_general(phrase):
                    for name in filter(self.index.look_up, [phrase, *other_numbers(phrase)]):
                        return name
        return None

    def search(self, queries: Sequence[str], vectors: np.ndarray, count: int) -> list[Hits]:
        wanted = count * min(max(self._species, 1), _MOST_SPECIES)
        found = self.index.search_all(queries, vectors, wanted)
        if self._species:
            found = list(map(self._family_or_genes, queries, found))
        if self.several_species:  # Hundreds may share a symbol, and none of them may be cut off.
            exact = (self._family_or_genes(query, self.index.look_up(query)) for query in queries)
            longer = (max(each, key=len) for each in zip(found, exact, strict=True))
            found = list(map(self._with_namesakes, longer))
        pairs = zip(queries, found, strict=True)
        return [tuple(self._hit(match, query) for match in own) for query, own in pairs]

    def _with_namesakes(self, matches: list[Match]) -> list[Match]:
        """The first gene's orthologs are as near as it is, though they may lack its synonyms."""
        first = matches[0]
        best = {first.concept_id: first}
        for other in self._orthologs(first.concept_id):
            name = self.index.lexicon.concept(other, ("name",))["name"]
            best[other] = first._replace(concept_id=other, concept_name=name)
        for each in matches:
            if each.concept_id not in best or each.similarity >= first.similarity:
                best[each.concept_id] = each
        return list(best.values())

    def _in_other_species(self, concept_id: str) -> list[str]:
        """Where a vocabulary lists no orthologs, other species' genes of that symbol stand in."""
        lexicon, taxon = self.index.lexicon, self._taxon(concept_id)
        if not (taxon and self.several_species):
            return []
        if not (others := lexicon.orthologs(concept_id)):
            alike = lexicon.look_up(fold(lexicon.concept(concept_id, ("name",))["name"]))
            others = [match.concept_id for match in alike if match.preferred]
        return [each for each in others if self._taxon(each) not in (taxon, None)]

    def known_parts(self, folded: str) -> Hits:
        """A candidate for each concept, if this is a known mention of several."""
        several = self._known.get(folded, ())
        return self.look_up(folded)[: len(several)] if len(several) > 1 else ()

    def context_texts(self, concept_id: str) -> tuple[str, list[str]]:
        """The concept's definition, or nothing, and the names of its first parents."""
        lexicon = self.index.lexicon
        concept = lexicon.concept(concept_id, ("definition", "parents"))
        parents = [parent for parent in concept["parents"] if parent in lexicon][:NEIGHBOURS]
        names = [fold(lexicon.concept(parent, ("name",))["name"]) for parent in parents]
        return fold(concept["definition"] or ""), names

    def _hit(self, match: Match, query: str) -> Hit:
        taxon = self._taxon(match.concept_id)
        # What is known of a gene's names holds for its orthologs: the species is chosen apart.
        kin = [match.concept_id, *(self._orthologs(match.concept_id) if taxon else ())]
        known = any(each in self._known.get(match.name, ()) for each in kin)
        is_gene, is_name = bool(self._species), match.name == query
        preferred = fold(match.concept_name) == match.name if known else match.preferred
        return Hit(
            match.concept_id,
            match.concept_name,
            name=match.name,
            # A family has no official symbol: each of its names is as good as the others.
            preferred=preferred or (is_gene and not taxon),
            similarity=match.similarity,
            known=known,
            known_names=max(self._familiar[each] for each in kin),
            taxon=taxon,
            misspelt=not is_name and is_misspelling(query, match.name),
            spellings=self._spellings(match) if is_name else (),
            gloss=self._gloss(match.concept_id) if is_gene and is_name else "",
            parent="" if is_gene else self._parent(match.concept_id),
        )

    def _spellings(self, match: Match) -> tuple[str, ...]:
        is_short = len(match.name) <= _SHORT_NAME
        return spellings(self.index.lexicon, match.concept_id, match.name) if is_short else ()

    def _first_parent(self, concept_id: str) -> str:
        lexicon = self.index.lexicon
        parents = filter(lexicon.__contains__, lexicon.concept(concept_id, ("parents",))["parents"])
        return next((lexicon.concept(each, ("name",))["name"] for each in parents), "")

    def _gloss(self, concept_id: str) -> str:
        """A gene's first synonym in words is its official description."""
        synonyms = self.index.lexicon.concept(concept_id, ("synonyms",)).get("synonyms") or ()
        return next((name for name in synonyms if " " in name or name.islower()), "")
