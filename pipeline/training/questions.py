"""Makes the examples that a cross-encoder learns from: the very questions that Decide asks."""

import logging
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from tqdm import tqdm

from ontobeam.models.calibration import Scorer
from ontobeam.models.reranker import Question
from ontobeam.models.training.verifier import Example
from ontobeam.ontology.index import open_lexicon
from ontobeam.ontology.lexicon import Lexicon
from ontobeam.pipeline.plan import Plan
from ontobeam.pipeline.training.unseen import (
    with_unseen_names,
    without_definitions,
    without_held_back_names,
)
from ontobeam.pipeline.training.verdicts import (
    Verdict,
    judge,
    labelled_types,
    up_to_decide,
    without_concept,
)
from ontobeam.transforms.decide import Case, Decider
from ontobeam.transforms.documents import Document
from ontobeam.transforms.running import batches_of
from ontobeam.transforms.text.names import is_short_form

_MISSING = 0.1  # The share of mentions whose concept is taken out.
_REPEATS, _SHORT_FORM_REPEATS = 4, 12  # Of one query with one verdict.

_log = logging.getLogger(__name__)


def collect_questions(
    plan: Plan,
    corpora: Sequence[Sequence[Document]],
    silver: Sequence[Sequence[Document]],
    pairs: int,
) -> list[Example]:
    """From raw text, the corpora's own spans, and `pairs` names a type that the encoder never saw.

    The index has neither those names nor known mentions, among which a mention would find itself.
    """
    profile, rng = plan.options.profile, random.Random(0)
    lexicons = {kind: open_lexicon(each) for kind, each in plan.indexes.items()}
    indexes = without_held_back_names(plan)
    # Short forms are ambiguous once their definitions are cut off, but their concepts are known.
    silver = [[without_definitions(d) if rng.random() < 0.5 else d for d in own] for own in silver]
    swapped = with_unseen_names([d for own in (*corpora, *silver) for d in own], lexicons, pairs)

    def judged(
        sources: Sequence[Sequence[Document]], given: bool
    ) -> Iterator[tuple[Case, Verdict]]:
        options = replace(plan.options, given_spans=given)
        run, decide = up_to_decide(replace(plan, options=options), [indexes])
        for corpus in sources:
            schemes = labelled_types(corpus, lexicons)
            for batch in batches_of(tqdm(corpus, "Finding candidates", mininterval=5)):
                for document in next(run(batch)):
                    verdicts = judge(document, schemes)
                    if any(corpus is each for each in silver):
                        verdicts = list(_trusted(document, verdicts, lexicons))
                    yield from _judged_cases(document, verdicts, decide, rng)

    examples: dict[Question, Example] = {}
    seen = Counter[tuple]()
    found = chain(judged([*corpora, *silver], False), judged([*corpora, swapped], True))
    for case, verdict in found:
        span, first = case.span, next(iter(case.questions.values()))
        seen[key := (span.entity_type, span.folded, verdict)] += first not in examples
        if seen[key] <= (_SHORT_FORM_REPEATS if is_short_form(span.query, key[1]) else _REPEATS):
            scorer = Scorer(profile.calibration_of(span.entity_type))
            examples.setdefault(first, _example(case, verdict, scorer))
    for kind, count in Counter(each.entity_type for each in examples).items():
        _log.info("%s: %d spans in doubt", kind, count)
    return list(examples.values())


def _trusted(
    document: Document, verdicts: Sequence[Verdict | None], lexicons: Mapping[str, Lexicon]
) -> Iterator[Verdict | None]:
    """A machine's id for a mention that is no name is wrong as often as ours."""
    for span, verdict in zip(document.spans, verdicts, strict=True):
        if verdict is None or lexicons[span.entity_type].look_up(span.folded):
            yield verdict
        else:
            yield Verdict(True, None) if verdict.is_mention else None


def _judged_cases(
    document: Document, verdicts: Sequence[Verdict | None], decide: Decider, rng: random.Random
) -> Iterator[tuple[Case, Verdict]]:
    """Each case in doubt once, some without their concepts."""
    names = dict.fromkeys(span.folded for span in document.spans)
    hidden = {name for name in names if rng.random() < _MISSING}
    spans, verdicts = list(document.spans), list(verdicts)
    for place, (span, verdict) in enumerate(zip(spans, verdicts, strict=True)):
        if verdict and verdict.is_mention and verdict.right and span.folded in hidden:
            # A vocabulary proposes no name that it lacks.
            spans[place] = without_concept(span, None if span.proposed else verdict)
            verdicts[place] = Verdict(True, ())
    cases = decide.cases(replace(document, spans=tuple(spans)), in_context=True)
    for span, case, verdict in zip(spans, cases, verdicts, strict=True):
        # The questions have the words around the first of a name's repeats.
        if case and verdict and case.questions and case.span is span:
            yield case, verdict


def _example(case: Case, verdict: Verdict, scorer: Scorer) -> Example:
    mention_odds, logits = scorer.logits(*case.evidence)
    questions = list(dict.fromkeys(case.questions.values()))
    groups = [
        questions.index(case.questions[place]) if place in case.questions else len(questions)
        for place in range(len(logits))
    ]
    odds = np.array([*[-np.inf] * len(questions), 0.0])  # "None of these" is in the last group.
    np.logaddexp.at(odds, groups, logits)
    right = None
    if verdict.is_mention and verdict.right is not None:
        right = sorted({groups[place] for place in verdict.right}) or [len(questions)]
    return Example(questions, odds.tolist(), right, mention_odds, verdict.is_mention)
