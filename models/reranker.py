"""The cross-encoder, which reads a candidate's name beside a mention and the words around it."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ontobeam.models.batching import Encoded, run_in_batches
from ontobeam.models.loading import loading, window_length
from ontobeam.models.networks import load_network
from ontobeam.models.profile import Checkpoint
from ontobeam.models.windows import SHAPE_COUNT, Pieces, word_pieces, word_shapes
from ontobeam.models.words import Word, split_words

if TYPE_CHECKING:
    import torch

MAX_LENGTH = 64
SEGMENT_COUNT = 3  # The words around a mention, the mention, and the candidate.

_AROUND, _MENTION, _CANDIDATE = range(SEGMENT_COUNT)
_REACH = 100  # Characters on either side, which is more than the pieces below take.
# For each field of a Question, its segment and the pieces of it that are read.
_FIELDS = (
    (_AROUND, slice(-10, None)),
    (_MENTION, slice(14)),
    (_AROUND, slice(8)),
    (_CANDIDATE, slice(3)),
    (_CANDIDATE, slice(14)),
)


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
        self._pieces: Pieces = {}

    def relevance(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each folded query and name, the probability that they mean the same."""
        return self.answers([Question("", query, "", "", name) for query, name in pairs])

    def answers(self, questions: Sequence[Question]) -> list[float]:
        """The probability of a yes to each."""
        if not questions:
            return []
        with self._tokenizing:
            if self.reads_context:
                encoded = encode_questions(self._network.tokenizer, questions, self._pieces)
            else:
                pairs = [(each.query, each.name) for each in questions]
                encoded = encode_pairs(self._network.tokenizer, pairs, self._max_length)
        logits = _log_odds(np.stack(self._network.run(encoded)))
        return np.exp(-np.logaddexp(0, -logits)).tolist()


def encode_questions(
    tokenizer: Any, questions: Sequence[Question], known: Pieces | None = None
) -> Encoded:
    """A piece's token type gives its segment and, as for the tagger, its word's shape."""
    texts = {part for question in questions for part in enumerate(question)}
    words = {part: _words_read(*part) for part in texts}
    pieces = word_pieces({w[2] for own in words.values() for w in own}, tokenizer, known=known)
    ids, types = {}, {}
    for part, own in words.items():
        segment, kept = _FIELDS[part[0]]
        by_word = [pieces[word[2]] for word in own]
        shaped = zip(word_shapes(own), by_word, strict=True)
        ids[part] = [*chain(*by_word)][kept]
        types[part] = [segment * SHAPE_COUNT + shape for shape, each in shaped for _ in each][kept]

    def rows(values: Mapping[tuple[int, str], list[int]], cls: int, sep: int) -> list[list[int]]:
        fields = (map(values.__getitem__, enumerate(question)) for question in questions)
        return [
            [cls, *before, *query, *after, sep, *kind, *name]
            for before, query, after, kind, name in fields
        ]

    return {
        "input_ids": rows(ids, tokenizer.cls_token_id, tokenizer.sep_token_id),
        "token_type_ids": rows(types, _MENTION * SHAPE_COUNT, _CANDIDATE * SHAPE_COUNT),
    }


def _words_read(field: int, text: str) -> list[Word]:
    """No more words than pieces are read, and one before them, which gives the first its shape."""
    kept = _FIELDS[field][1]
    words = split_words(text)
    return words[: kept.stop] if kept.stop else words[kept.start - 1 :]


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
