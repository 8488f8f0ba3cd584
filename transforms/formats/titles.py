"""Keeps apart the records that have different titles, and one id that a reader only inferred.

A meeting's abstracts share a DOI, and one database's accession number is another's PMID.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Protocol, TypeVar

from ontobeam.transforms.documents import Document

_NOT_WORDING = re.compile(r"[^\w+]+")
# Embase spells them out.
_GREEK = {code: unicodedata.name(chr(code)).split()[-1].lower() for code in range(0x3B1, 0x3CA)}


class _Key(Protocol):
    @property
    def doc_id(self) -> str: ...
    @property
    def title(self) -> str: ...  # Its `title_key`, or "" for a deletion.
    @property
    def inferred(self) -> bool: ...


K = TypeVar("K", bound=_Key)


def title_key(document: Document) -> str:
    """A hash of the title, or else of the text, whatever its case, accents and punctuation."""
    title = document.text[: document.title_length] or document.text
    if not title.isascii():
        title = unicodedata.normalize("NFKD", title).casefold().translate(_GREEK)
    wording = _NOT_WORDING.sub("", title).lower()
    return hashlib.blake2b(wording.encode(errors="replace"), digest_size=6).hexdigest()


def ids_apart(keys: Iterable[K]) -> dict[K, str]:
    """New ids for the records that need them. A title whose id was stated keeps the id."""
    by_id = defaultdict(list)
    for key in keys:
        if key.title:
            by_id[key.doc_id].append(key)
    new_ids: dict[K, str] = {}
    for records in by_id.values():
        if records[1:] and len({key.title for key in records}) > 1:
            stated = {key.title for key in records if not key.inferred}
            new_ids |= {k: f"{k.doc_id}#{k.title}" for k in records if k.title not in stated}
    return new_ids
