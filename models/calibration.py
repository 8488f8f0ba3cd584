"""Turns the candidates' scores into the probability that each is the right concept."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Evidence(NamedTuple):
    """What is known of one candidate."""

    similarity: float  # The encoder's cosine.
    relevance: float  # The cross-encoder's probability.
    exact: bool  # The query is one of its names.
    short_form: bool  # The query is a bare short form, and not this concept's preferred name.


@dataclass(frozen=True)
class Calibration:
    """The weights of a conditional logit model, in which "none of these" is one more choice.

    Candidates that score alike thus share the probability, and if all are poor, "none" takes it.
    The defaults are a guess, for profiles that `train calibrate` hasn't fitted.
    """

    bias: float = -10.0
    similarity: float = 7.0
    relevance: float = 7.0
    exact: float = 2.0
    short_form: float = -2.0
    first: float = 1.0

    def probabilities(self, ranked: Sequence[Evidence]) -> list[float]:
        weights = vars(self).values()  # Not astuple, which deep-copies, for every mention.
        logits = [
            sum(weight * value for weight, value in zip(weights, row, strict=True))
            for row in features(ranked)
        ]
        top = max([0.0, *logits])
        odds = [math.exp(logit - top) for logit in logits]
        total = math.exp(-top) + sum(odds)
        return [each / total for each in odds]


def features(ranked: Sequence[Evidence]) -> list[tuple[float, ...]]:
    """A row for each candidate, in the order of `Calibration`'s fields."""
    return [(1.0, *evidence, place == 0) for place, evidence in enumerate(ranked)]
