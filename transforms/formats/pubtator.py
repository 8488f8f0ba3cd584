"""PubTator: a title line, an abstract line, then tab-separated annotations."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO

from ontobeam.transforms.documents import Annotation, Document, Record, Skipped, join_text
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.identifiers import concept_ids
from ontobeam.transforms.formats.limits import (
    MAX_DOCUMENT_CHARS,
    MAX_RECORD_SIZE,
    RECORD_TOO_LONG,
    TEXT_TOO_LONG,
)
from ontobeam.transforms.formats.lines import Line, cut_short, read_lines
from ontobeam.transforms.formats.settings import ReadSettings

_PASSAGE = re.compile(r"([^|\t]*)\|([ta])\|")
_OFFSET = re.compile(r" *-?[0-9]{1,12} *")
_NOVELTY_OR_SCORE = re.compile(r"Novel|No|None|[0-9.]*")
_MAX_LINES = 500_000  # Of one record. Short lines cost far more memory than their characters.


@dataclass
class _Block:
    """The lines of one document."""

    doc_id: str
    place: str
    passages: dict[str, str] = field(default_factory=dict)
    others: list[Line] = field(default_factory=list)
    size: int = 0

    @property
    def too_large(self) -> bool:
        return self.size > MAX_RECORD_SIZE or len(self.others) > _MAX_LINES


def read_pubtator(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    found = False
    for block in _blocks(read_lines(stream, source, encoding=settings.encoding), source):
        if isinstance(block, Skipped):
            yield block
        else:
            found = True
            yield from _records(block, source)
    if not found:
        raise InputError(f"{source}: not PubTator; no line has the form ID|t|title")


def _blocks(lines: Iterable[Line], source: str) -> Iterator[_Block | Skipped]:
    """Group by the ids, since files that were joined often lack the blank line between two."""
    block = None
    for line in lines:
        if line.text.isspace():
            continue
        passage = _PASSAGE.match(line.text)
        if passage:
            doc_id, kind = passage[1].strip(), passage[2]
            if f"\r{doc_id}|a|" in line.text:
                raise InputError(f"{source}, {line.place}: lines must end in LF or CRLF, not in CR")
            if kind == "t" and line.unfinished:
                raise cut_short(source, line)
            if block is None or kind == "t" or doc_id != block.doc_id:
                if block:
                    yield block
                block = _Block(doc_id, line.place)
        if block is None:
            yield Skipped(source, line.place, "the line stands before any title")
            continue
        block.size += len(line.text)
        if block.too_large:
            continue
        if passage and passage[2] not in block.passages:
            block.passages[passage[2]] = _without_line_end(line.text[passage.end() :])
        else:
            block.others.append(line)
    if block:
        yield block


def _records(block: _Block, source: str) -> list[Record]:
    title, abstract = block.passages.get("t", ""), block.passages.get("a", "")
    text = join_text(title, abstract)
    if block.too_large:
        return [Skipped(source, block.place, RECORD_TOO_LONG)]
    if len(text) > MAX_DOCUMENT_CHARS:
        return [Skipped(source, block.place, TEXT_TOO_LONG)]
    if not block.doc_id:
        return [Skipped(source, block.place, "the record has no id")]

    # The file counts a separator after an empty title; our text has none.
    shift = 0 if title else 1
    annotations, skipped = [], []
    for line in block.others:
        cells = _without_line_end(line.text).split("\t")
        if _is_relation(cells):
            continue
        try:
            annotations.append(_annotation(cells, block.doc_id, shift, len(text)))
        except ValueError as error:
            if line.unfinished and len(cells) < 5:
                raise cut_short(source, line) from error
            skipped.append(Skipped(source, line.place, f"{error}; the document is kept"))
    document = Document(
        block.doc_id, text, len(title), source, block.place, annotations=tuple(annotations)
    )
    return [document, *skipped]


def _is_relation(cells: list[str]) -> bool:
    """A relation has a word where an annotation has its start, and then two ids.

    Its novelty or its score may follow. BioRED gives its direction a line of its own.
    """
    if len(cells) < 4:
        return False
    rest_fits = not any(cells[5:]) or bool(_NOVELTY_OR_SCORE.fullmatch(cells[4]))
    return (cells[3].startswith("Subject:") and not any(cells[4:])) or (
        cells[1][:1].isalpha() and rest_fits
    )


def _annotation(cells: list[str], doc_id: str, shift: int, text_length: int) -> Annotation:
    if len(cells) < 5 or not (_OFFSET.fullmatch(cells[1]) and _OFFSET.fullmatch(cells[2])):
        raise ValueError("the line is no annotation (id, start, end, text and type, with tabs)")
    if cells[0].strip() != doc_id:
        raise ValueError("the annotation has another document's id")
    # The text column is not compared: in the public corpora it is the offsets that are right.
    start, end = int(cells[1]) - shift, int(cells[2]) - shift
    if not 0 <= start < end <= text_length:
        raise ValueError(f"the annotation's offsets {cells[1]}-{cells[2]} are no span of the text")
    return Annotation(start, end, cells[4].strip(), concept_ids(cells[5] if len(cells) > 5 else ""))


def _without_line_end(text: str) -> str:
    return text.removesuffix("\n").removesuffix("\r")
