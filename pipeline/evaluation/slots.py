"""The CRAFT shared task's measures: slot error rate and F1 with partial credit (Bossy, 2013)."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ontobeam.pipeline.evaluation.measures import f_measure, f_of_counts
from ontobeam.pipeline.evaluation.outcomes import Outcome
from ontobeam.transforms.entity_types import type_of_label
from ontobeam.transforms.text.fragments import Pieces, fuse

_DECAY = 0.65

Parents = Mapping[str, Sequence[str]]  # Every concept's, by is_a alone.


class Slot(NamedTuple):
    pieces: Pieces
    concept_id: str


class Counts(NamedTuple):
    references: int
    predictions: int
    pairs: int
    matches: float


def concept_score(one: str, other: str, parents: Parents) -> float:
    """Wang's similarity: the ancestors that the two share, each worth less the further up."""
    ours, theirs = _ancestor_values(one, parents), _ancestor_values(other, parents)
    shared = sum(ours[each] + theirs[each] for each in ours.keys() & theirs.keys())
    return shared / (sum(ours.values()) + sum(theirs.values()))


def _ancestor_values(concept_id: str, parents: Parents) -> dict[str, float]:
    values, waiting = {concept_id: 1.0}, [concept_id]
    for current in waiting:
        for parent in parents.get(current, ()):
            if parent not in values:
                values[parent] = values[current] * _DECAY
                waiting.append(parent)
    return values


def boundary_score(one: Pieces, other: Pieces) -> float:
    shared = sum(max(min(b, d) - max(a, c), 0) for a, b in one for c, d in other)
    return shared / (sum(end - start for start, end in one + other) - shared)


def count_slots(
    references: Sequence[Slot], predictions: Sequence[Slot], parents: Parents
) -> Counts:
    """Pairs one document's slots greedily, one to one, the best first."""
    candidates = sorted(
        (-overlap * concept_score(gold.concept_id, found.concept_id, parents), row, column)
        for row, gold in enumerate(references)
        for column, found in enumerate(predictions)
        if found.pieces[0][0] < gold.pieces[-1][1] and gold.pieces[0][0] < found.pieces[-1][1]
        if (overlap := boundary_score(gold.pieces, found.pieces))
    )
    rows, columns, matches = set(), set(), 0.0
    for cost, row, column in candidates:
        if row not in rows and column not in columns:
            rows.add(row)
            columns.add(column)
            matches -= cost
    return Counts(len(references), len(predictions), len(rows), matches)


def slot_measures(counts: Iterable[Counts]) -> dict[str, float]:
    references, predictions, pairs, matches = map(sum, zip(*counts, strict=True))
    if not references:
        right = float(not predictions)
        return {"slot_error_rate": 1 - right, "precision": right, "recall": right, "f": right}
    errors = (pairs - matches) + (predictions - pairs) + (references - pairs)
    return {"slot_error_rate": errors / references} | f_of_counts(matches, references, predictions)


def measure_slots(
    outcomes: Sequence[Outcome], entity_type: str, parents: Parents, seen: Collection[str]
) -> dict[str, Any]:
    """`seen` holds the concepts of the articles that are for training."""
    documents = [_slots(outcome, entity_type, parents) for outcome in outcomes]
    unseen = [
        any(
            each.concept_id == gold.concept_id and boundary_score(gold.pieces, each.pieces)
            for each in predictions
        )
        for references, predictions in documents
        for gold in references
        if gold.concept_id not in seen
    ]
    return slot_measures(count_slots(*slots, parents) for slots in documents) | {
        "unknown_ids": sum(
            concept_id not in parents
            for outcome in outcomes
            for span in outcome.document.annotations
            if type_of_label(span.label, [entity_type]) == entity_type
            for concept_id in span.ids
        ),
        "exact": f_measure((set(gold), set(found)) for gold, found in documents),
        "unseen_concepts": {"mentions": len(unseen), "found": sum(unseen) / max(len(unseen), 1)},
    }


def _slots(outcome: Outcome, entity_type: str, parents: Parents) -> tuple[list[Slot], list[Slot]]:
    text = outcome.document.text
    references = [
        Slot(fuse(span.fragments or [(span.start, span.end)], text), concept_id)
        for span in outcome.document.annotations
        if type_of_label(span.label, [entity_type]) == entity_type
        for concept_id in span.ids
        if concept_id in parents
    ]
    predictions = {
        Slot(fuse(part.fragments or [(part.start, part.end)], text), part.concept_id)
        for parts in (outcome.found or {}).values()
        for part in parts
        if part.concept_id
    }
    return sorted(references), sorted(predictions)
