"""Opens what earlier releases stored. The rest of the code sees only today's form.

Runs are in format 1 throughout. Corpora are in format 1 (0.2.0), 2 (0.3.0) or 3. An old data file
is never changed in place: it is widened as it is read.
"""

import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from ontobeam.models.calibration import UNFITTED
from ontobeam.models.folding import SIGN
from ontobeam.models.profile import Profile, load_profile
from ontobeam.ontology.addresses import public_address, public_values, without_secrets
from ontobeam.transforms.text.sentences import sentence_spans

if TYPE_CHECKING:
    from deltalake import DeltaTable

Manifest = dict[str, Any]

# Results of earlier releases may lack these, which then read as null.
ADDED_COLUMNS = frozenset(
    {"candidate_names", "section", "overridden", "sections", "definition", "ancestor_names"}
    | {"sentence_start", "sentence_end", "negated", "uncertain", "gene_id", "synonyms", "xrefs"}
    | {"ancestor_synonyms", "ancestor_xrefs", "family", "mesh_id", "pmid"}
)
# The columns of a run's `documents`, in SQL. Only PubMed's own records have a `version`.
WITH_PMID = "* REPLACE (coalesce(pmid, if(version IS NULL, NULL, doc_id)) AS pmid)"
_HASHED_FROM_THE_START = {"candidate_names", "section", "overridden"}
# Where a manifest has addresses. A search or a rule that looks like one is the user's text.
_ADDRESSED = ("source", "inputs", "ignored_files", "vocabularies", "setup")

_log = logging.getLogger(__name__)


def with_schema(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Columns and struct fields that an earlier release didn't write become null."""
    for field in schema:
        if field.name not in table.column_names:
            table = table.append_column(field, pa.nulls(len(table), field.type))
    return table.select(schema.names).cast(schema)


def with_public_sources(table: pa.Table) -> pa.Table:
    """Before 0.4.0, `source` held the whole address, and an error's `reason` might."""
    hidden = {"source": public_address, "reason": without_secrets}
    for name in hidden.keys() & table.column_names:
        place = table.schema.get_field_index(name)
        table = table.set_column(place, table.field(name), _mapped(table[name], hidden[name]))
    return table


def _mapped(column: pa.ChunkedArray, change: Callable[[str], str]) -> pa.ChunkedArray:
    distinct = column.unique().drop_null()
    changed = pa.array(map(change, distinct.to_pylist()), column.type)
    return pc.take(changed, pc.index_in(column, distinct))


def as_hashed(mention: dict[str, Any]) -> dict[str, Any]:
    """A later column is left out while it is null, so that a corpus's old rows keep their hash."""
    later = ADDED_COLUMNS - _HASHED_FROM_THE_START
    return {name: each for name, each in mention.items() if each is not None or name not in later}


def sentences_around(text: str, title_length: int, starts: Iterable[int]) -> list[tuple[int, int]]:
    """The start and end of the sentence in which each mention starts, which 0.2.0 didn't store."""
    bounds = sentence_spans(text, title_length) or [(0, len(text))]
    places = (bisect_right(bounds, start, key=lambda each: each[0]) - 1 for start in starts)
    return [bounds[max(place, 0)] for place in places]


def as_indexed(text: str, encoder: str) -> str:
    """A corpus keeps its indexes, and before 0.4.0 their names lost their signs in folding."""
    return SIGN.sub(lambda sign: " " * len(sign[0]), text) if encoder.endswith("-1") else text


def with_usable_calibration(profile: Profile) -> Profile:
    """A corpus of before 0.4.0 has weights for features that are gone, and takes `compact`'s."""
    if not profile.calibration or profile.calibration.keys() == UNFITTED.keys():
        return profile
    _log.warning(
        "This corpus's scores were fitted for an earlier release, so new documents are scored with "
        "today's weights. To link the old ones alike: ontobeam refresh --output DIR --relink. The "
        "weights suit today's models best, which --rebuild brings in."
    )
    shipped = load_profile("compact")
    return replace(
        profile, calibration=shipped.calibration, type_calibrations=shipped.type_calibrations
    )


def migrate_run_manifest(manifest: Manifest) -> Manifest:
    """Its fields are not checked yet. Without `counts.relations`, none were looked for."""
    manifest = public_manifest(manifest)
    if isinstance(files := manifest.get("files"), dict):
        files.setdefault("relations", [])
    if isinstance(counts := manifest.get("counts"), dict) and "errors" in counts:
        counts.setdefault("lost_records", counts["errors"])
    return manifest


def migrate_corpus_manifest(manifest: Manifest) -> Manifest:
    manifest = _corpus_state(manifest, [manifest["ontobeam_version"]])
    if draft := manifest["draft"]:
        draft = _corpus_state(draft, manifest["releases"])
        if draft["kind"] == "baseline":  # With nothing known of it, it waits for an update file.
            draft.setdefault("arrival", {"met": 0, "updates": False})
    return manifest | {"draft": draft}


def _corpus_state(state: Manifest, releases: list[str]) -> Manifest:
    state = {"releases": releases, "failures": {}} | public_manifest(state)
    # In format 1, the one file of concepts was also their table of counts.
    counted = state.get("concept_counts") or next(iter(state["files"]["concepts"]), None)
    unrelated, setup = {"relations": False}, state["setup"]
    return state | {
        "concept_counts": counted,
        "counts": {"relations": 0, "failed_documents": 0} | state["counts"],
        "settings": unrelated | state["settings"],
        "setup": setup | {name: unrelated | setup[name] for name in ("in_effect", "identities")},
    }


def public_manifest(manifest: Manifest) -> Manifest:
    """With each address in its public form."""
    public = {name: public_values(manifest[name]) for name in _ADDRESSED if name in manifest}
    if isinstance(settings := manifest.get("settings"), dict) and "known_mentions" in settings:
        known = public_values(settings["known_mentions"])
        public["settings"] = settings | {"known_mentions": known}
    return manifest | public


def stored_secrets(manifest: Manifest) -> list[str]:
    """The addresses that a corpus's manifest has whole, as before 0.4.0."""
    states = filter(None, (manifest["draft"], manifest))
    found = _strings([state.get(name) for state in states for name in _ADDRESSED])
    return [each for each in dict.fromkeys(found) if each != public_address(each)]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def widen_delta_table(table: "DeltaTable", schema: pa.Schema, properties: dict[str, str]) -> None:
    """Delta's readers then give null for what old files lack."""
    from deltalake import CommitProperties, Schema

    once = CommitProperties(max_commit_retries=0)
    present = {field.name: field for field in table.schema().fields}
    if new := [f for f in Schema.from_arrow(schema).fields if f != present.get(f.name)]:
        table.alter.add_columns(new, commit_properties=once)
    if not properties.items() <= table.metadata().configuration.items():
        table.alter.set_table_properties(properties, commit_properties=once)


def agrees_with_copy(table: dict[str, Any], models: dict[str, set[str]], state: Manifest) -> bool:
    """Whether a profile's settings, and its models' fingerprints by role, are a corpus's.

    0.2.0's hash of a profile depended on that release's own profiles, so it can't be compared.
    """
    for role, fingerprints in models.items():
        used = state["models"][role] if role == "taggers" else [state["models"].get(role) or {}]
        if not {each.get("fingerprint") for each in used} <= fingerprints:
            return False
    copy = dict(state["setup"]["profile"])
    copy["calibration"] = (copy["calibration"] or {}) | {"types": dict(copy["type_calibrations"])}
    settings = {key: table[key] for key in ("min_score", "linking", "calibration") if key in table}
    if copy["calibration"].keys() >= UNFITTED.keys():  # The corpus has taken today's weights.
        settings.pop("calibration", None)
    return _is_part(settings, copy)


def _is_part(part: Any, whole: Any) -> bool:
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(_is_part(value, whole.get(key.lower())) for key, value in part.items())
    return part == whole
