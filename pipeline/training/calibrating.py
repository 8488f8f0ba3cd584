"""Fits a profile's probabilities to annotated corpora, through the pipeline's own stages."""

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ontobeam.models.calibration import (
    CONCEPT_WEIGHTS,
    MENTION_WEIGHTS,
    UNFITTED,
    Calibration,
    Scorer,
)
from ontobeam.models.profile import Profile, save_profile
from ontobeam.models.training.calibration import Choice, best_threshold, fit_weights
from ontobeam.ontology.index import open_lexicon
from ontobeam.pipeline.commands.flags import run_options
from ontobeam.pipeline.corpora import find_corpora
from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.gold import read_corpus
from ontobeam.pipeline.options import check_options
from ontobeam.pipeline.plan import Plan, make_plan
from ontobeam.pipeline.training.verdicts import (
    Verdict,
    judge,
    labelled_types,
    up_to_decide,
    without_concept,
)
from ontobeam.transforms.decide import Decider
from ontobeam.transforms.decide.evidence import Evidence
from ontobeam.transforms.documents import Document
from ontobeam.transforms.running import batches_of

_ENOUGH_FOR_A_TYPE = 100
# Corpora rarely mention a concept that their vocabulary lacks, but users' texts do. So each choice
# is counted again with its right concept taken out, at this weight.
_MISSING_SHARE = 0.12
# How firmly the weights are held where the data says little: the general ones near the unfitted,
# and a type's own near the general ones.
_PRIOR, _TYPE_PRIOR = 0.1, 1.0


@dataclass
class Examples:
    """One type's."""

    mentions: list[Choice] = field(default_factory=list)
    concepts: list[Choice] = field(default_factory=list)
    links: list[tuple[Evidence, Verdict]] = field(default_factory=list)  # For the threshold.


def calibrate(args: argparse.Namespace) -> None:
    """`ontobeam train calibrate`."""
    if args.output.exists():
        raise UsageError(f"{args.output} exists: choose another --output")
    args.output.parent.mkdir(parents=True, exist_ok=True)
    options = check_options(**run_options(args))
    corpora = [read_corpus(file) for file in find_corpora(args.corpora, "dev")]
    examples = collect_examples(make_plan(options), corpora)
    if not any(each.concepts for each in examples.values()):
        raise UsageError("no mention in the corpora has an id that the vocabularies know")
    profile = calibrated(options.profile, examples)
    save_profile(profile, args.output)
    fitted = dict(profile.type_calibrations)
    for kind, own in examples.items():
        how = "fitted" if kind in fitted else "too few for weights of its own"
        print(f"{kind}: {sum(verdict.is_mention for _, verdict in own.links):,} examples, {how}.")
    print(f"Use it with --profile {args.output}; its default --min-score is {profile.min_score}.")


def collect_examples(plan: Plan, corpora: Sequence[Sequence[Document]]) -> dict[str, Examples]:
    """From the spans that the pipeline finds in their raw text, and from their own."""
    examples: dict[str, Examples] = defaultdict(Examples)
    given = replace(plan, options=replace(plan.options, given_spans=True))
    lexicons = {kind: open_lexicon(each) for kind, each in plan.indexes.items()}
    schemes = [labelled_types(corpus, lexicons) for corpus in corpora]
    # The profile will meet concepts that have known or taught mentions, and others that have none.
    bare = {kind: replace(each, known=None) for kind, each in plan.indexes.items()}
    for own in (plan, given):
        run, decide = up_to_decide(own, [bare] if bare == plan.indexes else [bare, plan.indexes])
        for corpus, labelled in zip(corpora, schemes, strict=True):
            for documents in (each for batch in batches_of(corpus) for each in run(batch)):
                _add_examples(examples, documents, [judge(d, labelled) for d in documents], decide)
    return examples


def _add_examples(
    examples: Mapping[str, Examples],
    documents: Sequence[Document],
    verdicts: Sequence[Sequence[Verdict | None]],
    decide: Decider,
) -> None:
    hidden = [
        replace(document, spans=tuple(map(without_concept, document.spans, own)))
        for document, own in zip(documents, verdicts, strict=True)
    ]
    rows = zip(verdicts, decide.weigh(documents), decide.weigh(hidden), strict=True)
    for judged, weighed, bereft in rows:
        seen = set()
        for verdict, case, without in zip(judged, weighed, bereft, strict=True):
            # A document's repeats of one name are not separate evidence.
            if not (case and verdict) or (case, verdict) in seen:
                continue
            seen.add((case, verdict))
            own, evidence = examples[case.span.entity_type], case.evidence
            if evidence.mention:
                own.mentions.append(Choice([evidence.mention], [0] * verdict.is_mention))
            if verdict.right is not None:
                own.links.append((evidence, verdict))
            if verdict.is_mention and verdict.right is not None:
                own.concepts.append(
                    Choice(evidence.concepts, verdict.right[:1], 1 - _MISSING_SHARE)
                )
                if without:
                    own.concepts.append(Choice(without.evidence.concepts, (), _MISSING_SHARE))


def calibrated(profile: Profile, examples: Mapping[str, Examples]) -> Profile:
    def fit(own: Sequence[Examples], start: Calibration, firmness: float) -> Calibration:
        mentions = [choice for each in own for choice in each.mentions]
        concepts = [choice for each in own for choice in each.concepts]
        weights = fit_weights(mentions, MENTION_WEIGHTS, start, firmness)
        return weights | fit_weights(concepts, CONCEPT_WEIGHTS, start, firmness)

    general = fit(list(examples.values()), UNFITTED, _PRIOR)
    by_type = {
        kind: fit([own], general, _TYPE_PRIOR)
        for kind, own in examples.items()
        if len(own.links) >= _ENOUGH_FOR_A_TYPE
    }
    links, linkable = [], 0
    for kind, own in examples.items():
        scorer = Scorer(by_type.get(kind, general))
        for evidence, verdict in own.links:
            scores = scorer(*evidence)
            links.append((max(scores), scores.index(max(scores)) in (verdict.right or ())))
            linkable += verdict.is_mention
    others = [pair for pair in profile.type_calibrations if pair[0] not in examples]
    return replace(
        profile,
        calibration=general,
        type_calibrations=(*others, *by_type.items()),
        min_score=best_threshold(links, linkable),
    )
