"""HGNC's table of human genes, whole or with some of its columns. Genes get NCBI Gene's ids."""

from collections import Counter
from pathlib import Path

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.readers.files import FormatError, open_text, split_list
from ontobeam.ontology.readers.headers import SplitLine, table_rows
from ontobeam.ontology.spelling_variants import greek_symbols
from ontobeam.ontology.vocabulary import Vocabulary, make_concept

_REQUIRED = ("hgnc_id", "symbol", "name", "entrez_id")
_OTHER_NAMES = ("alias_symbol", "prev_symbol", "alias_name", "prev_name")
_XREFS = {"ensembl_gene_id": "Ensembl", "uniprot_ids": "UniProtKB", "omim_id": "OMIM"}


def read_hgnc(path: Path) -> Vocabulary:
    concepts: dict[str, Concept] = {}
    skipped: Counter[str] = Counter()
    with open_text(path) as lines:
        header = next(lines)
        columns = header.split()
        if missing := [column for column in _REQUIRED if column not in columns]:
            raise FormatError(f"line 1: HGNC's header lacks {', '.join(missing)}")
        for number, cells in table_rows(lines, SplitLine(1, header, columns, "\t")):
            if len(cells) != len(columns):
                raise FormatError(f"line {number}: {len(cells)} cells under {len(columns)} columns")
            row = dict(zip(columns, cells, strict=True))
            if not row["entrez_id"] or not row["symbol"]:
                skipped["no NCBI Gene id or symbol"] += 1
            elif row["entrez_id"] in concepts:
                skipped["repeated id"] += 1
            else:
                concepts[row["entrez_id"]] = _gene(row)
    return Vocabulary(list(concepts.values()), None, dict(skipped))


def _gene(row: dict[str, str]) -> Concept:
    official = [row["name"], *greek_symbols(row["symbol"], row["name"])]
    others = [text for column in _OTHER_NAMES for text in split_list(row.get(column, ""))]
    xrefs = [
        f"{prefix}:{value}"
        for column, prefix in _XREFS.items()
        for value in split_list(row.get(column, ""))
    ]
    return make_concept(
        f"NCBIGene:{row['entrez_id']}",
        row["symbol"],
        [Name(text, Scope.EXACT) for text in official] + [Name(t, Scope.RELATED) for t in others],
        taxon="NCBITaxon:9606",
        xrefs=[row["hgnc_id"], *xrefs],
    )
