"""The cross-encoder, which reads a candidate's name beside a mention and the words around it."""

from __future__ import annotations

import math
import threading
from collections.abc import Container, Sequence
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
# The words around a mention, the mention and the candidate, and then the pieces that those share.
SEGMENT_COUNT = 5

_AROUND, _MENTION, _CANDIDATE = range(3)
_SHARED = 2 * SHAPE_COUNT  # Added to a token type.
_REACH = 100  # Characters on either side, which is more than the pieces below take.
# For each field of a Question, its segment and the pieces of it that are read.
_FIELDS = (
    (_AROUND, slice(-10, None)),
    (_MENTION, slice(14)),
    (_AROUND, slice(8)),
    (_CANDIDATE, slice(3)),
    (_CANDIDATE, slice(14)),
    (_CANDIDATE, slice(12)),
)


class Question(NamedTuple):
    """Does `query`, between these words, mention the concept of this type that has this name?"""

    before: str
    query: str
    after: str
    entity_type: str
    name: str
    more: str = ""  # The concept's preferred name and its parent's.

    @classmethod
    def at(cls, text: str, start: int, end: int, query: str, *concept: str) -> Question:
        before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
        return cls(before, query, after, *concept)


class Answer(NamedTuple):
    """Log odds."""

    mention: float  # That the query is a mention of its type, and
    concept: float  # that it then means this concept.


class Reranker:
    """A model's config says what kind it is.

    With `reads_context` it is asked Questions, and otherwise sees two bare names. With `corrects`,
    its answers are to be added to the log odds that the other evidence gives.
    """

    def __init__(self, checkpoint: Checkpoint, cache: Path, device: str = "cpu") -> None:
        self._network = network = load_network(checkpoint, "reranker", cache, device)
        with loading(checkpoint.model):
            if network.width > 2:
                raise ValueError("a re-ranker has one label or two")
        self.reads_context: bool = getattr(network.config, "reads_context", False)
        self.corrects: bool = getattr(network.config, "corrects", False)
        self._max_length = window_length(
            network, network.tokenizer, checkpoint.max_length or MAX_LENGTH
        )
        self._tokenizing = threading.Lock()  # A fast tokenizer keeps each call's settings.
        self._pieces: Pieces = {}

    def relevance(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each folded query and name, the probability that they mean the same.

        A model that corrects other evidence starts from even odds here.
        """
        answers = self.answers([Question("", query, "", "", name) for query, name in pairs])
        return [0.5 + math.tanh(each.concept / 2) / 2 for each in answers]

    def answers(self, questions: Sequence[Question]) -> list[Answer]:
        if not questions:
            return []
        tokenizer = self._network.tokenizer
        with self._tokenizing:
            if self.reads_context:
                encoded = encode_questions(tokenizer, questions, self._pieces, self.corrects)
            else:
                pairs = [(each.query, each.name) for each in questions]
                encoded = encode_pairs(tokenizer, pairs, self._max_length)
        logits = np.stack(self._network.run(encoded))
        if self.corrects:
            return list(map(Answer._make, logits.tolist()))
        return [Answer(own * self.reads_context, own) for own in _log_odds(logits).tolist()]


def encode_questions(
    tokenizer: Any, questions: Sequence[Question], known: Pieces | None = None, whole: bool = True
) -> Encoded:
    """A piece's token type gives its segment and, as for the tagger, its word's shape.

    Only a model that takes the `whole` question reads `more`, and is told which pieces are shared.
    """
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

    def marked(part: tuple[int, str], others: Container[int]) -> list[int]:
        pairs = zip(ids[part], types[part], strict=True)
        return [kind + _SHARED * (whole and piece in others) for piece, kind in pairs]

    first, sep = tokenizer.cls_token_id, tokenizer.sep_token_id
    encoded: dict[str, list[list[int]]] = {"input_ids": [], "token_type_ids": []}
    for question in questions:
        before, query, after, kind, *names = list(enumerate(question))[: 5 + whole]
        named = [piece for part in names for piece in ids[part]]
        encoded["input_ids"].append(
            [first, *ids[before], *ids[query], *ids[after], sep, *ids[kind], *named]
        )
        encoded["token_type_ids"].append(
            [
                *(_MENTION * SHAPE_COUNT, *types[before], *marked(query, named), *types[after]),
                *(_CANDIDATE * SHAPE_COUNT, *types[kind]),
                *chain(*(marked(part, ids[query]) for part in names)),
            ]
        )
    return encoded


def _words_read(field: int, text: str) -> list[Word]:
    """No more words than pieces are read, and one before them, which gives the first its shape."""
    kept = _FIELDS[field][1]
    words = split_words(text)
    return words[: kept.stop] if kept.stop else words[kept.start - 1 :]


def encode_pairs(tokenizer: Any, pairs: Sequence[Sequence[str]], max_length: int) -> Any:
    queries, names = map(list, zip(*pairs, strict=True))
    return tokenizer(queries, names, truncation=True, max_length=max_length)


def pair_logits(model: Any, tokenizer: Any, encoded: Any, max_tokens: int) -> torch.Tensor:
    """A row a pair and a column a label, with their gradients."""
    return run_in_batches(
        encoded,
        tokenizer.pad_token_id,
        model.device,
        lambda inputs: model(**inputs).logits.float(),
        max_tokens,
    )


def _log_odds(logits: np.ndarray) -> np.ndarray:
    return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
