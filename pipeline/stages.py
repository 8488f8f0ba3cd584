"""The order of the stages between Read and Write, for the graph and for `Annotator` alike."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import apache_beam as beam

from ontobeam.pipeline.plan import Plan
from ontobeam.transforms.correct import correct
from ontobeam.transforms.documents import Document
from ontobeam.transforms.match import Matcher
from ontobeam.transforms.recognize import RecognizeMentions, Recognizer, take_given_spans
from ontobeam.transforms.rerank import Ranker, RerankCandidates
from ontobeam.transforms.retrieve import RetrieveCandidates, Retriever
from ontobeam.transforms.running import Stage, WithIndexes
from ontobeam.transforms.split import split


class Step(NamedTuple):
    name: str
    load: Callable[[], Stage]  # In this process.
    transform: Callable[[], beam.PTransform]  # In a graph.
    loads: bool = True  # Whether `load` is slow, so that its stage is worth keeping.


def steps(plan: Plan, indexes: beam.PCollection | None = None) -> list[Step]:
    """Only the first is free of the vocabularies, so a corpus stores its spans to link again."""
    options, profile, matching = plan.options, plan.options.profile, plan.matching()
    given, device, linking = options.given_spans, options.device, profile.linking
    retrieving = device, linking, plan.contexts()
    ranking = profile, options.min_score, device
    listed = [
        _each("Recognize", take_given_spans, options.types)
        if given
        else Step(
            "Recognize",
            partial(Recognizer, plan.taggers, device),
            partial(RecognizeMentions, plan.taggers, device),
        ),
        Step(
            "Match",
            partial(Matcher, matching, plan.indexes),
            partial(WithIndexes, partial(Matcher, matching), indexes),
        ),
        _each("Split", split, options.types, not given, linking, matching.alone),
        Step(
            "Retrieve",
            partial(Retriever, profile.encoder, plan.indexes, *retrieving),
            partial(RetrieveCandidates, profile.encoder, indexes, *retrieving),
        ),
        _each("Correct", correct, plan.corrections()),
        Step("Rerank", partial(Ranker, *ranking), partial(RerankCandidates, *ranking)),
    ]
    return [step for step in listed if matching or step.name != "Match"]


def _each(name: str, function: Callable[..., Document], *arguments: Any) -> Step:
    """A stage with no model, which takes one document at a time."""
    return Step(
        name,
        lambda: lambda documents: [function(document, *arguments) for document in documents],
        partial(beam.Map, function, *arguments),
        loads=False,
    )
