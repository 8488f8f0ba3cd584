"""Finds the machine's model server, starts it if there is none, and asks it things."""

import hashlib
import logging
import os
import socket
import stat
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from ontobeam.models.errors import ModelError
from ontobeam.models.sharing.messages import Reply, Request, receive, send

_ATTEMPTS = 3
_LONGEST_TMPDIR = 60  # Bytes. A socket's whole path may have about a hundred.
_SETTINGS = ("CUDA_", "HF_", "ONTOBEAM_")  # Of the environment, which a server inherits.
_SILENT_END = "it ended, perhaps for lack of memory; ONTOBEAM_DEBUG=1 shows its log"

_sharing = ContextVar("sharing", default=False)
_log = logging.getLogger(__name__)


@contextmanager
def sharing_models() -> Iterator[None]:
    """The networks that this thread loads for a GPU meanwhile are the model server's."""
    before = _sharing.set(True)
    try:
        yield
    finally:
        _sharing.reset(before)


def model_server() -> "Client | None":
    """None if this process is to load its own networks."""
    if not _sharing.get() or os.name != "posix":
        return None
    # A run's processes have one session. Another run may have been given another GPU.
    settings = sorted(pair for pair in os.environ.items() if pair[0].startswith(_SETTINGS))
    run = repr((os.getsid(0), sys.executable, __file__, settings))
    name = hashlib.sha256(run.encode()).hexdigest()[:16]
    return _client(os.getpid(), tempfile.gettempdir(), name)


@cache
def _client(process: int, temporary: str, name: str) -> "Client | None":
    """`process` keeps a forked child off its parent's connections."""
    short = len(os.fsencode(temporary)) <= _LONGEST_TMPDIR
    folder = Path(temporary if short else "/tmp", f"ontobeam-{os.getuid()}")
    if _make_private(folder):
        return Client(folder / name)
    _log.warning("Each process loads its own models, as %s is no private folder of yours", folder)
    return None


def _make_private(folder: Path) -> bool:
    """Messages are pickles, so whoever can reach the socket can run code."""
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return False
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o77


class Client:
    """Several threads may ask at once. Its connections stay open, which keeps the server alive."""

    def __init__(self, address: Path) -> None:
        self._address = address
        self._idle: list[socket.socket] = []
        self._lock = threading.Lock()
        self._has_gpu: bool | None = None

    def has_gpu(self) -> bool:
        if self._has_gpu is None:
            self._has_gpu = self.ask(Request())
            if not self._has_gpu:
                self.hang_up()
        return bool(self._has_gpu)

    def ask(self, request: Request) -> Any:
        crash = _SILENT_END
        for attempt in range(_ATTEMPTS):
            if attempt:
                _log.warning("Starting the GPU's model server again: %s", crash)
            reply = self._exchange(request)
            for warning in reply.warnings:
                _log.warning("%s", warning)
            if reply.error:
                raise ModelError(reply.error)
            if not reply.crash:
                return reply.value
            crash = reply.crash
            self.hang_up()
        raise ModelError(f"the GPU's model server failed {_ATTEMPTS} times in a row: {crash}")

    def hang_up(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _exchange(self, request: Request) -> Reply:
        with self._lock:
            connection = self._idle.pop() if self._idle else _connect(self._address)
        try:
            send(connection, request)
            reply = receive(connection)
        except ConnectionError:
            connection.close()
            return Reply(crash=_SILENT_END)
        with self._lock:
            self._idle.append(connection)
        return reply


def _connect(address: Path) -> socket.socket:
    if not _make_private(address.parent):  # It may have been cleared away since.
        raise ModelError(f"{address.parent} is no longer a private folder of yours")
    with FileLock(address.with_name("lock")):
        with suppress(FileNotFoundError, ConnectionError):
            return _dial(address)
        address.unlink(missing_ok=True)
        # The server is handed a socket that listens already, so nobody has to poll for it.
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(address))
            listener.listen(socket.SOMAXCONN)
            connection = _dial(address)
            _start_server(listener)
        return connection


def _dial(address: Path) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(None)  # Whatever the default is, a model may take minutes to load.
    try:
        connection.connect(str(address))
    except OSError:
        connection.close()
        raise
    return connection


def _start_server(listener: socket.socket) -> None:
    server = subprocess.Popen(
        [sys.executable, "-P", "-m", "ontobeam.models.sharing.server", str(listener.fileno())],
        pass_fds=[listener.fileno()],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=None if os.environ.get("ONTOBEAM_DEBUG") else subprocess.DEVNULL,
        start_new_session=True,  # It serves others too, whatever happens to this process.
    )
    threading.Thread(target=server.wait, daemon=True).start()
