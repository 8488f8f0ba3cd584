"""Writes the corpora that the `compact` profile's cross-encoder and its scores are fitted to.

    python benchmarks/prepare_calibration.py DATA WORK

WORK/calibration gets the development sets of prepare_corpora.py, and those of BioRED's that no
model has seen. WORK/questions gets the training sets, and WORK/silver/questions.pubtator what
prepare_silver.py held back. Rodents' genes get the ids that the default vocabulary has for them.
"""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from prepare_corpora import read, relabelled, without_people, write
from public_data import TEST_SETS, rodent_gene_ids

from ontobeam.models.training.tagger import UNSURE
from ontobeam.transforms.documents import Document

NAMES = ("ncbi", "bc5cdr", "bc2gn", "nlm-gene", "biored", "s1000", "bioid")


def with_gene_ids(documents: list[Document], ids: Mapping[str, str]) -> Iterator[Document]:
    for document in documents:
        annotations = (
            a._replace(ids=tuple(ids.get(f"NCBIGene:{n.partition('(')[0]}", n) for n in a.ids))
            if a.label.lower() == "gene"
            else a
            for a in document.annotations
        )
        yield replace(document, annotations=tuple(annotations))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    corpora = {name: read(args.work / f"dev/{name}.pubtator") for name in NAMES}
    learnt = [file for name in ("train", "thrice", "once") for file in (args.work / name).iterdir()]
    others = [*(args.work / "dev").iterdir(), *(args.data / file for file in TEST_SETS.values())]
    seen = {d.doc_id.partition(".")[0] for file in learnt + others for d in read(file)}
    biored = read(args.data / "corpora/relations/BioRED-dev.PubTator.xz")
    corpora["biored"] += relabelled((d for d in biored if d.doc_id not in seen), without_people)
    files = {f"calibration/{name}": documents for name, documents in corpora.items()}
    for name in NAMES:
        (file,) = (each for each in learnt if each.stem == name)
        files[f"questions/{name}"] = read(file)
    files["questions/drugprot"] = read(args.work / "silver/held-back-drugprot.pubtator")
    files["silver/questions"] = read(args.work / "silver/held-back.pubtator")
    ids = {ncbi: own for own, ncbi in rodent_gene_ids(args.data).items()}
    for name, documents in files.items():
        if name.endswith("bc2gn"):  # It marks families and domains apart, and the others don't.
            documents = relabelled(
                documents, lambda kind, _: kind if kind == "gene" else "gene" + UNSURE
            )
        write(with_gene_ids(documents, ids), args.work / f"{name}.pubtator")


if __name__ == "__main__":
    main()
