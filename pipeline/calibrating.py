"""Fits a profile's probabilities to annotated corpora, through the pipeline's own stages."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ontobeam.models.profile import save_profile
from ontobeam.models.training.calibration import Choice, fit_calibration
from ontobeam.ontology.ids import IdResolver
from ontobeam.ontology.index import open_lexicon
from ontobeam.pipeline.commands.flags import run_options
from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.gold import gold_mentions, read_corpora
from ontobeam.pipeline.options import check_options
from ontobeam.pipeline.plan import Plan, make_plan
from ontobeam.transforms.documents import Document
from ontobeam.transforms.inputs import find_inputs
from ontobeam.transforms.rerank import Ranker, evidence_for
from ontobeam.transforms.retrieve import Retriever


def calibrate(args: argparse.Namespace) -> None:
    """`ontobeam train calibrate`."""
    if args.output.exists():
        raise UsageError(f"{args.output} exists: choose another --output")
    args.output.parent.mkdir(parents=True, exist_ok=True)
    options = check_options(**run_options(args), given_spans=True)
    corpus = read_corpora(find_inputs(args.corpora).files)
    choices = list(_choices(corpus, make_plan(options)))
    if not choices:
        raise UsageError("no mention in the corpora has an id that the vocabularies know")
    calibration, min_score = fit_calibration(choices)
    save_profile(
        replace(options.profile, calibration=calibration, min_score=min_score), args.output
    )
    right = sum(choice.right == 0 for choice in choices) / len(choices)
    print(f"Fitted to {len(choices):,} mentions, {right:.1%} of them ranked right.")
    print(f"Use it with --profile {args.output}; its default --min-score is {min_score}.")


def _choices(corpus: Sequence[Document], plan: Plan) -> Iterator[Choice]:
    profile, device = plan.options.profile, plan.options.device
    retrieve, ranker = Retriever(profile.encoder, plan.indexes, device), Ranker(profile, 0, device)
    for entity_type, index in plan.indexes.items():
        resolver = IdResolver(open_lexicon(index).alt_ids())
        for document in corpus:
            # A document's repeats of one name are not separate evidence.
            gold = {
                each.mention.query: each
                for each in gold_mentions([document], entity_type, resolver)
                if each.concept_ids
            }
            answers = {(m.start, m.end): concept_ids for m, concept_ids in gold.values()}
            mentions = tuple(each.mention for each in gold.values())
            for mention in ranker.rank(
                retrieve([replace(document, mentions=mentions)])[0].mentions
            ):
                rivals = [c for c in mention.candidates if c.source == mention.candidates[0].source]
                hits = [c.concept_id in answers[mention.start, mention.end] for c in rivals]
                right = hits.index(True) if any(hits) else None
                yield Choice(evidence_for(mention.query, rivals), right)
