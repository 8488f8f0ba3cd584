"""Finds the gene that a text gives each of its variants."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from ontobeam.models.folding import fold
from ontobeam.ontology.lexicon import Lexicon
from ontobeam.transforms.documents import Document
from ontobeam.transforms.mentions import Mention
from ontobeam.transforms.text.sentences import sentence_spans
from ontobeam.transforms.variants.forms import Placed

_SYMBOL = regex.compile(r"(?=.*[A-Z0-9])[A-Za-z][A-Za-z0-9.-]{1,14}")
_FILLER = (
    r"(?:[\s:,()\[\]‐-–-]|[NLX][MGCPR]_[0-9.]+|\b(?:exon|intron|codon) [0-9]+|\b(?i:genes?|protein|"
    r"mutations?|mutants?|variants?|polymorphisms?|SNPs?|alleles?|promoter|missense|nonsense|novel|"
    r"substitutions?|deletion|frameshift|heterozygous|homozygous|germline|somatic|point|locus)\b)*+"
)
_BEFORE = regex.compile(_FILLER)
_AFTER = regex.compile(
    rf"{_FILLER}(?:(?:in|of|at|on|within)\b{_FILLER}(?:(?:the|human|region|of|in)\b{_FILLER})*+)+"
)
_LISTED = regex.compile(rf"(?:{_FILLER}(?:[;/+&]|and\b|or\b))*+{_FILLER}")
_WORD_BEFORE = regex.compile(
    r"(?r)(?<![\w.])([A-Za-z][A-Za-z0-9-]{0,13}[A-Za-z0-9])[ :()\[-]{0,3}\Z"
)
_RESPECTIVELY = regex.compile(r"\)?,? respectively")
_REACH = 80  # Characters.

# About how often each way of finding a gene is right; benchmarks/variants.py checks them.
_BESIDE = 0.97
_ONLY_GENE = 0.95
_IN_SENTENCE = 0.8
_COMMONEST = 0.75


class Gene(NamedTuple):
    start: int
    end: int
    symbol: str | None  # An unlinked "factor V" has none.
    concept_id: str | None = None

    @property
    def identity(self) -> str | None:
        return self.symbol or self.concept_id


class Attached(NamedTuple):
    gene: Gene
    chance: float


def as_symbol(name: str) -> str | None:
    """With no vocabulary to say better, "K-ras" is KRAS."""
    if not _SYMBOL.fullmatch(name) or (name.isalpha() and name.istitle() and len(name) > 5):
        return None
    return (
        name.upper() if name.upper().startswith(("HLA-", "MT-")) else name.upper().replace("-", "")
    )


def tagged_genes(mentions: Sequence[Mention]) -> list[Gene]:
    genes = [mention for mention in mentions if mention.entity_type == "gene"]
    # A long form has the symbol of its short form, whose query it is.
    symbols = {gene.query: symbol for gene in genes if (symbol := as_symbol(gene.text))}
    return sorted(
        (
            Gene(m.start, m.end, m.concept_name, m.concept_id)
            if m.concept_name and regex.fullmatch(r"[\w.@-]+", m.concept_name)
            else Gene(m.start, m.end, as_symbol(m.query) or symbols.get(m.query), m.concept_id)
            for m in genes
        ),
        key=lambda gene: gene[:2],
    )


def look_up(symbol: str, lexicon: Lexicon | None, aliases: bool = False) -> tuple[str, str] | None:
    """The official symbol and id. Letter case tells WAS from "was", and BRAF from Braf."""
    matches = lexicon.look_up(fold(symbol)) if lexicon else []
    chosen = [each for each in matches if each.concept_name == symbol]
    if aliases and not chosen:
        chosen = [each for each in matches if each.preferred] or matches[: len(matches) == 1]
    if not chosen:
        return None
    name = chosen[0].concept_name
    return (symbol if " " in name else name), chosen[0].concept_id


def attach_genes(
    document: Document, variants: Sequence[Placed], lexicon: Lexicon | None
) -> list[Attached | None]:
    """A gene for each variant, or None where the text leaves it open. They are in order."""
    text = document.text
    genes = _genes(document, variants, lexicon)
    if not genes:
        return [None] * len(variants)
    beside = _beside(text, variants, genes)
    elsewhere: dict[str, dict[str | None, Gene]] = {}
    for variant, gene in zip(variants, beside, strict=True):
        if gene:
            elsewhere.setdefault(variant.form, {})[gene.identity] = gene
    counts = Counter(gene.identity for gene in genes)
    [(identity, count)] = counts.most_common(1)
    commonest = next(gene for gene in genes if gene.identity == identity)
    sentences = [start for start, _ in sentence_spans(text, document.title_length)]

    def choose(variant: Placed, gene: Gene | None) -> Attached | None:
        if gene:
            return Attached(gene, _BESIDE)
        if variant.form.startswith("m."):  # Of the mitochondrion, not of whatever gene is near.
            return None
        known = elsewhere.get(variant.form, {})
        if len(known) == 1 or len(counts) == 1:
            return Attached(next(iter(known.values()), commonest), _ONLY_GENE)
        if gene := _in_sentence(variant, genes, sentences):
            return Attached(gene, _ONLY_GENE if gene.identity == identity else _IN_SENTENCE)
        return Attached(commonest, _COMMONEST) if count > len(genes) / 2 else None

    return [choose(variant, gene) for variant, gene in zip(variants, beside, strict=True)]


def _genes(document: Document, variants: Sequence[Placed], lexicon: Lexicon | None) -> list[Gene]:
    """The tagged genes, less the variants taken for one, and the symbols before variants."""
    inside = {place for variant in variants for place in range(variant.start, variant.end)}
    genes = [g for g in tagged_genes(document.mentions) if inside.isdisjoint(range(g.start, g.end))]
    taken = inside | {place for gene in genes for place in range(gene.start, gene.end)}
    known = {document.text[gene.start : gene.end]: gene for gene in genes}
    found = _symbols_before(document.text, variants, known, lexicon)
    return sorted([*genes, *(g for g in found if g.end - 1 not in taken)], key=lambda g: g[:2])


def _symbols_before(
    text: str, variants: Sequence[Placed], known: dict[str, Gene], lexicon: Lexicon | None
) -> Iterator[Gene]:
    for variant in variants:
        if not (word := _WORD_BEFORE.search(text, max(variant.start - 20, 0), variant.start)):
            continue
        (start, end), name = word.span(1), word[1]
        marked = start >= variant.span_start and (symbol := as_symbol(name))
        if name in known:
            yield known[name]._replace(start=start, end=end)
        elif listed := look_up(name, lexicon, aliases=bool(marked)):
            yield Gene(start, end, *listed)
        elif marked and not (name.istitle() and name.isalpha()) and not _BEFORE.fullmatch(name):
            yield Gene(start, end, symbol)


def _beside(text: str, variants: Sequence[Placed], genes: Sequence[Gene]) -> list[Gene | None]:
    """The gene right before or after a list of variants: "KRAS G12D and G12V", "V600E in BRAF"."""
    lists: list[list[Placed]] = []
    for variant in variants:
        if not (lists and _fills(_LISTED, text, lists[-1][-1].end, variant.start)):
            lists.append([])
        lists[-1].append(variant)
    found: list[Gene | None] = []
    used: Gene | None = None
    for listed in lists:
        start, end = listed[0].start, listed[-1].end
        place = bisect_left(genes, start, key=lambda gene: gene.start)
        before = genes[place - 1] if place else None
        after = next((gene for gene in genes[place : place + 2] if gene.start >= end), None)
        # In "V600E in BRAF, G12D in KRAS" the first gene is spoken for.
        if before and before is not used and _fills(_BEFORE, text, before.end, start):
            comma = "," in text[before.end : start]
            used = after if comma and after and _follows(text, end, after) else before
        else:
            used = after if after and _follows(text, end, after) else None
        own = [used] * len(listed)
        if used is before and listed[1:]:
            if place >= len(listed) and _RESPECTIVELY.match(text, end):
                own = [*genes[place - len(listed) : place]]
            elif after and _fills(_AFTER, text, end, after.start) and end < after.start:
                own[-1] = after  # "BRCA1 c.68_69del and c.215C>G in TP53"
        found += own
    return found


def _follows(text: str, end: int, gene: Gene) -> bool:
    gap = text[end : gene.start] if gene.start - end <= _REACH else "."
    alone_in_brackets = gap in (" (", ") (") and text[gene.end : gene.end + 1] == ")"
    return gap in (" ", "-") or alone_in_brackets or bool(_AFTER.fullmatch(gap))


def _fills(pattern: regex.Pattern[str], text: str, start: int, end: int) -> bool:
    return end - start <= _REACH and (end <= start or bool(pattern.fullmatch(text[start:end])))


def _in_sentence(variant: Placed, genes: Sequence[Gene], sentences: Sequence[int]) -> Gene | None:
    """The nearest gene before it in its sentence, or else the nearest after."""
    number = bisect_right(sentences, variant.start)
    place = bisect_left(genes, variant.start, key=lambda gene: gene.start)
    near = genes[max(place - 1, 0) : place + 1]
    return next((gene for gene in near if bisect_right(sentences, gene.start) == number), None)
