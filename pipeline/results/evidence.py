"""The sentences that mention a concept, and the concepts that share them."""

import logging
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.results.naming import Branch, Key, define_names, find_branch
from ontobeam.pipeline.results.sentences import sentences_around
from ontobeam.pipeline.results.views import Result

# Larger tables, joins and sorts spill to disk. Each thread needs memory of its own.
_LIMITS = "SET memory_limit = '1GB'; SET operator_memory_limit = '300MB'; SET threads = 2"
_QUOTATION = """
    doc_id, year, substring(text, sentence_start + 1, sentence_end - sentence_start) AS sentence,
    sentence_start, sentence_end, negated, uncertain,
    'Retracted Publication' IN coalesce(publication_types, []) AS retracted"""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    concept: str | None  # None ranks `partners` in all the documents.
    partners: tuple[str, ...] = ()
    years: tuple[int, int] | None = None
    by_document: bool = False  # Whether sharing a document is enough.
    include_negated: bool = False
    exclude_uncertain: bool = False
    by_count: bool = False  # Whether to rank by documents, not by association.
    limit: int | None = None  # Of concepts or, without partners, of sentences.
    sentences: int = 3  # For each partner.


class Answer(NamedTuple):
    concept: Branch | None
    partners: Branch | None
    documents: int  # Those that mention the concept, or else any partner.
    total: int  # The sentences or partners, before the limit.
    rows: DuckDBPyRelation


def find_evidence(result: Result, question: Question) -> Answer:
    sql = result.sql
    sql.execute(_LIMITS)
    define_names(sql)
    types = (result.manifest.get("settings") or {}).get("types") or ()
    concept = None if question.concept is None else find_branch(sql, [question.concept], types)
    partners = find_branch(sql, question.partners, types) if question.partners else None
    _list_wanted(sql, concept, partners)
    _gather(sql, question)
    _add_missing_sentences(sql)
    documents = _one(sql, "SELECT count(DISTINCT doc_id) FROM nearby")
    if not partners:
        return Answer(concept, None, documents, *_sentences(sql, question))
    return Answer(concept, partners, documents, *_ranking(sql, question, documents))


def _one(sql: DuckDBPyConnection, query: str) -> Any:
    return sql.execute(query).fetchall()[0][0]


def _list_wanted(sql: DuckDBPyConnection, concept: Branch | None, partners: Branch | None) -> None:
    """Numbers the concepts in question. Nothing is its own partner, nor is a kind of it."""
    subjects: frozenset[Key] = concept.members if concept else frozenset()
    others: frozenset[Key] = partners.members if partners else frozenset()
    if concept and partners and not (others := others - (subjects - concept.variants)):
        raise UsageError(
            f"all that this result has of {partners.label} is part of {concept.label}: "
            "leave out --with to read its sentences"
        )
    rows = [
        {
            "concept": number,
            "entity_type": key[0],
            "concept_id": key[1],
            "is_subject": key in subjects,
            "is_partner": key in others,
        }
        for number, key in enumerate(sorted(subjects | others))
    ]
    sql.from_arrow(pa.Table.from_pylist(rows)).create("wanted")


def _gather(sql: DuckDBPyConnection, question: Question) -> None:
    """Reads the mentions once, which is the slow step in a corpus.

    `counted` has those that count, and `nearby` those of them in the concept's documents.
    """
    sql.execute("""
        CREATE TABLE found AS
        SELECT doc_id, start, "end", sentence_start, sentence_end, concept::INTEGER AS concept,
            is_subject, is_partner, coalesce(score, 1)::FLOAT AS score, negated, uncertain
        FROM mentions JOIN wanted USING (entity_type, concept_id)""")
    own = "is_partner" if question.concept is None else "is_subject"
    kept = ["true"]
    if question.years:
        first, last = question.years
        undated = f"""
            SELECT count(*) FROM documents
            WHERE year IS NULL AND doc_id IN (SELECT doc_id FROM found WHERE {own})"""
        if count := _one(sql, undated):
            _log.info("Documents left out for lack of a year: %s", f"{count:,}")
        sql.execute(f"""
            CREATE TABLE dated AS
            SELECT doc_id FROM documents WHERE year BETWEEN {first} AND {last}""")
        kept.append("doc_id IN (FROM dated)")
    if not question.include_negated:
        denied = f"SELECT count(*) FROM found WHERE {own} AND negated AND {kept[-1]}"
        if count := _one(sql, denied):
            _log.info("Denied mentions left out: %s (--include-negated keeps them)", f"{count:,}")
        kept.append("negated IS NOT TRUE")
    if question.exclude_uncertain:
        kept.append("uncertain IS NOT TRUE")
    sql.execute(f"CREATE VIEW counted AS FROM found WHERE {' AND '.join(kept)}")
    sql.execute(f"""
        CREATE TABLE nearby AS
        FROM counted WHERE doc_id IN (SELECT doc_id FROM counted WHERE {own})""")


def _add_missing_sentences(sql: DuckDBPyConnection) -> None:
    """A corpus that an earlier release began may lack them in some documents only."""
    older = _one(sql, "SELECT count(DISTINCT doc_id) FROM nearby WHERE sentence_start IS NULL")
    if not older:
        return
    _log.warning(
        "Documents stored without sentences or negation, as by 0.2.0: %s. Their sentences are cut "
        "now, and their denied mentions count like any other. To leave those out, annotate "
        "again, or refresh with --relink.",
        f"{older:,}",
    )
    types: Any = [sql.dtype(name) for name in ("VARCHAR", "INTEGER", "INTEGER[]", "INTEGER[][]")]
    sql.create_function("sentences_around", sentences_around, types[:-1], types[-1])
    sql.execute("""
        UPDATE nearby SET sentence_start = bounds[1], sentence_end = greatest(bounds[2], "end")
        FROM (
            SELECT doc_id, unnest(starts) AS start,
                unnest(sentences_around(text, title_length, starts)) AS bounds
            FROM documents JOIN (
                SELECT doc_id, list(DISTINCT start) AS starts
                FROM nearby WHERE sentence_start IS NULL GROUP BY doc_id
            ) USING (doc_id)
        ) AS cut
        WHERE nearby.doc_id = cut.doc_id AND nearby.start = cut.start""")


def _limit(question: Question) -> str:
    return "" if question.limit is None else f"LIMIT {question.limit}"


def _sentences(sql: DuckDBPyConnection, question: Question) -> tuple[int, DuckDBPyRelation]:
    """A row for each sentence and concept. The limit counts sentences."""
    order = "ORDER BY year DESC NULLS LAST, doc_id, sentence_start"
    sentences = "(SELECT DISTINCT doc_id, sentence_start FROM nearby)"
    sql.execute(f"""
        CREATE TABLE shown AS
        SELECT doc_id, sentence_start, concept, max(sentence_end) AS sentence_end,
            bool_and(negated) AS negated, bool_and(uncertain) AS uncertain
        FROM nearby SEMI JOIN (
            SELECT doc_id, sentence_start FROM {sentences} JOIN documents USING (doc_id)
            {order} {_limit(question)}
        ) USING (doc_id, sentence_start) GROUP BY 1, 2, 3""")
    rows = sql.sql(f"""
        SELECT {_QUOTATION}, concept_id, name AS concept_name, entity_type
        FROM documents JOIN shown USING (doc_id) JOIN wanted USING (concept)
        JOIN concepts USING (entity_type, concept_id) {order}, concept_id, entity_type""")
    return _one(sql, f"SELECT count(*) FROM {sentences}"), rows


def _ranking(
    sql: DuckDBPyConnection, question: Question, documents: int
) -> tuple[int, DuckDBPyRelation]:
    """A row for each partner and quoted sentence.

    The association is Ochiai's coefficient, the cosine of two sets of documents. Unlike a test
    against chance, it still ranks well where nearly every document has the concept, as after a
    search for it.
    """
    anywhere = question.by_document or question.concept is None
    sql.execute(f"""
        CREATE TABLE pairs AS
        SELECT concept, doc_id, sentence_start, subject.score IS NULL AS apart,
            greatest(partner.sentence_end, subject.sentence_end) AS sentence_end,
            round(least(partner.score, subject.score), 1) AS score,
            greatest(partner.negated, subject.negated) AS negated,
            greatest(partner.uncertain, subject.uncertain) AS uncertain
        FROM (FROM nearby WHERE is_partner) AS partner {"LEFT" if anywhere else ""} JOIN (
            SELECT doc_id, sentence_start, max(sentence_end) AS sentence_end, max(score) AS score,
                bool_and(negated) AS negated, bool_and(uncertain) AS uncertain
            FROM nearby WHERE is_subject GROUP BY 1, 2
        ) AS subject USING (doc_id, sentence_start)""")
    association = f"documents / sqrt({documents} * all_documents)"
    first = "documents" if question.by_count else "association"
    sql.execute(f"""
        CREATE TABLE ranked AS
        WITH shared AS (
            SELECT concept, count(DISTINCT doc_id) AS documents FROM pairs GROUP BY 1
        ), everywhere AS (
            SELECT concept, count(DISTINCT doc_id) AS all_documents
            FROM counted SEMI JOIN shared USING (concept) GROUP BY 1
        )
        SELECT row_number() OVER (ORDER BY {first} DESC, documents DESC, concept) AS rank, *
        FROM (
            SELECT *, {"NULL::DOUBLE" if question.concept is None else association} AS association
            FROM shared JOIN everywhere USING (concept)
        ) ORDER BY rank {_limit(question)}""")
    best_first = """ORDER BY apart, negated IS TRUE, uncertain IS TRUE, score DESC,
        sentence_end - sentence_start, doc_id, sentence_start"""
    sql.execute(f"""
        CREATE TABLE best AS
        SELECT *, row_number() OVER (PARTITION BY concept {best_first}) AS place FROM (
            FROM pairs SEMI JOIN ranked USING (concept)
            QUALIFY row_number() OVER (PARTITION BY concept, doc_id {best_first}) = 1
        ) QUALIFY place <= {question.sentences}""")
    sql.execute(f"""
        CREATE TABLE quoted AS
        SELECT concept, place, {_QUOTATION} FROM documents JOIN best USING (doc_id)""")
    rows = sql.sql("""
        SELECT rank, concept_id, name AS concept_name, entity_type, documents, all_documents,
            round(association, 4) AS association, quoted.* EXCLUDE (concept, place)
        FROM ranked JOIN wanted USING (concept) JOIN concepts USING (entity_type, concept_id)
        LEFT JOIN quoted USING (concept) ORDER BY rank, place""")
    return _one(sql, "SELECT count(DISTINCT concept) FROM pairs"), rows
