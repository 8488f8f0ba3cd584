"""Pre-training as `compact`'s base had it: masked words alone, seen as the tagger sees them."""

import random
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.functional import cross_entropy

from ontobeam.models.batching import padded, token_batches
from ontobeam.models.errors import ModelError
from ontobeam.models.loading import load_tokenizer, loading
from ontobeam.models.training.loop import Recipe, finish, fit, turn_off_dropout, widen_token_types
from ontobeam.models.training.pieces import adopt_pieces, learn_pieces
from ontobeam.models.windows import Window, cut_windows, encode_windows
from ontobeam.models.words import split_words

_MAX_LENGTH = 256
_MASKED = 0.2
_WHOLE_WORDS = 0.6  # The share of windows in which a word's pieces are hidden together.


def pretrain_on_words(texts: Sequence[str], recipe: Recipe, output: Path, pieces: int = 0) -> None:
    """With `pieces`, that many word pieces are first learnt from the texts."""
    torch.manual_seed(recipe.seed)
    with loading(recipe.base):
        model = transformers.BertForMaskedLM.from_pretrained(recipe.base, dtype=torch.float32)
        tokenizer = load_tokenizer(recipe.base)
    if pieces:
        tokenizer = adopt_pieces(model, tokenizer, learn_pieces(texts, pieces))
    widen_token_types(model)
    turn_off_dropout(model.to(recipe.device))
    length = min(_MAX_LENGTH, model.config.max_position_embeddings - 2)
    words = filter(None, map(split_words, texts))
    if not (windows := list(chain(*cut_windows(list(words), tokenizer, length)))):
        raise ModelError("nothing to train on: the documents have no words")

    def make_batches(rng: random.Random) -> list[Any]:
        batches = token_batches([window.length for window in windows], recipe.batch_tokens)
        rng.shuffle(batches)
        return [(batch, rng.getrandbits(32)) for batch in batches]

    def loss_of(batch: list[Any]) -> torch.Tensor:
        own, rng = [windows[place] for place in batch[0]], random.Random(batch[1])
        arrays = padded(encode_windows(own, tokenizer, model.config), tokenizer.pad_token_id)
        inputs = {key: torch.from_numpy(array).to(model.device) for key, array in arrays.items()}
        hidden = torch.zeros_like(inputs["input_ids"], dtype=torch.bool)
        for row, window in enumerate(own):
            hidden[row, 1 : window.length - 1] = torch.tensor(hidden_pieces(window, rng))
        wanted = inputs["input_ids"][hidden]
        # As in BERT: mostly the mask, sometimes another piece, and sometimes the piece itself.
        fate = torch.rand(len(wanted), device=model.device)
        other = torch.where(fate < 0.9, torch.randint_like(wanted, len(tokenizer)), wanted)
        inputs["input_ids"][hidden] = torch.where(fate < 0.8, tokenizer.mask_token_id, other)
        guesses = model.cls.predictions(model.bert(**inputs).last_hidden_state[hidden])
        return cross_entropy(guesses.float(), wanted, reduction="sum") / max(len(wanted), 1)

    fit(model, recipe, (texts, windows[:100]), make_batches, loss_of, output)
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)
    finish(output, recipe)


def hidden_pieces(window: Window, rng: random.Random) -> list[bool]:
    if rng.random() < _WHOLE_WORDS:
        return [lot for ids in window.pieces for lot in [rng.random() < _MASKED] * len(ids)]
    return [rng.random() < _MASKED for ids in window.pieces for _ in ids]
