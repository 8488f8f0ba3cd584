"""Trains a cross-encoder that reads the words around a mention."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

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

Answered = tuple[Question, bool]

_WITHOUT_CONTEXT = 0.15  # The share of right answers' mentions that stand alone, as in `link`.
_WITHOUT_TYPE = 0.05


def train_verifier(mentions: Sequence[Sequence[Answered]], recipe: Recipe, output: Path) -> None:
    """Each mention has a question for each of its candidates."""
    if len({right for own in mentions for _, right in own}) < 2:
        raise ModelError("nothing to train on: it takes both right and wrong candidates")
    torch.manual_seed(recipe.seed)
    with loading(recipe.base):
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            recipe.base, num_labels=1, dtype=torch.float32, ignore_mismatched_sizes=True
        )
        tokenizer = load_tokenizer(recipe.base)
        if not hasattr(model.base_model.embeddings, "token_type_embeddings"):
            raise ValueError("it has no token types, as BERT has, to mark a mention with")
    if not getattr(model.config, "reads_context", False):
        widen_token_types(model, SEGMENT_COUNT)
        model.config.reads_context = True
    keep_layers(model, recipe.layers, lowest=True)
    turn_off_dropout(model.to(recipe.device))

    def make_batches(rng: random.Random) -> list[Any]:
        drawn = [each for own in mentions for each in _varied(own, rng)]
        rng.shuffle(drawn)
        encoded = encode_questions(tokenizer, [question for question, _ in drawn])
        ids, types = encoded["input_ids"], encoded["token_type_ids"]
        size = max(1, recipe.batch_tokens * len(ids) // sum(map(len, ids)))
        rows = [(ids[place], types[place], right) for place, (_, right) in enumerate(drawn)]
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def loss_of(rows: list[Any]) -> torch.Tensor:
        ids, types, rights = zip(*rows, strict=True)
        encoded = {"input_ids": ids, "token_type_ids": types}
        # A batch mixes all lengths, since length goes with the answer, and is padded in parts.
        logits = pair_logits(model, tokenizer, encoded, max(384, recipe.batch_tokens // 3)).float()
        return binary_cross_entropy_with_logits(logits, logits.new_tensor(rights))

    fit(model, recipe, mentions, make_batches, loss_of, output)
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)
    finish(output, recipe)


def _varied(own: Sequence[Answered], rng: random.Random) -> list[Answered]:
    changes: dict[str, Any] = {}
    if any(right for _, right in own) and rng.random() < _WITHOUT_CONTEXT:
        changes |= {"before": "", "after": ""}
    if rng.random() < _WITHOUT_TYPE:
        changes["entity_type"] = ""
    return [(question._replace(**changes), right) for question, right in own]
