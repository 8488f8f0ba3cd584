"""Gives a BERT word pieces that are learnt from the text that it is to be pre-trained on."""

import string
from collections.abc import Iterable
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from ontobeam.models.words import plain_form

_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def learn_pieces(texts: Iterable[str], count: int) -> dict[str, int]:
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(
        vocab_size=count,
        special_tokens=_SPECIAL,
        initial_alphabet=list(string.ascii_lowercase + string.digits + string.punctuation),
        limit_alphabet=110,
        show_progress=False,
    )
    tokenizer.train_from_iterator(map(plain_form, texts), trainer)
    # Their numbering differs from run to run, which would spoil a checkpoint.
    pieces = [*_SPECIAL, *sorted(tokenizer.get_vocab().keys() - set(_SPECIAL))]
    return {piece: place for place, piece in enumerate(pieces)}


def adopt_pieces(model: Any, tokenizer: Any, pieces: dict[str, int]) -> Any:
    """The new tokenizer. A new piece starts as the mean of the old pieces for its letters."""
    known, table = tokenizer.get_vocab(), model.get_input_embeddings().weight.detach().clone()
    length = table.norm(dim=1).mean()

    def vector(piece: str) -> torch.Tensor:
        if piece in known:
            return table[known[piece]]
        ids = tokenizer(piece.removeprefix("##"), add_special_tokens=False)["input_ids"]
        mean = table[ids or [tokenizer.unk_token_id]].mean(0)
        return mean * length / mean.norm()

    rows = torch.stack([vector(piece) for piece in pieces])
    model.resize_token_embeddings(len(pieces), mean_resizing=False)
    model.get_input_embeddings().weight.data.copy_(rows)
    return transformers.BertTokenizer(pieces, model_max_length=tokenizer.model_max_length)
