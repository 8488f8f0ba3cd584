"""Numbered lines of UTF-8, of a bounded length."""

import io
from collections.abc import Iterator
from typing import IO, NamedTuple

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.limits import MAX_RECORD_SIZE


class Line(NamedTuple):
    number: int
    text: str  # With its line end. Of a line over MAX_RECORD_SIZE, only the beginning.

    @property
    def place(self) -> str:
        return f"line {self.number}"

    @property
    def too_long(self) -> bool:
        return len(self.text) > MAX_RECORD_SIZE

    @property
    def unfinished(self) -> bool:
        """Whether the file ends within this line, as one that was cut short does."""
        return not self.too_long and not self.text.endswith(("\n", "\r"))


def read_lines(stream: IO[bytes], source: str, newline: str = "\n") -> Iterator[Line]:
    """Split at LF, or with `newline=""` at a lone CR too. Line ends are never translated."""
    ends = newline or ("\n", "\r")
    decoded = io.TextIOWrapper(stream, "utf-8-sig", newline=newline)
    number = 1
    try:
        while text := decoded.readline(MAX_RECORD_SIZE + 1):
            yield Line(number, text)
            while text and not text.endswith(ends):
                text = decoded.readline(1 << 20)
            number += 1
    except UnicodeDecodeError as error:
        # Decoding runs a block ahead of the lines.
        number += error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{source}, line {number}: not UTF-8 text; save the file as UTF-8"
        ) from error
    finally:
        if not stream.closed:
            decoded.detach()  # The stream is the caller's to close.


def cut_short(source: str, line: Line) -> InputError:
    return InputError(f"{source}, {line.place}: the file ends within a record; it is truncated")
