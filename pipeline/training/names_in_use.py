"""Finds the names that today's texts use and the corpora never do, for the tagger to learn."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ontobeam.models.folding import fold
from ontobeam.transforms.text.names import NameMatcher, name_form, unqualified

_SHORTEST = 4
_MOST_CHARACTERS = 50

_log = logging.getLogger(__name__)


def names_in_use(
    names: Mapping[str, Iterable[str]], texts: Iterable[str], corpus: Iterable[str]
) -> dict[str, list[str]]:
    """By type, as `texts` spell them, each repeated by the root of its number of texts.

    A name that the corpus has is learnt there, marked or not. One that two types spell
    alike teaches neither.
    """
    owners: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    folded = set()
    for kind, own in names.items():
        for name in map(unqualified, own):
            if _SHORTEST <= len(name) <= _MOST_CHARACTERS and ", " not in name:
                folded.add(plain := fold(name))
                owners[name_form(plain)][kind].add(name)
    matcher = NameMatcher(folded)

    def spellings(some: Iterable[str]) -> Counter[str]:
        return Counter(n for text in some for n in {text[a:b] for a, b in matcher.find(text)})

    taught = {name_form(fold(written)) for written in spellings(corpus)}
    found: dict[str, list[str]] = defaultdict(list)
    for written, count in sorted(spellings(texts).items()):
        form = name_form(fold(written))
        kinds = [kind for kind, own in owners[form].items() if _is_same_word(written, own)]
        if form not in taught and len(kinds) == 1:
            found[kinds[0]] += [written] * round(count**0.5)
    for kind, own in found.items():
        _log.info("%s: %d names in use that the corpora lack", kind, len(set(own)))
    return found


def _is_same_word(written: str, names: Sequence[str] | set[str]) -> bool:
    """Not "impact" for the gene IMPACT, nor "PFAS" for it: bare capitals stand for too much."""
    if written.isalpha() and not written[1:].islower():
        return written.isupper() and written in names and len(written) > _SHORTEST
    return written != written.lower() or not all(name.isupper() for name in names)
