"""The cross-encoder, which reads a candidate's name beside a mention and the words around it."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ontobeam.models.batching import Encoded, run_in_batches
from ontobeam.models.loading import loading, window_length
from ontobeam.models.networks import load_network
from ontobeam.models.profile import Checkpoint
from ontobeam.models.windows import SHAPE_COUNT, word_pieces, word_shape
from ontobeam.models.words import split_words

if TYPE_CHECKING:
    import torch

MAX_LENGTH = 64
SEGMENT_COUNT = 3  # The words around a mention, the mention, and the candidate.

_AROUND, _MENTION, _CANDIDATE = range(SEGMENT_COUNT)
_REACH = 100  # Characters on either side, which is more than the pieces below take.
_PIECES_BEFORE, _PIECES_AFTER, _NAME_PIECES = 10, 8, 14


class Question(NamedTuple):
    """Does `query`, between these words, mention the concept of this type that has this name?"""

    before: str
    query: str
    after: str
    entity_type: str
    name: str

    @classmethod
    def at(cls, text: str, start: int, end: int, query: str, kind: str, name: str) -> Question:
        before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
        return cls(before, query, after, kind, name)


class Reranker:
    """One with `reads_context` in its config is asked Questions. Any other sees two bare names."""

    def __init__(self, checkpoint: Checkpoint, cache: Path, device: str = "cpu") -> None:
        self._network = network = load_network(checkpoint, "reranker", cache, device)
        with loading(checkpoint.model):
            if network.width > 2:
                raise ValueError("a re-ranker has one label or two")
        self.reads_context: bool = getattr(network.config, "reads_context", False)
        self._max_length = window_length(
            network, network.tokenizer, checkpoint.max_length or MAX_LENGTH
        )
        self._tokenizing = threading.Lock()  # A fast tokenizer keeps each call's settings.

    def relevance(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each folded query and name, the probability that they mean the same."""
        return self.answers([Question("", query, "", "", name) for query, name in pairs])

    def answers(self, questions: Sequence[Question]) -> list[float]:
        """The probability of a yes to each."""
        if not questions:
            return []
        with self._tokenizing:
            if self.reads_context:
                encoded = encode_questions(self._network.tokenizer, questions)
            else:
                pairs = [(each.query, each.name) for each in questions]
                encoded = encode_pairs(self._network.tokenizer, pairs, self._max_length)
        logits = _log_odds(np.stack(self._network.run(encoded)))
        return np.exp(-np.logaddexp(0, -logits)).tolist()


def encode_questions(tokenizer: Any, questions: Sequence[Question]) -> Encoded:
    """A piece's token type gives its segment and, as for the tagger, its word's shape."""
    texts = {text for question in questions for text in question}
    words = {text: split_words(text) for text in texts}
    pieces = word_pieces((word.text for own in words.values() for word in own), tokenizer)
    shaped = {
        text: [
            (piece, shape)
            for word, shape in zip(own, map(word_shape, own, [None, *own]), strict=True)
            for piece in pieces[word.text]
        ]
        for text, own in words.items()
    }
    ids, types = [], []
    for before, query, after, entity_type, name in questions:
        parts = [
            (_MENTION, [(tokenizer.cls_token_id, 0)]),
            (_AROUND, shaped[before][-_PIECES_BEFORE:]),
            (_MENTION, shaped[query][:_NAME_PIECES]),
            (_AROUND, shaped[after][:_PIECES_AFTER]),
            (_CANDIDATE, [(tokenizer.sep_token_id, 0), *shaped[entity_type][:3]]),
            (_CANDIDATE, shaped[name][:_NAME_PIECES]),
        ]
        ids.append([piece for piece, _ in chain(*(own for _, own in parts))])
        types.append([segment * SHAPE_COUNT + shape for segment, own in parts for _, shape in own])
    return {"input_ids": ids, "token_type_ids": types}


def encode_pairs(tokenizer: Any, pairs: Sequence[Sequence[str]], max_length: int) -> Any:
    queries, names = map(list, zip(*pairs, strict=True))
    return tokenizer(queries, names, truncation=True, max_length=max_length)


def pair_logits(model: Any, tokenizer: Any, encoded: Any, max_tokens: int) -> torch.Tensor:
    logits = run_in_batches(
        encoded,
        tokenizer.pad_token_id,
        model.device,
        lambda inputs: model(**inputs).logits,
        max_tokens,
    )
    return _log_odds(logits)


def _log_odds(logits: Any) -> Any:
    return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
