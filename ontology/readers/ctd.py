"""The disease (MEDIC) and chemical tables of the Comparative Toxicogenomics Database."""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.readers.files import FormatError, open_text, split_list
from ontobeam.ontology.readers.headers import allow_long_cells
from ontobeam.ontology.vocabulary import Vocabulary, make_concept

_SYNONYM_COLUMNS = ("Synonyms", "MESHSynonyms", "CTDCuratedSynonyms")
_XREF_COLUMNS = {"CasRN": "CAS", "PubChemCID": "PUBCHEM.COMPOUND", "DrugBankIDs": "DrugBank"}
# CTD heads each table with a row of its own making, whose id MeSH doesn't have.
_ROOTS = ("MESH:C", "MESH:D")


def read_ctd(path: Path) -> Vocabulary:
    allow_long_cells()
    concepts: dict[str, Concept] = {}
    skipped: Counter[str] = Counter()
    with open_text(path) as stream:
        lines = enumerate(stream, 1)
        release, header = _read_comments(lines)
        tabs = "\t" in header
        columns = header.split("\t" if tabs else ",")
        kind = _kind(columns)
        for number, line in lines:
            if line.startswith("#") or line.isspace():
                continue
            try:
                cells = line.rstrip("\n").split("\t") if tabs else next(csv.reader([line]))
            except csv.Error as error:
                raise FormatError(f"line {number}: {error}") from error
            if len(cells) != len(columns):
                raise FormatError(f"line {number}: {len(cells)} cells under {len(columns)} columns")
            concept = _concept(dict(zip(columns, cells, strict=True)), kind)
            if not concept.id or not concept.name:
                skipped["no id or name"] += 1
            elif concept.id in _ROOTS:
                skipped["placeholder"] += 1
            elif concept.id in concepts:
                skipped["repeated id"] += 1
            else:
                concepts[concept.id] = concept
    return Vocabulary(list(concepts.values()), release, dict(skipped))


def _read_comments(lines: Iterator[tuple[int, str]]) -> tuple[str | None, str]:
    """Read up to the line of column names, and give it with the report's date."""
    release = None
    for _, line in lines:
        if line.startswith("# Report created:"):
            release = line.partition(":")[2].strip()
        elif line.startswith("# Fields:"):
            return release, next(lines, (0, ""))[1].lstrip("#").strip()
    raise FormatError("CTD's '# Fields:' line, which names the columns, is missing")


def _kind(columns: list[str]) -> str:
    # CTD's tables of associations have these columns too, but no hierarchy.
    for kind in ("Disease", "Chemical"):
        if {f"{kind}Name", f"{kind}ID", "ParentIDs"} <= set(columns):
            return kind
    raise FormatError(
        "not CTD's disease or chemical vocabulary: the columns after '# Fields:' must include "
        "ParentIDs, with DiseaseName and DiseaseID or ChemicalName and ChemicalID"
    )


def _concept(row: dict[str, str], kind: str) -> Concept:
    synonyms = [text for column in _SYNONYM_COLUMNS for text in split_list(row.get(column, ""))]
    return make_concept(
        row[f"{kind}ID"].strip(),
        row[f"{kind}Name"],
        (Name(text, Scope.EXACT) for text in synonyms),
        definition=row.get("Definition"),
        is_a=(parent for parent in split_list(row["ParentIDs"]) if parent not in _ROOTS),
        alt_ids=(alt.removeprefix("DO:") for alt in split_list(row.get("AltDiseaseIDs", ""))),
        xrefs=(
            f"{prefix}:{value.rpartition(':')[2]}"
            for column, prefix in _XREF_COLUMNS.items()
            for value in split_list(row.get(column, ""))
        ),
    )
