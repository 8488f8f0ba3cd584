"""What unlabelled text teaches about short forms, since authors define them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ontobeam.models.folding import fold
from ontobeam.transforms.documents import Document
from ontobeam.transforms.text.names import has_capitals, name_form
from ontobeam.transforms.text.short_forms import find_brackets

_LEAST_DEFINITIONS = 3
_MOST_LONG_FORMS = 4
_LEAST_SHARE = 0.05


class Defined(NamedTuple):
    short_form: str
    long_form: str
    end: int  # Of the short form, in its bracket.


def definitions(document: Document) -> Iterator[Defined]:
    for bracket in find_brackets(document.text, document.title_length):
        short_form = document.text[bracket.start : bracket.end].removesuffix("s")
        if bracket.long_start is not None and has_capitals(short_form):
            long_form = document.text[bracket.long_start : bracket.before]
            yield Defined(short_form, long_form, bracket.end)


def usual_long_forms(documents: Iterable[Document]) -> dict[str, dict[str, float]]:
    """Each short form's commonest long forms, folded, with their shares of its definitions."""
    spellings: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for document in documents:
        for short_form, folded in {
            (d.short_form, fold(d.long_form)) for d in definitions(document)
        }:
            spellings[short_form][name_form(folded)][folded] += 1
    table = {}
    for short_form, by_form in sorted(spellings.items()):
        counts = Counter(
            {max(sorted(own), key=own.__getitem__): own.total() for own in by_form.values()}
        )
        if counts.total() >= _LEAST_DEFINITIONS:
            # One more, for the meanings that these documents don't happen to have.
            shares = {
                each: round(count / (counts.total() + 1), 2) for each, count in counts.items()
            }
            best = sorted(shares, key=lambda each: (-shares[each], each))[:_MOST_LONG_FORMS]
            usual = {e: shares[e] for e in best if counts[e] > 1 and shares[e] >= _LEAST_SHARE}
            table[short_form] = usual
    return {short_form: usual for short_form, usual in table.items() if usual}
