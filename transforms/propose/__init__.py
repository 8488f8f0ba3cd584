"""Propose: the vocabularies' names, and the strings that overrides add, join the tagger's spans."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ontobeam.models.context import Context
from ontobeam.ontology.index import IndexDescriptor, open_lexicon
from ontobeam.transforms.documents import Document
from ontobeam.transforms.mentions import changed, in_order
from ontobeam.transforms.overrides import Override
from ontobeam.transforms.propose.additions import Additions
from ontobeam.transforms.propose.names import NameFinder
from ontobeam.transforms.propose.terms import merge, own_matcher, term_matcher, without_prefix
from ontobeam.transforms.spans import Span
from ontobeam.transforms.storage.artifacts import local_index
from ontobeam.transforms.storage.migrations import as_indexed


@dataclass(frozen=True)
class Wanted:
    """What to look for, by type."""

    alone: tuple[str, ...] = ()  # The types with no tagger.
    beside: Mapping[str, Context] = field(default_factory=dict)  # Tagged, with long terms to take.
    links: Sequence[Override] = ()  # Their strings are looked for too.
    folded: bool = True  # Whether the indexes' names are.
    # The other tagged types, whose names are only proposed, each with the names to pass over.
    proposed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    additions: Sequence[Override] = ()
    verified: bool = False  # Whether Decide weighs proposals.

    def __bool__(self) -> bool:
        return bool(self.alone or self.beside or self.proposed or self.additions)


class Proposer:
    def __init__(self, wanted: Wanted, indexes: Mapping[str, IndexDescriptor]) -> None:
        self._wanted = wanted
        self._oldest_encoder = min((each.encoder for each in indexes.values()), default="")
        self._matchers = {
            kind: own_matcher(local_index(indexes[kind]), kind, wanted.links, wanted.folded)
            for kind in wanted.alone
        } | {
            kind: term_matcher(open_lexicon(local_index(indexes[kind])), context, wanted.folded)
            for kind, context in wanted.beside.items()
        }
        lexicons = {kind: open_lexicon(local_index(indexes[kind])) for kind in wanted.proposed}
        self._names = NameFinder(lexicons, wanted.proposed)
        self._additions = Additions(wanted.additions)

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return [self._additions(replace(each, spans=self._spans(each))) for each in documents]

    def _spans(self, document: Document) -> tuple[Span, ...]:
        text = as_indexed(document.text, self._oldest_encoder)
        searched = replace(document, text=text)
        if self._matchers:
            searched = replace(searched, spans=tuple(self._with_terms(searched)))
        found = in_order([*searched.spans, *self._names(searched)])
        if text == document.text:
            return found
        return tuple(changed(span, text=document.text[span.start : span.end]) for span in found)

    def _with_terms(self, document: Document) -> Iterator[Span]:
        text = document.text
        yield from (span for span in document.spans if span.entity_type not in self._matchers)
        for kind, matcher in self._matchers.items():
            found = [
                Span(start, end, text[start:end], kind, None, pieces if pieces[1:] else None)
                for pieces in matcher.find_all(text, document.title_length)
                for start, end in [(pieces[0][0], pieces[-1][1])]
            ]
            if kind in self._wanted.alone:
                yield from merge([], found)
                continue
            for span in merge([s for s in document.spans if s.entity_type == kind], found):
                # A name of one word may have another sense: "nurses".
                doubtful = self._wanted.verified and span.ner_score is None and span.text.isalpha()
                prefixes = self._wanted.beside[kind].prefixes
                yield without_prefix(changed(span, proposed=doubtful), prefixes)
