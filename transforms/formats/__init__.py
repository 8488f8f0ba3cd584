"""One reader for each document format, behind `read_records`."""

from ontobeam.transforms.formats.limits import MAX_DOCUMENT_CHARS
from ontobeam.transforms.formats.records import read_records

__all__ = ["MAX_DOCUMENT_CHARS", "read_records"]
