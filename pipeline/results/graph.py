"""A result's relations as a graph: one edge for all the documents that state a thing."""

from collections import Counter
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ontobeam.pipeline.results.predicates import UNDIRECTED
from ontobeam.pipeline.results.saving import each_row
from ontobeam.pipeline.results.views import Result
from ontobeam.transforms.writers.kgx import node_id, write_edges, write_nodes

FILES = ("nodes.tsv", "edges.tsv")

_NODES = """
    SELECT concept_id, entity_type, name, synonyms, xrefs FROM concepts SEMI JOIN (
        SELECT unnest([subject_type, object_type]) AS entity_type,
            unnest([subject_id, object_id]) AS concept_id
        FROM relations
    ) USING (entity_type, concept_id) ORDER BY concept_id, entity_type"""
# Sorted, not gathered with list(), which doesn't spill to disk.
_STATEMENTS = f"""
    SELECT * EXCLUDE (text, sections),
        substring(text, sentence_start + 1, sentence_end - sentence_start) AS sentence,
        predicate IN {UNDIRECTED} AND (subject_type, subject_id) > (object_type, object_id) AS turn,
        if(turn, [object_id, object_type], [subject_id, subject_type]) AS one,
        if(turn, [subject_id, subject_type], [object_id, object_type]) AS other
    FROM relations JOIN documents USING (doc_id)
    ORDER BY one, other, predicate, score DESC, doc_id, turn"""


def write_graph(result: Result, folder: Path) -> Counter[str]:
    nodes = groupby(
        each_row(result.sql.sql(_NODES)), lambda row: node_id(row["entity_type"], row["concept_id"])
    )
    with (folder / FILES[0]).open("wb") as stream:
        changes = write_nodes((list(rows) for _, rows in nodes), stream)
    edges = groupby(each_row(result.sql.sql(_STATEMENTS)), itemgetter("one", "other", "predicate"))
    with (folder / FILES[1]).open("wb") as stream:
        return changes + write_edges((rows for _, rows in edges), stream)
