"""Gets indexes and models from the launcher to workers that don't share its disk.

A published folder has a listing with each file's hash, and is named by the hash of that listing.
So its content never changes, and a worker can verify it from its path alone. The listing is written
last: a folder without one is unfinished.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from ontobeam.models.checkpoints import cached_folder
from ontobeam.models.profile import Checkpoint, Profile
from ontobeam.ontology.cache import cache_dir
from ontobeam.ontology.checksums import sha256_of
from ontobeam.ontology.index import IndexDescriptor, open_lexicon
from ontobeam.ontology.lexicon import Lexicon
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.storage.store import Store

_LISTING = "published.json"


def publish_index(index: IndexDescriptor, folder: str) -> IndexDescriptor:
    """Copies the index under `folder`, which may be in a bucket, unless it is there."""
    known = publish_index(index.known, folder) if index.known else None
    return replace(index, location=_publish_folder(index.location, folder), known=known)


def publish_checkpoint(checkpoint: Checkpoint, folder: str) -> Checkpoint:
    """A hub id stays as it is: each worker gets that model from its cache or the hub."""
    model, differences = checkpoint.model, checkpoint.differences
    return replace(
        checkpoint,
        model=_publish_folder(model, folder) if _is_path(model) else model,
        differences=differences and _publish_folder(differences, folder),
    )


def publish_profile(profile: Profile, folder: str) -> Profile:
    return replace(
        profile,
        taggers=tuple(publish_checkpoint(tagger, folder) for tagger in profile.taggers),
        encoder=publish_checkpoint(profile.encoder, folder),
        reranker=publish_checkpoint(profile.reranker, folder),
        relations=profile.relations and publish_checkpoint(profile.relations, folder),
        context=profile.context and publish_file(profile.context, folder),
    )


def publish_file(path: str, folder: str) -> str:
    file = Path(local_file(path))
    return f"{_publish({file.name: file}, folder)}/{file.name}"


def local_index(index: IndexDescriptor) -> IndexDescriptor:
    """The index on this machine's disk. A published one is fetched into the cache, once."""
    known = local_index(index.known) if index.known else None
    return replace(index, location=_local_folder(index.location), known=known)


def lexicons_of(indexes: Mapping[str, IndexDescriptor]) -> Callable[[str], Lexicon | None]:
    """Opens a type's lexicon when it is first asked for. A type with no index gives None."""
    return cache(lambda kind: open_lexicon(local_index(indexes[kind])) if kind in indexes else None)


def local_checkpoint(checkpoint: Checkpoint) -> Checkpoint:
    differences = checkpoint.differences and _local_folder(checkpoint.differences)
    return replace(checkpoint, model=_local_folder(checkpoint.model), differences=differences)


def local_profile(profile: Profile) -> Profile:
    return replace(
        profile,
        taggers=tuple(map(local_checkpoint, profile.taggers)),
        encoder=local_checkpoint(profile.encoder),
        reranker=local_checkpoint(profile.reranker),
        relations=profile.relations and local_checkpoint(profile.relations),
        context=profile.context and local_file(profile.context),
    )


def local_file(path: str) -> str:
    """`path` is local, or what `publish_file` returned."""
    if not _is_remote(path):
        return path
    folder, _, name = path.rpartition("/")
    return str(Path(_local_folder(folder), name))


def _is_remote(path: str) -> bool:
    return "://" in str(path)


def _is_path(model: str) -> bool:
    return _is_remote(model) or Path(model).is_absolute()


def _publish_folder(source: str, folder: str) -> str:
    if _is_remote(source) and source.rpartition("/")[0] == folder.rstrip("/"):
        return source
    root = Path(_local_folder(source))
    files = {
        name.as_posix(): root / name
        for name in (path.relative_to(root) for path in root.rglob("*") if path.is_file())
        if name.name != _LISTING and not any(part.startswith(".") for part in name.parts)
    }
    if not files:
        raise InputError(f"{source} is missing or empty")
    return _publish(files, folder)


def _publish(files: dict[str, Path], folder: str) -> str:
    hashes = {name: sha256_of(path) for name, path in files.items()}
    listing = json.dumps(hashes, indent=2, sort_keys=True).encode()
    target = Store(Store.at(folder).url(_name_of(listing)))
    if target.size(_LISTING) is None:
        for name, path in files.items():
            with path.open("rb") as file:
                target.copy_in(name, file)
        target.write(_LISTING, listing)
    return target.location


def _local_folder(path: str) -> str:
    if not _is_remote(path):
        return path
    folder = cache_dir() / "published" / path.rpartition("/")[2]
    return str(cached_folder(folder, lambda draft: _fetch(Store.at(path), draft)))


def _fetch(source: Store, draft: Path) -> None:
    listing = _download(source, _LISTING, draft).read_bytes()
    if _name_of(listing) != source.location.rpartition("/")[2]:
        raise _changed(source, _LISTING)
    for name, expected in json.loads(listing).items():
        if not (draft / name).resolve().is_relative_to(draft.resolve()):
            raise InputError(f"{source.shown()} lists a file outside itself: {name}")
        if sha256_of(_download(source, name, draft)) != expected:
            raise _changed(source, name)


def _download(source: Store, name: str, draft: Path) -> Path:
    if source.size(name) is None:
        raise InputError(f"{source.shown(name)} is missing")
    (draft / name).parent.mkdir(parents=True, exist_ok=True)
    with source.stream(name) as stream, (draft / name).open("wb") as file:
        shutil.copyfileobj(stream, file)
    return draft / name


def _name_of(listing: bytes) -> str:
    return hashlib.sha256(listing).hexdigest()[:32]


def _changed(source: Store, name: str) -> InputError:
    return InputError(f"{source.shown(name)} is damaged: its checksum is wrong")
