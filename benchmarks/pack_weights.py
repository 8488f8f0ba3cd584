"""Stores a trained model as the `compact` profile's weights: its differences from its base."""

import argparse
import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from ontobeam.models.checkpoints import fetch_checkpoint
from ontobeam.models.differences import pack_differences
from ontobeam.models.profile import load_profile
from ontobeam.ontology.cache import cache_dir

# Chosen on the development sets.
MIN_CONFIDENCE = dict.fromkeys(("disease", "chemical", "gene", "species", "cell_type"), 0.35)
MIN_CONFIDENCE |= {"process": 0.7, "variant": 0.7, "cell_line": 0.8}


def save_mean(folders: Sequence[Path], output: Path) -> None:
    """The mean of a model's weights after two rounds does better than either round's."""
    shutil.copytree(folders[-1], output, dirs_exist_ok=True)
    rounds = [load_file(folder / "model.safetensors") for folder in folders]
    mean = {name: torch.stack([each[name] for each in rounds]).mean(0) for name in rounds[0]}
    save_file(mean, output / "model.safetensors")


def main() -> None:
    compact = load_profile("compact")
    shipped = {
        "tagger": compact.taggers[0],
        "encoder": compact.encoder,
        "reranker": compact.reranker,
        "relations": compact.relations,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=shipped)
    parser.add_argument("trained", type=Path, nargs="+", help="outputs of `ontobeam train`")
    args = parser.parse_args()
    checkpoint = shipped[args.role]
    assert checkpoint, f"compact.toml needs a table for {args.role}"
    output = Path(str(checkpoint.differences))
    shutil.rmtree(output, ignore_errors=True)
    base = fetch_checkpoint(replace(checkpoint, differences=None), cache_dir())
    with tempfile.TemporaryDirectory() as scratch:
        save_mean(args.trained, Path(scratch))
        pack_differences(base, Path(scratch), output, bits=4)
    if args.role == "tagger":
        config = json.loads((output / "config.json").read_text())
        config["min_confidence"] = MIN_CONFIDENCE
        (output / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
