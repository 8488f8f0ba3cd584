"""The int8 backend: a model is exported once, and then runs without PyTorch."""

import json
import logging
import threading
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from ontobeam.models.batching import Encoded
from ontobeam.models.checkpoints import cached_folder, fingerprint
from ontobeam.models.descriptions import pieces_of, read_config, read_tokenizer, settings_of
from ontobeam.models.errors import ModelError, running
from ontobeam.models.loading import loading
from ontobeam.models.profile import BY_TOKEN, Checkpoint, Role
from ontobeam.models.quantizing import (
    PADDED_TO,
    UnsupportedModel,
    both_graphs,
    choose_products,
    prefers_convolutions,
)
from ontobeam.models.runtime import openvino, usable_cores

_FORMAT = 4
_BATCH_TOKENS = 512  # A layer's activations then stay in a core's own cache.

_log = logging.getLogger(__name__)


def export_folder(checkpoint: Checkpoint, role: Role, cache: Path) -> Path:
    return cache / "models" / f"{fingerprint(checkpoint)[:16]}-{role}-int8-{_FORMAT}"


def export_model(checkpoint: Checkpoint, role: Role, cache: Path) -> Path | None:
    """The folder of the model's int8 form, or None if it can have none and none was asked for."""

    def export(draft: Path) -> None:
        from ontobeam.models.pytorch import TorchNetwork

        _log.info("Converting the %s to int8, once", role.replace("relations", "relation model"))
        try:
            _write(TorchNetwork(checkpoint, role, cache, "cpu"), role, draft)
        except UnsupportedModel as part:
            (draft / "unsupported.txt").write_text(str(part), encoding="utf-8")

    with loading(checkpoint.model):
        folder = cached_folder(export_folder(checkpoint, role, cache), export)
    if not (note := folder / "unsupported.txt").exists():
        return folder
    problem = f"the int8 backend lacks {note.read_text(encoding='utf-8')}"
    if checkpoint.backend:
        raise ModelError(f"can't load the model {checkpoint.model}: {problem}")
    _log.warning("%s runs in PyTorch, which is slower: %s", checkpoint.model, problem)
    return None


def _write(source: Any, role: Role, folder: Path) -> None:
    if not (pieces := pieces_of(source)):
        raise UnsupportedModel(f"the tokenizer {type(source.tokenizer).__name__}")
    openvino.save_model(both_graphs(source.model, role), folder / "model.xml", False)
    openvino.Core().read_model(folder / "model.xml")  # A full disk may have cut it short.
    (folder / "settings.json").write_text(json.dumps(settings_of(source)), encoding="utf-8")
    (folder / "tokenizer.json").write_text(pieces, encoding="utf-8")


class Int8Network:
    """Runs a batch on each core at once. The cores share one copy of the weights."""

    backend = "int8"

    def __init__(self, folder: Path, name: str, role: Role) -> None:
        cores = usable_cores()
        properties = {
            "NUM_STREAMS": cores,
            "INFERENCE_NUM_THREADS": cores,
            "ENABLE_CPU_PINNING": False,  # Every process would choose the same cores.
            "ENABLE_HYPER_THREADING": True,
            "INFERENCE_PRECISION_HINT": "f32",  # Some processors would round the rest to 16 bits.
        }
        # Kernels for all its shapes would take much memory, to save little time.
        if role == "relations":
            properties["CPU_RUNTIME_CACHE_CAPACITY"] = 100
        with loading(f"{name} (delete {folder} to convert it again)"):
            settings = json.loads((folder / "settings.json").read_text(encoding="utf-8"))
            pieces = (folder / "tokenizer.json").read_text(encoding="utf-8")
            self.tokenizer = read_tokenizer(settings, pieces)
            core = openvino.Core()
            graph = choose_products(core.read_model(folder / "model.xml"), prefers_convolutions())
            compiled = core.compile_model(graph, "CPU", properties)
        self.config = read_config(settings)
        self.width: int = settings["width"]
        self._queue = openvino.AsyncInferQueue(compiled, 2 * cores)  # Refilling it awaits the GIL.
        self._queue.set_callback(_keep)
        self._running = threading.Lock()
        self._name, self._role = name, role

    def run(self, encoded: Encoded) -> list[np.ndarray]:
        ids, types = encoded["input_ids"], encoded.get("token_type_ids")
        step = 1 if self._role == "encoder" else PADDED_TO
        lengths = [-(-len(row) // step) * step for row in ids]
        results: dict[int, np.ndarray] = {}
        with self._running, running(self._name):
            for batch in _even_batches(lengths):
                inputs = np.zeros((2, len(batch), lengths[batch[0]]), np.int32)
                inputs[0] = -1
                for row, place in enumerate(batch):
                    inputs[0, row, : len(ids[place])] = ids[place]
                    if types:
                        inputs[1, row, : len(ids[place])] = types[place]
                self._queue.start_async(list(inputs), (results, batch))
            self._queue.wait_all()
        if self._role in BY_TOKEN:
            return [results[place][: len(row)] for place, row in enumerate(ids)]
        return [results[place] for place in range(len(ids))]


def _keep(request: Any, job: tuple[dict[int, np.ndarray], list[int]]) -> None:
    results, batch = job
    results.update(zip(batch, request.get_output_tensor().data.copy(), strict=True))


def _even_batches(lengths: list[int]) -> list[list[int]]:
    """The sequences' places, in batches of one length each.

    A batch's size is a power of two, since each new shape costs kernels that stay in memory.
    """
    batches = []
    places = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    for length, group in groupby(places, lengths.__getitem__):
        alike, start = list(group), 0
        while left := len(alike) - start:
            size = 2 ** (max(1, min(left, _BATCH_TOKENS // length)).bit_length() - 1)
            batches.append(alike[start : start + size])
            start += size
    return batches
