"""Trains the cross-encoder to tell a query's concept from the others that retrieval finds."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.functional import binary_cross_entropy_with_logits

from ontobeam.models.errors import ModelError
from ontobeam.models.loading import load_tokenizer, loading
from ontobeam.models.reranker import MAX_LENGTH, encode_pairs, pair_logits
from ontobeam.models.training.loop import Recipe, finish, fit, keep_layers, turn_off_dropout
from ontobeam.models.training.synonyms import Pair, Synonyms, mention_pairs, synonym_pairs

# For each query, the nearest names with their concepts' ids, nearest first.
Search = Callable[[Sequence[str]], list[list[tuple[str, str]]]]

_NEGATIVES = 3
_HARDEST = 8
_TOKENS_IN_GROUP = 14 * (1 + _NEGATIVES)


def train_reranker(
    vocabularies: Sequence[tuple[Synonyms, Search]],
    recipe: Recipe,
    output: Path,
    pairs: int,
    confidence_penalty: float,
) -> None:
    """Each epoch takes every mention, and `pairs` names from each vocabulary, as queries."""
    torch.manual_seed(recipe.seed)
    with loading(recipe.base):
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            recipe.base, num_labels=1, dtype=torch.float32, ignore_mismatched_sizes=True
        ).to(recipe.device)
        tokenizer = load_tokenizer(recipe.base)
    model.config.reads_context = model.config.corrects = False  # Whatever its base did.
    keep_layers(model, recipe.layers)
    turn_off_dropout(model)

    def make_batches(rng: random.Random) -> list[Any]:
        groups: list[list[str]] = []
        for synonyms, search in vocabularies:
            drawn = mention_pairs(synonyms, rng) + synonym_pairs(synonyms, pairs, rng)
            groups += _groups(drawn, synonyms, search, rng)
        if not groups:
            raise ModelError("nothing to train on: no query has both a synonym and other concepts")
        rng.shuffle(groups)
        size = max(1, recipe.batch_tokens // _TOKENS_IN_GROUP)
        return [groups[start : start + size] for start in range(0, len(groups), size)]

    def loss_of(groups: list[Any]) -> torch.Tensor:
        flat = [(query, name) for query, *names in groups for name in names]
        encoded = encode_pairs(tokenizer, flat, MAX_LENGTH)
        logits = pair_logits(model, tokenizer, encoded, max(384, recipe.batch_tokens // 4))
        return ranking_loss(logits.view(len(groups), -1), confidence_penalty)

    examples = ([synonyms for synonyms, _ in vocabularies], pairs, confidence_penalty)
    fit(model, recipe, examples, make_batches, loss_of, output)
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)
    finish(output, recipe)


def ranking_loss(logits: torch.Tensor, confidence_penalty: float) -> torch.Tensor:
    """For a row a query, with the right name first.

    It is the loss of Cho, Choi and Lee (2021), cross-entropy less a share of the entropy, plus a
    term that asks only that the right name come first in its row.
    """
    labels = torch.zeros_like(logits)
    labels[:, 0] = 1
    entropy = binary_cross_entropy_with_logits(logits, logits.sigmoid())
    pointwise = binary_cross_entropy_with_logits(logits, labels) - confidence_penalty * entropy
    return pointwise - logits.log_softmax(1)[:, 0].mean() / 2


def _groups(
    drawn: Sequence[Pair], synonyms: Synonyms, search: Search, rng: random.Random
) -> Iterator[list[str]]:
    """A query, a name of its concept, and names of the concepts that compete with it."""
    for pair, found in zip(drawn, search([pair.query for pair in drawn]), strict=True):
        own = synonyms.names[pair.concept_id]
        nearest: dict[str, str] = {}
        for concept_id, name in found:
            if name != pair.query and (name in own) == (concept_id == pair.concept_id):
                nearest.setdefault(concept_id, name)
        # A mention meets its concept's nearest name, as it will in use. A synonym keeps the name
        # that it was drawn with, since its nearest is mostly itself in another word order.
        best = nearest.pop(pair.concept_id, pair.name)
        right = pair.name if pair.query in own else best
        wrong = list(dict.fromkeys(nearest.values()))[:_HARDEST]
        if len(wrong) >= _NEGATIVES:
            yield [pair.query, right, wrong[0], *rng.sample(wrong[1:], _NEGATIVES - 1)]
