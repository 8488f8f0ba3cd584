"""Identifiers that several formats spell alike."""

import re
import zlib

from ontobeam.transforms.formats.sources import file_name

_DOI_PREFIX = re.compile(r"\A(?:https?://(?:dx\.)?doi\.org/|doi: *)", re.IGNORECASE)
# A whole line, since a note may also cite other papers.
_NOTED_PMID = re.compile(r"^ *(?:PMID|PubMed ID): *([0-9]+)\s*$", re.IGNORECASE | re.MULTILINE)


def concept_ids(value: str) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip() for part in re.split(r"[|+,;]", value))))


def plain_doi(value: str) -> str:
    return _DOI_PREFIX.sub("", value.strip())


def noted_pmid(note: str) -> str:
    """The PMID that a reference manager keeps in a field of free text, or ""."""
    found = set(_NOTED_PMID.findall(note))
    return found.pop() if len(found) == 1 else ""


def positional_id(source: str, position: int, text: str) -> str:
    """For a record with no id. The checksum keeps apart the many exports that have one name."""
    name = file_name(source)
    checksum = zlib.crc32(text.encode(errors="replace"))
    return f"{name.stem}{name.extension}#{position}-{checksum:08x}"
