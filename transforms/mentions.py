"""A mention, as the stages fill it in."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    text: str
    entity_type: str
