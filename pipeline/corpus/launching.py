"""Runs a job, and clears up after one that fails."""

from collections import Counter

from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions

from ontobeam.pipeline.corpus.graph import add_job
from ontobeam.pipeline.corpus.jobs import Job
from ontobeam.pipeline.corpus.setup import stored_plan
from ontobeam.pipeline.errors import RunError
from ontobeam.pipeline.runners.launch import is_local, run_graph
from ontobeam.pipeline.runners.local_workers import Workers
from ontobeam.transforms.corpus.commit import commit, has_committed
from ontobeam.transforms.corpus.launch import Launch
from ontobeam.transforms.corpus.snapshot import load_snapshot
from ontobeam.transforms.corpus.vacuum import discard
from ontobeam.transforms.errors import OutputError


def run_job(job: Job, device: str, options: PipelineOptions, wait: bool, workers: Workers) -> None:
    launch, store = job.launch, job.launch.store
    if launch.kind == "settings":  # It has no rows to work on.
        commit(Counter(), [], [], {}, launch)
        return
    plan = stored_plan(store, launch.state, device)
    try:
        run_graph(options, lambda pipeline: add_job(pipeline, job, plan), wait, workers)
    except BaseException as error:
        _clear_up(launch, options)
        if isinstance(error, OSError):  # It may name no file, and Beam has added its step's name.
            cause = str(error).partition(" [while running")[0]
            raise OutputError(f"the refresh of {store.shown()} failed: {cause}") from error
        raise
    if wait and not has_committed(launch, load_snapshot(store)):
        raise RunError(f"the runner ended without committing to {store.shown()}")


def _clear_up(launch: Launch, options: PipelineOptions) -> None:
    """Deletes a failed launch's files.

    If another refresh committed first, that is raised as the real cause: its commit will have
    deleted files that this launch was using.
    """
    snapshot = load_snapshot(launch.store)
    try:
        committed = has_committed(launch, snapshot)
    except OutputError:
        discard(launch.store, launch.run_id)
        raise
    # Workers outside this thread may yet commit, so their files are left to the next commit.
    in_process = options.view_as(DirectOptions).direct_running_mode == "in_memory"
    if is_local(options) and in_process and not committed:
        discard(launch.store, launch.run_id)
