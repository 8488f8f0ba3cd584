"""How many mentions are still linked when their concept is taken out of the vocabulary."""

import csv
import random
from collections.abc import Callable, Iterable
from pathlib import Path

from public_data import SETUPS

from accuracy_parts.common import Bench, percent, table
from ontobeam.ontology.concepts import Concept
from ontobeam.ontology.ids import IdResolver
from ontobeam.ontology.sources import SourceSpec, fetch_source, read_source
from ontobeam.pipeline.gold import gold_mentions, read_corpus


def tables(bench: Bench) -> dict[str, str]:
    rows = [
        _row(bench, "BC5CDR disease", "One tenth", _one_tenth),
        # A tenth holds only a dozen or two of this corpus's concepts, so one draw says little.
        _row(bench, "NCBI", "Each tenth in turn", lambda ids: [ids[n::10] for n in range(10)]),
    ]
    return {"missing": table(["", "Taken out", "Their mentions", "Still linked"], rows)}


def _one_tenth(ids: list[str]) -> list[list[str]]:
    return [random.Random(0).sample(ids, len(ids) // 10)]


def _row(
    bench: Bench, name: str, how: str, tenths: Callable[[list[str]], list[list[str]]]
) -> list[str]:
    setup = SETUPS[name]
    kind, file = setup.entity_type, bench.work / "nine-tenths.csv"
    spec = SourceSpec(kind, str(bench.data / setup.vocabulary))
    concepts = read_source(fetch_source(spec)).concepts
    resolver = IdResolver({concept.id: concept.alt_ids for concept in concepts})
    corpus = read_corpus(str(bench.data / setup.test))
    linked = []
    for gone in map(set, tenths([concept.id for concept in concepts])):
        _write((each for each in concepts if each.id not in gone), file)
        annotator = bench.annotator(setup, vocab=f"{kind}={file}", given_spans=True)
        for document in annotator.annotate_all(corpus):
            spans = {(m.start, m.end) for m in document.mentions if m.concept_id}
            linked += [
                (mention.start, mention.end) in spans
                for mention, concept_ids in gold_mentions([document], kind, resolver)
                if concept_ids and gone.issuperset(concept_ids)
            ]
    return [name, how, f"{len(linked):,}", f"{percent(sum(linked) / len(linked))}%"]


def _write(concepts: Iterable[Concept], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        rows = csv.writer(stream)
        rows.writerow(["id", "name", "synonyms", "alt_ids"])
        for c in concepts:
            rows.writerow([c.id, c.name, "|".join(n.text for n in c.synonyms), "|".join(c.alt_ids)])
