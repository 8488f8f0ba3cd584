"""MONDO as cellxgene-ontology-guide ships it: exact synonyms, and ancestors with distances."""

from collections import Counter
from pathlib import Path
from typing import Any

from ontobeam.ontology.concepts import Name, Scope
from ontobeam.ontology.readers.files import FormatError, open_json
from ontobeam.ontology.readers.terms import Term, release_of, vocabulary_of_terms
from ontobeam.ontology.vocabulary import Vocabulary

_CHARACTERISTIC = "MONDO:0021125"  # "rare", "inherited", "congenital" and the like.
_ANIMAL_DISEASE = "MONDO:0005583"


def read_packaged_mondo(path: Path) -> Vocabulary:
    terms = []
    skipped: Counter[str] = Counter()
    with open_json(path) as entries:
        try:
            for term_id, entry in entries.items():
                if reason := _reason_to_skip(term_id, entry):
                    skipped[reason] += 1
                else:
                    terms.append(_term(term_id, entry))
        except (AttributeError, KeyError, TypeError) as error:
            raise FormatError(f"not in cellxgene-ontology-guide's layout ({error!r})") from error
    return vocabulary_of_terms(terms, "mondo", release_of(path.name), "disease", None, skipped)


def _reason_to_skip(term_id: str, entry: dict[str, Any]) -> str | None:
    lineage = {term_id, *entry["ancestors"]}
    if _CHARACTERISTIC in lineage:
        return "not a disease"
    # Thousands of terms such as "epilepsy, dog" would compete with the disease that papers mean.
    # Those with a name of their own, such as "scrapie", stay.
    if _ANIMAL_DISEASE in lineage and ", " in entry["label"]:
        return "one animal's form of a disease"
    return None


def _term(term_id: str, entry: dict[str, Any]) -> Term:
    return Term(
        id=term_id,
        name=entry["label"],
        definition=entry.get("description", ""),
        obsolete=entry["deprecated"],
        synonyms=[Name(text, Scope.EXACT) for text in entry.get("synonyms", ())],
        is_a=[ancestor for ancestor, distance in entry["ancestors"].items() if distance == 1],
        replaced_by=[entry["replaced_by"]] if "replaced_by" in entry else [],
    )
