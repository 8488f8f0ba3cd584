"""Where the public corpora and vocabularies lie in the data folder. See docs/accuracy.md."""

import argparse
import tarfile
from collections.abc import Iterator
from pathlib import Path

from ontobeam.transforms.documents import Annotation, Document

TEST_SETS = {
    "ncbi": "corpora/ncbi-disease/NCBItestset_corpus.txt.gz",
    "bc5cdr": "corpora/bc5cdr/CDR_TestSet.PubTator.txt.gz",
    "bc2gn": "corpora/bc2gn/BC2GNtest.PubTator.gz",
}
S800 = "corpora/species/s800-brat.tar.xz"
VOCABULARIES = {
    "disease": "vocab/mesh-2024-diseases.tsv.gz",
    "chemical": "vocab/mesh-2024-chemicals.tsv.gz",
    "gene": "vocab/Homo_sapiens.gene_info.gz",
}


def make_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--profile", default="compact")
    return parser


def vocab_flags(data: Path) -> list[str]:
    return [f"{entity_type}={data / file}" for entity_type, file in VOCABULARIES.items()]


def read_s800(archive: Path, split: str) -> Iterator[Document]:
    with tarfile.open(archive) as tar:
        files = {
            Path(member.name).name: stream.read().decode()
            for member in tar
            if Path(member.name).parent.name == split and (stream := tar.extractfile(member))
        }
    for name in sorted(name for name in files if name.endswith(".txt")):
        doc_id, text = name.removesuffix(".txt"), files[name]
        rows = [line.split("\t")[:2] for line in files[f"{doc_id}.ann"].splitlines()]
        ids = {r.split()[1]: r.split(":")[-1] for key, r in rows if key.startswith("N")}
        annotations = tuple(
            Annotation(int(row.split()[1]), int(row.split()[-1]), "Species", (ids.get(key, "-1"),))
            for key, row in rows
            if key.startswith("T")
        )
        flat = text.replace("\n", " ").rstrip()
        yield Document(doc_id, flat, len(text.partition("\n")[0].rstrip()), annotations=annotations)
