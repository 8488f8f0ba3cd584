"""A span that may be a mention, with the notes that the stages from Recognize to Decide keep."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from operator import attrgetter

from msgspec.structs import astuple

from ontobeam.models.context import Cosines
from ontobeam.transforms.mentions import Candidate, Mention


class Hit(Candidate, frozen=True, gc=False):
    """A concept that Retrieve found for a query."""

    similarity: float = 1.0  # The encoder's cosine.
    preferred: bool = False  # Whether `name` is its preferred name.
    known_names: int = 0  # How many known mentions it has.
    spellings: tuple[str, ...] = ()  # How the vocabulary writes `name`, if that is the query.
    gloss: str = ""  # The concept in words, if its name is a symbol.
    parent: str = ""  # The name of its first parent, unless it is a gene.
    inner: bool = False  # Whether `name` stands inside the query.
    misspelt: bool = False  # Whether the query is a slip for `name`.
    usage: float = 0.0  # The share of a short form's definitions that mean it, less the others'.
    taxon: str | None = None  # A gene's species, and
    species: float = 1.0  # the probability that the text means that species' gene.
    cosines: Cosines | None = None  # For a type with a context model: what it reads, and
    context: float = 0.0  # its probability.


Hits = tuple[Hit, ...]


class Span(Mention, frozen=True, gc=False):
    candidates: Hits = ()
    proposed: bool = False  # By a vocabulary, and so in question.
    added: bool = False  # By a row of --overrides.
    readings: tuple[tuple[str, ...], ...] = ()  # Ways to split it, for Retrieve to choose from.
    folded: str = ""  # The query as it was looked up.

    def without_notes(self) -> Mention:
        return Mention(*astuple(self)[: len(Mention.__struct_fields__)])


class Overlaps:
    """Finds the spans that share a character with a stretch of the text."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans, key=attrgetter("start"))
        self._starts = [span.start for span in self._spans]
        self._furthest = list(accumulate((span.end for span in self._spans), max))

    def __call__(self, start: int, end: int) -> list[Span]:
        near = self._spans[bisect_right(self._furthest, start) : bisect_left(self._starts, end)]
        return [span for span in near if start < span.end]
