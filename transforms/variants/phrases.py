"""Reads a variant that is put in words: "arginine to tryptophan at codon 198"."""

import regex

from ontobeam.transforms.variants.forms import (
    AMINO_ACIDS,
    Forms,
    amino_acid,
    on_dna,
    protein_substitution,
    translate,
)
from ontobeam.transforms.variants.notation import Match, plain_signs, span_from

_BASE_NAMES = {"aden": "A", "cyt": "C", "guan": "G", "thym": "T", "ur": "T"}
_NAMES = sorted(n for names in AMINO_ACIDS.values() for n in names if n.isalpha() or " " in n)
_AMINO_ACID = regex.compile(rf"(?i)(?<!\p{{L}})(?:{'|'.join(_NAMES[::-1])})(?!\p{{L}})")
_BASE = regex.compile(
    rf"(?i:\b({'|'.join(_BASE_NAMES)})(?:ine|osine|idine|acil)\b)|(?<![\w])([ACGT])(?![\w])"
)
_LETTER = regex.compile(r"(?<!\w)[ACDEFGHIKLMNPQRSTVWYX](?!\w)")
_CODON = regex.compile(r"\b[ACGT]{3}\b")
_NUMBER = regex.compile(
    r"(?i)(?:\b(?P<of>exon|intron|codon|residue|amino[ -]acid|nucleotide|base|nt|c\.)s? ?"
    r"(?:positions? |number |residue )?)?(?<![0-9]|\([^()]*(?=[^()]*[0-9][A-Z]))"
    r"(?P<number>(?:(?<!\w)[-+])?[0-9]{1,9})(?![0-9]|')(?P<bases>[ -]?(?:bp|base|nucleotide))?"
)
_JOINS = regex.compile(r"(?i)>|--|/|^ ?- ?$|\b(?:to|into|by|with)\b")
_JOINS_BACKWARDS = regex.compile(
    r"(?i)\b(?:for|rather than|instead of|in place of|replacement of|replac(?:es|ing))\b"
)
_RESIDUE_WORDS = ("codon", "residue", "amino acid", "amino-acid")
_BASE_WORDS = ("nucleotide", "base", "nt", "c.")
_EDIT = regex.compile(r"(?i)\b(del|ins|dup)(?:etion|ertion|lication)\b")
_SEQUENCE = regex.compile(r"\b[ACGT]{2,200}\b")
_LONGEST = 200  # Characters.


def read_phrase(phrase: str) -> Forms:
    """Nothing, unless the words say what changes and where."""
    if len(phrase) > _LONGEST:
        return {}
    phrase = plain_signs(phrase)
    numbers = list(_NUMBER.finditer(phrase))
    if edits := _EDIT.findall(phrase):
        return _edited(phrase, edits[0].lower(), numbers) if len(edits) == 1 else {}
    residue, base = _position(numbers, _RESIDUE_WORDS), _base_position(numbers)
    if pair := _pair(phrase, [(m, amino_acid(m[0])) for m in _AMINO_ACID.finditer(phrase)]):
        return _of_protein(pair, residue)
    in_protein = any(_unit(each) in _RESIDUE_WORDS for each in numbers)
    codons = _pair(phrase, [(m, m[0]) for m in _CODON.finditer(phrase)])
    if codons and in_protein:
        return _of_protein((translate(codons[0]), translate(codons[1])), residue)
    letters = _pair(phrase, [(m, m[0]) for m in _LETTER.finditer(phrase)])
    if letters and not set(letters) <= set("ACGT"):
        return _of_protein(letters, residue)
    bases = _pair(phrase, _bases(phrase))
    return on_dna(f"{base}{bases[0]}>{bases[1]}") if bases and base else {}


def _of_protein(pair: tuple[str, str], position: str | None) -> Forms:
    known = position and position.isdigit()
    return {protein_substitution(pair[0], position, pair[1]): 1.0} if position and known else {}


def _bases(phrase: str) -> list[tuple[Match, str]]:
    return [(m, m[2] or _BASE_NAMES[m[1].lower()]) for m in _BASE.finditer(phrase)]


def _pair(phrase: str, found: list[tuple[Match, str]]) -> tuple[str, str] | None:
    """What there was and what there is. A repeat is a gloss: "valine (Val) to alanine (Ala)"."""
    distinct = [each for n, each in enumerate(found) if not n or each[1] != found[n - 1][1]]
    if len(distinct) != 2:
        return None
    (first, one), (second, other) = distinct
    between = phrase[first.end() : second.start()]
    if _JOINS_BACKWARDS.search(between):
        return other, one
    return (one, other) if _JOINS.search(between) else None


def _unit(number: Match) -> str:
    return (number["of"] or "").lower()


def _position(numbers: list[Match], units: tuple[str, ...]) -> str | None:
    """The one number that counts these units or, failing that, the one that names no unit."""
    for wanted in (units, ("",)):
        if own := {n["number"] for n in numbers if _unit(n) in wanted and not n["bases"]}:
            return own.pop() if len(own) == 1 else None
    return None


def _base_position(numbers: list[Match]) -> str | None:
    position = _position(numbers, _BASE_WORDS)
    introns = [each["number"] for each in numbers if _unit(each) == "intron"]
    if position and introns:
        return f"IVS{introns[0]}{position}" if position[0] in "+-" else None
    return position and position.lstrip("+")


def _edited(phrase: str, edit: str, numbers: list[Match]) -> Forms:
    """ "deletion of C at nucleotide 888", "deletion of phenylalanine 508"."""
    if residues := {amino_acid(m[0]) for m in _AMINO_ACID.finditer(phrase)}:
        position = _position(numbers, _RESIDUE_WORDS) or ""
        readable = len(residues) == 1 and edit != "ins" and position.isdigit()
        return {f"p.{residues.pop()}{int(position)}{edit}": 1.0} if readable else {}
    bases = _SEQUENCE.findall(phrase) or [base for _, base in _bases(phrase)]
    lengths = [int(each["number"]) for each in numbers if each["bases"]] or [*map(len, bases)]
    placed = regex.search(r"(?i)\b(?:at|position|nucleotide)\b", phrase)
    if not (placed and len(lengths) == 1 and lengths[0] > 0 and (first := _base_position(numbers))):
        return {}
    if edit == "ins":
        place, edit = span_from(first, 2), f"ins{bases[0] if bases else f'N[{lengths[0]}]'}"
    else:
        place = span_from(first, lengths[0]) if lengths[0] > 1 else first
    return on_dna(place + edit) if place else {}
