"""The tagged text of Web of Science and of EndNote, which is RIS under other tags."""

import re
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple

from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.citations import citation_records
from ontobeam.transforms.formats.lines import cut_short
from ontobeam.transforms.formats.settings import ReadSettings
from ontobeam.transforms.formats.tagged import Fields, tagged_lines


class _Dialect(NamedTuple):
    tag: re.Pattern[str]
    opening: str  # The tag of a record's first line.
    closing: str | None
    in_ris: Mapping[str, str]  # The tags that are read.


_WEB_OF_SCIENCE = _Dialect(
    re.compile(r"([A-Z][A-Z0-9])(?=\s|\Z)"),
    "PT",
    "ER",
    {"DI": "DO", "UT": "AN", "SO": "JF"} | {tag: tag for tag in ("TI", "AB", "PM", "PY", "LA")},
)
_ENDNOTE = _Dialect(
    re.compile(r"(%\S)(?=\s|\Z)"),
    "%0",
    None,
    {"%T": "TI", "%Q": "TT", "%X": "AB", "%D": "PY", "%J": "JF", "%B": "T2", "%G": "LA"}
    | {"%M": "AN", "%R": "DO", "%U": "UR", "%Z": "N1", "%~": "DB", "%2": "C2", "%3": "C3"},
)
_FILE_TAGS = ("FN", "VR", "EF")  # Web of Science's, outside the records.


def read_web_of_science(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    return _read(stream, source, settings, _WEB_OF_SCIENCE)


def read_endnote(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    return _read(stream, source, settings, _ENDNOTE)


def _read(
    stream: IO[bytes], source: str, settings: ReadSettings, dialect: _Dialect
) -> Iterator[Record]:
    fields, position = None, 0
    for line, tag, text in tagged_lines(stream, source, dialect.tag, settings.encoding):
        if tag == dialect.opening:
            if fields and dialect.closing:
                yield Skipped(
                    source, fields.place, "the record has no ER line; it may be incomplete"
                )
            elif fields:
                yield from citation_records(fields, source, position)
            fields, position = Fields(line.place), position + 1
        elif fields and tag and tag == dialect.closing:
            yield from citation_records(fields, source, position)
            fields = None
        elif fields:
            fields.add(tag and dialect.in_ris.get(tag, "unread"), text)
        elif position and line.unfinished and dialect.opening.startswith(line.text):
            raise cut_short(source, line)
        elif tag not in _FILE_TAGS and line.text.strip("\ufeff \t\r\n"):
            yield Skipped(source, line.place, "the line belongs to no record")
    if not position:
        raise InputError(f"{source}: no record found; each must begin with {dialect.opening}")
    if fields and dialect.closing:
        raise InputError(f"{source}, {fields.place}: the record has no ER line; it is truncated")
    if fields:
        yield from citation_records(fields, source, position)
