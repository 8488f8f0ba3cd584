"""KGX's tables of nodes and edges, in the terms of the Biolink model."""

import re
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import IO, Any
from urllib.parse import quote

from ontobeam.transforms.writers.delimited import FORMULA_STARTS, MARKED

NODE_COLUMNS = ("id", "category", "name", "xref", "synonym", "provided_by")
EDGE_COLUMNS = (
    *("id", "subject", "predicate", "object", "category", "original_predicate"),
    *("knowledge_level", "agent_type", "primary_knowledge_source"),
    *("publications", "evidence_count", "has_confidence_score", "supporting_text"),
)
# No two that a pair can have share a term, so that each triple is one edge.
BIOLINK_PREDICATES = {
    "cause": "causes",
    "treat": "treats_or_applied_or_studied_to_treat",  # Text can't show that a drug works.
    "prevent": "associated_with_decreased_likelihood_of",  # Biolink's "preventative" is for drugs.
    "stimulate": "positively_correlated_with",
    "inhibit": "negatively_correlated_with",
    "positive_correlate": "positively_correlated_with",
    "negative_correlate": "negatively_correlated_with",
    "associate": "associated_with",
    "interact": "physically_interacts_with",
    "drug_interact": "pharmacologically_interacts_with",
    "cotreat": "related_to_at_instance_level",  # Biolink has nothing closer for these two.
    "compare": "related_to",
}
_CATEGORIES = {
    "disease": "Disease",
    "chemical": "ChemicalEntity",
    "gene": "Gene",
    "variant": "SequenceVariant",
}
_CATEGORIES_BY_PREFIX = {("disease", "HP"): "PhenotypicFeature", ("gene", "FPLX"): "GeneFamily"}
# Where Biolink spells a prefix otherwise than our vocabularies do.
_PREFIXES = {"dbsnp": "DBSNP", "orphanet": "ORDO", "omimps": "OMIM.PS", "ensembl": "ENSEMBL"}
_PREFIXES |= {"chembl": "CHEMBL.COMPOUND", "pubchem": "PUBCHEM.COMPOUND", "drugbank": "DRUGBANK"}
_SOURCE = "infores:ontobeam"
_UNCITED = "Edges that cite a document:ID (if those ids are PMIDs, name their column pmid)"
_BREAK = re.compile("[\x00-\x1f\x85\u2028\u2029]")
_NOT_IN_AN_ID = re.compile(r"[\s\x00-\x1f|\"]")
# Neo4j and spreadsheets take a first quotation mark for the start of a quoted cell. KGX doesn't.
_MISREAD = re.compile(rf'\s*["{FORMULA_STARTS}]')

_Row = dict[str, Any]


def node_id(entity_type: str, concept_id: str) -> str:
    """An id of the user's own that has no prefix gets its type for one."""
    prefix, colon, rest = concept_id.partition(":")
    if not (colon and re.fullmatch(r"[A-Za-z_][\w.-]*", prefix)):
        prefix, rest = entity_type, concept_id
    curie = f"{_PREFIXES.get(prefix.lower(), prefix)}:{rest}"
    return _NOT_IN_AN_ID.sub(lambda sign: quote(sign[0]), curie)


def curie_of(document: _Row) -> str:
    """Its PMID, PMC id or DOI; failing those, its own id under the prefix `document`."""
    if document["pmid"]:
        return f"PMID:{document['pmid']}"
    if re.fullmatch(r"PMC\d+", document["doc_id"]):
        return f"PMC:{document['doc_id']}"
    if document["doi"] or re.fullmatch(r"10\.\d{4,9}/\S+", document["doc_id"]):
        return f"doi:{quote(document['doi'] or document['doc_id'], safe='/:;()')}"
    return f"document:{quote(document['doc_id'], safe='')}"


def write_nodes(nodes: Iterable[Sequence[_Row]], stream: IO[bytes]) -> Counter[str]:
    """Each node is the rows of `concepts` that have its id: two types may share one."""
    changes: Counter[str] = Counter()
    _write_line(NODE_COLUMNS, stream, changes)
    for rows in nodes:
        own = node_id(rows[0]["entity_type"], rows[0]["concept_id"])
        xrefs = [
            node_id("xref", each) for row in rows for each in row["xrefs"] or () if ":" in each
        ]
        cells = (
            own,
            [f"biolink:{_category(row)}" for row in rows],
            rows[0]["name"],
            [each for each in xrefs if each != own],
            [each for row in rows for each in row["synonyms"] or ()],
            _SOURCE,
        )
        _write_line(cells, stream, changes)
    return +changes


def write_edges(edges: Iterable[Iterable[_Row]], stream: IO[bytes]) -> Counter[str]:
    """Each edge is its rows of `relations`, best first, with their `sentence` and document."""
    changes: Counter[str] = Counter()
    _write_line(EDGE_COLUMNS, stream, changes)
    for rows in map(iter, edges):
        best = next(rows)
        publications = list(dict.fromkeys([curie_of(best), *map(curie_of, rows)]))
        changes[_UNCITED] += any(each.startswith("document:") for each in publications)
        triple = (
            node_id(best["subject_type"], best["subject_id"]),
            f"biolink:{BIOLINK_PREDICATES[best['predicate']]}",
            node_id(best["object_type"], best["object_id"]),
        )
        cells = (
            uuid.uuid5(uuid.NAMESPACE_URL, " ".join([_SOURCE, *triple])).urn,
            *triple,
            "biolink:Association",
            f"ontobeam:{best['predicate']}",
            "not_provided",  # Biolink's level for mined text, which may assert, guess or observe.
            "text_mining_agent",
            _SOURCE,
            publications,
            str(len(publications)),
            f"{best['score']:.4f}",
            best["sentence"],
        )
        _write_line(cells, stream, changes)
    return +changes


def _category(concept: _Row) -> str:
    kind, prefix = concept["entity_type"], concept["concept_id"].partition(":")[0]
    return _CATEGORIES_BY_PREFIX.get((kind, prefix)) or _CATEGORIES.get(kind, "NamedThing")


def _write_line(cells: Iterable[str | list[str]], stream: IO[bytes], changes: Counter[str]) -> None:
    """KGX has no quoting, and splits any cell at a bar."""
    written = []
    for cell in cells:
        values = [cell] if isinstance(cell, str) else list(dict.fromkeys(cell))
        text, breaks = _BREAK.subn(" ", "|".join(each.replace("|", "¦") for each in values))
        marked = bool(_MISREAD.match(text))
        written.append(f"'{text}" if marked else text)
        changes["Tabs, line breaks and control characters replaced by a space"] += breaks
        changes["Bars replaced by ¦"] += sum(each.count("|") for each in values)
        changes[MARKED] += marked
    stream.write("\t".join(written).encode() + b"\n")
