"""A vocabulary's folded names and its concepts, as two sorted, memory-mapped Arrow files."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontobeam.ontology.columns import Lists, Strings, cell_reader, read_arrow, write_arrow
from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.ids import usual_curie

_ACRONYM = 8  # The most letters in one.
_JOINED = ("HP:", "MONDO:")
_WORD = re.compile(r"[^\W\d_]+")
_BATCH = 20_000  # Concepts.
_STRINGS = pa.list_(pa.string())
_NAMES = pa.schema(
    {
        "name": pa.string(),
        "concepts": pa.list_(pa.int32()),
        "scopes": pa.list_(pa.int8()),
        "capitals": pa.bool_(),  # The vocabulary never writes it otherwise.
        "written": pa.string(),  # Its first spelling, or the first that is no inversion.
    }
)
_CONCEPTS = pa.schema(
    {
        "id": pa.string(),
        "name": pa.string(),
        "source": pa.int16(),
        "definition": pa.string(),
        "parents": _STRINGS,
        "alt_ids": _STRINGS,
        "taxon": pa.string(),
        "synonyms": _STRINGS,
        "xrefs": _STRINGS,
        "also_under": _STRINGS,
        "mesh_id": pa.string(),
    }
)
_CLAIMS = pa.schema(
    {
        "folded": pa.string(),
        "text": pa.string(),
        "capitals": pa.bool_(),
        "scope": pa.int8(),
        "source": pa.int16(),
        "concept": pa.int32(),  # Its place among the entries' concepts.
    }
)


class Entry(NamedTuple):
    name: Name
    concept: Concept
    source: int = 0  # The place of its source among those that are merged.


class Match(NamedTuple):
    concept_id: str
    concept_name: str
    name: str  # The folded name that was found.
    preferred: bool
    similarity: float = 1.0


_new_match = partial(tuple.__new__, Match)  # Unlike `Match`, it takes no step in Python.


def entries_of(sources: Iterable[Iterable[Concept]]) -> Iterator[Entry]:
    for source, concepts in enumerate(sources):
        for concept in concepts:
            for name in concept.names:
                yield Entry(name, concept, source)


def write_lexicon(folder: Path, entries: Iterable[Entry], fold: Callable[[str], str]) -> None:
    """Lists each distinct folded name once, with its concepts in order of precedence.

    The earlier source comes before the later, and within one, the closer scope before the looser.
    """
    concepts, claims = _tables(entries, fold)
    ids = pc.unique(concepts["id"]).sort()
    write_arrow(folder / "concepts.arrow", concepts.take(pc.index_in(ids, concepts["id"])))
    owners = pc.index_in(concepts["id"], ids).to_numpy()[claims["concept"].to_numpy()]
    del concepts, ids
    pa.default_memory_pool().release_unused()
    write_arrow(folder / "names.arrow", _names_table(claims, owners))
    del claims
    pa.default_memory_pool().release_unused()


def _tables(entries: Iterable[Entry], fold: Callable[[str], str]) -> tuple[pa.Table, pa.Table]:
    """A batch at a time, since Python's objects take several times the memory of Arrow's."""
    groups = enumerate(list(own) for _, own in groupby(entries, lambda entry: entry.concept.id))
    concepts, claims = [], []
    while batch := list(islice(groups, _BATCH)):
        concepts.append(_batch([_row(own[0]) for _, own in batch], _CONCEPTS))
        rows = [
            (folded, text, text.isupper(), int(scope), source, place)
            for place, own in batch
            for (text, scope), _, source in own
            if (folded := fold(text))
        ]
        claims.append(_batch(rows, _CLAIMS))
    return pa.Table.from_batches(concepts, _CONCEPTS), pa.Table.from_batches(claims, _CLAIMS)


def _batch(rows: Sequence[tuple], schema: pa.Schema) -> pa.RecordBatch:
    return pa.record_batch(list(zip(*rows, strict=True)) or [()] * len(schema), schema=schema)


def _row(entry: Entry) -> tuple:
    c = entry.concept
    xrefs = c.xrefs
    if c.alt_ids:  # Beside a vocabulary's live id, its retired ones would only mislead.
        live = tuple({xref.partition(":")[0] + ":" for xref in xrefs})
        xrefs += tuple(x for x in map(usual_curie, c.alt_ids) if x and not x.startswith(live))
    synonyms = [text for text, _ in c.synonyms if text != c.name]
    parents = [*dict.fromkeys(c.parents)]
    return (
        *(c.id, c.name, entry.source, c.definition, parents, c.alt_ids, c.taxon),
        *(synonyms, [*dict.fromkeys(xrefs)], c.also_under, c.mesh_id),
    )


def _names_table(claims: pa.Table, owners: np.ndarray) -> pa.Table:
    names = pc.unique(claims["folded"]).sort()
    rows = pc.index_in(claims["folded"], names).to_numpy().astype(np.int64)
    scopes = claims["scope"].to_numpy()
    order = np.lexsort((scopes, claims["source"].to_numpy(), rows))
    # Of a concept's claims to one name, the closest.
    order = order[np.sort(np.unique(rows[order] << 32 | owners[order], return_index=True)[1])]
    bounds = np.searchsorted(rows[order], np.arange(len(names) + 1)).astype(np.int32)
    capitals = np.ones(len(names), bool)
    capitals[rows[~claims["capitals"].to_numpy().astype(bool)]] = False
    spellings = np.lexsort((pc.match_substring(claims["text"], ", ").to_numpy(), rows))
    written = claims["text"].take(
        spellings[np.searchsorted(rows[spellings], np.arange(len(names)))]
    )
    lists = (pa.ListArray.from_arrays(bounds, own[order]) for own in (owners, scopes))
    return pa.table([names, *lists, capitals, written], schema=_NAMES)


def _is_words(written: str) -> bool:
    """Not a symbol, a formula or a short form such as "M. bovis", which the text must decide."""
    words = _WORD.findall(written)
    return bool(words) and len(words[0]) > 3 and all(word[1:] == word[1:].lower() for word in words)


def _meant(claims: dict[int, int], above: Callable[[int], set[int]], is_taxon: bool) -> list[int]:
    """Of the concepts that have a name, by its scope in each, those that share its probability.

    A looser claim yields, and so does the first concept's ancestor or descendant. But a genus
    yields to a species that has its name as an exact one, as with Arabidopsis.
    """
    first, *others = claims
    below = [each for each in others if first in above(each)]
    if is_taxon and (exact := [each for each in below if claims[each] == Scope.EXACT]):
        return exact[:1]
    related = above(first).union(below)
    return [first, *(o for o in others if claims[o] == claims[first] and o not in related)]


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self._names = read_arrow(folder / "names.arrow")
        self._concepts = read_arrow(folder / "concepts.arrow")
        # Columns for reading row by row. A name's owners are rows of the concepts.
        self.folded = Strings(self._names["name"])
        self.written = Strings(self._names["written" if self._has_spellings else "name"])
        self.owners, self._scopes = Lists(self._names["concepts"]), Lists(self._names["scopes"])
        self.concept_names = Strings(self._concepts["name"])
        self._ids = Strings(self._concepts["id"])
        self._sources = self._concepts["source"].to_numpy().data
        self._row_of = lru_cache(maxsize=20_000)(self._ids.find)
        self._cells = {key: cell_reader(self._concepts[key]) for key in self._concepts.column_names}
        self._named = self._name_reader()

    def _name_reader(self) -> Callable[[int], list[tuple[str, str, str, bool]]]:
        """Gives a name's matches, less the similarity. Its cache doesn't keep the lexicon alive."""
        folded, owners, scopes = self.folded, self.owners, self._scopes
        ids, names, sources = self._ids, self.concept_names, self._sources
        taxon, parents, written = self._cells["taxon"], self._cells["parents"], self.written
        row_of = self._row_of

        def above(owner: int) -> set[int]:
            found = [owner]
            for each in found:
                found += {row for row in map(row_of, parents(each)) if row is not None} - {*found}
            return set(found[1:])

        @lru_cache(maxsize=10_000)
        def named(row: int) -> list[tuple[str, str, str, bool]]:
            earliest: dict[str | None, int] = {}  # That source wins the name, in each species.
            claims = {
                owner: scope
                for owner, scope in zip(owners[row], scopes[row], strict=True)
                if sources[owner] <= earliest.setdefault(taxon(owner), sources[owner])
            }
            kept = list(claims)
            if kept[1:] and not any(earliest) and _is_words(written[row]):
                kept = _meant(claims, above, ids[kept[0]].startswith("NCBITaxon:"))
            name = folded[row]
            return [
                (ids[each], names[each], name, claims[each] == Scope.PREFERRED) for each in kept
            ]

        return named

    @property
    def _has_spellings(self) -> bool:
        return "written" in self._names.column_names  # A corpus may keep an older index.

    @property
    def names(self) -> pa.ChunkedArray:
        """The folded names. A name's row is its label in the HNSW graph."""
        return self._names["name"]

    @property
    def concept_count(self) -> int:
        return self._concepts.num_rows

    def look_up(self, folded: str) -> list[Match]:
        row = self.folded.find(folded)
        return [] if row is None else list(self.matches([row], [1.0]))

    def scope(self, folded: str) -> Scope | None:
        """How closely a name means its first concept."""
        row = self.folded.find(folded)
        return None if row is None else Scope(self._scopes[row][0])

    def matches(self, rows: Sequence[int], similarities: Sequence[float]) -> Iterator[Match]:
        """The concepts of the names in these rows."""
        return (
            _new_match((*fields, similarity))
            for row, similarity in zip(map(int, rows), similarities, strict=True)
            for fields in self._named(row)
        )

    def concept(self, concept_id: str, columns: Sequence[str] | None = None) -> dict:
        """Its row, or only these columns. An older index has no `synonyms` and no `xrefs`."""
        row = self._row_of(concept_id)
        if row is None:
            raise KeyError(concept_id)
        wanted = [*self._cells, "mesh_id"] if columns is None else columns
        cells = {column: self._cells[column](row) for column in wanted if column in self._cells}
        if "mesh_id" in wanted and "mesh_id" not in cells:
            cells["mesh_id"] = concept_id if concept_id.startswith("MESH:") else None
        return cells

    def __contains__(self, concept_id: str) -> bool:
        return self._row_of(concept_id) is not None

    def taxon(self, concept_id: str) -> str | None:
        return self.concept(concept_id, ("taxon",))["taxon"]

    @cached_property
    def name_counts(self) -> np.ndarray:
        """The number of each concept's names."""
        owners = pc.list_flatten(self._names["concepts"]).to_numpy()
        return np.bincount(owners, minlength=self.concept_count)

    def has_children(self) -> np.ndarray:
        """For each concept, whether it is another's parent."""
        parents = pc.unique(pc.list_flatten(self._concepts["parents"]))
        return pc.is_in(self._concepts["id"], parents).to_numpy()

    def column(self, name: str) -> pa.ChunkedArray:
        """One of the concepts' columns."""
        return self._concepts[name]

    def first_owners(self) -> np.ndarray:
        """The row of each name's first concept."""
        return pc.list_element(self._names["concepts"], 0).to_numpy()

    def taxon_count(self) -> int:
        return pc.count_distinct(self._concepts["taxon"]).as_py()

    def concepts_by_name(self) -> dict[str, list[str]]:
        ids, owners = self._concepts["id"].to_pylist(), self._names["concepts"].to_pylist()
        names = self.names.to_pylist()
        return {name: [ids[row] for row in rows] for name, rows in zip(names, owners, strict=True)}

    def names_within(self, scope: Scope) -> Iterator[tuple[str, str]]:
        """Each name that means its first concept at least this closely, with that concept."""
        close = self._names.filter(
            pc.less_equal(pc.list_element(self._names["scopes"], 0), int(scope))
        )
        ids = self._concepts["id"].take(pc.list_element(close["concepts"], 0))
        return zip(close["name"].to_pylist(), ids.to_pylist(), strict=True)

    def acronyms(self) -> set[str]:
        """The short names that are only written in capitals. None, if long ones mostly are too."""
        if "capitals" not in self._names.column_names:  # A corpus may keep an older index.
            return set()
        capitals, long = self._names["capitals"], pc.greater(pc.utf8_length(self.names), _ACRONYM)
        if (pc.mean(capitals.filter(long)).as_py() or 0) > 0.5:
            return set()
        return set(self.names.filter(pc.and_not(capitals, long)).to_pylist())

    def ancestors(self, concept_id: str) -> list[str]:
        """The concept itself, then all that it is a kind or a part of, nearest first."""
        own = self._above([concept_id])
        if "also_under" not in self._cells:
            return self._with_twins(concept_id, own)
        also = [each for above in own for each in self._listed(above, "also_under")]
        return list(dict.fromkeys(own + also))

    def orthologs(self, concept_id: str) -> list[str]:
        """The gene in the other species. A rodent's gene has the human one as its parent."""
        genes = self._orthologs
        humans = [p for p in self._listed(concept_id, "parents") if p in genes] or [concept_id]
        found = (each for human in humans for each in (human, *genes.get(human, ())))
        return [each for each in dict.fromkeys(found) if each != concept_id]

    @cached_property
    def _orthologs(self) -> dict[str, list[str]]:
        genes = self._concepts.select(["id", "parents"]).filter(self._concepts["taxon"].is_valid())
        parents = pc.list_flatten(genes["parents"])
        children = genes["id"].take(pc.list_parent_indices(genes["parents"]))
        pairs = pa.table([parents, children], ["parent", "child"])
        pairs = pairs.filter(pc.is_in(parents, genes["id"].combine_chunks()))
        below: dict[str, list[str]] = {}
        for parent, child in zip(*pairs.to_pydict().values(), strict=True):
            below.setdefault(parent, []).append(child)
        return below

    def _with_twins(self, concept_id: str, own: list[str]) -> list[str]:
        """A corpus may keep an older index, with HPO and MONDO side by side and paired by xrefs."""
        # HPO has benign tumours under sarcoma, so its terms go by MONDO from their nearest twin on.
        crossings = self._above([concept_id], self._twin) if concept_id.startswith("HP:") else own
        twins = list(filter(None, map(self._twin, crossings)))
        return list(dict.fromkeys(own + self._above(twins)))

    def _above(self, starts: list[str], stop: Callable[[str], object] | None = None) -> list[str]:
        found, seen = list(starts), set(starts)
        for current in found:
            if not (stop and stop(current)):
                new = [p for p in self._listed(current, "parents") if p not in seen]
                found += new
                seen.update(new)
        return found

    def _twin(self, concept_id: str) -> str | None:
        if not concept_id.startswith(_JOINED):
            return None
        others = (xref for xref in self._listed(concept_id, "xrefs") if xref.startswith(_JOINED))
        return next((x for x in others if concept_id in self._listed(x, "xrefs")), None)

    def _listed(self, concept_id: str, column: str) -> list[str]:
        row = self._row_of(concept_id)
        return [] if row is None or column not in self._cells else self._cells[column](row)

    def holders(self, xrefs: Iterable[str]) -> dict[str, list[str]]:
        """The concepts that have each of these cross-references."""
        found: dict[str, list[str]] = {}
        if "xrefs" in self._cells:
            every = pc.list_flatten(self._concepts["xrefs"])
            wanted = pc.is_in(every, pa.array(xrefs, every.type))
            ids = self._concepts["id"].take(
                pc.list_parent_indices(self._concepts["xrefs"]).filter(wanted)
            )
            for xref, own in zip(every.filter(wanted).to_pylist(), ids.to_pylist(), strict=True):
                found.setdefault(xref, []).append(own)
        return found

    def alt_ids(self) -> dict[str, list[str]]:
        """Each concept's alternative ids."""
        ids, alt_ids = self._concepts["id"].to_pylist(), self._concepts["alt_ids"].to_pylist()
        return dict(zip(ids, alt_ids, strict=True))
