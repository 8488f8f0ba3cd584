"""Streams the records of an XML file, each as a small tree.

This drives expat itself because `iterparse` can't let go of a record before its end: one oversize
record would fill the memory or end the file. Expat fetches nothing, not even the DTD.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.limits import MAX_RECORD_SIZE, RECORD_TOO_LONG

_CHUNK_BYTES = 16 * 1024
_MAX_DEPTH = 200
_MAX_TAG_BYTES = 1 << 20
_START_TAG = re.compile(rb"""(?:"[^"]*"|'[^']*'|[^>"'])*""")
_NAMED_ENTITY = re.compile(rb"&(?!#|(?:amp|lt|gt|quot|apos);)([^;]*);")


class XmlRecord(NamedTuple):
    place: str
    element: Element  # Names keep their prefixes, as in "mml:math".
    problem: str | None  # Why the element is incomplete, if it is.


class XmlRecords:
    """The root's children if it is one of `containers`; else `wrapped` at any depth, or the root.

    `text_attribute` names an attribute that holds text, of which no entity may be lost.
    `entities` stands in for the DTD's definitions.
    """

    def __init__(
        self,
        source: str,
        containers: Collection[str],
        wrapped: Collection[str] = (),
        text_attribute: str = "",
        entities: Mapping[str, str] | None = None,
    ):
        self._source = source
        self._containers = containers
        self._wrapped = wrapped
        self._text_attribute = text_attribute
        self._entities = entities or {}
        self._finished: list[XmlRecord] = []
        self._bytes_fed = 0
        self._depth = 0
        self._record_depth = 0  # Of the latest record.

        self._record: XmlRecord | None = None
        self._record_start = 0
        self._builder: TreeBuilder | None = None  # None between records, and in a refused one.

        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.StartDoctypeDeclHandler = self._doctype
        self._parser.SkippedEntityHandler = self._unknown_entity

    def read(self, stream: IO[bytes]) -> Iterator[XmlRecord]:
        while chunk := stream.read(_CHUNK_BYTES):
            yield from self._feed(chunk)
        yield from self._feed(b"")
        if self._wrapped and not self._record_depth:
            raise InputError(f"{self._source}: the XML holds no <{next(iter(self._wrapped))}>")

    def _feed(self, chunk: bytes) -> list[XmlRecord]:
        """Return the records that end in this chunk. An empty chunk is the end of the file."""
        try:
            self._parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            what = "malformed XML" if chunk else "the XML is truncated or malformed"
            raise self._error(f"{what} ({expat.ErrorString(error.code)})") from error
        self._bytes_fed += len(chunk)
        # Expat holds an unfinished tag whole. Its index may wrap at 32 bits.
        position = self._parser.CurrentByteIndex
        if position != -1 and (self._bytes_fed - position) % 2**32 > _MAX_TAG_BYTES:
            raise self._error("a tag or comment is too long")
        if self._builder and self._bytes_fed - self._record_start > MAX_RECORD_SIZE:
            self._refuse(RECORD_TOO_LONG)
        finished, self._finished = self._finished, []
        return finished

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise self._error("the XML is nested too deeply")
        if self._builder:
            self._builder.start(tag, attributes)
            if self._text_attribute in attributes:
                self._check_start_tag()
        elif self._depth == 1 and tag in self._containers:
            self._wrapped = ()
        elif not self._record and (tag in self._wrapped or not self._wrapped):
            self._record_depth = self._depth
            self._builder = TreeBuilder()
            self._parser.CharacterDataHandler = self._builder.data
            element = self._builder.start(tag, attributes)
            self._record = XmlRecord(f"line {self._parser.CurrentLineNumber}", element, None)
            self._record_start = self._bytes_fed

    def _end(self, tag: str) -> None:
        if self._builder:
            self._builder.end(tag)
        if self._depth == self._record_depth and self._record:
            self._finished.append(self._record)
            self._record = None
            self._stop_building()
        self._depth -= 1

    def _doctype(
        self, name: str, system_id: str | None, public_id: str | None, has_subset: int
    ) -> None:
        if has_subset:
            raise self._error("the DOCTYPE declares entities or other markup, which is not allowed")

    def _check_start_tag(self) -> None:
        """In an attribute, expat drops an entity that it doesn't know without telling."""
        tag = _START_TAG.match(self._parser.GetInputContext() or b"")
        if tag and (entity := _NAMED_ENTITY.search(tag[0])):
            self._unknown_entity(entity[1].decode(errors="replace"), False)

    def _unknown_entity(self, name: str, is_parameter: int) -> None:
        if self._builder and name in self._entities:
            self._builder.data(self._entities[name])
            return
        problem = f"the entity &{name[:30]}; is not defined in the file"
        if self._record is None:
            raise self._error(problem)
        self._refuse(problem)

    def _refuse(self, problem: str) -> None:
        if self._record and not self._record.problem:
            self._record = self._record._replace(problem=problem)
            self._stop_building()

    def _stop_building(self) -> None:
        self._builder = None
        self._parser.CharacterDataHandler = None

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self._source}, line {self._parser.CurrentLineNumber}: {problem}")
