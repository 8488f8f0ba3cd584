"""Finds each query's candidates. Most queries are repeats, and are searched for once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ontobeam.models.context import Context, Cosines
from ontobeam.models.encoder import Encoder
from ontobeam.transforms.caching import BatchCache
from ontobeam.transforms.mentions import KEPT_CANDIDATES, changed
from ontobeam.transforms.retrieve.catalogue import Catalogue
from ontobeam.transforms.retrieve.species import without_hosts
from ontobeam.transforms.spans import Hit, Hits

_CACHED_QUERIES = 10_000
_CACHED_TEXTS = 10_000


class Searcher:
    def __init__(
        self,
        encoder: Encoder,
        catalogues: Mapping[str, Catalogue],
        count: int,
        contexts: Mapping[str, Context],
        inner: bool = False,
    ) -> None:
        """With `inner`, a name that stands inside a query is a candidate too."""
        self._inner = inner
        self._encoder = encoder
        self._catalogues = catalogues
        self._count = count
        self._contexts = {kind: each for kind, each in contexts.items() if each.weights}
        self._vectors: BatchCache[str, np.ndarray] = BatchCache(
            lambda texts: list(encoder.encode(texts)), _CACHED_TEXTS
        )
        self.search = BatchCache(self._search, _CACHED_QUERIES).get  # By type and folded query.

    def _search(self, keys: list[tuple[str, str]]) -> list[Hits]:
        # An index has the vectors of its commonest names, so the encoder needn't be asked.
        stored = [self._catalogues[kind].index.vector_of(folded) for kind, folded in keys]
        new = [folded for (_, folded), own in zip(keys, stored, strict=True) if own is None]
        encoded = iter(self._encoder.encode(new))
        vectors = np.stack([next(encoded) if own is None else own for own in stored])
        found: dict[int, Hits] = {}
        alike = defaultdict(list)
        for place, (kind, folded) in enumerate(keys):
            # A name's own concepts are nearly always meant, so few others are worth weighing.
            owners = self._catalogues[kind].index.look_up(folded)
            few = 0 < len({each.concept_name for each in owners}) < KEPT_CANDIDATES
            alike[kind, min(self._count, KEPT_CANDIDATES) if few else self._count].append(place)
        for (kind, count), places in alike.items():
            catalogue, queries = self._catalogues[kind], [keys[place][1] for place in places]
            own = catalogue.search(queries, vectors[places], count)
            if self._inner:
                own = self._with_inner(catalogue, queries, vectors[places], own)
            if kind == "species":
                own = list(map(without_hosts, queries, own))
            if kind in self._contexts:
                own = list(map(partial(self._in_context, kind), vectors[places], own))
            found.update(zip(places, own, strict=True))
        return [found[place] for place in range(len(keys))]

    def _with_inner(
        self,
        catalogue: Catalogue,
        queries: Sequence[str],
        vectors: np.ndarray,
        found: Sequence[Hits],
    ) -> list[Hits]:
        names = [
            None if own and own[0].name == query else catalogue.inner_name(query)
            for query, own in zip(queries, found, strict=True)
        ]
        encoded = self._vectors.get(filter(None, names))
        results = []
        for name, vector, own in zip(names, vectors, found, strict=True):
            by_id = {each.concept_id: each for each in own}
            if name:
                inner = catalogue.look_up(name)[0]
                inner = changed(inner, similarity=float(encoded[name] @ vector), spellings=())
                by_id[inner.concept_id] = changed(by_id.get(inner.concept_id, inner), inner=True)
            results.append(tuple(by_id.values()))
        return results

    def _in_context(self, entity_type: str, query: np.ndarray, candidates: Sequence[Hit]) -> Hits:
        texts = [self._catalogues[entity_type].context_texts(c.concept_id) for c in candidates]
        vectors = self._vectors.get(t for own, names in texts for t in (own, *names) if t)
        near = {text: float(vector @ query) for text, vector in vectors.items()}
        scored = []
        for candidate, (definition, names) in zip(candidates, texts, strict=True):
            neighbours = sorted((near[name] for name in names if name), reverse=True)
            cosines = Cosines(candidate.similarity, near.get(definition), tuple(neighbours))
            context = self._contexts[entity_type].probability(cosines)
            scored.append(changed(candidate, cosines=cosines, context=context))
        return tuple(scored)
