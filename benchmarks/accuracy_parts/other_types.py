"""Species, variants, cells and phenotypes, from raw text with the bundled vocabularies."""

from collections.abc import Sequence

from corpus_forms import read_gsc, read_osiris, read_s1000
from prepare_corpora import unpack_craft

from accuracy_parts.common import Bench, percent, table
from ontobeam.pipeline import Annotator
from ontobeam.pipeline.evaluation.measures import measure
from ontobeam.pipeline.evaluation.outcomes import Outcome, overlaps, run_corpora
from ontobeam.pipeline.gold import read_corpus


def tables(bench: Bench) -> dict[str, str]:
    corpora = bench.data / "corpora"
    sets = {
        "S1000 species": ("species", list(read_s1000(corpora / "species/S1000-test.tar.xz"))),
        "OSIRIS variants": ("variant", list(read_osiris(corpora / "variants/OSIRIS.xml.xz"))),
        "BioID cell lines": (
            "cell_line",
            read_corpus(str(corpora / "cells/BioID_Test_revision.PubTator.xz")),
        ),
        "CRAFT cell types": ("cell_type", read_corpus(f"{unpack_craft(corpora, bench.work)}#test")),
        "GSC+ phenotypes": (
            "phenotype",
            list(read_gsc(corpora / "phenotypes/GSCplus_test_gold.tsv.xz")),
        ),
    }
    rows = []
    for name, (kind, corpus) in sets.items():
        vocab = "phenotype=hpo-starter" if kind == "phenotype" else "bundled"
        annotator = Annotator(vocab, types=kind, profile=bench.profile)
        outcomes = run_corpora(annotator, [corpus])[kind]
        raw = measure(outcomes)["raw_text"]
        # The bundled organisms are only a few of S1000's.
        pairs = raw.get("document_concepts") if kind != "species" else None
        figures = percent(raw["spans"]["f"]), percent(_overlapping_f(outcomes))
        mentions = sum(len(outcome.gold) for outcome in outcomes)
        rows.append([name, f"{mentions:,}", *figures, percent(pairs["f"]) if pairs else ""])
    return {"other-types": table(["", "Mentions", "Span F1", "With overlaps", "Concept F"], rows)}


def _overlapping_f(outcomes: Sequence[Outcome]) -> float:
    precise = [any(overlaps(s, g) for g in o.gold) for o in outcomes for s in o.found or ()]
    recalled = [any(overlaps(s, g) for s in o.found or ()) for o in outcomes for g in o.gold]
    precision, recall = sum(precise) / len(precise), sum(recalled) / len(recalled)
    return 2 * precision * recall / (precision + recall)
