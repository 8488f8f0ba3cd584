"""What Python callers may hand in as a document."""

from collections.abc import Mapping
from typing import Any

from ontobeam.transforms.documents import Document, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.rows import row_records

Element = Document | Mapping[str, Any] | tuple[str, str] | str


def as_document(element: Element, default_id: str = "") -> Document:
    """A Document, a row with a plain corpus's columns, an id and a text, or a text alone."""
    if isinstance(element, Document):
        return element
    if isinstance(element, str) and default_id:
        element = {"id": default_id, "text": element}
    elif isinstance(element, tuple) and len(element) == 2:
        element = {"id": element[0], "text": element[1]}
    if not isinstance(element, Mapping):
        raise InputError(
            f"{element!r:.60} is no document: give (id, text), a dict with id and text, "
            "or a Document"
        )
    records = row_records(((str(key), value) for key, value in element.items()), "", "")
    # A caller has no errors table to look in, so what would be skipped is raised.
    if skipped := [record for record in records if isinstance(record, Skipped)]:
        raise InputError(f"{element!r:.60}: {skipped[0].reason.partition('; the document')[0]}")
    return next(record for record in records if isinstance(record, Document))
