"""Accuracy of linking from gold spans, against MeSH and the human genes, with no known mentions.

A mention is right if every concept that it gets is among its gold ones. Mentions whose gold concept
is not in the vocabulary are left out.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from public_data import TEST_SETS, make_parser, vocab_flags

from ontobeam.ontology.ids import IdResolver
from ontobeam.ontology.index import open_lexicon
from ontobeam.pipeline.gold import gold_mentions, read_corpus
from ontobeam.pipeline.options import check_options
from ontobeam.pipeline.plan import make_plan
from ontobeam.transforms.documents import Document
from ontobeam.transforms.rerank import Ranker
from ontobeam.transforms.retrieve import Retriever

TASKS = [("ncbi", "disease"), ("bc5cdr", "disease"), ("bc5cdr", "chemical"), ("bc2gn", "gene")]


def calibration_error(scores: np.ndarray, right: np.ndarray) -> float:
    bins = np.minimum((scores * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--dev", type=Path, help="measure on prepare_corpora.py's dev folder")
    args = parser.parse_args()
    plan = make_plan(check_options(vocab_flags(args.data), profile=args.profile, given_spans=True))
    profile = plan.options.profile
    retrieve, rank = Retriever(profile.encoder, plan.indexes, "auto"), Ranker(profile, 0, "auto")

    print("| Corpus | Type | Mentions | Left out | Encoder alone | Re-ranked | Calibration error |")
    print("|---|---|---|---|---|---|---|")
    for name, kind in TASKS:
        file = args.dev / f"{name}.pubtator" if args.dev else args.data / TEST_SETS[name]
        resolver = IdResolver(open_lexicon(plan.indexes[kind]).alt_ids())
        everything = list(gold_mentions(read_corpus(str(file)), kind, resolver))
        gold = [each for each in everything if each.concept_ids]
        retrieved = retrieve([Document("", "", mentions=(each.mention,)) for each in gold])
        ranked = rank(retrieved)
        right = defaultdict(list)
        for each, *stages in zip(gold, retrieved, ranked, strict=True):
            for stage, document in enumerate(stages):
                firsts = (part.candidates[0].concept_id for part in document.mentions)
                right[stage].append(all(first in each.concept_ids for first in firsts))
        scores = np.array([min(m.score or 0 for m in document.mentions) for document in ranked])
        cells = [name, kind, f"{len(gold):,}", f"{len(everything) - len(gold):,}"]
        cells += [f"{100 * np.mean(right[stage]):.1f}" for stage in right]
        cells += [f"{calibration_error(scores, np.array(right[1])):.3f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
