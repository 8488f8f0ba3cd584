"""Puts common drugs under their roles in a ChEBI that has none, so that they form a branch."""

from collections.abc import Sequence
from dataclasses import replace

from ontobeam.ontology.concepts import Concept
from ontobeam.ontology.tables import table_rows

_DRUG = "CHEBI:23888"


def with_drug_roles(concepts: Sequence[Concept]) -> list[Concept]:
    ids = {concept.name.lower(): concept.id for concept in concepts}
    if ids.get("drug") != _DRUG:
        return list(concepts)
    by_name: dict[str, dict[str, None]] = {}
    by_stem: dict[str, dict[str, None]] = {}
    for role, drugs in table_rows("drugs.tsv"):
        # ChEBI has a few of the roles, such as "antiparasitic agent", outside "drug".
        parents = dict.fromkeys([ids.get(role, _DRUG), _DRUG])
        for drug in drugs.lower().split("|"):
            (by_stem if drug.startswith("*") else by_name)[drug.lstrip("*")] = parents
    stems = tuple(sorted(by_stem, key=len, reverse=True))

    def roles(concept: Concept) -> dict[str, None]:
        if named := by_name.get(concept.name.lower()):
            return named
        if concept.name.isalpha() and concept.name.islower() and concept.name.endswith(stems):
            return by_stem[next(filter(concept.name.endswith, stems))]
        return {}

    return [
        replace(concept, is_a=(*concept.is_a, *own)) if (own := roles(concept)) else concept
        for concept in concepts
    ]
