"""How a stage is batched, loaded and run, in one process or on a worker."""

import gc
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import apache_beam as beam
from apache_beam.utils.shared import Shared
from apache_beam.utils.windowed_value import WindowedValue

from ontobeam.models.sharing.client import sharing_models
from ontobeam.ontology.index import IndexDescriptor
from ontobeam.transforms.documents import Document

_BATCHES = 2  # One is in the model while the next is tokenized.
# Enough sentences and names to sort into batches of like length, and few enough to hold.
_MAX_DOCUMENTS = 256
_MAX_CHARACTERS = 200_000
_NEW_OBJECTS = 200_000  # Between two garbage collections.


def _size(document: Document) -> int:
    return min(len(document.text), _MAX_CHARACTERS)


BATCHING = {
    "min_batch_size": _MAX_DOCUMENTS,
    "max_batch_size": _MAX_DOCUMENTS,
    "max_batch_weight": _MAX_CHARACTERS,
    "element_size_fn": _size,
}


def batches_of(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """The same batches without a runner."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        if len(batch) == _MAX_DOCUMENTS or size + _size(document) > _MAX_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(document)
        size += _size(document)
    if batch:
        yield batch


Stage = Callable[[Sequence[Document]], list[Document]]


def collect_garbage_seldom() -> None:
    """For the process. Each full collection searches all our caches, which hold no garbage."""
    young, *older = gc.get_threshold()
    if 0 < young < _NEW_OBJECTS:
        gc.set_threshold(_NEW_OBJECTS, *older)


_kept: dict[Any, tuple[Any, Stage]] | None = None  # By class: the stage, and what it was made from.
_keeping = threading.Lock()


@contextmanager
def keeping_stages() -> Iterator[None]:
    """Meanwhile a graph in this process reuses the last graph's stages, if their settings agree.

    This is for a refresh, which runs a graph for each commit, and whose files never change.
    """
    global _kept
    before, _kept = _kept, {}
    try:
        yield
    finally:
        _kept = before


@sharing_models()
def _acquire(shared: Shared, load: Callable[..., Stage], *arguments: Any) -> Stage:
    if (kept := _kept) is None or not isinstance(load, partial):
        return shared.acquire(lambda: load(*arguments))
    settings = (load.args, load.keywords, arguments)
    with _keeping:
        if load.func in kept and kept[load.func][0] != settings:
            del kept[load.func]
            gc.collect()  # A stage's caches refer back to it, so only this frees its memory.
        if load.func not in kept:
            kept[load.func] = settings, load(*arguments)
        return kept[load.func][1]


class _AheadFn(beam.DoFn):
    """RunInference can't do this: it has no way to hand over results at the end of a bundle."""

    def __init__(self, load: Callable[[], Stage], batches: int) -> None:
        self._load = load
        self._batches = batches
        self._shared = Shared()

    def setup(self) -> None:
        collect_garbage_seldom()
        self._threads = ThreadPoolExecutor(max(self._batches, 1))
        self._stage = _acquire(self._shared, self._load)

    def start_bundle(self) -> None:
        self._running: deque[tuple[Future[list[Document]], WindowedValue]] = deque()

    def process(
        self, documents: list[Document], batch: WindowedValue = beam.DoFn.WindowedValueParam
    ) -> Iterator[WindowedValue]:
        self._running.append((self._threads.submit(self._stage, documents), batch.with_value(None)))
        yield from self._results(self._batches)

    def finish_bundle(self) -> Iterator[WindowedValue]:
        yield from self._results(0)

    def teardown(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _results(self, left_running: int) -> Iterator[WindowedValue]:
        while len(self._running) > left_running:
            result, batch = self._running.popleft()
            yield from map(batch.with_value, result.result())


class RunAhead(beam.PTransform):
    """`load` is pickled to the workers, and gives a stage that several threads may call at once."""

    def __init__(self, load: Callable[[], Stage], batches: int = _BATCHES) -> None:
        super().__init__()
        self._run = _AheadFn(load, batches)

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        return (
            documents
            | "Batch" >> beam.BatchElements(**BATCHING)
            | "Run" >> beam.ParDo(self._run).with_output_types(Any)  # Not the WindowedValue.
        )


def run_model(name: str, load: Callable[[], Stage], device: str, ahead: bool) -> beam.PTransform:
    """The same on every device: where there is a GPU, only a stage's network leaves its process."""
    return RunAhead(load, _BATCHES if ahead else 0)


Load = Callable[[Mapping[str, IndexDescriptor]], Stage]


class _StageFn(beam.DoFn):
    def __init__(self, load: Load) -> None:
        self._load = load
        self._shared = Shared()
        self._stage: Stage | None = None

    def process(
        self, documents: list[Document], indexes: Mapping[str, IndexDescriptor]
    ) -> list[Document]:
        if self._stage is None:  # Side inputs aren't there yet in setup().
            collect_garbage_seldom()
            self._stage = _acquire(self._shared, self._load, dict(indexes))
        return self._stage(documents)


class WithIndexes(beam.PTransform):
    """`indexes` holds pairs of a type and its index's descriptor."""

    def __init__(self, load: Load, indexes: beam.PCollection) -> None:
        super().__init__()
        self._run = _StageFn(load)
        self._indexes = indexes

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        return (
            documents
            | "Batch" >> beam.BatchElements(**BATCHING)
            | "Run" >> beam.ParDo(self._run, beam.pvalue.AsDict(self._indexes))
        )


@cache
def _stage_handler() -> Any:
    """Defined on first use, since importing RunInference imports PyTorch."""
    from apache_beam.ml.inference.base import ModelHandler

    class StageHandler(ModelHandler):
        """Runs a stage on batches of documents. `load` is pickled to the workers.

        With the device `cuda`, a worker's processes share one stage, and so one copy of its model.
        """

        def __init__(self, name: str, load: Callable[[], Stage], device: str = "cpu") -> None:
            super().__init__(**BATCHING, large_model=device == "cuda")
            self._name = name
            self._load = load

        def load_model(self) -> Stage:
            collect_garbage_seldom()
            return self._load()

        def run_inference(
            self, batch: Sequence[Document], model: Stage, inference_args: Any = None
        ) -> list[Document]:
            return model(batch)

        def get_num_bytes(self, batch: Sequence[Document]) -> int:
            return sum(len(document.text) for document in batch)  # The default pickles the batch.

        def get_metrics_namespace(self) -> str:
            return f"ontobeam.{self._name}"

    return StageHandler


def run_on_gpu(name: str, load: Callable[[], Stage]) -> beam.PTransform:
    """For others' graphs. It shares a whole stage, whose Python then runs on one core."""
    from apache_beam.ml.inference.base import RunInference

    return RunInference(_stage_handler()(name, load, "cuda"))


def __getattr__(name: str) -> Any:
    if name == "StageHandler":
        return _stage_handler()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
