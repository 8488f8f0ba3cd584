"""Runs a graph: offline and on loopback if the runner is local, and with plain errors."""

import logging
import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

import apache_beam as beam
import requests
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions
from apache_beam.runners.runner import PipelineRunner, create_runner

from ontobeam.ontology.addresses import without_secrets
from ontobeam.pipeline.errors import USER_ERRORS, RunError, UsageError
from ontobeam.pipeline.interrupts import interruptible
from ontobeam.pipeline.runners.flags import check_runner_flags
from ontobeam.pipeline.runners.local_workers import Workers, loopback_only

LOCAL_RUNNER = "FnApiRunner"
_STEP_NAME = re.compile(r" \[while running .*")
_DIRECT = ("", "direct", "switchingdirect", "testdirect", "fnapi")
_WORKER_RAM = "16GB"

_log = logging.getLogger(__name__)


class _Options(PipelineOptions):
    """Beam asks for 700 views as it builds our graph, and would make a parser of flags for each.

    A view shares its values with the options, so it is never out of date.
    """

    view_as = lru_cache(PipelineOptions.view_as)


def pipeline_options(values: dict[str, Any]) -> PipelineOptions:
    """Beam's options, with the local engine in DirectRunner's place.

    DirectRunner would first try to download Prism, and use this engine only if that failed.
    """
    runner = values.get("runner") or ""
    if runner.lower().removesuffix("runner") in _DIRECT:
        runner = LOCAL_RUNNER
    try:
        if not isinstance(engine := create_runner(runner), PipelineRunner):
            raise ValueError("that is no Beam runner")
    except (ValueError, ImportError, AttributeError, TypeError) as error:
        raise UsageError(f"--runner {runner}: {error}") from error
    check_runner_flags(type(engine).__name__, values)
    if values.get("direct_num_workers", 0) < 0:
        raise UsageError("--direct_num_workers can't be negative")
    if "accelerator_min_ram" in values and "accelerator" not in values:
        raise UsageError("--accelerator_min_ram needs --accelerator")
    if "accelerator" in values:
        # With any hint, Dataflow may pass over --machine_type for a machine of 3.75 GB.
        hints = [f"min_ram={_WORKER_RAM}", *values.get("resource_hints", ())]  # The last counts.
        values = values | {"resource_hints": hints}
    # Workers import what they need. Beam would send Dataflow the launcher's __main__ as well.
    return _Options([], **{"save_main_session": False} | values | {"runner": runner})


def runner_name(options: PipelineOptions) -> str:
    runner = options.view_as(StandardOptions).runner
    return "DirectRunner" if runner == LOCAL_RUNNER else runner


def is_local(options: PipelineOptions) -> bool:
    return options.view_as(StandardOptions).runner == LOCAL_RUNNER


def run_graph(
    options: PipelineOptions,
    build: Callable[[beam.Pipeline], None],
    wait: bool = True,
    workers: Workers | None = None,
) -> None:
    """Without `wait`, this returns once a cluster has accepted the job.

    Without `workers`, any local worker processes are this job's own, and end with it.
    """
    try:
        pipeline = _new_pipeline(options)
    except ValueError as error:
        raise UsageError(str(error)) from error
    build(pipeline)
    count = options.view_as(DirectOptions).direct_num_workers
    with (
        interruptible(),
        loopback_only(),  # No worker on another host calls the launcher, whichever the runner.
        nullcontext(workers) if workers else Workers() as local,
        local.serving(count) if is_local(options) else nullcontext(),
    ):
        try:
            result = pipeline.run()
            if wait:
                _wait(result)
        except USER_ERRORS as error:
            raise type(error)(_STEP_NAME.sub("", str(error))) from error
        except requests.ConnectionError as error:
            if is_local(options) or error.request is None:
                raise
            raise RunError(f"the cluster doesn't answer at {error.request.url!s}") from error
        except OSError:
            raise
        except Exception as error:
            raise RunError(_cause(error)) from error


def _new_pipeline(options: PipelineOptions) -> beam.Pipeline:
    values = options.get_all_options(retain_unknown_options=True)
    if values["runner"].lower().removesuffix("runner") == "flink":
        from ontobeam.pipeline.runners.flink import FlinkRunner

        return beam.Pipeline(FlinkRunner(), options)
    if not values.get("accelerator"):
        return beam.Pipeline(options=options)

    from ontobeam.pipeline.runners.gpu_stages import GpuPipeline

    ram = values.get("accelerator_min_ram", _WORKER_RAM)
    return GpuPipeline({"accelerator": values["accelerator"], "min_ram": ram}, options=options)


def _wait(result: Any) -> None:
    try:
        result.wait_until_finish()
    except KeyboardInterrupt:
        try:
            result.cancel()
        except Exception:
            _log.warning("The job couldn't be cancelled, and may still be running on the cluster")
        raise


def _cause(error: Exception) -> str:
    """A worker's error comes back as the text of a traceback; ours is a line in it."""
    names = "|".join(kind.__name__ for kind in USER_ERRORS)
    if found := re.findall(rf"^[\w.]*\b(?:{names}): (.+)$", str(error), re.MULTILINE):
        return _STEP_NAME.sub("", found[-1])
    # Java's traces have their first cause last, under its frames.
    text = re.sub(r"\n\t(at |\.\.\. ).*", "", str(error)).strip()
    # Before the cut, after which the rest of an address would not be known for one.
    return f"the run failed: {type(error).__name__}: {without_secrets(text)[-500:]}"
