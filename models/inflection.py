"""Gives a noun's singular and plural one form, for English and for medical Latin and Greek."""

import re
from functools import lru_cache

_PAIRS = """
    axes axis, calories calorie, calves calf, children child, corpora corpus, feet foot,
    femora femur, foci focus, foramina foramen, gyri gyrus, irises iris, lenses lens, lice louse,
    loci locus, men man, meninges meninx, mice mouse, naevi naevus, nevi nevus, ova ovum,
    pancreases pancreas, phalanges phalanx, rami ramus, teeth tooth, women woman
"""
_IRREGULAR = dict(map(str.split, _PAIRS.split(",")))
_LOOKALIKES = {"basis", "ellipsis", "synapsis"}  # Not "base", "ellipse" or "synapse".
# The first rule that fits is used. What comes out need be no word: "aches" and "ache" give "ach".
_ENDINGS = [
    (re.compile(f"{ending}$"), stem)
    for ending, stem in (
        (r"(?<=..)ies", "y"),
        (r"(?<=ss)es|(?<=[xz])es|(?<=[cs]h)es?|(?<=us)es?", ""),
        (r"(?<=ss)|(?<=us)", ""),
        (r"(cort|ap|matr|append|cerv|vert|ind|var|hel)(?:ices|ex)", r"\1ix"),
        (r"(s|test|pelv)is", r"\1e"),
        (r"(gangli|mitochondri|criteri|phenomen|zo)on", r"\1a"),
        (r"omata", "oma"),
        (r"itides", "itis"),
        (r"(?<=...)(?:ae|ums?)", "a"),
        (r"(?<=....)i", "us"),
        (r"(?<!i)s", ""),
    )
]
_SWAPS = [("s", ""), ("es", ""), ("ies", "y"), ("y", "ies"), ("es", "is"), ("ae", "a"), ("i", "us")]
_SWAPS += [("a", "um"), ("a", "on"), ("ata", "a")]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The form that a lower-case word shares with its plural."""
    word = _IRREGULAR.get(word, word)
    if len(word) > 3 and word not in _LOOKALIKES:
        for ending, replacement in _ENDINGS:
            if ending.search(word):
                return ending.sub(replacement, word, count=1)
    return word


def other_numbers(folded: str) -> list[str]:
    """What a phrase may be in the singular or the plural. Most of these are no words."""
    head, space, last = folded.rpartition(" ")
    if len(last) < 4 or not last.isalpha():
        return []
    guesses = [_IRREGULAR.get(last, ""), f"{last}s"]
    guesses += [last.removesuffix(end) + new for end, new in _SWAPS if last.endswith(end)]
    return [head + space + word for word in guesses if stem(word) == stem(last)]


def stems(folded: str) -> list[str]:
    return [stem(word) for word in folded.split()]
