"""The spellings of an id, and the concept that a corpus's id means."""

import re
from collections.abc import Iterable, Mapping

# The gene corpora add a species: "172659(Tax:6239)".
_REMARK = re.compile(r"\s*\(Tax:\d+\)$", re.IGNORECASE)
_CURIE = re.compile(r"([A-Za-z][\w.-]*):(?:\1:)?(?!//)(\S+)")  # NCBI writes HGNC:HGNC:5.
_SNOMED = re.compile(r"SNOMED_?CT.*|SCTID")
_PREFIXES = {
    "MSH": "MESH",
    "MESH": "MESH",
    "MIM": "OMIM",
    "UMLS_CUI": "UMLS",
    "NCI": "NCIT",
    "NCIT": "NCIT",
    "ORDO": "Orphanet",
    "ORPHA": "Orphanet",
}
_CITATIONS = {"PMID", "PMCID", "DOI", "ISBN", "PATENT"}


def usual_curie(xref: str) -> str:
    """A cross-reference under its usual prefix. Empty for a web address or a citation."""
    match = _CURIE.fullmatch(xref.strip())
    if not match or (prefix := match[1].upper()) in _CITATIONS:
        return ""
    usual = "SNOMEDCT" if _SNOMED.fullmatch(prefix) else _PREFIXES.get(prefix, match[1])
    return f"{usual}:{match[2]}"


class IdResolver:
    """Takes ids with or without their prefix, in any letter case, and alternative ids."""

    def __init__(self, alt_ids: Mapping[str, Iterable[str]]) -> None:
        self._own = set(alt_ids)
        spellings = [(concept_id, concept_id) for concept_id in alt_ids]
        spellings += [(alt, concept_id) for concept_id, alts in alt_ids.items() for alt in alts]
        self._concepts: dict[str, str] = {}
        for spelling, concept_id in spellings:
            self._concepts.setdefault(spelling.lower(), concept_id)
        for spelling, concept_id in spellings:
            self._concepts.setdefault(spelling.rpartition(":")[2].lower(), concept_id)

    def resolve(self, given: str) -> str | None:
        if given in self._own:
            return given
        return self._concepts.get(_REMARK.sub("", given.strip()).lower())
