"""The training loop that all the models share, with checkpoints to resume from."""

import hashlib
import json
import os
import random
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from ontobeam.models.errors import ModelError
from ontobeam.models.windows import SHAPE_COUNT

_WARM_UP = 0.06
_NEW_RATE = 4  # Times the learning rate.


@dataclass(frozen=True)
class Recipe:
    base: str  # A hub id or a folder.
    epochs: int
    learning_rate: float
    batch_tokens: int = 1300
    seed: int = 0
    train_embeddings: bool = False
    device: str = "cpu"
    checkpoint_seconds: float = 120
    bfloat16: bool = False  # For the products. The weights stay in single precision.
    layers: int | None = None  # How many of the base's to keep.


class Draws(random.Random):
    """One epoch's random numbers."""

    epoch = 0


def fit(
    model: Any,
    recipe: Recipe,
    examples: object,
    make_batches: Callable[[Draws], list[Any]],
    loss_of: Callable[[Any], torch.Tensor],
    output: Path,
    new: Sequence[torch.Tensor] = (),
) -> None:
    """Trains the model in place, going on from the checkpoint in `output` if there is one.

    Each epoch's batches are saved as JSON, since they may depend on the weights of the moment.
    `examples` is only hashed, so that a checkpoint is never resumed with other data.
    `new` are weights with much to learn, which get a higher rate. Their gradients may be sparse.
    """
    folder = output / "checkpoint"
    folder.mkdir(parents=True, exist_ok=True)
    for module in model.modules():
        if hasattr(module, "word_embeddings"):
            module.word_embeddings.requires_grad_(recipe.train_embeddings)
    if recipe.bfloat16 and recipe.device == "cpu":
        _suit_bfloat16(model)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    old = [weight for weight in weights if not any(weight is each for each in new)]
    groups = [{"params": list(own)} for own in (old, new) if own]
    optimizer = torch.optim.AdamW(groups, lr=recipe.learning_rate, fused=True)
    job = _fingerprint(recipe, examples)
    first_epoch, first_step = _resume(folder, job, model, optimizer)

    saved_at = time.monotonic()
    for epoch in range(first_epoch, recipe.epochs):
        batches_file = folder / f"batches-{epoch}.json"
        if not first_step:
            model.eval()
            draws = Draws(f"{recipe.seed} {epoch}")
            draws.epoch = epoch
            batches_file.write_text(json.dumps(make_batches(draws)))
        batches = json.loads(batches_file.read_text())
        model.train()
        steps = tqdm(
            range(first_step, len(batches)),
            f"Epoch {epoch + 1} of {recipe.epochs}",
            initial=first_step,
            total=len(batches),
            mininterval=5,
        )
        mean_loss = None
        for step in steps:
            done = (epoch + (step + 0.5) / len(batches)) / recipe.epochs
            rate = recipe.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            for group, factor in zip(optimizer.param_groups, (1, _NEW_RATE), strict=False):
                group["lr"] = rate * factor
            with precision(recipe):
                loss = loss_of(batches[step])
            loss.backward()
            for weight in new:
                if weight.grad is not None and weight.grad.is_sparse:
                    weight.grad = weight.grad.to_dense()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            mean_loss = loss.item() if mean_loss is None else 0.98 * mean_loss + 0.02 * loss.item()
            steps.set_postfix(loss=f"{mean_loss:.4f}", refresh=False)
            if time.monotonic() - saved_at >= recipe.checkpoint_seconds:
                _save(folder, job, (epoch, step + 1), model, optimizer)
                saved_at = time.monotonic()
        first_step = 0
    model.eval()


def precision(recipe: Recipe) -> torch.autocast:
    return torch.autocast(recipe.device, torch.bfloat16, recipe.bfloat16)


def _suit_bfloat16(model: Any) -> None:
    """On a CPU, fused attention is slow in it, and each shape of batch compiles its own kernels."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")
    for module in model.modules():
        if hasattr(module, "set_attn_implementation"):
            module.set_attn_implementation("eager")


def keep_layers(model: Any, count: int | None) -> None:
    """Keeps the lowest layers, for a model that is quicker to run."""
    if count is None:
        return
    stack: Any = getattr(model.base_model, "encoder", None)
    layers = getattr(stack, "layer", ())
    if count > len(layers):
        raise ModelError(f"can't keep {count} layers: the base has {len(layers)} like BERT's")
    stack.layer = layers[:count]
    model.config.num_hidden_layers = count


def widen_token_types(model: Any, segments: int = 1) -> None:
    """Gives a token type to each word shape in each segment. Segments start a little apart."""
    embeddings = model.base_model.embeddings
    rows = embeddings.token_type_embeddings.weight.detach()
    shaped = getattr(model.config, "word_shapes", False)
    rows = rows[:SHAPE_COUNT] if shaped else rows[:1].repeat(SHAPE_COUNT, 1)
    spread = embeddings.word_embeddings.weight.detach().std() / 3
    others = [rows + spread * torch.randn(rows.shape[1]) for _ in range(segments - 1)]
    embeddings.token_type_embeddings = torch.nn.Embedding.from_pretrained(
        torch.cat([rows, *others]), freeze=False
    )
    model.config.type_vocab_size, model.config.word_shapes = segments * SHAPE_COUNT, True


def turn_off_dropout(model: Any) -> None:
    """For training in which few examples are seen twice. Dropout is slow on a CPU."""
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0


def finish(output: Path, recipe: Recipe) -> None:
    """Records the recipe beside the saved model, and drops the checkpoint."""
    (output / "recipe.json").write_text(json.dumps(asdict(recipe), indent=2) + "\n")
    shutil.rmtree(output / "checkpoint")


def _fingerprint(recipe: Recipe, examples: object) -> str:
    settings = asdict(recipe) | dict.fromkeys(("device", "checkpoint_seconds", "bfloat16"))
    return hashlib.sha256(repr((settings, examples)).encode()).hexdigest()


def _save(
    folder: Path, job: str, position: tuple[int, int], model: Any, optimizer: torch.optim.Optimizer
) -> None:
    state = {
        "job": job,
        "position": position,
        "model": model.state_dict(),
        "optimizer": optimizer.state_dict(),
        "random": torch.get_rng_state(),
    }
    torch.save(state, folder / "state.part")
    (folder / "state.part").replace(folder / "state.pt")


def _resume(
    folder: Path, job: str, model: Any, optimizer: torch.optim.Optimizer
) -> tuple[int, int]:
    if not (folder / "state.pt").exists():
        return 0, 0
    state = torch.load(folder / "state.pt", map_location="cpu")
    if state["job"] != job:
        raise ModelError(
            f"{folder} is from a run with other data or settings: "
            "repeat that command to resume it, or delete the folder"
        )
    model.load_state_dict(state["model"])
    optimizer.load_state_dict(state["optimizer"])
    torch.set_rng_state(state["random"])
    return state["position"]
