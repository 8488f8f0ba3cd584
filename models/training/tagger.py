"""Trains one tagger with a BIO head for each type."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch.nn.functional import cross_entropy

from ontobeam.models.batching import token_batches
from ontobeam.models.bio import BEGIN, Span, encode_tags
from ontobeam.models.checkpoints import fingerprint
from ontobeam.models.loading import load_tokenizer, loading
from ontobeam.models.tagger import GAP, Tagger
from ontobeam.models.training.loop import (
    Draws,
    Recipe,
    finish,
    fit,
    keep_layers,
    turn_off_dropout,
    widen_token_types,
)
from ontobeam.models.training.substitution import Tags, substitute, usable_names
from ontobeam.models.training.teaching import teacher_loss
from ontobeam.models.windows import Window, cut_windows, join_sentences, word_logits
from ontobeam.models.words import Word, split_sentences

UNSURE = "-unsure"  # Ends the type of a span whose words teach that type's head nothing.

Sentence = tuple[list[Word], Tags]

_ABSTRACT_SENTENCES = 50
_EMPTY_SHARE = 0.2
_COMMON = 30  # An epoch takes about this many of a full text's sentences for one name.
_PASSAGE_WORDS = 96
_SUBSTITUTED = 0.2
_MASKED = 0.04
_MAX_LENGTH = 192
_UNLABELLED = -100
# Titles come in capitals and in title case, where letter case must not decide.
_RECASINGS = ((str.upper, 0.02), (lambda text: text[:1].upper() + text[1:], 0.05))


class LabelledText(NamedTuple):
    text: str
    title_length: int
    spans: tuple[Span, ...]
    types: tuple[str, ...]  # Those that its corpus labels: the other heads learn nothing from it.


def train_tagger(
    texts: Sequence[LabelledText],
    recipe: Recipe,
    output: Path,
    names: Mapping[str, Sequence[str]] | None = None,
    silver: Sequence[LabelledText] = (),
    *,
    teachers: Sequence[Tagger] = (),
    once: Sequence[LabelledText] = (),
    in_use: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """`names` are a vocabulary's for some of the types, and stand in for some of the mentions.

    So do those `in_use`, which are spelt as texts spell them, and repeated if they are common.
    The `silver` texts are shared out among the epochs but the last, and those of `once` among all.
    The `teachers` label every word too, even in a text that has no labels of its own.
    """
    types = list(dict.fromkeys(kind for text in [*texts, *once] for kind in text.types))
    torch.manual_seed(recipe.seed)
    model, tokenizer = _load_base(recipe.base, types)
    keep_layers(model, recipe.layers)
    model.to(recipe.device)
    if teachers:
        turn_off_dropout(model)
    max_length = min(_MAX_LENGTH, model.config.max_position_embeddings - 2)
    usable = {
        place: own
        for place, kind in enumerate(types)
        if (own := (in_use or {}).get(kind) or usable_names((names or {}).get(kind, ())))
    }
    written = {place for place, kind in enumerate(types) if (in_use or {}).get(kind)}
    by_text = [list(_tagged_sentences([text], types)) for text in texts]
    counts = Counter(name for own in by_text for each in own for name in _mentions(*each))
    silver_epochs = max(1, recipe.epochs - 1)

    def make_batches(rng: Draws) -> list[Any]:
        extra = once[rng.epoch :: recipe.epochs]
        drawn = [
            [
                substitute(*sentence, usable, rng, written)
                if rng.random() < _SUBSTITUTED
                else sentence
                for sentence in (
                    own if len(own) <= _ABSTRACT_SENTENCES else _sample(own, counts, rng)
                )
            ]
            for own in [*by_text, *(list(_tagged_sentences([text], types)) for text in extra)]
        ]
        if rng.epoch < silver_epochs:
            shared = silver[rng.epoch :: silver_epochs]
            drawn += (_sample(_tagged_sentences([text], types), Counter(), rng) for text in shared)
        joined = [each for own in drawn for each in _passages(own, rng)]
        recased = cut_windows([words for words, _, _ in joined], tokenizer, max_length)
        examples = [
            # A teacher reads the words as they were written, with none hidden.
            (_mask(window, tokenizer, rng), tags[own], "\n".join(written[own] if teachers else ()))
            for windows, (_, tags, written) in zip(recased, joined, strict=True)
            for window in windows
            for own in [slice(window.first, window.first + len(window.pieces))]
        ]
        rng.shuffle(examples)
        places = token_batches([window.length for window, *_ in examples], recipe.batch_tokens)
        rng.shuffle(places)
        return [[examples[place] for place in batch] for batch in places]

    def loss_of(batch: list[Any]) -> torch.Tensor:
        windows = [Window(*window) for window, *_ in batch]
        logits = word_logits(model, tokenizer, windows).view(-1, len(types), 3)
        gold = torch.tensor([row for _, rows, _ in batch for row in rows], device=model.device)
        loss = cross_entropy(
            logits.view(-1, 3), gold.view(-1), ignore_index=_UNLABELLED, reduction="sum"
        )
        if not teachers:
            return loss / (gold != _UNLABELLED).sum().clamp(min=1)
        written = [(each[2].split("\n"), w.shapes) for each, w in zip(batch, windows, strict=True)]
        return (loss + teacher_loss(logits, types, teachers, written)) / gold.numel()

    taught_by = [fingerprint(each.checkpoint) for each in teachers]
    fit(model, recipe, (texts, usable, silver, once, taught_by), make_batches, loss_of, output)
    model.save_pretrained(output)
    tokenizer.model_max_length = max_length
    tokenizer.save_pretrained(output)
    finish(output, recipe)


def _mentions(words: list[Word], tags: Tags) -> Iterator[str]:
    """The first word of each."""
    return (word.text.lower() for word, row in zip(words, tags, strict=True) if BEGIN in row)


def _sample(
    sentences: Iterable[Sentence], counts: Counter[str], rng: random.Random
) -> list[Sentence]:
    """Most of a full text mentions nothing, or the same few names, so an epoch takes only some."""

    def share(sentence: Sentence) -> float:
        rarest = min((counts[name] for name in _mentions(*sentence)), default=math.inf)
        return max(_EMPTY_SHARE, _COMMON / max(rarest, 1))

    return [sentence for sentence in sentences if rng.random() < share(sentence)]


def _passages(
    sentences: Sequence[Sentence], rng: random.Random
) -> Iterator[tuple[list[Word], Tags, list[str]]]:
    """Runs of a text's sentences, of other lengths in each epoch. Some texts are one sentence.

    Each has its words, perhaps in another letter case, their tags, and the words as they were.
    """
    most_words = rng.choice((1, _PASSAGE_WORDS * 2 // 3, _PASSAGE_WORDS, _PASSAGE_WORDS))
    for run in join_sentences([len(words) for words, _ in sentences], most_words):
        yield (
            [word for words, _ in sentences[run] for word in _recase(words, rng)],
            [row for _, tags in sentences[run] for row in tags],
            [word.text for words, _ in sentences[run] for word in words],
        )


def _mask(window: Window, tokenizer: Any, rng: random.Random) -> Window:
    """A hidden word is tagged from its context, as one that the tagger has never seen must be."""
    hidden = tokenizer.mask_token_id or tokenizer.unk_token_id
    pieces = [[hidden] * len(ids) if rng.random() < _MASKED else ids for ids in window.pieces]
    return window._replace(pieces=pieces)


def _tagged_sentences(texts: Sequence[LabelledText], types: list[str]) -> Iterator[Sentence]:
    """Each sentence, with a row of tags for each word and a column for each type."""
    for text in texts:
        waiting, spans = sorted(text.spans, reverse=True), list[Span]()
        for words in split_sentences(text.text, text.title_length):
            spans = [span for span in spans if span.end > words[0].start]
            while waiting and waiting[-1].start < words[-1].end:
                spans.append(waiting.pop())
            columns = {
                entity_type: encode_tags(words, [s for s in spans if s.entity_type == entity_type])
                if entity_type in text.types
                else [_UNLABELLED] * len(words)
                for entity_type in types
            }
            for span in (span for span in spans if span.entity_type.endswith(UNSURE)):
                column = columns.get(span.entity_type.removesuffix(UNSURE), [])
                for place, word in enumerate(words[: len(column)]):
                    if word.start < span.end and span.start < word.end:
                        column[place] = _UNLABELLED
            for gap in (each for each in text.types if each.endswith(GAP) and each in columns):
                # Its head is asked only about the words in a span.
                pairs = zip(columns[gap], columns[gap.removesuffix(GAP)], strict=True)
                columns[gap] = [tag if spanned > 0 else _UNLABELLED for tag, spanned in pairs]
            yield words, list(zip(*columns.values(), strict=True))


def _recase(words: list[Word], rng: random.Random) -> list[Word]:
    for recase, rate in _RECASINGS:
        if rng.random() < rate:
            return [word._replace(text=recase(word.text)) for word in words]
    return words


def _load_base(base: str, types: list[str]) -> tuple[Any, Any]:
    labels = [f"{tag}-{entity_type}" for entity_type in types for tag in "OBI"]
    with loading(base):
        config = transformers.AutoConfig.from_pretrained(base)
        known = dict(config.label2id)
        config.id2label = dict(enumerate(labels))
        config.label2id = {label: place for place, label in enumerate(labels)}
        config.average_pieces = True
        config.passage_words = _PASSAGE_WORDS
        config.attention_probs_dropout_prob = 0.0  # It would rule out the fused attention kernel.
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            base, config=config, dtype=torch.float32, ignore_mismatched_sizes=True
        )
        if kept := [label for label in labels if label in known]:
            # A tagger that is trained further keeps the heads that it has.
            old = transformers.AutoModelForTokenClassification.from_pretrained(base).classifier
            for new, trained in zip(model.classifier.parameters(), old.parameters(), strict=True):
                for label in kept:
                    new.data[config.label2id[label]] = trained.data[known[label]]
        tokenizer = load_tokenizer(base)
    if hasattr(model.base_model.embeddings, "token_type_embeddings"):
        widen_token_types(model)  # A tagger has no second segment, so they are free for shapes.
    return model, tokenizer
