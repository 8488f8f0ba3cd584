"""Assembles the stages into a Beam graph."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions

from ontobeam.pipeline.elements import as_document
from ontobeam.pipeline.options import check_options
from ontobeam.pipeline.plan import Plan, make_plan
from ontobeam.pipeline.publishing import publish_plan
from ontobeam.pipeline.stages import steps
from ontobeam.transforms.formats.settings import ReadSettings
from ontobeam.transforms.read import ReadDocuments
from ontobeam.transforms.running import RunStage, Step
from ontobeam.transforms.storage.output import Output
from ontobeam.transforms.write import WriteRun

_log = logging.getLogger(__name__)


class Annotate(beam.PTransform):
    """Turns (id, text) pairs, a plain corpus's rows or Documents into Documents with mentions.

    The arguments are `Annotator`'s. Indexes are built, or found in the cache, right here.

    Workers on other hosts need a copy of the indexes and models. `artifacts` is a bucket's folder
    or a shared disk for it. On a cluster, the default is under the pipeline's --temp_location.
    """

    def __init__(
        self,
        vocab: str | Sequence[str] = (),
        *,
        types: str | Sequence[str] | None = None,
        profile: str | Path = "compact",
        known_mentions: str | Path | Sequence[str | Path] = (),
        min_score: float | None = None,
        given_spans: bool = False,
        device: str = "auto",
        overrides: str | Path | None = None,
        vocab_encoding: str | None = None,
        relations: bool = True,
        artifacts: str | Path | None = None,
    ) -> None:
        super().__init__()
        self._artifacts = artifacts
        self.plan = make_plan(
            check_options(
                vocab,
                types=types,
                profile=profile,
                known_mentions=known_mentions,
                min_score=min_score,
                given_spans=given_spans,
                device=device,
                overrides=overrides,
                vocab_encoding=vocab_encoding,
                relations=relations,
            )
        )

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        folder = self._artifacts or _cluster_folder(elements.pipeline)
        plan = publish_plan(self.plan, str(folder)) if folder else self.plan
        indexes = elements.pipeline | "Indexes" >> beam.Create(plan.indexes.items())
        return add_stages(elements | "Documents" >> beam.Map(as_document), indexes, steps(plan))


def _cluster_folder(pipeline: beam.Pipeline) -> str | None:
    if re.search("Direct|FnApi|Prism|Interactive", type(pipeline.runner).__name__):
        return None
    if temporary := pipeline.options.view_as(GoogleCloudOptions).temp_location:
        return f"{temporary.rstrip('/')}/ontobeam"
    _log.warning(
        "Workers will look for the indexes and models at this machine's paths. If they can't see "
        "its disk, give Annotate artifacts=FOLDER, or the pipeline a --temp_location"
    )
    return None


def add_run(
    pipeline: beam.Pipeline,
    files: Sequence[str],
    plan: Plan,
    output: Output,
    description: dict[str, Any],
    settings: ReadSettings | None = None,
) -> None:
    """The whole of `ontobeam annotate`, from files to the manifest."""
    indexes = pipeline | "Indexes" >> beam.Create(plan.indexes.items())
    read = pipeline | "Read" >> ReadDocuments(files, output.staged("chunks"), settings)
    annotated = add_stages(read["documents"], indexes, steps(plan))
    parts = {**read, "documents": annotated, "indexes": indexes}
    parts | "Write" >> WriteRun(output, description)


def add_stages(
    documents: beam.PCollection, indexes: beam.PCollection, stages: Sequence[Step]
) -> beam.PCollection:
    for step in stages:
        documents |= RunStage(step, indexes)
    return documents
