"""Fits a profile's probabilities to annotated corpora, through the pipeline's own stages."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ontobeam.models.calibration import FullEvidence
from ontobeam.models.profile import Profile, save_profile
from ontobeam.models.training.calibration import (
    FullChoice,
    Tagged,
    best_threshold,
    fit_calibration,
    fit_doubt,
    refine_calibration,
)
from ontobeam.ontology.ids import IdResolver
from ontobeam.ontology.index import open_lexicon
from ontobeam.pipeline.annotator import Annotator
from ontobeam.pipeline.commands.flags import run_options
from ontobeam.pipeline.corpora import find_corpora
from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.evaluation.outcomes import Outcome, overlaps, run_corpora
from ontobeam.pipeline.gold import gold_mentions, read_corpus
from ontobeam.pipeline.options import check_options
from ontobeam.pipeline.plan import Plan, make_plan
from ontobeam.transforms.documents import Document
from ontobeam.transforms.linking.evidence import doubts, evidence_for
from ontobeam.transforms.mentions import Mention
from ontobeam.transforms.rerank import Ranker
from ontobeam.transforms.retrieve import Retriever

_ENOUGH_FOR_A_TYPE = 100


def calibrate(args: argparse.Namespace) -> None:
    """`ontobeam train calibrate`."""
    if args.output.exists():
        raise UsageError(f"{args.output} exists: choose another --output")
    args.output.parent.mkdir(parents=True, exist_ok=True)
    options = check_options(**run_options(args), given_spans=True)
    corpora = [read_corpus(file) for file in find_corpora(args.corpora, "dev")]
    corpus = list(chain(*corpora))
    choices = defaultdict(list)
    # The profile will meet concepts that have known or taught mentions, and others that have none.
    plan = make_plan(options)
    bare = replace(plan, indexes={k: replace(each, known=None) for k, each in plan.indexes.items()})
    for own in [bare, plan] if any(each.known for each in plan.indexes.values()) else [plan]:
        for kind, choice in _choices(corpus, own):
            choices[kind].append(choice)
    if not choices:
        raise UsageError("no mention in the corpora has an id that the vocabularies know")
    profile = calibrated(options.profile, choices)
    with tempfile.TemporaryDirectory() as scratch:
        save_profile(profile, draft := Path(scratch, "profile.toml"))
        arguments = run_options(args)
        arguments.update(profile=draft, min_score=0)
        annotator = Annotator(**arguments)
    save_profile(_with_doubt(profile, run_corpora(annotator, corpora), choices), args.output)
    every = [choice for own in choices.values() for choice in own]
    right = sum(choice.right == 0 for choice in every) / len(every)
    print(f"Fitted to {len(every):,} mentions, {right:.1%} of them ranked right.")
    print(f"Use it with --profile {args.output}; its default --min-score is {profile.min_score}.")


def calibrated(profile: Profile, choices: Mapping[str, Sequence[FullChoice]]) -> Profile:
    general, _ = fit_calibration([choice for own in choices.values() for choice in own])
    by_type = {
        kind: refine_calibration(own, general)
        for kind, own in choices.items()
        if len(choices) > 1 and len(own) >= _ENOUGH_FOR_A_TYPE
    }
    min_score = best_threshold((own, by_type.get(kind, general)) for kind, own in choices.items())
    others = [pair for pair in profile.type_calibrations if pair[0] not in choices]
    own = (*others, *by_type.items())
    return replace(profile, calibration=general, type_calibrations=own, min_score=min_score)


def _with_doubt(
    profile: Profile, outcomes: Mapping[str, Sequence[Outcome]], kinds: Collection[str]
) -> Profile:
    tagged = {kind: [s for each in outcomes.get(kind, ()) for s in _tagged(each)] for kind in kinds}
    general = replace(profile.calibration_of(""), doubt=fit_doubt(list(chain(*tagged.values()))))
    own = tuple(
        (kind, replace(each, doubt=fit_doubt(tagged[kind])) if kind in tagged else each)
        for kind, each in profile.type_calibrations
    )
    return replace(profile, calibration=general, type_calibrations=own)


def _tagged(outcome: Outcome) -> Iterator[Tagged]:
    """Each distinct query once: right, if the corpus has its concept on an overlapping span."""
    found = [part for parts in (outcome.found or {}).values() for part in parts if part.candidates]
    unsure = doubts(found)
    for m in {each.folded: each for each in found}.values():
        met = [ids for span, ids in outcome.gold.items() if overlaps(span, (m.start, m.end))]
        if all(met):  # Or its concept is one that the vocabulary lacks.
            right = any(m.candidates[0].concept_id in ids for ids in met)
            yield Tagged(unsure[m.entity_type, m.folded], [c.score for c in m.candidates], right)


def _choices(corpus: Sequence[Document], plan: Plan) -> Iterator[tuple[str, FullChoice]]:
    profile, device = plan.options.profile, plan.options.device
    retrieve = Retriever(profile.encoder, plan.indexes, device, profile.linking, plan.contexts())
    ranker = Ranker(profile, 0, device)
    for kind, index in plan.indexes.items():
        resolver = IdResolver(open_lexicon(index).alt_ids())
        for document in corpus:
            # A document's repeats of one name are not separate evidence.
            golds = gold_mentions([document], kind, resolver, profile.linking)
            distinct = {gold.mention.query: gold for gold in golds}.values()
            answers = {(m.start, m.end, m.fragments): concept_ids for m, concept_ids in distinct}
            (found,) = retrieve([replace(document, mentions=tuple(m for m, _ in distinct))])
            rights = [answers[m.start, m.end, m.fragments] for m in found.mentions]
            hidden = tuple(
                replace(m, candidates=tuple(c for c in m.candidates if c.concept_id not in right))
                for m, right in zip(found.mentions, rights, strict=True)
            )
            prepared = ranker.prepare([found, replace(found, mentions=hidden)])
            for mention, without, right in zip(*prepared, rights, strict=True):
                if right and mention.candidates:
                    ids, evidence = _rivals(mention)
                    place = next((n for n, each in enumerate(ids) if each in right), None)
                    yield kind, FullChoice(evidence, place, 1.0, _rivals(without)[1])


def _rivals(mention: Mention) -> tuple[list[str], list[FullEvidence]]:
    rivals = [c for c in mention.candidates if c.source == mention.candidates[0].source]
    return [c.concept_id for c in rivals], evidence_for(mention.query, rivals, mention.folded)
