"""Opens a source, chooses its reader, and turns whatever goes wrong into an InputError."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from ontobeam.transforms.documents import Deletion, Record
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.bioc_json import read_bioc_json
from ontobeam.transforms.formats.bioc_xml import read_bioc_xml
from ontobeam.transforms.formats.delimited import read_delimited
from ontobeam.transforms.formats.detection import Format, detect_format
from ontobeam.transforms.formats.jats import read_jats
from ontobeam.transforms.formats.json_lines import read_json_lines
from ontobeam.transforms.formats.nbib import read_nbib
from ontobeam.transforms.formats.parquet import read_parquet
from ontobeam.transforms.formats.plain_text import read_plain_text
from ontobeam.transforms.formats.pubmed import read_pubmed
from ontobeam.transforms.formats.pubtator import read_pubtator
from ontobeam.transforms.formats.ris import read_ris
from ontobeam.transforms.formats.settings import DEFAULTS, ReadSettings
from ontobeam.transforms.formats.sources import HEAD_BYTES, file_name, open_source
from ontobeam.transforms.formats.xlsx import read_xlsx

_READERS: dict[Format, Callable[[IO[bytes], str, ReadSettings], Iterator[Record]]] = {
    Format.PUBMED: lambda stream, source, _: read_pubmed(stream, source),
    Format.JATS: lambda stream, source, _: read_jats(stream, source),
    Format.NBIB: read_nbib,
    Format.RIS: read_ris,
    Format.PUBTATOR: read_pubtator,
    Format.BIOC_XML: lambda stream, source, _: read_bioc_xml(stream, source),
    Format.BIOC_JSON: read_bioc_json,
    Format.JSON_LINES: read_json_lines,
    Format.DELIMITED: read_delimited,
    Format.XLSX: read_xlsx,
    Format.PARQUET: read_parquet,
    Format.PLAIN_TEXT: read_plain_text,
}


def read_records(source: str, settings: ReadSettings = DEFAULTS) -> Iterator[Record]:
    """Stream the records of a path or URL in file order.

    Damage may show only at the end of a file, so the InputError can follow records.
    """
    last_place = ""
    with _as_input_error(lambda: f"{source}, after {last_place}" if last_place else source):
        if not source.isprintable() and source.encode(errors="replace").decode() != source:
            raise InputError(f"{source!a}: the file's name is not UTF-8; rename it")
        with _open_detected(source, settings) as (stream, found):
            if found in (Format.BINARY, Format.PMIDS):
                raise InputError(f"{source}: can't read {found.value}")
            if found not in _READERS:
                readable = ", ".join(known.value for known in _READERS)
                raise InputError(f"{source}: can't read {found.value}. Formats read: {readable}")
            for record in _READERS[found](stream, source, settings):
                if not isinstance(record, Deletion):
                    last_place = record.place
                yield record


def source_format(source: str, settings: ReadSettings = DEFAULTS) -> Format:
    with opened(source, settings) as (_, found):
        return found


@contextmanager
def opened(source: str, settings: ReadSettings) -> Iterator[tuple[IO[bytes], Format]]:
    """The bytes and their format. Whatever goes wrong while they are open is an InputError."""
    with _as_input_error(lambda: source), _open_detected(source, settings) as detected:
        yield detected


@contextmanager
def _open_detected(source: str, settings: ReadSettings) -> Iterator[tuple[IO[bytes], Format]]:
    name = file_name(source)
    with open_source(source) as stream:
        head = stream.peek(HEAD_BYTES)
        found = detect_format(name.extension, head, settings)
        # A download that never began leaves no bytes, which gzip takes for an empty file.
        if not head and (name.compression or found is not Format.PLAIN_TEXT):
            raise InputError(f"{source}: the file is empty")
        yield stream, found


@contextmanager
def _as_input_error(where: Callable[[], str]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each transport, decompressor and parser has its own classes.
        raise InputError(f"{where()}: {_describe(error)}") from error


def _describe(error: Exception) -> str:
    if isinstance(error, EOFError):
        return "the compressed data ends early; the file is truncated"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    detail = " ".join(str(error).split())[:200] or type(error).__name__
    if "IncompleteRead" in detail:
        return "the download was cut short"
    return f"can't be read ({detail})"
