"""Finds the concept that a corpus's id means."""

import re
from collections.abc import Iterable, Mapping

# The gene corpora add a species: "172659(Tax:6239)".
_REMARK = re.compile(r"\s*\(Tax:\d+\)$", re.IGNORECASE)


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
