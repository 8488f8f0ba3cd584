"""Fits a calibration, and the threshold that goes with it, to development data."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from itertools import accumulate
from typing import NamedTuple

import torch

from ontobeam.models.calibration import Calibration, Evidence, features

# Corpora rarely mention a concept that their vocabulary lacks, but users' texts do. So each choice
# is counted again with its right concept taken out, at this weight.
_MISSING_SHARE = 0.1
_PRIOR = 0.02  # Holds the weights near the defaults where the data says little.


class Choice(NamedTuple):
    ranked: list[Evidence]
    right: int | None  # The right candidate's place; None if it isn't among them.
    weight: float = 1.0


def fit_calibration(choices: Sequence[Choice]) -> tuple[Calibration, float]:
    """The weights, and the least score at which linking gives the best F measure."""
    choices = list(_with_missing(choices))
    width = max(len(choice.ranked) for choice in choices)
    prior = torch.tensor(astuple(Calibration()), dtype=torch.float64)
    # The last column stands for "none of these", whose logit is 0.
    table = torch.zeros(len(choices), width + 1, len(prior), dtype=torch.float64)
    absent = torch.zeros(len(choices), width + 1, dtype=torch.bool)
    for row, choice in enumerate(choices):
        table[row, : len(choice.ranked)] = torch.tensor(features(choice.ranked))
        absent[row, len(choice.ranked) : width] = True
    answers = torch.tensor([width if each.right is None else each.right for each in choices])
    shares = torch.tensor([choice.weight for choice in choices])
    weights = prior.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = (table @ weights).masked_fill(absent, -torch.inf)
        losses = torch.nn.functional.cross_entropy(logits, answers, reduction="none")
        total = (losses * shares).sum() + _PRIOR * (weights - prior).square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    calibration = Calibration(*(round(weight, 3) for weight in weights.tolist()))
    return calibration, _best_threshold(choices, calibration)


def _with_missing(choices: Sequence[Choice]) -> Iterator[Choice]:
    for ranked, right, _ in choices:
        yield Choice(ranked, right, 1 - _MISSING_SHARE)
        if others := [each for place, each in enumerate(ranked) if place != right]:
            yield Choice(others, None, _MISSING_SHARE)


def _best_threshold(choices: Sequence[Choice], calibration: Calibration) -> float:
    scored = sorted(
        ((calibration.probabilities(each.ranked)[0], each) for each in choices),
        key=lambda pair: -pair[0],
    )
    linkable = sum(each.weight for each in choices if each.weight != _MISSING_SHARE)
    linked = accumulate(each.weight for _, each in scored)
    right = accumulate(each.weight * (each.right == 0) for _, each in scored)
    measures = [2 * hits / (links + linkable) for hits, links in zip(right, linked, strict=True)]
    # Below a half, since a link is then likelier right than wrong whatever a small corpus says.
    return min(0.5, round(scored[measures.index(max(measures))][0], 2))
