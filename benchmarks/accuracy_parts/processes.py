"""Biological processes in CRAFT's test articles."""

from accuracy_parts.common import Bench, percent, table
from ontobeam.pipeline import Annotator
from ontobeam.pipeline.corpora import find_corpora
from ontobeam.pipeline.evaluation.running import evaluate, training_concepts
from ontobeam.pipeline.gold import read_corpora

_GO = ("vocab/go-2015-07-11.obo.gz", "vocab/go-2019-01-27-three-terms.obo.gz")


def tables(bench: Bench) -> dict[str, str]:
    files = find_corpora([str(bench.data / "corpora/craft")], "test")
    articles, seen = read_corpora(files), training_concepts(files) or set()
    vocab = [f"process={bench.data / file}" for file in _GO]
    annotator = Annotator(vocab, types="process", profile=bench.profile)
    craft = evaluate(annotator, [articles], seen)[0]["process"]["craft"]
    unseen = craft["unseen_concepts"]
    figures = (craft["slot_error_rate"], craft["f"], craft["exact"]["f"])
    header = ["", "SER", "F1", "F1, exact", f"Found of {unseen['mentions']} with unseen concepts"]
    rows = [
        ["**ontobeam**", *(f"{each:.3f}" for each in figures), f"{percent(unseen['found'])}%"],
        ["Kim and Lee (2021)", "0.53", "0.654, perhaps exact", "", ""],
        ["Furrer et al. (2019), as they cite it", "0.30", "0.80", "", ""],
    ]
    return {"processes": table(header, rows)}
