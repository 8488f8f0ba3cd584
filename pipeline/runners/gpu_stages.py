"""Asks Dataflow for GPUs for the model stages, and for no other step."""

from typing import Any

import apache_beam as beam
from apache_beam.transforms.resources import AcceleratorHint

from ontobeam.transforms.recognize import RecognizeMentions
from ontobeam.transforms.rerank import RerankCandidates
from ontobeam.transforms.retrieve import RetrieveCandidates

MODEL_STAGES = (RecognizeMentions, RetrieveCandidates, RerankCandidates)
_ACCELERATOR = AcceleratorHint.urn


class GpuPipeline(beam.Pipeline):
    """A pipeline that gives `hints` to each model stage that is applied to it.

    This is for Dataflow alone. Elsewhere a hint buys no GPU, and doubles the worker processes.
    """

    def __init__(self, hints: dict[str, str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._hints = hints

    def apply(self, transform: Any, pvalueish: Any = None, label: str | None = None) -> Any:
        if (
            isinstance(transform, MODEL_STAGES)
            and _ACCELERATOR not in transform.get_resource_hints()
        ):
            label = label or transform.label
            transform = _Unfused(transform.with_resource_hints(**self._hints))
        return super().apply(transform, pvalueish, label)


class _Unfused(beam.PTransform):
    """Dataflow fuses neighbouring steps, and would then run parsing and writing on GPUs too."""

    def __init__(self, stage: beam.PTransform) -> None:
        super().__init__()
        self._stage = stage

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        return (
            documents
            | "ToGpu" >> beam.Reshuffle()
            | "OnGpu" >> self._stage
            | "FromGpu" >> beam.Reshuffle()
        )
