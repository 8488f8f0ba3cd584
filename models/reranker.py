"""The cross-encoder, which reads a query beside a candidate's name."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from ontobeam.models.batching import batch_tokens, run_in_batches
from ontobeam.models.checkpoints import fetch_checkpoint
from ontobeam.models.loading import load_tokenizer, load_trained, loading, window_length
from ontobeam.models.profile import Checkpoint

MAX_LENGTH = 64


class Reranker:
    def __init__(self, checkpoint: Checkpoint, cache: Path, device: str = "cpu") -> None:
        folder = str(fetch_checkpoint(checkpoint, cache))
        with loading(checkpoint.model):
            kind = transformers.AutoModelForSequenceClassification
            self._model = load_trained(kind, folder, device)
            self._tokenizer = load_tokenizer(folder, checkpoint.lower_case)
            if self._model.config.num_labels > 2:
                raise ValueError("a re-ranker has one label or two")
        self._max_length = window_length(
            self._model, self._tokenizer, checkpoint.max_length or MAX_LENGTH
        )
        self._max_tokens = batch_tokens(device)
        self._tokenizing = threading.Lock()  # A fast tokenizer keeps each call's settings.

    def relevance(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each folded query and name, the probability that they mean the same."""
        if not pairs:
            return []
        with self._tokenizing:
            encoded = encode_pairs(self._tokenizer, pairs, self._max_length)
        with torch.inference_mode():
            logits = pair_logits(self._model, self._tokenizer, encoded, self._max_tokens)
        return logits.sigmoid().tolist()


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
    return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
