"""BioC, as JSON and as XML, with the infons that PubTator3 uses."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import IO, Any

from lxml import etree

from ontobeam.transforms.errors import OutputError
from ontobeam.transforms.writers.annotations import (
    Annotated,
    Annotation,
    annotations_of,
    split_title,
)

_HEADER = {"source": "ontobeam", "date": "", "key": ""}  # No date, so that exports compare equal.
_METADATA = ("year", "pub_date", "journal", "doi", "language", "publication_types")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_bioc_json(documents: Iterable[Annotated], stream: IO[bytes]) -> Counter[str]:
    stream.write(json.dumps(_HEADER | {"infons": {}, "documents": []}).removesuffix("]}").encode())
    for number, document in enumerate(documents):
        stream.write((b",\n" if number else b"\n") + json.dumps(_document(document)).encode())
    stream.write(b"\n]}\n")
    return Counter()


def write_bioc_xml(documents: Iterable[Annotated], stream: IO[bytes]) -> Counter[str]:
    replaced = 0
    header = "".join(f"<{tag}>{text}</{tag}>\n" for tag, text in _HEADER.items())
    stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    stream.write(f'<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n{header}'.encode())
    for document in documents:
        if _NOT_XML.search(document["doc_id"]):
            raise OutputError(f"XML can't hold the id {document['doc_id']!r}: use --format jsonl")
        text, count = _NOT_XML.subn(" ", document["text"])
        element, in_infons = _element(_document(document | {"text": text}))
        stream.write(etree.tostring(element, encoding="UTF-8", pretty_print=True))
        replaced += count + in_infons
    stream.write(b"</collection>\n")
    return +Counter({"Characters that XML forbids replaced by a space": replaced})


def _document(document: Annotated) -> dict[str, Any]:
    text, title_length = document["text"], document["title_length"]
    annotations = list(annotations_of(document))
    halves = split_title(text, title_length)
    # An annotation must lie within its passage.
    if halves and not any(each.start <= title_length < each.end for each in annotations):
        passages = [("title", 0, halves[0]), ("abstract", title_length + 1, halves[1])]
    else:
        passages = [("title" if text and title_length == len(text) else "abstract", 0, text)]
    return {
        "id": document["doc_id"],
        "infons": {key: _infon(document[key]) for key in _METADATA if document[key]},
        "passages": [
            {
                "infons": {"type": kind},
                "offset": offset,
                "text": passage,
                "sentences": [],
                "annotations": [
                    _annotation(each, number, text)
                    for number, each in enumerate(annotations)
                    if offset <= each.start < offset + len(passage)
                ],
                "relations": [],
            }
            for kind, offset, passage in passages
        ],
        "relations": [],
    }


def _annotation(annotation: Annotation, number: int, text: str) -> dict[str, Any]:
    infons = {"type": annotation.entity_type, "identifier": _infon(annotation.ids)}
    for key, column in (("name", "concept_name"), ("score", "score")):
        values = [part[column] if part["concept_id"] else "" for part in annotation.parts]
        if any(value != "" for value in values):
            infons[key] = _infon(values)
    pieces = annotation.fragments or [{"start": annotation.start, "end": annotation.end}]
    return {
        "id": str(number),
        "infons": infons,
        "text": text[annotation.start : annotation.end],
        "locations": [{"offset": p["start"], "length": p["end"] - p["start"]} for p in pieces],
    }


def _infon(value: Any) -> str:
    return "|".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _element(document: dict[str, Any]) -> tuple[Any, int]:
    """Also counts the characters that it replaced in infons."""
    root = etree.Element("document")
    etree.SubElement(root, "id").text = document["id"]
    replaced = _add_infons(root, document["infons"])
    for passage in document["passages"]:
        parent = etree.SubElement(root, "passage")
        replaced += _add_infons(parent, passage["infons"])
        etree.SubElement(parent, "offset").text = str(passage["offset"])
        etree.SubElement(parent, "text").text = passage["text"]
        for annotation in passage["annotations"]:
            child = etree.SubElement(parent, "annotation", id=annotation["id"])
            replaced += _add_infons(child, annotation["infons"])
            for location in annotation["locations"]:
                etree.SubElement(child, "location", {k: str(v) for k, v in location.items()})
            etree.SubElement(child, "text").text = annotation["text"]
    return root, replaced


def _add_infons(element: Any, infons: dict[str, str]) -> int:
    replaced = 0
    for key, value in infons.items():
        etree.SubElement(element, "infon", key=key).text, count = _NOT_XML.subn(" ", value)
        replaced += count
    return replaced
