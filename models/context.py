"""The context model of Kim and Lee (2021), and what else a corpus taught about a type."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from ontobeam.models.errors import ModelError

NEIGHBOURS = 3
_FORMAT, _VERSION = "ontobeam-context", 2


class Cosines(NamedTuple):
    """Between a query and a candidate's texts."""

    name: float
    definition: float | None
    neighbours: tuple[float, ...]  # The names of its nearest is_a and part_of parents, in order.

    def features(self) -> list[float]:
        """Where a text is missing, the name stands in for it, and a flag says so."""
        padded = [*self.neighbours, *[self.neighbours[-1] if self.neighbours else self.name] * 3]
        return [
            self.name,
            self.name if self.definition is None else self.definition,
            self.definition is None,
            *padded[:NEIGHBOURS],
            not self.neighbours,
        ]


@dataclass(frozen=True)
class Context:
    """What `train context` learnt of one type."""

    # A logistic regression's bias, then one for each of the features. Empty if it has none.
    weights: Sequence[float]
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Known mentions' concepts.
    # Concepts whose names the corpus mostly leaves unmarked. None if that is so of most, and the
    # vocabulary's names aren't worth looking for beside the tagger.
    unmarked: Sequence[str] | None = None
    marked: Sequence[str] = ()  # Folded mentions that it nearly always marks: looked for too.
    # Lower-case words of which it marks only the end, each with the length of what it leaves out.
    prefixes: Mapping[str, int] = field(default_factory=dict)
    passed_over: Sequence[str] = ()  # Folded names that it seldom marks: never proposed.
    # Each short form's usual long forms, with their shares. All types have the same table.
    short_forms: Mapping[str, Mapping[str, float]] = field(default_factory=dict, repr=False)

    def probability(self, cosines: Cosines) -> float:
        terms = zip(self.weights, [1.0, *cosines.features()], strict=True)
        return 0.5 + math.tanh(sum(weight * value for weight, value in terms) / 2) / 2


def load_contexts(path: str | None) -> dict[str, Context]:
    if path is None:
        return {}
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["format"] != _FORMAT or stored["version"] not in (1, _VERSION):
            raise ValueError("it is of another format, or a newer version")
        shared = {"short_forms": stored.get("short_forms", {})}
        contexts = {kind: Context(**fields | shared) for kind, fields in stored["types"].items()}
        for context in (each for each in contexts.values() if each.weights):
            context.probability(Cosines(1.0, None, ()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(f"can't load the context model {path}: {error}") from error
    return contexts


def save_contexts(contexts: Mapping[str, Context], path: Path) -> None:
    types = {kind: asdict(context) for kind, context in contexts.items()}
    copies = [each.pop("short_forms") for each in types.values()]
    short_forms: dict = max(copies, key=len, default={})
    stored = {"format": _FORMAT, "version": _VERSION, "types": types, "short_forms": short_forms}
    path.write_text(json.dumps(stored, ensure_ascii=False) + "\n", encoding="utf-8")
