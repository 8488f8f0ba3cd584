"""Fetching a file once, into the cache, with a record of what was fetched."""

import hashlib
import json
import logging
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from email.utils import parsedate
from pathlib import Path
from urllib.parse import unquote, urlsplit

import requests
from filelock import FileLock, Timeout
from tqdm import tqdm

from ontobeam.ontology import web
from ontobeam.ontology.cache import cache_dir
from ontobeam.ontology.errors import VocabularyError

RETRY_PAUSES = (1.0, 4.0, 15.0)  # Seconds.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Download:
    url: str
    downloaded: str
    release: str | None  # The server's date for the file, until a reader finds the file's own.
    sha256: str
    size: int

    @property
    def path(self) -> Path:
        return _path_of(self.url)


def download(url: str, check: Callable[[Path], object]) -> Download:
    """Give the cached copy, or fetch one. A file that `check` raises for is never cached."""
    try:
        path = _path_of(url)
        if cached := _cached(path):
            return cached
        path.parent.mkdir(parents=True, exist_ok=True)
        with _lock(path):
            return _cached(path) or _fetch_and_keep(url, path, check)
    except OSError as error:
        raise VocabularyError(f"can't save {url} in the cache ({error})") from error
    except ValueError as error:
        raise VocabularyError(f"{url} isn't a valid URL ({error})") from error


def is_cached(url: str) -> bool:
    try:
        return _cached(_path_of(url)) is not None
    except OSError:  # `download` will say what is wrong with the cache.
        return False


def not_downloaded(url: str, error: web.WebError) -> VocabularyError:
    passing = isinstance(error, web.PassingError)
    advice = "; try again, or fetch it another way and give the file's path" if passing else ""
    return VocabularyError(f"can't download {url} ({error}){advice}")


def record_release(fetched: Download, release: str) -> None:
    try:
        with _lock(fetched.path):
            if _cached(fetched.path) == fetched:
                _write_record(replace(fetched, release=release))
    except OSError as error:  # A read-only cache is still good to read from.
        _log.warning("Can't record the release of %s (%s)", fetched.url, error)


def _path_of(url: str) -> Path:
    # The name is kept for its suffix, which tells the compression.
    name = re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2], flags=re.ASCII)
    folder = hashlib.sha256(url.encode()).hexdigest()[:16]
    return cache_dir() / "downloads" / folder / (name[-100:].strip(".") or "download")


def _record_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.record.json")


def _lock(path: Path) -> FileLock:
    lock = FileLock(path.with_name(".lock"))
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        _log.warning("Waiting for another run, which is downloading %s", path.name)
    return lock


def _cached(path: Path) -> Download | None:
    try:
        record = Download(**json.loads(_record_path(path).read_bytes()))
        return record if path.stat().st_size == record.size else None
    except (FileNotFoundError, ValueError, TypeError):
        return None


def _write_record(record: Download) -> None:
    draft = record.path.with_name(".record")
    draft.write_text(json.dumps(asdict(record), indent=2) + "\n", encoding="utf-8")
    draft.replace(_record_path(record.path))


def _fetch_and_keep(url: str, path: Path, check: Callable[[Path], object]) -> Download:
    partial = path.with_name(f".partial.{path.name}")
    try:
        record = _fetch(url, partial)
        try:
            check(partial)
        except VocabularyError as error:
            raise VocabularyError(str(error).replace(str(partial), url)) from error
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    _write_record(record)  # Last: the record is what says that the file is whole.
    return record


def _fetch(url: str, target: Path) -> Download:
    def read(response: requests.Response) -> tuple[str, str]:
        return _save(response, target, _path_of(url).name), response.headers.get(
            "Last-Modified", ""
        )

    try:
        sha256, last_modified = web.get(url, read, RETRY_PAUSES)
    except web.WebError as error:
        raise not_downloaded(url, error) from error
    modified = parsedate(last_modified)
    return Download(
        url=url,
        downloaded=datetime.now(UTC).isoformat(timespec="seconds"),
        release="{:04}-{:02}-{:02}".format(*modified) if modified else None,
        sha256=sha256,
        size=target.stat().st_size,
    )


def _save(response: requests.Response, target: Path, label: str) -> str:
    """Write the body and give its hash. urllib3 raises if it is shorter than announced."""
    digest = hashlib.sha256()
    # Some servers call a .gz file's own compression an encoding; it must stay as its name says.
    decode = target.suffix not in (".gz", ".tgz")
    total = response.raw.length_remaining
    with (
        target.open("wb") as file,
        tqdm(desc=f"Downloading {label}", total=total, unit="B", unit_scale=True) as bar,
    ):
        for chunk in response.raw.stream(1 << 16, decode_content=decode):
            file.write(chunk)
            digest.update(chunk)
            bar.update(len(chunk))
    return digest.hexdigest()
