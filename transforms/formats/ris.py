"""RIS, as reference managers and literature databases write it."""

import re
from collections.abc import Iterator
from typing import IO

from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.citations import citation_records, has_text
from ontobeam.transforms.formats.lines import Line, cut_short
from ontobeam.transforms.formats.settings import ReadSettings
from ontobeam.transforms.formats.tagged import Fields, tagged_lines

# With one space, it would take a line of an abstract such as "CT - guided" for a tag.
_TAG = re.compile(r"([A-Z][A-Z0-9] |ER(?= -\s*$)) -")
# What Ovid, the Cochrane Library and publishers' sites put between records.
_FILLER = re.compile(
    r"\s*$|<?[0-9]+\.[\s>]*$|Record #[0-9]+|Link to the |(Provider|Database|Content|Tagformat):"
)


def read_ris(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    fields, position = None, 0
    for line, tag, text in tagged_lines(stream, source, _TAG, settings.encoding):
        if fields and tag == "TY" and fields.first("TY"):
            yield Skipped(source, fields.place, "the record has no ER line; it may be incomplete")
            fields, position = None, position + 1
        elif fields and tag == "TY" and not _is_record(fields):
            fields = None
        if fields is None and tag not in (None, "ER"):
            fields = Fields(line.place)
        if fields and tag == "ER":
            position += 1
            yield from citation_records(fields, source, position)
            fields = None
        elif fields and (tag or not _is_cut_ty(line) or _is_record(fields)):
            fields.add(tag, text)
        elif _is_cut_ty(line):
            raise cut_short(source, line)
        elif not _FILLER.match(text):
            yield Skipped(source, line.place, "the line belongs to no record")
    if fields and _is_record(fields):
        raise InputError(f"{source}, {fields.place}: the record has no ER line; it is truncated")
    if not position:
        raise InputError(f"{source}: not RIS; no line has the form 'TY  - JOUR'")


def _is_record(fields: Fields) -> bool:
    """Ovid writes further tags after a record's ER line, and they begin no other."""
    return fields.has("TY") or has_text(fields)


def _is_cut_ty(line: Line) -> bool:
    return line.unfinished and "TY  -".startswith(line.text)
