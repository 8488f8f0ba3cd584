"""Finds a result's concepts by a name, synonym, id or cross-reference."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.terminal import one_line
from ontobeam.transforms.entity_types import BUILT_IN_TYPES

Key = tuple[str, str]  # A concept's type and id.

_MOST_CHOICES = 20
_MOST_SUGGESTIONS = 8
_BY_ID, _BY_SYNONYM = 1, 3  # Places in `name_matches`.

# `plain_name` keeps the signs that tell "CD4- cell" from "CD4+ cell" and "CD4 cell".
# `concepts_named` keeps only the closest kind of match: a name goes before a synonym.
_DEFINITIONS = """
    CREATE OR REPLACE MACRO plain_name(name) AS (lower(strip_accents(trim(name))) || ' ')
        .replace('’', '''').replace('''s ', ' ').replace('- ', '− ').replace('-', ' ');

    CREATE OR REPLACE VIEW all_concepts AS
    SELECT entity_type, concept_id, min(name) AS name,
        any_value(synonyms) AS synonyms, any_value(xrefs) AS xrefs
    FROM (
        SELECT entity_type, concept_id, name, synonyms, xrefs FROM concepts
        UNION ALL
        SELECT entity_type, unnest(ancestors), unnest(ancestor_names),
            unnest(ancestor_synonyms), unnest(ancestor_xrefs)
        FROM concepts
    ) GROUP BY 1, 2;

    CREATE OR REPLACE MACRO name_matches(term) AS TABLE
    SELECT entity_type, concept_id, name, place FROM (
        SELECT entity_type, concept_id, name,
            [lower(id) FOR id IN list_prepend(concept_id, xrefs)] AS ids,
            CASE
                WHEN lower(trim(term)) IN ids THEN 1
                WHEN plain_name(term) = plain_name(name) THEN 2
                WHEN plain_name(term) IN [plain_name(synonym) FOR synonym IN synonyms] THEN 3
                WHEN lower(trim(term)) IN [id[instr(id, ':') + 1:] FOR id IN ids] THEN 4
            END AS place
        FROM all_concepts
    ) WHERE place IS NOT NULL;

    CREATE OR REPLACE MACRO concepts_named(term) AS TABLE
    SELECT entity_type, concept_id, name FROM name_matches(term) QUALIFY place = min(place) OVER ();

    CREATE OR REPLACE MACRO is_a(id, term) AS id IN (
        SELECT below FROM (SELECT concept_id AS below, unnest(ancestors) AS above FROM concepts)
        WHERE above IN (SELECT named.concept_id FROM concepts_named(term) AS named)
    );
"""

_log = logging.getLogger(__name__)


class Branch(NamedTuple):
    """What a user's term stands for."""

    label: str
    members: frozenset[Key]  # The linked concepts among it and its descendants.
    variants: frozenset[Key] = frozenset()  # Those of them that are variants of it, as a gene.


class _Choice(NamedTuple):
    concept_id: str
    name: str | None
    members: frozenset[Key]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.concept_id})" if self.name else self.concept_id


def define_names(sql: DuckDBPyConnection) -> None:
    """Adds the view `all_concepts`, which has the ancestors too, `concepts_named` and `is_a`."""
    sql.execute(_DEFINITIONS)


def find_branch(sql: DuckDBPyConnection, terms: Iterable[str], run_types: Iterable[str]) -> Branch:
    """Each term is a type, a concept or TYPE=CONCEPT, or several of those joined by |."""
    linked_types = sql.execute("SELECT DISTINCT entity_type FROM concepts").fetchall()
    types = {*run_types, *(kind for (kind,) in linked_types)}
    wanted = [each for term in terms for each in _split(term, types | {*BUILT_IN_TYPES})]
    empty = (types | {*BUILT_IN_TYPES}) - {kind for (kind,) in linked_types}
    if others := [each for each in wanted if each.lower() not in empty]:
        for each in sorted({*wanted} - {*others}):
            _log.warning("This result has no linked mention of the type %s", each.lower())
    branches = [_branch(sql, each, types) for each in others or wanted]
    return Branch(
        " or ".join(branch.label for branch in branches),
        frozenset(key for branch in branches for key in branch.members),
        frozenset(key for branch in branches for key in branch.variants),
    )


def _split(term: str, types: set[str]) -> list[str]:
    """Names hold commas, so only a list of types is split at them."""
    if term.encode(errors="replace").decode() != term:
        raise UsageError(f"{term!a} is not UTF-8")
    of_types = all(each.strip().lower() in types for each in term.split(","))
    terms = [" ".join(each.split()) for each in term.split("," if of_types else "|")]
    if not all(terms):
        raise UsageError("a concept is empty: give a name, a synonym or an id")
    return terms


def _branch(sql: DuckDBPyConnection, term: str, types: set[str]) -> Branch:
    if term.lower() in types:
        query = "SELECT entity_type, concept_id FROM concepts WHERE entity_type = ?"
        if rows := sql.execute(query, [term.lower()]).fetchall():
            return Branch(f"any {term.lower()}", frozenset(rows))
        raise UsageError(f"this result has no linked mention of the type {term.lower()}")
    before, _, after = term.partition("=")
    kind, name = (before.lower(), after) if before.lower() in types else (None, term)
    choices = _choose(sql, name, kind, types)
    members = frozenset(key for choice in choices for key in choice.members)
    ids = {choice.concept_id for choice in choices}
    variants = frozenset(key for key in members if key[0] == "variant" and key[1] not in ids)
    return Branch(" or ".join(choice.label for choice in choices), members, variants)


def _choose(sql: DuckDBPyConnection, term: str, kind: str | None, types: set[str]) -> list[_Choice]:
    matches = sql.execute("FROM name_matches(?)", [term]).fetchall()
    # A variant may be asked for by its gene's name.
    matches = [match for match in matches if kind in (None, "variant", match[0])]
    closest = min((match[3] for match in matches), default=None)
    choices = _widest(_choices(sql, [match for match in matches if match[3] == closest], kind))
    # Concepts that share a cross-reference are one thing, but two types may each have an id "1".
    ids = {choice.concept_id for choice in choices}
    if choices and closest == _BY_ID and len(ids) == len(choices):
        return choices
    choices = choices or _widest(_choices(sql, _mentioned_as(sql, term), kind))
    if len(choices) > 1:
        raise UsageError(_ambiguous(term, choices))
    if not choices:
        raise UsageError(_unknown(sql, term, kind, types))
    for other in _widest(_choices(sql, [m for m in matches if m[3] == _BY_SYNONYM], kind)):
        if not other.members <= choices[0].members:
            _log.info("%r is also a synonym of %s, which is left out", term, one_line(other.label))
    return choices


def _mentioned_as(sql: DuckDBPyConnection, term: str) -> list[tuple]:
    """The documents' own spellings stand in for the synonyms that a vocabulary or result lacks."""
    query = """
        SELECT entity_type, concept_id, concept_name FROM (
            SELECT DISTINCT entity_type, concept_id, concept_name, text, query
            FROM mentions WHERE concept_id IS NOT NULL
        ) WHERE plain_name(?) IN (plain_name(text), plain_name(query)) GROUP BY ALL"""
    return sql.execute(query, [term]).fetchall()


def _choices(sql: DuckDBPyConnection, matches: list[tuple], kind: str | None) -> list[_Choice]:
    """A gene takes in its variants, which are of another type."""
    query = """
        SELECT above, entity_type, concept_id
        FROM (SELECT entity_type, concept_id, unnest(ancestors) AS above FROM concepts)
        WHERE above IN (SELECT unnest($ids::VARCHAR[]))
            AND entity_type = coalesce($kind, entity_type)"""
    ids = [match[1] for match in matches]
    below: dict[Key, set[Key]] = defaultdict(set)
    for above, its_type, its_id in sql.execute(query, {"ids": ids, "kind": kind}).fetchall():
        below[its_type, above].add((its_type, its_id))
    members: dict[tuple[str, str | None], set[Key]] = defaultdict(set)
    for its_type, its_id, name, *_ in matches:
        members[its_id, name] |= below[its_type, its_id] | below["variant", its_id]
    return [_Choice(*key, frozenset(found)) for key, found in members.items() if found]


def _widest(choices: list[_Choice]) -> list[_Choice]:
    """One that another takes in is no second choice."""
    kept: list[_Choice] = []
    for choice in sorted(choices, key=lambda each: (-len(each.members), each.concept_id)):
        if not any(choice.members <= wider.members for wider in kept):
            kept.append(choice)
    return kept


def _ambiguous(term: str, choices: list[_Choice]) -> str:
    lines = [f"{term!r} stands for {len(choices)} concepts. Give an id, or several joined by |:"]
    for choice in choices[:_MOST_CHOICES]:
        types = ", ".join(sorted({kind for kind, _ in choice.members}))
        lines.append(f"  {choice.concept_id}  {choice.name or ''} ({types})")
    if len({choice.concept_id for choice in choices}) < len(choices):
        lines.append("Where two types share an id, write TYPE=ID.")
    return "\n".join(map(one_line, lines))


def _unknown(sql: DuckDBPyConnection, term: str, kind: str | None, types: set[str]) -> str:
    query = f"""
        SELECT concept_id, name, entity_type FROM (
            SELECT concept_id, name, entity_type, plain_name(name) AS plain,
                jaro_similarity(plain, plain_name($term)) AS likeness
            FROM all_concepts WHERE entity_type = coalesce($kind, entity_type)
        ) WHERE contains(' ' || plain, ' ' || trim(plain_name($term))) OR likeness > 0.85
        ORDER BY likeness DESC, concept_id LIMIT {_MOST_SUGGESTIONS}"""
    alike = sql.execute(query, {"term": term, "kind": kind}).fetchall()
    lines = [
        f"nothing in this result is linked to {term!r} or to a kind of it. "
        f"Its types are: {', '.join(sorted(types)) or 'none'}."
    ]
    if not sql.execute("FROM concepts WHERE synonyms IS NOT NULL LIMIT 1").fetchall():
        lines.append(
            "It holds no synonyms or cross-references, as in results of 0.2.0: give the "
            "vocabulary's own name or id."
        )
    if alike:
        lines += ["Names like it:", *(f"  {key}  {name} ({of})" for key, name, of in alike)]
    return "\n".join(map(one_line, lines))
