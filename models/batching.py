"""Batches by token count."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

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


def run_in_batches(
    encoded: Encoded,
    pad_id: int,
    device: torch.device | str,
    run: Callable[[dict[str, torch.Tensor]], torch.Tensor],
    max_tokens: int,
) -> torch.Tensor:
    """Runs a tokenizer's unpadded output in batches of like length; a row for each, in order."""
    import torch

    def padded(key: str, batch: list[int]) -> torch.Tensor:
        rows = [encoded[key][place] for place in batch]
        filler, width = [pad_id if key == "input_ids" else 0], len(rows[-1])
        return torch.tensor([row + filler * (width - len(row)) for row in rows], device=device)

    batches = token_batches([len(ids) for ids in encoded["input_ids"]], max_tokens)
    results = torch.cat([run({key: padded(key, batch) for key in encoded}) for batch in batches])
    return results[torch.tensor([place for batch in batches for place in batch]).argsort()]


def batch_tokens(device: str) -> int:
    """A CPU is quickest on batches that fit its cache; a GPU needs large ones to be kept busy."""
    return 1024 if device == "cpu" else 32768
