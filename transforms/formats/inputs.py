"""Turns the INPUT arguments into the files to read, in the order in which later records win."""

import dataclasses
import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.detection import EXTENSIONS, Format
from ontobeam.transforms.formats.records import source_format
from ontobeam.transforms.formats.settings import DEFAULTS, ReadSettings
from ontobeam.transforms.formats.sources import (
    check_url,
    file_name,
    url_scheme,
    without_file_scheme,
)
from ontobeam.transforms.storage.layout import MANIFEST
from ontobeam.transforms.storage.tables import SCHEMAS

_PUBMED_NAME = re.compile(r"(?:pubmed|medline)(?:sample)?(\d\d)n(\d{4,})", re.IGNORECASE)
_NOTICE_NAME = re.compile(
    r"readme([._ -].*)?|.*[._ -]readme|licen[cs]e|copying|notice|changelog"
    r"|(.*[._-])?(checksums?|(md5|sha\d+)sums?)|md5|sha\d+",
    re.IGNORECASE,
)
_SIDE_FILE = re.compile(r"\.(md5|sha\d*|crc|sig|asc|bak|html?)|.*~")
_NO_DOCUMENTS = (
    Format.ARCHIVE,
    Format.COMPRESSED,
    Format.BINARY,
    Format.HTML,
    Format.OTHER_XML,
    Format.OTHER_JSON,
    Format.PMIDS,
    Format.UNKNOWN,
)


class Inputs(NamedTuple):
    files: list[str]  # Absolute paths and URLs.
    ignored: list[str]  # What a folder or glob had besides. A hidden folder is one entry.


def find_inputs(
    patterns: Sequence[str], exclude: str | None = None, settings: ReadSettings = DEFAULTS
) -> Inputs:
    """Expand files, folders, globs and URLs. `exclude` is the run's output folder."""
    if not patterns:
        raise InputError("no input was given")
    output = _absolute(exclude).resolve() if exclude else None
    files: list[str] = []
    ignored: set[str] = set()
    for pattern in patterns:
        try:
            found = _expand(pattern, output, settings)
        except OSError as error:
            raise InputError(f"{error.filename or pattern}: {error.strerror}") from error
        files += found.files
        ignored.update(found.ignored)

    # A link keeps its own name, which tells its format and order, but counts as its target.
    unique: dict[str, str] = {}
    for file in sorted(files, key=_order):
        unique.setdefault(file if url_scheme(file) else os.path.realpath(file), file)
    return Inputs(list(unique.values()), sorted(ignored.difference(files)))


def _order(file: str) -> tuple[bool, int, int, str]:
    match = _PUBMED_NAME.match(file_name(file).stem)
    return (False, int(match[1]), int(match[2]), file) if match else (True, 0, 0, file)


def _absolute(path: str) -> Path:
    absolute = Path(os.path.expanduser(without_file_scheme(path))).absolute()  # noqa: PTH111
    if ".." in absolute.parts:  # After a link, ".." can't be cancelled by spelling alone.
        last = max(i for i, part in enumerate(absolute.parts) if part == "..") + 1
        return Path(*absolute.parts[:last]).resolve().joinpath(*absolute.parts[last:])
    return absolute


def _expand(pattern: str, output: Path | None, settings: ReadSettings) -> Inputs:
    if not pattern:
        raise InputError("an input's name is empty")
    if url_scheme(pattern) not in ("", "file"):
        check_url(pattern)
        if pattern.endswith("/") or "*" in pattern.partition("?")[0]:
            raise InputError(f"{pattern}: a URL must name one file")
        return Inputs([pattern], [])

    path = _absolute(pattern)
    if path.is_file():
        return Inputs([str(path)], [])
    if path.is_dir():
        base, matches = path, [path]
    elif path.exists():
        raise InputError(f"{pattern}: not a regular file or a folder")
    else:
        base, matches = _match_glob(pattern, path)

    is_output = base.resolve() == output
    if output and base.resolve().is_relative_to(output):
        output = None  # The input lies in the output folder, so it was asked for by name.
    found = Inputs([], [])
    visited: set[Path] = set()
    for match in matches:
        for file in _walk(match, base, output, visited):
            wanted = (
                not _is_hidden(file, base)
                and not _is_earlier_result(file, None if is_output else base, path)
                and _may_hold_documents(file, settings)
            )
            (found.files if wanted else found.ignored).append(str(file))
    if not found.files:
        others = f" ({len(found.ignored)} other files were ignored)" if found.ignored else ""
        raise InputError(f"{pattern}: no documents found{others}")
    return found


def _match_glob(pattern: str, path: Path) -> tuple[Path, list[Path]]:
    """Return the deepest folder that exists as spelled, brackets and all, and the matches in it."""
    base = next(parent for parent in path.parents if parent.is_dir())
    rest = str(path.relative_to(base))
    if not re.search(r"[*?[]", rest):
        raise InputError(f"{pattern}: no such file or folder")
    # Path.glob's "**" matches no files before Python 3.13.
    names = glob.glob(rest, root_dir=base, recursive=True, include_hidden=True)  # noqa: PTH207
    if not names:
        raise InputError(f"{pattern}: nothing matches")
    return base, [base / name for name in sorted(names)]


def _walk(path: Path, base: Path, output: Path | None, visited: set[Path]) -> Iterator[Path]:
    real = Path(os.path.realpath(path))
    if (output and real.is_relative_to(output)) or _is_hidden(path.parent, base):
        return
    if not path.is_dir() or _is_hidden(path, base):
        yield path
    elif real not in visited:  # Links to folders are followed, and may form a loop.
        visited.add(real)
        for child in sorted(path.iterdir()):
            yield from _walk(child, base, output, visited)


def _is_hidden(path: Path, base: Path) -> bool:
    below = path.parts[len(base.parts) :]
    # "~$" is Office's lock file, and "_temporary" Spark's unfinished work.
    return any(
        part.startswith((".", "~$")) or part in ("__MACOSX", "_SUCCESS", "_temporary")
        for part in below
    )


def _is_earlier_result(file: Path, named: Path | None, pattern: Path) -> bool:
    """Of another run's tables, `documents` alone is input, and only where it was asked for."""
    table, result = file.parent.name, file.parent.parent
    if table not in SCHEMAS or file.suffix != ".parquet":
        return False
    if not ((result / MANIFEST).is_file() and (result / "mentions").is_dir()):
        return False
    return table != "documents" or not (named == result or "documents" in pattern.parts[-2:])


def _may_hold_documents(file: Path, settings: ReadSettings) -> bool:
    """True in doubt: a damaged or unsupported data file must fail when it is read."""
    name = file_name(str(file))
    if _SIDE_FILE.fullmatch(name.extension) or _NOTICE_NAME.fullmatch(name.stem):
        return False
    if file.exists() and not file.is_file():  # A pipe or a socket.
        return False
    if name.extension in EXTENSIONS:
        return EXTENSIONS[name.extension] not in _NO_DOCUMENTS
    if _PUBMED_NAME.match(name.stem) and ".xml" in file.name.lower():
        return True  # Also as an unfinished download: pubmed26n0001.xml.gz.part.
    is_data = name.extension in (".xml", ".json")
    try:
        found = source_format(str(file), dataclasses.replace(settings, input_format=None))
    except InputError:
        return is_data or bool(name.compression)
    if settings.input_format and found is Format.UNKNOWN:
        return True
    if is_data:
        return found not in (Format.OTHER_XML, Format.OTHER_JSON)
    return found not in _NO_DOCUMENTS
