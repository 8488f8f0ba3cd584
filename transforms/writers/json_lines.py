"""JSON Lines: a document a line, with its mentions."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import IO

from ontobeam.transforms.writers.annotations import Annotated


def write_json_lines(documents: Iterable[Annotated], stream: IO[bytes]) -> Counter[str]:
    for document in documents:
        # In ASCII, since some readers end a line at U+2028.
        stream.write(json.dumps(document).encode() + b"\n")
    return Counter()
