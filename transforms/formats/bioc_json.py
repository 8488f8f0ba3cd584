"""BioC JSON: a collection, PubTator3's list, or bare documents; alone, in an array or in lines."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import ijson

from ontobeam.ontology.decoding import codec_for
from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.bioc import bioc_records
from ontobeam.transforms.formats.limits import MAX_RECORD_SIZE, RECORD_TOO_LONG
from ontobeam.transforms.formats.lines import wrong_encoding
from ontobeam.transforms.formats.settings import ReadSettings

_Event = tuple[str, Any]

# The C parser is faster, but turns a lone surrogate into "?" or into another character.
_PARSER = ijson.get_backend("python")
_DOCUMENT_LISTS = ("documents", "PubTator3")
_DEPTH_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_CHUNK_BYTES = 64 * 1024
_TOO_LARGE = object()


class _Meter:
    """Parses a stream, and counts its bytes so that a record can be bounded."""

    def __init__(self, stream: IO[bytes], encoding: str | None):
        self._stream = stream
        self._chunk = stream.read(_CHUNK_BYTES)
        self.codec = codec_for(self._chunk, encoding)
        self._decoder = codecs.getincrementaldecoder(self.codec)()
        self.bytes_read = 0

    def events(self) -> Iterator[_Event]:
        found = ijson.sendable_list()
        parser = _PARSER.basic_parse_coro(found, multiple_values=True)
        last_event = 0
        try:
            while chunk := self._chunk:
                if text := self._decoder.decode(chunk):  # To the parser, no text is the end.
                    parser.send(text.encode())
                self.bytes_read += len(chunk)
                last_event = self.bytes_read if found else last_event
                if self.bytes_read - last_event > MAX_RECORD_SIZE:  # A string is held whole.
                    raise ijson.JSONError(RECORD_TOO_LONG)
                yield from found
                found.clear()
                self._chunk = self._stream.read(_CHUNK_BYTES)
            parser.close()
        except ijson.JSONError:
            yield from found  # So that the message names the document that has the fault.
            raise
        finally:
            with suppress(ijson.JSONError):  # Left within a value, it would raise when collected.
                parser.close()
        yield from found


def read_bioc_json(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    position, meter = 0, _Meter(stream, settings.encoding)
    try:
        for position, node in enumerate(_documents(meter), 1):
            place = f"document {position}"
            if node is _TOO_LARGE:
                yield Skipped(source, place, RECORD_TOO_LONG)
            else:
                yield from bioc_records(node, source, place, position)
    except ijson.JSONError as error:
        raise InputError(f"{source}, document {position + 1}: {_describe(error)}") from error
    except UnicodeError as error:
        problem = wrong_encoding(settings.encoding, meter.codec)
        raise InputError(f"{source}, document {position + 1}: {problem}") from error


def _documents(meter: _Meter) -> Iterator[object]:
    events = meter.events()
    for kind, value in events:
        if kind == "start_map":
            yield from _collection_or_document(events, meter)
        elif kind not in _DEPTH_STEPS:
            yield value


def _collection_or_document(events: Iterator[_Event], meter: _Meter) -> Iterator[object]:
    fields, is_collection, start = {}, False, meter.bytes_read
    for _, key in iter(events.__next__, ("end_map", None)):
        first = next(events)
        if key in _DOCUMENT_LISTS and first[0] == "start_array":
            is_collection = True
            for item in iter(events.__next__, ("end_array", None)):
                yield _value(item, events, meter, meter.bytes_read)
        elif (value := _value(first, events, meter, start)) is not _TOO_LARGE:
            fields[key] = value
    if not is_collection:
        yield _TOO_LARGE if meter.bytes_read - start > MAX_RECORD_SIZE else fields


def _value(event: _Event, rest: Iterator[_Event], meter: _Meter, start: int) -> object:
    """Read to the end of the value that `event` opens, and keep it unless it passes the limit."""
    builder, depth = ijson.ObjectBuilder(), 0
    while True:
        fits = meter.bytes_read - start <= MAX_RECORD_SIZE
        if fits:
            builder.event(*event)
        depth += _DEPTH_STEPS.get(event[0], 0)
        if not depth:
            return builder.value if fits else _TOO_LARGE
        event = next(rest)


def _describe(error: Exception) -> str:
    detail = str(error).partition("\n")[0][:100]
    return detail if detail == RECORD_TOO_LONG else f"the JSON is truncated or malformed ({detail})"
