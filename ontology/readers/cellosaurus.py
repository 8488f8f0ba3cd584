"""The Cellosaurus's flat file, and what its OBO file needs beyond any other."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ontobeam.ontology.concepts import Name, Scope
from ontobeam.ontology.readers.files import FormatError, open_text
from ontobeam.ontology.readers.terms import Term, curie, vocabulary_of_terms
from ontobeam.ontology.vocabulary import Vocabulary

# Those that name the cell line itself. The rest are its samples, papers, disease and species.
_RESOURCES = {"ATCC", "BTO", "CLO", "DSMZ", "DepMap", "ECACC", "EFO", "JCRB", "MeSH", "Wikidata"}


def read_cellosaurus(path: Path) -> Vocabulary:
    release = None
    with open_text(path) as stream:
        lines = enumerate(stream, 1)
        terms = []
        for number, line in lines:
            if line.startswith("ID   "):
                terms.append(as_cell_line(_entry(number, line[5:], lines)))
            elif not terms and line.strip().startswith("Version:"):
                release = line.partition(":")[2].strip()
            elif terms and line.strip():
                raise FormatError(f"line {number}: an entry must start with an ID line")
    return vocabulary_of_terms(terms, "cellosaurus", release, "", None, Counter())


def _entry(start: int, name: str, lines: Iterator[tuple[int, str]]) -> Term:
    term = Term(name=name)
    for _, line in lines:
        value = line[5:].strip()
        match line[:2]:
            case "AC":
                term.id = curie(value)
            case "AS":
                term.alt_ids += map(curie, _items(value))
            case "SY":
                term.synonyms += [Name(text, Scope.EXACT) for text in _items(value)]
            case "DR":
                term.xrefs.append(":".join(_items(value)))
            case "HI":  # The line that it was derived from.
                term.is_a.append(curie(value.partition(" ")[0]))
            case "ID":
                break
            case "//" if term.id:
                return term
            case "//":
                raise FormatError(f"line {start}: the entry has no AC line")
    raise FormatError(f"line {start}: the entry doesn't end in //; is the file truncated?")


def _items(value: str) -> Iterable[str]:
    return filter(None, map(str.strip, value.removesuffix(";").split("; ")))


def as_cell_line(term: Term) -> Term:
    """The OBO file calls every synonym related, though they are spellings of one name."""
    term.synonyms = [Name(text, Scope.EXACT) for text, _ in term.synonyms]
    pairs = (xref.partition(":")[::2] for xref in term.xrefs)
    term.xrefs = [
        f"{prefix}:{local.removeprefix(f'{prefix}_')}"
        for prefix, local in pairs
        if prefix in _RESOURCES
    ]
    return term
