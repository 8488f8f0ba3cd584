"""Writes PubTator3's output and DrugProt into WORK/silver, as the `compact` profile learns them.

    python benchmarks/prepare_silver.py DATA WORK

None of it is in a development set of prepare_corpora.py, which must have run. The files named
held-back are for the cross-encoder alone, which must meet the mistakes that the tagger and the
encoder make on text that they haven't seen.
"""

import argparse
import csv
import lzma
import random
from dataclasses import replace
from pathlib import Path

from prepare_corpora import keys_of, read, relabelled, without_people, write

from ontobeam.models.training.tagger import UNSURE

# Abstracts: for the teacher of the tagger, for the tagger itself, and for the cross-encoder.
FIRST, SECOND, UNLABELLED = 9000, 4000, 5500
HELD_BACK, HELD_BACK_DRUGPROT = 6000, 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    folder, rng = args.work / "silver", random.Random(0)
    with lzma.open(args.data / "silver/index.tsv.xz", "rt") as lines:
        rows = csv.DictReader(lines, delimiter="\t")
        recent = {row["pmid"] for row in rows if (row["year"] or "0") >= "2020"}
    held_out = {k for file in (args.work / "dev").iterdir() for d in read(file) for k in keys_of(d)}
    linked = ("disease", "chemical", "gene", "species", "cell_line")
    silver = relabelled(
        (d for d in read(args.data / "silver/pubtator3.txt.xz") if held_out.isdisjoint(keys_of(d))),
        lambda kind, text: without_people(kind, text) if kind in linked else None,
    )

    # Many are about one of a few diseases, so those with more distinct names are drawn sooner.
    def drawn(documents: list) -> list:
        return sorted(
            documents,
            key=lambda d: -(rng.random() ** (1 / (1 + len({a.ids for a in d.annotations})))),
        )

    new, old = (drawn([d for d in silver if (d.doc_id in recent) == own]) for own in (True, False))
    rest = drawn(new[FIRST:] + old)
    write(rest[:HELD_BACK], folder / "held-back.pubtator")
    write(new[:FIRST] + rest[HELD_BACK:], folder / "links.pubtator")
    for name, own in (("first", new[:FIRST]), ("second", rest[HELD_BACK:][:SECOND])):
        # PubTator3 leaves out a gene that it can't link.
        spans = relabelled(own, lambda kind, _: kind if kind in linked[:2] else None)
        write(spans, folder / f"{name}.pubtator")
    plain = (args.work / "unlabelled.jsonl").read_text().splitlines(keepends=True)
    (folder / "unlabelled.jsonl").write_text("".join(rng.sample(plain, UNLABELLED)))

    # Its GENE-N is mostly a family, which some corpora mark and others don't.
    labels = {"chemical": "chemical", "gene-y": "gene", "gene-n": "gene" + UNSURE}
    drugprot = read(args.data / "corpora/relations/DrugProt-train.PubTator.xz")
    drugprot = [
        replace(d, annotations=tuple(spans))
        for d in drugprot
        if held_out.isdisjoint(keys_of(d))
        for spans in [(a._replace(label=labels[a.label.lower()], ids=()) for a in d.annotations)]
    ]
    write(drugprot[:HELD_BACK_DRUGPROT], folder / "held-back-drugprot.pubtator")
    write(drugprot[HELD_BACK_DRUGPROT:], folder / "drugprot.pubtator")


if __name__ == "__main__":
    main()
