"""Turns sentences into a tagger's input: word pieces, in windows that the model can take."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from ontobeam.models.batching import Encoded, padded
from ontobeam.models.words import Word

if TYPE_CHECKING:
    import torch

SHAPE_COUNT = 8
GLUED = 4  # Added to the shape of a word with no space before it.
# A word's first pieces say what it is; a sequence or a run of Chinese must not fill a window.
_MAX_WORD_PIECES = 16
_KNOWN_WORDS = 50_000

Pieces = dict[str, list[int]]  # By word.


class Window(NamedTuple):
    first: int  # The place in the sentence of the window's first word.
    pieces: list[list[int]]  # Each word's.
    shapes: list[int]

    @property
    def length(self) -> int:
        return sum(map(len, self.pieces)) + 2


def word_shapes(words: Sequence[Word]) -> list[int]:
    """What an uncased tokenizer throws away: letter case, and whether a space came before."""
    ends = [-1, *[word[1] for word in words]]
    return [
        _letter_case(text) + GLUED * (start == before)
        for (start, _, text), before in zip(words, ends, strict=False)
    ]


@lru_cache(maxsize=50_000)
def _letter_case(text: str) -> int:
    if text == text.lower():
        return 0
    if text.isupper():
        return 2
    return 1 if text.istitle() else 3


def join_sentences(lengths: Sequence[int], most_words: int) -> Iterator[slice]:
    """Runs of sentences to tag together, given the number of words in each."""
    first = words = 0
    for place, length in enumerate(lengths):
        if words and words + length > most_words:
            yield slice(first, place)
            first, words = place, 0
        words += length
    if words:
        yield slice(first, len(lengths))


def cut_windows(
    sentences: Sequence[Sequence[Word]],
    tokenizer: Any,
    max_length: int,
    known: Pieces | None = None,
) -> list[list[Window]]:
    """Each sentence's windows: one, or several that overlap by half if it is too long."""
    texts = {word[2] for sentence in sentences for word in sentence}
    pieces = word_pieces(texts, tokenizer, min(_MAX_WORD_PIECES, max_length - 2), known)
    return [list(_windows(sentence, pieces, max_length - 2)) for sentence in sentences]


def word_pieces(
    words: set[str], tokenizer: Any, limit: int = _MAX_WORD_PIECES, known: Pieces | None = None
) -> Pieces:
    """Most words are repeats, so a caller may lend `known`, to keep them from call to call."""
    known = {} if known is None else known
    if len(known) > _KNOWN_WORDS:
        known.clear()
    if new := list(words.difference(known)):
        # The space marks a word's start for byte-pair tokenizers; WordPiece ignores it.
        encoded = tokenizer([f" {text}" for text in new], add_special_tokens=False)["input_ids"]
        for text, ids in zip(new, encoded, strict=True):
            known[text] = ids[:limit] or [tokenizer.unk_token_id]
    return known


def _windows(words: Sequence[Word], pieces: Pieces, room: int) -> Iterator[Window]:
    ids = [pieces[word[2]] for word in words]
    shapes = word_shapes(words)
    if sum(map(len, ids)) <= room:
        yield Window(0, ids, shapes)
        return
    first = 0
    while True:
        end, used = first, 0
        while end < len(ids) and used + len(ids[end]) <= room:
            used += len(ids[end])
            end += 1
        yield Window(first, ids[first:end], shapes[first:end])
        if end == len(ids):
            return
        first = (first + end + 1) // 2


def encode_windows(windows: Sequence[Window], tokenizer: Any, config: Any) -> Encoded:
    """The model's input. With `word_shapes` in its config, token types carry the shapes."""
    first, last = tokenizer.cls_token_id, tokenizer.sep_token_id
    encoded = {"input_ids": [[first, *chain(*each.pieces), last] for each in windows]}
    if getattr(config, "word_shapes", False):
        encoded["token_type_ids"] = [
            [0, *[s for s, ids in zip(w.shapes, w.pieces, strict=True) for _ in ids], 0]
            for w in windows
        ]
    return encoded


def word_logits(model: Any, tokenizer: Any, windows: Sequence[Window]) -> torch.Tensor:
    """A PyTorch model's logits for every word of the windows, in order, a row a word.

    With `average_pieces` in its config, all of a word's pieces vote, not just its first.
    """
    import torch

    arrays = padded(encode_windows(windows, tokenizer, model.config), tokenizer.pad_token_id)
    inputs = {key: torch.from_numpy(array).to(model.device) for key, array in arrays.items()}
    rows = zip(model(**inputs).logits.float(), windows, strict=True)
    pieces = torch.cat([own[1 : window.length - 1] for own, window in rows])
    counts = torch.tensor([len(ids) for w in windows for ids in w.pieces], device=model.device)
    if not getattr(model.config, "average_pieces", False):
        return pieces[counts.cumsum(0) - counts]
    sums = pieces.new_zeros(len(counts), pieces.shape[1])
    return sums.index_add(0, torch.repeat_interleave(counts), pieces) / counts[:, None]
