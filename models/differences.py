"""Stores a fine-tuned model as 8-bit differences from its base, and merges them again.

A folder of differences holds the tuned model's configuration and `differences.safetensors`. The
base supplies the tokenizer's vocabulary and every weight that training left alone.
"""

import shutil
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

_WEIGHTS = "model.safetensors"
_DIFFERENCES = "differences.safetensors"
_VOCABULARY_FILES = ("tokenizer.json", "vocab.txt")


def pack_differences(base: Path, tuned: Path, output: Path) -> None:
    base_weights = load_file(base / _WEIGHTS)
    packed = {}
    for name, weight in load_file(tuned / _WEIGHTS).items():
        original = _base_weight(base_weights, name)
        if original is None or original.shape != weight.shape or weight.dim() != 2:
            packed[f"whole:{name}"] = weight
        elif torch.equal(original, weight):
            packed[f"same:{name}"] = torch.empty(0)
        else:
            change = weight - original
            scale = change.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            packed[f"steps:{name}"] = (change / scale).round().to(torch.int8)
            packed[f"scale:{name}"] = scale
    left_out = shutil.ignore_patterns(_WEIGHTS, "README.md", "recipe.json", *_VOCABULARY_FILES)
    shutil.copytree(tuned, output, ignore=left_out, dirs_exist_ok=True)
    save_file(packed, output / _DIFFERENCES)


def merge_differences(base: Path, differences: Path, output: Path) -> None:
    base_weights = load_file(base / _WEIGHTS)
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
    left_out = shutil.ignore_patterns(_DIFFERENCES)
    shutil.copytree(differences, output, ignore=left_out, dirs_exist_ok=True)
    for file in _VOCABULARY_FILES:
        if (base / file).exists():
            shutil.copyfile(base / file, output / file)
    save_file(merged, output / _WEIGHTS, metadata={"format": "pt"})


def _base_weight(weights: dict[str, torch.Tensor], name: str) -> torch.Tensor | None:
    # A model with a head keeps the base's weights under a prefix, such as "bert.".
    return weights.get(name, weights.get(name.partition(".")[2]))
