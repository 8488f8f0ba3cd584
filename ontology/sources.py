"""From --vocab values to concepts in three steps: parse, fetch, read.

The readers and the HTTP client are imported where they are used, to keep --help quick.
"""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ontobeam.ontology.addresses import escaped_address, public_address
from ontobeam.ontology.catalog import CATALOG, DEFAULT_SET, SETS, Entry
from ontobeam.ontology.checksums import sha256_of
from ontobeam.ontology.credits import MESH
from ontobeam.ontology.errors import VocabularyError
from ontobeam.ontology.vocabulary import Vocabulary, subtree

if TYPE_CHECKING:
    from ontobeam.ontology.downloads import Download

# Raise it with any change to what the readers give or to the names that are added to theirs, so
# that cached indexes are built again.
READER_VERSION = 6

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SourceSpec:
    entity_type: str
    name: str  # A catalog name, a path or a URL, without #ID.
    root: str | None = None
    encoding: str | None = None  # Of a plain table, if not UTF-8.


@dataclass(frozen=True)
class Source:
    """A vocabulary whose files are on this machine, or in the archives, not yet parsed."""

    entity_type: str
    name: str
    root: str | None
    branch: str  # The type whose branch is taken from MeSH or GO.
    paths: tuple[Path, ...]
    sha256: str
    downloads: tuple["Download", ...] = field(default=(), compare=False)
    encoding: str | None = None
    taught: tuple[tuple[str, str], ...] = ()  # Names, each with the MeSH id that corpora give it.

    @property
    def entry(self) -> Entry:
        return CATALOG.get(self.name) or Entry()

    @property
    def url(self) -> str | None:
        """Where it was downloaded from; of several files, the first."""
        return self.downloads[0].url if self.downloads else None

    @property
    def key(self) -> str:
        """Changes whenever the concepts could, and not when the files move."""
        facts = [READER_VERSION, self.sha256, self.entity_type, self.branch, self.root]
        facts += [self.encoding] if self.encoding else []
        facts += [self.entry.vectors] if self.entry.vectors else []
        facts += [self.entry.credit.name] if self.entry.credit else []
        facts += self.taught
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def parse_vocab_flags(flags: Sequence[str], encoding: str | None = None) -> list[SourceSpec]:
    """The sources in order of precedence, each once. Nothing is downloaded or opened."""
    try:
        b"id".decode(encoding or "utf-8", errors="replace")
    except (LookupError, UnicodeError):
        raise VocabularyError(f"--vocab-encoding {encoding}: no such encoding") from None
    specs: dict[SourceSpec, SourceSpec] = {}
    for flag in flags or [DEFAULT_SET]:
        for value in SETS.get(flag.strip().lower(), [flag]):
            spec = _parse(value)
            spec = spec if spec.name in CATALOG else replace(spec, encoding=encoding)
            specs.setdefault(_identity(spec), spec)
    return list(specs.values())


def _parse(flag: str) -> SourceSpec:
    entity_type, _, name = (part.strip() for part in escaped_address(flag).partition("="))
    flag = public_address(flag)
    if not entity_type or not name or "/" in entity_type:
        raise VocabularyError(
            f"--vocab {flag}: expected a set ({', '.join(SETS)}) or TYPE=SOURCE, "
            "such as disease=mondo or gene=genes.tsv"
        )
    root = None
    if "#" in name and not _exists(name):
        name, _, root = (part.strip() for part in name.rpartition("#"))
        if not root:
            raise VocabularyError(f"--vocab {flag}: a concept's id must follow the #")
    if name not in CATALOG and not _is_url(name) and not _exists(name):
        if "://" in name:
            raise VocabularyError(f"--vocab {flag}: a URL must start with http:// or https://")
        raise VocabularyError(
            f"--vocab {flag}: {name} is no file, folder or catalog name "
            f"(the catalog has {', '.join(CATALOG)})"
        )
    return SourceSpec(entity_type.lower(), name, root)


def _is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def _path(name: str) -> Path:
    # A shell leaves the ~ in disease=~/terms.obo as it is.
    return Path(name).expanduser().absolute()


def _exists(name: str) -> bool:
    try:
        return bool(name) and _path(name).exists()
    except (OSError, RuntimeError):  # A name that is too long, or ~ of an unknown user.
        return False


def _identity(spec: SourceSpec) -> SourceSpec:
    if spec.name in CATALOG or _is_url(spec.name):
        return spec
    return replace(spec, name=str(_path(spec.name).resolve()))


def fetch_source(spec: SourceSpec) -> Source:
    """Download the source's files if they aren't cached, and hash them.

    The archives' hashes are known, so a run whose indexes are cached never opens them.
    """
    entry = CATALOG.get(spec.name) or Entry((spec.name,) if _is_url(spec.name) else ())
    if entry.notice:
        _log.warning("%s: %s", spec.name, entry.notice)
    downloads = tuple(_download(url) for url in _urls(entry, spec))
    if downloads:
        paths = [fetched.path for fetched in downloads]
        hashes = [fetched.sha256 for fetched in downloads]
    elif entry.pinned:
        paths, hashes = [], [entry.pinned, *(archive.sha256 for archive in entry.archives)]
    else:
        paths = _local_files(spec.name)
        hashes = [_sha256(path) for path in paths]
    sha256 = hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()
    return Source(
        entity_type=spec.entity_type,
        name=public_address(spec.name),
        root=spec.root or entry.root,
        branch=entry.branch or spec.entity_type,
        paths=tuple(paths),
        sha256=sha256,
        downloads=downloads,
        encoding=spec.encoding,
    )


def _urls(entry: Entry, spec: SourceSpec) -> Sequence[str]:
    if spec.name not in CATALOG or not any("{year}" in url for url in entry.urls):
        return entry.urls
    from ontobeam.ontology.releases import newest_release

    return newest_release(entry.urls)


def _download(url: str) -> "Download":
    from ontobeam.ontology.downloads import download
    from ontobeam.ontology.readers.formats import check_whole

    return download(url, check_whole)


def _local_files(name: str) -> list[Path]:
    path = _path(name)
    if path.is_file():
        return [path]
    if not path.is_dir():  # A pipe can't be read twice, for its hash and for its concepts.
        raise VocabularyError(f"{name} is no regular file or folder")
    from ontobeam.ontology.readers.formats import files_in

    return files_in(path)


def _sha256(path: Path) -> str:
    try:
        return sha256_of(path)
    except OSError as error:
        raise VocabularyError(f"{path}: can't be read ({error.strerror})") from error


def read_source(source: Source) -> Vocabulary:
    """The source's live concepts, within its type's branch and under its root, or its mappings."""
    try:
        vocabulary = _read(source)
    except VocabularyError as error:
        if not source.downloads:
            raise
        raise VocabularyError(
            f"{error}. This is the cached copy of {source.name}; delete it to download it again"
        ) from error
    if not (vocabulary.concepts or vocabulary.mappings or vocabulary.refused):
        reasons = "".join(f"; {reason}: {count:,}" for reason, count in vocabulary.skipped.items())
        raise VocabularyError(f"{source.name}: no concepts for {source.entity_type}{reasons}")
    if source.downloads:
        vocabulary = _as_published(vocabulary, source)
    return _under_root(vocabulary, source)


def _read(source: Source) -> Vocabulary:
    if source.entry.pinned:
        module, _, function = source.entry.pinned.partition(":")
        reader = getattr(import_module(f"ontobeam.ontology.bundled.{module}"), function)
        return reader(source.branch)
    from ontobeam.ontology.readers.formats import read_files

    return read_files(source.paths, source.branch, source.root, source.encoding)


def _as_published(vocabulary: Vocabulary, source: Source) -> Vocabulary:
    """A download with its release and its credit. MeSH also gets the other vocabularies' ids."""
    from ontobeam.ontology.downloads import record_release

    for fetched in source.downloads:
        if vocabulary.release and fetched.release != vocabulary.release:
            record_release(fetched, vocabulary.release)
    release, credit = vocabulary.release or source.downloads[0].release, source.entry.credit
    vocabulary = replace(
        vocabulary, release=release, credits=[credit.of(release)] if credit else []
    )
    if credit != MESH:
        return vocabulary
    from ontobeam.ontology.bundled.mesh_ids import with_cross_references

    return with_cross_references(vocabulary, source.branch)


def _under_root(vocabulary: Vocabulary, source: Source) -> Vocabulary:
    if not source.root:
        return vocabulary
    if own := [concept for concept in vocabulary.concepts if concept.taxon == source.root]:
        return replace(vocabulary, concepts=own)  # Genes are chosen by their species too.
    try:
        return subtree(vocabulary, source.root)
    except VocabularyError as error:
        raise VocabularyError(f"{source.name}: {error}") from error
