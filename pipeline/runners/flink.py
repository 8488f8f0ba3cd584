"""Beam's Flink runner, with a job that can be cancelled.

With --flink_submit_uber_jar, Beam's own request to cancel goes to an address that Flink lacks.
"""

import logging
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import requests
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability import flink_runner
from apache_beam.runners.portability.flink_uber_jar_job_server import (
    FlinkBeamJob,
    FlinkUberJarJobServer,
)

_CANCEL_SECONDS = 10

_log = logging.getLogger(__name__)


class FlinkRunner(flink_runner.FlinkRunner):
    def default_job_server(self, options: PipelineOptions) -> Any:
        server = super().default_job_server(options)
        if isinstance(server, FlinkUberJarJobServer):
            return _JobServer(server._master_url, options)
        return server


class _JobServer(FlinkUberJarJobServer):
    def create_beam_job(self, job_id: str, job_name: str, pipeline: Any, options: Any) -> Any:
        where = self._master_url, self.executable_jar()
        return _Job(*where, job_id, job_name, pipeline, options, self._artifact_port)


class _Job(FlinkBeamJob):
    def run(self) -> None:
        try:
            super().run()
        except BaseException:
            Path(self._jar).unlink(missing_ok=True)
            self.delete_jar()
            raise

    def post(self, path: str, **kwargs: Any) -> Any:
        """Flink starts a job even if its launcher has hung up, so Ctrl-C waits for the job's id."""
        if not path.endswith("/run"):
            return super().post(path, **kwargs)
        # An executor's future would be lost if Ctrl-C came while `submit` starts its thread.
        answer: Future[Any] = Future()
        post = super().post

        def ask() -> None:
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(post(path, **kwargs))
                except Exception as error:
                    answer.set_exception(error)

        try:
            threading.Thread(target=ask, daemon=True).start()
            return answer.result()
        except KeyboardInterrupt:
            if not answer.cancel():
                _log.warning("Flink is starting the job; it will be cancelled once Flink answers")
                self._flink_job_id = answer.result()["jobid"]
                self.cancel()
            raise

    def cancel(self) -> None:
        job = f"v1/jobs/{self._flink_job_id}"
        self.request(requests.patch, f"{job}?mode=cancel", 202, timeout=_CANCEL_SECONDS)
        _log.info("Cancelled Flink's job %s", self._flink_job_id)
        self.delete_jar()
