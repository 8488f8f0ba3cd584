"""Passes on what local worker processes have to tell the user, with their progress added up."""

import logging
import re
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.local_job_service import BeamFnLoggingServicer

from ontobeam import models, transforms

_PROGRESS = re.compile(r"Annotated ([\d,]+) documents")  # As write.py's `Progress` has it.
_PROGRESS_SECONDS = 10
_OUR_FOLDERS = (*models.__path__, *transforms.__path__)

_log = logging.getLogger(__name__)


class WorkerLogs(BeamFnLoggingServicer):
    """One of these serves all of a job's workers. Beam's own puts every line in Beam's log."""

    def __init__(self) -> None:
        self._done = 0
        self._reported_at = -float("inf")
        self._warnings: set[str] = set()
        self._lock = threading.Lock()

    def Logging(self, log_bundles: Iterable[Any], context: Any = None) -> Iterator[Any]:
        return super().Logging(self._reading(log_bundles), context)

    def _reading(self, log_bundles: Iterable[Any]) -> Iterator[Any]:
        done = 0  # By this worker.
        for bundle in log_bundles:
            for entry in bundle.log_entries:
                if found := _PROGRESS.fullmatch(entry.message):
                    before, done = done, int(found[1].replace(",", ""))
                    self._add(done - before if done > before else done)  # It may begin again.
                elif entry.severity == beam_fn_api_pb2.LogEntry.Severity.WARN:
                    self._warn(entry)
            yield bundle

    def _add(self, documents: int) -> None:
        with self._lock:
            self._done += documents
            if time.monotonic() - self._reported_at >= _PROGRESS_SECONDS:
                _log.info("Annotated %s documents", f"{self._done:,}")
                self._reported_at = time.monotonic()

    def _warn(self, entry: Any) -> None:
        """Once, since every worker meets the same trouble."""
        with self._lock:
            if entry.log_location.startswith(_OUR_FOLDERS) and entry.message not in self._warnings:
                self._warnings.add(entry.message)
                _log.warning("%s", entry.message)
