"""Joins HPO's tree to MONDO's where the two name one thing, so that ancestors run through both."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ontobeam.ontology.concepts import Concept, Scope

_SHORTEST = 5  # Letters. Short forms name many things.
_STEM = re.compile(r"\b\w{4}")
# MONDO gives "inherited torticollis" the exact synonym "torticollis".
_NARROWING = re.compile(r"\b(?:inherited|hereditary|familial|congenital|isolated|idiopathic)\b|\d")
_CANCER = "MONDO:0004992"
# MONDO files these under neoplasms but not under cancer, where everyone looks for them.
_MALIGNANT = ("melanoma", "leukemia", "lymphoma", "neuroblastoma", "plasma cell myeloma")


def with_joined_trees(sources: Sequence[Sequence[Concept]]) -> list[Sequence[Concept]]:
    """Each of two such concepts becomes a cross-reference of the other, its twin."""
    signs, diseases = (
        [concept for source in sources for concept in source if concept.id.startswith(prefix)]
        for prefix in ("HP:", "MONDO:")
    )
    if not signs or not diseases:
        return list(sources)
    names = {concept.id: concept.name.lower() for concept in (*signs, *diseases)}
    twins: dict[str, str] = {}
    # A wrong join would spread to all descendants. So preferred names are paired first, and a
    # synonym counts only against a preferred name, between concepts that have no twin yet.
    for scopes in (
        (Scope.PREFERRED, Scope.PREFERRED),
        (Scope.PREFERRED, Scope.EXACT),
        (Scope.EXACT, Scope.PREFERRED),
    ):
        first, second = _sole_owners(signs, scopes[0]), _sole_owners(diseases, scopes[1])
        for name, sign in first.items():
            disease = second.get(name)
            if not disease or sign in twins or disease in twins:
                continue
            if _may_be_one(names[sign], names[disease]):
                twins[sign], twins[disease] = disease, sign
    joined = ((_joined(concept, twins.get(concept.id)) for concept in own) for own in sources)
    return [[_under_cancer(each) if _CANCER in names else each for each in own] for own in joined]


def _may_be_one(sign: str, disease: str) -> bool:
    """Whether two preferred names leave room for that, given that the concepts share a name."""
    if _key(sign) == _key(disease):
        return True
    same_breadth = _NARROWING.findall(sign) == _NARROWING.findall(disease)
    return same_breadth and not set(_STEM.findall(sign)).isdisjoint(_STEM.findall(disease))


def _sole_owners(concepts: Sequence[Concept], loosest: Scope) -> dict[str, str]:
    owners = defaultdict(set)
    for concept in concepts:
        for text, scope in concept.names:
            if scope <= loosest and len(text) >= _SHORTEST and not text.isupper():
                owners[_key(text)].add(concept.id)
    return {name: own.pop() for name, own in owners.items() if len(own) == 1}


def _key(name: str) -> str:
    return re.sub(r"'s\b|\W", "", name.lower())


def _joined(concept: Concept, twin: str | None) -> Concept:
    if twin is None:
        return concept
    return replace(concept, xrefs=(*concept.xrefs, twin))


def _under_cancer(concept: Concept) -> Concept:
    is_cancer = concept.name in _MALIGNANT and concept.id.startswith("MONDO:")
    return (
        replace(concept, is_a=(*dict.fromkeys((*concept.is_a, _CANCER)),)) if is_cancer else concept
    )
