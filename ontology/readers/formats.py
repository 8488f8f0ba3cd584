"""Telling a vocabulary's format from its content, and handing it to its reader."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

from ontobeam.ontology.decoding import codec_for
from ontobeam.ontology.errors import VocabularyError
from ontobeam.ontology.readers import taxonomy
from ontobeam.ontology.readers.cellosaurus import read_cellosaurus
from ontobeam.ontology.readers.cellxgene import read_cellxgene
from ontobeam.ontology.readers.ctd import read_ctd
from ontobeam.ontology.readers.files import FormatError, open_bytes, reading
from ontobeam.ontology.readers.gene_info import read_gene_info
from ontobeam.ontology.readers.hgnc import read_hgnc
from ontobeam.ontology.readers.mesh import read_mesh
from ontobeam.ontology.readers.obo import read_obo
from ontobeam.ontology.readers.obographs import read_obographs
from ontobeam.ontology.readers.sssom import is_sssom, read_sssom
from ontobeam.ontology.readers.table import read_table
from ontobeam.ontology.vocabulary import Vocabulary

_MESH_FILE = re.compile(r"(desc|supp)\d{4}(\.xml)?(\.(gz|bz2|xz|zst))?")
_WEB_PAGE = re.compile(rb"(?is)\s*(?=<).*?<(!doctype html|html|head|body|script)\b")


class Format(Enum):
    TAXONOMY_ARCHIVE = auto()
    MESH = auto()
    CELLXGENE = auto()
    OBO_GRAPHS = auto()
    GENE_INFO = auto()
    CTD = auto()
    OBO = auto()
    RDF_XML = auto()
    TURTLE = auto()
    TABLE = auto()
    HGNC = auto()
    CELLOSAURUS = auto()


# Matched in this order against a file's first bytes. A string is the reason to refuse the file.
_SIGNS: list[tuple[bytes, Format | str]] = [
    (rb"\Z", "the file is empty"),
    (rb"(?s).{257}ustar[\x00 ]", Format.TAXONOMY_ARCHIVE),
    (rb"PK\x03\x04", "a zip archive or a workbook; unpack it, or save the sheet as UTF-8 CSV"),
    (rb"\d+\t\|\t", "one table of a taxonomy dump; give a folder with names.dmp and nodes.dmp"),
    (rb"(?s)(?=<).*?<(Descriptor|Supplemental)Record", Format.MESH),
    (rb"(?s)(?=<).*?<(\w+:)?RDF[\s/>]", Format.RDF_XML),
    (
        rb"(#.*\n\s*)*+(@prefix|@base|(?i:prefix|base) [\w.:-]* *<|(<\S+>|_:\w+) <\S+> )",
        Format.TURTLE,
    ),
    (
        rb"(?s:(?=<).*?<Ontology\s)|(#.*\n\s*)*+(Prefix|Ontology)(\(|: .*<)",
        "OWL in a syntax that isn't read; save it as RDF/XML or Turtle, as Protégé can",
    ),
    (rb"<[?!]|<\w+:", "XML, but neither MeSH nor OWL"),
    (rb'\{\s*"(\w+:\d+|CVCL_\w+)"\s*:', Format.CELLXGENE),
    (rb'\{|\[\s*[{"]', Format.OBO_GRAPHS),
    (rb"(#.*\n|\r?\n)*#?(Format: )?tax_id\s", Format.GENE_INFO),
    (rb"hgnc_id\tsymbol\t", Format.HGNC),
    (rb"(?ms).*?^ID   [^\n]+\nAC   CVCL_", Format.CELLOSAURUS),
    (rb"(#.*\n)*# Fields:|# The Comparative Toxicogenomics Database", Format.CTD),
    (rb"(?ms)format-version:|.*?^\[(Term|Typedef)\]\s*$", Format.OBO),
]


def format_of(path: Path) -> Format:
    # Before decompressing: a site's error page is saved under the name that was asked for.
    with reading(path), path.open("rb") as raw:
        if _WEB_PAGE.match(_unmarked(raw.read(1024))):
            raise FormatError(
                "a web page, not a vocabulary; if the site wants a browser, save the file with one"
            )
    if path.suffix == ".tgz":
        return Format.TAXONOMY_ARCHIVE
    with open_bytes(path) as stream:
        head = _unmarked(stream.read(1 << 16)).lstrip()
        found = next((kind for sign, kind in _SIGNS if re.match(sign, head)), Format.TABLE)
        if isinstance(found, str):
            raise FormatError(found)
        return found


def _unmarked(head: bytes) -> bytes:
    """A byte for each character, if there is a byte-order mark. Other bytes stay as they are."""
    return head.decode(codec_for(head, "latin-1"), "replace").encode("latin-1", "replace")


def check_whole(path: Path) -> None:
    """Refuse what is plainly no vocabulary, or a compressed file that stops short."""
    format_of(path)
    with open_bytes(path) as stream:
        while stream.read(1 << 20):
            pass


def files_in(folder: Path) -> list[Path]:
    """The files to read in a folder: a taxonomy dump's tables, or else MeSH's XML files."""
    with reading(folder):
        paths = sorted(folder.iterdir())
        # Where a table is there both packed and unpacked, the unpacked one is read.
        tables = {name: path for path in reversed(paths) if (name := taxonomy.table_name(path))}
        found = sorted(tables.values()) or [p for p in paths if _MESH_FILE.fullmatch(p.name)]
        if not found:
            raise FormatError(
                "a folder must hold a taxonomy dump (names.dmp, nodes.dmp) or MeSH "
                "(descYYYY.xml, suppYYYY.xml); for any other vocabulary, name the file"
            )
        if not tables and len({path.name[4:8] for path in found}) > 1:
            raise FormatError("holds MeSH of several years; keep one, or name the files")
        return found


def read_files(
    paths: Sequence[Path], entity_type: str, root: str | None, encoding: str | None = None
) -> Vocabulary:
    """Read the type's concepts. Cutting them down to the root's subtree is left to the caller."""
    path = paths[0]
    if len(paths) > 1 and taxonomy.table_name(path):
        return taxonomy.read_taxonomy_tables(paths)
    match found := format_of(path):
        case Format.TAXONOMY_ARCHIVE:
            return taxonomy.read_taxonomy_archive(path)
        case Format.MESH:
            return read_mesh(paths, entity_type, root)
        case Format.CELLXGENE:
            return read_cellxgene(path)
        case Format.HGNC:
            return read_hgnc(path)
        case Format.CELLOSAURUS:
            return read_cellosaurus(path)
        case Format.OBO_GRAPHS:
            return read_obographs(path, entity_type, root)
        case Format.GENE_INFO:
            return read_gene_info(path, root if root and root.startswith("NCBITaxon:") else None)
        case Format.CTD:
            return read_ctd(path)
        case Format.OBO:
            return read_obo(path, entity_type, root)
        case Format.RDF_XML | Format.TURTLE:
            from ontobeam.ontology.readers import owl  # rdflib is slow to import.

            read = owl.read_turtle if found is Format.TURTLE else owl.read_rdf_xml
            return read(path, entity_type, root)
        case Format.TABLE if is_sssom(path):
            if root:
                raise VocabularyError(f"{path}: a file of mappings takes no #ID")
            return read_sssom(path, encoding)
        case Format.TABLE:
            return read_table(path, encoding)
