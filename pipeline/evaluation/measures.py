"""The measures of one type's outcomes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from ontobeam.pipeline.evaluation.outcomes import Link, Outcome, overlaps

BINS = 10
_RESAMPLES = 1000


def measure(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    links = [link for outcome in outcomes for link in outcome.links]
    mentions = sum(len(outcome.gold) for outcome in outcomes)
    result: dict[str, Any] = {
        "documents": len(outcomes),
        "mentions": mentions,
        "left_out": mentions - len(links),
    }
    if links:
        result["gold_spans"] = {
            "accuracy": _share(outcomes, lambda link: link.lenient),
            "strict_accuracy": _share(outcomes, lambda link: link.strict),
            "accuracy_at_5": _share(outcomes, lambda link: link.in_candidates),
            "accuracy_on_new_names": _share(
                outcomes, lambda link: None if link.known_name else link.lenient
            ),
            "document_concepts": f_measure(
                (_concepts(o), {p.concept_id for link in o.links for p in link.parts} - {None})
                for o in outcomes
            ),
        }
        result["calibration"] = calibration(
            np.array([link.score for link in links]), np.array([link.lenient for link in links])
        )
    if outcomes[0].found is not None:
        result["raw_text"] = {
            "spans": f_measure((set(o.gold), set(o.found or ())) for o in outcomes)
        }
        if links:
            pairs = [(_linked_gold(outcome), linked_found(outcome)) for outcome in outcomes]
            result["raw_text"]["spans_and_concepts"] = f_measure(pairs)
            result["raw_text"]["document_concepts"] = f_measure(
                ({each for _, each in gold}, {each for _, each in found}) for gold, found in pairs
            )
            if scored := list(_found_scores(outcomes)):
                scores, right = map(np.array, zip(*scored, strict=True))
                result["raw_text"]["calibration"] = calibration(scores, right)
    return result


def _found_scores(outcomes: Sequence[Outcome]) -> Iterator[tuple[float, bool]]:
    """Each link in the raw text: right, if an overlapping gold mention has its concept."""
    for outcome in outcomes:
        for span, parts in (outcome.found or {}).items():
            met = [ids for other, ids in outcome.gold.items() if overlaps(span, other)]
            for part in parts if all(met) else ():
                if part.concept_id:
                    yield part.score or 0.0, any(part.concept_id in ids for ids in met)


def f_measure(pairs: Iterable[tuple[set, set]]) -> dict[str, float]:
    """Micro-averaged over each document's gold and found sets."""
    counts = [(len(gold & found), len(gold), len(found)) for gold, found in pairs]
    return f_of_counts(*map(sum, zip(*counts, strict=True)))


def f_of_counts(hits: float, gold: float, found: float) -> dict[str, float]:
    return {
        "precision": hits / max(found, 1),
        "recall": hits / max(gold, 1),
        "f": 2 * hits / max(gold + found, 1),
    }


def calibration(scores: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    """Ten-bin calibration error, and the one-bin errors of Cho, Choi and Lee (2021)."""
    bins = np.minimum((scores * BINS).astype(int), BINS - 1)
    excess = float(scores.mean() - right.mean())
    return {
        "ten_bin_error": float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores)),
        "one_bin_error": abs(excess),
        "overconfidence_error": float(scores.mean()) * max(excess, 0),
        "roc_area": float(roc_auc_score(right, scores)) if 0 < right.sum() < len(right) else None,
        "bins": [
            {
                "mentions": int((bins == each).sum()),
                "score": float(scores[bins == each].mean()),
                "accuracy": float(right[bins == each].mean()),
            }
            for each in np.unique(bins)
        ],
    }


def _share(
    outcomes: Sequence[Outcome], judge: Callable[[Link], bool | None]
) -> dict[str, Any] | None:
    """With a 95% bootstrap interval. Documents are drawn whole, since their mentions repeat."""
    verdicts = [[v for link in o.links if (v := judge(link)) is not None] for o in outcomes]
    counts = np.array([(sum(each), len(each)) for each in verdicts if each])
    if not len(counts):
        return None
    rng = np.random.default_rng(0)
    totals = np.array([rng.choice(counts, len(counts)).sum(0) for _ in range(_RESAMPLES)])
    right, mentions = counts.sum(0).tolist()
    return {
        "value": right / mentions,
        "interval": np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975]).tolist(),
        "mentions": mentions,
    }


def _concepts(outcome: Outcome) -> set[str]:
    return {concept_id for _, concept_id in _linked_gold(outcome)}


def _linked_gold(outcome: Outcome) -> set[tuple[tuple[int, int], str]]:
    return {(span, concept_id) for span, ids in outcome.gold.items() for concept_id in ids}


def linked_found(outcome: Outcome) -> set[tuple[tuple[int, int], str]]:
    """Without what was found on gold mentions that are left out, where no answer is right."""
    left_out = [span for span, ids in outcome.gold.items() if not ids]
    return {
        (span, part.concept_id)
        for span, parts in (outcome.found or {}).items()
        if not any(overlaps(span, other) for other in left_out)
        for part in parts
        if part.concept_id
    }
