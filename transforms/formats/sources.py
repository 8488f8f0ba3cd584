"""Paths and URLs: their names, and their bytes."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO, NamedTuple, cast
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import smart_open

from ontobeam.transforms.errors import InputError

HEAD_BYTES = 64 * 1024
_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_CLOUD_EXTRAS = {"s3": "s3", "gs": "gcs"}
_HTTP_TIMEOUT_SECONDS = 60


class FileName(NamedTuple):
    """`a.b.XML.gz` is ("a.b", ".xml", ".gz")."""

    stem: str
    extension: str
    compression: str


def url_scheme(source: str) -> str:
    """Return "" for a path."""
    match = re.match(r"([A-Za-z][A-Za-z0-9+.-]+)://", source)
    return match[1].lower() if match else ""


def without_file_scheme(source: str) -> str:
    if url_scheme(source) != "file":
        return source
    return url2pathname(re.sub(r"(?i)^file://(localhost(?=/))?", "", source))


def file_name(source: str) -> FileName:
    source = without_file_scheme(source)
    if url_scheme(source) in ("http", "https"):
        source = unquote(urlsplit(source).path)
    path = PurePath(source)
    compression = path.suffix.lower() if path.suffix.lower() in _COMPRESSIONS else ""
    if compression:
        path = PurePath(path.stem)
    return FileName(path.stem, path.suffix.lower(), compression)


def check_url(url: str) -> None:
    """Raise InputError for a URL that this installation can't open. Connects to nothing."""
    scheme = url_scheme(url)
    if scheme not in ("http", "https", *_CLOUD_EXTRAS):
        raise InputError(f"{url}: {scheme}:// is not supported; use http(s), s3, gs or file")
    try:
        smart_open.parse_uri(url)
    except ImportError as error:
        raise InputError(
            f"{url}: to read {scheme}:// URLs, "
            f"run: pip install 'smart-open[{_CLOUD_EXTRAS.get(scheme, 'http')}]'"
        ) from error
    except (ValueError, RuntimeError) as error:
        raise InputError(f"{url}: not a valid URL ({error})") from error


@contextmanager
def open_source(source: str) -> Iterator[io.BufferedReader]:
    """Open the decompressed bytes, so that a first `peek` gives HEAD_BYTES of them."""
    location = without_file_scheme(source)
    scheme = url_scheme(location)
    if scheme:
        check_url(location)
    with smart_open.open(
        location,
        "rb",
        compression=file_name(source).compression or "disable",
        transport_params={"timeout": _HTTP_TIMEOUT_SECONDS} if scheme.startswith("http") else {},
    ) as stream:
        yield io.BufferedReader(cast(io.RawIOBase, stream), HEAD_BYTES)


@contextmanager
def seekable(stream: IO[bytes], source: str) -> Iterator[IO[bytes]]:
    """For formats read from their end: neither a decompressor nor every server can seek."""
    if not url_scheme(source) and not file_name(source).compression:
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        yield copy
