"""Lets a tagger learn from another's probabilities (Hinton et al., 2015), on any text."""

from collections.abc import Sequence

import numpy as np
import torch

from ontobeam.models.bio import OUTSIDE
from ontobeam.models.tagger import GAP, Tagger
from ontobeam.models.windows import GLUED
from ontobeam.models.words import Word

_TEMPERATURE = 2  # It brings out what the teacher thinks of the words that it is sure of.


def teacher_loss(
    logits: torch.Tensor,
    heads: Sequence[str],
    teachers: Sequence[Tagger],
    passages: Sequence[tuple[Sequence[str], Sequence[int]]],
) -> torch.Tensor:
    """`logits` are by word, head and tag. A passage is its words' texts and their shapes."""
    # Offsets only say whether a space comes before a word.
    words = [
        [
            Word(2 * place + (shape < GLUED), 2 * place + 2, text)
            for place, (text, shape) in enumerate(zip(*passage, strict=True))
        ]
        for passage in passages
    ]
    taught = {k: rows for each in teachers for k, rows in each.log_probabilities(words).items()}
    loss = logits.new_zeros(())
    for place, head in enumerate(heads):
        if head in taught:
            asked = np.ones(len(logits), bool)
            if head.endswith(GAP):  # It is asked only about the words in a span.
                asked = taught[head.removesuffix(GAP)].argmax(1) != OUTSIDE
            wanted = (torch.from_numpy(taught[head][asked]).to(logits) / _TEMPERATURE).softmax(1)
            own = (logits[asked, place] / _TEMPERATURE).log_softmax(1)
            loss = loss + torch.nn.functional.kl_div(own, wanted, reduction="sum")
    return _TEMPERATURE * loss
