"""Diseases, chemicals and genes as users run them: from raw text, with no known mentions."""

from collections.abc import Mapping, Sequence
from typing import Any

from public_data import TEST_SETS, vocab_flags

from accuracy_parts.common import Bench, percent, table, use_official_pairs
from ontobeam.pipeline import Annotator
from ontobeam.pipeline.evaluation.measures import measure
from ontobeam.pipeline.evaluation.outcomes import run_corpora
from ontobeam.pipeline.gold import read_corpus
from ontobeam.transforms.documents import Document

_TITLES = {"ncbi": "NCBI", "bc5cdr": "BC5CDR", "bc2gn": "BC2GN"}


def tables(bench: Bench) -> dict[str, str]:
    annotator = Annotator(
        vocab_flags(bench.data), types="disease,chemical,gene", profile=bench.profile
    )
    results = {}
    for name, file in TEST_SETS.items():
        for kind, outcomes in run_corpora(annotator, [read_corpus(str(bench.data / file))]).items():
            results[f"{_TITLES[name]} {kind}s"] = result = measure(outcomes)
            if name == "bc2gn":
                use_official_pairs(result, outcomes, bench)
    return {"defaults": _table(results)}


def development_tables(bench: Bench) -> dict[str, str]:
    """On the folder `dev` that prepare_corpora.py has written into the work folder."""
    annotator = Annotator(vocab_flags(bench.data), profile=bench.profile)
    corpora = {file.stem: read_corpus(str(file)) for file in (bench.work / "dev").iterdir()}
    return {"development": measured(annotator, dict(sorted(corpora.items())))}


def species_tables(bench: Bench) -> dict[str, str]:
    """NLM-Gene's held-back abstracts, with the genes of humans and mice in one vocabulary."""
    files = ("vocab/Homo_sapiens.gene_info.gz", "vocab/gene_info/Mus_musculus.gene_info.xz")
    vocab = [f"gene={bench.data / file}" for file in files]
    annotator = Annotator(vocab, types="gene", profile=bench.profile)
    corpus = read_corpus(str(bench.work / "dev/nlm-gene.pubtator"))
    return {"two-species": measured(annotator, {"NLM-Gene": corpus})}


def measured(annotator: Annotator, corpora: Mapping[str, Sequence[Document]]) -> str:
    return _table(
        {
            f"{name}: {kind}": measure(outcomes)
            for name, corpus in corpora.items()
            for kind, outcomes in run_corpora(annotator, [corpus]).items()
        }
    )


def _table(results: Mapping[str, Any]) -> str:
    rows = []
    for name, result in results.items():
        raw = result["raw_text"]
        cells = [name, f"{result['mentions']:,}", *map(percent, raw["spans"].values())]
        if scores := raw.get("calibration"):
            pairs = raw.get("official_pairs", raw["document_concepts"])
            cells += [percent(result["gold_spans"]["accuracy"]["value"]), percent(pairs["f"])]
            cells += [f"{scores['roc_area'] or 0:.2f}", f"{scores['ten_bin_error']:.3f}"]
        rows.append(cells + [""] * (len(_HEADER) - len(cells)))
    return table(_HEADER, rows)


_HEADER = ["", "Mentions", "Span precision", "Recall", "F1", "Acc@1", "Concept F"]
_HEADER += ["ROC area", "Ten-bin error"]
