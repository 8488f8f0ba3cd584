"""Puts the data, the styles and the scripts into one page that can load nothing else."""

import base64
import hashlib
import logging
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from ontobeam.pipeline.report.credits import credits_html
from ontobeam.pipeline.report.rows import Row, encode
from ontobeam.pipeline.report.rules import earlier_rules
from ontobeam.pipeline.report.sample import LARGEST_DOCUMENT, MOST_BYTES, Sample, take_sample
from ontobeam.pipeline.report.summary import summary_html
from ontobeam.pipeline.report.totals import count_concepts, totals
from ontobeam.pipeline.results.destinations import new_file
from ontobeam.pipeline.results.predicates import OPPOSITES, PREDICATES, UNDIRECTED
from ontobeam.pipeline.results.views import Result
from ontobeam.transforms.entity_types import BUILT_IN_TYPES, describe

_STYLES = ("page.css", "overview.css", "documents.css")
# They run as one module, in this order.
_SCRIPTS = (
    "elements.js",
    "data.js",
    "links.js",
    "charts.js",
    "overview.js",
    "naming.js",
    "filters.js",
    "documents.js",
    "quotes.js",
    "relations.js",
    "evidence.js",
    "rules.js",
    "corrections.js",
    "panel.js",
    "adding.js",
    "main.js",
)
# Larger joins spill to disk. Each thread needs memory of its own, so their number is held too.
_LIMITS = "SET memory_limit = '2GB'; SET threads = 4"

_log = logging.getLogger(__name__)


def write_report(result: Result, output: str, documents: int, overwrite: bool) -> None:
    with new_file(output, result.folder, overwrite) as path:
        result.sql.execute(_LIMITS)
        count_concepts(result.sql)
        figures, sample = totals(result.sql), take_sample(result.sql, documents)
        statement = _state(sample, figures["documents"])
        run = _run(result)
        types = dict.fromkeys([*(row["type"] for row in figures["types"]), *run["types"]])
        data = {
            "run": run,
            "totals": figures,
            "colours": [[kind, describe(kind).colour] for kind in types],
            "sample": statement,
            "documents": sample.documents,
            "concepts": sample.concepts,
            "meanings": sample.meanings,
            "builtInTypes": list(BUILT_IN_TYPES),
            "predicates": [[p, OPPOSITES.get(p, ()), p in UNDIRECTED] for p in PREDICATES],
        }
        size = path.write_bytes(_render(data, credits_html(result.manifest)).encode())
    _log.info("%s\nWrote %s (%.1f MB)", statement, output, size / 1e6)


def _state(sample: Sample, total: int) -> str:
    shown = len(sample.documents)
    if shown == total:
        return "The report holds every document." if total else "This result has no documents."
    sentences = [
        f"The report holds a sample of {shown:,} of the {total:,} documents: the first by the MD5 "
        "of their ids. The overview counts them all."
    ]
    if sample.is_full:
        sentences.append(f"No more fit in {MOST_BYTES / 1e6:g} MB.")
    if sample.too_large:
        limit = f"{LARGEST_DOCUMENT / 1e6:g} MB"
        sentences.append(f"Passed over, as taking more than {limit} each: {sample.too_large:,}.")
    return " ".join(sentences)


def _run(result: Result) -> Row:
    """Reports get passed on, so none of the manifest's paths goes into one."""
    manifest: dict[str, Any] = result.manifest
    settings, models = manifest.get("settings") or {}, manifest.get("models") or {}
    rules = earlier_rules(settings)
    identity = encode([manifest.get("run_id"), manifest.get("finished"), rules])
    return {
        "name": result.folder.resolve().name,
        "key": hashlib.sha256(identity.encode()).hexdigest(),  # For the browser's storage.
        "finished": manifest.get("finished"),
        "version": manifest.get("ontobeam_version"),
        "minScore": settings.get("min_score"),
        "calibrated": models.get("calibrated", True),
        "types": settings.get("types", []),
        "vocabularies": list(manifest["vocabularies"]) if "vocabularies" in manifest else None,
        **rules,
    }


def _render(data: Row, credits: str) -> str:
    style, script = _joined(_STYLES), _joined(_SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    page = Template(_joined(("page.html",)))
    return page.substitute(
        policy=policy,
        style=style,
        script=script,
        data=encode(data),
        name=escape(data["run"]["name"]),
        summary=summary_html(data),
        credits=credits,
    )


def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((files(__package__) / "static" / name).read_text("utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
