"""One run of `ontobeam annotate`, from checked options to a committed folder."""

import contextlib
import hashlib
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions
from filelock import FileLock, Timeout

from ontobeam.ontology.cache import cache_dir
from ontobeam.pipeline.errors import USER_ERRORS, RunError
from ontobeam.pipeline.graph import add_run
from ontobeam.pipeline.manifest import describe_run
from ontobeam.pipeline.options import Options
from ontobeam.pipeline.plan import Plan, make_plan
from ontobeam.pipeline.runners.launch import is_local, run_graph, runner_name
from ontobeam.transforms.errors import OutputError
from ontobeam.transforms.formats.inputs import Inputs
from ontobeam.transforms.formats.settings import ReadSettings
from ontobeam.transforms.formats.sources import without_file_scheme
from ontobeam.transforms.storage.artifacts import publish_index, publish_profile
from ontobeam.transforms.storage.output import STAGING, Output


def annotate_files(
    inputs: Inputs,
    options: Options,
    folder: str,
    overwrite: bool,
    beam_options: PipelineOptions,
    settings: ReadSettings | None = None,
) -> dict[str, Any]:
    """Runs the graph, and returns the manifest that it wrote."""
    folder = without_file_scheme(folder)
    remote = "://" in folder
    output = Output(folder if remote else str(Path(folder).expanduser().absolute()), overwrite)
    FileSystems.set_options(beam_options)
    try:
        FileSystems.get_filesystem(output.folder)
    except ValueError as error:
        raise OutputError(f"--output {folder}: {error}") from error
    with contextlib.nullcontext() if remote else _claimed(Path(output.folder)):
        output.check()
        plan = launcher_plan(options, beam_options)
        description = describe_run(plan, inputs, runner_name(beam_options))
        try:
            if not is_local(beam_options):
                plan = publish_plan(plan, output.staged("published"))
            run_graph(
                beam_options,
                lambda p: add_run(p, inputs.files, plan, output, description, settings),
            )
        except USER_ERRORS:
            # A cluster that loses a worker just after the commit tries again, and finds no staging.
            if not _committed(output):
                raise
        finally:
            output.discard_staging()
        manifest = _committed(output)
    if not manifest:
        raise RunError(f"the runner ended without committing a result to {folder}")
    return manifest


def _committed(output: Output) -> dict[str, Any] | None:
    manifest = output.read_manifest()
    return manifest if manifest and manifest["run_id"] == output.run_id else None


def launcher_plan(options: Options, beam_options: PipelineOptions) -> Plan:
    """On a cluster, --device speaks of the workers: the launcher needs no GPU of its own."""
    if is_local(beam_options) or options.device != "cuda":
        return make_plan(options)
    return replace(make_plan(replace(options, device="auto")), options=options)


def publish_plan(plan: Plan, folder: str) -> Plan:
    """The same plan, with its indexes and models copied to where workers can reach them."""
    profile = publish_profile(replace(plan.options.profile, taggers=plan.taggers), folder)
    return replace(
        plan,
        options=replace(plan.options, profile=profile),
        taggers=profile.taggers,
        indexes={kind: publish_index(index, folder) for kind, index in plan.indexes.items()},
    )


@contextlib.contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Keeps other runs out of a local folder, and leaves no empty one behind after a failure."""
    name = hashlib.sha256(bytes(folder.resolve())).hexdigest()[:16]
    try:
        lock = FileLock(cache_dir() / "locks" / f"{name}.lock").acquire(timeout=0)
    except Timeout:
        raise OutputError(f"another run is writing to {folder}") from None
    with lock:
        if folder.exists() and not folder.is_dir():
            raise OutputError(f"--output {folder} is a file, not a folder")
        new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        for left_by_a_killed_run in folder.glob(STAGING + "[0-9a-f]" * 12):
            shutil.rmtree(left_by_a_killed_run)
        try:
            yield
        finally:
            if new and not any(folder.iterdir()):
                folder.rmdir()
