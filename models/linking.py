"""A profile's settings for linking. Each part of the method has one, so it can be measured."""

from dataclasses import dataclass

from ontobeam.models.folding import fold

ORDERS = ("evidence", "scores")


@dataclass(frozen=True)
class Linking:
    folding: bool = True  # Without it, names keep their letter case and punctuation.
    short_forms: bool = True
    composites: bool = True
    document: bool = True  # Whether a document's other mentions and its species count.
    candidates: int = 20
    reranked: int = 20  # The most candidates that the cross-encoder reads, and
    margin: float = 2.0  # how far below the first's their cosine may be.
    # The cross-encoder's share in the weighted sum with the cosine. At a half, it is the plain sum.
    relevance_weight: float = 0.5
    order: str = "evidence"  # By the calibration's weighing of all of it, or by that sum alone.
    # Whether the vocabularies propose spans beside the tagger, and names inside a longer span.
    proposals: bool = False
    # A span in which the tagger has less confidence than this is kept only if it gets a link.
    sure_span: float = 0.0

    def __post_init__(self) -> None:
        if self.order not in ORDERS:
            raise ValueError(f"order in [linking] must be one of {', '.join(ORDERS)}")
        if not (1 <= self.candidates <= 200 and self.reranked >= 0 and self.margin >= 0):
            raise ValueError("in [linking], candidates is from 1 to 200, and nothing is negative")
        if not 0 <= self.relevance_weight <= 1:
            raise ValueError("relevance_weight in [linking] must be between 0 and 1")

    def fold(self, name: str) -> str:
        return fold(name) if self.folding else " ".join(name.split())
