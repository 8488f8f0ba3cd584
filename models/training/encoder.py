"""Trains the encoder to put a concept's names together, and those of its look-alikes apart."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

from ontobeam.models.encoder import Encoder
from ontobeam.models.errors import ModelError
from ontobeam.models.loading import loading
from ontobeam.models.profile import Checkpoint
from ontobeam.models.training.loop import Recipe, finish, fit, turn_off_dropout
from ontobeam.models.training.synonyms import Pair, Synonyms, mention_pairs, synonym_pairs

_TEMPERATURE = 0.05
_TOKENS_IN_PAIR = 16
_RUN = 6  # Pairs that share a word and stay together in a batch.


def train_encoder(
    vocabularies: Sequence[Synonyms],
    recipe: Recipe,
    output: Path,
    pairs: int,
    pooling: str | None = None,
) -> None:
    """Each epoch takes every mention, and `pairs` pairs of synonyms from each vocabulary."""
    torch.manual_seed(recipe.seed)
    encoder = Encoder(Checkpoint(recipe.base, pooling=pooling), output, recipe.device)
    turn_off_dropout(encoder.model)

    def make_batches(rng: random.Random) -> list[Any]:
        # Vocabularies never share a batch: two of them may have one concept under two ids.
        batches = [
            batch
            for synonyms in vocabularies
            for batch in _hard_batches(
                mention_pairs(synonyms, rng) + synonym_pairs(synonyms, pairs, rng),
                max(2, recipe.batch_tokens // _TOKENS_IN_PAIR),
                rng,
            )
        ]
        if not batches:
            raise ModelError("nothing to train on: no concept has two names, or a new mention")
        rng.shuffle(batches)
        return batches

    def loss_of(batch: list[Any]) -> torch.Tensor:
        queries, names, concept_ids = zip(*batch, strict=True)
        texts, owners = queries + names, concept_ids * 2
        vectors = encoder.vectors(texts, max_tokens=384)  # Small groups need little padding.
        # Every other concept's name is a negative, unless it is also a name in this pair.
        both = [{query, name} for query, name in zip(queries, names, strict=True)] * 2
        related = torch.tensor(
            [
                [owner == other or text in own for other, text in zip(owners, texts, strict=True)]
                for owner, own in zip(owners, both, strict=True)
            ],
            device=vectors.device,
        )
        partners = torch.arange(len(texts), device=vectors.device).roll(len(batch))
        related[torch.arange(len(texts)), partners] = False
        logits = (vectors @ vectors.T / _TEMPERATURE).masked_fill(related, -torch.inf)
        return torch.nn.functional.cross_entropy(logits, partners)

    fit(encoder.model, recipe, (vocabularies, pairs, pooling), make_batches, loss_of, output)
    with loading(recipe.base):
        encoder.model.save(str(output), create_model_card=False)
    finish(output, recipe)


def _hard_batches(pairs: list[Pair], size: int, rng: random.Random) -> Iterator[list[Pair]]:
    """Batches in which names that share a word meet, as hepatitis B and hepatitis C should.

    They are each other's hard negatives, and cost no extra pass through the model.
    """
    counts = Counter(word for pair in pairs for word in pair.query.split())

    def key(pair: Pair) -> tuple[str, str]:
        shared = [word for word in pair.query.split() if counts[word] > 1 and len(word) > 1]
        words = shared or [pair.query]  # Alone, a name sorts beside those that begin like it.
        rarity = [1 / max(1, counts[word]) ** 0.5 for word in words]
        return rng.choices(words, rarity)[0], pair.query

    ordered = sorted(pairs, key=key)
    runs = [ordered[start : start + _RUN] for start in range(0, len(ordered), _RUN)]
    rng.shuffle(runs)
    mixed = [pair for run in runs for pair in run]
    for start in range(0, len(mixed), size):
        yield mixed[start : start + size]
