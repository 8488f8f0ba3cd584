"""Chooses which of a span's candidates the cross-encoder reads, and takes in its answers."""

from collections.abc import Mapping, Sequence
from math import log, tanh

from ontobeam.models.linking import Linking
from ontobeam.models.reranker import Answer, Question
from ontobeam.transforms.decide.evidence import Evidence
from ontobeam.transforms.spans import Hit, Span
from ontobeam.transforms.text.names import is_short_form

# Outside these scores, an answer would hardly ever change the link.
_HOPELESS, _SURE = 0.08, 0.7
_CONTENDING = 0.15  # Of the best candidate's score.
_NEARLY_NONE = 0.01

Questions = dict[int, Question]  # By the candidate's place, with the likeliest first.


def questions_on(
    text: str, span: Span, scores: Sequence[float], linking: Linking, in_context: bool
) -> Questions:
    """`scores` are the candidates' without the cross-encoder."""
    hits, best = span.candidates, max(scores)
    if linking.order == "evidence":
        # Only its context shows that a short form has another sense than the usual one.
        is_sure = best >= _SURE and not is_short_form(span.query, span.folded)
        # Two bare names say nothing about a query that is a name.
        if is_sure or best < _HOPELESS or (hits[0].name == span.folded and not in_context):
            return {}
    least = best * _CONTENDING if linking.order == "evidence" else 0
    read: dict[str, Question] = {}
    questions = {}
    for place in sorted(range(len(hits)), key=lambda place: -scores[place]):
        hit = hits[place]
        # It isn't told the species, so one answer serves a gene and its orthologs.
        is_ortholog = hit.taxon not in (None, hits[0].taxon) and hit.name == hits[0].name
        key = (hits[0] if is_ortholog else hit).concept_name.lower()
        is_near = scores[place] >= least and hit.similarity >= hits[0].similarity - linking.margin
        if key not in read and is_near and len(read) < linking.reranked:
            bare = Question("", span.folded, "", "", hit.name)
            read[key] = _question(text, span, hit) if in_context else bare
        if key in read:
            questions[place] = read[key]
    return questions


def _question(text: str, span: Span, hit: Hit) -> Question:
    """A name that is the query would tell it nothing, so it gets the concept's own."""
    own = (hit.gloss or hit.concept_name).lower()
    name = own if hit.name == span.folded else hit.name
    more = ("" if hit.name == span.folded or hit.preferred else f", {own}") + (
        f"; {hit.parent.lower()}" if hit.parent else ""
    )
    return Question.at(text, span.start, span.end, span.query, span.entity_type, name, more)


def with_answers(
    evidence: Evidence, answers: Mapping[int, Answer], linking: Linking, corrects: bool
) -> Evidence:
    """A model that wasn't trained to correct the other evidence mustn't outweigh it."""
    mention, concepts = evidence.mention, list(evidence.concepts)
    for place, answer in answers.items():
        own = answer.concept if corrects else tanh(answer.concept / 2)
        if linking.order == "scores":  # The papers add its probability to the cosine.
            cosine = min(max(concepts[place].cosine, _NEARLY_NONE), 1 - _NEARLY_NONE)
            own = (1 + tanh((answer.concept + corrects * log(cosine / (1 - cosine))) / 2)) / 2
        concepts[place] = concepts[place]._replace(relevance=own)
    if mention:
        odds = [each.mention for each in answers.values()]
        mention = mention._replace(verified=odds[0] if corrects else tanh(max(odds) / 2))
    return Evidence(mention, concepts)
