"""Batches by token count."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import torch

Encoded = Mapping[str, Sequence[list[int]]]  # Unpadded input_ids and, perhaps, token_type_ids.


def token_batches(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Groups the items' places by length, each group within `max_tokens` once it is padded."""
    batches: list[list[int]] = []
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[place] > max_tokens:
            batches.append([])
        batches[-1].append(place)
    return batches


def padded(encoded: Encoded, pad_id: int) -> dict[str, np.ndarray]:
    """The rows at one length, with their attention mask."""
    lengths = np.array([len(ids) for ids in encoded["input_ids"]])
    mask = np.arange(lengths.max()) < lengths[:, None]
    arrays = {"attention_mask": mask.astype(np.int64)}
    for key, filler in (("input_ids", pad_id), ("token_type_ids", 0)):
        if key in encoded:
            arrays[key] = np.full(mask.shape, filler, np.int64)
            arrays[key][mask] = np.concatenate(encoded[key])
    return arrays


def rows_of(encoded: Encoded, places: Sequence[int]) -> Encoded:
    return {key: [rows[place] for place in places] for key, rows in encoded.items()}


def run_in_batches(
    encoded: Encoded,
    pad_id: int,
    device: torch.device | str,
    run: Callable[[dict[str, torch.Tensor]], torch.Tensor],
    max_tokens: int,
) -> torch.Tensor:
    """Runs a tokenizer's unpadded output in batches of like length; a row for each, in order."""
    import torch

    def inputs(batch: list[int]) -> dict[str, torch.Tensor]:
        arrays = padded(rows_of(encoded, batch), pad_id)
        return {key: torch.from_numpy(array).to(device) for key, array in arrays.items()}

    batches = token_batches([len(ids) for ids in encoded["input_ids"]], max_tokens)
    results = torch.cat([run(inputs(batch)) for batch in batches])
    return results[torch.tensor([place for batch in batches for place in batch]).argsort()]


def batch_tokens(device: str) -> int:
    """A CPU is quickest on batches that fit its cache; a GPU needs large ones to be kept busy."""
    return 1024 if device == "cpu" else 32768
