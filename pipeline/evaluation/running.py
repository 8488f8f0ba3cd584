"""One run of `ontobeam evaluate`."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ontobeam.pipeline.annotator import Annotator
from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.evaluation.measures import measure
from ontobeam.pipeline.evaluation.mistakes import Mistake, find_mistakes
from ontobeam.pipeline.evaluation.outcomes import run_corpora
from ontobeam.pipeline.evaluation.reporting import reliability_diagram
from ontobeam.transforms.documents import Document
from ontobeam.transforms.writers.delimited import write_csv

_MISTAKES = pa.schema(
    (name, pa.int64() if kind is int else pa.string())
    for name, kind in Mistake.__annotations__.items()
)


def evaluate(
    annotator: Annotator, corpora: Sequence[Sequence[Document]]
) -> tuple[dict[str, Any], list[Mistake]]:
    """The measures of each type, and every mistake."""
    results, mistakes = {}, []
    for entity_type, outcomes in run_corpora(annotator, corpora).items():
        own = [each for outcome in outcomes for each in find_mistakes(outcome, entity_type)]
        kinds = dict(Counter(each.kind for each in own).most_common())
        results[entity_type] = measure(outcomes) | {"mistakes": kinds}
        mistakes += own
    if not results:
        raise UsageError(f"the corpora label none of {', '.join(annotator.plan.options.types)}")
    return results, sorted(mistakes)


def save_evaluation(results: Mapping[str, Any], mistakes: Sequence[Mistake], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scores.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
    (folder / "reliability.svg").write_text(reliability_diagram(results), encoding="utf-8")
    table = pa.Table.from_pylist([each._asdict() for each in mistakes], _MISTAKES)
    with (folder / "mistakes.csv").open("wb") as stream:
        write_csv(table.to_reader(), stream)
