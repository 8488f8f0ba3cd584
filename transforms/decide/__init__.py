"""Decide: scores each span's candidates, links it to the best or to none, and settles overlaps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ontobeam.models.calibration import Scorer
from ontobeam.models.loading import choose_device
from ontobeam.models.profile import Profile
from ontobeam.models.reranker import Reranker
from ontobeam.ontology.cache import cache_dir
from ontobeam.transforms.caching import BatchCache
from ontobeam.transforms.correct import Corrections, correct
from ontobeam.transforms.decide.evidence import Evidence, Setting, evidence_for, settings_of
from ontobeam.transforms.decide.overlaps import fill_gaps, settle, without_doubtful
from ontobeam.transforms.decide.questions import Questions, questions_on, with_answers
from ontobeam.transforms.documents import Document
from ontobeam.transforms.mentions import KEPT_CANDIDATES, Candidate, changed
from ontobeam.transforms.spans import Span
from ontobeam.transforms.storage.artifacts import local_checkpoint

_CACHED_ANSWERS = 5_000  # Few come again, since a question has the words around its span.


@dataclass(eq=False, slots=True)
class Case:
    """A span to decide, and its repeats in the document."""

    span: Span
    evidence: Evidence
    scores: list[float]  # Its candidates'.
    questions: Questions

    def ranked(self) -> tuple[Candidate, ...]:
        """The best first. Of equals, that is the one to which the vocabulary gives precedence."""
        scored = zip(self.scores, self.span.candidates, self.evidence.concepts, strict=True)
        return tuple(
            Candidate(hit.concept_id, hit.concept_name, score, hit.name, hit.known, evidence)
            for score, hit, evidence in sorted(scored, key=lambda each: -each[0])[:KEPT_CANDIDATES]
        )


class Decider:
    def __init__(
        self,
        profile: Profile,
        min_score: float,
        device: str,
        corrections: Corrections | None = None,
    ) -> None:
        checkpoint = local_checkpoint(profile.reranker)
        self._reranker = Reranker(checkpoint, cache_dir(), choose_device(device))
        self._answers = BatchCache(self._reranker.answers, _CACHED_ANSWERS)
        self._profile, self._min_score, self._corrections = profile, min_score, corrections or {}
        self._scorer = cache(lambda kind: Scorer(profile.calibration_of(kind)))

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        # Overrides come first, so that the next candidate takes a forbidden one's place.
        documents = [replace(d, spans=correct(d.spans, self._corrections)) for d in documents]
        decided = []
        for document, cases in zip(documents, self.weigh(documents), strict=True):
            ranked = {case: case.ranked() for case in _distinct(cases)}
            spans = [
                link(span, ranked[case], self._min_score) if case else span
                for span, case in zip(document.spans, cases, strict=True)
            ]
            least, found = self._profile.min_score, [s for s in spans if not s.added]
            found = without_doubtful(found, self._profile.linking.sure_span, least)
            kept = fill_gaps(settle(found, least), [s for s in spans if s.added])
            decided.append(replace(document, spans=(), mentions=(*map(Span.without_notes, kept),)))
        return decided

    def weigh(self, documents: Sequence[Document]) -> list[list[Case | None]]:
        """The case of each span that is still open, with the cross-encoder's answers."""
        cases = [self.cases(document, self._reranker.reads_context) for document in documents]
        doubtful = [case for own in cases for case in _distinct(own) if case.questions]
        answers = self._answers.get(each for case in doubtful for each in case.questions.values())
        for case in doubtful:
            own = {place: answers[question] for place, question in case.questions.items()}
            linking, corrects = self._profile.linking, self._reranker.corrects
            case.evidence = with_answers(case.evidence, own, linking, corrects)
            case.scores = self._scorer(case.span.entity_type)(*case.evidence)
        return cases

    def cases(self, document: Document, in_context: bool) -> list[Case | None]:
        """The same before the cross-encoder is asked."""
        linking = self._profile.linking
        settings = settings_of(document.spans, linking.document)
        found: dict[Setting | None, Case] = {}
        for setting in dict.fromkeys(filter(None, settings)):
            span, evidence = setting.span, evidence_for(setting)
            scores = self._scorer(span.entity_type)(*evidence)
            questions = questions_on(document.text, span, scores, linking, in_context)
            found[setting] = Case(span, evidence, scores, questions)
        return list(map(found.get, settings))


def _distinct(cases: Iterable[Case | None]) -> Iterable[Case]:
    return dict.fromkeys(filter(None, cases))


def link(span: Span, candidates: tuple[Candidate, ...], min_score: float) -> Span:
    best = candidates[0]
    linked = best.score >= min_score
    return changed(
        span,
        candidates=candidates,
        score=best.score,
        concept_id=best.concept_id if linked else None,
        concept_name=best.concept_name if linked else None,
        status="linked" if linked else "below_threshold",
    )
