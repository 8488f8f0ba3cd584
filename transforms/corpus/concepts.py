"""A corpus's concepts table, which keeps each concept's count so that no commit reads mentions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ontobeam.ontology.index import IndexDescriptor
from ontobeam.transforms.corpus.files import with_schema
from ontobeam.transforms.storage.artifacts import lexicons_of
from ontobeam.transforms.storage.tables import SCHEMAS, linked_row

_SCHEMA = pa.schema(
    [
        *SCHEMAS["concepts"],
        ("genes", pa.map_(pa.string(), pa.int64())),  # A variant's mentions, by their gene.
        ("mentions", pa.int64()),
    ]
)
_COMMONEST = 10


def update_concepts(
    before: Sequence[pa.Table],
    links: Mapping[tuple[str, ...], int],
    indexes: Mapping[str, IndexDescriptor],
    genes: Mapping[tuple[str, ...], int] | None = None,
) -> pa.Table:
    """`links` has the change in the number of mentions by type and concept, `genes` by gene too."""
    table = pa.concat_tables([_SCHEMA.empty_table(), *(with_schema(t, _SCHEMA) for t in before)])
    by_gene: dict[tuple[str, ...], Counter] = defaultdict(Counter)
    for (kind, concept_id, gene_id), change in (genes or {}).items():
        by_gene[kind, concept_id][gene_id] = change
    changes = dict.fromkeys(by_gene, 0) | dict(links)

    # A variant stands under its commonest gene, so its row is made again when those counts change.
    keys = list(zip(*table.select(["entity_type", "concept_id"]).to_pydict().values(), strict=True))
    stale = pa.array([key in by_gene for key in keys], pa.bool_())
    for row in table.filter(stale).to_pylist():
        changes[row["entity_type"], row["concept_id"]] += row["mentions"]
        by_gene[row["entity_type"], row["concept_id"]].update(dict(row["genes"] or ()))
    counts = [
        0 if key in by_gene else count + changes.pop(key, 0)
        for key, count in zip(keys, table["mentions"].to_pylist(), strict=True)
    ]
    table = table.drop_columns("mentions").append_column("mentions", pa.array(counts, pa.int64()))

    lexicons, new = lexicons_of(indexes), []
    for (kind, concept_id), count in sorted(changes.items()):
        own = +by_gene[kind, concept_id]
        row = linked_row(lexicons, kind, concept_id, own)
        new.append(row | {"genes": sorted(own.items()) or None, "mentions": count})
    table = pa.concat_tables([table, pa.Table.from_pylist(new, _SCHEMA)])
    return table.filter(pc.field("mentions") > 0)


def commonest(concepts: pa.Table) -> list[dict[str, Any]]:
    rows = concepts.select(["concept_id", "name", "entity_type", "mentions"])
    order = [("mentions", "descending"), ("concept_id", "descending")]
    return rows.sort_by(order).slice(0, _COMMONEST).to_pylist()
