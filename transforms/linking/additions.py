"""Finds the strings that a user's overrides `add`, and takes them from any other mention."""

from collections.abc import Sequence
from dataclasses import replace

import regex
from ahocorasick_rs import AhoCorasick

from ontobeam.transforms.documents import Document
from ontobeam.transforms.linking.overrides import Override
from ontobeam.transforms.mentions import Mention, changed

_PIECE = regex.compile(r"[\p{L}\p{N}\p{M}]+|\S")


class Additions:
    def __init__(self, rules: Sequence[Override]) -> None:
        # A rule that minds letter case comes first, as in Correct.
        self._rules = sorted(rules, key=lambda rule: not rule.match_case)
        self._automaton = AhoCorasick([_form(_PIECE.findall(rule.text)) for rule in self._rules])

    def __call__(self, document: Document) -> Document:
        added = self._found(document.text) if self._rules else []
        if not added:
            return document
        taken = {place for m in added for place in range(m.start, m.end)}
        kept = [m for m in document.mentions if taken.isdisjoint(range(m.start, m.end))]
        return replace(document, mentions=(*kept, *added))

    def _found(self, text: str) -> list[Mention]:
        """As whole words, with any white space between them. The longest wins an overlap."""
        pieces = list(_PIECE.finditer(text))
        starts, ends, edge = {}, {}, 0
        for piece in pieces:
            starts[edge] = piece.start()
            edge += len(_form([piece[0]]))
            ends[edge] = piece.end()
        form = _form([piece[0] for piece in pieces])
        matches = self._automaton.find_matches_as_indexes(form, overlapping=True)
        added: list[Mention] = []
        for number, first, last in sorted(matches, key=lambda each: (each[1], -each[2], each[0])):
            start, end, rule = starts[first], ends[last], self._rules[number]
            written = " ".join(text[start:end].split())
            same = written == rule.text or (
                not rule.match_case and written.casefold() == rule.text.casefold()
            )
            if same and (not added or added[-1].end <= start):
                found = Mention(start, end, text[start:end], rule.entity_type)
                added.append(changed(found, overridden=True, rules=(rule.place,)))
        return added


def _form(pieces: Sequence[str]) -> str:
    """White space can't be in a piece, so these two mark its ends."""
    return "".join(f"\t{piece.casefold()}\n" for piece in pieces)
