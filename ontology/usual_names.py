"""Adds the names that texts write and sources don't, by rule and from the project's tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from ontobeam.ontology import spelling_variants as variants
from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.tables import table_rows

_WELL_KNOWN = 5  # Synonyms.
_HUMAN = "NCBITaxon:9606"
# Some corpora count these as the species. They are loose, so that they aren't looked for.
_PEOPLE = ("patient", "patients", "man", "men", "woman", "women", "people")


def with_usual_names(concepts: Sequence[Concept], entity_type: str) -> list[Concept]:
    """For the concepts of one source."""
    # What stands before a chemical's brackets may be a mere word of it: "cyclic (...)".
    closest = Scope.RELATED if entity_type == "chemical" else Scope.EXACT
    named = _with_variants(concepts, _without_gloss, closest)
    match entity_type:
        case "chemical":
            named = with_table(named, "formulas.tsv")
            return _with_chebi_names(named) if named[0].id.startswith("CHEBI:") else named
        case "disease":
            return with_table(named, "mondo_names.tsv") if named[0].id[:6] == "MONDO:" else named
        case "species":
            return _with_organism_names(named)
        case "cell_line":
            named = with_table(named, "cell_lines.tsv")
            return _with_variants(named, lambda _, text: variants.cell_line_variants(text))
        case "cell_type":
            named = with_table(named, "cell_types.tsv")
            named = _with_variants(named, lambda _, text: variants.cell_type_variants(text))
            return _with_variants(named, lambda _, text: variants.plurals(text))
    if named and named[0].id.startswith("HP:"):
        return _with_variants(named, lambda _, text: variants.sign_variants(text), Scope.RELATED)
    return named


def _without_gloss(concept: Concept, text: str) -> list[str]:
    # "EPA (embryonic prealbumin)" is not what texts mean by EPA.
    known = len(concept.synonyms) >= _WELL_KNOWN
    return [bare for bare in variants.without_gloss(text) if known or not bare.isupper()]


def _with_chebi_names(concepts: Sequence[Concept]) -> list[Concept]:
    named = with_table(concepts, "chebi_names.tsv")
    named = _with_variants(named, lambda _, text: variants.chebi_variants(text))
    named = _with_variants(named, lambda _, text: variants.chebi_ion_variants(text))
    classes = {parent for concept in named for parent in concept.is_a}
    return _with_variants(
        named,
        lambda concept, text: (
            variants.plurals(text)
            if concept.id in classes and text.replace(" ", "").isalpha()
            else []
        ),
    )


def _with_organism_names(concepts: Sequence[Concept]) -> list[Concept]:
    """A vocabulary with other ids than NCBI's is matched by the scientific names."""
    ids = {concept.id for concept in concepts}
    by_name = {c.name.lower(): c.id for c in concepts if not c.id.startswith("NCBITaxon:")}
    claims, loose = {}, {}
    for taxon, scientific, *rest in table_rows("organisms.tsv")[1:]:
        if owner := taxon if taxon in ids else by_name.get(scientific.lower()):
            words = rest[0].split("|") if rest and rest[0] else []
            names = scientific, *words
            claims[owner] = [*words, *(s for name in names for s in variants.short_binomial(name))]
            loose[owner] = _PEOPLE if taxon == _HUMAN else ()

    def more(concept: Concept) -> list[Name]:
        # Short forms are broad, since "E. coli" is Entamoeba coli too.
        texts = (*variants.short_binomial(concept.name), *loose.get(concept.id, ()))
        own = dict(concept.synonyms)
        return [Name(text, Scope.BROAD) for text in texts if text not in own]

    return [_with_names(concept, more(concept)) for concept in _claim(concepts, claims)]


def _with_variants(
    concepts: Sequence[Concept],
    vary: Callable[[Concept, str], Iterable[str]],
    closest: Scope = Scope.EXACT,
) -> list[Concept]:
    """Adds each variant of a name that is no name yet, and that only one concept gives."""
    found: dict[str, dict[str, Name]] = defaultdict(dict)
    for concept in concepts:
        for text, scope in concept.names:
            for variant in vary(concept, text):
                found[variant.lower()].setdefault(concept.id, Name(variant, max(scope, closest)))
    for concept in concepts:
        for text, _ in concept.names:
            found.pop(text.lower(), None)
    added = defaultdict(list)
    for owners in found.values():
        if len(owners) == 1:
            concept_id, name = owners.popitem()
            added[concept_id].append(name)
    return [_with_names(concept, added.get(concept.id, ())) for concept in concepts]


def with_table(concepts: Sequence[Concept], table: str) -> list[Concept]:
    """A row's first cell has names to add. They go to the concept that its second cell names.

    That cell may list several names, since vocabularies differ; the first that is found counts.
    """
    rows = table_rows(table)
    wanted = {known.lower() for _, names in rows for known in names.split("|")}
    owners: dict[str, tuple[Scope, str]] = {}
    for concept in concepts:
        for text, scope in concept.names:
            if (known := text.lower()) in wanted and scope <= Scope.NARROW:
                claim = scope, concept.id
                owners[known] = min(claim, owners.get(known, claim))
    found: dict[str, list[str]] = defaultdict(list)
    for texts, names in rows:
        if owner := next(filter(None, map(owners.get, names.lower().split("|"))), None):
            found[owner[1]] += texts.split("|")
    return _claim(concepts, found)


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
