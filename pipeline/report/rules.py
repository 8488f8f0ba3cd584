"""The rules of a run's overrides file, which the page saves again with the new ones."""

import logging
from dataclasses import asdict
from typing import Any

from ontobeam.pipeline.report.rows import Row
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.linking.overrides import read_overrides

_log = logging.getLogger(__name__)


def earlier_rules(settings: dict[str, Any]) -> Row:
    """With those of the types that the run left out, which 0.2.0 kept only in the user's file."""
    stored = settings.get("overrides") or {"rules": [], "other_rules": []}
    rules, others = stored["rules"], stored.get("other_rules")
    if others is None:
        used = {*settings.get("types", ()), *(rule["entity_type"] for rule in rules)}
        others = _others_in_file(stored["file"], used)
    return {"overrides": rules + (others or []), "mayLackRules": others is None}


def _others_in_file(file: str, used: set[str]) -> list[Row] | None:
    try:
        rules = [asdict(rule) for rule in read_overrides(file) if rule.entity_type not in used]
    except (InputError, OSError) as error:
        _log.warning("The page will save no rules of types that the run left out (%s)", error)
        return None
    # A rule's place names the file, and a report holds no path.
    return [{key: value for key, value in rule.items() if key != "place"} for rule in rules]
