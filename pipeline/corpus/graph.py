"""The Beam graph of each kind of launch."""

from typing import Any

import apache_beam as beam

from ontobeam.pipeline.corpus.jobs import Job
from ontobeam.pipeline.graph import add_stages
from ontobeam.pipeline.plan import Plan
from ontobeam.pipeline.stages import steps
from ontobeam.transforms.corpus.changes import ReadChanges
from ontobeam.transforms.corpus.files import failed_ids, scan_keys
from ontobeam.transforms.corpus.records import annotated_row, keep_spans
from ontobeam.transforms.corpus.rewrite import Compact, DeleteStored, LastRows, ReadStored
from ontobeam.transforms.corpus.write import WriteCommit
from ontobeam.transforms.running import RunStage


def add_job(pipeline: beam.Pipeline, job: Job, plan: Plan) -> None:
    launch, store = job.launch, job.launch.store
    chosen, others = [file.name for file in job.chosen], job.others
    indexes = pipeline | "Indexes" >> beam.Create(plan.indexes.items())

    def annotate(documents: beam.PCollection) -> beam.PCollection:
        tagging, *linking = steps(plan)
        if launch.kind != "relink":
            documents = documents | RunStage(tagging) | "KeepSpans" >> beam.Map(keep_spans)
        linked = add_stages(documents, indexes, linking)
        rows = beam.Map(annotated_row, launch.step, launch.description["ontobeam_version"])
        # The stages are declared for any Document, though each gives back the Revision it got.
        return linked | "Rows" >> rows.with_input_types(Any, int, str)

    if launch.kind == "refresh":
        read = pipeline | "Read" >> ReadChanges(job.new, others, launch)
        parts = {name: [read[name]] for name in ("rows", "skipped", "counts")}
        parts["rows"].append(annotate(read["documents"]))
    elif launch.kind in ("relink", "rebuild", "retry"):
        narrow = failed_ids if launch.kind == "retry" else scan_keys
        last = pipeline | "LastRows" >> LastRows(store, chosen, others, narrow)
        read = last | "Read" >> ReadStored(store, launch.kind)
        parts = {"rows": [read.rows, annotate(read.documents)], "counts": [read.counts]}
    elif launch.kind == "baseline":
        last = pipeline | "LastRows" >> LastRows(store, chosen, others)
        left_out = last | "LeftOut" >> DeleteStored(store, launch.step)
        parts = {"rows": [left_out.rows], "counts": [left_out.counts]}
    else:
        parts = {"written": [pipeline | "Compact" >> Compact(store, job.chosen, launch.label)]}
    inputs = {
        name: tuple(collections) | f"All_{name}" >> beam.Flatten()
        for name, collections in parts.items()
    }
    {**inputs, "indexes": indexes} | "Write" >> WriteCommit(launch)
