"""Mentions that are as hard as new ones, though their concepts are known."""

import random
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ontobeam.models.encoder import Encoder
from ontobeam.models.loading import choose_device
from ontobeam.models.training.substitution import as_in_text, usable_names
from ontobeam.models.training.synonyms import is_held_back
from ontobeam.ontology.cache import cache_dir
from ontobeam.ontology.columns import read_arrow, write_arrow
from ontobeam.ontology.concepts import Scope
from ontobeam.ontology.graph import load_graph
from ontobeam.ontology.index import IndexDescriptor, add_vectors, cached_index, open_lexicon
from ontobeam.ontology.lexicon import Lexicon
from ontobeam.ontology.spelling import write_spelling
from ontobeam.pipeline.plan import Plan
from ontobeam.pipeline.training.long_forms import definitions
from ontobeam.transforms.documents import Annotation, Document
from ontobeam.transforms.entity_types import type_of_label

_AROUND = 100  # Characters.


def _held_back_rows(lexicon: Lexicon) -> list[int]:
    """No preferred name is among them, since the cross-encoder is shown that."""
    names = lexicon.names.to_pylist()
    held = (row for row, name in enumerate(names) if is_held_back(name))
    return [row for row in held if lexicon.scope(names[row]) != Scope.PREFERRED]


def without_held_back_names(plan: Plan) -> dict[str, IndexDescriptor]:
    options = plan.options
    encoder = Encoder(options.profile.encoder, cache_dir(), choose_device(options.device))

    def build(kind: str, index: IndexDescriptor, folder: Path) -> None:
        source = Path(index.location)
        kept, has_vector = np.ones(index.names, bool), np.zeros(index.names, bool)
        kept[_held_back_rows(open_lexicon(index))] = False
        has_vector[load_graph(source, index.dimension).get_ids_list()] = True
        names = read_arrow(source / "names.arrow").filter(kept).combine_chunks()
        write_arrow(folder / "names.arrow", names)
        write_spelling(folder, names["name"])
        shutil.copy(source / "concepts.arrow", folder)
        add_vectors(folder, has_vector[kept].nonzero()[0], encoder, index.sources, f"{kind} names")

    return {
        kind: cached_index(cache_dir(), (index.checksum, "held back"), partial(build, kind, index))
        for kind, index in plan.indexes.items()
    }


def with_unseen_names(
    corpus: Sequence[Document], lexicons: Mapping[str, Lexicon], count: int
) -> list[Document]:
    """For each type, up to `count` short texts in which a held-back name replaces a mention."""
    rng, places = random.Random(0), defaultdict(list)
    for document in corpus:
        for span in document.annotations:
            places[type_of_label(span.label, lexicons)].append((document.text, span))
    found = []
    for kind, lexicon in lexicons.items():
        rows = _held_back_rows(lexicon) if places[kind] else []
        rows = [row for row in rows if lexicon.scope(lexicon.folded[row]) == Scope.EXACT]
        folded = {lexicon.written[row]: lexicon.folded[row] for row in rows}
        names = usable_names(folded)
        for name in rng.sample(names, min(count, len(names))):
            text, span = rng.choice(places[kind])
            before = text[max(span.start - _AROUND, 0) : span.start]
            ids = tuple(match.concept_id for match in lexicon.look_up(folded[name]))
            written = as_in_text(name)
            swapped = Annotation(len(before), len(before) + len(written), kind, ids)
            text = before + written + text[span.end : span.end + _AROUND]
            found.append(Document(f"{kind} {name}", text, annotations=(swapped,)))
    return found


def without_definitions(document: Document) -> Document:
    """The rest of a text, after the last sentence of its first half that defines a short form."""
    text = document.text
    ends = [each.end for each in definitions(document) if 2 * each.end < len(text)]
    if not ends or (stop := text.find(". ", ends[-1])) < 0:
        return document
    cut = stop + 2
    kept = (a for a in document.annotations if a.start >= cut and not a.fragments)
    moved = tuple(a._replace(start=a.start - cut, end=a.end - cut) for a in kept)
    return replace(document, text=text[cut:], title_length=0, annotations=moved)
