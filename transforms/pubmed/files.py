"""Gets one of PubMed's files to a worker's disk, whole and with the right checksum."""

import hashlib
import logging
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import requests

from ontobeam.ontology import downloads
from ontobeam.transforms.documents import Deletion, Record
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats import read_records
from ontobeam.transforms.formats.sources import url_scheme
from ontobeam.transforms.storage.store import BUCKET_SCHEMES, Store

_TIMEOUTS = (15, 60)  # Seconds to connect, and between bytes.
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_MD5 = re.compile(rb"\b[0-9a-fA-F]{32}\b")  # In NLM's layout or md5sum's.

T = TypeVar("T")

_log = logging.getLogger(__name__)


class SourceFile(NamedTuple):
    location: str
    has_md5: bool = False
    source: str | None = None  # What its documents call it, if not `location`.


def read_checked(file: SourceFile) -> Iterator[Record]:
    source = file.source or file.location
    with _on_disk(file.location) as path:
        if file.has_md5:
            _check_md5(path, file.location)
        try:
            for record in read_records(str(path)):
                yield record if isinstance(record, Deletion) else replace(record, source=source)
        except InputError as error:
            raise InputError(str(error).replace(str(path), source)) from error


def _check_md5(path: Path, location: str) -> None:
    with _on_disk(f"{location}.md5") as listed, listed.open("rb") as stream:
        expected = _MD5.search(stream.read(4096))
    if not expected:
        raise InputError(f"{location}.md5 holds no MD5 checksum")
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
    if digest.hexdigest() != expected[0].decode().lower():
        raise InputError(f"{location} doesn't match its .md5 file: it is damaged or cut short")


@contextmanager
def _on_disk(location: str) -> Iterator[Path]:
    if not (scheme := url_scheme(location)):
        yield Path(location)
        return
    folder, _, name = location.rpartition("/")
    with tempfile.TemporaryDirectory(prefix="ontobeam-") as scratch:
        path = Path(scratch, name)
        if scheme in BUCKET_SCHEMES:
            with Store(folder).open(name) as stream, path.open("wb") as copy:
                shutil.copyfileobj(stream, copy, 8 << 20)
        else:
            http_get(location, lambda response: _save(response, path))
        yield path


def _save(response: requests.Response, path: Path) -> None:
    if path.suffix == ".gz":  # Some servers call the file's own compression an encoding.
        response.raw.headers.discard("Content-Encoding")
    with path.open("wb") as copy:
        copy.writelines(response.iter_content(1 << 16))


def http_get(url: str, read: Callable[[requests.Response], T]) -> T:
    """Tries again after a failure that may pass, such as a transfer that is cut short."""
    headers = {"Accept-Encoding": "identity", "User-Agent": "ontobeam"}
    for pause in (*downloads.RETRY_PAUSES, None):
        try:
            with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUTS) as response:
                if response.status_code == 200:
                    return read(response)
                problem = f"HTTP {response.status_code} {response.reason}"
                if response.status_code not in _PASSING_STATUSES:
                    break
        except requests.exceptions.ChunkedEncodingError:
            problem = "the download was cut short"
        except requests.exceptions.SSLError as error:
            problem = f"no secure connection: {error}"
        except (requests.ConnectionError, requests.Timeout):
            problem = "the server can't be reached"
        except requests.RequestException as error:
            problem = str(error)
            break
        if pause is not None:
            _log.warning("%s: %s; trying again in %g s", url, problem, pause)
            time.sleep(pause)
    raise InputError(f"{url}: {problem}")
