"""Draws pairs of names that mean the same, for the encoder and the re-ranker to learn from."""

import random
import zlib
from collections.abc import Sequence
from typing import NamedTuple

# Longer names are mostly systematic chemical names, which cost much and are never mentioned.
_MAX_WORDS = 8
_MAX_CHARACTERS = 60
_HELD_BACK = 6  # One name in so many.


class Synonyms(NamedTuple):
    """One vocabulary's folded names, and a corpus's mentions of its concepts."""

    names: dict[str, tuple[str, ...]]  # By concept id.
    mentions: tuple[tuple[str, str], ...] = ()  # A folded query and its concept's id.
    weight: float = 1.0  # How many pairs are drawn from it, beside the other vocabularies.


class Pair(NamedTuple):
    query: str
    name: str
    concept_id: str


def is_held_back(folded: str) -> bool:
    """The encoder never learns these names, so that the cross-encoder can learn its mistakes."""
    return " " in folded and zlib.crc32(folded.encode()) % _HELD_BACK == 0


def mention_pairs(synonyms: Synonyms, rng: random.Random) -> list[Pair]:
    """Each mention that is not itself a name, with a name of its concept."""
    return [
        Pair(query, _close_name(query, synonyms.names[concept_id], rng, 8), concept_id)
        for query, concept_id in synonyms.mentions
        if query not in synonyms.names[concept_id]
    ]


def synonym_pairs(synonyms: Synonyms, count: int, rng: random.Random) -> list[Pair]:
    """About `count` pairs of one concept's names. Concepts with many names are drawn more."""
    usable = {
        concept_id: short
        for concept_id, names in synonyms.names.items()
        if len(short := [name for name in names if _is_short(name)]) > 1
    }
    if not usable:
        return []
    weights = [min(len(names) - 1, 12) for names in usable.values()]
    pairs = []
    for concept_id in rng.choices(list(usable), weights, k=count):
        query = rng.choice(usable[concept_id])
        others = [name for name in usable[concept_id] if name != query]
        # Vocabularies are full of mere inversions and plurals, which are learnt at once.
        distinct = [name for name in others if _stems(name) != _stems(query)]
        pool = distinct if distinct and rng.random() < 0.9 else others
        pairs.append(Pair(query, _close_name(query, pool, rng, 3), concept_id))
    return list(dict.fromkeys(pairs))


def _close_name(query: str, names: Sequence[str], rng: random.Random, draws: int) -> str:
    """The likest of a few names. All are indexed, so a query need only reach the nearest."""
    wanted = _trigrams(query)
    return max(
        rng.sample(names, min(draws, len(names))),
        key=lambda name: len(wanted & _trigrams(name)) / len(wanted | _trigrams(name)),
    )


def _is_short(name: str) -> bool:
    return len(name) <= _MAX_CHARACTERS and name.count(" ") < _MAX_WORDS


def _stems(name: str) -> set[str]:
    return {word.rstrip("s") for word in name.split()} - {"of", "the"}


def _trigrams(name: str) -> set[str]:
    padded = f" {name} "
    return {padded[start : start + 3] for start in range(len(name))}
