"""Loads a checkpoint from the hub or a folder, or says why it can't."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
import transformers

from ontobeam.models.errors import ModelError


def choose_device(device: str) -> str:
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("--device cuda was asked for, but PyTorch finds no GPU")
    return device


@contextlib.contextmanager
def loading(name: str) -> Iterator[None]:
    """Keeps the libraries quiet, and turns what they raise into an error that names the model."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # They raise a dozen kinds for a missing or damaged checkpoint.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(f"can't load the model {name}: {reason}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def load_tokenizer(folder: str, lower_case: bool | None = None) -> Any:
    """The checkpoint's tokenizer, which keeps letter case if its vocabulary has capitals.

    Some cased checkpoints, BioBERT 1.1 among them, have no tokenizer config, and transformers
    then lower-cases their input.
    """
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes up an empty one.
        raise ValueError("it has no tokenizer files")
    if lower_case is None and "The" in tokenizer.get_vocab():
        lower_case = False
    if lower_case is None or lower_case == getattr(tokenizer, "do_lower_case", False):
        return tokenizer
    return transformers.AutoTokenizer.from_pretrained(folder, do_lower_case=lower_case)


def load_trained(auto_class: Any, folder: str, device: str) -> Any:
    """A model with a head, ready for inference. A head of random weights is refused."""
    model, report = auto_class.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True
    )
    if missing := sorted(report["missing_keys"]):
        raise ValueError(f"it has no trained weights for {missing[0]}")
    return model.to(device).eval()


def window_length(model: Any, tokenizer: Any, wanted: int | None) -> int:
    """The most word pieces to give a model. A tokenizer's config may not state a limit."""
    # RoBERTa's positions start at 2.
    return min(wanted or tokenizer.model_max_length, model.config.max_position_embeddings - 2)
