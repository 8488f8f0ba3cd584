"""CRAFT's full-text articles with their processes and cell types, from its archive or folder."""

import lzma
import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from ontobeam.transforms.documents import Annotation, DiscontinuousAnnotation, Document
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.limits import MAX_RECORD_SIZE
from ontobeam.transforms.text.fragments import fuse

SPLITS = ("train", "dev", "test")

_ANNOTATIONS = "concept-annotation/GO_BP/GO_BP/knowtator"
_CELL_TYPES = "concept-annotation/CL/CL/knowtator"  # Read if they are there.
_WANTED = re.compile(rf"(?:^|/)((?:articles/(?:ids|txt)|{_ANNOTATIONS}|{_CELL_TYPES})/[^/]+)$")
_ARCHIVE = re.compile(r".*\.(?:tar|tar\.\w+|tgz)", re.IGNORECASE)


def find_craft(name: str) -> Path | None:
    """CRAFT's folder or archive, if that is what `name` is or holds. `#SPLIT` may follow it."""
    path = Path(without_split(name)).expanduser().absolute()
    if (path / "articles/ids").is_dir() or (path.is_file() and _ARCHIVE.fullmatch(path.name)):
        return path
    # Not a folder with other corpora in it too, which would go unread.
    held = list(islice(path.glob("[!.]*"), 2))
    alone = len(held) == 1 and "craft" in held[0].name.lower() and _ARCHIVE.fullmatch(held[0].name)
    return held[0] if alone else None


def without_split(name: str) -> str:
    path, _, split = name.rpartition("#")
    return path if path and "/" not in split and not Path(name).exists() else name


def read_craft(path: Path, splits: Iterable[str]) -> Iterator[Document]:
    files = dict(_files(path))

    def text_of(name: str) -> str:
        if name not in files:
            raise InputError(f"{path}: it has no {name}, so it is not CRAFT")
        try:
            return files[name].decode()
        except UnicodeDecodeError as error:
            raise InputError(f"{path}, {name}: not UTF-8") from error

    for split in splits:
        if split not in SPLITS:
            raise InputError(f"{path}#{split}: CRAFT's splits are {', '.join(SPLITS)}")
        for pmid in text_of(f"articles/ids/craft-ids-{split}.txt").split():
            text, name = text_of(f"articles/txt/{pmid}.txt"), f"{pmid}.txt.knowtator.xml"
            try:
                root = fromstring(text_of(f"{_ANNOTATIONS}/{name}"))
                found = list(_annotations(root, text, "process"))
                if (cells := f"{_CELL_TYPES}/{name}") in files:
                    found += _annotations(fromstring(text_of(cells)), text, "cell_type")
                annotations = tuple(sorted(found))
            except (ParseError, ValueError, KeyError) as error:
                raise InputError(f"{path}, {name}: malformed ({error})") from error
            title_length = len(text.partition("\n")[0])
            yield Document(pmid, text, title_length, str(path), name, annotations=annotations)


def _files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        for folder in ("articles/ids", "articles/txt", _ANNOTATIONS, _CELL_TYPES):
            for file in (path / folder).glob("*.*"):
                yield f"{folder}/{file.name}", file.read_bytes()
        return
    try:
        with tarfile.open(path) as tar:
            for member in tar:
                if member.isfile() and (wanted := _WANTED.search(member.name)):
                    if member.size > MAX_RECORD_SIZE:
                        raise InputError(f"{path}, {member.name}: too large for an article")
                    if stream := tar.extractfile(member):
                        yield wanted[1], stream.read()
    except (tarfile.TarError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path}: truncated, or not a tar archive") from error


def _annotations(
    root: Element, text: str, label: str
) -> Iterator[Annotation | DiscontinuousAnnotation]:
    concepts = {
        mention.attrib["id"]: tuple(each.attrib["id"] for each in mention.iter("mentionClass"))
        for mention in root.iter("classMention")
    }
    for annotation in root.iter("annotation"):
        spans = [(int(s.attrib["start"]), int(s.attrib["end"])) for s in annotation.iter("span")]
        if not spans or not all(0 <= start < end <= len(text) for start, end in spans):
            raise ValueError(f"the span {spans} is not in the article")
        pieces = fuse(spans, text)
        (mention,) = annotation.iter("mention")
        whole = Annotation(pieces[0][0], pieces[-1][1], label, concepts[mention.attrib["id"]])
        yield DiscontinuousAnnotation(*whole, pieces) if len(pieces) > 1 else whole
