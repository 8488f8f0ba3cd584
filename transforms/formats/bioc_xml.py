"""BioC XML."""

from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element

from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.formats.bioc import Node, bioc_records
from ontobeam.transforms.formats.xml_records import XmlRecords

_COLLECTION_FIELDS = ("source", "date", "key", "infon", "version")


def read_bioc_xml(stream: IO[bytes], source: str) -> Iterator[Record]:
    records = XmlRecords(source, ("collection",)).read(stream)
    documents = (record for record in records if record.element.tag not in _COLLECTION_FIELDS)
    for position, (place, element, problem) in enumerate(documents, 1):
        if element.tag != "document":
            yield Skipped(source, place, f"<{element.tag[:40]}> is not a BioC document")
        elif problem:
            yield Skipped(source, place, problem)
        else:
            yield from bioc_records(_as_json(element), source, place, position)


def _as_json(element: Element) -> Node:
    text = element.find("text")
    return {
        "id": element.findtext("id", element.get("id", "")).strip(),
        "infons": {infon.get("key", ""): infon.text for infon in element.findall("infon")},
        "offset": element.findtext("offset"),
        "text": "" if text is None else "".join(text.itertext()),
        "locations": [location.attrib for location in element.findall("location")],
        **{
            f"{tag}s": [_as_json(child) for child in element.findall(tag)]
            for tag in ("passage", "sentence", "annotation")
        },
    }
