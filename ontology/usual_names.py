"""Adds the names that texts write and sources don't."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.tables import table_rows

# Not "poly (lactic acid)", whose brackets hold the name, nor "iron (III)" or "lactate (1-)".
_GLOSSED = re.compile(r"(?!poly\b|cyclo\b)([^()]{2,}\w) \((?![IVX]+\))[^()]*[^\W\d]{2}[^()]*\)")
_WELL_KNOWN = 5  # Synonyms.


def with_usual_names(concepts: Sequence[Concept], entity_type: str) -> list[Concept]:
    # What stands before a chemical's brackets may be a mere word of it: "cyclic (...)".
    named = _without_glosses(concepts, Scope.RELATED if entity_type == "chemical" else Scope.EXACT)
    if entity_type == "chemical":
        named = _claim(named, _by_english_name(named, table_rows("formulas.tsv")))
    return named


def _without_glosses(concepts: Sequence[Concept], closest: Scope) -> list[Concept]:
    """Gives "Mpox (monkeypox)" the name "Mpox", unless the gloss is what tells concepts apart."""
    bare: dict[str, dict[str, Name]] = defaultdict(dict)
    for concept in concepts:
        for text, scope in concept.names:
            if text.endswith(")") and (glossed := _GLOSSED.fullmatch(text)):
                # "EPA (embryonic prealbumin)" is not what texts mean by EPA.
                if glossed[1].isupper() and len(concept.synonyms) < _WELL_KNOWN:
                    continue
                name = Name(glossed[1], max(scope, closest))
                bare[glossed[1].lower()].setdefault(concept.id, name)
    for concept in concepts:
        for text, _ in concept.names:
            bare.pop(text.lower(), None)
    added = defaultdict(list)
    for owners in bare.values():
        if len(owners) == 1:
            concept_id, name = owners.popitem()
            added[concept_id].append(name)
    return [_with_names(concept, added.get(concept.id, ())) for concept in concepts]


def _by_english_name(concepts: Sequence[Concept], rows: list[list[str]]) -> dict[str, list[str]]:
    """Each row's names, by the concept that has the first of the row's English names."""
    wanted = {english.lower() for _, names in rows for english in names.split("|")}
    owners: dict[str, tuple[Scope, str]] = {}
    for concept in concepts:
        for text, scope in concept.names:
            if (english := text.lower()) in wanted and scope <= Scope.NARROW:
                claim = scope, concept.id
                owners[english] = min(claim, owners.get(english, claim))
    found = defaultdict(list)
    for texts, names in rows:
        if owner := next(filter(None, map(owners.get, names.lower().split("|"))), None):
            found[owner[1]] += texts.split("|")
    return found


def _claim(concepts: Sequence[Concept], names: Mapping[str, Sequence[str]]) -> list[Concept]:
    """Gives concepts these names, and makes other concepts' synonyms that are the same loose."""
    taken = {text.lower() for own in names.values() for text in own}
    claimed = []
    for concept in concepts:
        if any(text.lower() in taken for text, _ in concept.synonyms):
            loose = (Name(t, Scope.BROAD if t.lower() in taken else s) for t, s in concept.synonyms)
            concept = replace(concept, synonyms=tuple(loose))
        own = [Name(text, Scope.EXACT) for text in names.get(concept.id, ())]
        claimed.append(_with_names(concept, own))
    return claimed


def _with_names(concept: Concept, names: Iterable[Name]) -> Concept:
    if not (new := {text: scope for text, scope in names if text != concept.name}):
        return concept
    scopes = dict(concept.synonyms) | new
    return replace(concept, synonyms=tuple(map(Name._make, scopes.items())))
