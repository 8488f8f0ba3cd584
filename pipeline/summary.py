"""What a run found, for people to read."""

from collections.abc import Iterator
from typing import Any

from ontobeam.ontology.addresses import public_address
from ontobeam.ontology.catalog import CATALOG, SETS
from ontobeam.pipeline.terminal import counted, one_line
from ontobeam.transforms.entity_types import describe

_SUGGESTED = dict(flag.split("=") for flag in SETS["standard"])
_LARGER = {"species", "cell_line"}  # Than the bundled ones.
_RULES_SHOWN = 20


def summarize(manifest: dict[str, Any], folder: str) -> str:
    sections = (
        _losses(manifest),
        _totals(manifest),
        _by_type(manifest),
        _relations(manifest),
        _vocabulary_advice(manifest),
        _commonest(manifest),
        _unmatched_overrides(manifest),
        _notes(manifest, public_address(folder)),
    )
    return "\n\n".join(text for lines in sections if (text := "\n".join(map(one_line, lines))))


def _losses(manifest: dict[str, Any]) -> Iterator[str]:
    if lost := manifest["counts"]["lost_records"]:
        yield f"{counted(lost, 'record')} skipped, and so not in the result: errors/ says why."
    if failed := manifest["counts"]["failed_documents"]:
        yield f"{counted(failed, 'document')} failed, and got no mentions: errors/ says why."


def _totals(manifest: dict[str, Any]) -> Iterator[str]:
    counts = manifest["counts"]
    documents, files = counts["documents"], len(manifest["inputs"])
    yield f"Annotated {counted(documents, 'document')} from {counted(files, 'file')}."
    if superseded := counts["superseded_records"]:
        yield f"{counted(superseded, 'record')} gave way to a later one with the same id."
    if apart := counts["records_kept_apart"]:
        yield (
            f"{counted(apart, 'document')} had an id that another, unrelated text has too. "
            "All are kept: each such doc_id now ends in # and a code."
        )
    if deleted := counts["deleted_records"]:
        yield f"{counted(deleted, 'record')} left out, because PubMed has deleted the citation."
    if ignored := len(manifest["ignored_files"]):
        yield f"{counted(ignored, 'file')} ignored, as holding no documents (see manifest.json)."


def _by_type(manifest: dict[str, Any]) -> Iterator[str]:
    width = max([10, *map(len, manifest["counts"]["mentions"])])
    yield f"{'type':<{width}}{'mentions':>10}{'linked':>10}"
    for kind, by_status in manifest["counts"]["mentions"].items():
        total, linked = sum(by_status.values()), by_status["linked"]
        if _lacks_vocabulary(manifest, kind):
            remark = f"no vocabulary: add --vocab {kind}={_SUGGESTED.get(kind, 'FILE')}"
        else:
            remark = f"{linked / total:.0%}" if total else ""
        yield f"{kind:<{width}}{total:>10,}{linked:>10,}  {remark}".rstrip()


def _relations(manifest: dict[str, Any]) -> Iterator[str]:
    if manifest["settings"]["relations"]:
        yield f"Found {counted(manifest['counts']['relations'], 'relation')}."


def _lacks_vocabulary(manifest: dict[str, Any], kind: str) -> bool:
    return kind not in manifest["vocabularies"] and describe(kind).linker == "index"


def _vocabulary_advice(manifest: dict[str, Any]) -> Iterator[str]:
    mentions = manifest["counts"]["mentions"]
    installed = {
        kind: {f"{kind}={source['name']}" for source in each["sources"]}
        for kind, each in manifest["vocabularies"].items()
        if all(_is_installed(source["name"]) for source in each["sources"])
    }
    # Giving any --vocab drops the default set, which the remarks in the table don't say.
    if installed and any(_lacks_vocabulary(manifest, kind) for kind in mentions):
        flags = set().union(*installed.values())
        if sets := [name for name in SETS if flags <= set(SETS[name])]:
            name = min(sets, key=lambda each: len(SETS[each]))
            yield f"Beside other --vocab flags, --vocab {name} keeps these links."
    improved = [
        kind
        for kind, by_status in mentions.items()
        if (kind in installed.keys() & _LARGER or kind not in manifest["vocabularies"])
        and kind in _SUGGESTED
        and not _is_installed(_SUGGESTED[kind])
        and sum(by_status.values()) > by_status["linked"]
    ]
    if improved:
        yield (
            "--vocab standard downloads larger vocabularies, which may link more mentions of: "
            f"{', '.join(improved)}."
        )


def _is_installed(source: str) -> bool:
    return source in CATALOG and not CATALOG[source].urls


def _commonest(manifest: dict[str, Any]) -> Iterator[str]:
    if rows := manifest["commonest_concepts"]:
        yield "Commonest concepts:"
        width = max(len(row["concept_id"]) for row in rows)
        ids = [row["concept_id"] for row in rows]
        for row in rows:
            kind = f" (as {row['entity_type']})" if ids.count(row["concept_id"]) > 1 else ""
            yield f"{row['mentions']:>10,}  {row['concept_id']:<{width}}  {row['name']}{kind}"


def _unmatched_overrides(manifest: dict[str, Any]) -> Iterator[str]:
    if rules := manifest.get("unmatched_overrides"):
        yield f"{counted(len(rules), 'override')} matched nothing:"
        for rule in rules[:_RULES_SHOWN]:
            line = rule["place"].rpartition(", ")[2]
            yield f'  {line}: {rule["action"]} the {rule["entity_type"]} "{rule["text"][:80]}"'
        if rules[_RULES_SHOWN:]:
            yield "  ... (manifest.json lists them all)"


def _notes(manifest: dict[str, Any], folder: str) -> Iterator[str]:
    counts = manifest["counts"]
    if flaws := counts["errors"] - counts["lost_records"] - counts["failed_documents"]:
        yield f"{counted(flaws, 'value')} left out of documents that were kept: errors/ says why."
    if labels := counts["skipped_labels"]:
        listed = ", ".join(f"{label} ({count:,})" for label, count in labels.items())
        yield f"Spans skipped, because their label is none of this run's types: {listed}."
    found = sum(sum(by_status.values()) for by_status in counts["mentions"].values())
    if manifest["settings"]["given_spans"] and not found and not labels:
        yield "The input carries no spans for --given-spans to link."
    if not manifest["models"]["calibrated"]:
        yield "This profile's scores are uncalibrated: see `ontobeam train calibrate --help`."
    yield f"Output: {folder} (mentions/, documents/, concepts/, relations/, errors/, manifest.json)"
