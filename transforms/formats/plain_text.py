"""Plain text: one document a file."""

from collections.abc import Iterator
from typing import IO

from ontobeam.transforms.documents import Document, Record, Skipped
from ontobeam.transforms.formats.limits import MAX_DOCUMENT_CHARS, TEXT_TOO_LONG
from ontobeam.transforms.formats.lines import read_lines
from ontobeam.transforms.formats.settings import ReadSettings
from ontobeam.transforms.formats.sources import file_name

_PLACE = "whole file"


def read_plain_text(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    lines, size = [], 0
    for line in read_lines(stream, source, encoding=settings.encoding):
        size += len(line.text)
        if size > MAX_DOCUMENT_CHARS:
            yield Skipped(source, _PLACE, TEXT_TOO_LONG)
            return
        lines.append(line.text)
    yield Document(
        file_name(source).stem, "".join(lines), source=source, place=_PLACE, id_inferred=True
    )
