"""The sentences that mention a concept, and the concepts that share them or are related to it.

Every order ends in a key that no two rows share, since the report's page must give the same
answers. Strings compare by code point, and concepts by their type and then their id.
"""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.results.choosing import Key
from ontobeam.pipeline.results.naming import (
    Branch,
    UnknownNameError,
    define_names,
    find_branch,
    find_candidates,
    find_sides,
)
from ontobeam.pipeline.results.questions import (
    QUOTATION,
    Answer,
    Question,
    in_years,
    limit_clause,
    one,
    quote_best,
)
from ontobeam.pipeline.results.statements import (
    COMMONEST_PREDICATES,
    gather_statements,
    other_predicates,
    rank_statements,
)
from ontobeam.pipeline.results.views import Result, why_no_relations
from ontobeam.transforms.storage.migrations import sentences_around

# Larger tables, joins and sorts spill to disk. Each thread needs memory of its own.
_LIMITS = "SET memory_limit = '1GB'; SET operator_memory_limit = '300MB'; SET threads = 2"
_WANTED = pa.schema(
    {"concept": pa.int32(), "entity_type": pa.string(), "concept_id": pa.string()}
    | {"is_subject": pa.bool_(), "is_partner": pa.bool_(), "sides": pa.list_(pa.int32())}
    | {"name": pa.string()}
)
# A concept has a flag in a sentence if all its mentions there do.
_BY_SENTENCE = """
    doc_id, sentence_start, max(sentence_end) AS sentence_end, max(score) AS score,
    bool_and(negated) AS negated, bool_and(uncertain) AS uncertain, bool_and(family) AS family"""


def find_evidence(result: Result, question: Question) -> Answer:
    """The answer's rows must be read before `result` gets another question."""
    sql = result.sql
    sql.execute(_LIMITS)
    define_names(sql)
    if question.relation and (reason := why_no_relations(result)):
        raise UsageError(reason)
    concept = None if question.concept is None else _find_concept(result, question)
    if question.years:
        first, last = question.years
        sql.execute(f"""
            CREATE OR REPLACE TABLE dated AS
            SELECT doc_id FROM documents WHERE year BETWEEN {first} AND {last}""")
    if question.relation and not concept:
        return _pairs(result, question)
    partners = [find_branch(sql, question.partners, result.types)] if question.partners else []
    _list_wanted(sql, concept, partners, everything=bool(question.relation and not partners))
    notes = [note for branch in (concept, *partners) if branch for note in branch.notes]
    notes += _gather(sql, question)
    documents = one(sql, "SELECT count(DISTINCT doc_id) FROM nearby")
    if question.relation:
        notes += gather_statements(sql, question, len(partners))
        total, rows = rank_statements(sql, question)
        notes += [] if total else other_predicates(sql)
    else:
        notes += _add_missing_sentences(sql)
        if concept and partners:
            gather_statements(sql, question, len(partners))
            if reason := why_no_relations(result):
                notes.append(reason[0].upper() + reason[1:])
        total, rows = _ranking(sql, question, documents) if partners else _sentences(sql, question)
    return Answer(concept, tuple(partners), documents, total, rows, notes)


def _find_concept(result: Result, question: Question) -> Branch:
    """One that no mention is linked to may still be the best candidate of some."""
    try:
        return find_branch(result.sql, [question.concept or ""], result.types)
    except UnknownNameError as error:
        branch, count = find_candidates(result.sql, error.term)
        if not count:
            raise
        if question.unlinked:
            return branch
        raise UsageError(f"{error}\n{_unlinked_note(count)}") from error


def _unlinked_note(count: int) -> str:
    return f"Unlinked mentions that have it as their best candidate: {count:,} (see --unlinked)"


def _pairs(result: Result, question: Question) -> Answer:
    sql = result.sql
    sides = find_sides(sql, question.partners, result.types)
    _list_wanted(sql, None, sides, everything=len(sides) < 2)
    notes = [note for side in sides for note in side.notes]
    notes += gather_statements(sql, question, len(sides))
    asked = f"predicate = '{question.relation}'"
    notes += _undated(sql, question, f"SELECT doc_id FROM relations WHERE {asked}")
    total, rows = rank_statements(sql, question)
    documents = one(sql, f"SELECT count(DISTINCT doc_id) FROM stated WHERE {asked}")
    notes += [] if total else other_predicates(sql)
    return Answer(None, tuple(sides), documents, total, rows, notes)


def _list_wanted(
    sql: DuckDBPyConnection, concept: Branch | None, partners: Sequence[Branch], everything: bool
) -> None:
    """Numbers the concepts in question, or `everything` that is linked.

    Nothing is its own partner, nor is a kind of it. With no `partners`, all else is one.
    """
    named = concept.named if concept else {}
    subjects = {*concept.members, *named} if concept else set()
    listed: set[Key] = set()
    if everything:
        listed = set(sql.execute("SELECT entity_type, concept_id FROM concepts").fetchall())
    others = {key for branch in partners for key in branch.members} if partners else listed
    if concept:
        others = others - (subjects - concept.variants)
        if partners and not others:
            raise UsageError(
                f"all that this result has of {partners[0].label} is part of {concept.label}: "
                "leave out --with to read its sentences"
            )
    keys = sorted(subjects | others | listed)
    columns = [
        range(len(keys)),
        [kind for kind, _ in keys],
        [concept_id for _, concept_id in keys],
        [key in subjects for key in keys],
        [key in others for key in keys],
        [[side for side, each in enumerate(partners) if key in each.members] for key in keys],
        [named.get(key) for key in keys],
    ]
    sql.register("asked", pa.table(columns, schema=_WANTED))
    sql.execute("""
        CREATE OR REPLACE TABLE wanted AS
        SELECT asked.* REPLACE (coalesce(concepts.name, asked.name) AS name)
        FROM asked LEFT JOIN concepts USING (entity_type, concept_id)""")


def _gather(sql: DuckDBPyConnection, question: Question) -> list[str]:
    """Reads the mentions, which is the slow step in a corpus. Returns notes on what it leaves out.

    `counted` has those that count, and `nearby` those of them in the concept's documents.
    """
    sql.execute(f"""
        CREATE OR REPLACE TABLE found AS
        SELECT doc_id, start, "end", sentence_start, sentence_end, concept, is_subject, is_partner,
            coalesce(score, 1) AS score, negated, uncertain, family,
            if(m.concept_id IS NULL, text, NULL) AS unlinked
        FROM mentions AS m JOIN wanted ON m.entity_type = wanted.entity_type
            AND coalesce(m.concept_id, m.candidates[1].concept_id) = wanted.concept_id
        WHERE (m.concept_id IS NOT NULL OR is_subject AND overridden IS NOT TRUE)
            AND {"is_subject" if question.relation else "true"}""")
    own = "is_partner" if question.concept is None else "is_subject"
    kept = [f"unlinked IS {'NOT' if question.unlinked else ''} NULL"]
    notes = _undated(sql, question, f"SELECT doc_id FROM found WHERE {own} AND {kept[0]}")
    kept.append(in_years(question))

    def leave_out(flag: str, what: str) -> None:
        query = f"SELECT count(*) FROM found WHERE {own} AND {flag} AND {' AND '.join(kept)}"
        if count := one(sql, query):
            notes.append(f"{what} left out: {count:,} (--include-{flag} keeps them)")
        kept.append(f"{flag} IS NOT TRUE")

    if not question.include_negated:
        leave_out("negated", "Denied mentions")
    if not (question.include_family or question.relation):  # A relation holds whoever has it.
        leave_out("family", "Relatives' findings")
    if question.exclude_uncertain:
        kept.append("uncertain IS NOT TRUE")
    near = f"SELECT count(unlinked) FROM found WHERE {' AND '.join(kept[1:])}"
    if not question.unlinked and (count := one(sql, near)):
        notes.append(_unlinked_note(count))
    sql.execute(f"CREATE OR REPLACE VIEW counted AS FROM found WHERE {' AND '.join(kept)}")
    sql.execute(f"""
        CREATE OR REPLACE TABLE nearby AS
        FROM counted WHERE doc_id IN (SELECT doc_id FROM counted WHERE {own})""")
    return notes


def _undated(sql: DuckDBPyConnection, question: Question, documents: str) -> list[str]:
    query = f"SELECT count(*) FROM documents WHERE year IS NULL AND doc_id IN ({documents})"
    count = one(sql, query) if question.years else 0
    return [f"Documents left out for lack of a year: {count:,}"] if count else []


def _add_missing_sentences(sql: DuckDBPyConnection) -> list[str]:
    """A corpus that an earlier release began may lack them in some documents only."""
    older = one(sql, "SELECT count(DISTINCT doc_id) FROM nearby WHERE sentence_start IS NULL")
    if not older:
        return []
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
    sql.remove_function("sentences_around")
    return [
        f"Documents stored without sentences or negation, as by 0.2.0: {older:,}. Their sentences "
        "are cut now, and their denied mentions count like any other. To leave those out, "
        "annotate again, or refresh with --relink."
    ]


def _sentences(sql: DuckDBPyConnection, question: Question) -> tuple[int, DuckDBPyRelation]:
    """A row for each sentence and concept. The limit counts sentences."""
    order = "ORDER BY year DESC NULLS LAST, doc_id, sentence_start"
    sentences = "(SELECT DISTINCT doc_id, sentence_start FROM nearby)"
    sql.execute(f"""
        CREATE OR REPLACE TABLE shown AS
        SELECT concept, {_BY_SENTENCE}, arg_min(unlinked, (start, "end")) AS unlinked
        FROM nearby SEMI JOIN (
            SELECT doc_id, sentence_start FROM {sentences} JOIN documents USING (doc_id)
            {order} {limit_clause(question)}
        ) USING (doc_id, sentence_start) GROUP BY 1, 2, 3""")
    rows = sql.sql(f"""
        SELECT {QUOTATION}, concept_id, name AS concept_name, entity_type
            {", unlinked, round(score, 4) AS score" if question.unlinked else ""}
        FROM documents JOIN shown USING (doc_id) JOIN wanted USING (concept) {order}, concept""")
    return one(sql, f"SELECT count(*) FROM {sentences}"), rows


def _ranking(
    sql: DuckDBPyConnection, question: Question, documents: int
) -> tuple[int, DuckDBPyRelation]:
    """A row for each partner and quoted sentence.

    The association is Ochiai's coefficient, the cosine of two sets of documents. Unlike a test
    against chance, it still ranks well where nearly every document has the concept, as after a
    search for it.
    """
    alone = question.concept is None
    sql.execute(f"""
        CREATE OR REPLACE TABLE pairs AS
        SELECT concept, doc_id, sentence_start, subject.score IS NULL AS apart,
            greatest(partner.sentence_end, subject.sentence_end) AS sentence_end,
            floor(10 * least(partner.score, subject.score))::TINYINT AS tenths,
            greatest(partner.negated, subject.negated) AS negated,
            greatest(partner.uncertain, subject.uncertain) AS uncertain,
            greatest(partner.family, subject.family) AS family
        FROM (SELECT concept, {_BY_SENTENCE} FROM nearby WHERE is_partner GROUP BY ALL) AS partner
        {"LEFT" if question.by_document or alone else ""} JOIN (
            SELECT {_BY_SENTENCE} FROM nearby WHERE is_subject GROUP BY ALL
        ) AS subject USING (doc_id, sentence_start)""")
    association = "NULL::DOUBLE" if alone else f"documents / sqrt({documents} * all_documents)"
    # One division of whole numbers, so that equal associations tie exactly.
    first = "documents" if question.by_count or alone else "documents * documents / all_documents"
    sql.execute(f"""
        CREATE OR REPLACE TABLE ranked AS
        WITH shared AS (
            SELECT concept, count(DISTINCT doc_id) AS documents FROM pairs GROUP BY 1
        ), everywhere AS (
            SELECT concept, count(DISTINCT doc_id) AS all_documents
            FROM counted SEMI JOIN shared USING (concept) GROUP BY 1
        )
        SELECT row_number() OVER (ORDER BY {first} DESC, documents DESC, concept) AS rank, *
        FROM shared JOIN everywhere USING (concept) ORDER BY rank {limit_clause(question)}""")
    order = "apart, negated IS TRUE, family IS TRUE, uncertain IS TRUE, tenths DESC"
    quote_best(sql, question, "SELECT pairs.*, rank FROM pairs JOIN ranked USING (concept)", order)
    rows = sql.sql(f"""
        SELECT rank, concept_id, name AS concept_name, entity_type, documents, all_documents,
            round({association}, 3) AS association,
            {"" if alone else "predicate, predicate_documents,"} quoted.* EXCLUDE (rank, place)
        FROM ranked JOIN wanted USING (concept)
        {"" if alone else f"LEFT JOIN ({COMMONEST_PREDICATES}) USING (concept)"}
        LEFT JOIN quoted USING (rank) ORDER BY rank, place""")
    return one(sql, "SELECT count(DISTINCT concept) FROM pairs"), rows
