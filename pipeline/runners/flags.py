"""The flags of particular runners that Beam's Python SDK doesn't define."""

import argparse
from collections.abc import Collection
from typing import Any

from ontobeam.pipeline.errors import UsageError


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise argparse.ArgumentTypeError(f"give true or false, not {text}")
    return text.lower() == "true"


_NUMBER, _TEXT = {"type": int}, {"type": str}
_SWITCH, _TRUE_OR_FALSE = {"action": "store_true"}, {"type": _boolean}

# Those of Java's options that bear on a batch job. A job server ignores a name that it doesn't
# know, so a typo can be caught only here.
_JOB_SERVER = {"environment_expiration_millis": _NUMBER, "load_balance_bundles": _SWITCH}
_FLINK = {
    "attached_mode": _TRUE_OR_FALSE,
    "checkpointing_interval": _NUMBER,
    "disable_metrics": _SWITCH,
    "execution_mode_for_batch": _TEXT,
    "execution_retry_delay": _NUMBER,
    "faster_copy": _SWITCH,
    "flink_conf_dir": _TEXT,
    "force_slot_sharing_group": _TRUE_OR_FALSE,
    "job_check_interval_in_secs": _NUMBER,
    "max_bundle_size": _NUMBER,
    "max_bundle_time_mills": _NUMBER,
    "number_of_execution_retries": _NUMBER,
    "object_reuse": _SWITCH,
    "operator_chaining": _TRUE_OR_FALSE,
    "re_iterable_group_by_key_result": _SWITCH,
    "state_backend": _TEXT,
    "state_backend_storage_path": _TEXT,
}
_SPARK = {"bundle_size": _NUMBER, "cache_disabled": _SWITCH, "storage_level": _TEXT}
_DATAFLOW = {"accelerator": _TEXT, "accelerator_min_ram": _TEXT}  # Ours: see gpu_stages.py.

_FLAGS_OF: dict[str, dict[str, Any]] = {
    "FlinkRunner": _JOB_SERVER | _FLINK,
    "SparkRunner": _JOB_SERVER | _SPARK,
    "PortableRunner": _JOB_SERVER | _FLINK | _SPARK,
    "DataflowRunner": _DATAFLOW,
}


def add_runner_flags(parser: argparse.ArgumentParser) -> None:
    for flags in _FLAGS_OF.values():
        for name, settings in flags.items():
            if f"--{name}" not in parser._option_string_actions:
                parser.add_argument(f"--{name}", **settings)


def check_runner_flags(runner: str, names: Collection[str]) -> None:
    """`runner` is the name of the runner's class."""
    for name in names:
        takers = [each for each, flags in _FLAGS_OF.items() if name in flags]
        if takers and runner not in takers:
            raise UsageError(f"--{name} is only for --runner {' or '.join(takers)}")
