"""NCBI Gene's gene_info, with the header of today or the older `#Format:` one."""

import re
from collections import Counter
from pathlib import Path

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.readers.files import FormatError, open_text, split_list
from ontobeam.ontology.vocabulary import Vocabulary, make_concept

_HEADER = re.compile(r"#(Format: )?tax_id\s")
_REQUIRED = ("tax_id", "GeneID", "Symbol")
_OFFICIAL_NAMES = (
    "Symbol_from_nomenclature_authority",
    "Full_name_from_nomenclature_authority",
    "description",
)
_OTHER_NAMES = ("Synonyms", "Other_designations")
# NCBI's human file has their mitochondrial genes, under names as plain as "16S ribosomal RNA".
_EXTINCT = ("63221", "741158")


def read_gene_info(path: Path, taxon: str | None = None) -> Vocabulary:
    """Read the genes of one taxon, or of all. The release is the last change to any of them."""
    tax_id = taxon.removeprefix("NCBITaxon:") if taxon else None
    concepts: dict[str, Concept] = {}
    skipped: Counter[str] = Counter()
    changed = ""
    with open_text(path) as lines:
        numbered = enumerate(lines, 1)
        columns = _columns(*next((each for each in numbered if not _is_remark(each[1])), (1, "")))
        for number, line in numbered:
            if line.startswith("#") or line.isspace():
                continue
            cells = line.rstrip("\n").split("\t")
            if len(cells) != len(columns):
                raise FormatError(f"line {number}: {len(cells)} cells under {len(columns)} columns")
            row = {column: cell for column, cell in zip(columns, cells, strict=True) if cell != "-"}
            if tax_id and row.get("tax_id") != tax_id:
                skipped[f"outside {taxon}"] += 1
            elif not tax_id and row.get("tax_id") in _EXTINCT:
                skipped["Neanderthal or Denisovan"] += 1
            elif row.get("Symbol") == "NEWENTRY":
                skipped["placeholder"] += 1
            elif row.get("type_of_gene") == "biological-region":  # Enhancers and the like.
                skipped["biological region"] += 1
            elif not all(row.get(column, "").strip() for column in _REQUIRED):
                skipped["no id or name"] += 1
            elif row["GeneID"] in concepts:
                skipped["repeated id"] += 1
            else:
                concepts[row["GeneID"]] = _gene(row)
                changed = max(changed, row.get("Modification_date", ""))
    return Vocabulary(list(concepts.values()), changed or None, dict(skipped))


def _is_remark(line: str) -> bool:
    """People note above the header where and when they got the file."""
    return line.isspace() or (line.startswith("#") and not _HEADER.match(line))


def _columns(number: int, header: str) -> list[str]:
    # The older header is separated by spaces and ends in a remark in brackets.
    columns = header.removeprefix("#Format:").lstrip("#").partition("(")[0].split()
    if missing := [column for column in _REQUIRED if column not in columns]:
        raise FormatError(f"line {number}: the gene_info header lacks {', '.join(missing)}")
    return columns


def _gene(row: dict[str, str]) -> Concept:
    names = [Name(row.get(column, ""), Scope.EXACT) for column in _OFFICIAL_NAMES]
    for column in _OTHER_NAMES:
        names += [Name(text, Scope.RELATED) for text in split_list(row.get(column, ""))]
    return make_concept(
        f"NCBIGene:{row['GeneID']}",
        row["Symbol"],
        names,
        taxon=f"NCBITaxon:{row['tax_id']}",
        xrefs=split_list(row.get("dbXrefs", "")),
    )
