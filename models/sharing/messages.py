"""What passes between the model server and its clients."""

import pickle
import socket
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ontobeam.models.profile import Checkpoint, Role

_SIZE = struct.Struct("Q")


class Model(NamedTuple):
    """Every request names its model in full, so that a new server can take over at any point."""

    checkpoint: Checkpoint
    role: Role
    cache: Path
    fingerprint: str  # A folder's weights may change while a server lives.


class Rows(NamedTuple):
    """Sequences end to end, which are far quicker to send than a list of them."""

    values: np.ndarray
    lengths: np.ndarray

    @classmethod
    def join(cls, rows: Any, dtype: type) -> "Rows":
        return cls(np.concatenate(rows, dtype=dtype), np.array([len(row) for row in rows]))

    def split(self) -> list[np.ndarray]:
        ends = self.lengths.cumsum().tolist()
        return [self.values[start:end] for start, end in zip([0, *ends], ends, strict=False)]


class Request(NamedTuple):
    """With no rows it asks for the model's description, and with no model, if there is a GPU."""

    model: Model | None = None
    rows: dict[str, Rows] | None = None


class Reply(NamedTuple):
    value: Any = None
    error: str | None = None  # For the user. Asking again wouldn't help.
    crash: str | None = None  # Why the server is ending. Another may do better.
    warnings: tuple[str, ...] = ()


def send(connection: socket.socket, message: Request | Reply) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    connection.sendall(_SIZE.pack(len(data)) + data)


def receive(connection: socket.socket) -> Any:
    (size,) = _SIZE.unpack(_read(connection, _SIZE.size))
    return pickle.loads(_read(connection, size))


def _read(connection: socket.socket, size: int) -> bytearray:
    """In one call if it can: after each, a thread would wait its turn for the interpreter."""
    data = bytearray(size)
    left = memoryview(data)
    while left:
        if not (count := connection.recv_into(left, 0, socket.MSG_WAITALL)):
            raise ConnectionResetError("the other end has closed")
        left = left[count:]
    return data
