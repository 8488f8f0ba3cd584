"""The files under a folder or a bucket's prefix. Arrow's file systems, so reading needs no Beam."""

import contextlib
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.sources import url_scheme, without_file_scheme

BUCKET_SCHEMES = ("s3", "gs")


@dataclass(frozen=True)
class Store:
    """Names are relative to `location`, which is an absolute path or a bucket's URL."""

    location: str

    @classmethod
    def at(cls, name: str) -> "Store":
        name = without_file_scheme(name)
        if name.encode(errors="replace").decode() != name:
            raise InputError(f"{name!a}: the folder's name is not UTF-8; rename it")
        if not (scheme := url_scheme(name)):
            return cls(str(Path(name).expanduser().resolve()))
        if scheme not in BUCKET_SCHEMES:
            raise InputError(f"{name}: {scheme}:// is not supported here; use a folder, s3 or gs")
        return cls(name.rstrip("/"))

    @property
    def is_local(self) -> bool:
        return not url_scheme(self.location)

    @property
    def file_system(self) -> fs.FileSystem:
        if self.is_local:
            return fs.LocalFileSystem()
        return _bucket("/".join(self.location.split("/")[:3]))

    def url(self, name: str) -> str:
        return f"{self.location}/{name}"

    def path(self, name: str) -> str:
        """As `file_system` spells it."""
        url = self.url(name).rstrip("/")
        return url if self.is_local else url.partition("://")[2]

    def size(self, name: str) -> int | None:
        """None if there is no such file."""
        return self.file_system.get_file_info(self.path(name)).size

    def list(self, folder: str, recursive: bool = False) -> dict[str, int | None]:
        """Each entry's name and size, which is None for a folder."""
        selector = fs.FileSelector(self.path(folder), allow_not_found=True, recursive=recursive)
        root = self.path("") + "/"
        found = self.file_system.get_file_info(selector)
        return {entry.path.removeprefix(root): entry.size for entry in found}

    def open(self, name: str) -> pa.NativeFile:
        return self.file_system.open_input_file(self.path(name))

    def read(self, name: str) -> bytes:
        with self.open(name) as stream:
            return stream.read()

    def read_table(self, name: str) -> pa.Table:
        with self.open(name) as stream:
            return pq.ParquetFile(stream).read()

    def create(self, name: str) -> pa.NativeFile:
        if self.is_local:
            Path(self.path(name)).parent.mkdir(parents=True, exist_ok=True)
        return self.file_system.open_output_stream(self.path(name), compression=None)

    def write(self, name: str, content: bytes) -> None:
        """The file appears whole, as an object does, even where a retry writes it again."""
        draft = f"{name}.{uuid.uuid4().hex}" if self.is_local else name
        with self.create(draft) as stream:
            stream.write(content)
        if self.is_local:
            self.file_system.move(self.path(draft), self.path(name))

    def write_table(self, name: str, table: pa.Table) -> None:
        buffer = pa.BufferOutputStream()
        pq.write_table(table, buffer, compression="zstd")
        self.write(name, buffer.getvalue())

    def delete(self, name: str) -> None:
        """A file, or a folder with all that is in it. Another process may get there first."""
        with contextlib.suppress(FileNotFoundError):
            if self.size(name) is None:
                self.file_system.delete_dir(self.path(name))
            else:
                self.file_system.delete_file(self.path(name))


@cache
def _bucket(url: str) -> fs.FileSystem:
    try:
        return fs.FileSystem.from_uri(url)[0]
    except pa.ArrowInvalid as error:
        raise InputError(f"{url}: {error}") from error
