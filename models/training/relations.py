"""Trains the relation model, on corpora that each label only some kinds of relation."""

import random
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from safetensors.torch import load_file, save_file
from torch.nn import functional

from ontobeam.models.checkpoints import HEAD
from ontobeam.models.errors import ModelError
from ontobeam.models.loading import load_tokenizer, loading
from ontobeam.models.pairs import HEADS, REACHES, SHAPES, WIDTH, Pairs, find_pairs, score_pairs
from ontobeam.models.passages import SEGMENT_COUNT, Mark, Passage, cut_passages
from ontobeam.models.predicates import CLASSES, TYPES, Label
from ontobeam.models.training.loop import Draws, Recipe, finish, fit, keep_layers, widen_token_types
from ontobeam.models.windows import SHAPE_COUNT, Pieces

# The pipeline misses some mentions, and leaves some concepts unlinked.
_MISSED, _UNLINKED = 0.06, 0.04
_MASKED = 0.12  # Of concepts, so that the words around them count for more than their names.
_UNTITLED = 0.1  # Of texts, since a user's may come without one.


class RelatedText(NamedTuple):
    text: str
    title_length: int
    marks: Sequence[Mark]
    labels: Mapping[tuple[str, ...], Label]  # By the two concepts, sorted.


class Corpus(NamedTuple):
    texts: Sequence[RelatedText]
    epochs: Sequence[int]  # Its texts are dealt out among these, or if there are none, are in all.


def train_relations(corpora: Sequence[Corpus], recipe: Recipe, output: Path) -> None:
    """The model marks relations as freely as the first corpus does."""
    torch.manual_seed(recipe.seed)
    with loading(recipe.base):
        network = transformers.AutoModelForTokenClassification.from_pretrained(
            recipe.base, num_labels=WIDTH, dtype=torch.float32, ignore_mismatched_sizes=True
        )
        tokenizer = load_tokenizer(recipe.base)
    if network.config.model_type != "bert":
        raise ModelError(f"the relation model's base must be a BERT, and {recipe.base} is not")
    keep_layers(network, recipe.layers)
    if network.config.type_vocab_size != SEGMENT_COUNT * SHAPE_COUNT:
        widen_token_types(network, SEGMENT_COUNT)
    network.bert.embeddings.position_embeddings.requires_grad_(False)
    head = _head(Path(recipe.base), network)
    # How much more freely than the first each corpus marks each class, for each two types.
    leanings = torch.nn.Embedding(len(corpora) * len(TYPES) ** 2, len(CLASSES))
    torch.nn.init.zeros_(leanings.weight)
    model = torch.nn.ModuleList([network, head, leanings]).to(recipe.device)
    taught = [_taught(corpus.texts) for corpus in corpora]
    floats = partial(torch.tensor, dtype=torch.float32, device=recipe.device)
    known: Pieces = {}

    def make_batches(draws: Draws) -> list[Any]:
        due = list(_due(corpora, draws.epoch, recipe.seed))
        draws.shuffle(due)
        batches: list[Any] = []
        size = recipe.batch_tokens
        for corpus, place in due:
            if size >= recipe.batch_tokens:
                batches.append([])
                size = 0
            batches[-1].append((corpus, place, draws.getrandbits(32)))
            sentences = {mark[4:6] for mark in corpora[corpus].texts[place].marks}
            size += sum(end - start for start, end in sentences) // 5
        return batches

    def loss_of(batch: list[Any]) -> torch.Tensor:
        read = [
            (corpus, text, passage, pairs)
            for corpus, place, seed in batch
            for text in [corpora[corpus].texts[place]]
            for passage in _varied(text, random.Random(seed), tokenizer, known)
            if (pairs := find_pairs(passage))
        ]
        loss = 0 * head["bias"].sum()
        outputs = _read(network, [each[2] for each in read]) if read else []
        for (corpus, text, passage, pairs), pieces in zip(read, outputs, strict=True):
            scores = score_pairs(head, pieces, passage, pairs, torch, floats)
            allowed, acts = _targets(text, passage, pairs, taught[corpus])
            logits = scores.classes.float()
            if corpus and pairs.sentences[-1]:  # Of a lone sentence, corpora say much the same.
                low, high = np.sort([pairs.types[marks] for marks in pairs.nearest], 0)
                logits = logits + leanings.weight[(corpus * len(TYPES) + low) * len(TYPES) + high]
            logits = functional.pad(logits, (0, 1)).log_softmax(1)
            loss = loss - (logits + floats(-1e4 * ~allowed)).logsumexp(1).sum()
            wrong_way = functional.softplus(-floats(acts) * scores.forward)
            loss = loss + (wrong_way * floats(acts != 0)).sum() / 2
        return 10 * loss / recipe.batch_tokens

    new = [*head.parameters(), *leanings.parameters(), *network.classifier.parameters()]
    new.append(network.bert.embeddings.token_type_embeddings.weight)
    fit(model, recipe, corpora, make_batches, loss_of, output, new)
    network.save_pretrained(output)
    tokenizer.save_pretrained(output)
    save_file({name: each.detach().half().cpu() for name, each in head.items()}, output / HEAD)
    finish(output, recipe)


def _head(base: Path, network: Any) -> Any:
    """The base's own, if that is a relation model."""
    if (base / HEAD).exists():
        return torch.nn.ParameterDict({k: v.float() for k, v in load_file(base / HEAD).items()})
    torch.nn.init.normal_(network.classifier.weight, std=network.config.hidden_size**-0.5)
    weights = {name: torch.randn(shape) * (2 * shape[0]) ** -0.5 for name, shape in SHAPES.items()}
    for name in ("meeting_classes", "pair_classes"):
        weights[name] /= 10
    weights["bias"] = torch.tensor([-2.5] * 3 + [-5.0] * (len(CLASSES) - 3))
    # At first, two heads look between the mentions, and one around each.
    distances = torch.tensor([REACHES[0] * 2, *REACHES]).float()
    near = -1.5 * distances.abs().clamp(min=2).log()
    for name, side, own in (("first", 1, 2), ("second", -1, 3)):
        reach = torch.zeros(HEADS, len(distances))
        reach[:2], reach[own] = -3.0 * (side * distances <= 0), near
        weights[f"{name}_reach"] = torch.cat([reach, reach - 2], 1)
    return torch.nn.ParameterDict(weights)


def _due(corpora: Sequence[Corpus], epoch: int, seed: int) -> Iterator[tuple[int, int]]:
    for number, (texts, epochs) in enumerate(corpora):
        dealt = random.Random(f"{seed} {number}")
        for place in range(len(texts)):
            if not epochs or dealt.choice(epochs) == epoch:
                yield number, place


def _varied(
    text: RelatedText, rng: random.Random, tokenizer: Any, known: Pieces
) -> Iterator[Passage]:
    concepts = dict.fromkeys(mark.concept for mark in text.marks)
    marks = list(text.marks)
    if len(concepts) > 3:
        unlinked = {concept for concept in concepts if rng.random() < _UNLINKED}
        marks = [
            mark._replace(concept=None) if mark.concept in unlinked else mark
            for mark in marks
            if rng.random() > _MISSED
        ]
    masked = {concept for concept in concepts if rng.random() < _MASKED}
    title_length = text.title_length if rng.random() > _UNTITLED else 0
    for passage in cut_passages(text.text, title_length, marks, tokenizer, known):
        for mark, (start, end) in zip(passage.marks, passage.spans, strict=True):
            if mark.concept in masked:
                passage.ids[start:end] = [tokenizer.mask_token_id] * (end - start)
        yield passage


def _read(network: Any, passages: Sequence[Passage]) -> Sequence[torch.Tensor]:
    """The network's own forward pass, but with the windows end to end: none is padded."""
    lengths = [length for passage in passages for length in passage.windows]
    tensor = partial(torch.tensor, device=network.device)
    tables = network.bert.embeddings
    states = tables.LayerNorm(
        tables.word_embeddings(tensor([i for each in passages for i in each.ids]))
        + tables.token_type_embeddings(tensor([t for each in passages for t in each.token_types]))
        + tables.position_embeddings(tensor([place for n in lengths for place in range(n)]))
    )
    heads = network.config.num_attention_heads
    for layer in network.bert.encoder.layer:
        own, mixed = layer.attention.self, layer.attention.output
        parts = (
            each(states).view(1, len(states), heads, -1).transpose(1, 2).split(lengths, 2)
            for each in (own.query, own.key, own.value)
        )
        windows = map(functional.scaled_dot_product_attention, *parts)
        attended = torch.cat([each[0].transpose(0, 1) for each in windows]).flatten(1)
        states = mixed.LayerNorm(mixed.dense(attended) + states)
        states = layer.output.LayerNorm(layer.output.dense(layer.intermediate(states)) + states)
    return network.classifier(states).float().split([len(each.ids) for each in passages])


def _taught(texts: Sequence[RelatedText]) -> np.ndarray:
    """By two types, the classes that the corpus ever marks between them."""
    taught = np.zeros((len(TYPES), len(TYPES), len(CLASSES)), bool)
    for text in texts:
        types = {mark.concept: TYPES.index(mark.entity_type) for mark in text.marks}
        for (one, other), label in text.labels.items():
            taught[types[one], types[other], label.classes] = True
    return taught | taught.swapaxes(0, 1)


def _targets(
    text: RelatedText, passage: Passage, pairs: Pairs, taught: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the answers that agree with the corpus, of which the last is "unrelated".

    Also 1 if its first concept is known to act, and -1 if its second is.
    """
    first, second = pairs.nearest
    allowed = np.ones((len(first), len(CLASSES) + 1), bool)
    allowed[:, :-1] = ~taught[pairs.types[first], pairs.types[second]]
    acts = np.zeros(len(first))
    for row, places in enumerate(zip(first, second, strict=True)):
        one, other = (str(passage.marks[place].concept) for place in places)
        if label := text.labels.get(tuple(sorted((one, other)))):
            allowed[row] = np.isin(range(len(CLASSES) + 1), label.classes)
            acts[row] = (label.subject == one) - (label.subject == other)
    return allowed, acts
