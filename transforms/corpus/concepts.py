"""A corpus's concepts table, which keeps each concept's count so that no commit reads mentions."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ontobeam.ontology.index import IndexDescriptor, open_lexicon
from ontobeam.transforms.storage.artifacts import local_index
from ontobeam.transforms.storage.tables import SCHEMAS, concept_row

_SCHEMA = SCHEMAS["concepts"].append(pa.field("mentions", pa.int64()))
_COMMONEST = 10


def update_concepts(
    before: Sequence[pa.Table],
    links: Mapping[tuple[str, ...], int],
    indexes: Mapping[str, IndexDescriptor],
) -> pa.Table:
    """`links` has the change in the number of mentions, by type and concept."""
    table = pa.concat_tables(before) if before else _SCHEMA.empty_table()
    changes = dict(links)
    columns = table.select(["entity_type", "concept_id", "mentions"]).to_pydict().values()
    counts = [n + changes.pop((kind, key), 0) for kind, key, n in zip(*columns, strict=True)]
    table = table.drop_columns("mentions").append_column("mentions", pa.array(counts, pa.int64()))
    lexicon = cache(lambda kind: open_lexicon(local_index(indexes[kind])))
    new = [
        concept_row(lexicon(kind), kind, concept_id) | {"mentions": count}
        for (kind, concept_id), count in sorted(changes.items())
    ]
    table = pa.concat_tables([table.cast(_SCHEMA), pa.Table.from_pylist(new, _SCHEMA)])
    return table.filter(pc.field("mentions") > 0)


def commonest(concepts: pa.Table) -> list[dict[str, Any]]:
    rows = concepts.select(["concept_id", "name", "entity_type", "mentions"])
    order = [("mentions", "descending"), ("concept_id", "descending")]
    return rows.sort_by(order).slice(0, _COMMONEST).to_pylist()
