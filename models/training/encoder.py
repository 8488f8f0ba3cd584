"""Trains the encoder to put a concept's names together, and those of its look-alikes apart."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers.sentence_transformer.modules import Dense

from ontobeam.models.encoder import Encoder
from ontobeam.models.errors import ModelError
from ontobeam.models.loading import loading
from ontobeam.models.profile import Checkpoint
from ontobeam.models.training.loop import (
    Recipe,
    finish,
    fit,
    keep_layers,
    precision,
    turn_off_dropout,
)
from ontobeam.models.training.synonyms import Pair, Synonyms, mention_pairs, synonym_pairs

_TEMPERATURE = 0.05
_TEACHER_WEIGHT = 4
_WHITENING, _SAMPLE = 0.2, 2000  # At 0.5, all directions would have one variance.
_TOKENS_IN_PAIR = 16
_RUN = 8  # Pairs of neighbouring concepts that stay together in a batch.
_NEIGHBOURS = 64


def train_encoder(
    vocabularies: Sequence[Synonyms],
    recipe: Recipe,
    output: Path,
    pairs: int,
    pooling: str | None = None,
    teacher: Encoder | None = None,
) -> None:
    """Each epoch takes every mention, and `pairs` pairs of synonyms for each vocabulary's weight.

    With a `teacher`, each name is also drawn to the vector that the teacher gives it.
    """
    torch.manual_seed(recipe.seed)
    encoder = Encoder(Checkpoint(recipe.base, pooling=pooling), output, recipe.device)
    bert = encoder.model[0].auto_model
    keep_layers(bert, recipe.layers)
    turn_off_dropout(bert)
    if teacher and teacher.dimension != encoder.dimension:
        raise ModelError(f"the teacher's vectors must have {encoder.dimension} dimensions")

    size = max(2, recipe.batch_tokens // _TOKENS_IN_PAIR)
    group_tokens = max(384, recipe.batch_tokens // 4)  # Small groups need little padding.
    taught: dict[str, np.ndarray] = {}

    def targets(names: Sequence[str]) -> torch.Tensor:
        """The teacher's vectors, or without one the model's own."""
        if not teacher:
            with torch.no_grad(), precision(recipe):
                return encoder.vectors(names, group_tokens).float()
        new = sorted(set(names).difference(taught))
        taught.update(zip(new, teacher.encode(new).astype(np.float16), strict=True))
        return torch.from_numpy(np.stack([taught[name] for name in names])).float()

    def make_batches(rng: random.Random) -> list[Any]:
        batches: list[list[Pair]] = []
        for synonyms in vocabularies:
            count = round(pairs * synonyms.weight)
            if drawn := mention_pairs(synonyms, rng) + synonym_pairs(synonyms, count, rng):
                if teacher:  # It is quicker with all the names at once.
                    targets([pair.name for pair in drawn])
                batches += _hard_batches(drawn, targets([pair.query for pair in drawn]), size, rng)
        if not batches:
            raise ModelError("nothing to train on: no concept has two names, or a new mention")
        rng.shuffle(batches)
        return batches

    def loss_of(batch: list[Any]) -> torch.Tensor:
        queries, names, concept_ids = zip(*batch, strict=True)
        texts = queries + names
        vectors = encoder.vectors(texts, group_tokens).float()
        # Every other concept's name is a negative, unless it is also a name in this pair.
        same_text, same_concept = (np.equal.outer(*[np.array(x)] * 2) for x in (texts, concept_ids))
        partners = np.roll(np.arange(len(texts)), len(batch))
        related = np.tile(same_concept, (2, 2)) | same_text | same_text[partners]
        related[np.arange(len(texts)), partners] = False
        mask, right = (torch.from_numpy(each).to(vectors.device) for each in (related, partners))
        with torch.autocast(recipe.device, enabled=False):  # Rivals' cosines lie close together.
            logits = (vectors @ vectors.T / _TEMPERATURE).masked_fill(mask, -torch.inf)
        loss = torch.nn.functional.cross_entropy(logits, right)
        if teacher:
            loss -= _TEACHER_WEIGHT * ((vectors * targets(texts).to(vectors)).sum(1).mean() - 1)
        return loss

    examples = vocabularies, pairs, pooling, teacher and teacher.fingerprint
    embeddings = bert.get_input_embeddings()
    embeddings.sparse = True  # Else each group of names makes a gradient for every word piece.
    # A word piece is in few batches, so it must learn faster than the layers.
    quick = [embeddings.weight] if recipe.train_embeddings else []
    fit(encoder.model, recipe, examples, make_batches, loss_of, output, quick)
    if teacher:
        spread_out(encoder, vocabularies)
    with loading(recipe.base):
        encoder.model.save(str(output), create_model_card=False)
    finish(output, recipe)


def spread_out(encoder: Encoder, vocabularies: Sequence[Synonyms]) -> None:
    """Adds a layer that partly whitens the vectors, which a small model crowds into few directions.

    It brings the cosines down to the teacher's, and more right concepts among the nearest.
    """
    rng, names = random.Random(0), list[str]()
    for synonyms in vocabularies:
        drawn = synonym_pairs(synonyms, round(_SAMPLE * synonyms.weight), rng)
        names += (pair.query for pair in drawn)
    if len(names) < encoder.dimension:  # Too few to show the directions.
        return
    with torch.no_grad():
        vectors = encoder.vectors(names, 4096)
    variances, axes = torch.linalg.eigh(vectors.T @ vectors / len(vectors))
    weight = (axes * (variances + 1e-4) ** -_WHITENING) @ axes.T
    layer = Dense(*weight.shape, bias=False, activation_function=torch.nn.Identity())
    layer.linear.weight.data = weight.contiguous()
    encoder.model.append(layer)


def _hard_batches(
    pairs: list[Pair], vectors: torch.Tensor, size: int, rng: random.Random
) -> Iterator[list[Pair]]:
    """Batches in which concepts that the encoder confuses meet, as hepatitis B and C should.

    They are each other's hard negatives, and cost no extra gradient. `vectors` are the queries'.
    """
    nearest = [
        places
        for some in vectors.split(1024)
        for places in (some @ vectors.T).topk(min(_NEIGHBOURS, len(pairs))).indices.tolist()
    ]
    taken: set[int] = set()
    runs = []
    for first in rng.sample(range(len(pairs)), len(pairs)):
        if first not in taken:
            run = {pairs[first].concept_id: first}
            for place in nearest[first]:
                if place not in taken and len(run) < _RUN:
                    run.setdefault(pairs[place].concept_id, place)
            taken.update(run.values())
            runs.append(run.values())
    rng.shuffle(runs)
    mixed = [pairs[place] for run in runs for place in run]
    for start in range(0, len(mixed), size):
        yield mixed[start : start + size]
