"""What a network's callers need to know of it, in a form that is read without PyTorch."""

from types import SimpleNamespace
from typing import Any

import tokenizers

from ontobeam.models.batching import Encoded

_TOKENIZER_SETTINGS = (
    "cls_token_id",
    "sep_token_id",
    "unk_token_id",
    "model_max_length",
    "model_input_names",
    "truncation_side",
)


def settings_of(source: Any) -> dict[str, Any]:
    """A TorchNetwork's settings, fit for JSON."""
    return {
        "config": source.config.to_dict()
        | {"max_position_embeddings": source.config.max_position_embeddings},
        "tokenizer": {name: getattr(source.tokenizer, name) for name in _TOKENIZER_SETTINGS},
        "width": source.width,
    }


def pieces_of(source: Any) -> str | None:
    """Its tokenizer.json, or None if only transformers can run its tokenizer."""
    backend = getattr(source.tokenizer, "backend_tokenizer", None)
    return backend.to_str() if backend else None


def read_config(settings: dict[str, Any]) -> Any:
    config = SimpleNamespace(**settings["config"])
    config.id2label = {int(i): label for i, label in config.id2label.items()}
    return config


def read_tokenizer(settings: dict[str, Any], pieces: str) -> Any:
    return _Tokenizer(pieces=tokenizers.Tokenizer.from_str(pieces), **settings["tokenizer"])


class _Tokenizer(SimpleNamespace):
    """As much of a transformers tokenizer as inference uses."""

    def __call__(
        self,
        texts: list[str],
        seconds: list[str] | None = None,
        add_special_tokens: bool = True,
        truncation: bool = False,
        max_length: int | None = None,
    ) -> Encoded:
        self.pieces.no_padding()
        if truncation:
            self.pieces.enable_truncation(max_length, direction=self.truncation_side)
        else:
            self.pieces.no_truncation()
        inputs = list(zip(texts, seconds, strict=True)) if seconds else texts
        rows = self.pieces.encode_batch_fast(inputs, add_special_tokens=add_special_tokens)
        encoded = {"input_ids": [row.ids for row in rows]}
        if "token_type_ids" in self.model_input_names:
            encoded["token_type_ids"] = [row.type_ids for row in rows]
        return encoded
