"""Finds the folder that holds a checkpoint, downloading and merging on first use."""

import hashlib
import tempfile
from pathlib import Path

import huggingface_hub
from filelock import FileLock

from ontobeam.models.differences import merge_differences
from ontobeam.models.loading import loading
from ontobeam.models.profile import Checkpoint

# Repositories also hold other frameworks' copies and training state, many times the model's size.
_NEEDED = ["config*.json", "modules.json", "sentence_bert_config.json", "[0-9]_*/*"]
_NEEDED += ["tokenizer*", "vocab.*", "merges.txt", "*_tokens*.json", "model*.safetensors*"]


def fetch_checkpoint(checkpoint: Checkpoint, cache: Path) -> Path:
    """A local folder in the standard transformers or sentence-transformers form."""
    with loading(checkpoint.model):
        if checkpoint.differences is None:
            return _fetch_base(checkpoint)
        merged = cache / "models" / fingerprint(checkpoint)[:16]
        if not merged.is_dir():
            merged.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(merged.with_suffix(".lock")):
                if not merged.is_dir():
                    _merge(checkpoint, Path(checkpoint.differences), merged)
        return merged


def fingerprint(checkpoint: Checkpoint) -> str:
    """A hash that changes with the weights and settings, but not with where they lie."""
    settings = (checkpoint.max_length, checkpoint.lower_case, checkpoint.pooling)
    digest = hashlib.sha256(repr(settings).encode())
    with loading(checkpoint.model):
        folders = [Path(checkpoint.differences)] if checkpoint.differences else []
        if checkpoint.revision and not Path(checkpoint.model).is_absolute():
            digest.update(f"{checkpoint.model}@{checkpoint.revision}".encode())
        else:
            folders.append(_fetch_base(checkpoint))
        for folder in folders:
            patterns = [*_NEEDED, "pytorch_model.bin", "differences.safetensors"]
            for path in sorted({path for pattern in patterns for path in folder.glob(pattern)}):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _fetch_base(checkpoint: Checkpoint) -> Path:
    if Path(checkpoint.model).is_absolute():
        if not Path(checkpoint.model).is_dir():
            raise FileNotFoundError("no such folder")
        return Path(checkpoint.model)

    def download(patterns: list[str]) -> Path:
        return Path(
            huggingface_hub.snapshot_download(
                checkpoint.model, revision=checkpoint.revision, allow_patterns=patterns
            )
        )

    folder = download(_NEEDED)
    return folder if any(folder.glob("model*.safetensors")) else download(["pytorch_model.bin"])


def _merge(checkpoint: Checkpoint, differences: Path, merged: Path) -> None:
    with tempfile.TemporaryDirectory(dir=merged.parent) as scratch:
        merge_differences(_fetch_base(checkpoint), differences, Path(scratch) / "model")
        (Path(scratch) / "model").rename(merged)
