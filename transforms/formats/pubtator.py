"""PubTator: a title line, an abstract line, then tab-separated annotations."""

import io
import re
from collections.abc import Iterator
from typing import IO

from ontobeam.transforms.documents import Annotation, Document, Record, join_text


def read_pubtator(stream: IO[bytes], source: str) -> Iterator[Record]:
    for block in re.split(r"\n\s*\n", io.TextIOWrapper(stream, "utf-8-sig").read().strip()):
        first, second, *lines = block.split("\n")
        doc_id, _, title = first.split("|", 2)
        rows = [line.split("\t") for line in lines]
        yield Document(
            doc_id,
            join_text(title, second.split("|", 2)[2]),
            len(title),
            source,
            annotations=tuple(
                Annotation(int(row[1]), int(row[2]), row[4]) for row in rows if row[1].isdigit()
            ),
        )
