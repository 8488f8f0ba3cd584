"""Stores a trained model as the `compact` profile's weights: its differences from its base."""

import argparse
import json
import shutil
from dataclasses import replace
from pathlib import Path

from ontobeam.models.checkpoints import fetch_checkpoint
from ontobeam.models.differences import pack_differences
from ontobeam.models.profile import load_profile
from ontobeam.ontology.cache import cache_dir

# Chosen on the development sets.
MIN_CONFIDENCE = {"chemical": 0.6, "disease": 0.0, "gene": 0.5, "process": 0.6, "species": 0.6}


def main() -> None:
    compact = load_profile("compact")
    shipped = {
        "tagger": compact.taggers[0],
        "encoder": compact.encoder,
        "reranker": compact.reranker,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=shipped)
    parser.add_argument("trained", type=Path, help="the --output of `ontobeam train`")
    args = parser.parse_args()
    checkpoint = shipped[args.role]
    output = Path(str(checkpoint.differences))
    shutil.rmtree(output, ignore_errors=True)
    base = fetch_checkpoint(replace(checkpoint, differences=None), cache_dir())
    pack_differences(base, args.trained, output, bits=8 if args.role == "encoder" else 4)
    if args.role == "tagger":
        config = json.loads((output / "config.json").read_text())
        config["min_confidence"] = MIN_CONFIDENCE
        (output / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
