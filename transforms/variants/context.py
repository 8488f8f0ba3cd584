"""What the rest of a document says of a variant: which form is meant, and its rs number."""

from collections.abc import Iterator, Sequence

import regex

from ontobeam.transforms.variants.forms import Forms, Placed, Spelling

_OF_DNA = regex.compile(
    r"(?i)polymorph|\bSNPs?\b|nucleotide|promoter|genotyp|allel|transition|transversion|RNA gene"
)
_OF_PROTEIN = regex.compile(r"(?i)amino[ -]acid|missense|residue|mutants?\b|kinase|inhibitor")
_MITOCHONDRIAL = regex.compile(
    r"mtDNA|\bMT-[A-Z]|MELAS|MERRF|LHON|12S rRNA"
    r"|(?i:heteroplasm|homoplasm|mitochondrial (?:DNA|genome|tRNA|mutation))"
)
_POSITION = regex.compile(r"[cp]\.[A-Za-z]*([0-9]+)(?![0-9+-])")
_OPENS = regex.compile(
    r"(?: (?:polymorphism|variant|SNP|mutation|substitution))? ?[(\[](?:(?:dbSNP|SNP|ID):? ?){0,2}"
)
_WITHIN = regex.compile(r"[,;:] ?(?:dbSNP:? ?)?|/| ")
_REACH = 150  # Characters.
# How many times likelier each kind of evidence makes a form.
_SPELT_OUT = 200.0
_MITOCHONDRIAL_TEXT = 300.0
_SAME_CODON = 20.0
_WORD = 3.0


def weigh(text: str, spellings: Sequence[Spelling]) -> list[Forms]:
    """Each spelling's forms with their probabilities, the likeliest first.

    "A118G" may be of a protein or of DNA, and "3243A>G" of a gene or of the mitochondrion.
    """
    if all(len(each.forms) == 1 for each in spellings):
        return [dict.fromkeys(each.forms, 1.0) for each in spellings]
    certain = {form for each in spellings if len(each.forms) == 1 for form in each.forms}
    of_dna = {form for each in spellings if not _may_be_protein(each) for form in each.forms}
    codons = {_codon(form) for form in certain | of_dna} - {None}
    mitochondrial = bool(_MITOCHONDRIAL.search(text))
    # Authors keep to one style, so "G12C" beside "G12D" is of a protein too.
    in_letters = any(
        len(s.forms) == 1 and regex.fullmatch(r"[A-Z][0-9]+[A-Z]", text[s.start : s.end])
        for s in spellings
    )

    def weight(form: str, around: str) -> float:
        factor = _SPELT_OUT if form in certain else _SAME_CODON if form in of_dna else 1.0
        if (codon := _codon(form)) and ("c" if form[0] == "p" else "p", codon[1]) in codons:
            factor *= _SAME_CODON
        if form[0] == "p":
            words = bool(_OF_PROTEIN.search(around)) + in_letters - bool(_OF_DNA.search(around))
            return factor * _WORD**words
        return factor * (_MITOCHONDRIAL_TEXT if form[0] == "m" and mitochondrial else 1.0)

    # A spelling means one thing throughout a document, so its places are read together.
    places: dict[tuple[str, ...], list[str]] = {}
    for each in spellings:
        around = text[max(each.start - _REACH, 0) : each.end + _REACH]
        places.setdefault(tuple(each.forms), []).append(around)
    weighed = {}
    for each in spellings:
        if (key := tuple(each.forms)) not in weighed:
            around = " ".join(places[key])
            weights = {form: own * weight(form, around) for form, own in each.forms.items()}
            ranked = sorted(weights, key=lambda form: -weights[form])
            weighed[key] = {form: weights[form] / sum(weights.values()) for form in ranked}
    return [weighed[tuple(each.forms)] for each in spellings]


def _may_be_protein(spelling: Spelling) -> bool:
    return any(form[0] == "p" for form in spelling.forms)


def _codon(form: str) -> tuple[str, int] | None:
    """Base 704 lies in codon 235, so "T704C" beside "M235T" is of DNA."""
    if not (position := _POSITION.match(form)):
        return None
    return form[0], int(position[1]) if form[0] == "p" else (int(position[1]) + 2) // 3


def rs_numbers(text: str, variants: Sequence[Placed]) -> list[str | None]:
    """The number that the text gives each: "V600E (rs113488022)", "rs6265 (c.196G>A, V66M)"."""
    numbers: dict[str, set[str]] = {}
    for group in _appositions(text, variants):
        forms = {variant.form for variant in group}
        named = {form for form in forms if form.startswith("rs")}
        # Two changes of one protein are a list, and not two names of one variant.
        if len(named) == 1 and len({form[0] for form in forms - named}) == len(forms) - 1:
            for form in forms - named:
                numbers.setdefault(form, set()).update(named)
    only = {form: min(own) for form, own in numbers.items() if len(own) == 1}
    return [only.get(variant.form) for variant in variants]


def _appositions(text: str, variants: Sequence[Placed]) -> Iterator[list[Placed]]:
    """The variants that fill a bracket, with the one that the bracket follows."""
    group: list[Placed] = []
    inside = False
    for variant in variants:
        gap = text[group[-1].end : variant.start][:_REACH] if group else "."
        if _OPENS.fullmatch(gap):
            group, inside = [*(group if inside else group[-1:]), variant], True
        elif inside and _WITHIN.fullmatch(gap):
            group.append(variant)
        else:
            group, inside = [variant], text[variant.start - 1 : variant.start] in ("(", "[")
        if inside and text[variant.end : variant.end + 1] in (")", "]"):
            yield group
            group, inside = [], False
