"""The documents that a report shows: the first by the MD5 of their ids, as far as they fit."""

from collections import defaultdict
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ontobeam.pipeline.report.rows import Row, encode, fetch, part_of
from ontobeam.pipeline.results.naming import define_names
from ontobeam.pipeline.results.sentences import sentences_around
from ontobeam.transforms.writers.annotations import Annotated, Annotation, annotations_of
from ontobeam.transforms.writers.marking import lay_out

MOST_BYTES = 20_000_000  # For the documents and their concepts.
LARGEST_DOCUMENT = 4_000_000
_FEWEST_MENTION_BYTES = 100
_LONGEST_DEFINITION = 2000

_Key = tuple[str, str]  # A concept's type and id.


class Sample(NamedTuple):
    documents: list[Row]
    concepts: list[Row]  # Those of the documents, their ancestors, and the commonest of all.
    too_large: int  # How many documents were passed over.
    is_full: bool  # Whether MOST_BYTES ended it.


def take_sample(sql: DuckDBPyConnection, size: int) -> Sample:
    _draw(sql, size)
    known = _concepts(sql)
    commonest = sql.execute("SELECT entity_type, concept_id FROM commonest").fetchall()
    used = _with_ancestors(set(commonest), known)

    documents, too_large, room, is_full = [], 0, MOST_BYTES, False
    for row in _drawn_documents(sql):
        if row["least_bytes"] > LARGEST_DOCUMENT:
            too_large += 1
            continue
        if is_full := row["text"] is None:
            break
        document = _marked(row)
        linked = {(each["entity_type"], each["concept_id"]) for each in row["mentions"]}
        new = _with_ancestors(linked, known) - used
        needed = len(encode([document, [known[key] for key in new]]))
        if needed > LARGEST_DOCUMENT:
            too_large += 1
            continue
        if is_full := needed > room:
            break
        documents.append(document)
        used |= new
        room -= needed
    return Sample(documents, [known[key] for key in sorted(used)], too_large, is_full)


def _draw(sql: DuckDBPyConnection, size: int) -> None:
    """`fitting` leaves out what surely won't fit, so that memory doesn't grow with `size`."""
    sql.execute(f"""
        CREATE TEMP TABLE drawn AS
        WITH first AS (
            SELECT doc_id, md5(doc_id) AS draw, strlen(text) AS text_bytes
            FROM documents ORDER BY draw LIMIT {size}
        )
        SELECT doc_id, draw, text_bytes + {_FEWEST_MENTION_BYTES} * count(start) AS least_bytes
        FROM first LEFT JOIN mentions USING (doc_id) GROUP BY doc_id, draw, text_bytes""")
    sql.execute(f"""
        CREATE TEMP TABLE fitting AS
        SELECT doc_id FROM drawn WHERE least_bytes <= {LARGEST_DOCUMENT}
        QUALIFY sum(least_bytes) OVER (ORDER BY draw) <= {MOST_BYTES}""")


def _drawn_documents(sql: DuckDBPyConnection) -> list[Annotated]:
    """Those that aren't `fitting` come without a text."""
    mentions = defaultdict(list)
    for row in fetch(sql, "FROM mentions SEMI JOIN fitting USING (doc_id) ORDER BY fragments"):
        mentions[row["doc_id"]].append(row)
    query = """
        FROM drawn LEFT JOIN (FROM documents SEMI JOIN fitting USING (doc_id)) USING (doc_id)
        ORDER BY draw"""
    return [row | {"mentions": mentions[row["doc_id"]]} for row in fetch(sql, query)]


def _concepts(sql: DuckDBPyConnection) -> dict[_Key, Row]:
    """`mentions` counts the concept's descendants too, in the whole result."""
    define_names(sql)
    query = """
        WITH lineage AS (
            SELECT entity_type, concept_id, unnest(ancestors) AS ancestor FROM concepts
        ), linked AS (
            SELECT entity_type, concept_id FROM mentions SEMI JOIN fitting USING (doc_id)
            UNION SELECT entity_type, concept_id FROM commonest
        ), wanted AS (
            SELECT entity_type, ancestor FROM lineage JOIN linked USING (entity_type, concept_id)
        ), counted AS (
            SELECT entity_type, ancestor AS concept_id, sum(mentions)::BIGINT AS mentions
            FROM lineage JOIN concept_counts USING (entity_type, concept_id)
            SEMI JOIN wanted USING (entity_type, ancestor) GROUP BY 1, 2
        )
        SELECT entity_type AS type, concept_id AS id, known.name, mentions,
            coalesce(known.synonyms, []) AS synonyms, coalesce(known.xrefs, []) AS xrefs,
            coalesce(ancestors[2:], []) AS ancestors,
            if(length(definition) > $most, left(definition, $most) || '…', definition) AS definition
        FROM counted JOIN all_concepts AS known USING (entity_type, concept_id)
        LEFT JOIN concepts USING (entity_type, concept_id)"""
    rows = fetch(sql, query, most=_LONGEST_DEFINITION)
    return {(row["type"], row["id"]): row for row in rows}


def _with_ancestors(keys: set[_Key], known: dict[_Key, Row]) -> set[_Key]:
    found = {key for key in keys if key in known}
    return found | {(key[0], above) for key in found for above in known[key]["ancestors"]}


def _marked(document: Annotated) -> Row:
    """The text goes to the page in pieces, so that its marks can nest and cross."""
    spans = list(annotations_of(document))
    sentences, places = _sentences(document, spans)
    return {
        "id": document["doc_id"],
        **{column: document[column] for column in ("version", "year", "journal", "doi")},
        "retracted": "Retracted Publication" in (document["publication_types"] or ()),
        "blocks": [
            {
                "isTitle": block.is_title,
                "heading": block.heading,
                "pieces": [piece if piece.within else piece.text for piece in block.pieces],
            }
            for block in lay_out(document, spans)
        ],
        "sentences": sentences,
        "spans": [
            {
                "type": span.entity_type,
                "text": span.parts[0]["text"],
                "section": span.parts[0]["section"],
                "negated": span.parts[0]["negated"],
                "uncertain": span.parts[0]["uncertain"],
                "place": place,
                "parts": [part_of(part) for part in span.parts],
            }
            for span, place in zip(spans, places, strict=True)
        ],
    }


def _sentences(document: Annotated, spans: list[Annotation]) -> tuple[list[str], list[list[int]]]:
    """Those with a mention; and each span's sentence among them, with its start and end there."""
    text = document["text"]
    bounds = [(span.parts[0]["sentence_start"], span.parts[0]["sentence_end"]) for span in spans]
    if (None, None) in bounds:
        bounds = sentences_around(text, document["title_length"], (span.start for span in spans))
    ends: dict[int, int] = {}
    for span, (start, end) in zip(spans, bounds, strict=True):
        ends[start] = max(ends.get(start, 0), end, span.end)
    numbers = {start: number for number, start in enumerate(ends)}
    places = [
        [numbers[start], span.start - start, span.end - start]
        for span, (start, _) in zip(spans, bounds, strict=True)
    ]
    return [text[start:end] for start, end in ends.items()], places
