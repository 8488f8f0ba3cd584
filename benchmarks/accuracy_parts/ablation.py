"""Acc@1 from gold spans, with one part of the method changed at a time."""

from typing import Any

from public_data import SETUPS

from accuracy_parts.common import Bench, percent, table

_SCORES = {"order": "scores"}
VARIANTS: dict[str, dict[str, Any]] = {
    "As shipped": {},
    "The cosine alone": _SCORES | {"relevance_weight": 0.0, "reranked": 0},
    "The cosine and the cross-encoder alone": _SCORES,
    "Without short forms": {"short_forms": False},
    "Without composites": {"composites": False},
}
_NAMES = ("NCBI", "BC5CDR disease")


def tables(bench: Bench) -> dict[str, str]:
    def accuracies(**arguments: Any) -> list[str]:
        cells = []
        for name in _NAMES:
            outcomes = bench.outcomes(SETUPS[name], given_spans=True, **arguments)
            links = [link for outcome in outcomes for link in outcome.links]
            cells.append(percent(sum(link.lenient for link in links) / len(links)))
            cells.append(percent(sum(link.strict for link in links) / len(links)))
        return cells

    rows = [[name, *accuracies(profile=bench.variant(**own))] for name, own in VARIANTS.items()]
    rows.append(["Without known mentions", *accuracies(known_mentions=())])
    header = [cell for name in _NAMES for cell in (name, "strict")]
    return {"ablation": table(["", *header], rows)}
