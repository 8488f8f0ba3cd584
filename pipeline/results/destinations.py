"""Where `export` and `query` write: all of it arrives at once, or nothing changes."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ontobeam.pipeline.results.views import read_manifest
from ontobeam.transforms.errors import InputError, OutputError
from ontobeam.transforms.storage.layout import CORPUS_FOLDERS, DELETED, MANIFEST, TABLE_FILE
from ontobeam.transforms.storage.tables import SCHEMAS


@contextmanager
def new_file(name: str, source: Path, overwrite: bool) -> Iterator[Path]:
    """Yields the path to write, which becomes `name` if the block succeeds."""
    target = _target(name, source)
    if name.endswith("/") or (target.exists() and not target.is_file()):
        raise OutputError(f"--output {name} is a folder or a device, not a file")
    if target.exists() and not overwrite:
        raise OutputError(f"{name} exists: --overwrite replaces it")
    with _scratch_beside(target) as scratch:
        staged = scratch / Path(name).name
        yield staged
        staged.replace(target)


@contextmanager
def new_folder(name: str, source: Path, overwrite: bool) -> Iterator[Path]:
    """As `new_file`. Only a folder that holds a result and nothing else is ever replaced."""
    target = _target(name, source)
    if target.exists() and not target.is_dir():
        raise OutputError(f"--output {name} is a file, and this format is a folder")
    if foreign := next((path for path in target.rglob("*") if not _is_ours(path, target)), None):
        raise OutputError(f"{foreign} is not ontobeam's: move it, or choose another --output")
    if target.exists() and any(target.iterdir()) and not overwrite:
        raise OutputError(f"{name} holds an earlier result: --overwrite replaces it")
    if Path.cwd().is_relative_to(target):
        raise OutputError(f"--output {name} is the current folder: name a new one")
    with _scratch_beside(target) as scratch:
        (staged := scratch / "new").mkdir()
        yield staged
        try:
            if target.exists():
                target.rename(scratch / "old")
            staged.rename(target)
        finally:
            if not target.exists() and (scratch / "old").exists():  # Stopped between the two.
                (scratch / "old").rename(target)


def _target(name: str, source: Path) -> Path:
    if "://" in name:
        raise OutputError(f"--output {name}: only a local path can be written")
    target, source = Path(name).expanduser().resolve(), source.resolve()
    folders = SCHEMAS if (source / MANIFEST).exists() else CORPUS_FOLDERS
    in_a_table = any(target.is_relative_to(source / folder) for folder in folders)
    if in_a_table or target in (source, source / MANIFEST):
        raise OutputError(f"--output {name} would change the result that is being read")
    return target


def _is_ours(path: Path, folder: Path) -> bool:
    if path == folder / MANIFEST:
        try:
            return bool(read_manifest(folder))
        except InputError:
            return False
    if path.parent == folder:
        return path.name in (*SCHEMAS, DELETED) and path.is_dir()
    return bool(TABLE_FILE.fullmatch(path.name))


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    """A rename is atomic only within one file system."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".ontobeam-", dir=target.parent) as scratch:
        try:
            yield Path(scratch)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise OutputError(f"can't write {target}: {os.strerror(error.errno)}") from error
