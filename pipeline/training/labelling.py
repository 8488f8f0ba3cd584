"""Turns annotated corpora into the labelled texts that the tagger learns from."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ontobeam.models.bio import Span
from ontobeam.models.tagger import GAP
from ontobeam.models.training.tagger import UNSURE, LabelledText
from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.gold import read_corpus
from ontobeam.transforms.documents import Document
from ontobeam.transforms.entity_types import BUILT_IN_TYPES, type_of_label
from ontobeam.transforms.text.fragments import fuse

_log = logging.getLogger(__name__)


def labelled_texts(
    files: Sequence[str], types: Sequence[str] | None, every_type: bool = True
) -> list[LabelledText]:
    wanted = [type_of_label(each) for each in types] if types else BUILT_IN_TYPES
    texts = []
    for file in files:
        documents = read_corpus(file)
        annotations = [annotation for document in documents for annotation in document.annotations]
        labels = Counter(type_of_label(annotation.label, wanted) for annotation in annotations)
        own = tuple(entity_type for entity_type in wanted if entity_type in labels)
        if not own:
            raise UsageError(f"{file} labels only {', '.join(labels)}: name some with --types")
        _log.info("%s: %d documents; %s", file, len(documents), _describe(labels, own))
        gapped = {type_of_label(each.label, wanted) for each in annotations if each.fragments}
        heads = own + tuple(entity_type + GAP for entity_type in own if entity_type in gapped)
        for document in documents:
            kinds = own + tuple(kind + UNSURE for kind in own)
            spans = (span for kind in kinds for span in _spans(document, kind, kind in gapped))
            texts.append(LabelledText(document.text, document.title_length, tuple(spans), heads))
    missing = [each for each in wanted if all(each not in t.types for t in texts)]
    if missing and types and every_type:
        raise UsageError(f"no corpus labels the type {missing[0]}")
    return texts


def _spans(document: Document, entity_type: str, gapped: bool) -> Iterator[Span]:
    """With discontinuous mentions, a span covers all that overlap, and its gaps are in none."""
    own = sorted(
        a for a in document.annotations if type_of_label(a.label, [entity_type]) == entity_type
    )
    groups: list[list[tuple[int, int]]] = []
    for annotation in own:
        if not (gapped and groups and annotation.start < max(end for _, end in groups[-1])):
            groups.append([])
        groups[-1] += annotation.fragments or [(annotation.start, annotation.end)]
    for group in groups:
        pieces = fuse(group, document.text)
        yield Span(pieces[0][0], pieces[-1][1], entity_type)
        yield from (Span(a[1], b[0], entity_type + GAP) for a, b in pairwise(pieces))


def _describe(labels: Mapping[str, int], used: Sequence[str]) -> str:
    return ", ".join(
        f"{count} {label}{'' if label.removesuffix(UNSURE) in used else ' (not learnt)'}"
        for label, count in labels.items()
    )
