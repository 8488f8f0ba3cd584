"""Scores relations against a corpus's: from its own mentions and ids, and from its raw text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, groupby
from typing import Any

from ontobeam.models.predicates import CLASS_OF, TYPES, predicates_of
from ontobeam.ontology.ids import IdResolver
from ontobeam.ontology.index import open_lexicon
from ontobeam.pipeline.annotator import Annotator
from ontobeam.pipeline.evaluation.measures import f_of_counts
from ontobeam.pipeline.evaluation.schemes import mesh_id_of
from ontobeam.pipeline.gold_relations import GoldDocument
from ontobeam.transforms.documents import Document, Relation

# From a concept's type and id, and the ids that the corpus gives the document, to its id there.
Rename = Callable[[str, str, Mapping[str, str]], str]


def measure_relations(
    corpus: Sequence[GoldDocument],
    found: Sequence[Iterable[Relation]],
    without: Sequence[str] = (),
) -> dict[str, Any]:
    """A corpus counts only for what it labels: a `treat` is neither right nor wrong in BC5CDR."""
    labelled = _labelled(corpus, without)
    gold = {
        (place, pair): relation
        for place, each in enumerate(corpus)
        for types in [each.types]
        for pair, relation in each.relations.items()
        if not any(types[concept] in without for concept in pair)
    }
    ours = {
        (place, tuple(sorted((r.subject_id, r.object_id)))): r
        for place, own in enumerate(found)
        for r in sorted(own, key=lambda r: (r.predicate != "associate", r.score))
        if (frozenset((r.subject_type, r.object_type)), CLASS_OF[r.predicate]) in labelled
    }
    both = ours.keys() & gold.keys()
    typed = [key for key in both if CLASS_OF[ours[key].predicate] in gold[key].classes]
    return {
        "pairs": f_of_counts(len(both), len(gold), len(ours)),
        "with_types": f_of_counts(len(typed), len(gold), len(ours)),
    }


def _labelled(corpus: Sequence[GoldDocument], without: Sequence[str]) -> set[tuple[frozenset, int]]:
    """Each two types with each class. A corpus that marks associations marks every class."""
    found = {
        (frozenset(types[concept] for concept in pair), kind)
        for gold in corpus
        for types in [gold.types]
        for pair, relation in gold.relations.items()
        for kind in (CLASS_OF.values() if relation.classes == (0,) else relation.classes)
    }
    return {(types, kind) for types, kind in found if types.isdisjoint(without)}


def sharing_a_sentence(document: Document, kind: int) -> Iterator[Relation]:
    """The baseline: each two concepts of a sentence, related by one class where they can be."""
    linked = (m for m in document.mentions if m.concept_id)
    for _, own in groupby(linked, lambda m: m.sentence_start):
        concepts = {m.concept_id or "": m.entity_type for m in own}
        for (one, a), (other, b) in combinations(concepts.items(), 2):
            if names := predicates_of(a, b):
                yield Relation(one, "", a, names[kind % len(names)], other, "", b, 1.0, 0, 0)


def evaluate_relations(
    annotator: Annotator, corpus: Sequence[GoldDocument], ids: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Raw text is scored without variants, whose ids each corpus writes in its own way.

    `ids` gives the corpus's id for concepts that the vocabulary has under another.
    """
    left_out = [kind for kind in TYPES if kind not in annotator.plan.options.types]
    classes = [each.classes[0] for gold in corpus for each in gold.relations.values()]
    commonest = max(set(classes), key=classes.count)

    def measures(documents: Sequence[Document], rename: Rename, *without: str) -> dict[str, Any]:
        def score(found: Iterable[Iterable[Relation]]) -> dict[str, Any]:
            renamed = [_renamed(*each, rename) for each in zip(found, corpus, strict=True)]
            return measure_relations(corpus, renamed, without)

        baseline = score(sharing_a_sentence(document, commonest) for document in documents)
        return score(document.relations for document in documents) | {"baseline": baseline}

    result: dict[str, Any] = {"documents": len(corpus), "relations": len(classes)}
    given = list(annotator.relate(gold.document for gold in corpus))
    result["gold_mentions"] = measures(given, lambda kind, concept, known: concept)
    if not annotator.plan.options.given_spans:
        bare = (replace(gold.document, mentions=(), annotations=()) for gold in corpus)
        tagged = list(annotator.annotate_all(bare))
        result["raw_text"] = measures(
            tagged, _as_in_corpus(annotator, ids or {}), "variant", *left_out
        )
    return result


def _renamed(relations: Iterable[Relation], gold: GoldDocument, rename: Rename) -> list[Relation]:
    types = gold.types
    renamed = (
        r._replace(
            subject_id=rename(r.subject_type, r.subject_id, types),
            object_id=rename(r.object_type, r.object_id, types),
        )
        for r in relations
    )
    return [r for r in renamed if r.subject_id != r.object_id]


def _as_in_corpus(annotator: Annotator, ids: Mapping[str, str]) -> Rename:
    """A concept is the corpus's if that has its `mesh_id`, or one of its own ids."""
    lexicons = {kind: open_lexicon(index) for kind, index in annotator.plan.indexes.items()}
    resolver = cache(lambda kind: IdResolver(lexicons[kind].alt_ids()))

    def rename(kind: str, concept: str, known: Mapping[str, str]) -> str:
        if kind not in lexicons or concept in ids:
            return ids.get(concept, concept)
        own = [each for each in known if known[each] == kind]
        mesh_id = mesh_id_of(lexicons[kind], concept)
        filed = (each for each in own if mesh_id in (each, f"MESH:{each}"))
        same = (each for each in own if resolver(kind).resolve(each) == concept)
        return next(filed, None) or next(same, mesh_id)

    return rename
