"""The normal form of BioRED's substitutions, and the genes that SETH gives its variants.

Both read the corpora's own spans, so no model runs. The rules were written from SETH, tmVar's
training set and BioRED's even PMIDs; the other abstracts of BioRED are held back.
"""

import tarfile
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from accuracy_parts.common import percent, table
from public_data import make_parser

from ontobeam.pipeline.evaluation.variants import as_in_tmvar, gold_variants
from ontobeam.pipeline.gold import read_corpus
from ontobeam.transforms.documents import Annotation, Document
from ontobeam.transforms.normalize import Settings, normalize
from ontobeam.transforms.recognize import take_given_spans
from ontobeam.transforms.split import split
from ontobeam.transforms.variants.genes import tagged_genes

TYPES = ("gene", "variant")


def linked(document: Document) -> Document:
    given = split(take_given_spans(document, TYPES), TYPES, False, None, ("variant",))
    return normalize(given, Settings(TYPES, 0.0, True, {}))


def read_seth(archive: Path) -> Iterator[tuple[Document, dict[int, int]]]:
    """Each abstract, with the start of each variant's gene by the variant's start."""
    with tarfile.open(archive) as tar:
        files = {Path(m.name).name: f.read().decode() for m in tar if (f := tar.extractfile(m))}
    for doc_id, _, text in (line.partition("\t") for line in files["corpus.txt"].splitlines()):
        lines = files.get(f"{doc_id}.ann", "").splitlines()
        rows = {key: row.split() for key, row, *_ in (line.split("\t") for line in lines)}
        spans = {
            key: Annotation(int(row[1]), int(row[-1]), "gene" if row[0] == "Gene" else "variant")
            for key, row in rows.items()
            if key.startswith("T")
        }
        pairs = [
            sorted((spans[each.partition(":")[2]] for each in row[1:]), key=lambda s: s.label)
            for row in rows.values()
            if row[0] == "AssociatedTo"
        ]
        genes = {variant.start: gene.start for gene, variant in pairs}
        yield Document(doc_id, text, annotations=tuple(spans.values())), genes


def substitutions(documents: list[Document], show: bool) -> list[str]:
    """Of the mentions whose id is a substitution with a position."""
    counts: Counter[str] = Counter()
    for document in documents:
        found = [as_in_tmvar(m) for m in linked(document).mentions if m.entity_type == "variant"]
        for (start, end), gold in gold_variants(document).items():
            if any(each.startswith("HGVS") for each in gold):
                ours = {m.concept_id for m in found if (m.start, m.end) == (start, end)} - {None}
                counts["right" if ours == gold else "wrong" if ours else "unlinked"] += 1
                if show and ours != gold:
                    print(document.doc_id, document.text[start:end], *gold, *ours, sep="\t")
    shares = (counts[each] / counts.total() for each in ("right", "wrong", "unlinked"))
    return [str(len(documents)), str(counts.total()), *map(percent, shares)]


def attachments(seth: list[tuple[Document, dict[int, int]]], show: bool) -> list[list[str]]:
    """By the score, which says how the gene was found. SETH relates the two in one sentence."""
    verdicts: dict[str, list[bool]] = {}
    for document, related in seth:
        mentions = linked(document).mentions
        symbols = {gene.start: gene.symbol for gene in tagged_genes(mentions)}
        for m in mentions:
            gold = symbols.get(related.get(m.start, -1))
            if gold and m.entity_type == "variant" and (m.concept_id or "").startswith("HGVS"):
                right = (m.concept_id or "").split(":")[1] == gold
                verdicts.setdefault(f"{int((m.score or 0) * 20) / 20:.2f}", []).append(right)
                if show and not right:
                    print(document.text[max(m.start - 90, 0) : m.end + 60], gold, m.concept_id)
    rows = {**dict(sorted(verdicts.items())), "All": list(chain(*verdicts.values()))}
    return [[name, str(len(own)), percent(sum(own) / len(own))] for name, own in rows.items()]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--mistakes", action="store_true", help="list the development sets'")
    args = parser.parse_args()
    folder = args.data / "corpora/variants"
    seth = list(read_seth(folder / "SETH.tar.xz"))
    tmvar = read_corpus(str(folder / "tmVar3_Train.PubTator.xz"))
    seen = {document.doc_id for document in [*tmvar, *(each for each, _ in seth)]}
    biored = read_corpus(str(folder / "BioRED-Train.PubTator.xz"))
    held_back = [each for each in biored if int(each.doc_id) % 2 and each.doc_id not in seen]
    rows = [
        ["Even PMIDs", *substitutions([d for d in biored if not int(d.doc_id) % 2], args.mistakes)],
        ["Held back", *substitutions(held_back, False)],
        ["All", *substitutions(biored, False)],
    ]
    print(table(["BioRED", "Abstracts", "Substitutions", "Right", "Wrong", "Unlinked"], rows))
    print(table(["Score from", "Variants of SETH", "Right gene"], attachments(seth, args.mistakes)))


if __name__ == "__main__":
    main()
