"""Which species a gene mention is of, where the vocabulary has the genes of several."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from ontobeam.models.words import lower_case
from ontobeam.transforms.mentions import Candidate, Mention, changed

HUMAN = "NCBITaxon:9606"
# Any other species is known from the document's species mentions, if they have a vocabulary.
_WORDS = {
    9606: r"humans?|Homo sapiens|H\. sapiens|patients?|(?:wo)?men|children|HeLa|HEK-?293T?",
    10090: r"mouse|mice|murine|Mus musculus|M\. musculus",
    10116: r"rats?|Rattus norvegicus",
    7955: r"zebrafish|Danio rerio|D\. rerio",
    7227: r"Drosophila|D\. melanogaster|fruit fl(?:y|ies)",
    6239: r"C(?:aenorhabditis|\.) elegans",
    4896: r"fission yeast|S(?:chizosaccharomyces|\.) pombe",
    559292: r"(?:budding )?yeast(?! two)|S(?:accharomyces|\.) cerevisiae",
    3702: r"Arabidopsis|A\. thaliana",
    4530: r"rice|Oryza sativa",
    4577: r"maize|Zea mays",
    4565: r"wheat(?! germ)|Triticum aestivum",
    8355: r"Xenopus|X\. laevis",
    9031: r"chick(?:en)?s?",
    9913: r"bovine|cattle|cows?",
    9823: r"porcine|(?<!guinea[ -])pigs?|swine",
    9615: r"canine|dogs?",
    9986: r"rabbits?",
    9544: r"rhesus",
    511145: r"E(?:scherichia|\.) coli",
}
_SPECIES = re.compile(rf"\b(?:{'|'.join(_WORDS.values()).lower()})\b")
_TAXA = re.compile("|".join(f"(?P<t{taxon}>{words.lower()})" for taxon, words in _WORDS.items()))
_DISTANT = {f"NCBITaxon:{taxon}" for taxon in (7227, 6239, 4896, 559292, 3702, 4530, 4577, 4565)}
_VERTEBRATES = {f"NCBITaxon:{taxon}" for taxon in _WORDS if taxon != 511145} - _DISTANT
_VIRUS = regex.compile(r"(?i)vir(?:us|al|oid|idae)|phage")
_CLAUSE_END = regex.compile(r"[.;!?]\s")
_MODIFIER = 25  # Characters. "mouse tumour suppressor p53"
_REACH = 300
_ORTHOLOG = 0.05  # How much further from the query a species' own gene may lie.


def without_hosts(folded: str, candidates: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
    """A virus is named after its host, and is not that host if the vocabulary lacks it."""
    if not _VIRUS.search(folded):
        return candidates
    return tuple(c for c in candidates if _VIRUS.search(f"{c.name} {c.concept_name}"))


class Named(NamedTuple):
    start: int
    end: int
    taxon: str


class DocumentSpecies:
    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        self._text = text
        named = {
            m.start(): Named(*m.span(), f"NCBITaxon:{str(taxon.lastgroup)[1:]}")
            for m in _SPECIES.finditer(lower_case(text))
            if (taxon := _TAXA.fullmatch(m[0]))
        }
        for mention in mentions:
            if mention.entity_type == "species" and mention.candidates and not mention.proposal:
                first = mention.candidates[0]
                if first.name == mention.folded:
                    named.setdefault(
                        mention.start, Named(mention.start, mention.end, first.concept_id)
                    )
        self._named = sorted(named.values())
        self._commonest = [
            taxon for taxon, _ in Counter(n.taxon for n in self._named).most_common()
        ]

    def choose(self, mention: Mention, count: int) -> tuple[Candidate, ...]:
        """The candidates of the mention's species, and after them the best of any other's."""
        least = mention.candidates[0].similarity - _ORTHOLOG
        near = [each for each in mention.candidates if each.taxon and each.similarity >= least]
        taxa = {each.taxon for each in near}
        # Nomenclature sets species apart by letter case: BRCA1 is human, and Brca1 is not.
        spelt = {each.taxon for each in near if each.concept_name == mention.text}
        close, far = self._around(mention)
        choices = [
            *((taxon, 1.0) for taxon in close if taxon in taxa),
            *((taxon, 1.0) for taxon in [*far, *self._commonest] if taxon in spelt),
            *((taxon, 0.5) for taxon in [HUMAN, *(c.taxon for c in near)] if taxon in spelt),
            *((taxon, 0.7) for taxon in [*far, *self._commonest] if taxon in taxa),
            *((taxon, 0.3) for taxon in [HUMAN, *(c.taxon for c in near)] if taxon in taxa),
        ]
        if not choices:
            return mention.candidates[:count]
        taxon, sureness = choices[0]
        own = [each for each in mention.candidates if each.taxon in (taxon, None)]
        other = [each for each in mention.candidates if each.taxon not in (taxon, None)]
        return (*own[:count], *(changed(each, other_species=sureness) for each in other[:1]))

    def is_distant(self, mention: Mention, taxon: str) -> bool:
        """Whether a vertebrate's gene is offered for what is said to be a yeast's or a plant's.

        A mouse's gene may well be linked to its human ortholog, if only those are given.
        """
        close, far = self._around(mention) if taxon in _VERTEBRATES else ([], [])
        if close:
            return close[0] in _DISTANT
        return bool(far) and _DISTANT.issuperset(self._commonest)

    def _around(self, mention: Mention) -> tuple[list[str], list[str]]:
        """The species that modifies the mention, and the others of its sentence, nearest first."""
        first = bisect_left(self._named, (mention.start - _REACH,))
        last = bisect_left(self._named, (mention.end + _REACH,))
        close, far = [], []
        for named in self._named[first:last]:
            before = named.start < mention.end
            between = (
                self._text[named.end : mention.start]
                if before
                else self._text[mention.end : named.start]
            )
            if _CLAUSE_END.search(between):
                continue
            modifies = before and len(between) <= _MODIFIER and not regex.search(r"[,()]", between)
            if modifies or between in (" in ", " of ", " from "):
                close.append((len(between), named.taxon))
            else:
                far.append((len(between), named.taxon))
        return [taxon for _, taxon in sorted(close)], [taxon for _, taxon in sorted(far)]
