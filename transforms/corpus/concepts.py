"""A corpus's concepts, in two parts, so that a commit neither reads mentions nor copies the table.

Readers get files of rows, to which a commit adds only the concepts that came, went or changed; a
concept's last row counts. The numbers of mentions change with every commit, and are kept apart.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontobeam.ontology.index import IndexDescriptor
from ontobeam.transforms.corpus.files import with_schema
from ontobeam.transforms.storage.artifacts import lexicons_of
from ontobeam.transforms.storage.tables import SCHEMAS, linked_row

# Version 1 had one file, without the last two columns, which was also its table of counts.
SCHEMA = pa.schema([*SCHEMAS["concepts"], ("commit", pa.int64()), ("deleted", pa.bool_())])
COUNTS = pa.schema(
    [
        *(SCHEMA.field(name) for name in ("entity_type", "concept_id", "name")),
        ("genes", pa.map_(pa.string(), pa.int64())),  # A variant's mentions, by their gene.
        ("mentions", pa.int64()),
    ]
)
_COMMONEST = 10

Changes = Mapping[tuple[str, ...], int]


def count_concepts(
    before: pa.Table,
    links: Changes,
    genes: Changes,
    indexes: Mapping[str, IndexDescriptor],
    commit: int,
) -> tuple[pa.Table, pa.Table]:
    """Gives all the counts, and the rows to add.

    `links` has the change in the number of mentions by type and concept, `genes` by gene too.
    """
    by_gene: dict[tuple[str, ...], Counter] = defaultdict(Counter)
    for (kind, concept_id, gene_id), change in genes.items():
        by_gene[kind, concept_id][gene_id] = change
    keys = sorted({*links, *by_gene})
    touched = pc.is_in(_keys(before), pa.array(map("\t".join, keys), pa.string()))
    known = {(r["entity_type"], r["concept_id"]): r for r in before.filter(touched).to_pylist()}

    lexicons, counts, rows = lexicons_of(indexes), [], []
    for kind, concept_id in keys:
        old = known.get((kind, concept_id))
        count = old or {"genes": None, "mentions": 0}
        mentions = count["mentions"] + links.get((kind, concept_id), 0)
        had = Counter(dict(count["genes"] or ()))
        has = had + by_gene[kind, concept_id]
        if mentions <= 0:
            rows += [old | {"ancestors": [], "deleted": True}] if old else []
            continue
        if not old or _leader(has) != _leader(had):
            rows.append(count := linked_row(lexicons, kind, concept_id, has))
        counts.append(count | {"genes": sorted(has.items()) or None, "mentions": mentions})
    return (
        pa.concat_tables([before.filter(pc.invert(touched)), pa.Table.from_pylist(counts, COUNTS)]),
        pa.Table.from_pylist([{"deleted": False, "commit": commit} | row for row in rows], SCHEMA),
    )


def _keys(table: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(table["entity_type"], table["concept_id"], "\t")


def _leader(genes: Counter) -> str | None:
    """A variant stands under its commonest gene, so its row is made again when that changes."""
    return min(genes, key=lambda gene_id: (-genes[gene_id], gene_id), default=None)


def join_concepts(parts: Sequence[pa.Table]) -> pa.Table:
    """Each concept's last row, from parts in the order of their writing."""
    table = pa.concat_tables(with_schema(part, SCHEMA) for part in parts)
    places = pa.table({"key": _keys(table), "place": np.arange(len(table))})
    return table.take(np.sort(places.group_by("key").aggregate([("place", "max")])["place_max"]))


def update_concepts(
    before: Sequence[pa.Table], links: Changes, indexes: Mapping[str, IndexDescriptor]
) -> pa.Table:
    """Both parts as one table, with the column `mentions`, as version 1 stored them."""
    counts = pa.concat_tables([COUNTS.empty_table(), *(with_schema(t, COUNTS) for t in before)])
    counts, added = count_concepts(counts, links, {}, indexes, 0)
    rows = join_concepts([*before, added]).select(SCHEMAS["concepts"].names)
    rows = rows.take(pc.index_in(_keys(counts), _keys(rows).combine_chunks()))
    return rows.append_column("mentions", counts["mentions"])


def commonest(concepts: pa.Table) -> list[dict[str, Any]]:
    rows = concepts.select(["concept_id", "name", "entity_type", "mentions"])
    order = [("mentions", "descending"), ("concept_id", "descending")]
    return rows.take(pc.select_k_unstable(rows, _COMMONEST, order)).to_pylist() if rows else []
