"""What the patches rely on. If one of these fails after an upgrade, check that patch."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
import pytest
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.worker import data_plane, worker_pool_main

from ontobeam.pipeline.runners.local_workers import loopback_only


@pytest.mark.parametrize(
    ("code", "relied_on"),
    [
        (worker_handlers.GrpcServer, "add_insecure_port('[::]:0')"),
        (worker_pool_main.BeamFnExternalWorkerPoolServicer, "'[::]:%s' % port"),
        (worker_handlers.GrpcServer, "BasicLoggingService(), self.logging_server"),
        (worker_handlers.GrpcWorkerHandler, "self.control_conn ="),
        (worker_handlers.WorkerHandlerManager, "worker_handler.start_worker()"),
        (worker_handlers.WorkerHandler, "self.stop_worker()"),
        (worker_handlers.ControlConnection, "self._futures_by_id[req.instruction_id] = future"),
        (worker_handlers.ControlFuture, "def set(self, response"),
        (worker_handlers.EmbeddedGrpcWorkerHandler, "name='run_worker'"),
        (worker_handlers.ControlConnection, "name='beam_control_read'"),
        (data_plane._GrpcDataChannel, "name='read_grpc_client_inputs'"),
    ],
)
def test_beam_is_still_as_the_patches_expect(code, relied_on):
    assert relied_on in inspect.getsource(code)


def test_a_server_that_asks_for_every_interface_gets_loopback():
    server = grpc.server(ThreadPoolExecutor(1))
    original = type(server).add_insecure_port
    with loopback_only():
        assert type(server).add_insecure_port is not original
        port = server.add_insecure_port("[::]:0")
    assert type(server).add_insecure_port is original
    server.start()
    try:
        bound = {c.laddr.ip for c in psutil.Process().net_connections() if c.laddr.port == port}
    finally:
        server.stop(0)
    assert bound
    assert bound <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
