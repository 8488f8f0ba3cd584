"""Acc@1 from gold spans, with one part of the method changed at a time."""

from typing import Any

from public_data import SETUPS

from accuracy_parts.common import Bench, percent, table
from ontobeam.pipeline.evaluation.measures import measure

VARIANTS: dict[str, dict[str, Any]] = {
    "As shipped": {},
    "Without the cross-encoder": {"reranked": 0},
    "The cosine alone": {"order": "scores", "relevance_weight": 0.0, "reranked": 0},
}


def tables(bench: Bench) -> dict[str, str]:
    def cells(settings: dict[str, Any]) -> list[str]:
        profile = bench.variant(**settings)
        found = (bench.outcomes(s, given_spans=True, profile=profile) for s in SETUPS.values())
        results = (measure(outcomes)["gold_spans"] for outcomes in found)
        keys = ("accuracy", "accuracy_on_new_names")
        return [" / ".join(percent(each[key]["value"]) for key in keys) for each in results]

    rows = [[name, *cells(settings)] for name, settings in VARIANTS.items()]
    return {"ablation": table(["Acc@1: all / new names", *SETUPS], rows)}
