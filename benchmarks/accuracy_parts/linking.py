"""Linking from gold spans in the papers' set-ups, beside their figures; and two peers."""

from collections.abc import Callable
from functools import reduce
from operator import getitem
from typing import Any

from peers.score import score_peers
from public_data import SETUPS

from accuracy_parts.common import Bench, percent, table, use_official_pairs, with_interval
from ontobeam.pipeline.evaluation.measures import measure

_PAPER = "Cho, Choi and Lee (2021)"
_GOLD = "gold_spans"


def _row(label: str, results: dict[str, Any], *path: str, show: Callable = percent) -> list[str]:
    def official(key: str, name: str) -> str:
        return "official_pairs" if (key, name) == ("document_concepts", "BC2GN") else key

    values = (reduce(getitem, [official(k, name) for k in path], results[name]) for name in SETUPS)
    return [label, *map(show, values)]


def tables(bench: Bench) -> dict[str, str]:
    ours = {}
    for name, setup in SETUPS.items():
        outcomes = bench.outcomes(setup, given_spans=True)
        ours[name] = measure(outcomes)
        if name == "BC2GN":
            use_official_pairs(ours[name], outcomes, bench)
    rows = [
        _row("Mentions left out", ours, "left_out", show="{:,}".format),
        _row("**Acc@1**", ours, _GOLD, "accuracy", show=with_interval),
        [f"– {_PAPER}", "92.1", "93.7", "96.1", ""],
        ["– BioSyn, as they cite it", "91.1", "93.2", "96.6", ""],
        _row("Acc@1, new names", ours, _GOLD, "accuracy_on_new_names", show=with_interval),
        _row("Acc@5", ours, _GOLD, "accuracy_at_5", "value"),
        [f"– {_PAPER}", "95.8", "96.8", "97.2", ""],
        _row("Concept F", ours, _GOLD, "document_concepts", "f"),
        [f"– {_PAPER}", "", "", "", "91.3"],
    ]
    return {"linking": table(["", *SETUPS], rows)}


def peers_tables(bench: Bench) -> dict[str, str]:
    peers = score_peers(bench.data, bench.work / "peers")
    rows = [
        _row("Gilda, Acc@1", peers, "gilda", _GOLD, "accuracy", "value"),
        _row("scispaCy, Acc@1", peers, "scispacy", _GOLD, "accuracy", "value"),
        _row(
            "Gilda, concept F from raw text", peers, "gilda", "raw_text", "document_concepts", "f"
        ),
    ]
    return {"peers": table(["", *SETUPS], rows)}
