"""The order of the stages between Read and Write, for the graph and for `Annotator` alike."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import apache_beam as beam

from ontobeam.pipeline.plan import Plan
from ontobeam.transforms.correct import correct
from ontobeam.transforms.documents import Document
from ontobeam.transforms.match import Matcher
from ontobeam.transforms.normalize import Normalizer, Settings, variant_corrections
from ontobeam.transforms.qualify import qualify
from ontobeam.transforms.recognize import RecognizeMentions, Recognizer, take_given_spans
from ontobeam.transforms.rerank import Ranker, RerankCandidates
from ontobeam.transforms.retrieve import RetrieveCandidates, Retriever
from ontobeam.transforms.running import Stage, WithIndexes
from ontobeam.transforms.split import split


class Step(NamedTuple):
    name: str
    load: Callable[[], Stage]  # In this process.
    transform: Callable[[], beam.PTransform]  # In a graph.
    shared: bool = True  # Whether one stage serves texts and given spans alike.


def steps(plan: Plan, indexes: beam.PCollection | None = None) -> list[Step]:
    """Only the first is free of the vocabularies, so a corpus stores its spans to link again."""
    options, profile, matching = plan.options, plan.options.profile, plan.matching()
    given, device, linking = options.given_spans, options.device, profile.linking
    types, parsed = options.needed_types, options.parsed_types
    retrieving = device, linking, plan.contexts()
    ranking = profile, options.min_score, device
    listed = [
        _each("Recognize", take_given_spans, types)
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
        _each("Split", split, types, not given, linking, matching.alone + parsed),
        Step(
            "Retrieve",
            partial(Retriever, profile.encoder, plan.indexes, *retrieving),
            partial(RetrieveCandidates, profile.encoder, indexes, *retrieving),
        ),
        _each("Correct", correct, plan.corrections()),
        Step("Rerank", partial(Ranker, *ranking), partial(RerankCandidates, *ranking)),
        *([_normalize(plan, indexes)] if parsed else []),
        _each("Qualify", qualify),
    ]
    return [step for step in listed if matching or step.name != "Match"]


def _normalize(plan: Plan, indexes: beam.PCollection | None) -> Step:
    options = plan.options
    corrections = variant_corrections(options.overrides)
    settings = Settings(options.types, options.min_score, options.given_spans, corrections)
    load = partial(Normalizer, settings)
    return Step(
        "Normalize", partial(load, plan.indexes), partial(WithIndexes, load, indexes), shared=False
    )


def _each(name: str, function: Callable[..., Document], *arguments: Any) -> Step:
    """A stage with no model, which takes one document at a time."""
    return Step(
        name,
        lambda: lambda documents: [function(document, *arguments) for document in documents],
        partial(beam.Map, function, *arguments),
        shared=False,
    )
