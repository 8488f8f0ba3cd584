"""Checksums of files and indexes, and an index's check, which is quick after the first time."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

DESCRIPTOR_FILE = "index.json"
_QUICK = 16 << 20  # Fewer bytes than this are hashed at every check.


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum(folder: Path) -> str:
    digests = (bytes.fromhex(sha256_of(path)) for path in _files(folder))
    return hashlib.sha256(b"".join(digests)).hexdigest()


def is_intact(folder: Path) -> bool:
    """A note beside the folder has its files' sizes and times when they were last found whole.

    Writing to a file changes those, so a large index is hashed again only after that.
    """
    expected = json.loads((folder / DESCRIPTOR_FILE).read_bytes())["checksum"]
    states = [path.stat() for path in _files(folder)]
    if sum(state.st_size for state in states) < _QUICK:
        return checksum(folder) == expected
    note = folder.with_suffix(".checked")
    seen = repr(
        [expected, *((each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in states)]
    )
    with suppress(OSError):
        if note.read_bytes() == seen.encode():
            return True
    if checksum(folder) != expected:
        return False
    with suppress(OSError):  # The cache may be read-only.
        note.write_bytes(seen.encode())
    return True


def _files(folder: Path) -> list[Path]:
    """Hidden files, such as those that a file manager leaves, are no part of an index."""
    paths = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(path for path in paths if path.name != DESCRIPTOR_FILE)
