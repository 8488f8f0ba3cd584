"""How a stage is batched, loaded and run, in one process or on a worker."""

import gc
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.utils.shared import Shared
from apache_beam.utils.windowed_value import WindowedValue

from ontobeam.models.sharing.client import sharing_models
from ontobeam.ontology.index import IndexDescriptor
from ontobeam.transforms.documents import Document
from ontobeam.transforms.failures import Isolated, Stage
from ontobeam.transforms.garbage import collect_garbage_seldom

_BATCHES = 2  # One is in the model while the next is tokenized.
# Enough sentences and names to sort into batches of like length, and few enough to hold.
_MAX_DOCUMENTS = 256
_MAX_CHARACTERS = 200_000

Indexes = Mapping[str, IndexDescriptor]  # By type.


def _size(document: Document) -> int:
    return min(len(document.text), _MAX_CHARACTERS)


def _alone(document: Document) -> list[Document]:
    return [document]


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


_kept: dict[str, tuple[Any, Stage]] | None = None  # By name: what a stage was made from, and it.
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


class Step(NamedTuple):
    """How to make a stage. It is pickled to the workers."""

    name: str
    load: partial[Any]  # It gives a `Stage`.
    indexed: bool = False  # Whether `load` takes the indexes' descriptors, as `indexes`.
    on_gpu: bool = False  # Whether it is worth a worker with a GPU.
    ahead: bool = False  # Whether threads run it on the next batches while later stages work.
    batched: bool = True  # Each stage that waits for a whole batch holds the first results back.
    shared: bool = True  # Whether one stage serves texts and given spans alike.

    def stage(self, indexes: Indexes) -> Stage:
        return self.load(indexes=indexes) if self.indexed else self.load()


@sharing_models()
def _acquire(shared: Shared, step: Step, indexes: Indexes) -> Stage:
    if (kept := _kept) is None:
        return shared.acquire(lambda: step.stage(indexes))
    settings = (step.load.func, step.load.args, step.load.keywords, indexes)
    with _keeping:
        if step.name in kept and kept[step.name][0] != settings:
            del kept[step.name]
            gc.collect()  # A stage's caches refer back to it, so only this frees its memory.
        if step.name not in kept:
            kept[step.name] = settings, step.stage(indexes)
        return kept[step.name][1]


class _StageFn(beam.DoFn):
    """RunInference can't do this: it has no way to hand over results at the end of a bundle."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self._shared = Shared()

    def setup(self) -> None:
        collect_garbage_seldom()
        self._threads = ThreadPoolExecutor(_BATCHES)
        self._stage: Stage | None = None

    def start_bundle(self) -> None:
        self._running: deque[tuple[Future[list[Document]], WindowedValue]] = deque()

    def process(
        self,
        documents: list[Document],
        indexes: Indexes,
        batch: WindowedValue = beam.DoFn.WindowedValueParam,
    ) -> Iterator[WindowedValue | Document]:
        if self._stage is None:  # Side inputs aren't there yet in setup().
            stage = _acquire(self._shared, self._step, dict(indexes))
            self._stage = Isolated(self._step.name, stage)
        if not self._step.ahead:
            yield from self._stage(documents)
            return
        self._running.append((self._threads.submit(self._stage, documents), batch.with_value(None)))
        yield from self._results(_BATCHES)

    def finish_bundle(self) -> Iterator[WindowedValue]:
        yield from self._results(0)

    def teardown(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _results(self, left_running: int) -> Iterator[WindowedValue]:
        while len(self._running) > left_running:
            result, batch = self._running.popleft()
            yield from map(batch.with_value, result.result())


class RunStage(beam.PTransform):
    """Runs any stage. `indexes` holds pairs of a type and its index's descriptor."""

    def __init__(self, step: Step, indexes: beam.PCollection | None = None) -> None:
        super().__init__(step.name)
        self.step = step
        self._indexes = indexes

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        indexes = beam.pvalue.AsDict(self._indexes) if self.step.indexed else {}
        batching = beam.BatchElements(
            _MAX_DOCUMENTS, _MAX_DOCUMENTS, max_batch_weight=_MAX_CHARACTERS, element_size_fn=_size
        )
        batches = documents | "Batch" >> (batching if self.step.batched else beam.Map(_alone))
        run = beam.ParDo(_StageFn(self.step), indexes)
        return batches | "Run" >> run.with_output_types(Any)  # Not the WindowedValue.
