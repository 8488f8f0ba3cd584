"""The evidence for a link, and the weights that turn it into a score.

score = P(the span is a mention of its type) x P(this concept | a mention). The first factor is a
logistic regression. The second is a conditional logit model, in which the candidates and "none of
these" share the probability. docs/models.md and `link --explain` show the features listed here.
"""

import math
from collections.abc import Sequence
from operator import mul
from typing import Annotated, NamedTuple, get_type_hints


class Feature(NamedTuple):
    meaning: str
    weight: float  # For a profile that isn't fitted. A fitted weight keeps its sign,
    least: float = 0.0  # and this much of its size, where corpora have too few cases to show it.


class MentionEvidence(NamedTuple):
    doubt: Annotated[float, Feature("The tagger is unsure of it, all through the document", -5)]
    proposed: Annotated[float, Feature("A vocabulary found it, and the tagger didn't", -4)]
    backed: Annotated[float, Feature("But the tagger found part of it, or the same elsewhere", 1)]
    nearness: Annotated[float, Feature("It is near a name in the vocabulary", 4)]
    long_name: Annotated[float, Feature("What the vocabulary found is a long name", 0.3)]
    marked: Annotated[float, Feature("Corpora mark it as a mention", 1)]
    verified: Annotated[float, Feature("The cross-encoder takes it for a mention", 1)]


class ConceptEvidence(NamedTuple):
    cosine: Annotated[float, Feature("The encoder finds its name near the query", 13)]
    relevance: Annotated[float, Feature("The cross-encoder finds that it fits", 1)]
    preferred: Annotated[float, Feature("The query is its preferred name", 0.5)]
    known: Annotated[float, Feature("The query is a known mention of it", 1, 0.5)]
    outnamed: Annotated[float, Feature("The query is another concept's name", -2, 1.5)]
    bare: Annotated[float, Feature("The query is an undefined short form, and a mere alias", -1)]
    miscased: Annotated[float, Feature("Its short name has other capitals than the query", -2)]
    unshared: Annotated[float, Feature("Its name or the query has words that the other lacks", -1)]
    inner: Annotated[float, Feature("Its name stands inside the query", 0.7)]
    misspelt: Annotated[float, Feature("The query is a slip for its name", 5)]
    conflict: Annotated[float, Feature("Their numbers or signs differ, or one has non-", -3, 3)]
    familiar: Annotated[float, Feature("Corpora mention it under many names", 0.4)]
    support: Annotated[float, Feature("The document mentions it in other words", 1.5)]
    usage: Annotated[float, Feature("The short form usually stands for it", 1, 0.5)]
    species: Annotated[float, Feature("The text means this species' gene", 1, 1)]
    context: Annotated[float, Feature("A process's definition and parents fit the query", 1)]


FEATURES: dict[str, Feature] = {
    name: hint.__metadata__[0]
    for evidence in (MentionEvidence, ConceptEvidence)
    for name, hint in get_type_hints(evidence, include_extras=True).items()
}
MENTION_WEIGHTS = ("mention_bias", *MentionEvidence._fields)
CONCEPT_WEIGHTS = ("concept_bias", *ConceptEvidence._fields)

Calibration = dict[str, float]  # A weight for each of those.

UNFITTED: Calibration = {"mention_bias": 3.0, "concept_bias": -11.5} | {
    name: float(feature.weight) for name, feature in FEATURES.items()
}


class Scorer:
    def __init__(self, calibration: Calibration) -> None:
        self._mention_bias, *self._mention = (calibration[name] for name in MENTION_WEIGHTS)
        self._concept_bias, *self._concept = (calibration[name] for name in CONCEPT_WEIGHTS)

    def logits(
        self, mention: MentionEvidence | None, concepts: Sequence[ConceptEvidence]
    ) -> tuple[float | None, list[float]]:
        """That the span is a mention, and of each candidate against "none of these"."""
        weights, bias = self._concept, self._concept_bias
        return (
            sum(map(mul, self._mention, mention), self._mention_bias) if mention else None,
            [sum(map(mul, weights, each), bias) for each in concepts],
        )

    def __call__(
        self, mention: MentionEvidence | None, concepts: Sequence[ConceptEvidence]
    ) -> list[float]:
        """Each candidate's score. With no `mention`, the span is not in question."""
        own, logits = self.logits(mention, concepts)
        (chance,) = (1.0,) if own is None else _shares([own])
        return [chance * share for share in _shares(logits)]


def _shares(logits: Sequence[float]) -> list[float]:
    """The softmax, beside a logit of 0 for "none of these"."""
    top = max([0.0, *logits])
    odds = [math.exp(logit - top) for logit in logits]
    total = math.exp(-top) + sum(odds)
    return [each / total for each in odds]
