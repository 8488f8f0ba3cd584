"""Stores a fine-tuned model as small differences from its base, and merges them again.

A folder of differences holds the tuned model's configuration and `differences.safetensors`. The
base supplies the tokenizer's vocabulary and every weight that training left alone. A base may
itself be stored in 8 bits, as `base.safetensors`.
"""

import shutil
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

_WEIGHTS = "model.safetensors"
_DIFFERENCES = "differences.safetensors"
_PACKED_BASE = "base.safetensors"
_VOCABULARY_FILES = ("tokenizer.json", "vocab.txt")
_GROUP = 64  # With 4 bits, this many neighbouring differences share a scale.


def pack_differences(base: Path, tuned: Path, output: Path, bits: int = 8) -> None:
    base_weights = _base_weights(base)
    packed = {}
    for name, weight in load_file(tuned / _WEIGHTS).items():
        original = _base_weight(base_weights, name)
        if original is None or original.shape != weight.shape or weight.dim() != 2:
            packed[f"whole:{name}"] = weight
        elif torch.equal(original, weight):
            packed[f"same:{name}"] = torch.empty(0)
        elif bits == 4 and weight.numel() % _GROUP == 0:
            steps, scale = _rounded((weight - original).view(-1, _GROUP), 7)
            low, high = (steps + 8).to(torch.uint8).chunk(2, 1)
            packed[f"nibbles:{name}"], packed[f"scale:{name}"] = low + 16 * high, scale.bfloat16()
        else:
            packed[f"steps:{name}"], packed[f"scale:{name}"] = _rounded(weight - original, 127)
    left_out = shutil.ignore_patterns("README.md", "recipe.json", *_VOCABULARY_FILES)
    shutil.copytree(tuned, output, ignore=left_out, dirs_exist_ok=True)
    (output / _WEIGHTS).unlink()  # An encoder's later modules keep theirs whole.
    save_file(packed, output / _DIFFERENCES)


def _rounded(rows: torch.Tensor, most_steps: int) -> tuple[torch.Tensor, torch.Tensor]:
    scale = rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / most_steps
    return (rows / scale).round().to(torch.int8), scale


def merge_differences(base: Path, differences: Path, output: Path) -> None:
    base_weights = _base_weights(base)
    packed = load_file(differences / _DIFFERENCES)
    merged = {}
    for key, value in packed.items():
        kind, name = key.split(":")
        if kind == "whole":
            merged[name] = value
        elif (original := _base_weight(base_weights, name)) is None:
            raise ValueError(f"its base has no weight {name}")
        elif kind == "same":
            merged[name] = original
        elif kind == "steps":
            merged[name] = original + value * packed[f"scale:{name}"]
        elif kind == "nibbles":
            steps = torch.cat([value % 16, value // 16], 1).float() - 8
            merged[name] = original + (steps * packed[f"scale:{name}"]).view_as(original)
    left_out = shutil.ignore_patterns(_DIFFERENCES)
    shutil.copytree(differences, output, ignore=left_out, dirs_exist_ok=True)
    for file in _VOCABULARY_FILES:
        if (base / file).exists():
            shutil.copyfile(base / file, output / file)
    save_file(merged, output / _WEIGHTS, metadata={"format": "pt"})


def unpack_base(base: Path, output: Path) -> None:
    """Makes a transformers folder of an 8-bit base, to train from."""
    shutil.copytree(base, output, ignore=shutil.ignore_patterns(_PACKED_BASE), dirs_exist_ok=True)
    save_file(_base_weights(base), output / _WEIGHTS, metadata={"format": "pt"})


def _base_weights(base: Path) -> dict[str, torch.Tensor]:
    if not (base / _PACKED_BASE).exists():
        return load_file(base / _WEIGHTS)
    packed = load_file(base / _PACKED_BASE)
    return {
        name: weight * packed.get(f"{name}:scale", 1.0)
        for name, weight in packed.items()
        if not name.endswith(":scale")
    }


def _base_weight(weights: dict[str, torch.Tensor], name: str) -> torch.Tensor | None:
    # A model with a head keeps the base's weights under a prefix, such as "bert.".
    spellings = name, name.partition(".")[2], f"bert.{name}"
    return next((weights[each] for each in spellings if each in weights), None)
