"""The bi-encoder, which gives a name a vector."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

from ontobeam.models.batching import batch_tokens, run_in_batches
from ontobeam.models.checkpoints import fetch_checkpoint, fingerprint
from ontobeam.models.folding import FOLDING_VERSION, fold
from ontobeam.models.loading import load_tokenizer, loading, window_length
from ontobeam.models.profile import Checkpoint

_MAX_LENGTH = 32


def encoder_fingerprint(checkpoint: Checkpoint) -> str:
    return f"{fingerprint(checkpoint)}-{FOLDING_VERSION}"


class Encoder:
    fold = staticmethod(fold)

    def __init__(self, checkpoint: Checkpoint, cache: Path, device: str = "cpu") -> None:
        folder = fetch_checkpoint(checkpoint, cache)
        with loading(checkpoint.model):
            self.model = _load(folder, checkpoint.pooling, device).float().eval()
            self._tokenizer = load_tokenizer(str(folder), checkpoint.lower_case)
        self.fingerprint = encoder_fingerprint(checkpoint)
        self.dimension: int = self.model.get_embedding_dimension()
        self._max_length = window_length(
            self.model[0].auto_model, self._tokenizer, checkpoint.max_length or _MAX_LENGTH
        )
        self._device = device
        self._tokenizing = threading.Lock()  # A fast tokenizer keeps each call's settings.

    def encode(self, names: Sequence[str]) -> np.ndarray:
        """A unit vector for each of the folded names."""
        if not names:
            return np.empty((0, self.dimension), np.float32)
        with torch.inference_mode():
            return self.vectors(names, batch_tokens(self._device)).cpu().numpy()

    def vectors(self, names: Sequence[str], max_tokens: int) -> torch.Tensor:
        with self._tokenizing:
            encoded = self._tokenizer(list(names), truncation=True, max_length=self._max_length)
        vectors = run_in_batches(
            encoded,
            self._tokenizer.pad_token_id,
            self._device,
            lambda inputs: self.model(inputs)["sentence_embedding"],
            max_tokens,
        )
        return torch.nn.functional.normalize(vectors, dim=1)


def _load(folder: Path, pooling: str | None, device: str) -> SentenceTransformer:
    if pooling is None and (folder / "modules.json").exists():
        return SentenceTransformer(str(folder), device=device)
    transformer = Transformer(str(folder))
    pooled = Pooling(transformer.get_embedding_dimension(), pooling or "mean")
    return SentenceTransformer(modules=[transformer, pooled], device=device)
