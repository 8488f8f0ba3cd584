"""Trains a cross-encoder that reads the words around a mention.

It learns what to add to the log odds that the other evidence gives, so it spends nothing on what
the cosine and the tagger already know.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch.nn.functional import binary_cross_entropy_with_logits

from ontobeam.models.errors import ModelError
from ontobeam.models.loading import load_tokenizer, loading
from ontobeam.models.reranker import SEGMENT_COUNT, Question, encode_questions, pair_logits
from ontobeam.models.training.loop import (
    Recipe,
    finish,
    fit,
    keep_layers,
    turn_off_dropout,
    widen_token_types,
)

_WITHOUT_CONTEXT = 0.08  # The share of mentions that stand alone, as in `link`.
_RESTRAINT = 0.01  # Pulls its answers to 0, which leaves the other evidence as it is.


class Example(NamedTuple):
    """A span in doubt, and the candidates that Decide would have read for it."""

    questions: Sequence[Question]
    # The other evidence's log odds: of each of those candidates, and last of all else together.
    odds: Sequence[float]
    right: Sequence[int] | None  # The right ones' places in `odds`, if the corpus says.
    mention_odds: float | None  # None if the span was given.
    is_mention: bool


def train_verifier(examples: Sequence[Example], recipe: Recipe, output: Path) -> None:
    if not examples:
        raise ModelError("nothing to train on: no mention's concept is in doubt")
    torch.manual_seed(recipe.seed)
    with loading(recipe.base):
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            recipe.base, num_labels=2, dtype=torch.float32, ignore_mismatched_sizes=True
        )
        tokenizer = load_tokenizer(recipe.base)
        if not hasattr(model.base_model.embeddings, "token_type_embeddings"):
            raise ValueError("it has no token types, as BERT has, to mark a mention with")
    if not getattr(model.config, "corrects", False):
        widen_token_types(model, SEGMENT_COUNT)
        model.config.reads_context = model.config.corrects = True
    keep_layers(model, recipe.layers)
    turn_off_dropout(model.to(recipe.device))
    # Only the first token's top row is read, so the others needn't be finished.
    if model.config.model_type == "bert":
        top = model.base_model.encoder.layer[-1].attention
        top.register_forward_hook(lambda _, __, rows: (rows[0][:, :1], *rows[1:]))

    def make_batches(rng: random.Random) -> list[Any]:
        sample = encode_questions(tokenizer, [q for each in examples[::50] for q in each.questions])
        tokens = sum(map(len, sample["input_ids"])) / len(examples[::50])
        size = max(1, round(recipe.batch_tokens / tokens))
        drawn = [
            (place, examples[place].is_mention and rng.random() < _WITHOUT_CONTEXT)
            for place in rng.sample(range(len(examples)), len(examples))
        ]
        return [drawn[start : start + size] for start in range(0, len(drawn), size)]

    def loss_of(batch: list[Any]) -> torch.Tensor:
        own = [_alone(examples[place]) if alone else examples[place] for place, alone in batch]
        encoded = encode_questions(tokenizer, [q for each in own for q in each.questions])
        # A batch mixes all lengths, since length goes with the answer, and is padded in parts.
        logits = pair_logits(model, tokenizer, encoded, max(384, recipe.batch_tokens // 3))
        return correction_loss(logits, own)

    new = [model.base_model.embeddings.token_type_embeddings.weight]
    fit(model, recipe, examples, make_batches, loss_of, output, new)
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)
    finish(output, recipe)


def correction_loss(logits: torch.Tensor, examples: Sequence[Example]) -> torch.Tensor:
    """`logits` has a row for each question, with the two parts of an Answer."""
    loss = _RESTRAINT * logits.square().sum()
    answers = logits.split([len(each.questions) for each in examples])
    for own, each in zip(answers, examples, strict=True):
        if each.mention_odds is not None:
            wanted = own.new_tensor(each.is_mention)
            loss = loss + binary_cross_entropy_with_logits(each.mention_odds + own[0, 0], wanted)
        if each.right is not None:
            odds = own.new_tensor(each.odds) + torch.nn.functional.pad(own[:, 1], (0, 1))
            loss = loss + odds.logsumexp(0) - odds[list(each.right)].logsumexp(0)
    return loss / len(examples)


def _alone(example: Example) -> Example:
    questions = [each._replace(before="", after="") for each in example.questions]
    return example._replace(questions=questions, mention_odds=None)
